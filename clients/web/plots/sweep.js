// A field of a sweep's summaries against one of the values that it varies.

import { get } from "../core/api.js";
import { formatValue } from "../core/format.js";
import { axis, categoryAxis, line, seriesColor, xAxis } from "./figure.js";
import { ERROR_BAR_SPAN, errorBarRange, errorBars } from "./marks.js";

const MOST_LINES = 8;

export const isVaried = (column) => column === "case" || column.startsWith("/");

export const variedName = (column) => column.replace(/^\/(params\/)?/, "").replaceAll("/", ".");

/** The rows of each combination of the other varied values, by its label. */
function groupRows(columns, x) {
  const others = Object.keys(columns).filter((name) => isVaried(name) && name !== x);
  const part = (name, row) =>
    `${name === "case" ? "" : `${variedName(name)} `}${formatValue(columns[name][row])}`;
  return [...Map.groupBy(columns.job.keys(), (row) => others.map((name) => part(name, row)).join(", "))];
}

/** `names` are the table's columns, and `fields` those of them that can be plotted. */
export async function drawSweep(plot, { id, names, fields, plots }) {
  const varied = names.filter(isVaried);
  const x = plot.choose("Across", varied, { usual: varied.at(-1), name: variedName });
  const y = plot.choose("Show", fields);
  const error = names.find((name) => name !== y && name.replace("_stderr", "") === y);
  const { columns } = await get(["sweeps", id], { columns: [y, error].filter(Boolean).join(",") });

  const isNumeric = columns[x].every((value) => typeof value === "number");
  const labels = [...new Set(columns[x].map(formatValue))];
  const pointOf = (row) => ({
    x: isNumeric ? columns[x][row] : formatValue(columns[x][row]),
    y: columns[y][row],
    error: columns[error]?.[row],
  });
  const groups = groupRows(columns, x);
  const lines = groups
    .slice(0, MOST_LINES)
    .map(([label, rows]) => ({ label: label || y, points: rows.map(pointOf) }));
  const percent = plots.percentages.includes(y.split(".").at(-1));

  if (isNumeric) {
    for (const { points } of lines) points.sort((a, b) => a.x - b.x);
  }
  plot.figure.show(`${y} by ${variedName(x)}`, () => ({
    type: "line",
    datasets: lines.map(({ label, points }, index) =>
      line(label, points, seriesColor(index), { percent, showLine: isNumeric }),
    ),
    x: isNumeric ? xAxis(variedName(x)) : categoryAxis(variedName(x), labels),
    y: axis(y, { percent, ...errorBarRange(lines.flatMap(({ points }) => points)) }),
    plugins: [errorBars],
  }));

  const notes = [
    error && `Whiskers span ±${ERROR_BAR_SPAN} standard errors`,
    groups.length > MOST_LINES && `The first ${MOST_LINES} of ${groups.length} lines`,
  ];
  return notes.filter(Boolean).join(". ");
}
