"""A series on the daemon, and the parts of it that can be read."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from .connection import Connection, route
from .frames import as_frame

# JSON takes several times the room of a DataFrame, so a long series is fetched in pieces.
PAGE_CELLS = 1_000_000
FIRST_ROWS = 20

Where = Mapping[str, Any] | None


class Series:
    def __init__(self, connection: Connection, job_id: str, listing: Mapping[str, Any]) -> None:
        self._connection = connection
        self._path = route("jobs", job_id, "series", listing["name"])
        self.name: str = listing["name"]
        self.rows: int = listing["rows"]
        self.columns: list[str] = listing["columns"]

    def having(self, names: Iterable[str | None]) -> list[str]:
        """Those of the names that are columns here, each once."""
        return list(dict.fromkeys(name for name in names if name is not None and name in self.columns))

    @cached_property
    def numeric_columns(self) -> list[str]:
        first = self._fetch(None, None, limit=FIRST_ROWS)
        return [
            name for name in self.columns if not any(isinstance(cell, str | bool) for cell in first[name])
        ]

    def read(
        self, columns: Sequence[str] | None, where: Where = None, points: int | None = None
    ) -> pd.DataFrame:
        """Every row that has the values of `where`; or about `points` of them, with the extremes."""
        if points is not None:
            return as_frame([self._fetch(columns, where, points=points)])
        return as_frame(self._pages(columns, where))

    def tally(self, by: str, where: Where = None, weight: str | None = None) -> dict[Any, float]:
        """Each distinct value's rows, or their weight, in the order of first appearance."""
        answer = self._connection.get(
            f"{self._path}/tally", {"by": by, "where": as_query(where), "weight": weight}
        )
        return dict(zip(answer["values"], answer["totals"], strict=True))

    def _pages(self, columns: Sequence[str] | None, where: Where) -> Iterator[dict[str, list[Any]]]:
        page_rows = PAGE_CELLS // len(columns or self.columns)
        for offset in range(0, max(self.rows, 1), page_rows):
            page = self._fetch(columns, where, offset=offset, limit=page_rows)
            yield page
            if max(map(len, page.values()), default=0) < page_rows:
                break

    def _fetch(self, columns: Sequence[str] | None, where: Where, **rows: int) -> dict[str, list[Any]]:
        query = {"columns": joined(columns), "where": as_query(where), **rows}
        return dict(self._connection.get(self._path, query)["columns"])


def as_query(where: Where) -> str | None:
    return json.dumps(dict(where)) if where else None


def joined(names: Sequence[str] | None) -> str | None:
    """A lone string is one name, not a sequence of letters."""
    return names if names is None or isinstance(names, str) else ",".join(names)
