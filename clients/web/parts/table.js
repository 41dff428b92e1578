// Tables, and paging through them.

import { h } from "../core/dom.js";
import { formatNumber, formatValue } from "../core/format.js";
import { button } from "./widgets.js";

const MOST_CELL_CHARACTERS = 200;

/** A column is {title, cell(row), style}; the style is a class of its cells, such as "number". */
export function table(columns, rows, keyOf = () => null) {
  const selector = (tag, column) => (column.style ? `${tag}.${column.style}` : tag);
  const head = columns.map((column) => h(selector("th", column), { scope: "col" }, column.title));
  const cellsOf = (row) => columns.map((column) => h(selector("td", column), column.cell(row)));
  const body = rows.map((row) => h("tr", { "data-key": keyOf(row) }, cellsOf(row)));

  return h("div.table-frame", h("table", h("thead", h("tr", head)), h("tbody", body)));
}

/** For a table whose rows are indexes into arrays. */
export function valueColumn(title, values) {
  return {
    title,
    style: values.some((value) => typeof value === "number") ? "number" : "plain",
    cell: (row) => formatValue(values[row]).slice(0, MOST_CELL_CHARACTERS),
  };
}

function pager(text, back, on) {
  return h(
    "footer.pager",
    h("span.muted", text),
    button(back.label, back.turn, { style: "small", icon: "newer", disabled: !back.isOpen }),
    button(on.label, on.turn, { style: "small trailing", icon: "older", disabled: !on.isOpen }),
  );
}

/** A place in a list that the daemon pages by cursor. `onMove` is called when the user turns a page. */
export class CursorPages {
  #cursors = [];
  #next = null;

  constructor(size, onMove) {
    this.size = size;
    this.onMove = onMove;
  }

  get query() {
    return { limit: this.size, cursor: this.#cursors.at(-1) };
  }

  footer(shown, next, total) {
    const first = this.#cursors.length * this.size;
    const span = shown ? `${formatNumber(first + 1)}–${formatNumber(first + shown)}` : "None";

    this.#next = next;
    return pager(
      total ? `${span} of ${formatNumber(total)}` : span,
      { label: "Newer", turn: () => this.#move(this.#cursors.slice(0, -1)), isOpen: first > 0 },
      { label: "Older", turn: () => this.#next && this.#move([...this.#cursors, this.#next]), isOpen: next },
    );
  }

  restart() {
    return this.#move([]);
  }

  #move(cursors) {
    this.#cursors = cursors;
    this.#next = null;
    return this.onMove();
  }
}

/** A place in rows that the daemon pages by offset. */
export class OffsetPages {
  #offset = 0;

  constructor(size, total, onMove) {
    this.size = size;
    this.total = total;
    this.onMove = onMove;
  }

  get query() {
    return { limit: this.size, offset: this.#offset };
  }

  footer() {
    const end = Math.min(this.#offset + this.size, this.total);

    return pager(
      `Rows ${formatNumber(Math.min(this.#offset + 1, end))}–${formatNumber(end)} of ${formatNumber(this.total)}`,
      { label: "Previous", turn: () => this.#move(-this.size), isOpen: this.#offset > 0 },
      { label: "Next", turn: () => this.#move(this.size), isOpen: end < this.total },
    );
  }

  #move(rows) {
    if (this.#offset + rows < 0 || this.#offset + rows >= this.total) return undefined;
    this.#offset += rows;
    return this.onMove();
  }
}
