// Where a new job starts: an example, a blank form, a spec file or an earlier job.

import { get } from "../core/api.js";
import { getKinds } from "../core/catalog.js";
import { h } from "../core/dom.js";
import { capitalized, titleOf } from "../core/format.js";
import { drafts } from "../form/drafts.js";
import { fileButton } from "../form/files.js";
import { icon } from "../parts/icons.js";
import { age, card, described, heading, pageUrl, toast } from "../parts/widgets.js";

const RECENT_JOBS = 5;
const MOST_SPEC_BYTES = 2 << 20;

function starter(query, ...content) {
  return h("li", h("a", { href: pageUrl("edit", query) }, h("span", content), icon("older")));
}

function kindSection({ name, description, examples }) {
  const starters = examples.map((spec, example) => starter({ kind: name, example }, titleOf(spec)));

  return h(
    "section.card.kind",
    { "aria-label": capitalized(name) },
    h("div", h("h2", capitalized(name)), h("p.muted", described(description))),
    h("ul.starters", starters, starter({ kind: name }, h("span.muted", "A blank form"))),
  );
}

function recentCard(jobs) {
  const starters = jobs.map((job) =>
    starter({ from: job.id }, titleOf(job), h("span.row-facts", ` · ${job.kind} · `, age(job.created_at))),
  );
  return jobs.length > 0 && card("Copy a recent job", null, h("ul.starters", starters));
}

async function openSpec(file) {
  if (file.size > MOST_SPEC_BYTES) {
    toast(`${file.name} is over 2 MiB. Keep a large table in its own file, and attach it in the form.`);
    return;
  }
  const address = pageUrl("edit", { file: file.name });
  drafts.save(address, await file.text());
  location.hash = address;
}

export async function showExamples(root) {
  const [kinds, { jobs }] = await Promise.all([getKinds(), get(["jobs"], { limit: RECENT_JOBS })]);
  const facts = h("span", "Choose a starting point. You can change anything before it runs.");

  root.append(heading("New job", { facts, actions: fileButton("Open a spec file", openSpec, "") }));
  root.append(...kinds.map(kindSection), recentCard(jobs) || "");
}
