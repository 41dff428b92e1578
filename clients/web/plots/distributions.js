// Histograms and Lorenz curves, from totals that the daemon adds up.

import { formatNumber, formatPercent, formatShort, humanize } from "../core/format.js";
import { color } from "../core/theme.js";
import { axis, line, seriesColor, xAxis } from "./figure.js";
import { uprights } from "./marks.js";

const BINS = 60;
const SHOWN_SHARE = 0.999;
const LORENZ_STEP = 0.002;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** The distinct values in rising order, each with the share of the weight that lies at or below it. */
async function cumulative(series, x, weight) {
  const { values, totals } = await series.tally(x, { weight });
  const whole = sum(totals);
  const steps = values.map((value, index) => ({ value, share: totals[index] / whole }));
  let below = 0;

  for (const step of steps.sort((a, b) => a.value - b.value)) {
    below += step.share;
    step.below = below;
  }
  return steps;
}

function shareBelow(steps, value) {
  const next = steps.findIndex((step) => step.value >= value);
  if (next < 1) return next < 0 ? 1 : steps[0].below;

  const [low, high] = [steps[next - 1], steps[next]];
  return low.below + (high.share * (value - low.value)) / (high.value - low.value);
}

/** Mass on an uneven grid is spread between its points: put in bins as it lies, it would show as a comb. */
async function weightedBins(series, x, weight) {
  const steps = await cumulative(series, x, weight);
  const start = steps[0].value;
  const width = (steps.find((step) => step.below >= SHOWN_SHARE).value - start) / BINS;
  const edges = Array.from({ length: width ? BINS : 1 }, (_, bin) => start + bin * width);
  const below = edges.map((edge) => shareBelow(steps, edge + width));

  return { edges, width, shares: below.map((share, bin) => share - (below[bin - 1] ?? 0)) };
}

async function countedBins(series, x) {
  const { values, totals, width } = await series.tally(x, { bins: BINS });
  const whole = sum(totals);
  return { edges: values, width, shares: totals.map((total) => total / whole) };
}

async function readMarks({ marks }, allSeries, x) {
  const source = allSeries.find((series) => series.name === marks?.series);
  if (!source) return [];

  const columns = await source.read([marks.by, x], null, { limit: 16 });
  return columns[x].map((value, row) => ({
    x: value,
    label: `${marks.label} ${formatPercent(columns[marks.by][row])}: ${formatShort(Number(value.toPrecision(3)))}`,
  }));
}

/** Gives {edges, width, shares}. */
export function readBins({ chart, series }, x) {
  return chart.weight ? weightedBins(series, x, chart.weight) : countedBins(series, x);
}

export async function drawHistogram(plot, { chart, series, allSeries }) {
  const x = plot.pickColumn(series.having(chart.pick));
  const { edges, width, shares } = await readBins({ chart, series }, x);
  const marks = await readMarks(chart, allSeries, x);
  const data = edges.map((edge, bin) => ({ x: edge + width / 2, y: shares[bin] }));
  const title = ([{ dataIndex: bin }]) =>
    `${formatNumber(edges[bin], 4)} to ${formatNumber(edges[bin] + width, 4)}`;

  plot.figure.show(`Distribution of ${humanize(x)}`, () => ({
    type: "bar",
    datasets: [
      {
        label: "Share",
        data,
        percent: true,
        backgroundColor: seriesColor(0, 0.8),
        categoryPercentage: 1,
        barPercentage: 0.88,
      },
    ],
    x: xAxis(humanize(x), { offset: !width, ...(width && { min: edges[0], max: edges.at(-1) + width }) }),
    y: axis("Share", { percent: true, beginAtZero: true }),
    plugins: [uprights(marks)],
    tooltip: { title },
  }));
  return chart.weight
    ? `The top ${formatPercent(1 - SHOWN_SHARE)} is left out`
    : `${formatNumber(series.rows)} rows`;
}

export async function readLorenz({ chart, series }) {
  const steps = await cumulative(series, chart.x, chart.weight);
  const whole = sum(steps.map((step) => step.value * step.share));
  const points = [{ x: 0, y: 0 }];
  let held = 0;

  for (const step of steps) {
    held += (step.value * step.share) / whole;
    if (step.below - points.at(-1).x >= LORENZ_STEP) points.push({ x: step.below, y: held });
  }
  return [...points, { x: 1, y: 1 }];
}

export async function drawLorenz(plot, { chart, series }) {
  const points = await readLorenz({ chart, series });
  const equality = [points[0], points.at(-1)];
  const held = `Share of ${humanize(chart.x).toLowerCase()}`;
  const shares = { percent: true, min: 0, max: 1 };

  plot.figure.show(`${held} by share of the population`, () => ({
    type: "line",
    datasets: [
      line(held, points, seriesColor(0), {
        percent: true,
        pointRadius: 0,
        fill: { target: 1, above: "transparent", below: seriesColor(0, 0.1) },
      }),
      line("Equality", equality, color("muted"), {
        percent: true,
        pointRadius: 0,
        borderWidth: 1,
        borderDash: [4, 4],
      }),
    ],
    x: xAxis("Share of the population", shares),
    y: axis(held, shares),
    tooltip: { title: ([item]) => `The lowest ${formatPercent(item.raw.x, 3)}` },
  }));
}
