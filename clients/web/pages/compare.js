// Any two jobs side by side: how their specs differ, their summaries, and their plots.

import { get, getExactly, poll } from "../core/api.js";
import { getPlots } from "../core/catalog.js";
import { fill, h } from "../core/dom.js";
import { NOTHING, capitalized, formatNumber, titleOf } from "../core/format.js";
import { leaves } from "../core/json.js";
import { typedForm } from "../core/schema.js";
import { showValue, summaryRows, warnings } from "../parts/summary.js";
import { table } from "../parts/table.js";
import { age, badge, card, emptyState, heading, pageUrl, select } from "../parts/widgets.js";
import { chartCards } from "../plots/charts.js";

const SIDES = ["a", "b"];
const RECENT_JOBS = 100;
const MOST_ROWS = 200;
const MOST_CHARACTERS = 120;

function sideCard(side, job, recent, query) {
  const listed = !job || recent.some(({ id }) => id === job.id) ? recent : [job, ...recent];
  const options = [
    [undefined, "Choose a job"],
    ...listed.map((each) => [each.id, `${titleOf(each)} (${each.id.slice(0, 8)})`]),
  ];
  const choose = (id) => (location.hash = pageUrl("compare", { ...query, [side]: id }));
  const facts = job && [
    badge(job.state),
    h("span", capitalized(job.kind)),
    age(job.created_at),
    h("a", { href: pageUrl(`jobs/${job.id}`) }, "Open"),
  ];
  return h(
    "div.card.side",
    select(`Job ${side.toUpperCase()}`, options, job?.id, choose),
    facts && h("div.facts", facts),
  );
}

function pairedTable(columns, names) {
  const rest = names.length - MOST_ROWS;
  return [
    table(
      [{ title: "Field", style: "field-name", cell: (name) => h("code", name) }, ...columns],
      names.slice(0, MOST_ROWS),
    ),
    rest > 0 && h("p.footnote", `and ${formatNumber(rest)} more`),
  ];
}

const namesIn = (maps) => [...new Set(maps.flatMap((map) => [...map.keys()]))];

function specCard(jobs) {
  const specs = jobs.map(
    ({ spec }) => new Map([...leaves(spec)].map(([keys, value]) => [keys.join("."), typedForm(value)])),
  );
  const differing = namesIn(specs).filter(
    (name) => name !== "name" && specs[0].get(name) !== specs[1].get(name),
  );
  const columns = specs.map((spec, side) => ({
    title: SIDES[side].toUpperCase(),
    style: "spec-value",
    cell: (name) => spec.get(name)?.slice(0, MOST_CHARACTERS) ?? NOTHING,
  }));
  const content = differing.length
    ? pairedTable(columns, differing)
    : h("p.card-body.muted", "The specs are the same.");
  return card("Where the specs differ", null, content);
}

function summaryCard(sides) {
  const rows = sides.map(
    ({ result }) => new Map(summaryRows(result?.summary ?? {}).map((row) => [row.name, row])),
  );
  const valueColumn = (side) => ({
    title: SIDES[side].toUpperCase(),
    style: "number",
    cell: (name) => (rows[side].has(name) ? showValue(rows[side].get(name), sides[side].plots) : NOTHING),
  });
  const change = (name) => {
    const [a, b] = rows.map((side) => side.get(name));
    if (!Number.isFinite(a?.value) || !Number.isFinite(b?.value) || a.value === b.value) return "";
    return [
      b.value > a.value && "+",
      showValue({ keys: a.keys, value: b.value - a.value }, sides[0].plots, 4),
    ];
  };
  const columns = [valueColumn(0), valueColumn(1), { title: "B − A", style: "number", cell: change }];
  return namesIn(rows).length > 0 && card("Summaries", null, pairedTable(columns, namesIn(rows)));
}

async function readSide(job) {
  const plots = await getPlots(job.kind);
  const result = job.state === "succeeded" ? await get(["jobs", job.id, "result"]) : null;
  return { job, plots, result };
}

async function plotColumn({ job, plots, result }) {
  if (!result) return h("div.card", emptyState("No result", `This job is ${job.state}.`));
  return h("div.stack", warnings(result.summary), await chartCards(job.id, result, plots));
}

async function comparison(jobs) {
  if (!jobs.every(Boolean))
    return emptyState("Choose two jobs", "Pick them above, or tick two in the queue or in a sweep.");

  const sides = await Promise.all(jobs.map(readSide));
  return [specCard(jobs), h("div.pair", await Promise.all(sides.map(plotColumn))), summaryCard(sides)];
}

export async function showCompare(root, { query }) {
  const recent = (await get(["jobs"], { limit: RECENT_JOBS })).jobs;
  let shownStates;

  await poll(async () => {
    const jobs = await Promise.all(SIDES.map((side) => query[side] && getExactly(["jobs", query[side]])));
    const states = jobs.map((job) => job?.state).join();

    if (states !== shownStates) {
      const pickers = h(
        "div.pair",
        SIDES.map((side, index) => sideCard(side, jobs[index], recent, query)),
      );
      fill(root, heading("Compare"), pickers, await comparison(jobs));
    }
    shownStates = states;
    return jobs.some((job) => job && !job.finished_at);
  });
}
