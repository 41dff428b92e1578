"""The dashboard as a whole: live jobs, users' text, restarts, signing in, size and the keyboard."""

import itertools
import re
import signal
import subprocess

import httpx
import pytest
from playwright.sync_api import expect

import throng
from support.daemon import BINARY, Daemon
from support.samples import endless_job, program_job, quick_job, ratio_job

MARKUP = "<img src=x onerror=alert(1)>"

# Logs a falling residual for as long as it is left to run.
ENDLESS_SEARCH = """
turn = 0
while true
  turn += 1
  progress(:search, turn / 200_000, 1.0 / turn) if turn % 200_000 == 0
end
"""


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError("the keyboard does not reach it")


def test_a_running_job_is_plotted_as_it_goes_and_cancelled(dashboard, client):
    job = client.submit(program_job(ENDLESS_SEARCH))
    dashboard.open(f"jobs/{job.id}")
    canvas = dashboard.card("Progress").get_by_role("img")

    expect(canvas).not_to_have_attribute("aria-label", canvas.get_attribute("aria-label"))
    dashboard.await_state("Running")
    expect(dashboard.page.locator(".running")).to_contain_text("s so far")
    dashboard.press("Cancel")
    dashboard.press("Keep it")
    assert job.refresh().state == "running"
    dashboard.press("Cancel")
    dashboard.press("Cancel job")
    dashboard.await_state("Cancelled")

    dashboard.press("Delete")
    dashboard.press("Delete job")
    expect(dashboard.page.get_by_role("heading", level=1)).to_have_text("Jobs")
    assert job.id not in [listed.id for listed in client.jobs()]


def test_the_queue_is_filtered_and_worked_by_keyboard(dashboard, client):
    running = client.submit(endless_job("the long one"))
    page = dashboard.open("jobs")
    cancel = page.get_by_role("row", name="the long one").get_by_role("button", name="Cancel")
    expect(dashboard.card("Devices")).to_contain_text("Busy")
    tab_to(page, cancel)

    # The focus stays where it is while the list changes around it.
    client.submit(program_job("output(:a, 1)") | {"name": "the next one"})
    expect(page.get_by_role("row", name="the next one")).to_contain_text("Queued")
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_role("button", name="Cancel job"))
    page.keyboard.press("Enter")
    assert running.wait().state == "cancelled"

    dashboard.follow("Cancelled")
    expect(page.locator(".row-title")).to_have_text(["the long one"])
    page.get_by_label("Kind").select_option("Program")
    expect(page.get_by_text("No jobs match")).to_be_visible()


def test_users_text_stays_text(dashboard, client):
    job = client.submit(program_job(f'puts("{MARKUP}")\nraise "{MARKUP}"') | {"name": MARKUP}).wait()
    sweep = client.submit_sweep(quick_job(MARKUP), cases={MARKUP: {}}).wait()
    other = sweep.jobs()[0]
    mentions = {
        f"jobs/{job.id}": 3,
        f"jobs/{job.id}?tab=details": 4,
        "jobs": 2,
        f"sweeps/{sweep.id}": 2,
        "sweeps": 1,
        "new": 2,
        f"compare?a={job.id}&b={other.id}": 7,
    }
    for path, count in mentions.items():
        page = dashboard.open(path)
        expect(page.locator("main").get_by_text(MARKUP)).to_have_count(count)
        expect(page.locator("main img")).to_have_count(0)


def test_the_snippets_submit_the_same_job(dashboard, client):
    job = client.submit(quick_job('it\'s `true` "null" $HOME \\\nSPEC\n') | {"timeout_seconds": None})
    dashboard.open(f"jobs/{job.id}?tab=details")
    command, script = (
        dashboard.card(f"The same job {way}").locator("pre").text_content()
        for way in ("with curl", "in Python")
    )
    subprocess.run(["sh", "-c", command], check=True, capture_output=True)
    exec(script, {})
    *again, original = itertools.islice(client.jobs(), 3)

    assert original.id == job.id
    assert [copy.spec for copy in again] == [job.spec] * 2


def test_jobs_are_searched_and_a_sweep_is_one_row(dashboard, client):
    needle = client.submit(quick_job("A needle"))
    sweep = client.submit_sweep(quick_job("Hay"), {"seed": [1, 2, 3]}).wait()
    page = dashboard.open("jobs")
    titles = page.locator(".row-title")

    expect(page.get_by_role("row", name="Hay")).to_contain_text("a sweep of 3 jobs: 3 succeeded")
    expect(titles.first).to_have_attribute("href", f"#/sweeps/{sweep.id}")
    page.get_by_label("Search").press_sequentially("NEED")
    expect(titles).to_have_text(["A needle"])
    page.get_by_label("Search").fill(sweep.id[:8])
    page.reload()
    expect(titles).to_have_text(["Hay"] * 3)
    expect(dashboard.open(f"jobs/{needle.id[:8]}").get_by_role("heading", level=1)).to_have_text("A needle")


def test_a_running_job_says_how_long_it_has_left(dashboard, client):
    links = [{"from_node_id": "a", "to_node_id": "b", "length": 1, "directed": False}]
    job = client.submit({"kind": "traffic", "params": {"links": links, "ticks": 5e6, "record_every": 1000}})

    expect(dashboard.open(f"jobs/{job.id}").locator(".running")).to_contain_text(
        re.compile(r"so far, about .* left")
    )


