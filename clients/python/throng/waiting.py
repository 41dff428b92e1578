"""The loop that waits for a job or a sweep, with its progress bar."""

import html
import math
import sys
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any, NamedTuple

from tqdm import tqdm

# Each look is a long poll, which the end cuts short.
LOOK_SECONDS = 0.5
QUIET_SECONDS = 1.0
BAR_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


class Standing(NamedTuple):
    has_ended: bool
    fraction: float
    remark: str


class TerminalBar:
    def __init__(self, label: str, is_asked_for: bool) -> None:
        self._bar = tqdm(
            total=1.0,
            desc=label,
            bar_format=BAR_FORMAT,
            leave=is_asked_for,
            disable=False if is_asked_for else None,
            delay=math.inf,  # until the first show()
        )

    def show(self, standing: Standing) -> None:
        self._bar.delay = 0
        self._bar.n = standing.fraction
        self._bar.set_postfix_str(standing.remark)

    def close(self) -> None:
        self._bar.close()


class NotebookBar:
    """Plain HTML, which needs no widgets. Closing it empties its place in the cell."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._start = time.monotonic()
        self._handle: Any = None

    def show(self, standing: Standing) -> None:
        seconds = time.monotonic() - self._start
        text = f"{self._label}: {standing.fraction:.0%}, {seconds:.0f} s, {standing.remark}"
        markup = f'<progress value="{standing.fraction}"></progress> {html.escape(text)}'
        forms = {"text/plain": text, "text/html": markup}
        if self._handle:
            self._handle.update(forms, raw=True)
        else:
            self._handle = sys.modules["IPython.display"].display(forms, raw=True, display_id=True)

    def close(self) -> None:
        if self._handle:
            self._handle.update({"text/plain": "", "text/html": ""}, raw=True)


def is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def wait_for(
    look: Callable[[float], Standing], label: str, timeout: float | None, progress: bool | None
) -> None:
    """Calls `look` with the seconds that it may take, until it reports the end."""
    start = time.monotonic()
    deadline = start + (math.inf if timeout is None else timeout)
    shown_from = start + {None: QUIET_SECONDS, True: 0, False: math.inf}[progress]
    bar = NotebookBar(label[:40]) if is_in_notebook() else TerminalBar(label[:40], bool(progress))

    with closing(bar):
        while True:
            standing = look(max(0, min(LOOK_SECONDS, deadline - time.monotonic())))
            if time.monotonic() >= shown_from and (progress or not standing.has_ended):
                bar.show(standing)
            if standing.has_ended:
                return
            if time.monotonic() >= deadline:
                raise TimeoutError(f"{label} has not ended after {timeout} s, and goes on")
