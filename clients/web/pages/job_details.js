// What a job was given and how it ran, with the commands that would submit it again.

import { apiUrl, get, token } from "../core/api.js";
import { getPlots } from "../core/catalog.js";
import { fill, h } from "../core/dom.js";
import { formatBytes, formatDuration, formatTime, formatValue, humanize } from "../core/format.js";
import { pretty } from "../core/json.js";
import { tableReports } from "../parts/table_reports.js";
import { card, codeBlock, factList } from "../parts/widgets.js";
import { chartCard, isDetail, subjectsOf } from "../plots/charts.js";

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** The shell expands nothing in a quoted here-document, and no line of JSON can be its closing word. */
function curlCommand(spec) {
  const url = new URL(apiUrl(["jobs"]), document.baseURI).href;
  const authorization = token.get() ? ' -H "Authorization: Bearer $THRONG_TOKEN"' : "";
  return `curl ${quoted(url)}${authorization} --data-binary @- <<'SPEC'\n${pretty(spec)}\nSPEC`;
}

/** Python reads JSON's strings and numbers as they are, so only its three words differ. */
function pythonScript(spec) {
  const words = { true: "True", false: "False", null: "None" };
  const literal = pretty(spec).replace(/"[^"\\]*(?:\\.[^"\\]*)*"|true|false|null/g, (found) => words[found] ?? found);
  const url = JSON.stringify(new URL(".", document.baseURI).href);
  const remark = token.get() ? "  # reads THRONG_TOKEN" : "";

  return `import throng\n\nclient = throng.Client(${url})${remark}\nresult = client.run(${literal})\nprint(result)`;
}

async function codeCards(job) {
  if (job.state !== "succeeded") return [];

  const [result, plots] = await Promise.all([get(["jobs", job.id, "result"]), getPlots(job.kind)]);
  return (await subjectsOf(job.id, result, plots)).filter(isDetail).map((subject) => chartCard(subject));
}

function formatStat(name, value) {
  if (name.endsWith("_seconds")) return [humanize(name.replace("_seconds", "_time")), formatDuration(value)];
  return [humanize(name), name.startsWith("bytes_") ? formatBytes(value) : formatValue(value)];
}

function runFacts(job) {
  return factList([
    ["ID", h("code", job.id)],
    ["Owner", job.owner],
    ["Submitted", formatTime(job.created_at)],
    ["Started", formatTime(job.started_at)],
    ["Finished", formatTime(job.finished_at)],
    ...Object.entries(job.stats).map(([name, value]) => formatStat(name, value)),
    ...Object.entries(job.provenance ?? {}).map(([name, value]) => [humanize(name), formatValue(value)]),
  ]);
}

export async function showDetails(panel, job, ending) {
  const facts = h("div.card-body.summary", runFacts(job));
  const snippet = (title, text) => card(title, null, h("div.card-body", codeBlock(text)));
  const snippets = h(
    "div.pair",
    snippet("The same job with curl", curlCommand(job.spec)),
    snippet("The same job in Python", pythonScript(job.spec)),
  );

  fill(panel, snippets, card("Run", null, facts), tableReports(job.tables));
  const ended = await ending;
  fill(facts, runFacts(ended));
  panel.append(...(await codeCards(ended)));
}
