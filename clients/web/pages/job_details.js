// What a job was given and how it ran, with the command that would submit it again.

import { apiUrl, token } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { formatBytes, formatDuration, formatTime, formatValue, humanize } from "../core/format.js";
import { pretty } from "../core/json.js";
import { tableReports } from "../parts/table_reports.js";
import { card, codeBlock, factList } from "../parts/widgets.js";

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** The shell expands nothing in a quoted here-document, and no line of JSON can be its closing word. */
function curlCommand(spec) {
  const url = new URL(apiUrl(["jobs"]), document.baseURI).href;
  const authorization = token.get() ? ' -H "Authorization: Bearer $THRONG_TOKEN"' : "";
  return `curl ${quoted(url)}${authorization} --data-binary @- <<'SPEC'\n${pretty(spec)}\nSPEC`;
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
  const facts = h("div.card-body", runFacts(job));
  const command = card(
    "The same job with curl",
    null,
    h("div.card-body.tall", codeBlock(curlCommand(job.spec))),
  );

  fill(panel, h("div.with-facts", command, card("Run", null, facts)), tableReports(job.tables));
  fill(facts, runFacts(await ending));
}
