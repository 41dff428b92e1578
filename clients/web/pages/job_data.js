// A job's series and files: to download, to page through and to plot.

import { apiUrl, get } from "../core/api.js";
import { fill, h, update } from "../core/dom.js";
import { counted } from "../core/format.js";
import { OffsetPages, table, valueColumn } from "../parts/table.js";
import { card, downloadButton, emptyState } from "../parts/widgets.js";
import { applies, chartCard, seriesOf } from "../plots/charts.js";

const PAGE_ROWS = 15;

function rowsCard(series) {
  const body = h("div");
  const pages = new OffsetPages(PAGE_ROWS, series.rows, refresh);

  async function refresh() {
    const { rows, columns } = await get(series.route, pages.query);
    const shown = series.columns.map((name) => valueColumn(name, columns[name]));
    update(body, table(shown, [...Array(rows).keys()]), pages.footer());
  }
  refresh();
  return card(series.name, downloadButton("CSV", series.csvUrl, `${series.name}.csv`), body);
}

function seriesList(allSeries, onChoose) {
  function entry(series, index) {
    const radio = h("input.unseen", {
      type: "radio",
      name: "series",
      checked: index === 0,
      onchange: () => onChoose(series),
    });
    return h("label", radio, h("span", series.name), h("span.muted", counted(series.rows, "row")));
  }
  return card(
    "Series",
    null,
    h("div.options", { role: "radiogroup", "aria-label": "Series" }, allSeries.map(entry)),
  );
}

function filesCard(job, artifacts) {
  const file = (name, url) => downloadButton(name, url, name, "quiet");
  const files = [
    file("result.json", apiUrl(["jobs", job.id, "result"])),
    file("log.csv", apiUrl(["jobs", job.id, "log"], { format: "csv" })),
    artifacts.map((name) => file(name, apiUrl(["jobs", job.id, "artifacts", name]))),
  ];
  return card("Files", null, h("div.options", files));
}

async function showSeries(place, series) {
  const shown = h("div.stack", rowsCard(series));
  const subject = { chart: { type: "explore", title: "Plot" }, series };

  fill(place, shown);
  if (await applies(subject)) shown.append(chartCard(subject));
}

export async function showData(panel, job, ending) {
  fill(panel, emptyState("No data", "A job has series and files once it has succeeded."));
  if ((await ending).state !== "succeeded") return;

  const result = await get(["jobs", job.id, "result"]);
  const allSeries = seriesOf(job.id, result);
  const place = h("div", emptyState("No series", "This job recorded none."));
  const list = allSeries.length > 0 && seriesList(allSeries, (series) => showSeries(place, series));

  fill(panel, h("div.with-side", h("div.stack", list, filesCard(job, result.artifacts)), place));
  if (list) await showSeries(place, allSeries[0]);
}
