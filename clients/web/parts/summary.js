// A result's summary: its headline figures, its warnings, and every value with its standard error.

import { h } from "../core/dom.js";
import { formatEstimate, formatNumber, formatPercent, formatValue, humanize } from "../core/format.js";
import { leaves, valueAt } from "../core/json.js";
import { card, described, notice } from "./widgets.js";

const MOST_FIGURES = 8;
const MOST_GROUP_ROWS = 40;
const ERROR_SUFFIX = "_stderr";
const GROUP_TITLES = new Map([
  ["", "General"],
  ["chosen", "Settings that Throng chose"],
]);

/** The twin may be at any depth: `delta_stderr[0]` goes with `delta[0]`. */
function errorOf(summary, keys) {
  const twins = keys.map((key, depth) => valueAt(summary, keys.with(depth, `${key}${ERROR_SUFFIX}`)));
  return twins.find((twin) => typeof twin === "number");
}

function isTwin(summary, keys) {
  return keys.some((key, depth) => {
    if (!String(key).endsWith(ERROR_SUFFIX)) return false;
    return valueAt(summary, keys.with(depth, key.slice(0, -ERROR_SUFFIX.length))) !== undefined;
  });
}

/** Each value as {keys, name, value, error}, where the name is dotted as in a sweep's table. */
export function summaryRows(summary) {
  return [...leaves(summary)]
    .filter(([keys]) => keys[0] !== "warnings" && !isTwin(summary, keys))
    .map(([keys, value]) => ({ keys, name: keys.join("."), value, error: errorOf(summary, keys) }));
}

export const fallsUnder = (name, picked) => name === picked || name.startsWith(`${picked}.`);

export function showValue({ keys, value, error }, plots, digits = 6) {
  if (typeof value !== "number") return formatValue(value);

  const exact = { title: String(value) };
  const isShare = keys.some((key) => plots.percentages.includes(key));
  if (error > 0) {
    const [scale, unit] = isShare ? [100, "%"] : [1, ""];
    const [middle, spread] = formatEstimate(scale * value, scale * error);
    return h("span", exact, middle, unit, h("span.error-bar", ` ± ${spread}${unit}`));
  }
  return h("span", exact, isShare ? formatPercent(value) : formatNumber(value, digits));
}

/** A group's members are labelled with its name too, unless the kind shows nothing else. */
function labelOf(keys, picked, plots) {
  const depth = picked.split(".").length;
  const isGroupNamed = keys.length === depth || plots.figures.length > 1;
  return humanize(keys.slice(isGroupNamed ? depth - 1 : depth).join(", "));
}

export function figures(summary, plots) {
  const rows = summaryRows(summary).filter((row) => row.value !== null);
  const tile = (row, picked) =>
    h("div.tile", h("dt", { title: row.name }, labelOf(row.keys, picked, plots)), h("dd", showValue(row, plots, 5)));
  const tiles = plots.figures.flatMap((picked) =>
    rows
      .filter((row) => fallsUnder(row.name, picked))
      .slice(0, MOST_FIGURES)
      .map((row) => tile(row, picked)),
  );

  return tiles.length > 0 && h("dl.tiles", tiles.slice(0, MOST_FIGURES));
}

export const warning = (...content) => notice("warning", h("strong", "Warning. "), content);

export const warnings = (summary) => (summary.warnings ?? []).map((text) => warning(described(text)));

function group(name, rows, plots) {
  const line = (row) =>
    h("div", h("dt", row.keys.slice(name ? 1 : 0).join(".")), h("dd", showValue(row, plots)));
  const hidden = rows.length - MOST_GROUP_ROWS;

  return h(
    "section",
    h("h3", GROUP_TITLES.get(name) ?? name),
    h("dl.fact-list.values", rows.slice(0, MOST_GROUP_ROWS).map(line)),
    hidden > 0 && h("p.muted", `and ${formatNumber(hidden)} more in the download`),
  );
}

export function summaryCard(summary, plots, tools) {
  const groups = Map.groupBy(summaryRows(summary), (row) => (row.keys.length > 1 ? row.keys[0] : ""));
  const sections = [...groups].map(([name, rows]) => group(name, rows, plots));

  return sections.length > 0 && card("Summary", tools, h("div.card-body.summary", sections));
}
