"""The fields of a spec: their dotted names, and the shape that each wants of a DataFrame or a Series."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from .errors import Fault, SpecError
from .labels import Labels, is_square, texts
from .types import EconomySpec

Schema = Mapping[str, Any]

# Every kind's spec has the same fields beside `params`.
OWN_FIELDS = EconomySpec.__annotations__.keys()


def as_pointer(field: str) -> str:
    """ "income.std" lies under params, and "seed" does not."""
    if field.startswith("/"):
        return field
    path = field.replace(".", "/")
    return f"/{path}" if path.partition("/")[0] in OWN_FIELDS else f"/params/{path}"


def as_pointers(changes: Mapping[str, Any]) -> dict[str, Any]:
    renamed: dict[str, Any] = {}
    for field, value in changes.items():
        if as_pointer(field) in renamed:
            raise SpecError(f"{as_pointer(field)} is given twice, under two names")
        renamed[as_pointer(field)] = value
    return renamed


def keys_of(pointer: str) -> list[str]:
    return [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]]


def keys_in_job(pointer: str) -> list[str]:
    """Where a place in a job's or a sweep's spec ends up in the job."""
    match keys_of(pointer):
        case ["job", *rest]:
            return rest
        case ["vary", field, _, *rest] | ["cases", _, field, *rest]:
            return keys_of(field) + rest
        case keys:
            return keys


def alternatives(schema: Schema, root: Schema) -> Iterator[Schema]:
    if "$ref" in schema:
        yield from alternatives(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    elif "anyOf" in schema:
        for choice in schema["anyOf"]:
            yield from alternatives(choice, root)
    else:
        yield schema


def members(schemas: list[Schema], key: str, root: Schema) -> list[Schema]:
    """What the member or item of that key may be, in a value that is one of the schemas."""
    found: list[Schema] = []
    for schema in schemas:
        member = schema.get("properties", {}).get(key) or schema.get(
            "items", schema.get("additionalProperties")
        )
        if isinstance(member, Mapping):
            found += alternatives(member, root)
    return found


def as_objects(frame: pd.DataFrame, pointer: str) -> list[dict[str, Any]]:
    """A named index is a column, a blank cell is left out, and a column "a.b" is the member b of a."""
    flat = frame.reset_index() if any(frame.index.names) else frame
    if flat.columns.has_duplicates:
        twice = flat.columns[flat.columns.duplicated()][0]
        raise SpecError([Fault(f"the DataFrame has the column {twice} twice", pointer)])

    objects = []
    for row in flat.to_dict("records"):
        cells = {str(name): cell for name, cell in row.items() if pd.isna(cell) is not True}
        objects.append(nested(cells, pointer))
    return objects


def nested(cells: Mapping[str, Any], pointer: str) -> dict[str, Any]:
    whole: dict[str, Any] = {}
    for name, cell in cells.items():
        *parents, last = name.split(".")
        place = whole
        for depth, parent in enumerate(parents, 1):
            if (outer := ".".join(parents[:depth])) in cells:
                raise SpecError([Fault(f"a row of the DataFrame has both {outer} and {name}", pointer)])
            place = place.setdefault(parent, {})
        place[last] = cell
    return whole


def job_of(spec: Mapping[str, Any]) -> Mapping[str, Any]:
    job = spec.get("job", spec)
    return job if isinstance(job, Mapping) else {}


def schemas_at(
    spec: Mapping[str, Any], pointer: str, kinds: Mapping[str, Schema]
) -> tuple[list[Schema], Schema]:
    """What the field may be, and its kind's whole schema. Both are empty for an unknown kind."""
    root = kinds.get(str(job_of(spec).get("kind")), {}).get("schema", {})
    schemas = [root] if root else []
    for key in keys_in_job(pointer)[1:]:
        schemas = members(schemas, key, root)
    return schemas, root


def takes_a_file(schemas: list[Schema]) -> bool:
    return any(schema.get("x-file") for schema in schemas)


def as_matrix(frame: pd.DataFrame, labels: Labels, pointer: str) -> list[Any]:
    """Columns that have the rows' labels go in the rows' order."""
    if is_square(frame):
        return list(frame.rename(columns=str)[list(texts(frame.index))].to_numpy())
    rows, columns = (labels.positions(axis, pointer) for axis in frame.axes)
    return list(frame.iloc[rows, columns].to_numpy())


def reshape_frame(
    frame: pd.DataFrame, schemas: list[Schema], root: Schema, labels: Labels, pointer: str
) -> list[Any] | None:
    """Its rows, where they are the items of the list that the field takes. None if it is to be a file.

    A frame with a spreadsheet's own headers is left to the daemon's reader of tables.
    """
    items = members(schemas, "0", root)
    fields = {name for item in items for name in item.get("properties", {})}
    headers = [*filter(None, frame.index.names), *frame.columns]
    has_only_fields = all(str(header).partition(".")[0] in fields for header in headers)
    if takes_a_file(schemas) and not (fields and has_only_fields):
        return None

    item_types = [item.get("type") for item in items]
    if "object" in item_types:
        return as_objects(frame, pointer)
    return as_matrix(frame, labels, pointer) if "array" in item_types else None


def reshape_series(
    series: "pd.Series[Any]", schemas: list[Schema], labels: Labels, pointer: str
) -> list[Any] | dict[Any, Any] | pd.DataFrame:
    """A table or an object, where the field takes that and no list of numbers. Otherwise a list."""
    if takes_a_file(schemas) and pd.api.types.is_numeric_dtype(series):
        return series.to_frame()

    types = [schema.get("type") for schema in schemas]
    if "object" in types and "array" not in types and series.index.is_unique:
        return series.to_dict()
    if keys_in_job(pointer)[-1:] == ["weights"]:
        labels.check_weights(series.index, pointer)
    return series.iloc[labels.positions(series.index, pointer)].tolist()
