// A Chart.js canvas in the dashboard's style, drawn again when the theme changes.

import { h } from "../core/dom.js";
import { formatNumber, formatPercent, formatShort } from "../core/format.js";
import { color, theme } from "../core/theme.js";

const PALETTE_SIZE = 8;
const TICK_PIXELS = 64;
const NAME_ENDS = 11;
const figures = new Set();

/** Has the theme redraw something, and the next page clear it. */
export const keepUpToDate = (figure) => figures.add(figure);

export const seriesColor = (index, opacity) => color(`series-${index % PALETTE_SIZE}`, opacity);

/** For groups that have an order, such as income states. */
export function rampColor(index, count) {
  return count <= 2
    ? seriesColor(index)
    : color(`ramp-${Math.round((index * (PALETTE_SIZE - 1)) / (count - 1))}`);
}

export function axis(title, { percent = false, ticks, ...rest } = {}) {
  const callback = percent ? (value) => formatPercent(value) : formatShort;

  return {
    type: "linear",
    title: { display: Boolean(title), text: title },
    grid: { color: color("line-soft"), drawBorder: false, tickLength: 8, tickColor: "transparent" },
    ticks: { callback, maxTicksLimit: 7, maxRotation: 0, ...ticks },
    ...rest,
  };
}

/** Chart.js counts ticks from the least value when an axis ends at its data. These are round numbers. */
function placeRoundTicks(scale) {
  const isWhole = scale.options.ticks.precision === 0;
  const rough = Math.max(((scale.max - scale.min) * TICK_PIXELS) / scale.maxWidth, isWhole ? 1 : 0);
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= rough);
  const first = Math.ceil(scale.min / step);
  const length = Math.floor(scale.max / step + 1e-9) - first + 1;

  if (length > 0 && length < 100)
    scale.ticks = Array.from({ length }, (_, index) => ({ value: (first + index) * step }));
}

/** An axis along the bottom, which ends where its data do. */
export function xAxis(title, options = {}) {
  const plain = axis(title, {
    bounds: "data",
    afterBuildTicks: placeRoundTicks,
    ...options,
    ticks: { maxTicksLimit: 100, ...options.ticks },
  });
  return { ...plain, grid: { display: false, borderColor: color("line") } };
}

/** Cut in the middle, since the end of a name is often its size: "+100bp" must not show as "+10". */
function shortened(name) {
  const letters = [...name];
  if (letters.length <= 2 * NAME_ENDS + 1) return name;
  return [...letters.slice(0, NAME_ENDS), "…", ...letters.slice(-NAME_ENDS)].join("");
}

export function categoryAxis(title, labels, options = {}) {
  const ticks = { callback: (index) => shortened(labels[index]), autoSkipPadding: 10, maxTicksLimit: 24 };
  return xAxis(title, {
    type: "category",
    labels,
    offset: true,
    afterBuildTicks: undefined,
    ticks,
    ...options,
  });
}

function describePoint({ dataset, raw }) {
  const value = dataset.percent ? formatPercent(raw.y) : formatNumber(raw.y);
  return ` ${dataset.label}: ${value}${raw.error ? ` ± ${formatNumber(raw.error, 2)}` : ""}`;
}

function tooltipStyle(callbacks) {
  const title = ([item]) => (typeof item.raw.x === "number" ? formatNumber(item.raw.x) : item.raw.x);

  return {
    backgroundColor: color("text", 0.92),
    titleColor: color("surface"),
    bodyColor: color("surface"),
    padding: 9,
    boxWidth: 8,
    boxHeight: 8,
    callbacks: { title, label: describePoint, ...callbacks },
  };
}

function configOf({ type, datasets, x, y, plugins = [], tooltip, padding }) {
  const legend = {
    display: datasets.length > 1,
    align: "end",
    labels: { usePointStyle: true, boxWidth: 6, boxHeight: 6, padding: 12 },
  };
  const options = {
    animation: false,
    maintainAspectRatio: false,
    layout: { padding },
    interaction: { mode: "nearest", intersect: false },
    scales: { x, y },
    plugins: { legend, tooltip: tooltipStyle(tooltip) },
  };
  return { type, data: { datasets }, options, plugins };
}

export class Figure {
  #chart = null;
  #design = null;

  constructor() {
    this.canvas = h("canvas", { role: "img" });
    this.element = h("div.figure", this.canvas);
    keepUpToDate(this);
  }

  /** `design` gives {type, datasets, x, y, ...}. It is a function, since its colours follow the theme. */
  show(description, design) {
    this.canvas.ariaLabel = description;
    this.#design = design;
    this.redraw();
  }

  redraw() {
    if (!this.#design) return;
    Chart.defaults.color = color("muted");
    Chart.defaults.font = { family: getComputedStyle(document.body).fontFamily, size: 11.5 };
    this.#chart?.destroy();
    this.#chart = new Chart(this.canvas, configOf(this.#design()));
  }

  clear() {
    this.#chart?.destroy();
    this.#chart = this.#design = null;
  }
}

/** Chart.js holds on to every chart until it is destroyed. */
export function closeFigures() {
  for (const figure of figures) figure.clear();
  figures.clear();
}

theme.addEventListener("change", () => {
  for (const figure of figures) figure.redraw();
});

export const pointsOf = (xs, ys) => xs.map((x, row) => ({ x, y: ys[row] }));

export function line(label, data, stroke, options = {}) {
  const pointRadius = data.length <= 30 ? 2.5 : 0;
  const borderWidth = data.length > 600 ? 1.25 : 2;
  return {
    label,
    data,
    borderColor: stroke,
    backgroundColor: stroke,
    borderWidth,
    pointRadius,
    borderJoinStyle: "round",
    ...options,
  };
}
