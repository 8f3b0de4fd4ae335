"""Follow the links of many rows at once, as `World.follow` does for one. Links lead to nodes: see index.py."""

from functools import cached_property
from itertools import count
from typing import Final, NamedTuple

import numpy as np

from spacy_disambig.world import keys
from spacy_disambig.world.index import NOWHERE, Index
from spacy_disambig.world.postings import Array


class Link:
    """The ways that lead from an entity to others, or to free labels."""

    ITSELF: Final = "itself"
    LOCATION: Final = "location"
    OWNER: Final = "owner"  # what it is part of
    NEAREST_HOLDERS: Final = "nearest_holders"  # both
    HOLDERS: Final = "holders"  # those, and theirs in turn
    HOLDERS_OF_PARTS: Final = "holders_of_parts"  # the same, but only for what is part of something
    PLACE: Final = "place"  # its location, or else that of what it is part of
    AROUND: Final = "around"  # its location or else its owner, and theirs in turn: all that it moves with
    ASSOCIATES: Final = "associates"  # what it is related to, and its events
    EVENTS: Final = "events"


class Pairs(NamedTuple):
    positions: Array  # among the rows
    nodes: Array  # what the row at that position leads to

    def where(self, chosen: Array) -> "Pairs":
        return Pairs(self.positions[chosen], self.nodes[chosen])


def _join(parts: list[Pairs]) -> Pairs:
    return Pairs(*map(np.concatenate, zip(*parts, strict=True))) if parts else Pairs(*np.zeros((2, 0), np.int64))


def matches(rows: Array, sorted_rows: Array) -> Pairs:
    """The rows that both arrays have, as their positions in each."""
    if not len(sorted_rows):
        return _join([])
    places = np.minimum(sorted_rows.searchsorted(rows.astype(sorted_rows.dtype, copy=False)), len(sorted_rows) - 1)
    found = np.flatnonzero(sorted_rows[places] == rows)
    return Pairs(found, places[found])


class Reach:
    """Where each `Link` leads from these rows. Results are cached, so make a new one when the world changes."""

    def __init__(self, rows: Array, index: Index) -> None:
        self._rows, self._index = rows, index

    def follow(self, link: str) -> Pairs:
        pairs: Pairs = getattr(self, link)
        return pairs

    @cached_property
    def itself(self) -> Pairs:
        return Pairs(np.arange(len(self._rows), dtype=np.int32), self._rows)

    def _step(self, pairs: Pairs, *links: str) -> Pairs:
        pairs = pairs.where(pairs.nodes >= 0)
        found = _join([Pairs(pairs.positions, self._index.columns[link][pairs.nodes]) for link in links])
        return found.where(found.nodes != NOWHERE)

    @cached_property
    def location(self) -> Pairs:
        return self._step(self.itself, "location")

    @cached_property
    def owner(self) -> Pairs:
        return self._step(self.itself, "part_of")

    @cached_property
    def nearest_holders(self) -> Pairs:
        return self._step(self.itself, "location", "part_of")

    @cached_property
    def holders(self) -> Pairs:
        levels = [self.nearest_holders]
        while len(levels[-1].nodes):
            level = self._step(levels[-1], "location", "part_of")
            if len(level.nodes) > 2 * len(self._rows):  # ways that part and meet again would double at each step
                level = Pairs(*np.unique(np.stack(level), axis=1))
            levels.append(level)
        return _join(levels)

    @cached_property
    def holders_of_parts(self) -> Pairs:
        is_part = self._index.columns["part_of"][self._rows] != NOWHERE
        return self.holders.where(is_part[self.holders.positions])

    @cached_property
    def place(self) -> Pairs:
        found, waiting = [], self.itself.where(self._rows >= 0)
        while len(waiting.nodes):
            found.append(self._step(waiting, "location"))
            waiting = self._step(waiting.where(self._index.columns["location"][waiting.nodes] == NOWHERE), "part_of")
        return _join(found)

    @cached_property
    def around(self) -> Pairs:
        found, waiting = [], self.itself
        while len((waiting := waiting.where(waiting.nodes >= 0)).nodes):
            unplaced = waiting.where(self._index.columns["location"][waiting.nodes] == NOWHERE)
            found.append(waiting := _join([self._step(waiting, "location"), self._step(unplaced, "part_of")]))
        return _join(found)

    @cached_property
    def associates(self) -> Pairs:
        return self._listed(keys.NTH_ASSOCIATION)

    @cached_property
    def events(self) -> Pairs:
        return self._listed(keys.NTH_EVENT)

    def _listed(self, prefix: str) -> Pairs:
        found = []
        for number in count():
            rows, nodes = self._index.postings.read(f"{prefix}{number}")
            positions, places = matches(self._rows, rows)
            if not len(positions):
                break
            found.append(Pairs(positions, nodes[places]))
        return _join(found)


def contents(holders: Array, index: Index, size: int) -> Array:
    """As `World.inside`, for a world of so many rows."""
    labels, is_holder = holders[holders < NOWHERE], np.zeros(size + 1, bool)  # NOWHERE finds the last, which is False
    is_holder[holders[holders >= 0]] = True
    links = [index.columns[link][:size] for link in ("location", "part_of")]
    inside = np.isin(links[0], labels)
    links[0] = np.maximum(links[0], NOWHERE)
    while True:
        is_holder[:size] |= inside
        wider = inside | is_holder[links[0]] | is_holder[links[1]]
        if np.array_equal(wider, inside):
            return np.flatnonzero(inside)
        inside = wider
