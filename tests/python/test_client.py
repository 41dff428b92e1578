"""The Python client against a real daemon: specs, jobs, results and sweeps."""

import datetime
import json
import math
import random
import zipfile
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

import throng
from support.daemon import ROOT
from support.samples import endless_job, option_job, program_job, quick_job
from support.workbook import write_workbook
from throng.specs import frame_to_csv

ECHO = """
rows = table(:rows, x: Float)
record(:rows, x: rows.map { |row| row.x })
"""


def black_scholes(strike):
    """A one-year call on a share at 100, with volatility 0.2 and no interest."""
    d = math.log(100 / strike) / 0.2 + 0.1
    return 100 * NormalDist().cdf(d) - strike * NormalDist().cdf(d - 0.2)


def test_a_dict_runs_to_a_summary_and_frames(client):
    result = client.run(option_job(paths=np.int64(65536)))
    instruments = result.series("instruments")

    assert result.summary["price"] == pytest.approx(
        black_scholes(100), abs=4 * result.summary["price_stderr"]
    )
    assert list(instruments.columns) == ["name", "price", "stderr"]
    assert instruments["price"][0] == result.summary["price"]
    with pytest.raises(KeyError, match="greeks"):
        result.series("greek")


def test_a_spec_file_finds_its_tables_from_any_folder(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables = client.validate(ROOT / "examples/annuity/tail.json")["tables"]
    assert {table["pointer"]: table["rows"] for table in tables}["/params/policies"] == 150


def test_a_sheet_stands_beside_its_path(client, tmp_path):
    write_workbook(tmp_path / "book.xlsx", first=[["x"], [1]], second=[["x"], [2], [3]])
    spec = program_job(ECHO, tables={"rows": {"path": "book.xlsx", "sheet": "second"}})
    (tmp_path / "spec.json").write_text(json.dumps(spec))

    assert client.run(tmp_path / "spec.json").series("rows")["x"].tolist() == [2, 3]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_spec_file_is_read_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "spec.json").write_text('{"name": "Zoë",\r\n "table": {"path": "a.csv"}}\r\n', encoding)
    assert throng.load(tmp_path / "spec.json") == {"name": "Zoë", "table": tmp_path / "a.csv"}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"kind": 1,\n "kind": 2}', "twice"),
        ('{"kind":\n economy}', "line 2, column 2"),
        ("[]", "one object"),
    ],
)
def test_a_bad_spec_file_says_why(tmp_path, text, complaint):
    (tmp_path / "spec.json").write_text(text)
    with pytest.raises(throng.SpecError, match=complaint):
        throng.load(tmp_path / "spec.json")


def test_any_floats_survive_a_round_trip_through_frames(client, monkeypatch):
    monkeypatch.setattr("throng.series.PAGE_CELLS", 300)
    draws = random.Random(1)
    values = [draws.uniform(-1, 1) * 10 ** draws.randint(-30, 30) for _ in range(1000)] + [1.234, 1000.0]
    frame = pd.DataFrame({"x": values})
    result = client.run(program_job(ECHO, tables={"rows": frame}))
    thinned = result.series("rows", points=20)["x"]

    pd.testing.assert_frame_equal(result.series("rows"), frame, check_exact=True)
    assert len(thinned) <= 20
    assert (thinned.min(), thinned.max()) == (min(values), max(values))


@pytest.mark.parametrize(
    ("frame", "text"),
    [
        (pd.DataFrame({"a": [1, 2]}), "a\n1\n2\n"),
        (pd.DataFrame({"a": [1, 2, 3]}).query("a > 2"), "a\n3\n"),
        (pd.DataFrame({"age": [65], "rate": [0.1]}).set_index("age"), "age,rate\n65,0.1\n"),
        (pd.DataFrame([[1]], index=["A"], columns=["A"]), "label,A\nA,1\n"),
        (pd.DataFrame([[0.2, 0.3]], index=[2], columns=[90, 110]), "label,90,110\n2,0.2,0.3\n"),
        (pd.DataFrame(np.array([[0.5, 0.25]])), "0.5,0.25\n"),
    ],
)
def test_only_labels_that_say_something_are_uploaded(frame, text):
    assert frame_to_csv(frame).decode() == text.replace("\n", "\r\n")


