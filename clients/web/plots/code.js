// A series whose rows are texts to be read, one at a time.

import { fill } from "../core/dom.js";
import { formatValue } from "../core/format.js";
import { codeBlock } from "../parts/widgets.js";

const MOST_TEXTS = 1000;

export async function drawCode(plot, { chart, series }) {
  const columns = await series.read([chart.name, ...chart.facts], null, { limit: MOST_TEXTS });
  const nameOf = (row) => {
    const facts = chart.facts.map((fact) => `${fact} ${formatValue(columns[fact][row])}`);
    return [columns[chart.name][row], ...facts].join(" · ");
  };
  const row = plot.choose("Show", [...columns[chart.name].keys()], { name: nameOf });
  const text = await series.read([chart.text], null, { offset: row, limit: 1 });

  plot.element.classList.add("wide");
  fill(plot.body, codeBlock(text[chart.text][0]));
}
