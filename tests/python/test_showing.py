"""A result as text, as HTML and as plots."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

import throng
from support.daemon import ROOT
from support.samples import herd_job, option_job, program_job, ratio_job, stressed_job, town_job


@pytest.fixture(autouse=True)
def no_windows():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def reform(daemon):
    with throng.Client(daemon.url) as client:
        yield client.run(ROOT / "examples/economy/tax-reform.json")


def test_figures_are_shown_with_their_errors_and_as_percentages(client, reform):
    option = client.run(option_job())
    price, error = option.summary["price"], option.summary["price_stderr"]
    places = 1 - int(np.floor(np.log10(error)))

    assert f"{100 * reform.summary['interest_rate']:.4g}%" in repr(reform).splitlines()[1]
    assert f"<td>{price:.{places}f} ± {error:.{places}f}</td>" in option._repr_html_()


def test_a_result_shows_its_warnings_and_users_text_as_text(daemon):
    with pytest.warns(throng.ResultWarning), throng.Client(daemon.url) as client:
        result = client.run(ratio_job(0) | {"name": "<img src=x>"})

    assert "Warning: The column `ratio`" in repr(result)
    assert "&lt;img src=x&gt;" in result._repr_html_()
    assert "<img" not in result._repr_html_()


def test_a_result_names_the_columns_that_were_ignored(client):
    trades = {"text": "strike,maturity,Trader\n100,1,Jo"}

    assert "Columns ignored in /params/instruments: Trader" in repr(
        client.run(option_job(instruments=trades))
    )
    assert "ignored" not in repr(client.run(option_job()))


def test_the_lorenz_curve_and_the_transition_agree_with_the_summary(reform):
    people, wealth = reform.plot("Lorenz curve").axes[0].lines[0].get_data()
    path, level = reform.plot("Transition", show="capital").axes[0].lines

    gini = reform.summary["distribution"]["asset_gini"]
    assert 1 - 2 * np.trapezoid(wealth, people) == pytest.approx(gini, abs=1e-6)
    assert list(path.get_ydata()) == reform.series("transition")["capital"].tolist()
    assert level.get_ydata()[0] == reform.summary["capital"]


def test_a_choice_that_no_plot_has_is_refused(reform):
    with pytest.raises(KeyError, match="Who gains"):
        reform.plot("Who loses")
    with pytest.raises(KeyError, match="savings"):
        reform.plot("Policy functions", show="saving")
    with pytest.raises(KeyError, match="tick"):
        reform.plot("Lorenz curve", where={"tick": 1})


@pytest.mark.parametrize("example", ["basket/desk", "annuity/tail", "traffic/town"])
def test_every_plot_has_something_on_it(client, example):
    figure = client.run(ROOT / f"examples/{example}.json").plot()
    plots = [axes for axes in figure.axes if axes.get_title("left")]
    figure.draw_without_rendering()

    assert len(plots) >= 4
    assert all(axes.has_data() for axes in plots)


def test_a_bar_keeps_the_end_of_its_name_and_a_greek_is_a_headline(client):
    result = client.run(stressed_job())
    names = [label.get_text() for label in result.plot("Stresses").axes[0].get_xticklabels()]

    assert names == ["Interest rates +100bp", "Interest ra…llel, +10bp"]
    assert f"{result.summary['rho']:.2f}"[:-1] in repr(result).partition("Rho")[2].splitlines()[0]


def test_a_grid_is_drawn_whole(client):
    (image,) = client.run(town_job(90)).plot("Town").axes[0].images
    rows, columns = np.indices((90, 90))
    red, _, blue, _ = np.moveaxis(image.to_rgba(image.get_array()), -1, 0)

    assert ((red > blue) == (columns > rows)).all()


def test_a_world_keeps_its_proportions_and_species_have_a_line_each(client):
    result = client.run(herd_job())
    _, axes = plt.subplots()
    result.plot("Herd", where={"tick": 2}, ax=axes)
    counts = {line.get_label(): list(line.get_ydata()) for line in result.plot("Counts").axes[0].lines}

    assert axes.collections[0].get_offsets()[2].tolist() == [10, 5.3]
    assert axes.get_aspect() == 1
    assert counts == {"sheep": [9, 8, 7], "wolf": [1, 2, 3]}


def test_a_name_with_dollar_signs_is_no_formula(client):
    source = "record(:rows, step: [1, 2, 1, 2], plan: input(:plans, [Symbol]), cost: [1, 2, 3, 4])"
    names = [r"$\nothing$", r"$\nothing$", "b", "b"]
    figure = client.run(program_job(source, inputs={"plans": names})).plot()
    figure.draw_without_rendering()

    assert figure.axes[0].get_legend().get_texts()[0].get_text() == names[0]