def test_a_carriage_return_in_a_cell_does_not_end_its_row(client):
    frame = pd.DataFrame({"note": ["a\rb", "c"], "x": [1.5, 2.5]})
    assert client.run(program_job(ECHO, tables={"rows": frame})).series("rows")["x"].tolist() == [1.5, 2.5]


@pytest.mark.parametrize("page_cells", [1, 2, 100])
def test_a_blank_does_not_round_the_long_integers_beside_it(client, monkeypatch, page_cells):
    monkeypatch.setattr("throng.series.PAGE_CELLS", page_cells)
    long = 2**62 + 1
    source = f"""
    record(:ids, id: {long})
    record(:ids, id: nil)
    record(:ids, id: 7)
    output(:id, {long} * (1 / input(:divisor, Integer)))
    """
    sweep = client.submit_sweep(program_job(source), {"inputs.divisor": [1, 0]}).wait()

    assert sweep.table()["outputs.id"].dropna().tolist() == [long]
    assert sweep.jobs()[0].result().series("ids")["id"].dropna().tolist() == [long, 7]
    sweep.delete()


def test_a_surface_as_a_frame_is_the_same_as_its_rows(client):
    nodes = [(1, 90, 0.3), (1, 110, 0.2), (2, 90, 0.25), (2, 110, 0.15)]
    rows = pd.DataFrame(nodes, columns=["time", "spot", "volatility"])
    pivoted = rows.pivot(index="time", columns="spot", values="volatility")
    forms = [rows.to_dict("records"), rows, pivoted, pivoted.rename_axis(index=None, columns=None)]
    specs = [option_job(assets=[{"spot": 100, "local_volatility": form}], paths=128) for form in forms]

    assert len({client.run(spec).summary["price"] for spec in specs}) == 1


def test_dates_paths_and_artifacts(client, tmp_path):
    (tmp_path / "plans.csv").write_text("rider;term_years;withdrawal_rate\ngmwb;10;0,1\n")
    policies = pd.DataFrame(
        {
            "id": ["=1+1"],
            "birth_date": pd.to_datetime(["1960-02-03"]),
            "issue_date": pd.to_datetime(["2020-04-05"]),
            "account_value": [1000],
        }
    )
    params = {"policies": policies, "plans": tmp_path / "plans.csv", "audit": [{"policy": "=1+1"}]}
    result = client.run({"kind": "annuity", "params": params | {"valuation_date": datetime.date(2021, 4, 5)}})
    folder = result.save(tmp_path / "out")

    assert result.series("policies").loc[0, ["id", "issue_age"]].tolist() == ["=1+1", 60]
    assert json.loads((folder / "summary.json").read_text()) == result.summary
    assert len(pd.read_csv(folder / "scenarios.csv")) == 1000
    assert zipfile.is_zipfile(folder / "audit.xlsx")
    with pytest.raises(throng.ApiError, match="no artifact"):
        result.download("absent", folder / "summary.json")
    assert json.loads((folder / "summary.json").read_text()) == result.summary


def test_a_refusal_carries_every_pointer(client):
    with pytest.raises(throng.SpecError) as refused:
        client.submit(option_job(paths=0, samplr="sobol"))
    assert {fault.pointer for fault in refused.value.faults} == {"/params/paths", "/params/samplr"}
    assert "/params/paths: must be at least 1" in str(refused.value)


def test_a_bad_cell_carries_its_row_and_column(client):
    with pytest.raises(throng.SpecError) as refused:
        client.submit(program_job(ECHO, tables={"rows": pd.DataFrame({"x": ["1", "two"]})}))
    fault = refused.value.faults[0]
    assert (fault.pointer, fault.row, fault.column) == ("/params/tables/rows", 3, "x")
    assert str(fault).count("row 3") == 1


