// Up to six jobs together: how their specs differ, their curves on the same axes, and their summaries.

import { get, getExactly, poll } from "../core/api.js";
import { getPlots } from "../core/catalog.js";
import { fill, h } from "../core/dom.js";
import { NOTHING, capitalized, formatNumber, titleOf } from "../core/format.js";
import { leaves } from "../core/json.js";
import { typedForm } from "../core/schema.js";
import { SIDES } from "../parts/actions.js";
import { showValue, summaryRows, warning } from "../parts/summary.js";
import { table } from "../parts/table.js";
import { age, badge, card, described, emptyState, heading, pageUrl, select } from "../parts/widgets.js";
import { chartCard, isDetail, plotCard, subjectsOf, titleOfChart } from "../plots/charts.js";
import { drawOverlay, isCurve } from "../plots/overlay.js";

const RECENT_JOBS = 100;
const MOST_ROWS = 200;
const MOST_CHARACTERS = 120;

function sideCard(side, job, recent, query) {
  const listed = !job || recent.some(({ id }) => id === job.id) ? recent : [job, ...recent];
  const options = [
    [undefined, job ? "Leave it out" : "Choose a job"],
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
    { "data-side": side },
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

function specCard(sides) {
  const specs = sides.map(
    ({ job }) => new Map([...leaves(job.spec)].map(([keys, value]) => [keys.join("."), typedForm(value)])),
  );
  const differing = namesIn(specs).filter(
    (name) => name !== "name" && specs.some((spec) => spec.get(name) !== specs[0].get(name)),
  );
  const columns = specs.map((spec, side) => ({
    title: sides[side].label,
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
    title: sides[side].label,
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
  const columns = [...sides.keys()].map(valueColumn);

  if (sides.length === 2)
    columns.push({ title: `${sides[1].label} − ${sides[0].label}`, style: "number", cell: change });
  return namesIn(rows).length > 0 && card("Summaries", null, pairedTable(columns, namesIn(rows)));
}

async function readSide(job, place) {
  const plots = await getPlots(job.kind);
  const result = job.state === "succeeded" ? await get(["jobs", job.id, "result"]) : null;
  return { job, plots, result, place, label: SIDES[place].toUpperCase() };
}

async function subjectsOfSide({ job, plots, result, place, label }) {
  const subjects = result ? await subjectsOf(job.id, result, plots) : [];
  return subjects.filter((subject) => !isDetail(subject)).map((subject) => ({ ...subject, place, label, job }));
}

/** Curves share a card. Bars and pictures cannot, and so have one each. */
async function cardsOf(subjects) {
  const title = titleOfChart(subjects[0]);

  if (subjects.length > 1 && (await isCurve(subjects[0])))
    return plotCard(title, (plot) => drawOverlay(plot, subjects));
  return subjects.map((subject) => chartCard(subject, `${title}: ${subject.label}`));
}

async function plotsOf(sides) {
  const subjects = (await Promise.all(sides.map(subjectsOfSide))).flat();
  const sameChart = ({ job, plots, chart, series }) => `${job.kind} ${plots.charts.indexOf(chart)} ${series.name}`;
  const cards = await Promise.all([...Map.groupBy(subjects, sameChart).values()].map(cardsOf));
  const shared = cards.filter((one) => !Array.isArray(one));

  return [shared, ...cards.filter(Array.isArray)].map((row) => row.length > 0 && h("div.plots", row));
}

const warningsOf = ({ result, label }) =>
  (result?.summary.warnings ?? []).map((text) => warning(`In job ${label}: `, described(text)));

async function comparison(jobs) {
  const sides = await Promise.all(jobs.flatMap((job, place) => (job ? [readSide(job, place)] : [])));

  if (sides.length < 2)
    return emptyState("Choose 2 to 6 jobs", "Pick them above, or tick them in the queue or in a sweep.");
  return [sides.map(warningsOf), specCard(sides), await plotsOf(sides), summaryCard(sides)];
}

/** One for each job, and at least one that is empty while there is room. */
function pickers(jobs, recent, query) {
  const empty = SIDES.filter((_, place) => !jobs[place]).slice(0, jobs.some(Boolean) ? 1 : 2);
  const cardOf = (side, place) => (jobs[place] || empty.includes(side)) && sideCard(side, jobs[place], recent, query);
  return h("div.sides", SIDES.map(cardOf));
}

export async function showCompare(root, { query }) {
  const recent = (await get(["jobs"], { limit: RECENT_JOBS })).jobs;
  let shownStates;

  await poll(async () => {
    const jobs = await Promise.all(SIDES.map((side) => query[side] && getExactly(["jobs", query[side]])));
    const states = jobs.map((job) => job?.state).join();

    if (states !== shownStates) fill(root, heading("Compare"), pickers(jobs, recent, query), await comparison(jobs));
    shownStates = states;
    return jobs.some((job) => job && !job.finished_at);
  });
}
