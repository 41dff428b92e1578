"""Writing a spec in the dashboard: the form, the JSON, files and faults."""

import json

from playwright.sync_api import expect

from support.samples import option_job, program_job, quick_job
from support.workbook import write_workbook


def json_view(dashboard):
    dashboard.press("JSON")
    return dashboard.page.get_by_label("The spec as JSON")


def test_every_example_passes_through_its_form_unchanged(dashboard, client):
    for name, kind in client.kinds().items():
        for index, spec in enumerate(kind["examples"]):
            page = dashboard.open(f"edit?kind={name}&example={index}")
            expect(dashboard.field("/name").get_by_role("textbox")).to_have_value(spec["name"])
            if index == 0:
                shown = page.locator("[data-pointer]").evaluate_all("all => all.map(e => e.dataset.pointer)")
                assert {f"/params/{field}" for field in kind["schema"]["properties"]} <= set(shown)
            assert json.loads(json_view(dashboard).input_value()) == spec


def test_each_fault_shows_at_its_field(dashboard, client):
    dashboard.foresee("422")
    dashboard.open(f"edit?from={client.submit(option_job()).id}")
    dashboard.field("/params/assets/0/spot").get_by_role("textbox").fill("1,5")
    dashboard.field("/params/paths").get_by_role("textbox").fill("0")
    dashboard.field("/params/assets").locator("summary").first.click()
    dashboard.press("Submit")

    expect(dashboard.field("/params/paths").locator(".fault")).to_contain_text("at least 1")
    expect(dashboard.field("/params/assets/0/spot").locator(".fault")).to_contain_text("number")
    expect(dashboard.field("/params/assets/0/spot").get_by_role("textbox")).to_be_focused()

    dashboard.page.keyboard.press("Control+A")
    dashboard.page.keyboard.type(".5e2")
    dashboard.field("/params/paths").get_by_role("textbox").fill("1.28e2")
    dashboard.press("Add to instruments")
    dashboard.field("/params/instruments/1/strike").get_by_role("textbox").fill("7")
    dashboard.field("/params/instruments/1/maturity").get_by_role("textbox").fill("2")
    dashboard.page.keyboard.press("Enter")

    params = client.job(dashboard.shown_id()).spec["params"]
    assert (params["assets"][0]["spot"], params["paths"]) == (50, 128)
    assert [instrument["strike"] for instrument in params["instruments"]] == [100, 7]


def test_a_table_is_attached_or_pasted(dashboard, client, tmp_path):
    dashboard.foresee("422")
    (tmp_path / "bad.csv").write_text("x\n1\ntwo\n")
    (tmp_path / "good.csv").write_text("\ufeffx;note\r\n1,5;a\r\n")
    source = "output(:sum, table(:a, x: Float)[0].x + table(:b, x: Float)[0].x)"
    page = dashboard.open("edit?kind=program")
    dashboard.field("/params/source").get_by_role("textbox").fill(source)
    dashboard.field("/params/tables").locator("summary").click()
    for name in "ab":
        page.get_by_label("A new name in Tables").fill(name)
        page.keyboard.press("Enter")
    first = dashboard.field("/params/tables/a")
    dashboard.field("/params/tables/b").get_by_role("textbox").fill("x\tnote\n2\tpasted\n")

    first.locator("input[type=file]").set_input_files(tmp_path / "bad.csv")
    dashboard.press("Check")
    expect(first.locator(".fault")).to_contain_text('Row 3, column "x"')

    first.locator("input[type=file]").set_input_files(tmp_path / "good.csv")
    dashboard.press("Check")
    expect(dashboard.card("Tables").get_by_role("row", name="/params/tables/a")).to_contain_text("note")
    expect(page.locator(".fault")).to_have_count(0)
    dashboard.press("Submit")
    assert client.job(dashboard.shown_id()).result().summary["outputs"]["sum"] == 3.5


def test_a_fault_in_a_source_selects_its_line(dashboard, client):
    dashboard.foresee("422")
    dashboard.open(f"edit?from={client.submit(program_job('output(:a, 1)')).id}")
    source = dashboard.field("/params/source").get_by_role("textbox")
    source.fill("a = 1\noutput(:a, b)\nputs(a)")
    dashboard.press("Check")

    expect(source).to_be_focused()
    assert (
        source.evaluate("area => area.value.slice(area.selectionStart, area.selectionEnd)") == "output(:a, b)"
    )


def test_json_is_exact_and_a_draft_outlives_a_reload(dashboard, client):
    dashboard.foresee("400")
    page = dashboard.open("edit?kind=economy")
    json_view(dashboard).fill('{"kind": "economy",\n "seed": }')
    dashboard.press("Submit")
    expect(page.locator(".notice")).to_contain_text("line 2", ignore_case=True)

    json_view(dashboard).fill(json.dumps(quick_job() | {"seed": 2**63 - 1}))
    dashboard.press("Form")
    dashboard.field("/name").get_by_role("textbox").fill("kept")
    page.reload()
    dashboard.press("Submit")

    spec = client.job(dashboard.shown_id()).spec
    assert (spec["name"], spec["seed"]) == ("kept", 2**63 - 1)


