// The control for one value. What cannot be read as its type is sent as text, for the daemon to refuse by name.

import { h } from "../core/dom.js";
import { oneLine, parseOr, pretty } from "../core/json.js";
import { typedForm, typesOf } from "../core/schema.js";

const MOST_ROWS = 16;

/** JSON, and also ".5" and "+1" as people type them. */
export function readTyped(typed) {
  const text = typed.trim();
  const number = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) && Number(text);
  return text === "" ? undefined : parseOr(text, Number.isFinite(number) ? number : text);
}

export function textArea(text, attributes, onInput) {
  const area = h("textarea", { spellcheck: "false", wrap: "off", ...attributes }, text);
  const fit = () => (area.rows = attributes.rows ?? Math.min(area.value.split("\n").length, MOST_ROWS));

  area.addEventListener("input", () => {
    fit();
    onInput(area.value);
  });
  fit();
  return area;
}

function choiceControl(slot, schema, id) {
  const usual = schema.default === undefined ? "Not set" : `Default (${typedForm(schema.default)})`;
  const values = [...new Set([undefined, ...schema.enum, slot.get()])];
  const option = (value) =>
    h("option", { selected: value === slot.get() }, value === undefined ? usual : typedForm(value));

  return h(
    "select",
    { id, onchange: (event) => slot.set(values[event.target.selectedIndex]) },
    values.map(option),
  );
}

function flagControl(slot, schema, id) {
  const checked = (slot.get() ?? schema.default) === true;
  return h("input", { id, type: "checkbox", checked, onchange: (event) => slot.set(event.target.checked) });
}

export function valueControl(slot, schema, id) {
  if (schema.enum) return choiceControl(slot, schema, id);
  if (schema.type === "boolean") return flagControl(slot, schema, id);

  const types = typesOf(schema, slot.form.root);
  const isText = !schema.anyOf && types.includes("string");
  const read = isText ? (text) => text || undefined : readTyped;
  const placeholder = typedForm(schema.default) || (types.includes("array") && "[…]");

  if (Array.isArray(slot.get()) && pretty(slot.get()) !== oneLine(slot.get())) {
    return textArea(pretty(slot.get()), { id, placeholder }, (text) => slot.set(read(text)));
  }
  const oninput = (event) => slot.set(read(event.target.value));
  return h("input", {
    id,
    type: "text",
    value: typedForm(slot.get()),
    placeholder,
    autocomplete: "off",
    spellcheck: "false",
    oninput,
  });
}
