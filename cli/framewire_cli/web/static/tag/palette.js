// The tags that can be given, narrowed by typing. A name that is not there yet can be added.

import { h, setChildren } from "../../viewer/dom.js";

export class Palette {
  #options = [];
  #shown = [];
  #best = null;
  #chips = h("div.chips");
  #heading = h("span");
  #behaviour;

  /**
   * An option is {tag, label, group, key}. `invent(text)` gives the option for a name that is not in the list, if any.
   * `choose(option)` applies one, and `leave()` hands the keyboard back.
   */
  constructor({ name, key, placeholder, ...behaviour }) {
    this.#behaviour = behaviour;
    const listeners = { oninput: () => this.#narrow(), onkeydown: (event) => this.#press(event) };
    this.input = h("input", {
      placeholder,
      "aria-label": name,
      spellcheck: "false",
      autocomplete: "off",
      ...listeners,
    });
    this.element = h("section.palette", {}, h("h3", {}, this.#heading, h("kbd", {}, key)), this.input, this.#chips);
  }

  offer(heading, options) {
    this.#heading.textContent = heading;
    this.#options = options;
    this.#narrow();
  }

  #narrow() {
    const typed = this.input.value.trim();
    const lower = typed.toLowerCase();
    const misfit = ({ tag, label }) => {
      const names = [tag.toLowerCase(), label.toLowerCase()];
      return [names.includes(lower), names.some((name) => name.startsWith(lower)), names[0].includes(lower)].indexOf(
        true,
      );
    };
    const fitting = this.#options.filter((option) => misfit(option) >= 0);
    const [best] = fitting.toSorted((one, other) => misfit(one) - misfit(other));
    const invented = typed && !fitting.some(({ tag }) => tag.toLowerCase() === lower) && this.#behaviour.invent(typed);
    this.#shown = invented ? [...fitting, invented] : fitting;
    this.#best = typed ? (best ?? invented) : null;
    this.#draw();
  }

  #draw() {
    const chip = (option) => {
      const key = option.key && h("kbd", {}, option.key);
      const element = h("button.chip", { onclick: () => this.#choose(option) }, key, option.label);
      element.classList.toggle("best", option === this.#best);
      element.classList.toggle("new", option.isNew === true);
      return element;
    };
    const groups = [...Map.groupBy(this.#shown, (option) => option.group)];
    setChildren(
      this.#chips,
      groups.map(([group, options]) => h("div.chip-group", { "data-group": group }, options.map(chip))),
    );
    this.#chips.querySelector(".best")?.scrollIntoView({ block: "nearest" });
  }

  #press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter" || event.key === "Escape")) return;
    event.preventDefault();
    if (step) {
      this.#best = this.#shown.at((this.#shown.indexOf(this.#best) + step) % this.#shown.length);
      this.#draw();
    } else {
      this.#choose(event.key === "Enter" ? this.#best : null);
    }
  }

  #choose(option) {
    this.input.value = "";
    this.#narrow();
    this.#behaviour.leave();
    if (option) this.#behaviour.choose(option);
  }
}
