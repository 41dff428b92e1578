// The list of sweeps.

import { get, poll } from "../core/api.js";
import { h, update } from "../core/dom.js";
import { formatNumber, titleOf } from "../core/format.js";
import { CursorPages, table } from "../parts/table.js";
import { age, badge, card, emptyState, heading, linkButton, pageUrl, progressBar } from "../parts/widgets.js";

const PAGE_SWEEPS = 25;

/** The state that says most about the whole. */
export function sweepState({ states }) {
  return ["running", "queued", "failed", "cancelled", "succeeded"].find((state) => states[state] > 0);
}

export function sweepCounts({ states }) {
  const present = Object.entries(states).filter(([, count]) => count > 0);
  return present.map(([state, count]) => `${formatNumber(count)} ${state}`).join(", ");
}

export function sweepProgress({ states, size }) {
  return progressBar(1 - (states.queued + states.running) / size, "Share of the jobs that have ended");
}

function nameCell(sweep) {
  return [
    h("a.row-title", { href: pageUrl(`sweeps/${sweep.id}`) }, titleOf(sweep)),
    h("div.row-facts", `${sweep.kind} · ${sweepCounts(sweep)}`),
  ];
}

const COLUMNS = [
  { title: "Sweep", style: "main", cell: nameCell },
  { title: "State", cell: (sweep) => badge(sweepState(sweep)) },
  { title: "Progress", style: "run-time", cell: sweepProgress },
  { title: "Submitted", style: "plain.submitted", cell: (sweep) => age(sweep.created_at) },
];

function nothingHere() {
  const text =
    "A sweep runs one job for every combination of some values. Add those at the foot of a new job's form.";
  return emptyState(
    "No sweeps yet",
    text,
    linkButton("Start from an example", pageUrl("new"), { style: "primary" }),
  );
}

export async function showSweeps(root) {
  const list = h("div");
  const pages = new CursorPages(PAGE_SWEEPS, refresh);

  async function refresh() {
    const place = pages.query;
    const { sweeps, next } = await get(["sweeps"], place);

    if (place.cursor !== pages.query.cursor) return;
    if (sweeps.length === 0 && !place.cursor) update(list, nothingHere());
    else
      update(
        list,
        table(COLUMNS, sweeps, (sweep) => sweep.id),
        pages.footer(sweeps.length, next),
      );
  }

  await refresh();
  root.append(heading("Sweeps"), card("All sweeps", null, list));
  await poll(refresh, 2000);
}
