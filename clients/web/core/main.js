// The frame around the pages, and the choice of a page from the address.

import { showCompare } from "../pages/compare.js";
import { showEditor } from "../pages/editor.js";
import { showExamples } from "../pages/examples.js";
import { showJob } from "../pages/job.js";
import { showJobs } from "../pages/jobs.js";
import { showReference } from "../pages/reference.js";
import { showSignIn } from "../pages/sign_in.js";
import { showSweep } from "../pages/sweep.js";
import { showSweeps } from "../pages/sweeps.js";
import { icon } from "../parts/icons.js";
import { button, emptyState, linkButton } from "../parts/widgets.js";
import { closeFigures } from "../plots/figure.js";
import { Problem, connection, get, leavePage, token } from "./api.js";
import { fill, h } from "./dom.js";
import { capitalized } from "./format.js";
import { startTheme } from "./theme.js";

// A page is a function of its root element and the address's {id, query}. It may run until it is left.
const PAGES = {
  jobs: showJobs,
  "jobs/ID": showJob,
  new: showExamples,
  edit: showEditor,
  sweeps: showSweeps,
  "sweeps/ID": showSweep,
  compare: showCompare,
  api: showReference,
  "sign-in": showSignIn,
};

const main = document.getElementById("page");

function readAddress() {
  const address = new URL(`address:/${location.hash.replace(/^#\/?/, "")}`);
  const [, section, id] = address.pathname.split("/");
  return { section: section || "jobs", id, query: Object.fromEntries(address.searchParams) };
}

function showMissing() {
  throw new Problem(404, "there is no such page");
}

function showFailure(root, error) {
  document.title = "Throng";
  const title = error.status === 404 ? "Not found" : "This page could not be shown";
  fill(root, emptyState(title, capitalized(error.message), linkButton("Back to the jobs", "#/jobs")));
  if (!(error instanceof Problem)) throw error;
}

function open(page, address) {
  const root = h("div.page");

  leavePage();
  closeFigures();
  fill(main, root);
  document.body.classList.toggle("signing-in", page === showSignIn);
  if (page !== showSignIn) showAccount();
  (async () => page(root, address))().catch((error) => showFailure(root, error));
}

function route() {
  const address = readAddress();
  const name = address.id ? `${address.section}/ID` : address.section;

  for (const link of document.querySelectorAll("[data-section]")) {
    link.ariaCurrent = link.dataset.section === address.section ? "page" : null;
  }
  open(Object.hasOwn(PAGES, name) ? PAGES[name] : showMissing, address);
}

function signOut() {
  token.clear();
  sessionStorage.clear();
  location.reload();
}

async function showAccount() {
  const account = document.getElementById("account");
  if (!token.get() || account.hasChildNodes()) return;

  const { owner, admin } = await get(["status"]);
  fill(account, h("span.muted", owner, admin && " (admin)"), button("Sign out", signOut, { style: "quiet" }));
}

connection.addEventListener("offline", () => (document.getElementById("offline").hidden = false));
connection.addEventListener("online", () => (document.getElementById("offline").hidden = true));
connection.addEventListener("unauthorized", () => {
  token.clear();
  fill(document.getElementById("account"));
  open(showSignIn, { query: {} });
});
document.getElementById("skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", () => {
  route();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});

fill(document.getElementById("theme"), icon("theme"));
startTheme(document.getElementById("theme"));
route();
