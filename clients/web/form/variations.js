// The values that turn a job into a sweep.

import { Problem } from "../core/api.js";
import { fill, h, newId } from "../core/dom.js";
import { counted } from "../core/format.js";
import { parseOr, pointerTo } from "../core/json.js";
import { button, card } from "../parts/widgets.js";
import { readTyped } from "./controls.js";

/** JSON values between commas, or else plain words. */
function readValues(text) {
  const values =
    parseOr(`[${text}]`, null) ??
    text
      .split(",")
      .map(readTyped)
      .filter((value) => value !== undefined);
  return values.length === 1 && Array.isArray(values[0]) ? values[0] : values;
}

export class Variations {
  #rows = h("div.stack");
  #count = h("span.muted", { role: "status" });
  #suggestions = h("datalist", { id: newId() });

  /** `pointers` gives the fields to suggest. */
  constructor(pointers) {
    const add = () => {
      fill(
        this.#suggestions,
        pointers().map((value) => h("option", { value })),
      );
      this.#addRow();
    };
    const explanation = h(
      "p.muted",
      "Vary some fields, and a job is queued for every combination of their values.",
    );
    const adder = button("Vary a field", add, { style: "small", icon: "add" });

    this.element = card(
      "Sweep",
      this.#count,
      h("div.card-body.group-body", explanation, this.#rows, adder, this.#suggestions),
    );
  }

  /** The sweep's `vary` as JSON, or null when nothing is varied. */
  text() {
    const entries = this.#entries();
    const repeated = entries.find(
      ([pointer], index) => entries.findIndex(([other]) => other === pointer) < index,
    );

    if (repeated) throw new Problem(0, `${repeated[0]} is varied twice; give all its values in one row`);
    return entries.length > 0 ? JSON.stringify(Object.fromEntries(entries)) : null;
  }

  #entries() {
    return [...this.#rows.children]
      .map((row) => [...row.querySelectorAll("input")].map((input) => input.value.trim()))
      .filter(([pointer, values]) => pointer || values)
      .map(([pointer, values]) => [pointer, readValues(values)]);
  }

  #recount() {
    const entries = this.#entries();
    this.#count.textContent = entries.length
      ? counted(
          entries.reduce((jobs, [, values]) => jobs * values.length, 1),
          "job",
        )
      : "";
  }

  #addRow() {
    const pointer = h("input", {
      type: "text",
      list: this.#suggestions.id,
      "aria-label": "Field",
      placeholder: "/params/…",
    });
    const values = h("input", {
      type: "text",
      "aria-label": "Values",
      placeholder: "Values between commas: 0.5, 1, 2",
    });
    const remove = () => {
      row.remove();
      this.#recount();
    };
    const row = h(
      "div.field",
      h("div.adder", pointer, values, button("Remove", remove, { style: "quiet square", icon: "cancel" })),
    );

    row.addEventListener("input", () => {
      row.dataset.pointer = pointerTo("/vary", pointer.value.trim());
      this.#recount();
    });
    this.#rows.append(row);
    pointer.focus();
  }
}
