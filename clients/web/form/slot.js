// A place in the spec being edited. A field reads and writes only its own, so the form drops nothing that it
// does not show.

import { isObject, pointerTo } from "../core/json.js";

export class Slot {
  /** All the slots of a form share `form`: {root: the schema that $refs start from, tables, onChange, uploads}. */
  constructor(form, pointer, get, put) {
    this.form = form;
    this.pointer = pointer;
    this.get = get;
    this.put = put;
  }

  /** Undefined removes the value, which leaves it to its default. */
  set(value) {
    this.put(value);
    this.form.onChange();
  }

  /** A member of an object, or with a number, an item of an array. */
  child(key) {
    const get = () => (Object.hasOwn(this.get() ?? {}, key) ? this.get()[key] : undefined);
    const put = (value) => {
      if (typeof key === "number") {
        this.put(value === undefined ? this.get().toSpliced(key, 1) : this.get().with(key, value));
        return;
      }
      const members = { ...(isObject(this.get()) && this.get()), [key]: value };
      if (value === undefined) delete members[key];
      this.put(members);
    };
    return new Slot(this.form, pointerTo(this.pointer, key), get, put);
  }
}
