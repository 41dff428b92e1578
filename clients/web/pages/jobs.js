// The queue: jobs a page at a time, newest first, and the devices that run them.

import { get, poll } from "../core/api.js";
import { getKinds } from "../core/catalog.js";
import { h, update } from "../core/dom.js";
import { NOTHING, capitalized, counted, formatDuration, formatNumber, titleOf } from "../core/format.js";
import { Picks, cancelButton } from "../parts/actions.js";
import { devicesCard } from "../parts/devices.js";
import { CursorPages, table } from "../parts/table.js";
import { timingOf } from "../parts/timing.js";
import {
  age,
  badge,
  card,
  emptyState,
  heading,
  linkButton,
  pageUrl,
  progressBar,
  select,
} from "../parts/widgets.js";
import { sweepCounts, sweepProgress, sweepState } from "./sweeps.js";

const PAGE_JOBS = 25;

/** A row is a job, or a whole sweep if the job has one `folded`. */
function nameCell(job, showsOwner) {
  const sweep = job.folded;
  const facts = [
    (sweep ?? job).id.slice(0, 8),
    sweep ? `a sweep of ${counted(sweep.size, "job")}: ${sweepCounts(sweep)}` : job.sweep && "in a sweep",
    showsOwner && job.owner,
  ];
  return [
    h("a.row-title", { href: pageUrl(sweep ? `sweeps/${sweep.id}` : `jobs/${job.id}`) }, titleOf(sweep ?? job)),
    h("div.row-facts", facts.filter(Boolean).join(" · ")),
  ];
}

function timeCell(job) {
  if (job.folded) return job.folded.done ? NOTHING : sweepProgress(job.folded);
  if (job.state === "running")
    return [progressBar(job.progress, `Progress of ${titleOf(job)}`), h("div.row-facts", timingOf(job))];
  return job.started_at ? formatDuration(job.stats.run_seconds) : NOTHING;
}

function cancelCell(job) {
  if (job.folded) return !job.folded.done && cancelButton("sweep", job.folded, "small quiet square");
  return !job.finished_at && cancelButton("job", job, "small quiet square");
}

function jobTable(jobs, picks, caller) {
  const columns = [
    picks.column((job) => !job.folded && job.id),
    { title: "Job", style: "main", cell: (job) => nameCell(job, job.owner !== caller) },
    { title: "Kind", style: "kind-name", cell: (job) => capitalized(job.kind) },
    { title: "State", cell: (job) => badge(job.folded ? sweepState(job.folded) : job.state) },
    { title: "Run time", style: "run-time", cell: timeCell },
    { title: "Submitted", style: "plain.submitted", cell: (job) => age(job.created_at) },
    { title: h("span.unseen", "Actions"), style: "tight", cell: cancelCell },
  ];
  return table(columns, jobs, (job) => (job.folded ?? job).id);
}

const totalOf = (states) => Object.values(states).reduce((sum, count) => sum + count, 0);

function stateFilters(states, query) {
  const filter = (state, count) => {
    const attributes = {
      href: pageUrl("jobs", { ...query, state }),
      "data-state": state,
      "aria-current": state === query.state && "true",
    };
    return h(
      "a.tile",
      attributes,
      h("span.tile-name", capitalized(state ?? "all jobs")),
      h("span.tile-value", formatNumber(count)),
    );
  };
  return [
    filter(undefined, totalOf(states)),
    Object.entries(states).map(([state, count]) => filter(state, count)),
  ];
}

function nothingHere(query) {
  if (query.state || query.kind || query.search)
    return emptyState("No jobs match", "Try other words, or another state or kind.");
  const start = linkButton("Start from an example", pageUrl("new"), { style: "primary" });
  return emptyState(
    "No jobs yet",
    "Jobs from this page, the command line and the clients all appear here.",
    start,
  );
}

function kindFilter(kinds, query) {
  const options = [[undefined, "All"], ...kinds.map(({ name }) => [name, capitalized(name)])];
  return select("Kind", options, query.kind, (kind) => (location.hash = pageUrl("jobs", { ...query, kind })));
}

/** The address follows the words without a new page, which would take the focus away. */
function searchBox(query, onChange) {
  function oninput({ target }) {
    query.search = target.value.trim();
    history.replaceState(null, "", pageUrl("jobs", query));
    onChange();
  }
  const attributes = { "aria-label": "Search", placeholder: "Search by name or id", maxlength: 200 };
  return h("input.search", { type: "search", value: query.search ?? "", oninput, ...attributes });
}

export async function showJobs(root, { query }) {
  const filters = h("nav.tiles.filters", { "aria-label": "Filter by state" });
  const [devices, list] = [h("div"), h("div")];
  const picks = new Picks();
  const pages = new CursorPages(PAGE_JOBS, refresh);

  async function refresh() {
    const place = pages.query;
    const { state, kind, search } = query;
    // Whoever asks for the failed jobs, or for one by its id, wants those jobs and not their sweeps.
    const fold = state || search ? null : "sweeps";
    const [page, status, pool] = await Promise.all([
      get(["jobs"], { state, kind, search, fold, ...place }),
      get(["status"]),
      get(["devices"]),
    ]);
    if (place.cursor !== pages.query.cursor || search !== query.search) return;

    const total = !kind && !search && status.states[state];
    update(filters, stateFilters(status.states, query));
    update(devices, devicesCard(pool.devices));
    if (page.jobs.length === 0 && !place.cursor) update(list, nothingHere(query));
    else
      update(
        list,
        jobTable(page.jobs, picks, status.owner),
        pages.footer(page.jobs.length, page.next, total),
      );
  }

  const tools = [searchBox(query, () => pages.restart()), kindFilter(await getKinds(), query), picks.button];
  await refresh();
  root.append(
    heading("Jobs"),
    filters,
    devices,
    card(`${capitalized(query.state ?? "all")} jobs`, tools, list),
  );
  await poll(refresh);
}
