"""Writing specs: examples, dotted names, DataFrames for lists, and the tables' templates."""

import os
import typing

import numpy as np
import pandas as pd
import pytest

import throng
from support.daemon import BINARY
from support.samples import option_job, quick_job, stressed_job
from throng.fields import alternatives, members

ASSETS = [
    {"name": "A", "spot": 100, "volatility": 0.2},
    {"name": "B", "spot": 50, "volatility": 0.3, "dividend": 0.01},
]
PAIR = {"assets": ASSETS, "correlation": 0.5}
POLICY = {"policies": [{"issue_age": 60, "account_value": 1}]}


@pytest.fixture(autouse=True)
def program(monkeypatch):
    monkeypatch.setenv("THRONG_BINARY", BINARY)


def test_jobs_run_with_no_client_on_one_daemon_that_a_fork_leaves_alone():
    first = throng.run(quick_job("first"))
    client = throng.private_client()
    if (child := os.fork()) == 0:
        client.close()
        os._exit(0)
    os.waitpid(child, 0)
    second = throng.run(quick_job("second"))
    table = throng.private_client().jobs_table()

    assert table["name"].to_dict() == {second.job.id: "second", first.job.id: "first"}
    assert (table["finished_at"] >= table["created_at"]).all()
    assert client.job(first.job.id[:10]).id == first.job.id
    assert list(client.jobs_table(search="SEC").index) == [second.job.id]
    assert client.jobs_table(state="failed").empty

    client.close()
    assert throng.run(quick_job()).summary == first.summary
    throng.private_client().close()


def test_an_example_is_a_spec_with_its_tables(client):
    assert throng.examples()["traffic/town"] == throng.example("traffic/town")["name"]
    assert client.validate(throng.example("traffic/town"))["tables"][0]["rows"] == 31
    with pytest.raises(throng.SpecError, match="economy/aiyagari"):
        throng.example("economy/aiyagary")


def test_a_frame_is_a_list_of_objects(client):
    wanted = client.validate(option_job(**PAIR))["spec"]

    for frame in (pd.DataFrame(ASSETS), pd.DataFrame(ASSETS).set_index("name")):
        assert client.validate(option_job(**PAIR | {"assets": frame}))["spec"] == wanted
    sheet = pd.DataFrame({"Spot": [100], "Volatility": ["20%"]})
    assert client.validate(option_job(assets=sheet))["tables"][0]["rows"] == 1
    with pytest.raises(throng.SpecError) as refused:
        client.validate(option_job(assets=pd.DataFrame({"spot": [-1], "volatility": 0.2})))
    assert refused.value.pointer == "/params/assets/0/spot"


def test_a_frame_is_a_matrix_and_its_dotted_columns_are_members(client):
    chain = [[0.5, 0.5], [0.25, 0.75]]
    economy = client.validate(quick_job(income={"levels": [1, 2], "transition": pd.DataFrame(chain)}))
    knocked = {"strike": 100, "maturity": 1, "barrier": {"type": "up_and_out", "level": 130}}
    instruments = [knocked, {"strike": 90, "maturity": 1}]

    assert economy["spec"]["params"]["income"]["transition"] == chain
    assert throng.fields.as_objects(pd.json_normalize(instruments), "") == instruments


def test_labels_and_not_their_order_place_the_numbers_of_a_series_or_a_matrix(client):
    first, second = (asset["name"] for asset in ASSETS)
    instruments = [{"strike": 100, "maturity": 1, "weights": pd.Series({second: 0.9, first: 0.1})}]
    chain = pd.DataFrame({"high": [0.5, 0.75], "low": [0.5, 0.25]}, index=["low", "high"])
    economy = client.validate(quick_job(income={"levels": pd.Series([1, 2]), "transition": chain}))
    annuity = stressed_job()
    rates = {
        "model": "hull_white",
        "reversion": 0.1,
        "volatility": 0.01,
        "correlation": pd.Series({"equity": 0.3}),
    }
    annuity["params"]["scenarios"]["rates"] = rates

    for assets in (ASSETS, pd.DataFrame(ASSETS), pd.DataFrame(ASSETS).set_index("name")):
        basket = client.validate(option_job(**PAIR | {"assets": assets, "instruments": instruments}))
        assert basket["spec"]["params"]["instruments"][0]["weights"] == [0.1, 0.9]
    assert economy["spec"]["params"]["income"]["transition"] == [[0.5, 0.5], [0.25, 0.75]]
    assert client.validate(annuity)["spec"]["params"]["scenarios"]["rates"]["correlation"] == {"equity": 0.3}


def weighted(assets, weights, **more):
    instruments = [{"strike": 100, "maturity": 1, "weights": pd.Series(weights)}]
    return option_job(**PAIR | {"assets": assets, "instruments": instruments} | more)


def test_weights_follow_the_assets_and_not_the_correlations(client):
    correlation = pd.DataFrame([[1, 0.5], [0.5, 1]], index=["B", "A"], columns=["B", "A"])
    sheet = pd.DataFrame(ASSETS).rename(columns={"name": "Ticker"})

    for assets in (ASSETS, sheet, sheet.set_index("Ticker")):
        spec = client.validate(weighted(assets, {"B": 0.9, "A": 0.1}, correlation=correlation))["spec"]
        assert spec["params"]["instruments"][0]["weights"] == [0.1, 0.9]


