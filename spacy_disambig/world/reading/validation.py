"""Turn plain data into a world's content, or report everything that is wrong with it at once.

town.json: wedding_guests.parent_concept: no entity "guest". Did you mean "guests"?
"""

import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from operator import attrgetter
from pathlib import Path
from typing import Any

from spacy_disambig.errors import WorldError, describe_value, did_you_mean, misspelt_key
from spacy_disambig.files.trees import RepeatedKeys
from spacy_disambig.world.entity import Content, Entity, Fact
from spacy_disambig.world.reading.fields import (
    ENTITY_FIELDS,
    FACT_FIELDS,
    LATER_FIELDS,
    FieldError,
    Readers,
    read_plain_fields,
    read_text,
    read_texts,
    suggest_field,
)
from spacy_disambig.world.reading.sections import is_surely_section

MOST_ENTITIES = 5_000_000
LARGEST_FILE = 2_000_000_000  # bytes

_SECTIONS = ("entities", "cues", "facts", "translations")
_MOST_SUGGESTIONS = 50  # each one scans every id
_LONGEST_COMPARED = 200  # characters; comparing two texts takes cubic time at worst
_MOST_CYCLES = 50  # each one sorts the whole graph


def validate(data: Any, source: str) -> Content:
    validator = _Validator(source)
    content = validator.read(data)
    validator.finish()
    return content


def check_size(entities: int, source: str) -> None:
    if entities > MOST_ENTITIES:
        raise WorldError(
            [f"{source}: {entities:,} entities are more than a world can hold, {MOST_ENTITIES:,}. Split the world."]
        )


def check_file_size(path: Path) -> None:
    """Before it is read, since that alone could take all the memory. Other faults are the reader's to report."""
    with suppress(OSError):
        if (size := path.stat().st_size) > LARGEST_FILE:
            raise WorldError(
                [f"{path}: {size:,} bytes are more than a world file can hold, {LARGEST_FILE:,}. Split the world."]
            )


def validate_entity(
    key: str, fields: Any, look_up: Callable[[str], Entity], ids: Collection[str], source: str
) -> Entity:
    """Check one entity against a sound world, at a cost that does not grow with the world."""
    validator = _Validator(source, ids)
    for entity_id, given in validator.items({key: fields}, "", "", ""):
        validator.read_entity(entity_id, given)
    validator.finish()
    reached = list(validator.entities.values())
    for entity in reached:  # a new cycle must pass through it, so only what lies above it can be in one
        above = {entity.location, entity.part_of, entity.parent_concept} - validator.entities.keys()
        found = {other: look_up(other) for other in above if other is not None and other in ids}
        validator.entities |= found
        reached += found.values()
    validator.check_links()
    validator.finish()
    return reached[0]


def validate_fact(fields: Any, ids: Collection[str], facts: Collection[str], source: str) -> Fact:
    validator = _Validator(source, ids)
    found = validator.read_facts([fields])
    if found and found[0].id in facts:
        validator.report(found[0].id, "there is such a fact already. Choose another id.")
    validator.finish()
    return found[0]


