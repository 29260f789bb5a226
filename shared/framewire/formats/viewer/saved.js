// The start of a file from `extract --to html`, which holds each result as a block of JSON.

import { Shelf } from "./shelf.js";
import { titleOf } from "./wording.js";

const savedResults = [...document.querySelectorAll("script.result")].map((block) => JSON.parse(block.textContent));
const savedShelf = new Shelf();
document.querySelector("main").append(savedShelf.element);
savedShelf.add(savedResults);
if (savedResults.length === 1) document.title = titleOf(savedResults[0]);
