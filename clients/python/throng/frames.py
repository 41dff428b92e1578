"""From the daemon's columns to a DataFrame, with every value as it was."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

LARGEST_EXACT_FLOAT = 2**53


def has_long_integers(cells: list[Any]) -> bool:
    are_whole = all(cell is None or type(cell) is int for cell in cells)
    return are_whole and max(map(abs, filter(None, cells)), default=0) > LARGEST_EXACT_FLOAT


def as_frame(pages: Iterable[Mapping[str, list[Any]]]) -> pd.DataFrame:
    """pandas makes floats of integers that have a blank among them, so long ones stay Python's integers."""
    frames = []
    long_columns: set[str] = set()
    for page in pages:
        exact = {
            name: pd.Series(cells, dtype=object) for name, cells in page.items() if has_long_integers(cells)
        }
        long_columns.update(exact)
        frames.append(pd.DataFrame({**page, **exact}))

    whole = pd.concat(frames, ignore_index=True)
    frame = whole.infer_objects()
    for name in long_columns:
        if whole[name].hasnans:
            frame[name] = whole[name]
    return frame
