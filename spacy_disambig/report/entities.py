"""What the page knows of a world: enough to name an entity, and to find it by its names."""

from collections.abc import Iterable
from itertools import islice

from spacy_disambig.world.entity import Entity
from spacy_disambig.world.world import World

MOST_ENTITIES = 50_000  # besides those of the log

Packed = tuple[str, str, str, list[str]]  # the id, the name, what and where it is, and its aliases


def pack_entities(world: World, in_log: Iterable[str]) -> list[Packed]:
    ids = dict.fromkeys((*islice(world.rows, MOST_ENTITIES), *(one for one in in_log if one in world.rows)))
    return [_pack(world.entities[world.rows[one]], world) for one in ids]


def _pack(entity: Entity, world: World) -> Packed:
    holder = entity.location or entity.part_of
    about = ", ".join(filter(None, (entity.kind, holder and world.label_of(holder))))
    aliases = (entity.name, *entity.primary_aliases, *entity.qualified_aliases, *entity.ambiguous_aliases)
    return entity.id, entity.label, about, list(filter(None, (*aliases, *entity.aliases)))
