// Dots, and a plot of any two columns of a series.

import { formatValue, humanize } from "../core/format.js";
import { axis, line, pointsOf, seriesColor, xAxis } from "./figure.js";
import { MOST_KINDS } from "./palettes.js";
import { MOST_POINTS, samplingNote, thinningNote } from "./series.js";

const MOST_DOTS = 10000;
const MOST_SIZE_RATIO = 100;
const ALL = Symbol("all columns");

function dots(label, data, index) {
  const pointRadius = data.length > 500 ? 2 : 3.5;
  return { label, data, pointRadius, borderWidth: 0, backgroundColor: seriesColor(index, 0.7) };
}

async function showDots(plot, series, x, ys) {
  const columns = await series.read([x, ...ys], null, { sample: MOST_DOTS });

  plot.figure.show(`${ys.map(humanize).join(", ")} by ${humanize(x)}`, () => ({
    type: "scatter",
    datasets: ys.map((y, index) => dots(humanize(y), pointsOf(columns[x], columns[y]), index)),
    x: xAxis(humanize(x), { bounds: "ticks" }),
    y: axis(ys.length === 1 && humanize(ys[0])),
  }));
  return samplingNote(columns[x].length, series);
}

export const drawScatter = (plot, { chart, series }) => showDots(plot, series, chart.x, [chart.y]);

export const isExplorable = async ({ series }) =>
  series.rows > 1 && (await series.numericColumns()).length > 1;

export const isRising = (values) =>
  values.length > 1 && values.every((value, row) => row === 0 || value > values[row - 1]);

/** A column of a few names, such as species, that the first rows go through in turn or stay at. */
async function groupingColumn(series, numeric) {
  const first = await series.firstRows();
  const isFew = (name) => new Set(first[name]).size <= Math.min(MOST_KINDS, first[name].length / 2);
  return series.columns.find((name) => !numeric.includes(name) && isFew(name));
}

/** Each {label, data}, for all the rows or for each group of them; null if x does not rise along them. */
async function readLines(series, x, ys, group) {
  const values = group ? (await series.distinct(group)).toSorted() : [undefined];
  const lines = [];

  if (values.length > MOST_KINDS) return null;
  for (const value of values) {
    const columns = await series.read([x, ...ys], group && { [group]: value }, { points: MOST_POINTS });
    const labelOf = (y) => [group && formatValue(value), (!group || ys.length > 1) && humanize(y)];

    if (!isRising(columns[x])) return null;
    for (const y of ys)
      lines.push({ label: labelOf(y).filter(Boolean).join(": "), data: pointsOf(columns[x], columns[y]) });
  }
  return lines;
}

/** On one axis, a column far smaller than another would look like a constant zero. */
async function areOfOneSize(series, columns) {
  const extents = await Promise.all(columns.map((column) => series.extent(column)));
  const sizes = extents.map(({ low, high }) => Math.max(-low, high)).filter((size) => size > 0);
  return Math.max(...sizes) <= MOST_SIZE_RATIO * Math.min(...sizes);
}

/** Lines where x rises from row to row, perhaps within groups, and dots where it does not. */
export async function drawAnyColumns(plot, { series }) {
  const numeric = await series.numericColumns();
  const group = await groupingColumn(series, numeric);
  const x = plot.pickColumn(numeric, "Across");
  const others = numeric.filter((column) => column !== x);
  const choices = others.length > 1 && others.length <= MOST_KINDS ? [ALL, ...others] : others;
  const y = plot.choose("Show", choices, {
    usual: choices[0] === ALL && !group && (await areOfOneSize(series, others)) ? ALL : others[0],
    name: (column) => (column === ALL ? "All columns" : humanize(column)),
  });
  const ys = y === ALL ? others : [y];

  const whole = await readLines(series, x, ys);
  const lines = whole ?? (group && (await readLines(series, x, ys, group)));
  if (!lines) return showDots(plot, series, x, ys);

  plot.figure.show(`${ys.map(humanize).join(", ")} by ${humanize(x)}`, () => ({
    type: "line",
    datasets: lines.map(({ label, data }, index) => line(label, data, seriesColor(index))),
    x: xAxis(humanize(x)),
    y: axis(y !== ALL && humanize(y)),
  }));
  return whole ? thinningNote(whole[0].data.length, series) : `A line for each ${humanize(group).toLowerCase()}`;
}
