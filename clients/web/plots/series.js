// A series on the daemon. Every read is of a bounded part of it.

import { Problem, apiUrl, get } from "../core/api.js";
import { formatNumber } from "../core/format.js";

export const MOST_POINTS = 2000;
const MOST_WHOLE_ROWS = 1 << 22;

export function thinningNote(shown, series) {
  const isThinned = shown < series.rows && series.rows > MOST_POINTS;
  return isThinned
    ? `${formatNumber(shown)} of ${formatNumber(series.rows)} rows, with the extremes kept`
    : "";
}

export const samplingNote = (shown, series) =>
  shown < series.rows ? `A random sample of ${formatNumber(shown)} of ${formatNumber(series.rows)} rows` : "";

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

  /** Every row that has the values of `where`, for a picture, which a sample would leave full of holes. */
  async readWhole(columns, where) {
    const read = await this.read(columns, where, { limit: MOST_WHOLE_ROWS + 1 });

    if (read[columns[0]].length > MOST_WHOLE_ROWS)
      throw new Problem(0, `it has over ${formatNumber(MOST_WHOLE_ROWS)} rows; download it under Data`);
    return read;
  }

  /** The rows of one moment. Moments that lie one after another are read in place, with no search. */
  async readMoment(columns, frame, moment) {
    const { values, totals } = await this.tally(frame);
    const index = values.indexOf(moment);
    const offset = totals.slice(0, index).reduce((sum, rows) => sum + rows, 0);

    if (totals[index] <= MOST_WHOLE_ROWS) {
      const read = await this.read([...columns, frame], null, { offset, limit: totals[index] });
      if (read[frame].every((value) => value === moment)) return read;
    }
    return this.readWhole(columns, { [frame]: moment });
  }

  /** The least and the greatest of a column, as {low, high}. */
  async extent(column) {
    const { values, width } = await this.tally(column, { bins: 1 });
    return { low: values[0] ?? 0, high: (values[0] ?? 0) + width };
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

  async firstRows() {
    this.#firstRows ??= await this.read(this.columns, null, { limit: 20 });
    return this.#firstRows;
  }

  async numericColumns() {
    const first = await this.firstRows();
    const holds = (name, type) => first[name].some((value) => typeof value === type);
    return this.columns.filter((name) => !holds(name, "string") && !holds(name, "boolean"));
  }
}
