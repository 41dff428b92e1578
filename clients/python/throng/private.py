"""Running jobs with no client in sight, on a private daemon that starts at the first need."""

import json
import os
import subprocess
import threading
from typing import Any

from .daemon import LocalClient, find_binary, local
from .errors import SpecError, Unreachable
from .result import Result
from .specs import Spec

EXIT_USAGE = 2

_lock = threading.Lock()
# By process: a forked child must neither share its parent's connections nor stop its daemon.
_clients: dict[int, LocalClient] = {}


def private_client() -> LocalClient:
    """The client that run() uses, for sweeps and lists of jobs. Its daemon stops when Python ends."""
    with _lock:
        client = _clients.get(os.getpid())
        if client is None or not client.is_running:
            client = _clients[os.getpid()] = local()
        return client


def run(spec: Spec, *, progress: bool | None = None) -> Result:
    """Runs a dict or a spec file on this machine, and gives its result. An interrupt cancels the job."""
    return private_client().run(spec, progress=progress)


def examples() -> dict[str, str]:
    """What each built-in example is, by its name."""
    lines = (line.partition(" ") for line in _print_example().splitlines())
    return {name: title.strip() for name, _, title in lines}


def example(name: str) -> dict[str, Any]:
    """A new copy of a built-in example's spec, such as "economy/aiyagari", with its tables written in."""
    return dict(json.loads(_print_example("--", name)))


def _print_example(*arguments: str) -> str:
    done = subprocess.run([find_binary(None), "example", *arguments], capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        failure = SpecError if done.returncode == EXIT_USAGE else Unreachable
        raise failure(done.stderr.strip().removeprefix("throng: "))
    return done.stdout
