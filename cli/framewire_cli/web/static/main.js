// The three views. Each is made when it is first shown, and keeps its state when another is.

import { h } from "../viewer/dom.js";
import { liveView } from "./live.js";
import { readView } from "./read.js";
import { get, notify } from "./server.js";
import { tagView } from "./tag/view.js";

const makers = new Map([
  ["#read", readView],
  ["#live", liveView],
  ["#tag", tagView],
]);
const views = new Map();

function route(about) {
  const shown = makers.has(location.hash) ? location.hash : "#read";
  if (!views.has(shown)) {
    views.set(shown, document.querySelector("main").appendChild(h("div.view", {}, makers.get(shown)(about))));
  }
  for (const [name, view] of views) view.hidden = name !== shown;
  for (const link of document.querySelectorAll(".masthead a")) link.ariaCurrent = link.hash === shown ? "page" : null;
  views.get(shown).querySelector("[data-focus]")?.focus({ preventScroll: true });
}

// Left to itself, the browser would leave the page for a file that is dropped on it.
addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const composer = document.querySelector(".view:not([hidden]) .composer");
  composer?.dispatchEvent(new CustomEvent("files", { detail: [...event.dataTransfer.files] }));
});

try {
  const about = await get("about");
  document.getElementById("domain").textContent = about.domain;
  addEventListener("hashchange", () => route(about));
  route(about);
} catch (error) {
  notify(error.message, true);
}
