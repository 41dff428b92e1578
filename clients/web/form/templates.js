// What a table's field expects: its columns, and a small file to start from.

import { h } from "../core/dom.js";
import { button } from "../parts/widgets.js";

/** The field as the reference names it: "/params/assets/0/dividend" is "assets[].dividend". */
function fieldName(pointer) {
  return pointer
    .replace("/params/", "")
    .replace(/\/\d+(?=\/|$)/g, "[]")
    .replaceAll("/", ".");
}

function save(lines, name) {
  const href = URL.createObjectURL(new Blob([`${lines.join("\n")}\n`], { type: "text/csv" }));

  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** Nothing for a table whose columns are the user's own. */
export function tableGuide(slot) {
  const field = fieldName(slot.pointer);
  const table = slot.form.tables[field];
  if (!table) return null;

  const names = (columns) => columns.map((name, index) => [index > 0 && ", ", h("code", name)]);
  const download = () => save(table.template, `${field.split(".").at(-1)}.csv`);
  return h(
    "div.table-guide",
    h(
      "p.hint",
      ["Columns: ", names(table.template[0].split(",")), "."],
      table.more_columns && [" Also read: ", names(table.more_columns), "."],
    ),
    button("Template", download, { style: "small", icon: "download" }),
  );
}
