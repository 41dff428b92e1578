// A form from a JSON Schema. Every field and group carries its pointer, which is how a fault finds it.

import { fill, h, newId } from "../core/dom.js";
import { capitalized, humanize } from "../core/format.js";
import { isObject, oneLine } from "../core/json.js";
import { alternatives, rangeOf, resolve } from "../core/schema.js";
import { button, described } from "../parts/widgets.js";
import { valueControl } from "./controls.js";
import { fileControl } from "./files.js";
import { tableGuide } from "./templates.js";

const LONG_VALUE = 32;

const takesFile = (schema, root) => alternatives(schema, root).some((option) => option["x-file"]);

/** What an item is, if the schema takes a list of objects with fields of their own. */
function itemSchemaOf(schema, root) {
  const items = alternatives(schema, root).flatMap((option) => (option.items ? resolve(option.items, root) : []));
  return items.find((item) => item.properties);
}

function hint(schema, id) {
  const range = rangeOf(schema);
  return h("p.hint", { id }, described(schema.description), range && h("span.range", capitalized(range)));
}

function valueField(slot, schema, title, isRequired) {
  const [id, hintId] = [newId(), newId()];
  const isFile = takesFile(schema, slot.form.root);
  const control = isFile ? fileControl(slot, schema, id) : valueControl(slot, schema, id);
  const label = h("label", { for: id }, title, isRequired && h("span.required", "required"));
  const isWide = isFile || oneLine(slot.get() ?? "").length > LONG_VALUE;
  const parts = schema.type === "boolean" ? h("div.tick", control, label) : [label, control];

  control.setAttribute("aria-describedby", hintId);
  return h(
    isWide ? "div.field.wide" : "div.field",
    { "data-pointer": slot.pointer },
    parts,
    hint(schema, hintId),
    isFile && tableGuide(slot),
  );
}

/** Drawn when it is made and whenever `content` calls for it. Drawing again keeps the focus in the group. */
function group(slot, schema, title, isOpen, content) {
  const body = h("div.group-body");
  const summary = h("summary", h("span.group-title", title), h("span.muted", described(schema.description)));
  const redraw = () => fill(body, content(changed));

  function changed(value, target = slot) {
    target.set(value);
    redraw();
    summary.focus({ preventScroll: true });
  }
  redraw();
  return h("details.group", { "data-pointer": slot.pointer, open: isOpen }, summary, body);
}

const hasContent = (value) => Object.keys(value ?? {}).length > 0;

/** An object with no default means something just by being there, so it is added and removed whole. */
function objectGroup(slot, schema, title, isRequired) {
  const isOptional = !isRequired && schema.default === undefined;

  return group(
    slot,
    schema,
    title,
    isOptional ? slot.get() !== undefined : hasContent(slot.get()),
    (changed) => {
      if (!isOptional) return objectFields(slot, schema);
      if (slot.get() === undefined)
        return button(`Add ${title.toLowerCase()}`, () => changed({}), { style: "small", icon: "add" });
      return [
        objectFields(slot, schema),
        button(`Remove ${title.toLowerCase()}`, () => changed(undefined), { style: "small", icon: "cancel" }),
      ];
    },
  );
}

function listGroup(slot, schema, title, isRequired) {
  const itemSchema = itemSchemaOf(schema, slot.form.root);
  const items = () => (Array.isArray(slot.get()) ? slot.get() : []);

  function item(index, changed) {
    const place = slot.child(index);
    const name = String(place.get()?.name ?? `number ${index + 1}`);
    const remove = button(`Remove ${name}`, () => changed(undefined, place), {
      style: "small",
      icon: "cancel",
    });
    const attributes = { "data-pointer": place.pointer, open: index === items().length - 1 };
    return h(
      "details.group",
      attributes,
      h("summary", h("span.group-title", name)),
      h("div.group-body", objectFields(place, itemSchema), remove),
    );
  }

  const asList = (changed) => [
    items().map((_, index) => item(index, changed)),
    button(`Add to ${title.toLowerCase()}`, () => changed([...items(), {}]), { style: "small", icon: "add" }),
  ];
  const content = takesFile(schema, slot.form.root) ? listOrTable(slot, schema, title, asList) : asList;

  return group(slot, schema, title, isRequired || hasContent(slot.get()), content);
}

/** The content of a list that may be given as a table instead. */
function listOrTable(slot, schema, title, asList) {
  let isTable = isObject(slot.get());

  return (changed) => {
    const id = newId();
    const switchOver = () => {
      isTable = !isTable;
      changed(isObject(slot.get()) ? undefined : slot.get());
    };
    const asTable = () => [h("label.unseen", { for: id }, title), fileControl(slot, schema, id), tableGuide(slot)];

    return [
      isTable ? asTable() : asList(changed),
      button(isTable ? "List them instead" : "Give a table instead", switchOver, { style: "small" }),
    ];
  };
}

/** An object whose names are the user's own. */
function mapGroup(slot, schema, title) {
  const memberSchema = { ...resolve(schema.additionalProperties ?? {}, slot.form.root), description: "" };
  const added = new Set();

  return group(slot, schema, title, hasContent(slot.get()), (changed) => {
    const names = new Set([...Object.keys(isObject(slot.get()) ? slot.get() : {}), ...added]);
    const input = h("input", {
      type: "text",
      "aria-label": `A new name in ${title}`,
      placeholder: "A new name",
    });
    const add = (event) => {
      event.preventDefault();
      if (input.value.trim()) added.add(input.value.trim());
      changed(slot.get());
    };

    input.addEventListener("keydown", (event) => event.key === "Enter" && add(event));
    return [
      names.size > 0 &&
        h(
          "div.fields",
          [...names].map((name) => valueField(slot.child(name), memberSchema, name)),
        ),
      h("div.adder", input, button("Add", add, { icon: "add" })),
    ];
  });
}

/** The function that draws the schema as a group, or null for a single field. */
function groupOf(schema, root) {
  if (itemSchemaOf(schema, root)) return listGroup;
  if (takesFile(schema, root)) return null;
  if (schema.type === "object") return schema.properties ? objectGroup : mapGroup;
  return null;
}

/** Required groups, then single fields, then the other groups. */
export function objectFields(slot, schema) {
  const [first, singles, last] = [[], [], []];

  for (const [name, reference] of Object.entries(schema.properties)) {
    const member = resolve(reference, slot.form.root);
    const isRequired = schema.required?.includes(name);
    const draw = groupOf(member, slot.form.root);
    const place = draw ? (isRequired ? first : last) : singles;

    place.push((draw ?? valueField)(slot.child(name), member, humanize(name), isRequired));
  }
  return [first, singles.length > 0 && h("div.fields", singles), last];
}
