// From the charts that a kind declares, and a job's result, to cards.

import { humanize } from "../core/format.js";
import { valueAt } from "../core/json.js";
import { drawBars } from "./bars.js";
import { drawCode } from "./code.js";
import { drawHistogram, drawLorenz } from "./distributions.js";
import { drawHeatmap, hasGrid } from "./heatmap.js";
import { drawLines } from "./lines.js";
import { Plot } from "./plot.js";
import { drawAnyColumns, drawScatter, isExplorable } from "./scatter.js";
import { Series } from "./series.js";

const MOST_CARDS = 16;

const hasRows = ({ series }) => series.rows > 0;
const hasSeveralRows = ({ series }) => series.rows > 1;

async function hasPlane({ chart, series }) {
  const numeric = await series.numericColumns();
  return series.rows > 0 && numeric.includes(chart.x) && numeric.includes(chart.y);
}

// Each function takes {chart, series, allSeries, summary, plots}.
const TYPES = {
  lines: { draw: drawLines, applies: hasSeveralRows },
  bars: { draw: drawBars, applies: hasRows },
  histogram: { draw: drawHistogram, applies: hasSeveralRows },
  lorenz: { draw: drawLorenz, applies: hasSeveralRows },
  heatmap: { draw: drawHeatmap, applies: hasGrid },
  scatter: { draw: drawScatter, applies: hasPlane },
  explore: { draw: drawAnyColumns, applies: isExplorable },
  code: { draw: drawCode, applies: hasRows },
};

/** The card, which goes on to draw itself; or null when the result has nothing for this chart. */
export async function chartCard(subject) {
  const { chart, series, summary } = subject;
  const type = TYPES[chart.type];

  if (chart.needs && (valueAt(summary, chart.needs.split(".")) ?? null) === null) return null;
  if (!(await type.applies(subject))) return null;

  const plot = new Plot(chart.title ?? humanize(series.name), () => type.draw(plot, subject));
  plot.redraw();
  return plot.element;
}

export const seriesOf = (jobId, result) => result.series.map((listing) => new Series(jobId, listing));

/** "*" stands for each series that no chart names and no earlier "*" has drawn. */
export async function chartCards(jobId, result, plots) {
  const allSeries = seriesOf(jobId, result);
  const taken = new Set(plots.charts.map((chart) => chart.series));
  const cards = [];

  for (const chart of plots.charts) {
    const isWild = chart.series === "*";

    for (const series of allSeries.filter(({ name }) =>
      isWild ? !taken.has(name) : name === chart.series,
    )) {
      if (isWild && cards.length >= MOST_CARDS) break;

      const element = await chartCard({ chart, series, allSeries, summary: result.summary, plots });
      if (!element) continue;
      cards.push(element);
      taken.add(series.name);
    }
  }
  return cards;
}