def test_a_private_daemons_job_opens_signed_in(dashboard):
    with throng.local(binary=BINARY) as private:
        dashboard.page.goto(private.submit(quick_job("mine")).url)
        expect(dashboard.page.get_by_role("heading", level=1)).to_have_text("mine")
        assert "token" not in dashboard.page.url
        dashboard.page.close()


def test_a_warning_stands_above_every_tab_and_in_a_comparison(dashboard, client):
    flawed, sound = (client.submit(ratio_job(divisor)).wait() for divisor in (0, 1))
    notices = dashboard.page.locator(".notice")

    for path in (f"jobs/{flawed.id}", f"jobs/{flawed.id}?tab=data", f"compare?a={sound.id}&b={flawed.id}"):
        dashboard.open("jobs")
        expect(notices).to_have_count(0)
        dashboard.open(path)
        expect(notices).to_contain_text("The column ratio of ratios is blank")
    dashboard.open(f"jobs/{sound.id}")
    expect(dashboard.card("Summary")).to_contain_text("divisor")
    expect(notices).to_have_count(0)


def test_a_sweep_warns_of_a_row_on_a_later_page(dashboard, client):
    sweep = client.submit_sweep(ratio_job(1), {"/params/inputs/divisor": range(30, -1, -1)}).wait()
    page = dashboard.open(f"sweeps/{sweep.id}")

    expect(page.locator(".notice")).to_contain_text("In 1 job: The column ratio")
    dashboard.press("Next")
    expect(page.locator("tbody tr").last).to_contain_text("The column ratio")


def test_the_page_survives_a_restart(dashboard, daemon, client):
    dashboard.foresee("net::ERR_")
    blocker = client.submit(endless_job())
    page = dashboard.open(f"jobs/{client.submit(quick_job()).id}")
    dashboard.await_state("Queued")

    daemon.stop(signal.SIGKILL)
    expect(page.get_by_text("The daemon is not answering")).to_be_visible()
    daemon.start()
    blocker.cancel()

    assert dashboard.points("Policy functions")
    expect(page.get_by_text("The daemon is not answering")).to_be_hidden()


def test_signing_in_and_out(dashboard, tmp_path):
    dashboard.foresee("401")
    (tmp_path / "tokens").write_text("a-secret-of-some-length risk\n")
    with Daemon(tmp_path, "--token-file", tmp_path / "tokens") as guarded:
        dashboard.url = guarded.url
        job = throng.Client(guarded.url, "a-secret-of-some-length").submit(quick_job("private"))
        page = dashboard.open(f"jobs/{job.id}?tab=data")

        page.get_by_label("Token").fill("wrong")
        dashboard.press("Sign in")
        expect(page.get_by_text("not one of this daemon's tokens")).to_be_visible()
        page.keyboard.type(" a-secret-of-some-length \n")
        expect(page.get_by_role("heading", level=1)).to_have_text("private")
        expect(page.get_by_role("banner")).to_contain_text("risk")
        assert dashboard.download("log.csv").startswith("seq,time")

        dashboard.press("Sign out")
        expect(page.get_by_label("Token")).to_be_visible()
        dashboard.open("sign-in?token=a-secret-of-some-length")
        expect(page.get_by_role("link", name="private")).to_be_visible()
        assert "a-secret-of-some-length" not in page.url
        page.close()


def test_the_reference_has_every_route(dashboard, daemon):
    paths = httpx.get(f"{daemon.url}/v1/openapi.json", trust_env=False).json()["paths"]
    page = dashboard.open("api")

    expect(page.locator(".method")).to_have_count(sum(len(methods) for methods in paths.values()))
    page.get_by_text("Read a series").click()
    expect(page.get_by_role("row", name="points (query)")).to_contain_text("2 to 1,000,000")


def test_a_wrong_address_says_so(dashboard):
    dashboard.foresee("404")
    expect(dashboard.open("jobs/absent").locator("main")).to_contain_text("There is no job absent")
    expect(dashboard.open("nowhere").locator("main")).to_contain_text("There is no such page")


@pytest.mark.parametrize("width", [390, 768])
def test_a_small_screen_in_the_dark_needs_no_sideways_scrolling(dashboard, client, width):
    job = client.submit(quick_job("W" * 200)).wait()
    page = dashboard.page
    page.set_viewport_size({"width": width, "height": 1024})
    page.emulate_media(color_scheme="dark")
    last_cards = {
        f"jobs/{job.id}": "Summary",
        f"jobs/{job.id}?tab=data": "Files",
        f"compare?a={job.id}&b={job.id}": "Summaries",
        f"edit?from={job.id}": "Sweep",
        f"jobs/{job.id}?tab=details": "Run",
        "edit?kind=annuity": "Sweep",
        "new": "Copy a recent job",
        "sweeps": "All sweeps",
        "jobs": "Devices",
    }
    for path, title in last_cards.items():
        dashboard.open(path)
        expect(dashboard.card(title)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path

    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    dashboard.press("Switch between light and dark")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")
