"""A list in a spec has only an order, so the labels of a Series or a matrix decide what that order is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from .errors import Fault, SpecError

Order = tuple[str, ...]

NAME_HEADERS = ("name", "ticker")
REMEDY = "or pass .to_numpy() to keep the order as it stands"


def texts(labels: Iterable[Any]) -> Order:
    return tuple(map(str, labels))


def are_labels(axis: "pd.Index[Any]") -> bool:
    """Row numbers that pandas made up say nothing."""
    return axis.is_unique and not isinstance(axis, pd.RangeIndex)


def is_square(frame: pd.DataFrame) -> bool:
    """Whether it has the same labels down and across, in any order."""
    return frame.index.is_unique and sorted(texts(frame.index)) == sorted(texts(frame.columns))


def row_names(table: Any) -> Order:
    """Of a list of objects or a DataFrame, such as `assets`. Anything else has none."""
    if not isinstance(table, pd.DataFrame):
        rows = table if isinstance(table, list | tuple) else []
        return texts(row["name"] for row in rows if isinstance(row, Mapping) and "name" in row)

    for header in table.columns:
        if str(header).strip().lower() in NAME_HEADERS:
            return texts(table[header])
    has_names = not pd.api.types.is_integer_dtype(table.index) or table.index.name is not None
    return texts(table.index) if has_names and not is_square(table) else ()


def pandas_values(value: Any) -> "Iterator[pd.DataFrame | pd.Series[Any]]":
    if isinstance(value, pd.DataFrame | pd.Series):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from pandas_values(item)


def by_labels(orders: Iterable[Order]) -> dict[frozenset[str], set[Order]]:
    grouped = defaultdict(set)
    for order in orders:
        grouped[frozenset(order)].add(order)
    return dict(grouped)


class Labels:
    """The orders in which a job's params give each set of labels."""

    def __init__(self, params: Any) -> None:
        self._params: Mapping[str, Any] = params if isinstance(params, Mapping) else {}

    @cached_property
    def _orders(self) -> dict[frozenset[str], set[Order]]:
        """A table's names overrule a matrix's rows, which overrule a Series."""
        values = list(pandas_values(self._params))
        series = [value.index for value in values if isinstance(value, pd.Series)]
        matrices = [value.index for value in values if isinstance(value, pd.DataFrame) and is_square(value)]
        return (
            # A Series' whole numbers may be the row numbers that a sort has left.
            by_labels(texts(axis) for axis in series if not pd.api.types.is_integer_dtype(axis))
            | by_labels(texts(axis) for axis in matrices if are_labels(axis))
            | by_labels(row_names(table) for table in self._params.values())
        )

    def positions(self, axis: "pd.Index[Any]", pointer: str) -> list[int]:
        """The axis's positions, in the order that the rest of the spec gives its labels."""
        if not are_labels(axis):
            return list(range(len(axis)))

        own = texts(axis)
        orders = self._orders.get(frozenset(own), {own})
        if len(orders) > 1:
            detail = f"has labels that the spec gives in several orders; put them in one with .loc, {REMEDY}"
            raise SpecError([Fault(detail, pointer)])

        (order,) = orders
        places = {label: place for place, label in enumerate(own)}
        return [places[label] for label in dict.fromkeys(order)]

    def check_weights(self, axis: "pd.Index[Any]", pointer: str) -> None:
        """A basket's weights go by its assets, so their labels must be matched to the assets' names."""
        assets = self._params.get("assets")
        if assets is None or axis.inferred_type != "string":
            return

        labels, names = texts(axis), row_names(assets)
        if not isinstance(assets, list | tuple | pd.DataFrame):
            detail = f"has labels, which cannot be matched to a file; give `assets` as a DataFrame, {REMEDY}"
            raise SpecError([Fault(detail, pointer)])
        if names and set(names) != set(labels):
            detail = f"has the labels {list(labels)}, but the assets are {list(names)}; match them, {REMEDY}"
            raise SpecError([Fault(detail, pointer)])
