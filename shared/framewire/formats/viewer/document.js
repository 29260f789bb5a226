// One document: its text beside its frames and entities. It takes a whole result, or updates in their order.

import { drawEntity, drawFrame, evidenceOf, ruleOf } from "./cards.js";
import { Tabs, h, setChildren } from "./dom.js";
import { Passage } from "./passage.js";
import { drawTree } from "./tree.js";
import { counted, hueAt, plainDate, titleOf } from "./wording.js";

/** What the filter looks in: an entity's names, and the heads of its mentions but for pronouns. */
export function entityWords(entity) {
  const heads = entity.mentions.filter(({ kind }) => kind !== "pronoun").map(({ head }) => head.text);
  return [...entity.names, ...heads].map((word) => word.toLowerCase());
}

/** As on the results topic: lists grow, and other values are replaced. */
function mergeById(items, item, start) {
  if (!items.has(item.id)) items.set(item.id, start());
  const merged = items.get(item.id);
  for (const [name, value] of Object.entries(item)) {
    merged[name] = Array.isArray(value) ? (merged[name] ?? []).concat(value) : value;
  }
  return merged;
}

export class DocumentView {
  #passage = new Passage();
  #entities = new Map();
  #frames = new Map();
  #heading = h("header.document-heading");
  #cards = h("div.cards", { "data-empty": "No frames were found." });
  #rows = h("div.entities", { "data-empty": "No entities were found." });
  #tabs = new Tabs([this.#cards, this.#rows]);
  #rule = h("footer.rule");
  #drawer = h("section.drawer", { hidden: true, tabindex: -1, "aria-label": "Dependency tree" });
  #targets = new WeakMap();
  #filter = { words: "", type: "" };
  #colours = 0;
  #pinned = null;
  #shown = null;
  #opened = null;

