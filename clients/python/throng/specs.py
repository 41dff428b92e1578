"""From a spec file, or a dict with DataFrames and paths, to the JSON that a daemon takes."""

import datetime
import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .errors import Fault, SpecError
from .types import JobSpec

FilePath = str | os.PathLike[str]
Spec = JobSpec | Mapping[str, Any] | FilePath
# Gives what is to stand in the spec for a file, a DataFrame or a Series, which is at the pointer.
Uploader = Callable[["Path | pd.DataFrame | pd.Series[Any]", str], Any]

# A cell with a carriage return is quoted only if that is part of the line's end.
LINE_END = "\r\n"
NO_DURATIONS = 'a spec cannot hold a duration; give years, a date, or a tenor such as "90D"'


def load(path: FilePath) -> dict[str, Any]:
    """Reads a spec file. The NAME of each {"path": NAME} becomes a Path, taken from the file's folder."""
    file = Path(path).expanduser().absolute()

    def make_object(members: list[tuple[str, Any]]) -> Any:
        whole: dict[str, Any] = {}
        for key, value in members:
            if key in whole:
                raise SpecError(f'{path} has the key "{key}" twice in one object')
            whole[key] = value
        if not names_a_path(whole):
            return whole
        named = file.parent / whole["path"]
        return named if len(whole) == 1 else whole | {"path": named}

    try:
        spec = json.loads(file.read_bytes(), object_pairs_hook=make_object)
    except json.JSONDecodeError as error:
        detail = f"{path}, line {error.lineno}, column {error.colno}: {error.msg}"
        fault = Fault(detail, line=error.lineno, column=error.colno)
        raise SpecError([fault]) from None
    except (OSError, UnicodeDecodeError) as error:
        raise SpecError(f"cannot read {path}: {error}") from None
    if not isinstance(spec, dict):
        raise SpecError(f'{path} must hold one object, such as {{"kind": "economy"}}')
    return spec


def as_mapping(spec: Spec) -> Mapping[str, Any]:
    return spec if isinstance(spec, Mapping) else load(spec)


def names_a_path(value: Mapping[str, Any]) -> bool:
    return value.keys() <= {"path", "sheet", "part"} and isinstance(value.get("path"), str | os.PathLike)


def frame_to_csv(frame: pd.DataFrame) -> bytes:
    """Labels that say something are written, and those that pandas made up are not."""

    def is_counting(labels: "pd.Index[Any]") -> bool:
        return labels.name is None and labels.equals(pd.RangeIndex(len(labels)))

    has_header = not is_counting(frame.columns)
    if any(frame.index.names):
        return frame.to_csv(header=has_header, lineterminator=LINE_END).encode()

    # Whole numbers down the side are left over from a filter, unless numbers run across too, as in a surface.
    is_grid = has_header and pd.api.types.is_numeric_dtype(frame.columns)
    is_leftover = pd.api.types.is_integer_dtype(frame.index) and not is_grid
    has_index = not is_leftover and not is_counting(frame.index)
    return frame.to_csv(
        header=has_header, index=has_index, index_label="label", lineterminator=LINE_END
    ).encode()


def to_plain(value: Any, upload: Uploader, pointer: str = "") -> Any:
    """A copy that JSON can hold, with every path and DataFrame uploaded."""
    if isinstance(value, Mapping) and names_a_path(value):
        choices = {key: item for key, item in value.items() if key != "path"}
        return upload(existing_file(value["path"], pointer), pointer) | to_plain(choices, upload, pointer)
    if isinstance(value, os.PathLike):
        return upload(existing_file(value, pointer), pointer)
    if isinstance(value, pd.DataFrame | pd.Series):
        return upload(value, pointer)
    if isinstance(value, np.ndarray | np.generic):
        value = without_raw_times(value, pointer)
    if hasattr(value, "tolist"):  # arrays and their scalars, of any library
        value = value.tolist()
    if isinstance(value, Mapping):
        if len(set(map(str, value))) < len(value):
            raise SpecError([Fault('has two keys that are the same as text, such as 1 and "1"', pointer)])
        return {str(key): to_plain(item, upload, pointer_to(pointer, key)) for key, item in value.items()}
    # A set has no order, and so would not give the same job twice.
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | set | frozenset):
        return [to_plain(item, upload, pointer_to(pointer, index)) for index, item in enumerate(value)]
    return plain_scalar(value, pointer)


def without_raw_times(value: Any, pointer: str) -> Any:
    """tolist() would give some of NumPy's times as bare counts of their unit: 6 for six months."""
    if np.issubdtype(value.dtype, np.timedelta64):
        raise SpecError([Fault(NO_DURATIONS, pointer)])
    return value.astype("datetime64[us]") if np.issubdtype(value.dtype, np.datetime64) else value


def pointer_to(parent: str, key: object) -> str:
    return f"{parent}/{str(key).replace('~', '~0').replace('/', '~1')}"


def existing_file(path: FilePath, pointer: str) -> Path:
    file = Path(path).expanduser().absolute()
    if not file.is_file():
        raise SpecError([Fault(f"there is no file {file}", pointer)])
    return file


def plain_scalar(value: Any, pointer: str) -> Any:
    if value is pd.NaT:
        raise SpecError([Fault("must be a date, got NaT; None is a blank cell", pointer)])
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, datetime.timedelta):
        raise SpecError([Fault(NO_DURATIONS, pointer)])
    if isinstance(value, float) and not math.isfinite(value):
        raise SpecError([Fault(f"must be a finite number, got {value}; None is a blank cell", pointer)])
    if value is None or isinstance(value, str | int | float):
        return value
    raise SpecError([Fault(f"a spec cannot hold a {type(value).__name__}", pointer)])
