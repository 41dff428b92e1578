// What can be done to a job or a sweep. `noun` says which it is.

import { send } from "../core/api.js";
import { h } from "../core/dom.js";
import { titleOf } from "../core/format.js";
import { button, confirmed, pageUrl } from "./widgets.js";

export function cancelButton(noun, work, style) {
  async function cancel() {
    if (
      await confirmed(
        `Cancel this ${noun}?`,
        `“${titleOf(work)}” stops, and cannot be resumed.`,
        `Cancel ${noun}`,
      )
    ) {
      await send("POST", [`${noun}s`, work.id, "cancel"]);
    }
  }
  return button("Cancel", cancel, { style, icon: "cancel" });
}

export function deleteButton(noun, work) {
  async function remove() {
    if (
      await confirmed(`Delete this ${noun}?`, `“${titleOf(work)}” goes, with its results.`, `Delete ${noun}`)
    ) {
      await send("DELETE", [`${noun}s`, work.id]);
      location.hash = pageUrl(`${noun}s`);
    }
  }
  return button("Delete", remove, { style: "square", icon: "delete" });
}

/** The names under which the page Compare has its jobs in its address. */
export const SIDES = ["a", "b", "c", "d", "e", "f"];

/** Ticks on the rows of a table, and the button that compares those that are ticked. */
export class Picks {
  #ids = new Set();

  constructor() {
    this.button = button("Compare", () => this.#compare(), {
      style: "small",
      icon: "compare",
      disabled: true,
    });
    this.button.title = `Tick 2 to ${SIDES.length} jobs`;
  }

  column(idOf) {
    const box = (id) => {
      const onchange = (event) => this.#set(id, event.target.checked);
      return h("input", {
        type: "checkbox",
        "aria-label": `Compare job ${id}`,
        checked: this.#ids.has(id),
        onchange,
      });
    };
    return { title: h("span.unseen", "Compare"), style: "tight", cell: (row) => idOf(row) && box(idOf(row)) };
  }

  #set(id, isPicked) {
    if (isPicked) this.#ids.add(id);
    else this.#ids.delete(id);
    this.button.disabled = this.#ids.size < 2 || this.#ids.size > SIDES.length;
  }

  #compare() {
    const sides = [...this.#ids].map((id, index) => [SIDES[index], id]);
    location.hash = pageUrl("compare", Object.fromEntries(sides));
  }
}
