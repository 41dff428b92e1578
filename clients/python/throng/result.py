"""What a job that succeeded has made. Series stay on the daemon until they are asked for."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .connection import Connection, route
from .errors import warn
from .figures import Figure, as_html, as_text, headline_figures
from .folder import replacing_results
from .series import Series
from .specs import FilePath

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure

    from .job import Job


class Result:
    """`warnings` are the summary's, each of which is also issued as a ResultWarning. `chosen` has the
    settings that the spec left out and Throng picked, by dotted name."""

    def __init__(self, connection: Connection, job: "Job") -> None:
        listing = connection.get(route("jobs", job.id, "result"))
        self._plots = connection.kinds.get(job.info["kind"], {}).get("plots", {})
        self._connection = connection
        self._series = {series["name"]: series for series in listing["series"]}
        self.job = job
        self.job_id = job.id
        self.summary: dict[str, Any] = listing["summary"]
        self.series_names: list[str] = list(self._series)
        self.artifacts: list[str] = listing["artifacts"]
        self.warnings: list[str] = self.summary.get("warnings", [])
        self.chosen: dict[str, Any] = self.summary.get("chosen", {})
        for sentence in self.warnings:
            warn(f"job {job.id}: {sentence}")

    def __repr__(self) -> str:
        return as_text(*self._overview())

    def _repr_html_(self) -> str:
        return as_html(*self._overview())

    def plot(
        self,
        title: str | None = None,
        *,
        show: str | None = None,
        where: Mapping[str, Any] | None = None,
        ax: "matplotlib.axes.Axes | None" = None,
    ) -> "matplotlib.figure.Figure":
        """Draws the dashboard's plots of this result, or the one with that title, which may go on `ax`.

        `show` and `where` stand for the dashboard's controls: the column to draw, and the values of others.
        """
        from .plots import Request, draw  # matplotlib is slow to import

        all_series = [Series(self._connection, self.job_id, listing) for listing in self._series.values()]
        return draw(Request(all_series, self.summary, self._plots, show, where or {}), title, ax)

    def series(
        self, name: str, *, columns: Sequence[str] | None = None, points: int | None = None
    ) -> pd.DataFrame:
        """Every row; or about `points` of them for a plot, with each column's extremes."""
        if name not in self._series:
            raise KeyError(f"there is no series {name!r}; the result has {self.series_names}")
        return Series(self._connection, self.job_id, self._series[name]).read(columns, points=points)

    def jacobians(self) -> dict[str, dict[str, NDArray[np.float64]]]:
        """An economy's {output: {input: matrix}}. Entry [t, s] is the response in t to a change in s."""
        table = self.series("jacobians").drop(columns=["period", "shock_period"])
        periods = math.isqrt(len(table))
        jacobians: dict[str, dict[str, NDArray[np.float64]]] = {}
        for column in table.columns:
            output, cause = column.split("_by_")
            matrix = table[column].to_numpy(np.float64, copy=True).reshape(periods, periods)
            jacobians.setdefault(output, {})[cause] = matrix
        return jacobians

    def download(self, artifact: str, path: FilePath | None = None) -> Path:
        """Saves an artifact, by default under its own name."""
        target = Path(path or Path(artifact).name).expanduser()
        return self._connection.download(route("jobs", self.job_id, "artifacts", artifact), target)

    def save(self, folder: FilePath) -> Path:
        """Writes summary.json, a CSV for each series and the artifacts, in place of earlier results.

        Raises FileExistsError, having changed nothing, if a file of the user's has one of those names.
        """
        target = Path(folder).expanduser()
        tables = {file_name(f"{name}.csv"): name for name in self.series_names}
        artifacts = {file_name(name): name for name in self.artifacts}

        with replacing_results(target, [*tables, *artifacts, "summary.json"]) as staging:
            for file, name in tables.items():
                path = route("jobs", self.job_id, "series", name)
                self._connection.download(path, staging / file, {"format": "csv"})
            for file, name in artifacts.items():
                self.download(name, staging / file)
            (staging / "summary.json").write_text(json.dumps(self.summary, indent=2) + "\n")
        return target

    def _overview(self) -> tuple[str, list[Figure], list[str]]:
        title = self.job.info["name"] or f"Result of {self.job.info['kind']} job {self.job_id}"
        lists = {"Series": self.series_names, "Artifacts": self.artifacts}
        notes = [f"Warning: {sentence}" for sentence in self.warnings]
        notes += [
            f"Columns ignored in {table['pointer']}: {', '.join(table['ignored_columns'])}"
            for table in self.job.info["tables"]
            if table["ignored_columns"]
        ]
        notes += [f"{label}: {', '.join(names)}" for label, names in lists.items() if names]
        return title, headline_figures(self.summary, self._plots), notes


def file_name(name: str) -> str:
    return name.replace("/", "_")
