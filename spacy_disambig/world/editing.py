"""Change a world in place. A change is checked first, so one that is refused leaves the world as it was."""

import json
from collections.abc import Container, Mapping
from typing import Any

from spacy_disambig.errors import WorldError, describe_value, did_you_mean
from spacy_disambig.lang.relation_nouns import senses_written
from spacy_disambig.types import Json
from spacy_disambig.world.reading.fields import is_relations, read_quantity, read_relations, read_texts
from spacy_disambig.world.reading.terms import term_key
from spacy_disambig.world.reading.validation import check_size, validate_entity, validate_fact
from spacy_disambig.world.records import to_json
from spacy_disambig.world.world import World

_SOURCE = "world"


def fields_of(world: World, entity_id: str) -> Json:
    if entity_id not in world.rows:
        raise WorldError([f'{_SOURCE}: no entity "{entity_id}". {did_you_mean(str(entity_id), world.rows)}'.strip()])
    return world.records.fields(world.rows[entity_id])


def add(world: World, entity_id: str, fields: Mapping[str, Any]) -> None:
    if str(entity_id) in world.rows:
        raise WorldError([f"{_SOURCE}: {entity_id}: this id is already in use. Update it, or choose another id."])
    check_size(len(world.rows) + 1, _SOURCE)
    put(world, entity_id, world.translation.over_entity(str(entity_id), fields))


def update(world: World, entity_id: str, changes: Mapping[str, Any]) -> None:
    fields = fields_of(world, entity_id) | dict(changes)
    put(world, entity_id, {name: value for name, value in fields.items() if value is not None})


def rename(world: World, entity_id: str, display: str) -> None:
    fields = fields_of(world, entity_id)
    old = world.key_of(world.entities[world.rows[entity_id]].label)
    changes: Json = {"display": display, "name": None}
    for name in fields.keys() & {"primary_aliases", "qualified_aliases", "aliases"}:
        changes[name] = [alias for alias in read_texts(fields[name]) if world.key_of(alias) != old]
    update(world, entity_id, changes)


def remove(world: World, entity_id: str) -> None:
    """What it held or owned stays where it was, and whatever else pointed to it no longer does."""
    fields_of(world, entity_id)
    row = world.rows[entity_id]
    place = world.place_of(row)
    for other in [world.entities[other] for other in sorted(world.referring_to(entity_id) - {row})]:
        changes: Json = {name: None for name in ("part_of", "parent_concept") if getattr(other, name) == entity_id}
        if other.location == entity_id or (other.location is None and other.part_of == entity_id):
            changes["location"] = place
        for name in ("related", "event"):
            if entity_id in getattr(other, name):
                changes[name] = [target for target in getattr(other, name) if target != entity_id]
        if any(entity_id in ids for _, ids in other.relations):
            changes["relations"] = _without(fields_of(world, other.id)["relations"], entity_id)
        update(world, other.id, changes)
    world.drop(entity_id)


def set_attribute(world: World, entity_id: str, name: str, value: Any) -> None:
    """It takes the place of the same attribute in another spelling, and of an adjective such as `color:red`."""
    fields, key = fields_of(world, entity_id), term_key(_check_name(entity_id, "attributes", name))
    written = fields.get("attributes") or {}
    name = next((other for other in written if term_key(other) == key), name)
    attributes = {
        other: item for other, item in (written | {name: value}).items() if other == name or term_key(other) != key
    }
    if value is None:
        del attributes[name]
    changes: Json = {"attributes": attributes or None}
    adjectives = read_texts(fields.get("adjectives"))
    if stated := [text for text in adjectives if ":" in text and term_key(text.partition(":")[0]) == key]:
        changes["adjectives"] = [text for text in adjectives if text not in stated] or None
    update(world, entity_id, changes)


def set_quantity(world: World, entity_id: str, quantity: Any) -> None:
    if quantity is not None and read_quantity(quantity) is None:
        raise _refusal(entity_id, "quantity", f"expected a number from 0 up, found {describe_value(quantity)}.")
    update(world, entity_id, {"quantity": quantity})


def add_relation(world: World, entity_id: str, noun: str, other: str) -> None:
    written, noun = fields_of(world, entity_id).get("relations") or {}, _check_name(entity_id, "relations", noun)
    fields_of(world, other)
    if other == entity_id:
        raise _refusal(entity_id, f"relations.{noun}", "an entity can't be related to itself. Name another.")
    if not is_relations(written):
        raise _refusal(entity_id, "relations", "it has a field of your own by this name. Rename that first.")
    ids = list(dict.fromkeys([*read_texts(written.get(noun)), other]))
    update(world, entity_id, {"relations": written | {noun: ids if len(ids) > 1 else other}})


def remove_relation(world: World, entity_id: str, noun: str, other: str) -> None:
    """Remove a relation on whichever side it is written, and under any noun of its kind."""
    language, changes = world.language, {}
    kinds = {sense.kind for sense in senses_written(_check_name(entity_id, "relations", noun), language)}
    inverses = {written for kind in kinds for written in language.relations.implied_by.get(kind, ())}
    for holder, named, wanted in ((entity_id, other, kinds), (other, entity_id, inverses)):
        if holder == entity_id or holder in world.rows:  # the other may be an id that leads nowhere
            written = fields_of(world, holder).get("relations")
            pairs = ((own, senses_written(own, language)) for own, ids in read_relations(written) if named in ids)
            if nouns := {own for own, senses in pairs if any(sense.kind in wanted for sense in senses)}:
                changes[holder] = {"relations": _without(written, named, nouns)}
    if not changes:
        raise _refusal(entity_id, f"relations.{noun}", f'no such relation to "{other}" is written, on either side.')
    for holder, change in changes.items():
        update(world, holder, change)


def _without(relations: Any, entity_id: str, nouns: Container[str] | None = None) -> Json | None:
    """The relations as they were written, less one id: under these nouns, or under all."""
    kept = dict(relations)
    for noun, given in relations.items():
        if entity_id in (ids := read_texts(given)) and (nouns is None or noun in nouns):
            kept[noun] = [other for other in ids if other != entity_id]
            if not kept[noun]:
                del kept[noun]
    return kept or None


def _check_name(entity_id: str, field: str, name: Any) -> str:
    if not isinstance(name, str) or not name.strip():
        raise _refusal(entity_id, field, f"expected a name, found {describe_value(name)}.")
    return name


def _refusal(entity_id: str, field: str, problem: str) -> WorldError:
    return WorldError([f"{_SOURCE}: {entity_id}.{field}: {problem}"])


def add_fact(world: World, fields: Mapping[str, Any]) -> None:
    validate_fact(fields, world.rows, world.facts, _SOURCE)
    world.put_fact(json.loads(to_json(world.translation.over_fact(fields), _SOURCE)))


def put(world: World, entity_id: str, fields: Mapping[str, Any]) -> None:
    """Validate an entity, and add it or replace the one with its id."""
    entity = validate_entity(entity_id, fields, lambda other: world.entities[world.rows[other]], world.rows, _SOURCE)
    world.put(world.terms.put_into(entity), to_json(fields, _SOURCE))