@pytest.mark.parametrize("value", [math.nan, {"path": "absent.csv"}, object(), {0.01}])
def test_what_cannot_be_sent_is_refused_at_its_pointer(client, value):
    with pytest.raises(throng.SpecError) as refused:
        client.submit(option_job(rate=value))
    assert refused.value.pointer == "/params/rate"


def test_a_failed_job_raises_and_keeps_its_log(client):
    with pytest.raises(throng.JobFailed, match="no good") as failed:
        client.run(program_job('progress(:trying, 1, 0.5)\nraise "no good"'))
    assert failed.value.faults[0].line == 2
    assert client.job(failed.value.job_id).log()[["stage", "residual"]].values.tolist() == [["trying", 0.5]]


def test_a_running_job_is_followed_timed_out_cancelled_and_deleted(client):
    job = client.submit(endless_job())
    waiting = client.submit(quick_job())

    assert next(job.follow())["stage"] == "policy"
    assert waiting.log().empty
    with pytest.raises(TimeoutError):
        job.wait(timeout=0.1)
    assert job.state == "running"
    with pytest.raises(throng.JobCancelled):
        job.cancel().result()
    assert [entry["seq"] for entry in job.follow()] == list(job.log().index)

    job.delete()
    with pytest.raises(throng.ApiError) as missing:
        client.job(job.id)
    assert missing.value.status == 404


def test_waiting_draws_a_bar(client, capsys):
    client.submit(quick_job("savers")).wait(progress=True)
    assert "savers: 100%" in capsys.readouterr().err


def test_a_sweep_gives_one_table(client):
    strikes = np.linspace(80, 120, 105)
    sweep = client.submit_sweep(option_job(), {"/params/instruments/0/strike": strikes}).wait()
    table = client.sweep(sweep.id).table(["price", "price_stderr"])
    misses = table["price"] - [black_scholes(strike) for strike in strikes]

    assert table["/params/instruments/0/strike"].tolist() == strikes.tolist()
    assert (misses.abs() < 4 * table["price_stderr"]).all()
    assert [job.id for job in sweep.jobs()] == list(table.index)
    assert sweep.jobs()[0].spec["params"]["instruments"][0]["strike"] == 80
    sweep.delete()
    assert list(client.sweeps()) == []


def test_values_may_come_from_any_ordered_iterable(client):
    sweep = client.submit_sweep(quick_job(), {"/seed": (2**power for power in range(3))})
    assert sweep.table()["/seed"].tolist() == [1, 2, 4]


def test_a_sweep_loses_none_of_its_cases_or_values(client):
    whole = {"job": quick_job(), "vary": {"/seed": [1, 2]}, "cases": {"own": {}}}
    table = client.submit_sweep(whole, {"name": ["a"]}, cases={"added": {}}).table()

    assert table[["case", "/seed", "/name"]].values.tolist() == [
        [case, seed, "a"] for case in ("own", "added") for seed in (1, 2)
    ]
    with pytest.raises(throng.SpecError, match="same as text"):
        client.submit_sweep(quick_job(), cases={2030: {}, "2030": {}})
    with pytest.raises(throng.SpecError, match="to_dict"):
        client.submit_sweep(quick_job(), pd.DataFrame({"seed": [1, 2]}))


def test_a_missing_date_is_not_sent_as_text(client):
    with pytest.raises(throng.SpecError, match="NaT"):
        client.validate(quick_job() | {"name": pd.NaT})


def test_cases_may_hold_frames(client):
    cases = {name: {"/params/tables/rows": pd.DataFrame({"x": [x]})} for name, x in [("a", 1.5), ("b", 2.5)]}
    spec = program_job("output(:x, table(:rows, x: Float)[0].x)", tables={})
    table = client.submit_sweep(spec, cases=cases).wait().table()
    assert table[["case", "outputs.x"]].values.tolist() == [["a", 1.5], ["b", 2.5]]
