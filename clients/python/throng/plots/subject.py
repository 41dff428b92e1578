"""What one plot is of, and the choices that the dashboard would offer as controls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..figures import humanize
from ..series import Series


@dataclass
class Request:
    """One call of Result.plot()."""

    all_series: Sequence[Series]
    summary: Mapping[str, Any]
    plots: Mapping[str, Any]
    show: str | None
    where: Mapping[str, Any]
    offered_columns: set[str] = field(default_factory=set)
    offered_controls: set[str] = field(default_factory=set)

    def check_all_heeded(self) -> None:
        """A misspelt choice would otherwise give the default's picture, and no word of it."""
        if self.show is not None and self.show not in self.offered_columns:
            raise KeyError(f"no plot can show {self.show!r}; there are {sorted(self.offered_columns)}")
        for column in self.where.keys() - self.offered_controls:
            raise KeyError(f"no plot has a choice of {column!r}; there are {sorted(self.offered_controls)}")


class Subject:
    def __init__(self, request: Request, chart: Mapping[str, Any], series: Series) -> None:
        self.request = request
        self.chart = chart
        self.series = series
        self.title: str = chart.get("title") or humanize(series.name)
        self.notes: list[str] = []

    def caption(self) -> str:
        return f"{self.title} ({', '.join(self.notes)})" if self.notes else self.title

    def columns(self, member: str) -> list[str]:
        """Of a list in the chart, those that the series has."""
        return self.series.having(self.chart.get(member, []))

    def is_share(self, column: str) -> bool:
        return column in self.request.plots.get("percentages", [])

    def pick(self, columns: Sequence[str], usual: str | None = None) -> str:
        self.request.offered_columns.update(columns)
        if self.request.show is not None and self.request.show in columns:
            return self.request.show
        return columns[0] if usual is None else usual

    def choose(self, column: str, values: Sequence[Any], usual: Any) -> Any:
        self.request.offered_controls.add(column)
        wanted = self.request.where.get(column, usual)
        if wanted not in values:
            raise KeyError(f"{column} is never {wanted!r} in {self.series.name}; it begins {values[:20]}")

        chosen = values[values.index(wanted)]
        if len(values) > 1:
            self.notes.append(f"{column.replace('_', ' ')} {brief(chosen)}")
        return chosen

    def narrow(self) -> dict[str, Any]:
        """The chart's `where`, with a value for each of its `choose` columns. Reals open at their middle."""
        where = dict(self.chart.get("where", {}))
        for column in self.columns("choose"):
            if values := list(self.series.tally(column, where)):
                is_grid = any(isinstance(value, float) and not value.is_integer() for value in values)
                where[column] = self.choose(column, values, values[len(values) // 2 if is_grid else 0])
        return where


def brief(value: Any) -> str:
    return f"{value:.5g}" if isinstance(value, float) else str(value)
