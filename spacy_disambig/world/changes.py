"""What a fork has changed, and what that comes to over its base as the base now stands.

An entity that the fork has changed is its own, whole. Everything else is the base's.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from spacy_disambig.errors import WorldError, describe_value
from spacy_disambig.types import Json
from spacy_disambig.world import editing
from spacy_disambig.world.journal import Drop, Edit, Put
from spacy_disambig.world.reading.fields import FieldError, read_checked_entity, read_checked_fact, read_text
from spacy_disambig.world.reading.validation import validate_entity, validate_fact
from spacy_disambig.world.records import to_json
from spacy_disambig.world.world import World

_VERSION = 1
_SOURCE = "changes"
_PARTS: dict[str, tuple[type, str]] = {
    "entities": (dict, "an object"),
    "removed": (list, "a list"),
    "facts": (list, "a list"),
}
_ID_LINKS = ("part_of", "parent_concept")  # the others may be free labels
_HIERARCHIES = (("location", "part_of"), ("parent_concept",))  # links that must form no cycle


class Changes:
    __slots__ = ("facts", "gone", "records", "removed")

    def __init__(self) -> None:
        self.records: dict[str, bytes] = {}  # those that are new come in the order in which they were added
        self.removed: dict[str, None] = {}  # ids of the base; one that was added again is in `records` too
        self.facts: dict[str, Json] = {}
        self.gone: dict[str, None] = {}  # the fork's part of `World.removed`, which is not saved

    def __len__(self) -> int:
        return len(self.records) + len(self.removed) + len(self.facts)

    def clear(self) -> None:
        self.records, self.removed, self.facts = {}, {}, {}

    def note(self, edits: Iterable[Edit], base: World) -> None:
        for edit in edits:
            if isinstance(edit, Put):
                self.records[edit.entity.id] = edit.record
            elif isinstance(edit, Drop):
                self.records.pop(edit.entity.id, None)
                if edit.entity.id in base.rows:
                    self.removed[edit.entity.id] = None
                for fact in edit.facts:
                    self.facts.pop(fact.id, None)
            else:
                self.facts[edit.fact.id] = edit.fact.fields

    def put_into(self, world: World) -> None:
        """`world` is a copy of the base. Where the two disagree, the fork's changes hold."""
        for entity_id in self.removed:
            if entity_id in world.rows:
                editing.remove(world, entity_id)
            else:
                self.gone[entity_id] = None
        for entity_id, record in self.records.items():
            fields = json.loads(record)
            entity = read_checked_entity(entity_id, fields)
            lost = [link for link in _ID_LINKS if not self._exists(getattr(entity, link), world)]
            if lost:
                _put_without(lost, entity_id, fields, world)
            else:
                world.put(world.terms.put_into(entity), record)
        for links in _HIERARCHIES:
            self._break_cycles(links, world)
        for fields in self.facts.values():
            if read_checked_fact(fields).subject in world.rows:
                world.put_fact(fields)
            else:
                self.gone[read_checked_fact(fields).id] = None

    def _exists(self, target: str | None, world: World) -> bool:
        return target is None or target in world.rows or target in self.records

    def _break_cycles(self, links: tuple[str, ...], world: World) -> None:
        """The player put the bag in the box, and later the base put the box in the bag. The base's link gives way."""
        acyclic: set[str] = set()
        for start in self.records:
            while cycle := _find_cycle(start, links, acyclic, world):
                entity_id, link = min(cycle, key=lambda step: step[0] in self.records)
                _put_without([link], entity_id, editing.fields_of(world, entity_id), world)

    def to_dict(self) -> Json:
        return {
            "version": _VERSION,
            "entities": {entity_id: json.loads(record) for entity_id, record in self.records.items()},
            "removed": list(self.removed),
            "facts": json.loads(to_json(list(self.facts.values()), _SOURCE)),
        }

    @classmethod
    def from_dict(cls, saved: Any) -> "Changes":
        """Each record is checked on its own. What it points to is not, since the base may have changed."""
        entities, removed, facts = _read_parts(saved)
        changes = cls()
        for key, fields in entities.items():
            entity = validate_entity(key, fields, _unlinked, _AnyId(), _SOURCE)
            changes.records[entity.id] = to_json(fields, f"{_SOURCE}: {entity.id}")
        for position, entity_id in enumerate(removed):
            try:
                changes.removed[read_text(entity_id)] = None
            except FieldError as error:
                raise _refusal(f"removed[{position}]: {error}") from None
        for position, fields in enumerate(facts):
            try:
                fact = validate_fact(fields, _AnyId(), changes.facts, _SOURCE)
            except WorldError as error:
                raise WorldError(line.replace("facts[0]", f"facts[{position}]", 1) for line in error.problems) from None
            changes.facts[fact.id] = json.loads(to_json(fields, f"{_SOURCE}: {fact.id}"))
        return changes


class _AnyId(frozenset[str]):
    def __contains__(self, entity_id: object) -> bool:
        return True


def _unlinked(entity_id: str) -> Any:
    return read_checked_entity(entity_id, {})


def _read_parts(saved: Any) -> list[Any]:
    advice = "Pass what fork.changes() gave."
    if not isinstance(saved, Mapping):
        advice += " A list of changes goes to apply()." if isinstance(saved, list) else ""
        raise _refusal(f"expected an object, found {describe_value(saved)}. {advice}")
    version = saved.get("version")
    if type(version) is int and version > _VERSION:
        raise _refusal("saved by a later version of spacy_disambig. Upgrade to read them.")
    if type(version) is not int or version != _VERSION:
        raise _refusal(f"version: expected {_VERSION}, found {describe_value(version)}. {advice}")
    for key in saved.keys() - {"version", *_PARTS}:
        raise _refusal(f"{key}: unknown key. {advice}")
    for key, (kind, expected) in _PARTS.items():
        # Some JSON libraries can't tell an empty object from an empty list.
        if not isinstance(saved.get(key), kind) and saved.get(key) not in ({}, []):
            found = describe_value(saved[key]) if key in saved else "nothing"
            raise _refusal(f"{key}: expected {expected}, found {found}. {advice}")
    return [saved[key] or kind() for key, (kind, _) in _PARTS.items()]


def _refusal(problem: str) -> WorldError:
    return WorldError([f"{_SOURCE}: {problem}"])


def _put_without(links: list[str], entity_id: str, fields: Json, world: World) -> None:
    kept = {name: value for name, value in fields.items() if name not in links}
    world.put(world.terms.put_into(read_checked_entity(entity_id, kept)), to_json(kept, _SOURCE))


def _find_cycle(start: str, links: tuple[str, ...], acyclic: set[str], world: World) -> list[tuple[str, str]]:
    """Each entity of a cycle above `start`, with its link to the next. Entities under no cycle join `acyclic`."""
    path = {start: ""}
    while path:
        current = next(reversed(path))
        entity = world.entities[world.rows[current]]
        above = ((link, getattr(entity, link)) for link in links)
        link, target = next(((link, to) for link, to in above if to in world.rows and to not in acyclic), ("", ""))
        if not link:
            acyclic.add(path.popitem()[0])
            continue
        path[current] = link
        if target in path:
            return list(path.items())[list(path).index(target) :]
        path[target] = ""
    return []
