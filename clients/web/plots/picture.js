// A canvas that keeps its proportions in any card, with a key to its colours below it.

import { fill, h } from "../core/dom.js";
import { keepUpToDate } from "./figure.js";

const SIDE_PIXELS = 1000;
const MARGIN_PIXELS = 12;
const pictures = new WeakMap();

class Picture {
  #design = null;
  #canvas = h("canvas", { role: "img" });
  #key = h("div.key");

  constructor(plot) {
    fill(plot.body, h("div.picture", this.#canvas), this.#key);
    keepUpToDate(this);
  }

  /** `design` gives {width, height, paint(context), key}. It is a function, since its colours follow the theme. */
  show(description, design) {
    this.#canvas.ariaLabel = description;
    this.#design = design;
    this.redraw();
  }

  redraw() {
    if (!this.#design) return;
    const { width, height, paint, key } = this.#design();

    Object.assign(this.#canvas, { width, height });
    paint(this.#canvas.getContext("2d"));
    fill(this.#key, key);
  }

  clear() {
    this.#design = null;
  }
}

/** It takes the place of the plot's chart. */
export function pictureOf(plot) {
  if (!pictures.has(plot)) pictures.set(plot, new Picture(plot));
  return pictures.get(plot);
}

const around = (value) => ({ low: value - (Math.abs(value) || 1), high: value + (Math.abs(value) || 1) });

/**
 * A canvas for the box between two {low, high}, with y upwards: {width, height, pixelOf(x, y)}.
 * A unit of x is `stretch` times as long as one of y.
 */
export function frameFor(across, up, stretch = 1) {
  const [width, height] = [(across.high - across.low) * stretch, up.high - up.low];
  if (width === 0 && height === 0) return frameFor(around(across.low), around(up.low));

  const scale = SIDE_PIXELS / Math.max(width, height);

  return {
    width: Math.round(width * scale) + 2 * MARGIN_PIXELS,
    height: Math.round(height * scale) + 2 * MARGIN_PIXELS,
    pixelOf: (x, y) => [MARGIN_PIXELS + (x - across.low) * stretch * scale, MARGIN_PIXELS + (up.high - y) * scale],
  };
}

/** A cell is a square of whole pixels, so that the browser's scaling blurs only its edges. */
export const cellPixels = (columns, rows) => Math.ceil(SIDE_PIXELS / Math.max(columns, rows));
