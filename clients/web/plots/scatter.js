// Points in a plane, perhaps one moment at a time; and a plot of any two columns of a series.

import { formatValue, humanize } from "../core/format.js";
import { axis, line, pointsOf, seriesColor, xAxis } from "./figure.js";
import { MOST_POINTS, samplingNote, thinningNote } from "./series.js";

const MOST_DOTS = 4000;
const MOST_COLORS = 8;
const ALL = Symbol("all columns");

/** `crowd` counts the dots of all the colours. */
function dots(label, data, index, crowd = data.length) {
  const pointRadius = crowd > 500 ? 2 : 3.5;
  return { label, data, pointRadius, borderWidth: 0, backgroundColor: seriesColor(index, 0.7) };
}

/** Of the whole series, so that the axes stand still from one moment to the next. */
async function extent(series, column) {
  const { values, width } = await series.tally(column, { bins: 1 });
  return { suggestedMin: values[0], suggestedMax: values[0] + width };
}

/** The column that colours the dots and its values, if the series has one with few enough. */
async function coloring(chart, series) {
  const [column] = series.having(chart.color);
  const values = column ? await series.distinct(column) : [];
  return values.length > 0 && values.length <= MOST_COLORS ? { column, values } : { values: [undefined] };
}

export async function drawScatter(plot, { chart, series }) {
  const [frame] = series.having(chart.frame);
  const where = frame && { [frame]: plot.slide(humanize(frame), await series.distinct(frame)) };
  const colors = await coloring(chart, series);
  const [across, up] = await Promise.all([extent(series, chart.x), extent(series, chart.y)]);
  const columns = await series.read(series.having([chart.x, chart.y, colors.column]), where, {
    sample: MOST_DOTS,
  });
  const points = pointsOf(columns[chart.x], columns[chart.y]);
  const dotsOf = (value, index) => {
    const label = colors.column ? formatValue(value) : humanize(chart.y);
    const own = points.filter((_, row) => columns[colors.column]?.[row] === value);
    return dots(label, own, index, points.length);
  };

  plot.figure.show(`${humanize(chart.y)} against ${humanize(chart.x)}`, () => ({
    type: "scatter",
    datasets: colors.values.map(dotsOf),
    x: xAxis(humanize(chart.x), { bounds: "ticks", ...across }),
    y: axis(humanize(chart.y), up),
  }));
  return samplingNote(points.length, MOST_DOTS);
}

export const isExplorable = async ({ series }) =>
  series.rows > 1 && (await series.numericColumns()).length > 1;

const isRising = (values) => values.every((value, row) => row === 0 || value > values[row - 1]);

/** Lines where x rises from row to row, and dots where it does not. */
export async function drawAnyColumns(plot, { series }) {
  const numeric = await series.numericColumns();
  const x = plot.pickColumn(numeric, "Across");
  const others = numeric.filter((column) => column !== x);
  const choices = others.length > 1 && others.length <= MOST_COLORS ? [ALL, ...others] : others;
  const y = plot.choose("Show", choices, {
    name: (column) => (column === ALL ? "All columns" : humanize(column)),
  });
  const ys = y === ALL ? others : [y];

  const thinned = await series.read([x, ...ys], null, { points: MOST_POINTS });
  const isLine = isRising(thinned[x]);
  const columns = isLine ? thinned : await series.read([x, ...ys], null, { sample: MOST_DOTS });
  const datasetOf = (column, index) => {
    const points = pointsOf(columns[x], columns[column]);
    return isLine
      ? line(humanize(column), points, seriesColor(index))
      : dots(humanize(column), points, index);
  };

  plot.figure.show(`${ys.map(humanize).join(", ")} by ${humanize(x)}`, () => ({
    type: isLine ? "line" : "scatter",
    datasets: ys.map(datasetOf),
    x: xAxis(humanize(x), { bounds: isLine ? "data" : "ticks" }),
    y: axis(y !== ALL && humanize(y)),
  }));
  return isLine ? thinningNote(columns[x].length, series) : samplingNote(columns[x].length, MOST_DOTS);
}
