"""Long series and long queues, of which neither the browser nor the daemon may hold the whole."""

import sqlite3
from contextlib import closing

import numpy as np
from playwright.sync_api import expect

from support.samples import program_job, quick_job

WAVE = """
ticks = (0...1_000_000).map { |tick| tick }
record(:wave, tick: ticks, height: ticks.map { |tick| tick == 654_321 ? 7.0 : Math.sin(tick / 9000.0) })
"""
ANSWER_SIZES = """performance.getEntriesByType("resource").filter(entry => entry.name.includes("/v1/jobs"))
    .map(entry => entry.decodedBodySize)"""

# The series is 18 MB as it is stored, and the jobs are more. SQLite's own caches take some of this.
MOST_GROWTH = 12 << 20


def restart(daemon, dashboard):
    """Gives the peak memory of a fresh daemon that has served the page once."""
    daemon.start()
    expect(dashboard.open("api").get_by_role("heading", level=1)).to_be_visible()
    return daemon.peak_bytes()


def test_a_million_rows_are_plotted_with_their_spike(dashboard, daemon, client):
    job = client.submit(program_job(WAVE)).wait()
    daemon.stop()
    before = restart(daemon, dashboard)
    page = dashboard.open(f"jobs/{job.id}")
    points = dashboard.points("Wave")

    assert {"x": 654_321, "y": 7} in points
    assert (points[0]["x"], points[-1]["x"]) == (0, 999_999)
    dashboard.follow("Data")
    dashboard.press("Next")
    expect(page.get_by_text("Rows 16\N{EN DASH}30 of 1,000,000")).to_be_visible()
    assert 0 < sum(page.evaluate(ANSWER_SIZES)) < 300_000
    assert daemon.peak_bytes() - before < MOST_GROWTH


def copy_job(database, job_id, copies):
    """Submitting so many would take most of a minute. The copies are named 1, 2, ..."""
    with closing(sqlite3.connect(database)) as store, store:
        own = {"number", "id", "name", "idempotency_key"}
        shared = ", ".join(row[1] for row in store.execute("PRAGMA table_info(jobs)") if row[1] not in own)
        store.execute(
            "WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ?)"
            f" INSERT INTO jobs (id, name, {shared}) SELECT 'copy' || n, n, {shared}"
            " FROM copies, jobs WHERE id = ?",
            (copies, job_id),
        )

    # Plain SQLite leaves the pages' old checksums. Zeros in their place stand for none.
    pages = np.memmap(database, np.uint64).reshape(-1, 4096 // 8)
    pages[:, -1] = 0
    pages.flush()


def test_a_hundred_thousand_jobs_are_paged(dashboard, daemon, client):
    job = client.submit(quick_job()).wait()
    total = 100_000 + len(list(client.jobs()))
    daemon.stop()
    copy_job(daemon.data / "throng.db", job.id, 100_000)
    before = restart(daemon, dashboard)
    page = dashboard.open("jobs?state=succeeded")

    for button, first in [("Older", 100_000), ("Older", 99_975), ("Newer", 99_950), ("Newer", 99_975)]:
        expect(page.locator(".row-title")).to_have_text([str(first - row) for row in range(25)])
        dashboard.press(button)
    expect(page.get_by_text(f"1\N{EN DASH}25 of {total:,}")).to_be_visible()
    assert max(page.evaluate(ANSWER_SIZES)) < 30_000
    assert daemon.peak_bytes() - before < MOST_GROWTH
