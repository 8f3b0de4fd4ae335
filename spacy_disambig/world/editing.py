"""Change a world in place. A change is checked first, so one that is refused leaves the world as it was."""

import json
from collections.abc import Mapping
from typing import Any

from spacy_disambig.errors import WorldError, did_you_mean
from spacy_disambig.types import Json
from spacy_disambig.world.reading.fields import read_texts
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
        raise WorldError([f"{_SOURCE}: {entity_id}: there is such an entity already. Update it, or choose another id."])
    check_size(len(world.rows) + 1, _SOURCE)
    _put(world, entity_id, world.translation.over_entity(str(entity_id), fields))


def update(world: World, entity_id: str, changes: Mapping[str, Any]) -> None:
    fields = fields_of(world, entity_id) | dict(changes)
    _put(world, entity_id, {name: value for name, value in fields.items() if value is not None})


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
        update(world, other.id, changes)
    world.drop(entity_id)


def add_fact(world: World, fields: Mapping[str, Any]) -> None:
    validate_fact(fields, world.rows, world.facts, _SOURCE)
    world.put_fact(json.loads(to_json(world.translation.over_fact(fields), _SOURCE)))


def _put(world: World, entity_id: str, fields: Mapping[str, Any]) -> None:
    entity = validate_entity(entity_id, fields, lambda other: world.entities[world.rows[other]], world.rows, _SOURCE)
    world.put(world.terms.put_into(entity), to_json(fields, _SOURCE))
