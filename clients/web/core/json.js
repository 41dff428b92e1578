// JSON as specs need it: exact integers, pointers, and a layout that people can edit.

const LINE_WIDTH = 90;

export const isObject = (value) => value?.constructor === Object;

/** An integer too large for a double stays its text, which JSON.stringify() writes back as it was. */
export function parseExactly(text) {
  return JSON.parse(text, (_key, value, context) => {
    const isRounded = !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source);
    return isRounded ? JSON.rawJSON(context.source) : value;
  });
}

/** `otherwise` when the text is not JSON. */
export function parseOr(text, otherwise) {
  try {
    const value = parseExactly(text);
    return value === Infinity || value === -Infinity ? otherwise : value;
  } catch {
    return otherwise;
  }
}

/** JSON.parse() keeps the last of two members with one name, and says nothing. The text must be JSON. */
export function repeatsKey(text) {
  const strings = [...text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g)];
  let kept = 0;

  JSON.parse(text, (_key, value) => {
    if (value && typeof value === "object" && !Array.isArray(value)) kept += Object.keys(value).length;
    return value;
  });
  return strings.filter(([, colon]) => colon).length > kept;
}

const isContainer = (value) => Array.isArray(value) || isObject(value);

function members(value, write) {
  if (Array.isArray(value)) return value.map(write);
  return Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}: ${write(member)}`);
}

export function oneLine(value) {
  if (!isContainer(value)) return JSON.stringify(value);
  const inside = members(value, oneLine).join(", ");
  return Array.isArray(value) ? `[${inside}]` : `{${inside}}`;
}

/** What fits on a line stays on one, as does any list of plain values. */
export function pretty(value, indent = "") {
  const line = oneLine(value);
  const isPlainList = Array.isArray(value) && !value.some(isContainer);
  if (!isContainer(value) || isPlainList || indent.length + line.length <= LINE_WIDTH) return line;

  const deeper = `${indent}  `;
  const lines = members(value, (member) => pretty(member, deeper)).join(`,\n${deeper}`);
  return `${line[0]}\n${deeper}${lines}\n${indent}${line.at(-1)}`;
}

export const pointerTo = (parent, key) =>
  `${parent}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;

/** Every plain value in a document, as [keys, value]. */
export function* leaves(value, keys = []) {
  if (!isContainer(value)) {
    yield [keys, value];
    return;
  }
  for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    yield* leaves(member, [...keys, key]);
  }
}

export const valueAt = (document, keys) => keys.reduce((value, key) => value?.[key], document);
