"""Each kind, from its example to its plots, and what those plots show."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import throng
from support.daemon import ROOT
from support.samples import quick_job, stressed_job

# Between them, a kind's examples here call for every chart that it declares.
EXAMPLES = {
    "economy": ["life-cycle", "hank", "tax-reform", "paper"],
    "basket": ["desk"],
    "annuity": ["tail", "quarter-end"],
    "traffic": ["town"],
    "program": ["traffic"],
}


@pytest.fixture
def result_of(client, dashboard):
    """Opens the job of an example, which is run unless an earlier test has run it."""

    def opened(example):
        path = ROOT / f"examples/{example}.json"
        name = json.loads(path.read_text())["name"]
        job = next((job for job in client.jobs() if job.info["name"] == name), None) or client.submit(path)
        dashboard.open(f"jobs/{job.id}")
        return job.result()

    return opened


def submit_example(dashboard, example):
    dashboard.follow("New job")
    dashboard.follow(json.loads((ROOT / f"examples/{example}.json").read_text())["name"])
    dashboard.press("Submit")
    dashboard.await_state("Succeeded")
    expect(dashboard.card("Summary")).to_be_visible()


def drawn_titles(dashboard):
    cards = dashboard.page.locator(".plots > .card").all()
    for card in cards:
        expect(card.locator("canvas[aria-label]")).to_be_visible()
        if card.locator(".picture").count():
            assert dashboard.picture(card)[..., 3].any()
        else:
            assert all(dataset["data"] for dataset in dashboard.chart(card)["datasets"])
    return {card.get_attribute("aria-label") for card in cards}


@pytest.mark.parametrize("kind", EXAMPLES)
def test_a_kind_is_submitted_plotted_and_downloads(dashboard, client, kind):
    drawn = set()
    dashboard.open("")
    for example in EXAMPLES[kind]:
        submit_example(dashboard, f"{kind}/{example}")
        drawn |= drawn_titles(dashboard)
    job = client.job(dashboard.shown_id())
    charts = client.kinds()[kind]["plots"]["charts"]
    code = {chart["title"] for chart in charts if chart["type"] == "code"}

    assert drawn >= {chart["title"] for chart in charts if "title" in chart} - code
    assert not drawn & code
    dashboard.follow("Details")
    for title in code:
        expect(dashboard.card(title)).to_contain_text("kernel void")

    dashboard.follow("Data")
    saved = pd.read_csv(io.StringIO(dashboard.download("CSV")))
    pd.testing.assert_frame_equal(saved, job.result().series(job.result().series_names[0]), check_dtype=False)


def test_every_kind_is_tested_and_the_page_names_none(client):
    sources = "\n".join(path.read_text() for path in (ROOT / "clients/web").rglob("*.js"))

    assert set(EXAMPLES) == set(client.kinds())
    assert re.findall("|".join(rf"\b{kind}\b" for kind in EXAMPLES), sources) == []


def columns(points, *names):
    return [np.array([point[name] for point in points]) for name in names]


def test_the_distribution_plots_agree_with_the_summary(dashboard, result_of):
    distribution = result_of("economy/tax-reform").summary["distribution"]
    people, wealth = columns(dashboard.points("Lorenz curve"), "x", "y")
    middles, shares = columns(dashboard.points("Wealth distribution"), "x", "y")

    assert 1 - 2 * np.trapezoid(wealth, people) == pytest.approx(distribution["asset_gini"], abs=1e-4)
    assert shares.sum() == pytest.approx(0.999, abs=1e-3)
    assert middles @ shares == pytest.approx(distribution["asset_mean"], rel=0.02)


def test_a_policy_follows_its_controls(dashboard, result_of):
    wanted = result_of("economy/paper").series("policy").query("macro_state == 1 and income_state == 0")
    card = dashboard.card("Policy functions")
    card.get_by_label("Macro state").select_option("1")
    card.get_by_label("Show").select_option("Savings")

    expect(card.get_by_role("img", name="Savings by Assets")).to_be_visible()
    drawn = [point["y"] for point in dashboard.points("Policy functions")]
    assert len(drawn) > 100
    assert drawn == wanted["savings"].tolist()[: len(drawn)]


def test_a_smile_is_drawn_through_its_quotes(dashboard, result_of):
    wanted = result_of("basket/desk").series("quotes").query("time == 0.25")
    card = dashboard.card("Smiles")
    card.get_by_label("Time").select_option("0.25")
    drawn = {dataset["label"]: dataset["data"] for dataset in dashboard.chart(card)["datasets"]}

    for column in ("quoted", "fitted"):
        strikes, volatilities = columns(drawn[column.title()], "x", "y")
        assert strikes.tolist() == wanted["strike"].tolist()
        assert volatilities.tolist() == wanted[column].tolist()


def test_a_ragged_grid_has_an_axis_over_all_its_columns(dashboard, result_of):
    strikes = result_of("basket/desk").series("quotes")["strike"]
    card = dashboard.card("Vega by node")
    dashboard.chart(card)
    ends = card.locator("canvas").evaluate(
        "(c) => ['min', 'max'].map((end) => Chart.getChart(c).scales.x[end])"
    )

    assert ends == [0, strikes.nunique() - 1]


def test_greeks_are_drawn_with_their_errors(dashboard, result_of):
    summary = result_of("basket/desk").summary
    deltas, errors = columns(dashboard.points("Deltas"), "y", "error")
    (vegas,) = columns(dashboard.points("Vega by node"), "value")

    assert (deltas.tolist(), errors.tolist()) == (summary["delta"], summary["delta_stderr"])
    assert vegas.sum() == pytest.approx(summary["vega"][0])
    expect(dashboard.card("Summary")).to_contain_text(
        f"{summary['price']:,.1f} ± {summary['price_stderr']:.1f}"
    )


def test_scenarios_are_binned_as_numpy_bins_them(dashboard, result_of):
    values = result_of("annuity/tail").series("scenarios")["pv_net"]
    (shares,) = columns(dashboard.points("Scenario distribution"), "y")
    assert shares == pytest.approx(np.histogram(values, len(shares))[0] / len(values))


def test_convergence_shows_the_last_solve_of_each_stage_that_converges(dashboard, result_of):
    log = result_of("economy/tax-reform").job.log().query("stage == 'policy'")
    solves = [solve for _, solve in log.groupby((log["iteration"].diff() <= 0).cumsum())]
    number, last = [(number, solve) for number, solve in enumerate(solves, 1) if len(solve) > 1][-1]
    card = dashboard.card("Convergence")
    # The page polls the log apart from the job, so its last entries may come after the result.
    expect(card).to_contain_text("Largest excess saving on the path")
    convergence = dashboard.chart(card)

    assert number > 1
    assert convergence["scale"] == "logarithmic"
    assert [point["y"] for point in convergence["datasets"][0]["data"]] == last["residual"].tolist()

    assert len(result_of("traffic/town").job.log()) > 1
    expect(dashboard.card("Summary")).to_contain_text("car_miles")
    expect(card).to_be_hidden()


def test_a_transition_shows_its_starting_level(dashboard, result_of):
    summary = result_of("economy/tax-reform").summary
    _, level = dashboard.chart(dashboard.card("Transition"))["datasets"]

    assert {point["y"] for point in level["data"]} == {summary["interest_rate"]}


def test_the_fair_fee_is_a_headline(dashboard, client):
    spec = throng.load(ROOT / "examples/annuity/fair-fee.json")
    spec["params"]["scenarios"]["count"] = 2000
    result = client.run(spec)
    dashboard.page.goto(result.job.url)
    shown = dashboard.page.locator(".tile", has_text="Fair fee").locator("dd").text_content()

    assert float(shown.partition("%")[0]) == pytest.approx(
        100 * result.series("plans")["fair_fee"][0], abs=0.006
    )


def test_six_jobs_share_their_axes(dashboard, client):
    jobs = client.submit_sweep(quick_job(), {"risk_aversion": [1, 2, 3, 4, 5, 6]}).wait().jobs()
    dashboard.open(
        "compare?" + "&".join(f"{side}={job.id[:8]}" for side, job in zip("abcdef", jobs, strict=True))
    )
    curves = dashboard.chart(dashboard.card("Policy functions"))["datasets"]

    assert [curve["label"][0] for curve in curves] == list("ABCDEF")
    for curve, job in zip(curves, jobs, strict=True):
        wanted = job.result().series("policy").query("income_state == 0")["consumption"].tolist()
        assert len(curve["data"]) > 1
        assert [point["y"] for point in curve["data"]] == wanted[: len(curve["data"])]


def test_a_bar_keeps_the_end_of_its_name(dashboard, client):
    dashboard.open(f"jobs/{client.run(stressed_job()).job_id}")

    names = dashboard.chart(dashboard.card("Stresses"))["ticks"]
    assert names == ["Interest rates +100bp", "Interest ra…llel, +10bp"]
