// A document's text. A sentence is cut into atoms wherever a mark begins or ends, so that any span can be lit.

import { h } from "./dom.js";
import { bisect, slicer } from "./spans.js";
import { clock, hueAt } from "./wording.js";

// The browser lays out only the blocks in sight, so none may be long.
const SENTENCES_PER_BLOCK = 30;

export class Passage {
  element = h("div.passage");
  sentences = [];
  #parts = new WeakMap();
  #stale = new Set();
  #lit = new Map();
  #speakers = new Map();
  #block = null;
  #gap = "";

  append(update) {
    let done = update.offset ?? 0;
    const slice = slicer(update.text, done);
    const isWrapped = update.sentences.some((span) => span.text.includes("\n"));
    for (const span of update.sentences) {
      this.#pass(slice(done, span.start));
      const element = h("span.sentence", { tabindex: update.tokens && 0 });
      const sentence = { span, element, tokens: update.tokens, marks: [], atoms: [] };
      if ("speaker" in span || "time" in span) this.#placeSpoken(sentence);
      else this.#placeWritten(sentence, isWrapped ? /\n\s/ : /\n/);
      this.sentences.push(sentence);
      this.#parts.set(element, sentence);
      this.#stale.add(sentence);
      [done, this.#gap] = [span.end, ""];
    }
    this.#pass(slice(done, Infinity));
  }

  /** Text outside any sentence: white space, or a part that no stage could read. */
  #pass(text) {
    this.#gap += text;
    if (text.trim()) {
      this.element.append(h("p.unread", {}, text));
      this.#block = null;
    }
  }

  #placeWritten({ span, element }, paragraphBreak) {
    if (!this.#block || paragraphBreak.test(this.#gap) || this.#block.childElementCount >= SENTENCES_PER_BLOCK) {
      this.#block = this.element.appendChild(h("p", { dir: "auto" }));
    }
    element.classList.toggle("unpunctuated", /[\p{L}\p{N}]/u.test(span.text.at(-1)));
    this.#block.append(this.#gap ? " " : "", element);
  }

  #placeSpoken({ span, element }) {
    const opensTurn = !this.sentences.length || this.#gap.includes("\n");
    if (!this.#speakers.has(span.speaker)) this.#speakers.set(span.speaker, hueAt(this.#speakers.size));
    const line = h(
      "div.spoken",
      { "--speaker": this.#speakers.get(span.speaker) },
      opensTurn && h("div.speaker", {}, span.speaker ?? ""),
      h(
        "time",
        { title: span.time?.map((time) => `${time.toFixed(2)} s`).join(" to ") },
        span.time && clock(span.time[0]),
      ),
      h("div.said", { dir: "auto" }, element),
    );
    this.element.append(line);
  }

  *#under(span) {
    let number = bisect(this.sentences, (sentence) => sentence.span.end > span.start);
    while (this.sentences[number]?.span.start < span.end) yield this.sentences[number++];
  }

  /** `owner` is an `entity` whose mention has this head, a `frame` whose topic this is, or nothing. */
  mark(span, owner = {}) {
    for (const sentence of this.#under(span)) sentence.marks.push({ start: span.start, end: span.end, ...owner });
    this.touch(span);
  }

  touch(span) {
    for (const sentence of this.#under(span)) this.#stale.add(sentence);
  }

  draw() {
    for (const sentence of this.#stale) this.#drawSentence(sentence);
    this.#stale.clear();
  }

  #drawSentence(sentence) {
    const { span, marks } = sentence;
    const slice = slicer(span.text, span.start);
    const inner = marks.flatMap((mark) => [mark.start, mark.end]).filter((cut) => span.start < cut && cut < span.end);
    const cuts = [...new Set([span.start, ...inner, span.end])].sort((one, other) => one - other);
    marks.sort((one, other) => one.end - one.start - (other.end - other.start));
    sentence.atoms = [];
    const nodes = cuts.slice(1).map((end, number) => {
      const start = cuts[number];
      const over = marks.filter((mark) => mark.start <= start && end <= mark.end);
      if (!over.length) return slice(start, end);
      const atom = makeAtom(start, end, over, slice(start, end));
      sentence.atoms.push(atom);
      this.#parts.set(atom.element, atom);
      return atom.element;
    });
    sentence.element.replaceChildren(...nodes);
  }

  /** The sentence that a node is in, and the entity and frames that it stands for. */
  at(node) {
    const atom = node.matches(".sentence") ? undefined : this.#parts.get(node);
    return { sentence: this.#parts.get(node.closest(".sentence")), entity: atom?.entity, frames: atom?.frames ?? [] };
  }

  elementsOf(span) {
    const atoms = [...this.#under(span)].flatMap((sentence) => sentence.atoms);
    return atoms.filter((atom) => span.start <= atom.start && atom.end <= span.end).map((atom) => atom.element);
  }

  /** Give these spans, and no others, the class `name`. */
  light(name, spans, hue) {
    for (const element of this.#lit.get(name) ?? []) element.classList.remove(name);
    const elements = spans.flatMap((span) => this.elementsOf(span));
    for (const element of elements) {
      element.classList.add(name);
      if (hue) element.style.setProperty("--chain", hue);
    }
    this.#lit.set(name, elements);
  }
}

function makeAtom(start, end, marks, text) {
  const element = document.createElement("span");
  const entity = marks.find((mark) => mark.entity)?.entity;
  const topics = marks.filter((mark) => mark.frame);
  element.textContent = text;
  if (entity) {
    element.className = entity.hue ? "mention main" : entity.type === "OTHER" ? "mention other" : "mention";
    if (entity.hue) element.style.setProperty("--hue", entity.hue);
  }
  if (topics.length) {
    element.classList.add("topic");
    const types = new Set(topics.filter((mark) => mark.start === start).map((mark) => mark.frame.type));
    if (types.size) element.dataset.label = [...types].join(" · ");
  }
  return { start, end, element, entity, frames: topics.map((mark) => mark.frame) };
}
