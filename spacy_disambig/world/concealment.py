"""What is out of reach: it is hidden, or it is inside something that is hidden or a closed container."""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from spacy_disambig.world import keys
from spacy_disambig.world.block import Block, Masks, as_array
from spacy_disambig.world.postings import Array

if TYPE_CHECKING:
    from spacy_disambig.world.world import World

_HIDDEN, _OPEN, _TRANSPARENT = "hidden", "open", "transparent"
_HIDDEN_KEY, _CLOSED_KEY = keys.state_key(_HIDDEN, True), keys.state_key(_OPEN, False)
_NO_CONTAINERS = ("door", "premises")  # see `World.is_of_sort`


def may_conceal(world: "World") -> bool:
    """A cheap test, which is false for most worlds other than games."""
    states = world.vocabulary.states
    if world.is_revealed or (_HIDDEN not in states and _OPEN not in states):
        return False
    is_so: bool | None = world.memo.get(may_conceal)
    if is_so is None:
        postings = world.index.postings
        is_so = world.memo.keep(may_conceal, bool(postings.count(_HIDDEN_KEY) or postings.count(_CLOSED_KEY)))
    return is_so


@contextmanager
def revealed(world: "World") -> Iterator[None]:
    """Nothing is concealed meanwhile, so that the names of hidden things can be checked."""
    with world.lock:
        before, world.is_revealed = world.is_revealed, True
        try:
            yield
        finally:
            world.is_revealed = before


def is_hidden(world: "World", row: int) -> bool:
    return bool(world.profiles[row].states.get(_HIDDEN)) and row not in world.catalog.kinds


def is_shut(world: "World", row: int) -> bool:
    """Whether it is a closed container. A door, a place or a person is not a container."""
    profile = world.profiles[row]
    if profile.states.get(_OPEN) is not False or profile.is_bearer or profile.flags.get(_TRANSPARENT):
        return False
    is_place = world.language.is_place_type(world.entities[row].type)
    return not (is_place or any(world.is_of_sort(row, sort) for sort in _NO_CONTAINERS))


def is_concealed(world: "World", row: int, seen: Set[int]) -> bool:
    """The rows in `seen` conceal nothing: the speaker may be in a closed car. A part is not inside its owner."""
    for around in (row, *world.rows_of(world.holders(row))):
        if around not in seen and is_hidden(world, around):
            return True
        container = world.rows.get(world.entities[around].location or "")
        if container is not None and container not in seen and is_shut(world, container):
            return True
    return False


def concealed_in(block: Block, world: "World", seen: frozenset[int]) -> Masks:
    """As `is_concealed`, for a whole block."""

    def having(key: str, nodes: Array) -> Array:
        return np.setdiff1d(np.intersect1d(world.index.postings.read(key)[0], nodes), as_array(seen))

    def compute() -> list[int]:
        positions, nodes = (np.concatenate(both) for both in zip(block.reach.itself, block.reach.holders, strict=True))
        positions, nodes = positions[nodes >= 0], nodes[nodes >= 0]
        columns = world.index.columns
        containers = columns["location"][nodes]
        hidden = np.setdiff1d(having(_HIDDEN_KEY, nodes), world.index.postings.read(keys.IN_CATALOG)[0])
        closed = having(_CLOSED_KEY, containers)
        _, firsts, forms = np.unique(columns["form"][closed], return_index=True, return_inverse=True)
        shut = closed[np.array([is_shut(world, row) for row in closed[firsts].tolist()], bool)[forms]]
        return [block.bits(positions[np.isin(nodes, hidden) | np.isin(containers, shut)])]

    return block.remembered(("concealed", seen), compute)
