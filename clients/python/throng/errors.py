"""What the client raises and warns of. An error that has a place in the spec carries it."""

import inspect
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Fault:
    """One thing wrong. `detail` says in words the row of a table, or the line of a text, where it has one."""

    detail: str
    pointer: str | None = None
    row: int | None = None
    line: int | None = None
    column: int | str | None = None

    @classmethod
    def from_json(cls, fault: Mapping[str, Any]) -> "Fault":
        return cls(
            fault["detail"], fault.get("pointer"), fault.get("row"), fault.get("line"), fault.get("column")
        )

    def __str__(self) -> str:
        return f"{self.pointer}: {self.detail}" if self.pointer else self.detail


class ThrongError(Exception):
    """The base of this package's exceptions. `faults` holds every fault found."""

    def __init__(self, faults: str | Sequence[Fault]) -> None:
        self.faults = [Fault(faults)] if isinstance(faults, str) else list(faults)
        super().__init__("\n".join(map(str, self.faults)))

    @property
    def pointer(self) -> str | None:
        """The first fault's JSON pointer, such as "/params/paths"."""
        return self.faults[0].pointer


class SpecError(ThrongError):
    """The spec was refused, here or by the daemon. Nothing was queued."""


class Unreachable(ThrongError):
    """The daemon did not answer, or a local one did not start."""


class ApiError(ThrongError):
    """The daemon refused a request with the HTTP status `status`."""

    def __init__(self, faults: str | Sequence[Fault], status: int = 0) -> None:
        super().__init__(faults)
        self.status = status


class JobFailed(ThrongError):
    """The job with the id `job_id` ended without a result. Its log is still there."""

    def __init__(self, faults: str | Sequence[Fault], job_id: str = "") -> None:
        super().__init__(faults)
        self.job_id = job_id


class JobCancelled(JobFailed):
    """Somebody cancelled the job."""


class ResultWarning(UserWarning):
    """A job succeeded, but something in its spec may have spoilt the answer."""


def warn(text: str) -> None:
    """Issues a ResultWarning at the line that called into this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, ResultWarning, stacklevel=level)
