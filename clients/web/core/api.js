// Requests to the daemon.
//
// A read outlasts a restart: it is repeated until the daemon answers. A request whose page has been left, or
// that needs a sign-in, never settles, so the code that awaits it just stops.

import { parseExactly } from "./json.js";

const RETRY_MILLISECONDS = 1000;
const GATEWAY_STATUSES = [502, 503, 504];
const never = () => new Promise(() => {});

/** Sends "online", "offline" and "unauthorized". */
export const connection = new EventTarget();

let visit = new AbortController();

/** A refusal by the daemon, or with status 0, no answer. */
export class Problem extends Error {
  constructor(status, detail, faults = [{ detail }]) {
    super(detail);
    this.status = status;
    this.faults = faults;
  }
}

export const token = {
  get: () => sessionStorage.getItem("token") ?? localStorage.getItem("token"),
  set(value, remember) {
    token.clear();
    (remember ? localStorage : sessionStorage).setItem("token", value);
  },
  clear() {
    sessionStorage.removeItem("token");
    localStorage.removeItem("token");
  },
};

/** Drops the reads and polls of the page that is being left. */
export function leavePage() {
  visit.abort();
  visit = new AbortController();
}

/** The text of a query, with its "?"; what is null or empty is left out. */
export function queryText(query = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/** Relative, so that the dashboard works under a proxy's prefix. */
export const apiUrl = (parts, query) => `v1/${parts.map(encodeURIComponent).join("/")}${queryText(query)}`;

async function problemOf(response) {
  if (response.headers.get("Content-Type") !== "application/problem+json") {
    return new Problem(response.status, `The answer was ${response.status} ${response.statusText}.`);
  }
  const problem = await response.json();
  return new Problem(response.status, problem.detail, problem.errors);
}

/** One try, which gives what `read` makes of the response. */
export async function attempt(url, options, read, bearer = token.get()) {
  const headers = { ...options.headers, ...(bearer && { Authorization: `Bearer ${bearer}` }) };

  try {
    const response = await fetch(url, { ...options, headers });
    if (!response.ok) throw await problemOf(response);
    return await read(response);
  } catch (error) {
    throw error instanceof TypeError ? new Problem(0, "The daemon did not answer. Try again.") : error;
  }
}

async function signedAttempt(url, options, read) {
  try {
    return await attempt(url, options, read);
  } catch (error) {
    if (error.status === 401) connection.dispatchEvent(new Event("unauthorized"));
    else if (!options.signal?.aborted) throw error;
    return never();
  }
}

function pause(milliseconds, signal) {
  return new Promise((resolve) => setTimeout(() => signal.aborted || resolve(), milliseconds));
}

async function persist(url, read) {
  const { signal } = visit;

  for (;;) {
    try {
      const answer = await signedAttempt(url, { signal }, read);
      connection.dispatchEvent(new Event("online"));
      return signal.aborted ? never() : answer;
    } catch (error) {
      const isOffline = error.status === 0 || GATEWAY_STATUSES.includes(error.status);
      connection.dispatchEvent(new Event(isOffline ? "offline" : "online"));
      if (!isOffline) throw error;
    }
    await pause(RETRY_MILLISECONDS, signal);
  }
}

export const get = (parts, query) => persist(apiUrl(parts, query), (response) => response.json());

/** For an answer with a spec, whose 64-bit integers must survive. */
export function getExactly(parts, query) {
  return persist(apiUrl(parts, query), async (response) => parseExactly(await response.text()));
}

export function send(method, parts, body, headers) {
  const read = (response) => (response.status === 204 ? null : response.json());
  return signedAttempt(apiUrl(parts), { method, body, headers }, read);
}

export const getBlob = (url) => signedAttempt(url, {}, (response) => response.blob());

/** Runs `step` again and again until it returns false or the page is left, and rests in a hidden tab. */
export async function poll(step, milliseconds = 1000) {
  const { signal } = visit;

  while ((await step()) !== false) {
    do await pause(milliseconds, signal);
    while (document.hidden);
  }
}
