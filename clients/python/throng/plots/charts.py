"""Plots of numbers against axes: lines, bars, dots and distributions."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from ..figures import humanize, value_at
from .subject import Subject, brief

MOST_POINTS = 2000
MOST_LINES = 8
MOST_BARS = 256
MOST_LABELS = 24
NAME_ENDS = 11
MOST_SIZE_RATIO = 100
BINS = 60
SHOWN_SHARE = 0.999
ERROR_BAR_SPAN = 2

Reals = NDArray[np.float64]


def label_axes(axes: Axes, x: str, y: str, is_share: bool = False) -> None:
    axes.set(xlabel=humanize(x), ylabel=humanize(y))
    if is_share:
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def read_curve(subject: Subject, ys: list[str], where: dict[str, Any]) -> pd.DataFrame:
    """Up to the first point past the chart's end, so that the rest stretches no axis."""
    x = subject.chart["x"]
    rows = subject.series.read([x, *ys], where, MOST_POINTS).astype(float)
    end = value_at(subject.request.summary, subject.chart.get("until", ""))
    past = np.flatnonzero(rows[x] >= (np.inf if end is None else end))
    return rows.iloc[: past[0] + 1] if len(past) and past[0] > 0 else rows


def draw_groups(axes: Axes, subject: Subject, y: str, where: dict[str, Any]) -> None:
    group = subject.chart["group"]
    values = list(subject.series.tally(group, where))
    for place in np.linspace(0, 1, min(len(values), MOST_LINES)):
        value = values[round(place * (len(values) - 1))]
        rows = read_curve(subject, [y], where | {group: value})
        axes.plot(
            rows[subject.chart["x"]], rows[y], label=brief(value), color=colormaps["plasma"](0.85 * place)
        )
    axes.legend(title=humanize(group), title_fontsize=8, ncols=2)


def draw_columns(axes: Axes, subject: Subject, ys: list[str], where: dict[str, Any]) -> None:
    dots = subject.columns("dots")
    rows = read_curve(subject, ys + dots, where)
    for y in ys + dots:
        axes.plot(
            rows[subject.chart["x"]], rows[y], "o" if y in dots else "-", label=humanize(y), markersize=4
        )

    start = value_at(subject.request.summary, subject.chart.get("start", {}).get(ys[0], ""))
    if start is not None:
        axes.axhline(start, color="grey", linestyle="--", linewidth=1, label="Starting level")
    if len(axes.lines) > 1:
        axes.legend()


def draw_lines(axes: Axes, subject: Subject) -> None:
    chart = subject.chart
    ys = [subject.pick(subject.columns("pick"))] if "pick" in chart else subject.columns("y")
    if "group" in chart:
        draw_groups(axes, subject, ys[0], subject.narrow())
    else:
        draw_columns(axes, subject, ys, subject.narrow())
    label_axes(axes, chart["x"], chart.get("label", ys[0] if len(ys) == 1 else ""), subject.is_share(ys[0]))


def shortened(name: str) -> str:
    """Cut in the middle, since the end of a name is often its size: "+100bp" must not show as "+10"."""
    return name if len(name) <= 2 * NAME_ENDS + 1 else f"{name[:NAME_ENDS]}…{name[-NAME_ENDS:]}"


