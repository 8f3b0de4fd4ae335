"""The optional sections of a world. An author may have one of the same name for their own use, so the shape decides."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from spacy_disambig.errors import describe_value
from spacy_disambig.world.entity import Value
from spacy_disambig.world.reading.fields import ENTITY_FIELDS

TYPE, HELD = "type", "held"  # what a verb may prefer, besides attributes
ENDS = {"low": -1, "high": 1}  # of an axis, each with its sign
EXAMPLES = {
    "axes": '{"y": {"low": "bottom", "high": "top"}}',
    "shades": '{"dark": ["navy", "black"]}',
    "verbs": '{"pry": {"object": {"open": false}, "with": {"type": "tool", "held": true}}}',
}

Faults = Iterator[tuple[str, str]]  # each is a place, and what is wrong there


def first_fault(name: str, section: Any) -> tuple[str, str] | None:
    """Where the section of this name differs in shape from its example, and how."""
    return next(_of_each(name, section, _MEMBERS[name]), None)


def is_sound(name: str, section: Any) -> bool:
    return name in EXAMPLES and first_fault(name, section) is None


def is_surely_section(name: Any, value: Any) -> bool:
    """Where it could be an entity too: a pair of shades has a `display`, and an axis has none."""
    if not (value and is_sound(name, value)):
        return False
    if name != "verbs":
        return ENTITY_FIELDS.keys().isdisjoint(value)
    roles = [role for roles in value.values() for role in roles]
    return bool(roles) and "attributes" not in value and ENTITY_FIELDS.keys().isdisjoint(roles)


def _expected(place: str, what: str, value: Any) -> tuple[str, str]:
    return place, f"expected {what}, found {describe_value(value)}"


def _of_each(place: str, value: Any, faults_of: Callable[[str, str, Any], Faults]) -> Faults:
    if not isinstance(value, Mapping):
        yield _expected(place, "an object", value)
        return
    for key, item in value.items():
        if isinstance(key, str):
            yield from faults_of(f"{place}.{key}", key, item)
        else:
            yield _expected(place, "text for each key", key)


def _of_words(place: str, key: str, value: Any) -> Faults:
    values = value if isinstance(value, list | tuple) else [value]
    yield from (_expected(place, "text", item) for item in values if not isinstance(item, str))


def _of_end(place: str, end: str, words: Any) -> Faults:
    yield from _of_words(place, end, words) if end in ENDS else [(place, 'expected "low" or "high"')]


def _of_preference(place: str, name: str, value: Any) -> Faults:
    if name == HELD and not isinstance(value, bool):
        yield _expected(place, "true or false", value)
    elif name == TYPE:
        yield from _of_words(place, name, value)
    for item in value if isinstance(value, list | tuple) else [value]:
        if not isinstance(item, Value):
            yield _expected(place, "text, a number, true or false", item)


def _of_role(place: str, role: str, wanted: Any) -> Faults:
    return _of_each(place, wanted, _of_preference)


_MEMBERS: dict[str, Callable[[str, str, Any], Faults]] = {
    "axes": lambda place, attribute, ends: _of_each(place, ends, _of_end),
    "shades": _of_words,
    "verbs": lambda place, verb, roles: _of_each(place, roles, _of_role),
}
