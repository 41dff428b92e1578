// Reading a JSON Schema.

import { formatNumber } from "./format.js";
import { oneLine, valueAt } from "./json.js";

/** Follows $ref within `root`. What stands beside a $ref wins over what it points to. */
export function resolve(schema, root) {
  if (!schema.$ref) return schema;
  const { $ref, ...own } = schema;
  return { ...resolve(valueAt(root, $ref.split("/").slice(1)), root), ...own };
}

/** The schemas that a value may match, with every anyOf opened. */
export function alternatives(schema, root) {
  const whole = resolve(schema, root);
  return whole.anyOf ? whole.anyOf.flatMap((option) => alternatives(option, root)) : [whole];
}

export const typesOf = (schema, root) => alternatives(schema, root).flatMap((option) => option.type ?? []);

/** "0 to 1", "above 0" and the like; empty when there is no bound. */
export function rangeOf(schema) {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = schema;
  if (minimum !== undefined && maximum !== undefined)
    return `${formatNumber(minimum)} to ${formatNumber(maximum)}`;

  const bounds = {
    "at least": minimum,
    above: exclusiveMinimum,
    "at most": maximum,
    below: exclusiveMaximum,
  };
  return Object.entries(bounds)
    .filter(([, bound]) => bound !== undefined)
    .map(([words, bound]) => `${words} ${formatNumber(bound)}`)
    .join(", ");
}

/** A value as it is typed: a text without its quotes, and nothing for what is absent. */
export function typedForm(value) {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : oneLine(value);
}
