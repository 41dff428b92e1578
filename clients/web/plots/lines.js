// Lines: several columns, or one column for each of some groups of rows.

import { formatValue, humanize } from "../core/format.js";
import { valueAt } from "../core/json.js";
import { color } from "../core/theme.js";
import { axis, line, pointsOf, rampColor, seriesColor, xAxis } from "./figure.js";
import { MOST_POINTS, thinningNote } from "./series.js";

const MOST_GROUPS = 8;
const DOTS = { showLine: false, pointRadius: 3, order: -1, clip: false };
const BESIDE_DOTS = { pointRadius: 0, cubicInterpolationMode: "monotone" };

/** At most `most` of the values, evenly from the first to the last. */
function spread(values, most) {
  if (values.length <= most) return values;
  return Array.from(
    { length: most },
    (_, index) => values[Math.round((index * (values.length - 1)) / (most - 1))],
  );
}

async function readColumns(series, x, ys, where) {
  const columns = await series.read([x, ...ys], where, { points: MOST_POINTS });
  const lines = ys.map((y) => ({ label: humanize(y), data: pointsOf(columns[x], columns[y]) }));
  return { lines, note: Object.keys(where).length ? "" : thinningNote(columns[x].length, series) };
}

async function readGroups(series, x, y, where, group) {
  const values = await series.distinct(group, where);
  const readOne = async (value) => {
    const columns = await series.read([x, y], { ...where, [group]: value }, { points: MOST_POINTS });
    return { label: formatValue(value), data: pointsOf(columns[x], columns[y]) };
  };
  const lines = await Promise.all(spread(values, MOST_GROUPS).map(readOne));
  const count = lines.length < values.length ? `, ${lines.length} of ${values.length}` : "";
  return { lines, note: `A line for each ${humanize(group).toLowerCase()}${count}` };
}

/** Up to the first point past the chart's end, so that the line reaches the edge and the rest stretches no axis. */
export function cutAtEnd(points, { chart, summary }) {
  const end = chart.until ? valueAt(summary, chart.until.split(".")) : Infinity;
  const past = points.findIndex((point) => point.x >= end);
  return past < 1 ? points : points.slice(0, past + 1);
}

/** The level that a path leaves, as a dashed line beside it. None unless the chart says where that is. */
function startingLevel({ chart, summary }, y, points, percent) {
  const level = chart.start?.[y] && valueAt(summary, chart.start[y].split("."));
  if (typeof level !== "number" || points.length === 0) return [];

  const ends = [points[0], points.at(-1)].map(({ x }) => ({ x, y: level }));
  const style = { percent, pointRadius: 0, borderWidth: 1.25, borderDash: [5, 4], clip: false };
  return [line("Starting level", ends, color("muted"), style)];
}

export async function drawLines(plot, subject) {
  const { chart, series, plots } = subject;
  const ys = chart.pick ? [plot.pickColumn(series.having(chart.pick))] : series.having(chart.y);
  const where = await plot.narrow(chart, series);
  const dots = series.having(chart.dots);
  const percent = plots.percentages.includes(ys[0]);
  const { lines, note } = chart.group
    ? await readGroups(series, chart.x, ys[0], where, chart.group)
    : await readColumns(series, chart.x, [...ys, ...dots], where);
  const strokeOf = (index) => (chart.group ? rampColor(index, lines.length) : seriesColor(index));
  const styleOf = (index) => (dots.length === 0 ? {} : index < ys.length ? BESIDE_DOTS : DOTS);

  plot.figure.show(`${[...ys, ...dots].map(humanize).join(", ")} by ${humanize(chart.x)}`, () => ({
    type: "line",
    datasets: [
      ...lines.map(({ label, data }, index) =>
        line(label, cutAtEnd(data, subject), strokeOf(index), { percent, ...styleOf(index) }),
      ),
      ...startingLevel(subject, ys[0], lines[0]?.data ?? [], percent),
    ],
    x: xAxis(humanize(chart.x)),
    y: axis(chart.label ? humanize(chart.label) : ys.length === 1 && humanize(ys[0]), { percent }),
  }));
  return note;
}
