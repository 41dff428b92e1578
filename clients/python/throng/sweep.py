"""A sweep on a daemon: one job for each combination of some values."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd

from .connection import Connection, route
from .errors import warn
from .frames import as_frame
from .job import Job, list_jobs
from .series import joined
from .waiting import Standing, wait_for

MOST_WARNINGS = 20


class Sweep:
    """`info` is the sweep as the daemon last described it."""

    def __init__(self, connection: Connection, info: dict[str, Any]) -> None:
        self._connection = connection
        self.info = info
        self.id: str = info["id"]

    def __repr__(self) -> str:
        return f"<Sweep {self.id} {self.info['kind']}: {self._count_states()}>"

    @property
    def url(self) -> str:
        """Its page on the dashboard. For a private daemon the address holds the token."""
        return self._connection.page_url(f"sweeps/{self.id}")

    def wait(self, *, timeout: float | None = None, progress: bool | None = None) -> "Sweep":
        """Returns when every job has ended, in any way."""
        wait_for(self._look, self.info["name"] or self.info["kind"], timeout, progress)
        return self

    def table(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """A row for each job, as it stands: its varied values, `state`, `error` and summary.

        If any job has warnings, they are the column `warnings`, and are issued as ResultWarnings.
        """
        answer = self._connection.get(route("sweeps", self.id), {"columns": joined(columns)})
        self._warn_of(answer["columns"].get("warnings", []))
        return as_frame([answer["columns"]]).set_index("job")

    def jobs(self) -> list[Job]:
        """In the table's order."""
        return list(list_jobs(self._connection, {"sweep": self.id}))[::-1]

    def cancel(self) -> "Sweep":
        self.info = self._connection.post(route("sweeps", self.id, "cancel"))
        return self

    def delete(self) -> None:
        """Removes a sweep that is done, with its jobs."""
        self._connection.delete(route("sweeps", self.id))

    def _warn_of(self, cells: Sequence[str | None]) -> None:
        counts = Counter(cell for cell in cells if cell)
        for text, count in counts.most_common(MOST_WARNINGS):
            warn(f"sweep {self.id}, {count} of {len(cells)} jobs: {text}")
        if len(counts) > MOST_WARNINGS:
            warn(f"sweep {self.id}: Other jobs have warnings too; the column `warnings` has them all.")

    def _count_states(self) -> str:
        return ", ".join(f"{count} {state}" for state, count in self.info["states"].items() if count)

    def _look(self, seconds: float) -> Standing:
        self.info = self._connection.get(route("sweeps", self.id), {"wait": seconds, "limit": 0})
        left = self.info["states"]["queued"] + self.info["states"]["running"]
        return Standing(self.info["done"], 1 - left / self.info["size"], self._count_states())
