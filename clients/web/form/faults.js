// Putting each of the daemon's faults beside the field that it is about.

import { fill, h, newId } from "../core/dom.js";
import { capitalized } from "../core/format.js";
import { notice } from "../parts/widgets.js";

const CONTROLS = "input:not([hidden]), select, textarea, output, summary";

export function clearFaults(form, messages) {
  fill(messages);
  for (const fault of form.querySelectorAll(".fault")) fault.remove();
  for (const control of form.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

/** The innermost field or group that holds the pointer. In a sweep, the spec lies under /job. */
function placeOf(form, fault) {
  const pointer = fault.pointer?.replace(/^\/job(?=\/)/, "") ?? "";
  const holders = [...form.querySelectorAll("[data-pointer]")].filter((place) =>
    `${pointer}/`.startsWith(`${place.dataset.pointer}/`),
  );
  return holders.at(-1);
}

/** The pointer is left out where the place already says it. */
function wordsOf(fault, place) {
  const isExact = !fault.pointer || (place && fault.pointer.endsWith(place.dataset.pointer));
  return isExact ? capitalized(fault.detail) : [h("code", fault.pointer), ` ${fault.detail}`];
}

function selectLine(area, line) {
  const lines = area.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);

  area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  area.scrollTop = (area.scrollHeight * (line - 3)) / lines.length;
}

function attach(place, fault) {
  const control = place.querySelector(CONTROLS);
  const message = h("p.fault", { id: newId() }, wordsOf(fault, place));

  if (place.matches("details")) control.after(message);
  else place.insertBefore(message, place.querySelector(".hint"));
  control.ariaInvalid = "true";
  control.setAttribute("aria-errormessage", message.id);
  if (fault.line && control.matches("textarea")) selectLine(control, fault.line);
  for (let group = place.closest("details"); group; group = group.parentElement.closest("details"))
    group.open = true;
}

/** Faults that have no field are listed in `messages`. The focus goes to the first. */
export function showFaults(form, messages, faults) {
  const unplaced = [];

  for (const fault of faults) {
    const place = placeOf(form, fault);
    if (place) attach(place, fault);
    else unplaced.push(fault);
  }
  fill(
    messages,
    unplaced.length > 0 &&
      notice(
        "error",
        unplaced.map((fault) => h("div", wordsOf(fault))),
      ),
  );

  const json = form.querySelector(".json-view textarea");
  const syntaxFault = unplaced.find((fault) => fault.line && !fault.pointer);
  if (json && syntaxFault) selectLine(json, syntaxFault.line);

  const first = unplaced.length > 0 ? messages : form.querySelector("[aria-invalid]");
  messages.tabIndex = -1;
  (json ?? first).focus({ preventScroll: true });
  first.scrollIntoView({ block: "center" });
}
