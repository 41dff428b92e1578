"""The loop that waits for a job or a sweep, with its progress bar."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from tqdm.auto import tqdm

# Each look is a long poll, which the end cuts short.
LOOK_SECONDS = 0.5
BAR_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


class Standing(NamedTuple):
    has_ended: bool
    fraction: float
    remark: str


def wait_for(
    look: Callable[[float], Standing], label: str, timeout: float | None, progress: bool | None
) -> None:
    """Calls `look` with the seconds that it may take, until it reports the end."""
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    hidden = None if progress is None else not progress

    with tqdm(total=1.0, desc=label[:40], bar_format=BAR_FORMAT, disable=hidden) as bar:
        while True:
            standing = look(max(0, min(LOOK_SECONDS, deadline - time.monotonic())))
            bar.n = standing.fraction
            bar.set_postfix_str(standing.remark)
            if standing.has_ended:
                return
            if time.monotonic() >= deadline:
                raise TimeoutError(f"{label} has not ended after {timeout} s, and goes on")
