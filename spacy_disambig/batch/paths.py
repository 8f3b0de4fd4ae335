"""Paths into JSON, such as author.name or parts.0.text."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from spacy_disambig.types import Json

MISSING: Any = object()
_MOST_KEYS, _LONGEST_KEY, _DEEPEST = 20, 40, 2


def look_up(value: Any, path: str) -> Any:
    """MISSING if it leads nowhere. A key may have dots of its own."""
    if isinstance(value, list):
        value = (
            {step: value[int(step)]} if (step := path.partition(".")[0]).isdecimal() and int(step) < len(value) else {}
        )
    if not isinstance(value, dict):
        return MISSING
    if path in value:
        return value[path]
    dot = len(path)
    while (dot := path.rfind(".", 0, dot)) > 0:
        if path[:dot] in value and (found := look_up(value[path[:dot]], path[dot + 1 :])) is not MISSING:
            return found
    return MISSING


def first_label(value: Json, paths: Iterable[str]) -> Any:
    """The first text or number that any of them leads to, or None."""
    return next((found for path in paths if is_label(found := look_up(value, path))), None)


def is_label(value: Any) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool) and value != ""


def describe_keys(value: Json, prefix: str = "", depth: int = 0) -> str:
    """As paths that --column takes: `id, author.name, log (a list with who, said)`."""
    most = _MOST_KEYS >> depth
    shown = []
    for key, inner in islice(value.items(), most):
        path = prefix + key[:_LONGEST_KEY]
        first = inner[0] if isinstance(inner, list) and inner else inner
        if depth == _DEEPEST or not isinstance(first, dict) or not first:
            shown.append(path)
        elif first is inner:
            shown.append(describe_keys(first, f"{path}.", depth + 1))
        else:
            shown.append(f"{path} (a list with {describe_keys(first, '', depth + 1)})")
        if sum(map(len, shown)) > most * _MOST_KEYS:
            break
    return ", ".join(shown) + (", ..." if len(shown) < len(value) else "")
