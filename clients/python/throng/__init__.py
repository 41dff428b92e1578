"""Throng, the simulation service, from Python.

import throng

result = throng.run(throng.example("economy/aiyagari"))
print(result)
result.plot()
"""

from . import types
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
from .private import example, examples, private_client, run
from .result import Result
from .specs import load
from .sweep import Sweep
from .version import __version__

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
    "__version__",
    "example",
    "examples",
    "load",
    "local",
    "private_client",
    "run",
    "types",
]
