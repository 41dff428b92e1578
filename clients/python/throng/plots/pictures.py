"""Plots that are pictures: heat maps, worlds of agents and street maps. Each is drawn whole."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import CenteredNorm, ListedColormap, is_color_like
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from ..figures import humanize, value_at
from .charts import MOST_POINTS, is_rising, label_axes
from .subject import Subject, brief

MOST_TICKS = 8
MOST_KINDS = 8
MOST_SIDE = 4096
MOST_PROPORTION = 20
EMPTY = {"vacant", "empty", "none", "dead", "false"}

Reals = NDArray[np.float64]


def has_grid(subject: Subject) -> bool:
    return len(subject.series.tally(subject.chart["x"], subject.chart.get("where"))) > 1


def draw_heatmap(axes: Axes, subject: Subject) -> None:
    x, y, value = (subject.chart[member] for member in ("x", "y", "value"))
    rows = subject.series.read([x, y, value], subject.narrow()).dropna().astype(float)
    if rows.empty:
        subject.notes.append("which has no grid")
        return

    grid = rows.pivot_table(index=y, columns=x, values=value)
    has_both_signs = rows[value].min() < 0 < rows[value].max()
    colors: dict[str, Any] = {"cmap": "RdBu", "norm": CenteredNorm()} if has_both_signs else {"cmap": "Blues"}
    image = axes.imshow(grid, aspect="auto", **colors)
    for axis, labels in ((axes.xaxis, grid.columns), (axes.yaxis, grid.index)):
        ticks = range(0, len(labels), 1 + len(labels) // MOST_TICKS)
        axis.set_ticks(ticks, [f"{labels[tick]:.4g}" for tick in ticks])
    scale = PercentFormatter(1) if subject.is_share(value) else None
    axes.figure.colorbar(image, ax=axes, label=humanize(subject.chart.get("label", value)), format=scale)
    label_axes(axes, x, y)


def place_columns(subject: Subject) -> list[str]:
    numeric = subject.series.numeric_columns
    return next((pair for pair in subject.chart["places"] if all(name in numeric for name in pair)), [])


def is_world(subject: Subject) -> bool:
    """Where x rises from the first row to the last, y is a curve over it."""
    across = place_columns(subject)[:1] if subject.series.rows > 1 else []
    return any(not is_rising(subject.series.read([x], points=MOST_POINTS)[x].astype(float)) for x in across)


def read_moment(subject: Subject) -> pd.DataFrame:
    """The last, unless another is asked for. One row a moment is a path, and is read whole."""
    for frame in subject.columns("frame")[:1]:
        moments = list(subject.series.tally(frame))
        if 0 < len(moments) < subject.series.rows:
            return subject.series.read(None, {frame: subject.choose(frame, moments, moments[-1])})
    return subject.series.read(None)


def grid_steps(places: Reals) -> Reals | None:
    """Across and up, if the places are evenly spaced and mostly taken, or are whole numbers."""
    gaps = [np.diff(np.unique(values)) for values in places.T]
    is_even = all(len(each) > 0 and np.allclose(each, each[0], rtol=1e-3) for each in gaps)
    if is_even and 0.9 * math.prod(len(each) + 1 for each in gaps) <= len(places):
        return np.array([each.mean() for each in gaps])
    return np.ones(2) if (places % 1 == 0).all() and np.ptp(places, axis=0).max() < MOST_SIDE else None


def kind_color(name: str, index: int) -> str:
    if name.lower() in EMPTY:
        return "#eeeeee"
    if is_color_like(f"tab:{name}"):
        return f"tab:{name}"
    return name if name == "black" else f"C{index}"


def code_kinds(axes: Axes, cells: "pd.Series[Any]") -> tuple[Reals, dict[str, Any]]:
    """A number for each row's kind, and the colours of those numbers. Adds their legend."""
    codes, kinds = pd.factorize(cells, sort=True)
    names = [brief(kind) for kind in kinds]
    if len(names) > MOST_KINDS:
        names[MOST_KINDS - 1 :] = ["others"]
    colors = [kind_color(name, index) for index, name in enumerate(names)]
    patches = [Patch(color=color, label=name) for name, color in zip(names, colors, strict=True)]
    axes.legend(handles=patches, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    values = np.where(codes < 0, np.nan, np.minimum(codes, MOST_KINDS - 1))
    return values, {"cmap": ListedColormap(colors), "vmin": -0.5, "vmax": len(names) - 0.5}


def draw_cells(axes: Axes, places: Reals, steps: Reals, values: Reals | None, colors: dict[str, Any]) -> Any:
    """Without values, a cell shows how many rows are in it."""
    low = places.min(axis=0)
    columns, rows = np.rint((places - low) / steps).astype(int).T
    grid = np.zeros((rows.max() + 1, columns.max() + 1))
    if values is None:
        np.add.at(grid, (rows, columns), 1)
    else:
        grid.fill(np.nan)
        grid[rows, columns] = values
    (left, bottom), (right, top) = low - steps / 2, places.max(axis=0) + steps / 2
    return axes.imshow(grid, origin="lower", extent=(left, right, bottom, top), **colors)


def color_column(subject: Subject, is_grid: bool) -> str:
    """A column of names if there is one; on a grid, else any other; and "" for none."""
    series = subject.series
    others = [
        name
        for name in series.columns
        if name not in [*place_columns(subject), *subject.columns("frame"), "id"]
    ]
    names = subject.columns("color") + [name for name in others if name not in series.numeric_columns]
    return subject.pick(others, [*names, *(others if is_grid else []), ""][0])


def draw_world(axes: Axes, subject: Subject) -> None:
    x, y = place_columns(subject)
    rows = read_moment(subject).dropna(subset=[x, y])
    if rows.empty:
        return
    places = rows[[x, y]].to_numpy(float)
    steps = grid_steps(places)
    is_grid = steps is not None
    column = color_column(subject, is_grid)

    is_number = column in subject.series.numeric_columns
    is_kind = bool(column) and (
        not is_number or (column in subject.columns("color") and rows[column].nunique() <= MOST_KINDS)
    )
    values: Reals | None = rows[column].to_numpy(float) if is_number else None
    colors: dict[str, Any] = {"cmap": "viridis" if column else "Blues"} if is_grid or column else {}
    if is_kind:
        values, colors = code_kinds(axes, rows[column])

    if steps is not None:
        drawn = draw_cells(axes, places, steps, values, colors)
    else:
        drawn = axes.scatter(rows[x], rows[y], s=min(16, 8000 / len(rows)), c=values, linewidths=0, **colors)
    if colors and not is_kind:
        axes.figure.colorbar(drawn, ax=axes, label=humanize(column or "count"))
    width, height = np.ptp(places, axis=0)
    axes.set_aspect("equal" if max(width, height) <= MOST_PROPORTION * min(width, height) else "auto")
    label_axes(axes, x, y)


def has_map(subject: Subject) -> bool:
    return bool(subject.columns("ends"))


def draw_map(axes: Axes, subject: Subject) -> None:
    """The two ways of a street are one line, with their sum."""
    value = subject.pick(subject.columns("pick"))
    rows = subject.series.read([*subject.chart["ends"], value]).to_numpy(float)
    loads: dict[tuple[tuple[float, float], ...], float] = {}
    for from_x, from_y, to_x, to_y, load in rows:
        street = tuple(sorted([(from_x, from_y), (to_x, to_y)]))
        loads[street] = loads.get(street, 0) + load

    streets = sorted(loads, key=loads.__getitem__)
    width = min(5, max(0.5, 40 / math.sqrt(len(streets))))
    lines = LineCollection(streets, cmap="plasma_r", linewidths=width, capstyle="round")
    lines.set_array([loads[street] for street in streets])
    axes.add_collection(lines)
    axes.autoscale()
    in_degrees = value_at(subject.request.summary, subject.chart["in_degrees"])
    axes.set_aspect(1 / math.cos(math.radians(rows[:, 1].mean())) if in_degrees else 1)
    axes.figure.colorbar(lines, ax=axes, label=f"{humanize(value)}, both ways")
