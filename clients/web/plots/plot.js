// A card with one plot and its controls.
//
// A chart's type is one function that draws it from the top. It asks for each choice as it needs it, which
// also puts that choice's control on the card, and it is run again whenever the user changes one.

import { Problem } from "../core/api.js";
import { h, update } from "../core/dom.js";
import { capitalized, formatValue, humanize } from "../core/format.js";
import { button, card, select } from "../parts/widgets.js";
import { Figure } from "./figure.js";

const FRAME_MILLISECONDS = 120;

export class Plot {
  #draw;
  #choices = new Map();
  #controls = [];
  #isDrawing = false;
  #isStale = false;
  #player = null; // a token of the playing that is under way

  constructor(title, draw) {
    this.#draw = draw;
    this.title = title;
    this.figure = new Figure();
    this.body = h("div.card-body", this.figure.element);
    this.footnote = h("p.footnote");
    this.element = card(title, null, this.body, this.footnote);
  }

  /** Changes that come while it draws are met by one more drawing. */
  async redraw() {
    this.#isStale = true;
    if (this.#isDrawing) return;
    this.#isDrawing = true;
    while (this.#isStale) {
      this.#isStale = false;
      await this.#drawOnce();
    }
    this.#isDrawing = false;
  }

  async #drawOnce() {
    this.#controls = [];
    this.element.ariaBusy = "true";
    try {
      this.footnote.textContent = (await this.#draw(this)) ?? "";
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      this.figure.clear();
      this.#player = null;
      this.footnote.textContent = `This cannot be drawn. ${capitalized(error.message)}`;
    }
    update(this.element.querySelector(".tools"), this.#controls);
    // A slider that the user has moved no longer follows its attribute.
    const slider = this.element.querySelector('input[type="range"]');
    if (slider && !this.#isStale) slider.value = slider.getAttribute("value");
    this.element.ariaBusy = null;
  }

  #set(label, value) {
    this.#choices.set(label, value);
    return this.redraw();
  }

  #chosen(label, values, usual) {
    return values.includes(this.#choices.get(label)) ? this.#choices.get(label) : usual;
  }

  /** One of the values. With no more than one there is no control. */
  choose(label, values, { usual = values[0], name = formatValue } = {}) {
    const chosen = this.#chosen(label, values, usual);
    const options = values.map((value) => [value, name(value)]);

    if (values.length > 1)
      this.#controls.push(select(label, options, chosen, (value) => this.#set(label, value)));
    return chosen;
  }

  pickColumn(columns, label = "Show") {
    return this.choose(label, columns, { name: humanize });
  }

  /** Like choose(), on a slider with a button that plays through the values. */
  slide(label, values) {
    const chosen = this.#chosen(label, values, values[0]);
    const oninput = (event) => {
      this.#player = null;
      this.#set(label, values[event.target.valueAsNumber]);
    };
    const slider = h("input", { type: "range", max: values.length - 1, value: values.indexOf(chosen), oninput });
    const [action, icon] = this.#player ? ["Pause", "pause"] : ["Play", "play"];
    const play = button(action, () => this.#togglePlaying(label, values), { style: "small square", icon });

    play.dataset.key = "play"; // One element, so that it keeps the focus.
    if (values.length > 1)
      this.#controls.push(play, h("label.choice", h("span", label), slider, h("output", formatValue(chosen))));
    return chosen;
  }

  /** Each frame waits for the one before, so a large world plays slowly and skips nothing. */
  async #togglePlaying(label, values) {
    const player = this.#player ? null : Symbol("player");
    const shown = values.indexOf(this.#chosen(label, values, values[0]));

    this.#player = player;
    for (const value of values.slice((shown + 1) % values.length)) {
      if (!player || this.#player !== player || !this.element.isConnected) break;
      const rest = new Promise((resolve) => setTimeout(resolve, FRAME_MILLISECONDS));
      await Promise.all([this.#set(label, value), rest]);
    }
    if (this.#player === player) this.#player = null;
    await this.redraw();
  }

  /** The chart's `where`, with a value for each of its `choose` columns. A grid of reals opens at its middle. */
  async narrow(chart, series) {
    const where = { ...chart.where };

    for (const column of series.having(chart.choose)) {
      const values = await series.distinct(column, where);
      const isGrid = values.some((value) => typeof value === "number" && !Number.isInteger(value));
      const usual = values[isGrid ? Math.floor(values.length / 2) : 0];
      where[column] = this.choose(humanize(column), values, { usual });
    }
    return where;
  }
}