class _Validator:
    def __init__(self, source: str, other_ids: Collection[str] = ()) -> None:
        self.source = source
        self.other_ids = other_ids
        self.problems: list[str] = []
        self.entities: dict[str, Entity] = {}

    def report(self, place: str, problem: str) -> None:
        line = f"{self.source}: {place}: {problem}"
        self.problems.append(line.encode("utf-8", "backslashreplace").decode())

    def finish(self) -> None:
        if self.problems:
            raise WorldError(self.problems)

    def read(self, data: Any) -> Content:
        sections = self.read_sections(data)
        check_size(len(sections["entities"]) if isinstance(sections["entities"], Mapping) else 0, self.source)
        for key, fields in self.items(sections.get("entities", {}), "entities", '{"lamp": {"display": "lamp"}}', ""):
            self.read_entity(key, fields)
        self.check_links()
        cues, facts = self.read_cues(sections.get("cues") or {}), self.read_facts(sections.get("facts") or [])
        return Content(tuple(self.entities.values()), cues, facts)

    def read_sections(self, data: Any) -> Mapping[str, Any]:
        """A world is either {"entities": ..., "cues": ..., "facts": ...} or just the entities."""
        if not isinstance(data, Mapping):
            return {"entities": data}
        wrapper = next((key for key in data if key == "entities" or _is_misspelt_wrapper(key, data[key])), None)
        if wrapper is None:
            return {"entities": data}
        for key, _ in self.items(data, "", "", ""):
            if key not in _SECTIONS and (suggestion := misspelt_key(key, _SECTIONS)):
                self.report(key, f"unknown section. {suggestion}")
            elif key not in _SECTIONS and _is_entity(key, data[key]):
                self.report(key, 'this entity stands outside "entities". Move it inside.')
        return {**data, "entities": data[wrapper]}

    def items(self, value: Any, place: str, example: str, prefix: str) -> Iterator[tuple[str, Any]]:
        if not isinstance(value, Mapping):
            self.report(place, f"expected an object, found {describe_value(value)}. Write it as {example}.")
            return
        for key in value.repeated if isinstance(value, RepeatedKeys) else ():
            self.report(prefix + key, "duplicate key: only the last would count. Merge them or rename one.")
        for key, item in value.items():
            try:
                yield read_text(key), item
            except FieldError as error:
                self.report(f"{prefix}{key}", str(error))

    def read_fields(self, place: str, value: Any, readers: Readers, example: str) -> dict[str, Any]:
        fields = {}
        for key, item in self.items(value, place, example, f"{place}."):
            if key not in readers:
                if suggestion := suggest_field(key, tuple(readers)):
                    self.report(f"{place}.{key}", f"unknown field. {suggestion}")
            elif item is not None and item != "":
                try:
                    fields[key] = readers[key](item)
                except FieldError as error:
                    self.report(f"{place}.{key}", str(error))
                for repeated in item.repeated if isinstance(item, RepeatedKeys) and key not in LATER_FIELDS else ():
                    self.report(f"{place}.{key}.{repeated}", "duplicate key. Give both values in one list.")
        return fields

    def read_entity(self, key: str, value: Any) -> None:
        fields = read_plain_fields(value)
        if fields is None:
            fields = self.read_fields(key, value, ENTITY_FIELDS, '{"display": "brass lamp"}')
        if not key.strip():
            self.report("entities", "an id is empty. Give the entity an id.")
        if key in self.entities:
            self.report(key, "duplicate id, once as a number and once as text. Rename one.")
        if fields.pop("id", key) != key:
            self.report(f"{key}.id", f'differs from the entity\'s key. Make it "{key}" or remove it.')
        if fields.get("location") == key:  # unlike a longer cycle, this has one harmless reading
            warnings.warn(f"{self.source}: {key}.location: it is its own location, which is ignored.", stacklevel=1)
            del fields["location"]
        self.entities[key] = Entity(key, **fields)

    def check_id(self, place: str, target: str | None) -> None:
        if target is not None and target not in self.entities and target not in self.other_ids:
            suggests = len(self.problems) < _MOST_SUGGESTIONS and len(target) <= _LONGEST_COMPARED
            suggestion = did_you_mean(target, self.other_ids or self.entities) if suggests else ""
            self.report(place, f'no entity "{target}". {suggestion or "Add it, or remove the reference."}')

    def check_links(self) -> None:
        """`location`, `related` and `event` may be free labels, so only these two can dangle."""
        for entity in self.entities.values():
            if entity.part_of is not None or entity.parent_concept is not None:
                self.check_id(f"{entity.id}.part_of", entity.part_of)
                self.check_id(f"{entity.id}.parent_concept", entity.parent_concept)
        self.check_cycles("location", "part_of")
        self.check_cycles("parent_concept")

    def check_cycles(self, *fields: str) -> None:
        # Only what something points to can be in a cycle, and in a large world that is little.
        pointed_to = {target for field in fields for target in map(attrgetter(field), self.entities.values())}
        graph = {
            key: {target: field for field in fields if (target := getattr(entity, field)) in self.entities}
            for key, entity in self.entities.items()
            if key in pointed_to
        }
        for _ in range(_MOST_CYCLES):
            try:
                TopologicalSorter({key: targets for key, targets in graph.items() if targets}).prepare()
                return
            except CycleError as error:
                cycle = error.args[1][::-1]
                field = graph[cycle[0]].pop(cycle[1])
                self.report(f"{cycle[0]}.{field}", f"cycle: {' -> '.join(cycle)}. Remove one of these links.")

    def read_cues(self, value: Any) -> dict[str, tuple[str, ...]]:
        cues, comparisons = {}, _MOST_SUGGESTIONS
        entities = self.entities.values() if value else ()
        targets = {name for entity in entities for name in (entity.id, entity.type, entity.subtype) if name}
        for key, words in self.items(value, "cues", '{"currency": ["cost", "pay"]}', "cues."):
            # Cues for a type that the world doesn't have yet do no harm; only a near miss is a mistake.
            if key not in targets and len(key) <= _LONGEST_COMPARED and comparisons:
                comparisons -= 1
                if suggestion := misspelt_key(key, targets):
                    self.report(f"cues.{key}", f"no such type, subtype or id. {suggestion}")
            try:
                cues[key] = read_texts(words)
            except FieldError as error:
                self.report(f"cues.{key}", str(error))
        return cues

    def read_facts(self, value: Any) -> tuple[Fact, ...]:
        example = '{"id": "f1", "subject": "gregor", "text": "He is away."}'
        if not isinstance(value, list | tuple):
            self.report("facts", f"expected a list, found {describe_value(value)}. Write it as [{example}].")
            return ()
        facts: dict[str, Fact] = {}
        for position, item in enumerate(value):
            place = f"facts[{position}]"
            fields = self.read_fields(place, item, FACT_FIELDS, example)
            self.check_id(f"{place}.subject", fields.get("subject"))
            for required in ("id", "subject"):
                if isinstance(item, Mapping) and item.get(required) in (None, ""):
                    self.report(f"{place}.{required}", f"missing. Write a fact as {example}.")
            if fields.get("id") in facts:
                self.report(f"{place}.id", f'duplicate id "{fields["id"]}". Give each fact its own.')
            elif "id" in fields and "subject" in fields:
                facts[fields["id"]] = Fact(**fields)
        return tuple(facts.values())


def _is_entity(key: str, value: Any) -> bool:
    """ "Display" is a verb too."""
    return isinstance(value, Mapping) and "display" in value and not is_surely_section(key, value)


def _is_misspelt_wrapper(key: Any, value: Any) -> bool:
    holds_entities = isinstance(value, Mapping) and value and all(isinstance(item, Mapping) for item in value.values())
    return bool(holds_entities and "attributes" not in value and misspelt_key(str(key), ["entities"]))
