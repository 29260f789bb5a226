// A sentence's dependency tree, as arcs over its words.

import { svg } from "./dom.js";
import { bisect, slicer } from "./spans.js";

const LEVEL_HEIGHT = 22;
const WORD_GAP = 18;
const ARC_CORNER = 7;

function wordsOf({ span, tokens }) {
  const slice = slicer(span.text, span.start);
  const first = bisect(tokens.start, (start) => start >= span.start);
  const stop = bisect(tokens.start, (start) => start >= span.end);
  return tokens.start.slice(first, stop).map((start, number) => ({
    text: slice(start, tokens.end[first + number]),
    tag: tokens.upos[first + number],
    detail: `${tokens.lemma[first + number]} · ${tokens.xpos[first + number]}`,
    label: tokens.deprel[first + number],
    head: tokens.head[first + number] - 1,
  }));
}

/** Sets each word's `x`, leaving room for the label of a short arc, and returns the width. */
function placeWords(words) {
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = `17px ${getComputedStyle(document.documentElement).getPropertyValue("--serif")}`;
  let right = 0;
  words.forEach((word, number) => {
    const half = (Math.max(ruler.measureText(word.text).width, word.tag.length * 7) + WORD_GAP) / 2;
    const before = words[number - 1];
    const label = word.head === number - 1 ? word.label : before?.head === number ? before.label : "";
    word.x = Math.max(right + half, (before?.x ?? 0) + label.length * 6.5 + 30);
    right = word.x + half;
  });
  return right + WORD_GAP;
}

/** Each arc lies one level above those under it. */
function stackArcs(words) {
  const levels = words.map(() => 0);
  const arcs = words
    .map((word, number) => ({ word, low: Math.min(number, word.head), high: Math.max(number, word.head) }))
    .filter(({ word }) => word.head >= 0 && word.label !== "punct")
    .sort((one, other) => one.high - one.low - (other.high - other.low));
  for (const arc of arcs) {
    arc.level = 1 + Math.max(...levels.slice(arc.low, arc.high));
    levels.fill(arc.level, arc.low, arc.high);
  }
  return arcs;
}

export function drawTree(sentence) {
  const words = wordsOf(sentence);
  const width = placeWords(words);
  const arcs = stackArcs(words);
  const floor = (Math.max(0, ...arcs.map((arc) => arc.level)) + 1.5) * LEVEL_HEIGHT;
  const link = (word, path, x, y) =>
    svg(
      "g",
      { class: "arc" },
      svg("path", { d: path }),
      svg("path", { class: "tip", d: `M${word.x},${floor} l-3.5,-7 h7 z` }),
      svg("text", { x, y: y - 4 }, word.label),
    );
  const drawArc = ({ word, level }) => {
    const turn = Math.sign(word.x - words[word.head].x) * ARC_CORNER;
    const [from, y] = [words[word.head].x + turn, floor - level * LEVEL_HEIGHT];
    const across = `q0,${-ARC_CORNER} ${turn},${-ARC_CORNER} H${word.x - turn} q${turn},0 ${turn},${ARC_CORNER}`;
    return link(word, `M${from},${floor} V${y + ARC_CORNER} ${across} V${floor - 4}`, (from + word.x) / 2, y);
  };
  return svg(
    "svg",
    { class: "tree", width, height: floor + 46, role: "img", "aria-label": "The sentence's dependency tree" },
    arcs.map(drawArc),
    words.filter((word) => word.head < 0).map((word) => link(word, `M${word.x},16 V${floor - 4}`, word.x, 16)),
    words.map((word) => [
      svg("text", { class: "word", x: word.x, y: floor + 20 }, word.text),
      svg("text", { class: "tag", x: word.x, y: floor + 38 }, word.tag, svg("title", {}, word.detail)),
    ]),
  );
}
