"""What a job that succeeded has made. Series stay on the daemon until they are asked for."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .connection import Connection, route
from .errors import warn
from .folder import replacing_results
from .specs import FilePath

# JSON takes several times the room of a DataFrame, so a long series is fetched in pieces.
PAGE_CELLS = 1_000_000


class Result:
    """`warnings` are the summary's, each of which is also issued as a ResultWarning. `chosen` has the
    settings that the spec left out and Throng picked, by dotted name."""

    def __init__(self, connection: Connection, job_id: str) -> None:
        listing = connection.get(route("jobs", job_id, "result"))
        self._connection = connection
        self._series = {series["name"]: series for series in listing["series"]}
        self.job_id = job_id
        self.summary: dict[str, Any] = listing["summary"]
        self.series_names: list[str] = list(self._series)
        self.artifacts: list[str] = listing["artifacts"]
        self.warnings: list[str] = self.summary.get("warnings", [])
        self.chosen: dict[str, Any] = self.summary.get("chosen", {})
        for sentence in self.warnings:
            warn(f"job {job_id}: {sentence}")

    def __repr__(self) -> str:
        return f"<Result of job {self.job_id}: series {self.series_names}, artifacts {self.artifacts}>"

    def series(
        self, name: str, *, columns: Sequence[str] | None = None, points: int | None = None
    ) -> pd.DataFrame:
        """Every row; or about `points` of them for a plot, with each column's extremes."""
        if name not in self._series:
            raise KeyError(f"there is no series {name!r}; the result has {self.series_names}")
        if points is not None:
            return self._read(name, columns, points=points)

        series = self._series[name]
        page_rows = PAGE_CELLS // len(columns or series["columns"])
        offsets = range(0, max(series["rows"], 1), page_rows)
        pages = [self._read(name, columns, offset=offset, limit=page_rows) for offset in offsets]
        return pd.concat(pages, ignore_index=True).infer_objects()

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

    def _read(self, name: str, columns: Sequence[str] | None, **rows: int) -> pd.DataFrame:
        path = route("jobs", self.job_id, "series", name)
        answer = self._connection.get(path, {"columns": joined(columns), **rows})
        return pd.DataFrame(answer["columns"])


def file_name(name: str) -> str:
    return name.replace("/", "_")


def joined(names: Sequence[str] | None) -> str | None:
    """A lone string is one name, not a sequence of letters."""
    return names if names is None or isinstance(names, str) else ",".join(names)
