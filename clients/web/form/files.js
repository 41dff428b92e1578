// The control for a table or a source text: typed or pasted in, or a file that is uploaded when it is chosen.

import { Problem, apiUrl, send } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { formatBytes } from "../core/format.js";
import { pretty } from "../core/json.js";
import { typedForm, typesOf } from "../core/schema.js";
import { button, downloadButton } from "../parts/widgets.js";
import { readTyped, textArea, valueControl } from "./controls.js";

/** The names that this tab's uploads had, by id; the daemon keeps none. */
const fileNames = new Map();

export function fileButton(label, onFile, style = "small") {
  const input = h("input", { type: "file", hidden: true });

  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = "";
    if (file) onFile(file);
  });
  return [button(label, () => input.click(), { style, icon: "attach" }), input];
}

/** Rows as JSON, a number or a percentage; all else but broken JSON is a file's content, such as pasted cells. */
function readTable(text) {
  const value = readTyped(text);
  return typeof value === "string" && !/^[[{]|^-?[\d.]+ ?%$/.test(value) ? { text } : value;
}

function typedContent(slot, schema, id) {
  const value = slot.get();
  const types = typesOf(schema, slot.form.root);
  const isSource = types.includes("string") && !types.includes("array");
  const advice = types.includes("number") ? "A number, or pasted cells" : "Paste cells from a spreadsheet";
  const read = isSource ? (text) => text || undefined : readTable;
  const text = value?.text ?? (Array.isArray(value) ? pretty(value) : typedForm(value));
  const placeholder = typedForm(schema.default) || (isSource ? "" : advice);

  return textArea(text, { id, placeholder }, (typed) => slot.set(read(typed)));
}

/** Which table of a file that may hold several: a workbook's sheet, or a part of an XTbML download. */
const CHOICES = [
  { key: "sheet", label: "Sheet", type: "string", usual: "The first", fileName: /\.xls[xm]\b/i },
  { key: "part", label: "Part", type: "integer", usual: "The only one", fileName: /\.xml\b/i },
];

function choiceFields(slot, id) {
  const name = slot.get().path ?? fileNames.get(slot.get().file) ?? "";

  return CHOICES.filter(({ key, fileName }) => key in slot.get() || fileName.test(name)).map(
    ({ key, label, type, usual }) =>
      h(
        "label.file-choice",
        label,
        valueControl(slot.child(key), { type, default: usual }, `${id}-${key}`),
      ),
  );
}

function attachment(slot, id, redraw) {
  const { file, path } = slot.get();
  const remove = () => {
    slot.set(undefined);
    redraw();
  };
  const name = file
    ? (fileNames.get(file) ?? `Upload ${file.slice(0, 12)}`)
    : `Attach ${path} here: a page cannot open it by name`;

  return h(
    "output.attachment",
    { id, tabindex: -1, "data-missing": !file },
    h("span", name),
    file && downloadButton("Download", apiUrl(["files", file]), file.slice(0, 12), "small quiet"),
    button("Remove", remove, { style: "small quiet", icon: "cancel" }),
  );
}

export function fileControl(slot, schema, id) {
  const content = h("div");

  function redraw() {
    const isAttached = typeof (slot.get()?.file ?? slot.get()?.path) === "string";
    fill(
      content,
      isAttached ? [attachment(slot, id, redraw), choiceFields(slot, id)] : typedContent(slot, schema, id),
    );
  }

  async function upload(file) {
    fill(content, h("output.attachment", { id }, `Uploading ${file.name}…`));
    try {
      const answer = await send("POST", ["files"], file);
      fileNames.set(answer.id, `${file.name} (${formatBytes(answer.bytes)})`);
      const { sheet, part } = slot.get() ?? {};
      slot.set({ file: answer.id, ...(sheet && { sheet }), ...(part && { part }) });
      redraw();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      redraw();
      content.append(h("p.fault", { role: "alert" }, `${file.name} was not attached: ${error.message}`));
    }
  }

  redraw();
  return h(
    "div.file-control",
    content,
    fileButton("Attach", (file) => slot.form.uploads.push(upload(file)), ""),
  );
}
