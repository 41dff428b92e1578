// A job's log as it is written: the residual of each stage that converges, on a log scale, and any printed lines.

import { get, poll } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted, formatNumber, formatShort, humanize } from "../core/format.js";
import { card } from "../parts/widgets.js";
import { Figure, axis, line, seriesColor, xAxis } from "./figure.js";

const PAGE_ENTRIES = 10000;
const MOST_STRETCHES = 1000;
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

/** One run of a loop. A long one keeps the lowest and highest reading of each stretch, and so its envelope. */
class Solve {
  #stretches = new Map();
  #width = 1;
  readings = 0;
  last = null;

  add(point) {
    this.last = point;
    this.readings++;
    if (point.y > 0) this.#keep(point);
    while (this.#stretches.size > MOST_STRETCHES) {
      const kept = this.points();

      this.#width *= 2;
      this.#stretches.clear();
      for (const each of kept) this.#keep(each);
    }
  }

  #keep(point) {
    const stretch = Math.floor(point.x / this.#width);
    const [low, high] = this.#stretches.get(stretch) ?? [point, point];
    this.#stretches.set(stretch, [point.y < low.y ? point : low, point.y > high.y ? point : high]);
  }

  points() {
    return [...new Set([...this.#stretches.values()].flat())].sort((a, b) => a.x - b.x);
  }
}

class Stage {
  #latest = new Solve();
  #shown = this.#latest;
  #solves = 1;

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

  /**
   * An inner loop counts from 1 each time that it is entered. Laid end to end its solves would be a saw that
   * never falls, so only the latest that makes a line is shown.
   */
  add({ iteration, residual }) {
    if (this.#latest.last && iteration <= this.#latest.last.x) {
      this.#latest = new Solve();
      this.#solves++;
    }
    this.#latest.add({ x: iteration, y: residual });
    if (this.#latest.readings > 1) this.#shown = Object.assign(this.#latest, { number: this.#solves });
  }

  draw() {
    const { readings, last, number } = this.#shown;
    const points = this.#shown.points();
    const title = this.#solves > 1 ? `Iteration of solve ${number} of ${this.#solves}` : "Iteration";

    this.element.hidden = points.length < 2;
    if (this.element.hidden) return;
    this.reading.textContent = formatNumber(last.y, 3);
    this.figure.show(`Convergence of ${this.name}: ${counted(readings, "reading")}`, () => ({
      type: "line",
      datasets: [line("Residual", points, seriesColor(2), { borderWidth: 1.5 })],
      x: xAxis(title, { ticks: { precision: 0 } }),
      y: logAxis(points),
    }));
  }
}

export class Convergence {
  #stages = new Map();
  #meanings;
  #grid = h("div.card-body.stages");
  #printed = h("pre.code", { tabindex: 0 });

  /**
   * `meanings` names the stages that converge, and says what each one's residual is. Null is for a kind whose
   * users name their own, which may be of anything.
   */
  constructor(meanings, tools) {
    this.#meanings = meanings && new Map(Object.entries(meanings));
    this.card = card(meanings ? "Convergence" : "Progress", tools, this.#grid);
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
    this.outputCard.hidden = !this.#printed.hasChildNodes();
    this.card.hidden = false; // A chart takes its size from the page.
    for (const stage of changed) stage.draw();
    this.card.hidden = [...this.#stages.values()].every((stage) => stage.element.hidden);
  }

  #stageNamed(name) {
    if (this.#meanings && !this.#meanings.has(name)) return null;
    if (!this.#stages.has(name) && this.#stages.size < MOST_STAGES) {
      this.#stages.set(name, new Stage(name, this.#meanings?.get(name)));
      this.#grid.append(this.#stages.get(name).element);
    }
    return this.#stages.get(name);
  }
}
