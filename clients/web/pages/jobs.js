// The queue: jobs a page at a time, newest first, and the devices that run them.

import { get, poll } from "../core/api.js";
import { getKinds } from "../core/catalog.js";
import { h, update } from "../core/dom.js";
import { NOTHING, capitalized, formatDuration, formatNumber, titleOf } from "../core/format.js";
import { Picks, cancelButton } from "../parts/actions.js";
import { devicesCard } from "../parts/devices.js";
import { CursorPages, table } from "../parts/table.js";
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

const PAGE_JOBS = 25;

function nameCell(job, showsOwner) {
  const facts = [job.id.slice(0, 8), job.sweep && "in a sweep", showsOwner && job.owner].filter(Boolean);
  return [
    h("a.row-title", { href: pageUrl(`jobs/${job.id}`) }, titleOf(job)),
    h("div.row-facts", facts.join(" · ")),
  ];
}

function timeCell(job) {
  if (job.state === "running") return progressBar(job.progress, `Progress of ${titleOf(job)}`);
  return job.started_at ? formatDuration(job.stats.run_seconds) : NOTHING;
}

function jobTable(jobs, picks, caller) {
  const columns = [
    picks.column((job) => job.id),
    { title: "Job", style: "main", cell: (job) => nameCell(job, job.owner !== caller) },
    { title: "Kind", style: "kind-name", cell: (job) => capitalized(job.kind) },
    { title: "State", cell: (job) => badge(job.state) },
    { title: "Run time", style: "run-time", cell: timeCell },
    { title: "Submitted", style: "plain", cell: (job) => age(job.created_at) },
    {
      title: h("span.unseen", "Actions"),
      style: "tight",
      cell: (job) => !job.finished_at && cancelButton("job", job, "small quiet square"),
    },
  ];
  return table(columns, jobs, (job) => job.id);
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
  if (query.state || query.kind) return emptyState("No jobs match", "Try another state or kind.");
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

export async function showJobs(root, { query }) {
  const filters = h("nav.tiles.filters", { "aria-label": "Filter by state" });
  const [devices, list] = [h("div"), h("div")];
  const picks = new Picks();
  const pages = new CursorPages(PAGE_JOBS, refresh);

  async function refresh() {
    const place = pages.query;
    const [page, status, pool] = await Promise.all([
      get(["jobs"], { state: query.state, kind: query.kind, ...place }),
      get(["status"]),
      get(["devices"]),
    ]);
    if (place.cursor !== pages.query.cursor) return;

    const total = !query.kind && (status.states[query.state] ?? totalOf(status.states));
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

  const tools = [kindFilter(await getKinds(), query), picks.button];
  await refresh();
  root.append(
    heading("Jobs"),
    filters,
    devices,
    card(`${capitalized(query.state ?? "all")} jobs`, tools, list),
  );
  await poll(refresh);
}
