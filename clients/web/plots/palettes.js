// Colours for a column's values. A palette is {colorOf(value): [red, green, blue], key: elements}.

import { h } from "../core/dom.js";
import { formatNumber, formatValue } from "../core/format.js";
import { channels } from "../core/theme.js";

export const MOST_KINDS = 8;

// A model that calls its agents red and blue must not see them the other way round.
const NAMED = new Map(
  Object.entries({
    blue: "series-0",
    orange: "series-1",
    pink: "series-3",
    yellow: "series-4",
    green: "series-6",
    grey: "series-7",
    gray: "series-7",
    red: "ramp-2",
    purple: "ramp-5",
    black: "text",
    white: "line-soft",
    vacant: "line-soft",
    empty: "line-soft",
    none: "line-soft",
    dead: "line-soft",
    false: "line-soft",
  }),
);

export const cssColor = (rgb) => `rgb(${rgb.join(" ")})`;

function swatch(selector, background) {
  const element = h(selector);
  element.style.background = background;
  return element;
}

export const plainPalette = () => ({ colorOf: () => channels("series-0"), key: null });

/** Past the most that can be told apart, the rest share a colour. */
export function kindPalette(values) {
  const shown = values.length > MOST_KINDS ? values.slice(0, MOST_KINDS - 1) : values;
  const named = shown.map((value) => NAMED.get(String(value).toLowerCase()));
  const free = [0, 1, 2, 3, 4, 5, 6, 7].map((index) => `series-${index}`).filter((name) => !named.includes(name));
  const colors = new Map(shown.map((value, index) => [value, channels(named[index] ?? free.shift())]));
  const rest = channels("series-7");
  const entry = (label, rgb) => h("span", swatch("i", cssColor(rgb)), label);

  return {
    colorOf: (value) => colors.get(value) ?? rest,
    key: [
      shown.map((value) => entry(formatValue(value), colors.get(value))),
      shown !== values && entry("others", rest),
    ],
  };
}

/** A shade runs from the card's own colour, and so suits cells. Dots and lines need hues that all show. */
export function rampPalette(label, { low, high }, { isShade = false } = {}) {
  const stops = (isShade ? ["line-soft", "series-0"] : [0, 1, 2, 3, 4, 5, 6].map((stop) => `ramp-${stop}`)).map(
    channels,
  );
  const blank = channels("surface");

  function colorOf(value) {
    if (value === null) return blank;
    const place = ((value - low) / (high - low || 1)) * (stops.length - 1);
    const stop = Math.max(0, Math.min(Math.floor(place), stops.length - 2));
    return stops[stop].map((from, channel) => Math.round(from + (place - stop) * (stops[stop + 1][channel] - from)));
  }
  const bar = swatch("i.ramp", `linear-gradient(to right, ${stops.map(cssColor).join()})`);
  return { colorOf, key: [h("span", label), h("span", formatNumber(low, 3), bar, formatNumber(high, 3))] };
}
