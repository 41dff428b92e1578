// One sweep: a plot across its jobs, and a row for each.

import { apiUrl, get, poll } from "../core/api.js";
import { getPlots } from "../core/catalog.js";
import { fill, h, update } from "../core/dom.js";
import { NOTHING, capitalized, counted, titleOf } from "../core/format.js";
import { Picks, cancelButton, deleteButton } from "../parts/actions.js";
import { fallsUnder, showValue, warning } from "../parts/summary.js";
import { OffsetPages, table, valueColumn } from "../parts/table.js";
import { age, badge, card, described, downloadButton, heading, pageUrl } from "../parts/widgets.js";
import { Plot } from "../plots/plot.js";
import { drawSweep, isVaried, variedName } from "../plots/sweep.js";
import { sweepCounts, sweepProgress, sweepState } from "./sweeps.js";

const PAGE_ROWS = 25;
const MOST_FIELDS = 6;
const MOST_WARNINGS = 3;

function sweepHeading(sweep) {
  const facts = [
    badge(sweepState(sweep)),
    h("span", capitalized(sweep.kind)),
    h("span", sweepCounts(sweep)),
    h("span", "Submitted ", age(sweep.created_at)),
  ];
  const actions = [
    downloadButton("CSV", apiUrl(["sweeps", sweep.id], { format: "csv" }), "sweep.csv", ""),
    sweep.done ? deleteButton("sweep", sweep) : cancelButton("sweep", sweep),
  ];
  return heading(titleOf(sweep), { back: ["Sweeps", pageUrl("sweeps")], facts, actions });
}

/** Of the whole sweep, since the plot draws rows that the table's page leaves out. */
async function sweepWarnings(id) {
  const { columns } = await get(["sweeps", id], { columns: "warnings" });
  const groups = [...Map.groupBy(columns.warnings.filter(Boolean), (text) => text)];
  const rest = groups.slice(MOST_WARNINGS).flatMap(([, texts]) => texts).length;

  return [
    groups
      .slice(0, MOST_WARNINGS)
      .map(([text, texts]) => warning(`In ${counted(texts.length, "job")}: `, described(text))),
    rest > 0 && warning(`In ${counted(rest, "more job")}: see the table.`),
  ];
}

/** The summaries' numbers, with the kind's headline figures first and its chosen settings last. */
function numericFields(columns, plots) {
  const isField = (name) => !isVaried(name) && !name.includes("_stderr");
  const fields = Object.keys(columns).filter((name) => isField(name) && columns[name].some(Number.isFinite));
  const headline = plots.figures.flatMap((picked) => fields.filter((name) => fallsUnder(name, picked)));
  const results = fields.filter((name) => !fallsUnder(name, "chosen"));
  return [...new Set([...headline, ...results, ...fields])];
}

function sweepTable(columns, plots, picks) {
  const fieldColumn = (name) => ({
    title: h("span", { title: name }, name),
    style: "number",
    cell: (row) =>
      showValue(
        { keys: name.split("."), value: columns[name][row], error: columns[`${name}_stderr`]?.[row] },
        plots,
      ),
  });
  const link = (id) => h("a", { href: pageUrl(`jobs/${id}`) }, h("code", id.slice(0, 8)));
  const shown = [
    picks.column((row) => columns.job[row]),
    { title: "Job", cell: (row) => link(columns.job[row]) },
    ...Object.keys(columns)
      .filter(isVaried)
      .map((name) => valueColumn(variedName(name), columns[name])),
    { title: "State", cell: (row) => badge(columns.state[row]) },
  ];

  if (columns.error.some(Boolean))
    shown.push({ title: "Error", style: "prose", cell: (row) => columns.error[row] ?? NOTHING });
  if (columns.warnings)
    shown.push({ title: "Warnings", style: "prose", cell: (row) => described(columns.warnings[row] ?? NOTHING) });
  shown.push(...numericFields(columns, plots).slice(0, MOST_FIELDS).map(fieldColumn));
  return table(shown, [...columns.job.keys()], (row) => columns.job[row]);
}

export async function showSweep(root, { id }) {
  const first = await get(["sweeps", id], { limit: 0 });
  const plots = await getPlots(first.kind);
  const [head, warnings, rows] = [h("div.stack"), h("div.stack"), h("div")];
  const picks = new Picks();
  const pages = new OffsetPages(PAGE_ROWS, first.size, refresh);
  const subject = { id, plots, names: [], fields: [] };
  const plot = new Plot("Across the sweep", () => drawSweep(plot, subject));
  let shownCount = 0;

  async function refresh() {
    const sweep = await get(["sweeps", id], pages.query);

    update(head, sweepHeading(sweep), !sweep.done && h("div.card.running", sweepProgress(sweep)));
    update(rows, sweepTable(sweep.columns, plots, picks), pages.footer());
    if (subject.fields.length === 0) {
      subject.names = Object.keys(sweep.columns);
      subject.fields = numericFields(sweep.columns, plots);
      // The first figures may come with another page of rows, and must be plotted then.
      if (subject.fields.length > 0) shownCount = 0;
    }
    plot.element.hidden = subject.fields.length === 0 || !subject.names.some(isVaried);
    if (sweep.states.succeeded !== shownCount) {
      shownCount = sweep.states.succeeded;
      fill(warnings, await sweepWarnings(id));
      if (!plot.element.hidden) await plot.redraw();
    }
    return !sweep.done;
  }

  plot.element.hidden = true;
  root.append(head, warnings, plot.element, card("Jobs", picks.button, rows));
  await poll(refresh);
}
