// How long a running job has run, and how long it may yet.

import { formatDuration } from "../core/format.js";

// Before both of these the pace is mostly that of starting up.
const LEAST_SECONDS = 2;
const LEAST_PROGRESS = 0.01;

const readings = new Map();

/** The daemon's count moves only when the job reports, so the time since this page saw it move is added. */
function secondsRun({ id, stats }) {
  if (readings.get(id)?.seconds !== stats.run_seconds)
    readings.set(id, { seconds: stats.run_seconds, seenAt: performance.now() });
  return stats.run_seconds + (performance.now() - readings.get(id).seenAt) / 1000;
}

const roughly = (seconds) => (seconds < 59 ? `${Math.ceil(seconds)} s` : formatDuration(Math.max(seconds, 60)));

/** The estimate takes the rest to go at the pace so far. */
export function timingOf(job) {
  const seconds = secondsRun(job);
  const canEstimate = seconds >= LEAST_SECONDS && job.progress >= LEAST_PROGRESS && job.progress < 1;
  const left = canEstimate ? `, about ${roughly((seconds * (1 - job.progress)) / job.progress)} left` : "";

  return `${roughly(seconds)} so far${left}`;
}
