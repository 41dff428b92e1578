// One spec in two views, a form and its JSON.

import { fill, h } from "../core/dom.js";
import { isObject, parseOr, pretty, repeatsKey } from "../core/json.js";
import { card, described, toast } from "../parts/widgets.js";
import { textArea } from "./controls.js";
import { objectFields } from "./fields.js";
import { Slot } from "./slot.js";

function only(schema, isWanted) {
  return {
    properties: Object.fromEntries(Object.entries(schema.properties).filter(([name]) => isWanted(name))),
  };
}

export class SpecEditor {
  #spec = null;
  #typed = null; // the JSON view's text, which is sent as it stands so that faults name its lines
  #uploads = [];
  #catalog;
  #onChange;

  /** `catalog` is {kinds, envelope}. */
  constructor(text, catalog, onChange) {
    const mode = (name, show) => h("button", { type: "button", onclick: show }, name);

    this.#catalog = catalog;
    this.#onChange = onChange;
    this.#typed = text;
    this.element = h("div.stack");
    this.modeSwitch = h(
      "div.switch",
      { role: "group", "aria-label": "View" },
      mode("Form", () => this.#switchToForm()),
      mode("JSON", () => this.#showJson()),
    );
    if (!this.#showForm()) this.#showJson();
  }

  text() {
    return this.#typed ?? pretty(this.#spec);
  }

  isSweep() {
    const spec = parseOr(this.text(), null);
    return isObject(spec) && "job" in spec && !("kind" in spec);
  }

  uploadsDone() {
    return Promise.all(this.#uploads);
  }

  pointers() {
    return [...this.element.querySelectorAll(".field[data-pointer]")].map((field) => field.dataset.pointer);
  }

  #mark(mode) {
    for (const button of this.modeSwitch.children) button.ariaPressed = String(button.textContent === mode);
  }

  #switchToForm() {
    if (!this.#showForm()) toast("The form needs a job as valid JSON. Check says what is wrong.");
  }

  #showForm() {
    const spec = parseOr(this.text(), null);
    this.kind = isObject(spec) && this.#catalog.kinds.find(({ name }) => name === spec.kind);
    if (!this.kind || repeatsKey(this.text())) return false;

    const { envelope } = this.#catalog;
    const { schema, tables } = this.kind;
    const form = { root: schema, tables, onChange: this.#onChange, uploads: this.#uploads };
    const slot = new Slot(
      form,
      "",
      () => this.#spec,
      (value) => (this.#spec = value),
    );
    const isSetting = (name) => !["kind", "name", "params"].includes(name);

    this.#spec = spec;
    this.#typed = null;
    fill(
      this.element,
      h(
        "div.card.card-body.naming",
        objectFields(
          slot,
          only(envelope, (name) => name === "name"),
        ),
      ),
      card(
        "Model",
        null,
        h(
          "div.card-body.group-body",
          h("p.muted", described(this.kind.description)),
          objectFields(slot.child("params"), this.kind.schema),
        ),
      ),
      card("How it runs", null, h("div.card-body", objectFields(slot, only(envelope, isSetting)))),
    );
    this.#mark("Form");
    return true;
  }

  #showJson() {
    this.#typed = this.text();
    const area = textArea(this.#typed, { "aria-label": "The spec as JSON", rows: 26 }, (text) => {
      this.#typed = text;
      this.#onChange();
    });

    fill(this.element, h("div.card.card-body.json-view", area));
    this.#mark("JSON");
  }
}
