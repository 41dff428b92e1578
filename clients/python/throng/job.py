"""A job on a daemon."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from .connection import Connection, Query, route
from .errors import Fault, JobCancelled, JobFailed
from .result import Result
from .waiting import Standing, wait_for

FOLLOW_SECONDS = 20
FIELDS = ["id", "name", "kind", "state", "progress", "owner", "sweep"]
TIMES = ["created_at", "started_at", "finished_at"]


class Job:
    """`info` is the job as the daemon last described it. refresh(), wait() and cancel() renew it."""

    def __init__(self, connection: Connection, info: dict[str, Any]) -> None:
        self._connection = connection
        self.info = info
        self.id: str = info["id"]

    def __repr__(self) -> str:
        return f"<Job {self.id} {self.info['kind']} {self.state}>"

    @property
    def state(self) -> str:
        """One of queued, running, succeeded, failed and cancelled."""
        return str(self.info["state"])

    @property
    def url(self) -> str:
        """Its page on the dashboard. For a private daemon the address holds the token."""
        return self._connection.page_url(f"jobs/{self.id}")

    @property
    def has_ended(self) -> bool:
        return self.info["finished_at"] is not None

    @property
    def spec(self) -> dict[str, Any]:
        """With its defaults filled in. It can be submitted again."""
        if "spec" not in self.info:
            self.refresh()
        return dict(self.info["spec"])

    def refresh(self) -> "Job":
        self._look(0)
        return self

    def wait(self, *, timeout: float | None = None, progress: bool | None = None) -> "Job":
        """Returns when the job has ended, in any way. By default a terminal or notebook shows a bar."""
        wait_for(self._look, self.info["name"] or self.info["kind"], timeout, progress)
        return self

    def result(self, *, timeout: float | None = None, progress: bool | None = None) -> Result:
        """Waits, then gives the result or raises JobFailed."""
        if not self.has_ended:
            self.wait(timeout=timeout, progress=progress)
        if self.state == "cancelled":
            raise JobCancelled(f"job {self.id} was cancelled", self.id)
        if self.state == "failed":
            raise JobFailed([Fault.from_json(self.info["error"])], self.id)
        return Result(self._connection, self)

    def follow(self) -> Iterator[dict[str, Any]]:
        """Every entry of the log as it is written, until the job ends."""
        for page in self._log_pages(FOLLOW_SECONDS):
            yield from page["entries"]

    def log(self) -> pd.DataFrame:
        """The log so far."""
        entries = []
        for page in self._log_pages(0):
            if not page["entries"]:
                break
            entries += page["entries"]

        columns = ["seq", "time", "attempt", "stage", "iteration", "residual"]
        frame = pd.DataFrame(entries, columns=None if entries else columns)
        return frame.assign(time=pd.to_datetime(frame["time"])).set_index("seq")

    def cancel(self) -> "Job":
        self.info = self._connection.post(route("jobs", self.id, "cancel"))
        return self

    def delete(self) -> None:
        """Removes a job that has ended, with its log and result."""
        self._connection.delete(route("jobs", self.id))

    def _look(self, seconds: float) -> Standing:
        self.info = self._connection.get(route("jobs", self.id), {"wait": seconds})
        queue = self.info.get("queue")
        note = f"place {queue['place']}, waiting for {queue['waits_for']}" if queue else self.state
        return Standing(self.has_ended, self.info["progress"], note)

    def _log_pages(self, seconds: float) -> Iterator[dict[str, Any]]:
        page: dict[str, Any] = {"next": 0, "done": False}
        while not page["done"]:
            page = self._connection.get(
                route("jobs", self.id, "log"), {"after": page["next"], "wait": seconds}
            )
            yield page


def list_jobs(connection: Connection, filters: Query) -> Iterator[Job]:
    """Newest first, fetched a page at a time."""
    for info in connection.pages("jobs", filters):
        yield Job(connection, info)


def tabulate(jobs: Iterable[Job]) -> pd.DataFrame:
    rows = [job.info | job.info["stats"] | {"error": (job.info["error"] or {}).get("detail")} for job in jobs]
    frame = pd.DataFrame(rows, columns=[*FIELDS, *TIMES, "run_seconds", "error"])
    return frame.assign(**{name: pd.to_datetime(frame[name], utc=True) for name in TIMES}).set_index("id")
