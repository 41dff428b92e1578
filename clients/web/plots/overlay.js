// One chart's curve from each of several jobs, on the same axes.
//
// A side is a chart's subject with the job's `label` and `place`, which gives its colour. Each type's function
// gives {x, y, percent, curves}, with a curve {data, remark} or null for each side.

import { formatValue, humanize } from "../core/format.js";
import { readBins, readLorenz } from "./distributions.js";
import { axis, line, pointsOf, seriesColor, xAxis } from "./figure.js";
import { cutAtEnd } from "./lines.js";
import { isRising } from "./scatter.js";
import { MOST_POINTS } from "./series.js";

const anyHas = (sides, names) => names.filter((name) => sides.some(({ series }) => series.columns.includes(name)));

/** Grids differ from job to job, so a side that lacks a chosen number takes its nearest, and says so. */
async function matchChoices({ chart, series }, wanted) {
  const where = { ...chart.where };
  const remarks = [];

  for (const column of series.having([...(chart.choose ?? []), chart.group])) {
    const values = await series.distinct(column, where);
    const gap = (value) => (value === wanted[column] ? 0 : Math.abs(value - wanted[column]));

    if (values.length === 0) continue;
    where[column] = values.reduce((best, value) => (gap(value) === 0 || gap(value) < gap(best) ? value : best));
    // A job's only price or capital is its equilibrium, and no choice.
    const isOwn = values.length === 1 && typeof values[0] === "number" && !Number.isInteger(values[0]);
    if (where[column] !== wanted[column] && !isOwn)
      remarks.push(`${humanize(column).toLowerCase()} ${formatValue(where[column])}`);
  }
  return { where, remark: remarks.join(", ") };
}

async function lineOf(side, x, y, wanted) {
  if (side.series.having([x, y]).length < 2) return null;

  const { where, remark } = await matchChoices(side, wanted);
  const columns = await side.series.read([x, y], where, { points: MOST_POINTS });
  return isRising(columns[x]) ? { data: cutAtEnd(pointsOf(columns[x], columns[y]), side), remark } : null;
}

async function lines(plot, sides) {
  const { chart, series, plots } = sides[0];
  const y = plot.pickColumn(anyHas(sides, chart.pick ?? chart.y));
  const wanted = await plot.narrow({ ...chart, choose: [...(chart.choose ?? []), chart.group] }, series);
  const curves = await Promise.all(sides.map((side) => lineOf(side, chart.x, y, wanted)));

  return { x: chart.x, y: chart.label ?? y, percent: plots.percentages.includes(y), curves };
}

async function explore(plot, sides) {
  const [x, ...others] = await sides[0].series.numericColumns();
  const y = plot.pickColumn(others);
  return { x, y, curves: await Promise.all(sides.map((side) => lineOf(side, x, y, {}))) };
}

/** As densities, since each job has bins of its own width. */
async function histogram(plot, sides) {
  const x = plot.pickColumn(anyHas(sides, sides[0].chart.pick));
  const curveOf = async (side) => {
    const { edges, width, shares } = side.series.columns.includes(x) ? await readBins(side, x) : {};
    return width ? { data: edges.map((edge, bin) => ({ x: edge + width / 2, y: shares[bin] / width })) } : null;
  };
  return { x, y: "density", curves: await Promise.all(sides.map(curveOf)) };
}

async function lorenz(_plot, sides) {
  const curves = await Promise.all(sides.map(async (side) => ({ data: await readLorenz(side) })));
  return { x: "share of the population", y: `share of ${sides[0].chart.x}`, percent: true, xPercent: true, curves };
}

const TYPES = { lines, explore, histogram, lorenz };

export async function isCurve({ chart, series }) {
  if (chart.type !== "explore") return Object.hasOwn(TYPES, chart.type);
  const [x] = await series.numericColumns();
  return isRising((await series.read([x], null, { points: MOST_POINTS }))[x]);
}

export async function drawOverlay(plot, sides) {
  const { x, y, percent, xPercent, curves } = await TYPES[sides[0].chart.type](plot, sides);
  const datasetOf = ({ label, place }, index) => {
    const { data, remark } = curves[index];
    return line(remark ? `${label} (${remark})` : label, data, seriesColor(place), { percent });
  };
  const missing = sides.filter((_, index) => !curves[index]).map(({ label }) => label);

  plot.figure.show(`${humanize(y)} by ${humanize(x)}, for each job`, () => ({
    type: "line",
    datasets: sides.flatMap((side, index) => (curves[index] ? [datasetOf(side, index)] : [])),
    x: xAxis(humanize(x), { percent: xPercent }),
    y: axis(humanize(y), { percent }),
  }));
  return missing.length > 0 ? `No such curve in ${missing.join(", ")}` : "";
}
