"""A summary's headline figures, as the dashboard shows them, in text and in HTML."""

import html
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

MOST_FIGURES = 8
ACRONYMS = {"pv": "PV", "cte": "CTE", "mpc": "MPC", "id": "ID", "gini": "Gini"}


class Figure(NamedTuple):
    label: str
    text: str


def humanize(name: object) -> str:
    words = " ".join(ACRONYMS.get(word, word) for word in str(name).split("_"))
    return words[:1].upper() + words[1:]


def value_at(summary: Mapping[str, Any], dotted: str) -> Any:
    """None where there is nothing."""
    value: Any = summary
    for key in dotted.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def leaves(value: Any, error: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any, Any]]:
    """Each plain value, with its keys and its standard error. `error` has the value's shape, or is None."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from leaves(item, error[index] if isinstance(error, list) else None, (*keys, str(index)))
    elif isinstance(value, Mapping):
        for key, member in value.items():
            if not (key.endswith("_stderr") and key.removesuffix("_stderr") in value):
                twin = error.get(key) if isinstance(error, Mapping) else value.get(f"{key}_stderr")
                yield from leaves(member, twin, (*keys, key))
    elif value is not None:
        yield keys, value, error


def format_value(value: Any, error: Any, is_share: bool) -> str:
    """An estimate is cut at its error's second digit."""
    if isinstance(value, bool | str):
        return str(value)
    scale, unit = (100, "%") if is_share else (1, "")
    value *= scale
    if isinstance(error, int | float) and error > 0:
        places = min(max(0, 1 - math.floor(math.log10(scale * error))), 12)
        return f"{value:,.{places}f}{unit} ± {scale * error:,.{places}f}{unit}"
    if isinstance(value, int) or 1e5 <= abs(value) < 1e15:
        return f"{value:,.0f}{unit}"
    return f"{value:,.{4 if is_share else 5}g}{unit}"


def headline_figures(summary: Mapping[str, Any], plots: Mapping[str, Any]) -> list[Figure]:
    """A group's members are labelled with its name too, unless the kind shows nothing else."""
    fields = plots.get("figures", [])
    figures = []
    for field in fields:
        name = field.rpartition(".")[2]
        for keys, value, error in leaves(value_at(summary, field), value_at(summary, f"{field}_stderr")):
            words = keys if keys and len(fields) == 1 else (name, *keys)
            is_share = any(word in plots.get("percentages", []) for word in (name, *keys))
            figures.append(Figure(humanize(", ".join(words)), format_value(value, error, is_share)))
    return figures[:MOST_FIGURES]


def as_text(title: str, figures: Sequence[Figure], notes: Sequence[str]) -> str:
    width = max((len(figure.label) for figure in figures), default=0)
    return "\n".join([title, *(f"  {label:{width}}  {text}" for label, text in figures), *notes])


def as_html(title: str, figures: Sequence[Figure], notes: Sequence[str]) -> str:
    """The classes keep a notebook from taking what stands between two dollar signs for mathematics."""
    rows = "".join(
        f'<tr><th style="text-align: left">{html.escape(label)}</th><td>{html.escape(text)}</td></tr>'
        for label, text in figures
    )
    lines = "".join(f"<div>{html.escape(note)}</div>" for note in notes)
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<strong>{html.escape(title)}</strong><table>{rows}</table>{lines}</div>"
    )