def test_a_spec_file_asks_for_the_tables_that_it_names(dashboard, tmp_path):
    (tmp_path / "spec.json").write_text("\ufeff" + json.dumps(option_job(rate={"path": "rates.csv"})))
    dashboard.open("new").locator("input[type=file]").set_input_files(tmp_path / "spec.json")
    expect(dashboard.field("/params/rate")).to_contain_text("Attach rates.csv")


def test_an_attached_workbook_keeps_its_sheet(dashboard, client, tmp_path):
    header = ["time", "rate"]
    book = write_workbook(tmp_path / "rates.xlsx", low=[header, [1, 0]], high=[header, [1, 0.05], [2, 0.06]])
    (tmp_path / "spec.json").write_text(json.dumps(option_job(rate={"path": "rates.xlsx", "sheet": "high"})))
    dashboard.open("new").locator("input[type=file]").set_input_files(tmp_path / "spec.json")
    field = dashboard.field("/params/rate")

    field.locator("input[type=file]").set_input_files(book)
    expect(field).to_contain_text("Download")
    expect(field.get_by_label("Sheet")).to_have_value("high")
    field.get_by_label("Sheet").fill("low")
    dashboard.press("Submit")
    price = client.job(dashboard.shown_id()).result().summary["price"]
    assert price == client.run(option_job(rate=0)).summary["price"]


def test_a_spec_file_that_repeats_a_key_is_refused(dashboard, tmp_path):
    dashboard.foresee("400")
    (tmp_path / "spec.json").write_text('{"kind": "economy", "seed": 1, "name": "a\\": b", "seed": 2}')
    dashboard.open("new").locator("input[type=file]").set_input_files(tmp_path / "spec.json")
    dashboard.press("Submit")
    expect(dashboard.page.locator(".notice")).to_contain_text("duplicate")


def test_a_spec_file_may_be_a_sweep(dashboard, client, tmp_path):
    (tmp_path / "spec.json").write_text(
        json.dumps({"job": quick_job("two seeds"), "vary": {"/seed": [4, 5]}})
    )
    dashboard.open("new").locator("input[type=file]").set_input_files(tmp_path / "spec.json")
    dashboard.press("Submit")
    assert client.sweep(dashboard.shown_id()).table()["/seed"].tolist() == [4, 5]


def test_a_sweep_is_plotted_and_two_of_its_jobs_compared(dashboard, client):
    page = dashboard.open(f"edit?from={client.submit(quick_job()).id}")
    dashboard.press("Vary a field")
    page.keyboard.type("/params/risk_aversion")
    page.get_by_label("Values", exact=True).fill("3, 1, 2")
    dashboard.press("Submit")
    table = client.sweep(dashboard.shown_id()).wait().table().sort_values("/params/risk_aversion")

    dashboard.await_state("Succeeded")
    assert [point["y"] for point in dashboard.points("Across the sweep")] == table["interest_rate"].tolist()
    assert len(dashboard.download("CSV").splitlines()) == 4

    dashboard.follow("Sweeps")
    dashboard.follow("Untitled economy")
    for job_id in table.index[:2]:
        page.get_by_label(f"Compare job {job_id}").check()
    dashboard.press("Compare")
    expect(dashboard.card("Where the specs differ").locator("td")).to_have_text(
        ["params.risk_aversion", "1", "2"]
    )
    assert len(dashboard.chart(dashboard.card("Policy functions"))["datasets"]) == 2
    change = table["price"].iloc[1] - table["price"].iloc[0]
    expect(dashboard.card("Summaries").locator("tbody tr").nth(1)).to_contain_text(f"+{change:.4g}")


def test_a_tables_template_is_downloaded_attached_and_valid(dashboard):
    page = dashboard.open("edit?kind=traffic")
    field = dashboard.field("/params/links")

    expect(field).to_contain_text("Columns: from_node_id, to_node_id, length")
    with page.expect_download() as arrival:
        field.get_by_role("button", name="Template").click()
    field.locator("input[type=file]").set_input_files(arrival.value.path())
    dashboard.press("Check")
    expect(page.locator(".action-bar")).to_contain_text("The spec is valid")


def test_a_list_may_be_given_as_a_table(dashboard, client):
    page = dashboard.open(f"edit?from={client.submit(option_job()).id}")
    field = dashboard.field("/params/instruments")
    field.get_by_role("button", name="Give a table instead").click()

    expect(field).to_contain_text("Columns: name, payoff")
    field.get_by_role("textbox").fill("strike,maturity\n90,1\n110,1")
    dashboard.press("Submit")
    assert len(client.job(dashboard.shown_id()).result().series("instruments")) == 2
    page.close()
