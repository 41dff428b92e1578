// One job: its state as it runs, and then its result.

import { apiUrl, getExactly, get, poll } from "../core/api.js";
import { getPlots } from "../core/catalog.js";
import { fill, h, update } from "../core/dom.js";
import { capitalized, formatDuration, titleOf } from "../core/format.js";
import { cancelButton, deleteButton } from "../parts/actions.js";
import { figures, summaryCard, warnings } from "../parts/summary.js";
import { timingOf } from "../parts/timing.js";
import {
  age,
  badge,
  downloadButton,
  heading,
  linkButton,
  notice,
  pageUrl,
  progressBar,
} from "../parts/widgets.js";
import { chartCard, isDetail, subjectsOf } from "../plots/charts.js";
import { Convergence } from "../plots/convergence.js";
import { showData } from "./job_data.js";
import { showDetails } from "./job_details.js";

const TABS = { overview: showOverview, data: showData, details: showDetails };

function jobHeading(job) {
  const facts = [
    badge(job.state),
    h("span", capitalized(job.kind)),
    h("span", "Submitted ", age(job.created_at)),
    job.finished_at && job.started_at && h("span", `Ran ${formatDuration(job.stats.run_seconds)}`),
    job.devices.length > 0 && h("span", `on ${job.devices.join(", ")}`),
    job.sweep && h("a", { href: pageUrl(`sweeps/${job.sweep}`) }, "Part of a sweep"),
  ];
  const actions = [
    linkButton("Edit a copy", pageUrl("edit", { from: job.id }), { icon: "edit" }),
    linkButton("Compare", pageUrl("compare", { a: job.id }), { icon: "compare" }),
    job.finished_at ? deleteButton("job", job) : cancelButton("job", job),
  ];
  return heading(titleOf(job), { back: ["Jobs", pageUrl("jobs")], facts, actions });
}

function waitingText(queue) {
  return queue ? `Number ${queue.place} of your queued jobs, waiting for ${queue.waits_for}.` : "Starting.";
}

function standing(job) {
  if (job.state === "running")
    return h("div.card.running", progressBar(job.progress, "Progress"), h("span.muted", timingOf(job)));
  if (job.state === "queued") return notice("info", waitingText(job.queue));
  if (job.state === "cancelled") return notice("info", "This job was cancelled, so it has no result.");
  return job.error && notice("error", h("strong", "The job failed. "), capitalized(job.error.detail));
}

function tabs(job, current) {
  const tab = (name) => {
    const href = pageUrl(`jobs/${job.id}`, { tab: name });
    return h("a", { href, "aria-current": name === current && "page" }, capitalized(name));
  };
  return h("nav.tabs", { "aria-label": "Parts of the job" }, Object.keys(TABS).map(tab));
}

function ignoredColumns(job) {
  const lines = job.tables
    .filter((report) => report.ignored_columns.length > 0)
    .map((report) =>
      h(
        "div",
        h("code", report.pointer),
        ` has columns that were ignored: ${report.ignored_columns.join(", ")}`,
      ),
    );
  return lines.length > 0 && notice("info", lines);
}

async function showResult(top, bottom, job, plots) {
  const result = await get(["jobs", job.id, "result"]);
  const download = downloadButton("JSON", apiUrl(["jobs", job.id, "result"]), "result.json");
  const subjects = await subjectsOf(job.id, result, plots);
  const cards = subjects.filter((subject) => !isDetail(subject)).map((subject) => chartCard(subject));

  fill(top, figures(result.summary, plots), cards.length > 0 && h("div.plots", cards));
  fill(bottom, summaryCard(result.summary, plots, download));
}

async function showOverview(panel, job, ending) {
  const plots = await getPlots(job.kind);
  const log = downloadButton("Log", apiUrl(["jobs", job.id, "log"], { format: "csv" }), "log.csv");
  const convergence = new Convergence(plots.stages, log);
  const [top, bottom] = [h("div.stack"), h("div.stack")];

  fill(panel, ignoredColumns(job), top, convergence.card, convergence.outputCard, bottom);
  await Promise.all([
    convergence.follow(job.id),
    ending.then((ended) => ended.state === "succeeded" && showResult(top, bottom, ended, plots)),
  ]);
}

/** Calls `onChange` with the job at every look, and resolves to it once it has ended. */
async function watch(job, onChange) {
  onChange(job);
  await poll(async () => {
    if (!job.finished_at) job = await getExactly(["jobs", job.id], { wait: 0.5 });
    onChange(job);
    return !job.finished_at;
  }, 0);
  return job;
}

/** They stand above every tab, since a series can be downloaded without a look at the overview. */
async function showWarnings(place, ending) {
  const job = await ending;
  if (job.state === "succeeded") fill(place, warnings((await get(["jobs", job.id, "result"])).summary));
}

export async function showJob(root, { id, query }) {
  const job = await getExactly(["jobs", id]);
  const tab = Object.hasOwn(TABS, query.tab) ? query.tab : "overview";
  const [head, state, panel] = [h("div"), h("div.stack"), h("div.stack")];
  const ending = watch(job, (latest) => {
    update(head, jobHeading(latest));
    update(state, standing(latest));
  });

  root.append(head, tabs(job, tab), state, panel);
  await Promise.all([showWarnings(state, ending), TABS[tab](panel, job, ending)]);
}