  constructor() {
    const side = h("aside.side", {}, this.#tabs.element, this.#cards, this.#rows, this.#rule);
    const hover = (event) => this.#show(this.#targetOf(event.target) ?? this.#pinned);
    const listeners = {
      onpointerover: hover,
      onfocusin: hover,
      onpointerleave: () => this.#show(this.#pinned),
      onclick: (event) => this.#click(event.target),
      onkeydown: (event) => this.#press(event),
    };
    const text = h("div.page", {}, this.#heading, this.#passage.element);
    this.element = h("article.document", listeners, text, side, this.#drawer);
  }

  /** `hasGap`: an earlier part of the document never reached this page. */
  add(updates, hasGap = false) {
    const [entities, frames] = [new Set(), new Set()];
    for (const update of updates) {
      this.#passage.append(update);
      for (const entity of update.entities) entities.add(this.#addEntity(entity));
      for (const frame of update.frames) frames.add(this.#addFrame(frame));
    }
    this.#passage.draw();
    entities.forEach(drawEntity);
    for (const frame of frames) drawFrame(frame, this.#entities, (element, target) => this.#point(element, target));
    this.#sortEntities();
    this.#drawHeading(updates.at(-1), hasGap);
    this.filter(this.#filter);
    this.#show(this.#shown, true);
  }

  #addEntity(part) {
    const entity = mergeById(this.#entities, part, () => ({}));
    entity.element ??= this.#rows.appendChild(this.#point(h("button.entity"), { entity }));
    if (!entity.hue && (entity.names.length || entity.mentions.length > 1)) {
      entity.hue = hueAt(this.#colours++);
      for (const mention of entity.mentions) this.#passage.touch(mention);
    }
    for (const mention of part.mentions) {
      this.#passage.mark(mention);
      this.#passage.mark(mention.head, { entity });
    }
    return entity;
  }

  #addFrame(part) {
    const frame = mergeById(this.#frames, part, () => ({ element: this.#cards.appendChild(h("section.card")) }));
    for (const span of part.topic) this.#passage.mark(span, { frame });
    for (const span of evidenceOf(part.properties)) this.#passage.mark(span);
    return frame;
  }

  #sortEntities() {
    const weight = (entity) => entity.mentions.length + (entity.names.length ? 0.5 : 0) - (entity.type === "OTHER");
    const sorted = [...this.#entities.values()].sort((one, other) => weight(other) - weight(one));
    let place = this.#rows.firstChild;
    for (const { element } of sorted) {
      if (element === place) place = place.nextSibling;
      else this.#rows.insertBefore(element, place);
    }
  }

  #drawHeading(latest, hasGap) {
    const { source, date, embargo } = latest.meta ?? {};
    const revision = "revision" in latest && `revision ${latest.revision}`;
    const credits = [source, plainDate(date), revision, counted(this.#passage.sentences.length, "sentence")];
    const alerts = [
      latest.status === "canceled" && "Canceled: this story is withdrawn",
      embargo ? `Embargoed until ${plainDate(embargo)}` : false,
      (latest.incomplete || hasGap) && "Incomplete: a part of this document is missing",
    ];
    setChildren(
      this.#heading,
      h("h2", { dir: "auto" }, titleOf(latest)),
      h("p.aside", {}, latest.final === false && h("span.on-air", {}, "Live"), credits.filter(Boolean).join(" · ")),
      alerts.filter(Boolean).map((alert) => h("p.alert", {}, alert)),
    );
  }

  /** Keep the entities that have these lower-case `words`, and the frames of this `type` that involve one. */
  filter({ words, type }) {
    this.#filter = { words, type };
    const entities = [...this.#entities.values()];
    const frames = [...this.#frames.values()];
    for (const entity of entities) {
      entity.element.hidden = Boolean(words) && !entityWords(entity).some((word) => word.includes(words));
    }
    const kept = entities.filter((entity) => !entity.element.hidden);
    const ids = new Set(kept.map((entity) => entity.id));
    const involves = (span) => ids.has(span.entity) || span.text.toLowerCase().includes(words);
    for (const frame of frames) {
      const fits = (!type || frame.type === type) && (!words || evidenceOf(frame.properties).some(involves));
      frame.element.hidden = !fits;
    }
    this.#passage.light("sought", words ? kept.flatMap(({ mentions }) => mentions.map(({ head }) => head)) : []);
    this.#tabs.label(0, "Frames", frames.filter((frame) => !frame.element.hidden).length);
    this.#tabs.label(1, "Entities", kept.length);
  }

  /** Whether the reader is at the end of the text, and so wants to stay there as it grows. */
  get isAtEnd() {
    return this.#passage.element.getBoundingClientRect().bottom < innerHeight + 40;
  }

  showEnd() {
    this.#passage.element.lastElementChild?.scrollIntoView({ block: "nearest" });
    if (!this.#cards.matches(":hover")) this.#cards.scrollTop = this.#cards.scrollHeight;
  }

  #point(element, target) {
    this.#targets.set(element, { ...target, element });
    return element;
  }

  #targetOf(node) {
    const { entity, frames } = this.#passage.at(node);
    if (frames.length) return this.#targets.get(frames[0].element.firstChild);
    return this.#targets.get(entity?.element ?? node.closest("button"));
  }

  #show(target, force = false) {
    if (target === this.#shown && !force) return;
    this.#shown?.element.classList.remove("shown");
    target?.element.classList.add("shown");
    this.#shown = target;
    const { entity, frame, field } = target ?? {};
    this.#passage.light("in-chain", entity?.mentions ?? [], entity?.hue ?? hueAt(0));
    this.#passage.light("in-evidence", field?.evidence ?? evidenceOf(frame?.properties ?? []));
    this.#passage.light("in-topic", frame?.topic ?? []);
    const hasTrees = this.#passage.sentences[0]?.tokens;
    const hint = `Point at a field for its evidence and rule.${hasTrees ? " Click a sentence for its tree." : ""}`;
    setChildren(this.#rule, field ? ruleOf(field) : h("p.aside", {}, hint));
  }

  #click(node) {
    if (!node.isConnected || this.#drawer.contains(node) || node.closest(".tabs")) return;
    const target = this.#targetOf(node);
    const { sentence } = this.#passage.at(node);
    this.#pinned = target ?? null;
    this.#show(this.#pinned);
    if (target && sentence) {
      this.#tabs.show(target.entity ? 1 : 0);
      (target.frame ?? target.entity).element.scrollIntoView({ block: "nearest" });
    } else if (target) {
      // Each click goes on to the next place.
      const spans = target.field?.evidence ?? target.frame?.topic ?? target.entity.mentions;
      target.visits = (target.visits ?? -1) + 1;
      this.#passage.elementsOf(spans[target.visits % spans.length])[0]?.scrollIntoView({ block: "nearest" });
    } else if (sentence && getSelection().isCollapsed) {
      this.#openTree(sentence === this.#opened ? null : sentence);
    }
  }

  #press({ key, target }) {
    if (key === "Enter" && target.matches(".sentence")) {
      this.#openTree(this.#passage.at(target).sentence);
    } else if (key === "Escape") {
      this.#opened?.element.focus();
      this.#openTree(null);
      this.#show((this.#pinned = null));
    }
  }

  #openTree(sentence) {
    this.#opened?.element.classList.remove("opened");
    this.#opened = sentence?.tokens ? sentence : null;
    this.#drawer.hidden = !this.#opened;
    if (!this.#opened) return;
    const { sentences } = this.#passage;
    const number = sentences.indexOf(sentence);
    const button = (label, sign, next) =>
      h(
        "button.quiet",
        { "aria-label": label, disabled: next === undefined, onclick: () => this.#openTree(next) },
        sign,
      );
    const bar = h(
      "header",
      {},
      h("span.aside", {}, `Sentence ${number + 1} of ${sentences.length}`),
      button("Previous sentence", "←", sentences[number - 1]),
      button("Next sentence", "→", sentences[number + 1]),
      button("Close the tree", "✕", null),
    );
    const canvas = h("div.tree-canvas", {}, drawTree(sentence));
    setChildren(this.#drawer, bar, canvas).focus({ preventScroll: true });
    canvas.scrollTop = canvas.scrollHeight;
    sentence.element.classList.add("opened");
    sentence.element.scrollIntoView({ block: "nearest" });
  }
}
