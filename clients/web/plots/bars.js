// A bar for each row, with its error where the series has one.

import { formatValue, humanize } from "../core/format.js";
import { axis, categoryAxis, seriesColor } from "./figure.js";
import { ERROR_BAR_SPAN, errorBarRange, errorBars } from "./marks.js";

const MOST_BARS = 256;

/** Names that do not fit side by side are slanted, since a bar without its name says nothing. */
function namesAxis(labels) {
  const plain = categoryAxis(null, labels);
  return { ...plain, ticks: { ...plain.ticks, maxRotation: 60 } };
}

export async function drawBars(plot, { chart, series, plots }) {
  const y = plot.pickColumn(series.having(chart.pick));
  const [error] = series.having([chart.error, `${y}_stderr`]);
  const where = await plot.narrow(chart, series);
  const columns = await series.read(series.having([chart.x, y, error]), where, { limit: MOST_BARS });
  const labels = columns[chart.x].map(formatValue);
  const label = humanize(chart.label ?? y);
  const percent = plots.percentages.includes(y);

  // Bars are placed by index, since two rows may have one name.
  const data = labels.map((_, row) => ({ x: row, y: columns[y][row], error: columns[error]?.[row] }));
  plot.figure.show(`${label} by ${humanize(chart.x)}`, () => ({
    type: "bar",
    datasets: [
      {
        label,
        data,
        percent,
        parsing: false,
        backgroundColor: seriesColor(0, 0.8),
        borderRadius: 3,
        maxBarThickness: 56,
      },
    ],
    x: namesAxis(labels),
    y: axis(label, { percent, beginAtZero: true, ...errorBarRange(data) }),
    plugins: [errorBars],
    tooltip: { title: ([item]) => labels[item.dataIndex] },
  }));

  const notes = [
    error && `Whiskers span ±${ERROR_BAR_SPAN} standard errors`,
    data.length === MOST_BARS && `The first ${MOST_BARS} rows`,
  ];
  return notes.filter(Boolean).join(". ");
}
