// Numbers, times and names as people read them.

const LOCALE = "en-US";
const ACRONYMS = { pv: "PV", cte: "CTE", mpc: "MPC", id: "ID", gini: "Gini" };
export const NOTHING = "–";

const withMinus = (text) => text.replaceAll("-", "−");

export function formatNumber(value, digits = 6) {
  const size = Math.abs(value);

  if (size !== 0 && (size < 1e-4 || size >= 1e15)) {
    return withMinus(Number(value.toPrecision(Math.min(digits, 3))).toExponential());
  }
  const isWhole = Number.isInteger(value) || size >= 10 ** digits;
  const precision = isWhole ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits };
  return withMinus((value || 0).toLocaleString(LOCALE, precision));
}

/** For an axis, where room is short. */
export function formatShort(value) {
  if (Math.abs(value) < 1e4) return formatNumber(Number(value.toPrecision(8)));
  return withMinus(value.toLocaleString(LOCALE, { notation: "compact", maximumSignificantDigits: 5 }));
}

export const formatPercent = (share, digits = 4) => `${formatNumber(100 * share, digits)}%`;

/** [value, error], both cut at the error's second digit. */
export function formatEstimate(value, error) {
  const places = Math.max(0, 1 - Math.floor(Math.log10(error)));
  if (places > 8) return [formatNumber(value), formatNumber(error, 2)];

  const fixed = { minimumFractionDigits: places, maximumFractionDigits: places };
  return [value, error].map((number) => withMinus(number.toLocaleString(LOCALE, fixed)));
}

export function formatValue(value) {
  if (value === null || value === undefined) return NOTHING;
  if (typeof value === "number") return formatNumber(value);
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

export const counted = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

export function formatBytes(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${formatNumber(bytes / 1024 ** power, 3)} ${units[power]}`;
}

export function formatDuration(seconds) {
  if (seconds < 1) return `${Math.round(1000 * seconds)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

export function formatTime(time) {
  return time
    ? new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" })
    : NOTHING;
}

export function formatAge(time) {
  const minutes = Math.floor((Date.now() - new Date(time)) / 60000);

  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
}

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** "pv_net" is "PV net". */
export function humanize(name) {
  const words = String(name).split("_");
  return capitalized(words.map((word) => (Object.hasOwn(ACRONYMS, word) ? ACRONYMS[word] : word)).join(" "));
}

/** Of a job or a sweep. */
export const titleOf = (work) => work.name || `Untitled ${work.kind}`;
