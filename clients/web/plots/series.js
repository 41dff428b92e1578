// A series on the daemon. Every read is of a bounded part of it.

import { apiUrl, get } from "../core/api.js";
import { formatNumber } from "../core/format.js";

export const MOST_POINTS = 2000;

export function thinningNote(shown, series) {
  const isThinned = shown < series.rows && series.rows > MOST_POINTS;
  return isThinned
    ? `${formatNumber(shown)} of ${formatNumber(series.rows)} rows, with the extremes kept`
    : "";
}

/** A sample may be one short of what was asked for, since its last stretch can give the last row. */
export const samplingNote = (shown, most) =>
  shown >= most - 1 ? `A sample of ${formatNumber(shown)} rows` : "";

const whereText = (where) => (where && Object.keys(where).length > 0 ? JSON.stringify(where) : null);

export class Series {
  #tallies = new Map();
  #firstRows = null;

  /** `listing` is the series as the job's result lists it. */
  constructor(jobId, listing) {
    this.route = ["jobs", jobId, "series", listing.name];
    this.name = listing.name;
    this.rows = listing.rows;
    this.columns = listing.columns;
  }

  get csvUrl() {
    return apiUrl(this.route, { format: "csv" });
  }

  /** Those of the names that are columns here. */
  having(names = []) {
    return names.filter((name) => this.columns.includes(name));
  }

  /** Gives {NAME: values}. `bound` is {points}, {sample} or {limit}. */
  async read(columns, where, bound) {
    const answer = await get(this.route, { columns: columns.join(","), where: whereText(where), ...bound });
    return answer.columns;
  }

  /** Gives {values, totals, width}. */
  async tally(by, { where, weight, bins } = {}) {
    const query = { by, where: whereText(where), weight, bins };
    const key = JSON.stringify(query);

    if (!this.#tallies.has(key)) this.#tallies.set(key, get([...this.route, "tally"], query));
    return this.#tallies.get(key);
  }

  async distinct(column, where) {
    return (await this.tally(column, { where })).values;
  }

  async numericColumns() {
    this.#firstRows ??= await this.read(this.columns, null, { limit: 20 });
    const holds = (name, type) => this.#firstRows[name].some((value) => typeof value === type);
    return this.columns.filter((name) => !holds(name, "string") && !holds(name, "boolean"));
  }
}
