// How each of a spec's tables was read, so that nothing is ignored or defaulted unseen.

import { h } from "../core/dom.js";
import { NOTHING, formatNumber } from "../core/format.js";
import { table } from "./table.js";
import { card } from "./widgets.js";

const listed = (names) => names.join(", ") || NOTHING;

const COLUMNS = [
  { title: "Table", cell: (report) => h("code", report.pointer) },
  { title: "Rows", style: "number", cell: (report) => formatNumber(report.rows) },
  { title: "Ignored columns", cell: (report) => listed(report.ignored_columns) },
  { title: "Columns left at their defaults", cell: (report) => listed(report.defaulted_columns) },
];

export const tableReports = (reports) => reports.length > 0 && card("Tables", null, table(COLUMNS, reports));
