// Editing a spec, as a form or as JSON, and submitting it.

import { Problem, getExactly, send } from "../core/api.js";
import { getKinds, getOpenApi } from "../core/catalog.js";
import { fill, h } from "../core/dom.js";
import { counted, formatBytes } from "../core/format.js";
import { drafts } from "../form/drafts.js";
import { clearFaults, showFaults } from "../form/faults.js";
import { SpecEditor } from "../form/spec_editor.js";
import { Variations } from "../form/variations.js";
import { tableReports } from "../parts/table_reports.js";
import { button, heading, notice, pageUrl } from "../parts/widgets.js";

async function startingSpec(query, kinds) {
  if (query.from) return (await getExactly(["jobs", query.from])).spec;

  const kind = kinds.find(({ name }) => name === query.kind) ?? kinds[0];
  return kind.examples[query.example] ?? { kind: kind.name };
}

function restoredNotice() {
  function startOver() {
    drafts.clear();
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  return notice(
    "info",
    h("div.spread", "Your unsent changes are back.", button("Start over", startOver, { style: "small" })),
  );
}

function verdict({ estimate }) {
  const shards = estimate.shards ? `, in ${counted(estimate.shards, "shard")} at first` : "";
  return `The spec is valid. It needs ${formatBytes(estimate.device_bytes)} on a device${shards}.`;
}

/** The same text keeps its key, so that trying again after a lost answer queues nothing twice. */
class Keys {
  #text;
  #key;

  headersFor(text) {
    if (text !== this.#text) this.#key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.#text = text;
    return { "Idempotency-Key": this.#key };
  }
}

class EditorPage {
  #keys = new Keys();
  #variations = new Variations(() => this.editor.pointers());
  #messages = h("div.stack");
  #reports = h("div.stack");
  #status = h("span.status", { role: "status" });

  constructor(editor) {
    const onsubmit = (event) => {
      event.preventDefault();
      this.#attempt("Submitting…", () => this.#submit());
    };
    const check = button("Check", () => this.#attempt("Checking…", () => this.#check()));
    const bar = h("footer.action-bar", this.#status, check, h("button.button.primary", "Submit"));

    this.editor = editor;
    this.form = h(
      "form.stack",
      { onsubmit, novalidate: true },
      this.#messages,
      editor.element,
      this.#variations.element,
      this.#reports,
      bar,
    );
  }

  async #attempt(activity, action) {
    if (this.form.ariaBusy) return;
    this.form.ariaBusy = "true";
    this.#status.textContent = activity;
    clearFaults(this.form, this.#messages);
    fill(this.#reports);
    try {
      await this.editor.uploadsDone();
      await action();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      this.#status.textContent = `${counted(error.faults.length, "problem")} to fix`;
      showFaults(this.form, this.#messages, error.faults);
    } finally {
      this.form.ariaBusy = null;
    }
  }

  async #check() {
    if (this.editor.isSweep()) {
      this.#status.textContent = "A sweep is checked when you submit it, and one fault queues nothing.";
      return;
    }
    const answer = await send("POST", ["validate"], this.editor.text());

    this.#status.textContent = verdict(answer);
    fill(this.#reports, tableReports(answer.tables));
    this.#reports.scrollIntoView({ block: "center" });
  }

  async #submit() {
    const vary = this.#variations.text();
    const collection = vary || this.editor.isSweep() ? "sweeps" : "jobs";
    const text = vary ? `{"job": ${this.editor.text()}, "vary": ${vary}}` : this.editor.text();
    const { id } = await send("POST", [collection], text, this.#keys.headersFor(text));

    drafts.clear();
    if (this.form.isConnected) location.hash = pageUrl(`${collection}/${id}`);
  }
}

export async function showEditor(root, { query }) {
  const address = location.hash;
  const [kinds, api] = await Promise.all([getKinds(), getOpenApi()]);
  const draft = drafts.load(address);
  const text = draft ?? JSON.stringify(await startingSpec(query, kinds));
  const editor = new SpecEditor(text, { kinds, envelope: api.components.schemas.Spec }, () =>
    drafts.save(address, editor.text()),
  );
  const facts = query.file && h("span", `From ${query.file}`);
  const title = editor.kind ? `New ${editor.kind.name} job` : "New job";

  root.classList.add("narrow");
  fill(
    root,
    heading(title, { back: ["Starting points", pageUrl("new")], facts, actions: editor.modeSwitch }),
    draft !== null && !query.file && restoredNotice(),
    new EditorPage(editor).form,
  );
}
