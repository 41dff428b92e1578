// A job's log as it is written: the residual of each stage on a log scale, and any printed lines.

import { get, poll } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted, formatNumber, formatShort, humanize } from "../core/format.js";
import { card } from "../parts/widgets.js";
import { Figure, axis, line, seriesColor, xAxis } from "./figure.js";

const PAGE_ENTRIES = 10000;
const MOST_POINTS = 1000;
const MOST_STAGES = 12;

/** Whole decades, which Chart.js would fill with ticks at uneven steps. */
function logAxis(points) {
  const exponents = points.map((point) => Math.log10(point.y));
  const low = Math.floor(Math.min(...exponents));
  const high = Math.max(Math.ceil(Math.max(...exponents)), low + 1);
  const step = Math.ceil((high - low) / 5);
  const ticks = [];

  for (let exponent = low; exponent < high + step; exponent += step)
    ticks.push({ value: Number(`1e${exponent}`) });
  return axis(null, {
    type: "logarithmic",
    min: ticks[0].value,
    max: ticks.at(-1).value,
    ticks: {
      callback: (value) =>
        value < 0.01 ? `1e${formatNumber(Math.round(Math.log10(value)))}` : formatShort(value),
    },
    afterBuildTicks: (scale) => (scale.ticks = ticks),
  });
}

class Stage {
  #points = [];
  #stride = 1;
  #entries = 0;
  #last = null;
  #restartedAt = 0;

  constructor(name, meaning) {
    this.name = name;
    this.figure = new Figure();
    this.reading = h("span.reading");
    this.element = h(
      "section.stage",
      h("header", h("div", h("h3", humanize(name)), h("p.muted", meaning ?? "Residual")), this.reading),
      this.figure.element,
    );
  }

  /** An inner loop counts from 1 each time that it is entered, so its turns are laid end to end. */
  add({ iteration, residual }) {
    if (this.#last && iteration <= this.#last.iteration) this.#restartedAt = this.#last.x;
    this.#last = { iteration, x: this.#restartedAt + iteration, y: residual };
    if (this.#entries++ % this.#stride === 0) this.#points.push(this.#last);
    if (this.#points.length > MOST_POINTS) {
      this.#points = this.#points.filter((_, index) => index % 2 === 0);
      this.#stride *= 2;
    }
  }

  draw() {
    const points = [...new Set([...this.#points, this.#last])].filter((point) => point.y > 0);
    const description = `Convergence of ${this.name}: ${counted(this.#entries, "reading")}`;

    this.reading.textContent = formatNumber(this.#last.y, 3);
    this.figure.element.hidden = points.length === 0;
    if (points.length === 0) return;
    this.figure.show(description, () => ({
      type: "line",
      datasets: [line("Residual", points, seriesColor(2), { borderWidth: 1.5 })],
      x: xAxis(this.#restartedAt ? "Iteration, over all solves" : "Iteration", { ticks: { precision: 0 } }),
      y: logAxis(points),
    }));
  }
}

export class Convergence {
  #stages = new Map();
  #meanings;
  #grid = h("div.card-body.stages");
  #printed = h("pre.code", { tabindex: 0 });

  /** `meanings` says what each stage's residual is. */
  constructor(meanings, tools) {
    this.#meanings = new Map(Object.entries(meanings));
    this.card = card("Convergence", tools, this.#grid);
    this.outputCard = card("Printed output", null, h("div.card-body", this.#printed));
    this.card.hidden = this.outputCard.hidden = true;
  }

  /** Resolves at the log's end. */
  follow(jobId) {
    let page = { next: 0 };

    return poll(async () => {
      do {
        page = await get(["jobs", jobId, "log"], { after: page.next, limit: PAGE_ENTRIES });
        this.#take(page.entries);
      } while (page.entries.length === PAGE_ENTRIES);
      return !page.done;
    }, 400);
  }

  #take(entries) {
    const changed = new Set();

    for (const entry of entries) {
      const stage = entry.residual !== null && this.#stageNamed(entry.stage);
      if (stage) {
        stage.add(entry);
        changed.add(stage);
      }
      if (entry.text !== undefined) this.#printed.append(`${entry.text}\n`);
    }
    this.card.hidden = this.#stages.size === 0;
    this.outputCard.hidden = !this.#printed.hasChildNodes();
    for (const stage of changed) stage.draw();
  }

  #stageNamed(name) {
    if (!this.#stages.has(name) && this.#stages.size < MOST_STAGES) {
      this.#stages.set(name, new Stage(name, this.#meanings.get(name)));
      this.#grid.append(this.#stages.get(name).element);
    }
    return this.#stages.get(name);
  }
}
