"""Change one field of some objects in JSON where they stand, so that the author's layout survives."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from spacy_disambig.files.trees import Steps
from spacy_disambig.types import Json

_GAP = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    opening: int  # of its key
    start: int
    end: int


def edit_json(text: str, changes: Mapping[Steps, tuple[Json, Json]], field: str) -> str:
    """Raises ValueError or LookupError where the text is not plain JSON, or lacks an object."""
    members: dict[int, dict[str | int, _Member]] = {-1: dict(_members(text, 0, keyed=False))}

    def inside(start: int) -> dict[str | int, _Member]:
        if start not in members:
            members[start] = dict(_members(text, start + 1, keyed=text[start] == "{"))
        return members[start]

    edits = []
    for steps, (old, new) in changes.items():
        start = -1
        for step in steps:
            start = inside(start)[step].start
        edits.append(_edit(text, start, inside(start), field, old.get(field), new[field]))
    pieces, done = [], 0
    for start, end, written in sorted(edits):
        pieces += [text[done:start], written]
        done = end
    return "".join(pieces) + text[done:]


def _members(text: str, at: int, keyed: bool) -> Iterator[tuple[str | int, _Member]]:
    number = 0
    while (opening := _skip(text, at)) < len(text) and text[opening] not in "]}":
        key, at = _decode(text, opening) if keyed else (number, opening)
        start = _skip(text, at)
        at, number = _decode(text, start)[1], number + 1
        yield key, _Member(opening, start, at)


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _edit(
    text: str, start: int, members: dict[str | int, _Member], field: str, old: Any, new: list[Any]
) -> tuple[int, int, str]:
    """What is added is set out like what comes before it."""
    if field not in members:
        written = f"{_dump(field)}: {_dump(new)}"
        if not members:
            return start + 1, start + 1, written
        last = max(members.values())
        return last.end, last.end, _separator(text, last) + written
    own = members[field]
    if not (isinstance(old, list) and old and new[: len(old)] == old):
        return own.start, own.end, _dump(new)
    last = max(member for _, member in _members(text, own.start + 1, keyed=False))
    return last.end, last.end, "".join(_separator(text, last) + _dump(item) for item in new[len(old) :])


def _separator(text: str, member: _Member) -> str:
    start = member.opening
    while text[start - 1].isspace():
        start -= 1
    return "," + (text[start : member.opening] or " ")


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
