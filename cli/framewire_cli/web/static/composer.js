// Where text is pasted and files are chosen or dropped.

import { h, setChildren } from "../viewer/dom.js";
import { notify } from "./server.js";

const PROBLEMS_SHOWN = 5;

export class Composer {
  /** `send(body)` posts a form or a blob, and gives a reply with `problems`. `limit` is in bytes. */
  constructor({ action, placeholder, limit, send }) {
    Object.assign(this, { limit, send });
    const submit = (event) => {
      event.preventDefault();
      this.submit(this.box.value);
    };
    const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event);
    const chooser = h("input", { type: "file", multiple: true, hidden: true });
    chooser.addEventListener("change", () => {
      this.#sendFiles([...chooser.files]);
      chooser.value = "";
    });
    this.box = h("textarea", { placeholder, "aria-label": "Text", dir: "auto", spellcheck: "false", onkeydown });
    this.problems = h("div.problems", { role: "alert" });
    const buttons = h(
      "div.buttons",
      {},
      h("button.button.primary", { title: "Ctrl+Enter" }, action),
      h("button.button", { type: "button", onclick: () => chooser.click() }, "Choose files"),
    );
    const onfiles = (event) => this.#sendFiles(event.detail);
    this.element = h("form.composer", { onsubmit: submit, onfiles }, this.box, buttons, chooser, this.problems);
  }

  submit(text) {
    this.box.value = text;
    const blob = new Blob([text], { type: "text/plain" });
    if (text.trim()) this.#send(blob, blob.size);
    else this.box.focus();
  }

  #sendFiles(files) {
    const form = new FormData();
    for (const file of files) form.append("file", file);
    if (files.length)
      this.#send(
        form,
        files.reduce((size, file) => size + file.size, 0),
      );
  }

  async #send(body, size) {
    if (this.element.ariaBusy) return notify("The last text is still being read.", true);
    this.element.ariaBusy = true;
    this.#show([]);
    try {
      if (size > this.limit) throw new Error(`The page takes ${this.limit / 2 ** 20} MB at a time.`);
      this.#show((await this.send(body)).problems);
    } catch (error) {
      this.#show([error.message]);
    } finally {
      this.element.ariaBusy = null;
    }
  }

  #show(problems) {
    const more = problems.length > PROBLEMS_SHOWN ? [`… and ${problems.length - PROBLEMS_SHOWN} more`] : [];
    const lines = [...problems.slice(0, PROBLEMS_SHOWN), ...more];
    setChildren(
      this.problems,
      lines.map((line) => h("p.alert", {}, line)),
    );
    if (lines.length && !this.element.checkVisibility()) notify(lines[0], true);
  }
}
