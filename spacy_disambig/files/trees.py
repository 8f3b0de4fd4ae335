"""Read JSON or YAML into plain data, keeping what a parser would silently drop: lines, and repeated keys."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any, Protocol

Steps = tuple[str | int, ...]  # the way from a tree's root to one of its values
Lines = dict[Steps, int]


class Cursor(Protocol):
    @property
    def line(self) -> int: ...
    def peek(self) -> str: ...
    def value(self, field: str = "") -> Any: ...
    def items(self) -> Iterator[None]: ...
    def keys(self) -> Iterator[str]: ...


class RepeatedKeys(dict[str, Any]):
    """An object in which some keys were written more than once."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.repeated = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]


def read_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A million entities share one copy of each field's name."""
    plain = {sys.intern(key): value for key, value in pairs}
    return plain if len(plain) == len(pairs) else RepeatedKeys(pairs)


DECODER = json.JSONDecoder(object_pairs_hook=read_object)


def read_tree(cursor: Cursor, sections: tuple[str, ...], lines: Lines | None, at: Steps) -> Any:
    """The outer value and its `sections` are read in steps, and `lines` learns where each of their members starts."""

    def member(step: str | int) -> Any:
        field = str(step if len(at) == 1 else at[-1])
        if lines is not None:
            lines[(*at, step)] = cursor.line
        return read_tree(cursor, (), lines, (*at, step)) if step in sections else cursor.value(field)

    if cursor.peek() == "[":
        return [member(position) for position, _ in enumerate(cursor.items())]
    if cursor.peek() != "{":
        return cursor.value()
    members: dict[str, Any] = {}
    repeats = []
    for key in cursor.keys():  # noqa: SIM118
        if key in members:
            repeats.append((key, members[key]))
        members[key] = member(key)
    return RepeatedKeys([*repeats, *members.items()]) if repeats else members
