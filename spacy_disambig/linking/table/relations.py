"""What "in", "near", "of" and "with" claim about an entity and another one, or a free label for a place."""

from collections.abc import Callable

from spacy_disambig.world.world import World

Relation = Callable[[World, int, str], bool]


def is_in(world: World, row: int, other: str) -> bool:
    """An entity counts as in itself: "the music on the TV", where "music" is one of the TV's names."""
    return world.entities[row].id == other or other in world.holders(row)


def owns(world: World, row: int, other: str) -> bool:
    entity = world.entities[row]
    return other in entity.associations or (entity.part_of is not None and other in world.holders(row))


def _are_associated(world: World, row: int, other: str) -> bool:
    entity = world.entities[row]
    return other in entity.associations or (
        other in world.rows and entity.id in world.entities[world.rows[other]].associations
    )


def are_tied(world: World, row: int, other: int) -> bool:
    """One is directly in or on the other, or they are associated."""
    first, second = world.entities[row], world.entities[other]
    return first.location == second.id or second.location == first.id or _are_associated(world, row, second.id)


def _is_at(world: World, row: int, other: str) -> bool:
    return is_in(world, row, other) or other in world.entities[row].event


def _belongs(world: World, row: int, other: str) -> bool:
    return is_in(world, row, other) or _are_associated(world, row, other)


def _is_near(world: World, row: int, other: str) -> bool:
    if other not in world.rows or world.entities[row].id == other:
        return other in world.holders(row)
    place = world.place_of(world.rows[other])
    return (
        (place is not None and place == world.place_of(row)) or _belongs(world, row, other) or _has(world, row, other)
    )


def _has(world: World, row: int, other: str) -> bool:
    return other in world.rows and world.entities[row].id in world.holders(world.rows[other])


def _is(world: World, row: int, other: str) -> bool:
    return world.entities[row].id == other


RELATIONS: dict[str, Relation] = {
    "in": _is_at,
    "from": _belongs,
    "near": _is_near,
    "of": _belongs,
    "with": _has,
    "is": _is,
    "named": _is,
    "facing": _is,
}


def is_recorded(world: World, row: int, link: str) -> bool:
    """Whether the world says enough about the entity for this link to contradict it."""
    return world.entities[row].part_of is not None if link == "of" else world.place_of(row) is not None
