"""A list of changes as plain JSON, such as a game engine sends: put, patch and delete."""

from collections.abc import Mapping
from typing import Any

from spacy_disambig.errors import WorldError, describe_value, did_you_mean
from spacy_disambig.world import editing
from spacy_disambig.world.reading.fields import FieldError, read_text
from spacy_disambig.world.world import World

_KEYS = {"put": ("op", "id", "record"), "patch": ("op", "id", "record"), "delete": ("op", "id")}
_EXAMPLE = '{"op": "patch", "id": "lamp", "record": {"location": "shed"}}'


def apply(world: World, changes: Any) -> None:
    """Make the changes in order. If one is refused, the caller's transaction undoes the earlier ones."""
    if not isinstance(changes, list | tuple):
        raise WorldError([f"changes: expected a list, found {describe_value(changes)}. Write it as [{_EXAMPLE}]."])
    read = [_read(change, f"changes[{position}]") for position, change in enumerate(changes)]
    for position, (op, entity_id, record) in enumerate(read):
        try:
            if op == "delete":
                editing.remove(world, entity_id)
            elif op == "patch":
                editing.put(world, entity_id, merge_patch(editing.fields_of(world, entity_id), record))
            else:
                (editing.put if entity_id in world.rows else editing.add)(world, entity_id, record)
        except WorldError as error:
            problems = (line.removeprefix("world: ") for line in error.problems)
            raise WorldError(f"changes[{position}]: {problem}" for problem in problems) from None
        except RecursionError:
            raise WorldError([f"changes[{position}].record: it contains itself, or is nested too deeply."]) from None


def merge_patch(target: Any, patch: Any) -> Any:
    """RFC 7386: objects are merged key by key, null removes a key, and anything else replaces what was there."""
    if not isinstance(patch, Mapping):
        return patch
    merged = dict(target) if isinstance(target, Mapping) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value)
    return merged


def _read(change: Any, place: str) -> tuple[str, str, Mapping[str, Any]]:
    def refusal(key: object, problem: str) -> WorldError:
        return WorldError([f"{place}.{key}: {problem}".strip()])

    if not isinstance(change, Mapping):
        raise WorldError([f"{place}: expected an object, found {describe_value(change)}. Write it as {_EXAMPLE}."])
    op = change.get("op")
    if not isinstance(op, str) or op not in _KEYS:
        raise refusal("op", f'expected "put", "patch" or "delete", found {describe_value(op)}.')
    for key in change:
        if key not in _KEYS[op]:
            advice = did_you_mean(str(key), _KEYS[op]) or f"A {op} has only {', '.join(_KEYS[op])}."
            raise refusal(key, f"unknown key. {advice}")
    for key in _KEYS[op]:
        if key not in change:
            raise refusal(key, f"missing. Write a change as {_EXAMPLE}.")
    if not isinstance(record := change.get("record", {}), Mapping):
        raise refusal("record", f"expected an object, found {describe_value(record)}.")
    try:
        return op, read_text(change["id"]), record
    except FieldError as error:
        raise refusal("id", str(error)) from None
