// Chart.js plugins that draw over a chart.

import { color } from "../core/theme.js";

export const ERROR_BAR_SPAN = 2;
const CAP_PIXELS = 4;

/** The limits that an axis needs to hold the points' error bars. */
export function errorBarRange(points) {
  const reach = (point) => ERROR_BAR_SPAN * (point.error ?? 0);
  const known = points.filter((point) => point.y !== null);

  return {
    suggestedMin: Math.min(...known.map((point) => point.y - reach(point))),
    suggestedMax: Math.max(...known.map((point) => point.y + reach(point))),
  };
}

function drawErrorBar(context, x, top, bottom) {
  context.beginPath();
  context.moveTo(x, top);
  context.lineTo(x, bottom);
  for (const y of [top, bottom]) {
    context.moveTo(x - CAP_PIXELS, y);
    context.lineTo(x + CAP_PIXELS, y);
  }
  context.stroke();
}

/** For each point that has an `error`. */
export const errorBars = {
  id: "errorBars",
  afterDatasetDraw({ ctx: context, scales, data }, { index, meta }) {
    context.save();
    context.strokeStyle = color("text");
    context.lineWidth = 1.25;
    data.datasets[index].data.forEach(({ y, error }, row) => {
      const [top, bottom] = [1, -1].map((sign) =>
        scales.y.getPixelForValue(y + sign * ERROR_BAR_SPAN * error),
      );
      if (error) drawErrorBar(context, meta.data[row].x, top, bottom);
    });
    context.restore();
  },
};

/** Dashed uprights, each {x, label}, with the labels one under another. */
export function uprights(marks) {
  function draw({ ctx: context, scales, chartArea: area }) {
    context.save();
    context.font = `600 11px ${Chart.defaults.font.family}`;
    context.strokeStyle = context.fillStyle = color("series-1");
    context.setLineDash([4, 3]);
    marks.forEach((mark, index) => {
      const x = scales.x.getPixelForValue(mark.x);
      const fitsRight = x + context.measureText(mark.label).width + 6 < area.right;
      const top = area.top + 18 * index;

      context.beginPath();
      context.moveTo(x, top);
      context.lineTo(x, area.bottom);
      context.stroke();
      context.textAlign = fitsRight ? "left" : "right";
      context.fillText(mark.label, x + (fitsRight ? 6 : -6), top + 10);
    });
    context.restore();
  }
  return { id: "uprights", afterDatasetsDraw: draw };
}
