"""A client of Throng, the simulation service.

import throng

with throng.local() as client:
    result = client.run({"kind": "economy"})
    print(result.summary["interest_rate"], result.series("policy"))
"""

from .client import Client
from .daemon import LocalClient, local
from .errors import (
    ApiError,
    Fault,
    JobCancelled,
    JobFailed,
    ResultWarning,
    SpecError,
    ThrongError,
    Unreachable,
)
from .job import Job
from .result import Result
from .specs import load
from .sweep import Sweep

__all__ = [
    "ApiError",
    "Client",
    "Fault",
    "Job",
    "JobCancelled",
    "JobFailed",
    "LocalClient",
    "Result",
    "ResultWarning",
    "SpecError",
    "Sweep",
    "ThrongError",
    "Unreachable",
    "load",
    "local",
]
