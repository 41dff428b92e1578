// Lines between places, such as streets, each coloured by a value.

import { counted, humanize } from "../core/format.js";
import { valueAt } from "../core/json.js";
import { cssColor, rampPalette } from "./palettes.js";
import { frameFor, pictureOf } from "./picture.js";

export const hasMap = ({ chart, series }) => series.rows > 0 && series.having(chart.ends).length > 0;

function rangeOf(values) {
  return { low: values.reduce((a, b) => Math.min(a, b)), high: values.reduce((a, b) => Math.max(a, b)) };
}

/** The two ways between two places are one line with their sum, since one would hide the other. */
function linesOf(columns, ends, value) {
  const lines = new Map();

  columns[value].forEach((amount, row) => {
    const [fromX, fromY, toX, toY] = ends.map((name) => columns[name][row]);
    const key = [`${fromX},${fromY}`, `${toX},${toY}`].sort().join(" ");
    lines.set(key, { fromX, fromY, toX, toY, amount: amount + (lines.get(key)?.amount ?? 0) });
  });
  return [...lines.values()].sort((a, b) => a.amount - b.amount);
}

export async function drawMap(plot, { chart, series, summary }) {
  const value = plot.pickColumn(series.having(chart.pick));
  const lines = linesOf(await series.readWhole([...chart.ends, value]), chart.ends, value);
  const across = rangeOf(lines.flatMap(({ fromX, toX }) => [fromX, toX]));
  const up = rangeOf(lines.flatMap(({ fromY, toY }) => [fromY, toY]));
  const latitude = valueAt(summary, chart.in_degrees.split(".")) ? (up.low + up.high) / 2 : 0;
  const { width, height, pixelOf } = frameFor(across, up, Math.cos((latitude * Math.PI) / 180));
  const range = { low: 0, high: lines.at(-1).amount };
  const thickest = Math.max(2, Math.min(20, 200 / Math.sqrt(lines.length)));

  function paintWith({ colorOf }, context) {
    context.lineCap = "round";
    for (const { fromX, fromY, toX, toY, amount } of lines) {
      context.strokeStyle = cssColor(colorOf(amount));
      context.lineWidth = thickest * (0.25 + (0.75 * amount) / (range.high || 1));
      context.beginPath();
      context.moveTo(...pixelOf(fromX, fromY));
      context.lineTo(...pixelOf(toX, toY));
      context.stroke();
    }
  }
  pictureOf(plot).show(`Map of ${humanize(value).toLowerCase()}`, () => {
    const palette = rampPalette(humanize(value), range);
    return { width, height, paint: (context) => paintWith(palette, context), key: palette.key };
  });
  return `${counted(lines.length, "line")}, each with the sum of its two ways`;
}
