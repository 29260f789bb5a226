// The forms that open over the sentence.

import { h } from "../../viewer/dom.js";

/** Closing it hands the keyboard back to what had it. */
export function dialog(title, ...content) {
  const close = h("button.quiet", { "aria-label": "Close", onclick: () => element.close() }, "✕");
  const element = h("dialog", { "aria-label": title }, h("h3", {}, title), content, close);
  return element;
}

export class GlossaryForm {
  #features = h("datalist", { id: "features" });
  #problem = h("p.alert", { hidden: true, role: "alert" });
  #form;

  /** `save({phrases, features, term})` throws if the entry is refused. */
  constructor(save) {
    const field = (label, hint, attributes) =>
      h(
        "label",
        {},
        label,
        h("input", { autocomplete: "off", spellcheck: "false", ...attributes }),
        h("span.aside", {}, hint),
      );
    const onsubmit = async (event) => {
      event.preventDefault();
      try {
        await save(Object.fromEntries(new FormData(this.#form)));
        this.element.close();
      } catch (error) {
        Object.assign(this.#problem, { hidden: false, textContent: error.message });
      }
    };
    this.#form = h(
      "form.entry",
      { onsubmit },
      field("Phrases", "Base forms, with commas between synonyms.", { name: "phrases", required: true }),
      field("Features", "Words that share a feature share rules.", {
        name: "features",
        list: "features",
        placeholder: "event.recall",
        required: true,
      }),
      field("Preferred term", "Optional: the term that frames will report.", { name: "term" }),
      this.#features,
      this.#problem,
      h("div.buttons", {}, h("button.button.primary", {}, "Add entry")),
    );
    this.element = dialog("Add to the glossary", this.#form);
  }

  open(phrase, features) {
    this.#form.reset();
    this.#problem.hidden = true;
    this.#features.replaceChildren(...features.map((value) => h("option", { value })));
    this.#form.elements.phrases.value = phrase;
    this.element.showModal();
    if (phrase) this.#form.elements.features.focus();
  }
}
