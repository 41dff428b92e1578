// From the charts that a kind declares, and a job's result, to cards.

import { humanize } from "../core/format.js";
import { valueAt } from "../core/json.js";
import { drawBars } from "./bars.js";
import { drawCode } from "./code.js";
import { drawHistogram, drawLorenz } from "./distributions.js";
import { drawHeatmap, hasGrid } from "./heatmap.js";
import { drawLines } from "./lines.js";
import { drawMap, hasMap } from "./map.js";
import { Plot } from "./plot.js";
import { drawAnyColumns, drawScatter, isExplorable } from "./scatter.js";
import { Series } from "./series.js";
import { drawWorld, isWorld } from "./world.js";

const MOST_CARDS = 16;

const hasRows = ({ series }) => series.rows > 0;
const hasSeveralRows = ({ series }) => series.rows > 1;

// Each function takes {chart, series, allSeries, summary, plots}.
const TYPES = {
  lines: { draw: drawLines, applies: hasSeveralRows },
  bars: { draw: drawBars, applies: hasRows },
  histogram: { draw: drawHistogram, applies: hasSeveralRows },
  lorenz: { draw: drawLorenz, applies: hasSeveralRows },
  heatmap: { draw: drawHeatmap, applies: hasGrid },
  scatter: { draw: drawScatter, applies: hasRows },
  world: { draw: drawWorld, applies: isWorld },
  map: { draw: drawMap, applies: hasMap },
  explore: { draw: drawAnyColumns, applies: isExplorable },
  code: { draw: drawCode, applies: hasRows },
};

export async function applies(subject) {
  const { chart, summary } = subject;

  if (chart.needs && (valueAt(summary, chart.needs.split(".")) ?? null) === null) return false;
  return TYPES[chart.type].applies(subject);
}

export const titleOfChart = ({ chart, series }) => chart.title ?? humanize(series.name);

/** A card, which goes on to draw itself. */
export function plotCard(title, draw) {
  const plot = new Plot(title, draw);

  plot.redraw();
  return plot.element;
}

export const chartCard = (subject, title = titleOfChart(subject)) =>
  plotCard(title, (plot) => TYPES[subject.chart.type].draw(plot, subject));

/** Generated code is a detail of how a job ran, and no part of its answer. */
export const isDetail = ({ chart }) => chart.type === "code";

export const seriesOf = (jobId, result) => result.series.map((listing) => new Series(jobId, listing));

/**
 * The subject of each declared chart that the result has something for. "*" stands for each series that no
 * chart names and no earlier "*" has drawn.
 */
export async function subjectsOf(jobId, result, plots) {
  const allSeries = seriesOf(jobId, result);
  const taken = new Set(plots.charts.map((chart) => chart.series));
  const subjects = [];

  for (const chart of plots.charts) {
    const isWild = chart.series === "*";

    for (const series of allSeries.filter(({ name }) => (isWild ? !taken.has(name) : name === chart.series))) {
      const subject = { chart, series, allSeries, summary: result.summary, plots };

      if (isWild && subjects.length >= MOST_CARDS) break;
      if (!(await applies(subject))) continue;
      subjects.push(subject);
      taken.add(series.name);
    }
  }
  return subjects;
}
