// A value over a grid of two columns.

import { formatNumber, humanize } from "../core/format.js";
import { color } from "../core/theme.js";
import { categoryAxis, seriesColor } from "./figure.js";

const KEY = { room: 78, width: 10, gap: 14, steps: 48 };

const ascending = (values) => [...new Set(values)].sort((a, b) => a - b);

/** With both signs, each has its own hue and zero has none. */
function shadeOf(values) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const zero = low > 0 ? low : Math.min(high, 0);
  const reach = Math.max(high - zero, zero - low) || 1;
  const shade = (value) =>
    seriesColor(value < zero ? 1 : 0, 0.04 + 0.96 * (Math.abs(value - zero) / reach) ** 0.75);

  return { low, high, shade };
}

function drawCells({ ctx: context, scales, chartArea: area }, cells, shade) {
  const width = area.width / scales.x.getLabels().length;
  const height = area.height / scales.y.getLabels().length;
  const gap = Math.min(width, height) > 12 ? 1 : 0;

  for (const cell of cells) {
    const [left, right] = [cell.x, cell.x + 1].map((x) => Math.round(area.left + x * width));
    const [top, bottom] = [cell.y, cell.y + 1].map((y) => Math.round(area.top + y * height));
    context.fillStyle = shade(cell.value);
    context.fillRect(left, top, right - left - gap, bottom - top - gap);
  }
}

function drawKey({ ctx: context, chartArea: area }, { low, high, shade }) {
  const left = area.right + KEY.gap;
  const edge = (step) => Math.round(area.top + (step * area.height) / KEY.steps);

  for (let step = 0; step < KEY.steps; step++) {
    context.fillStyle = shade(high + ((low - high) * step) / (KEY.steps - 1));
    context.fillRect(left, edge(step), KEY.width, edge(step + 1) - edge(step));
  }
  context.font = `11px ${Chart.defaults.font.family}`;
  context.fillStyle = color("muted");
  context.textAlign = "left";
  context.fillText(formatNumber(high, 3), left + KEY.width + 5, area.top + 9);
  context.fillText(formatNumber(low, 3), left + KEY.width + 5, area.bottom - 2);
}

/** Chart.js would take its ends from the first and last cells, which a ragged grid does not have there. */
function gridAxis(column, values) {
  const labels = values.map((value) => formatNumber(value, 3));
  const axis = categoryAxis(humanize(column), labels, { min: 0, max: values.length - 1 });

  axis.ticks.maxTicksLimit = 0; // As many as have room.
  return axis;
}

/** Rows without a place on the grid, such as a flat number's, make no map. */
export async function hasGrid({ chart, series }) {
  return (await series.distinct(chart.x, chart.where)).length > 1;
}

export async function drawHeatmap(plot, { chart, series }) {
  const where = await plot.narrow(chart, series);
  const columns = await series.readWhole([chart.x, chart.y, chart.value], where);
  if (columns[chart.x].includes(null)) {
    plot.figure.clear();
    return "This choice has no grid";
  }

  const [xs, ys] = [ascending(columns[chart.x]), ascending(columns[chart.y])];
  const cells = columns[chart.value].map((value, row) => ({
    x: xs.indexOf(columns[chart.x][row]),
    y: ys.indexOf(columns[chart.y][row]),
    value,
  }));
  const scale = shadeOf(columns[chart.value]);
  const label = humanize(chart.label ?? chart.value);
  const paint = (canvas) => {
    drawCells(canvas, cells, scale.shade);
    drawKey(canvas, scale);
  };

  plot.figure.show(`${label} by ${humanize(chart.x)} and ${humanize(chart.y)}`, () => ({
    type: "scatter",
    datasets: [{ label, data: cells, parsing: false, pointRadius: 0, pointHoverRadius: 0 }],
    x: gridAxis(chart.x, xs),
    y: gridAxis(chart.y, ys),
    padding: { right: KEY.room },
    plugins: [{ id: "heatmap", beforeDatasetsDraw: paint }],
    tooltip: {
      title: ([{ raw }]) => `${chart.x} ${formatNumber(xs[raw.x])}, ${chart.y} ${formatNumber(ys[raw.y])}`,
      label: ({ raw }) => ` ${label}: ${formatNumber(raw.value)}`,
    },
  }));
}