def test_weights_whose_labels_cannot_be_matched_are_refused(client):
    with pytest.raises(throng.SpecError, match=r"weights: .* the assets are \['A', 'B'\]"):
        client.validate(weighted(ASSETS, {"b": 0.9, "a": 0.1}))
    with pytest.raises(throng.SpecError, match="weights: .* cannot be matched to a file"):
        client.validate(weighted(client.upload(pd.DataFrame(ASSETS)), {"B": 0.9, "A": 0.1}))


def test_the_levels_of_a_chain_follow_the_labels_of_its_matrix(client):
    def chain(*states):
        return pd.DataFrame([[0.5, 0.5], [0.1, 0.9]], index=states, columns=states)

    macro = {"productivity": pd.Series({"boom": 1.1, "slump": 0.9}), "transition": chain("slump", "boom")}
    levels = pd.DataFrame([[4, 3], [2, 1]], index=["boom", "slump"], columns=["employed", "idle"])
    income = {"levels": levels, "transition": chain("idle", "employed")}
    params = client.validate({"kind": "economy", "params": {"macro": macro, "income": income}})["spec"][
        "params"
    ]

    assert params["macro"]["productivity"] == [0.9, 1.1]
    assert params["income"]["levels"] == [[1, 2], [3, 4]]


def test_inputs_with_the_same_labels_in_two_orders_are_refused(client):
    def inputs_of(weights, risks):
        source = "output :weights, input(:weights, [Float])\noutput :risks, input(:risks, [Float])"
        params = {"source": source, "inputs": {"weights": weights, "risks": risks}}
        return client.validate({"kind": "program", "params": params})["spec"]["params"]["inputs"]

    weights, risks = pd.Series({"B": 9, "A": 1}), pd.Series({"A": 0.2, "B": 0.3})

    assert inputs_of(weights, risks.loc[weights.index]) == {"weights": [9, 1], "risks": [0.3, 0.2]}
    with pytest.raises(throng.SpecError, match="several orders"):
        inputs_of(weights, risks)


def test_a_series_is_a_curve(client):
    curve = pd.Series({"6M": 0.02, "1Y": 0.03}, name="rate").rename_axis("time")

    assert client.validate(option_job(rate=curve))["tables"][0]["rows"] == 2


def test_numpys_times_are_never_bare_numbers(client):
    def maturing(maturity):
        return option_job(valuation_date="2026-03-31", instruments=[{"strike": 100, "maturity": maturity}])

    spec = client.validate(maturing(np.datetime64("2027-03-31", "ns")))["spec"]

    assert spec["params"]["instruments"][0]["maturity"] == "2027-03-31"
    for duration in (np.timedelta64(6, "M"), pd.Timedelta(days=90)):
        with pytest.raises(throng.SpecError, match="tenor"):
            client.validate(maturing(duration))


def test_a_sweep_takes_dotted_names_and_frames(client):
    books = [pd.DataFrame({"strike": strikes, "maturity": 1}) for strikes in ([100], [90, 110])]
    sweep = client.submit_sweep(option_job(), {"instruments": books}, cases={"other": {"seed": np.int64(5)}})

    assert [(job.spec["seed"], len(job.spec["params"]["instruments"])) for job in sweep.jobs()] == [
        (5, 1),
        (5, 2),
    ]
    with pytest.raises(throng.SpecError, match="twice"):
        client.submit_sweep(option_job(), {"seed": [1], "/seed": [2]})


def test_the_typed_dicts_have_the_daemons_fields(client):
    for name, kind in client.kinds().items():
        params = typing.get_type_hints(getattr(throng.types, f"{name.title()}Spec"))["params"]

        assert typing.get_type_hints(params).keys() == kind["schema"]["properties"].keys()
        assert params.__required_keys__ == set(kind["schema"].get("required", []))


def template(kind, field):
    return {"text": "\n".join(kind["tables"][field]["template"])}


def test_each_template_is_of_a_table_field(client):
    for kind in client.kinds().values():
        for field in kind["tables"]:
            schemas = list(alternatives(kind["schema"], kind["schema"]))
            for key in field.replace("[]", ".0").split("."):
                schemas = members(schemas, key, kind["schema"])
            assert any(schema.get("x-file") for schema in schemas), field


def test_the_templates_are_read_whole(client):
    kinds = client.kinds()

    def tables(kind, *fields, under=""):
        return {field: template(kinds[kind], under + field) for field in fields}

    def asset(name, field):
        return {"name": name, "spot": 100} | tables(
            "basket", field, "dividend", "cash_dividends", under="assets[]."
        )

    portfolio = tables(
        "annuity", "policies", "plans", "cohorts", "withdrawal_rates", "lapse_rates", "rate", "funds"
    )
    deaths = tables("annuity", "male", "female", "male_improvement", "female_improvement", under="mortality.")
    assets = [asset("A", "local_volatility"), asset("B", "implied_volatility")]
    specs = [
        {"kind": "traffic", "params": tables("traffic", "links", "nodes")},
        {"kind": "annuity", "params": portfolio | tables("annuity", "fund_map", "stresses")},
        {"kind": "annuity", "params": POLICY | {"years": 1, "mortality": deaths | {"improvement_years": 0}}},
        option_job(assets=assets, **tables("basket", "rate", "correlation")),
        option_job(**tables("basket", "assets", "instruments", "correlation")),
    ]
    for spec in specs:
        reports = client.validate(spec)["tables"]
        assert len(reports) >= 2
        assert [report["ignored_columns"] for report in reports] == [[]] * len(reports)