def draw_bars(axes: Axes, subject: Subject) -> None:
    chart, series = subject.chart, subject.series
    y = subject.pick(subject.columns("pick"))
    errors = series.having([chart.get("error"), f"{y}_stderr"])[:1]
    rows = series.read([chart["x"], y, *errors], subject.narrow())
    if len(rows) > MOST_BARS:
        rows = rows.head(MOST_BARS)
        subject.notes.append(f"the first {MOST_BARS} rows")
    if errors:
        subject.notes.append(f"±{ERROR_BAR_SPAN} standard errors")

    whiskers = ERROR_BAR_SPAN * rows[errors[0]].to_numpy(float) if errors else None
    axes.bar(range(len(rows)), rows[y].astype(float), yerr=whiskers, capsize=3)
    ticks = range(0, len(rows), 1 + len(rows) // MOST_LABELS)
    labels = [shortened(brief(rows[chart["x"]].iloc[row])) for row in ticks]
    is_crowded = sum(map(len, labels)) > 45
    axes.set_xticks(ticks, labels, rotation=45 if is_crowded else 0, ha="right" if is_crowded else "center")
    label_axes(axes, chart["x"], chart.get("label", y), subject.is_share(y))


def shares_of(subject: Subject, x: str) -> tuple[Reals, Reals]:
    """The distinct values in rising order, and each one's share of the weight."""
    values, weights = np.array(sorted(subject.series.tally(x, weight=subject.chart["weight"]).items())).T
    return values, weights / weights.sum()


def weighted_bins(subject: Subject, x: str) -> tuple[Reals, Reals]:
    """Mass on an uneven grid is spread between its points: binned as it lies, it would show as a comb."""
    values, shares = shares_of(subject, x)
    below = shares.cumsum()
    top = values[np.searchsorted(below, SHOWN_SHARE)]
    edges = np.linspace(values[0], top if top > values[0] else top + 1, BINS + 1)
    subject.notes.append(f"without the top {1 - SHOWN_SHARE:.1%}")
    return np.diff(np.interp(edges[1:], values, below), prepend=0), edges


def draw_marks(axes: Axes, subject: Subject, x: str) -> None:
    marks = subject.chart["marks"]
    for series in subject.request.all_series:
        if series.name == marks["series"]:
            for index, (level, value) in enumerate(series.read([marks["by"], x]).head(MOST_LINES).to_numpy()):
                axes.axvline(
                    value, color=f"C{index + 1}", linestyle="--", label=f"{marks['label']} {100 * level:g}%"
                )
    if axes.lines:
        axes.legend()


def draw_histogram(axes: Axes, subject: Subject) -> None:
    x = subject.pick(subject.columns("pick"))
    if "weight" in subject.chart:
        shares, edges = weighted_bins(subject, x)
    else:
        counts, edges = np.histogram(subject.series.read([x])[x].dropna(), BINS)
        shares = counts / counts.sum()
    axes.stairs(shares, edges, fill=True)
    if "marks" in subject.chart:
        draw_marks(axes, subject, x)
    label_axes(axes, x, "share", is_share=True)


def draw_lorenz(axes: Axes, subject: Subject) -> None:
    values, shares = shares_of(subject, subject.chart["x"])
    held = (values * shares).cumsum()
    axes.plot(np.append(0, shares.cumsum()), np.append(0, held / held[-1]))
    axes.plot([0, 1], [0, 1], color="grey", linestyle="--", linewidth=1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    label_axes(axes, "share of the population", f"share of {subject.chart['x']}", is_share=True)


def draw_scatter(axes: Axes, subject: Subject) -> None:
    x, y = subject.chart["x"], subject.chart["y"]
    rows = subject.series.read([x, y]).astype(float)
    axes.plot(rows[x], rows[y], ".", alpha=0.7)
    label_axes(axes, x, y)


def is_explorable(subject: Subject) -> bool:
    return subject.series.rows > 1 and len(subject.series.numeric_columns) > 1


def is_rising(values: "pd.Series[Any]") -> bool:
    return len(values) > 1 and bool((values.diff().iloc[1:] > 0).all())


def split_into_lines(rows: pd.DataFrame, x: str, names: list[str]) -> dict[str, pd.DataFrame]:
    """By the first column of names, such as a species, within whose values x rises; else not at all."""
    for name in [] if is_rising(rows[x]) else names:
        if rows[name].nunique() <= MOST_LINES:
            groups = {str(value): part for value, part in rows.groupby(name)}
            if all(is_rising(part[x]) for part in groups.values()):
                return groups
    return {"": rows}


def are_of_one_size(columns: pd.DataFrame) -> bool:
    """On one axis, a column far smaller than another would look like a constant zero."""
    sizes = [size for size in columns.abs().max() if size > 0]
    return max(sizes, default=0) <= MOST_SIZE_RATIO * min(sizes, default=0)


def draw_any_columns(axes: Axes, subject: Subject) -> None:
    """Lines where the first numeric column rises from row to row, and dots where it does not."""
    series = subject.series
    x, *others = series.numeric_columns
    rows = series.read(None).astype(dict.fromkeys(series.numeric_columns, float))
    groups = split_into_lines(
        rows, x, [name for name in series.columns if name not in series.numeric_columns]
    )
    are_all_shown = len(groups) == 1 and 1 < len(others) <= MOST_LINES and are_of_one_size(rows[others])
    shown = subject.pick(others, "" if are_all_shown else None)

    for name, part in groups.items():
        for y in [shown] if shown else others:
            axes.plot(part[x], part[y], "-" if is_rising(part[x]) else ".", label=name or humanize(y))
    if len(axes.lines) > 1:
        axes.legend()
    label_axes(axes, x, shown)
