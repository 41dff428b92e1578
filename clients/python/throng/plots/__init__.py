"""The plots that a kind declares, drawn with matplotlib. docs/internals/plots.md says what they mean."""

import io
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import matplotlib
import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..figures import value_at
from . import charts, pictures
from .subject import Request, Subject

__all__ = ["Request", "draw"]

MOST_PLOTS = 16
PLOT_INCHES = (5.6, 3.8)
# A name with two dollar signs stays text.
STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 8,
}


class ChartType(NamedTuple):
    draw: Callable[[Axes, Subject], None]
    applies: Callable[[Subject], bool] = lambda subject: subject.series.rows > 1


TYPES = {
    "lines": ChartType(charts.draw_lines),
    "bars": ChartType(charts.draw_bars, lambda subject: subject.series.rows > 0),
    "histogram": ChartType(charts.draw_histogram),
    "lorenz": ChartType(charts.draw_lorenz),
    "scatter": ChartType(charts.draw_scatter),
    "explore": ChartType(charts.draw_any_columns, charts.is_explorable),
    "heatmap": ChartType(pictures.draw_heatmap, pictures.has_grid),
    "world": ChartType(pictures.draw_world, pictures.is_world),
    "map": ChartType(pictures.draw_map, pictures.has_map),
}


class ResultFigure(Figure):
    def _ipython_display_(self) -> None:
        """A notebook shows a cell's value and then every open figure, so this is closed as it is shown."""
        image = io.BytesIO()
        self.savefig(image, format="png")
        plt.close(self)
        display = sys.modules["IPython.display"]
        display.display(display.Image(image.getvalue()))


def subjects_of(request: Request) -> Iterator[Subject]:
    """ "*" stands for each series that no chart names and no earlier "*" has drawn."""
    declared = request.plots.get("charts", [])
    taken = {chart["series"] for chart in declared}
    for chart in declared:
        if chart["type"] not in TYPES or (
            "needs" in chart and value_at(request.summary, chart["needs"]) is None
        ):
            continue
        for series in request.all_series:
            subject = Subject(request, chart, series)
            is_meant = series.name not in taken if chart["series"] == "*" else series.name == chart["series"]
            if is_meant and TYPES[chart["type"]].applies(subject):
                taken.add(series.name)
                yield subject


def select(request: Request, title: str | None) -> list[Subject]:
    subjects = list(subjects_of(request))
    if not subjects:
        raise ValueError("this result has no series to plot")
    if title is None:
        return subjects[:MOST_PLOTS]
    chosen = [subject for subject in subjects if subject.title.lower() == title.lower().replace("_", " ")]
    if not chosen:
        raise KeyError(
            f"there is no plot {title!r}; the result has {[subject.title for subject in subjects]}"
        )
    return chosen


def new_axes(count: int) -> list[Axes]:
    columns = min(count, 2)
    rows = math.ceil(count / columns)
    size = (PLOT_INCHES[0] * columns, PLOT_INCHES[1] * rows)
    figure = plt.figure(figsize=size, layout="constrained", FigureClass=ResultFigure)
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def draw(request: Request, title: str | None, ax: Axes | None) -> Figure:
    subjects = select(request, title)
    if ax and len(subjects) > 1:
        raise ValueError(f"one Axes takes one plot; give one of {[subject.title for subject in subjects]}")

    with matplotlib.rc_context(STYLE):
        all_axes = [ax] if ax else new_axes(len(subjects))
        for axes, subject in zip(all_axes, subjects, strict=True):
            TYPES[subject.chart["type"]].draw(axes, subject)
            axes.set_title(subject.caption(), loc="left", fontsize=10)
    request.check_all_heeded()

    figure = all_axes[0].figure.figure
    assert isinstance(figure, Figure)
    return figure
