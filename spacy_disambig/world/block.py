"""Fifty thousand swords, as bits.

A block puts its rows in the order of their ids, and any part of it is an integer with a bit for each. A *mask* is the
part of which something is true. Members that no mask separates are alike for the purpose at hand, so one test does
for all.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence, Set
from dataclasses import dataclass

import numpy as np

from spacy_disambig.caching import Memo
from spacy_disambig.world import keys
from spacy_disambig.world.index import NOWHERE, Index
from spacy_disambig.world.postings import Array, find
from spacy_disambig.world.reach import Pairs, Reach, matches

Masks = Sequence[int]

EACH_ALONE = -1  # a mask that parts every member from every other

_MOST_VALUES = 256  # beyond this many, masks would cost more than they save
_MOST_PRIORS = 16
_CACHED_MASKS = 512


def as_array(rows: Collection[int]) -> Array:
    array = getattr(rows, "array", rows)
    return array if isinstance(array, np.ndarray) else np.fromiter(rows, np.int64, len(rows))


class Block:
    def __init__(self, rows: Array, order: Array, index: Index) -> None:
        """`rows` are sorted, and `order` puts them in the order of their ids."""
        self.rows, self.index = rows[order], index
        self.everyone = (1 << len(rows)) - 1
        self.reach = Reach(self.rows, index)
        self._sorted, self._positions = rows, np.empty(len(rows), np.int32)
        self._positions[order] = np.arange(len(rows))
        self._by_key: Memo[Masks] = Memo(_CACHED_MASKS * 4)
        self._by_links: Memo[Masks] = Memo(_CACHED_MASKS)
        self._priors: list[tuple[float, int]] | None = None

    def __contains__(self, row: int) -> bool:
        return find(self._sorted.data, row) is not None

    def forget(self, changed_keys: Iterable[str], links: bool, priors: bool) -> None:
        for key in changed_keys:
            self._by_key.pop(key, None)
        if links:
            self._by_links.clear()
            self.reach = Reach(self.rows, self.index)
        if priors:
            self._priors = None

    def bits(self, positions: Array) -> int:
        if len(positions) < 8:
            return sum(1 << position for position in set(positions.tolist()))
        flags = np.zeros(len(self.rows), bool)
        flags[positions] = True
        return int.from_bytes(np.packbits(flags, bitorder="little").data, "little")

    def flags(self, bits: int) -> Array:
        """The reverse of `bits`: a boolean for each member."""
        packed = np.frombuffer(bits.to_bytes(len(self.rows) // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=len(self.rows), bitorder="little").view(bool)

    def among(self, rows: Collection[int]) -> int:
        return self.bits(self._positions[matches(as_array(rows), self._sorted).nodes]) if len(rows) else 0

    def remembered(self, key: Hashable, work_out: Callable[[], Iterable[int]]) -> Masks:
        """Masks that hold until a member or a holder changes."""
        if key not in self._by_links:
            self._by_links.keep(key, [mask for mask in work_out() if mask])
        return self._by_links[key]

    def within(self, rows: Set[int]) -> int:
        """As `among`, for a set that will be asked about again."""
        return sum(self.remembered(frozenset(rows), lambda: [self.among(rows)]))

    def by_value(self, positions: Array, values: Array) -> Masks:
        if not len(values) or (values == values[0]).all():
            return [self.bits(positions)] if len(values) else []
        distinct = np.unique(values)
        return [EACH_ALONE] if len(distinct) > _MOST_VALUES else [self.bits(positions[values == v]) for v in distinct]

    def payloads(self, key: str) -> Pairs:
        """The members that have a key, with their payloads."""
        rows, payloads = self.index.postings.read(key)
        if len(rows) <= len(self.rows):
            theirs, ours = matches(rows, self._sorted)
        else:
            ours, theirs = matches(self._sorted, rows)
        return Pairs(self._positions[ours], payloads[theirs])

    def by_key(self, key: str) -> Masks:
        if key not in self._by_key:
            self._by_key.keep(key, self.by_value(*self.payloads(key)) if self.index.postings.count(key) else [])
        return self._by_key[key]

    def by_key_of_others(self, key: str) -> Masks:
        """By whether a holder has the key, or something that it is associated with."""

        def work_out() -> Iterable[int]:
            rows, payloads = self.index.postings.read(key)
            for positions, nodes in (self.reach.holders, self.reach.associates) if len(rows) else ():
                found = np.flatnonzero(np.isin(nodes, rows))
                yield from self.by_value(positions[found], payloads[rows.searchsorted(nodes[found])])

        return self.remembered(key, work_out)

    def by_shape(self) -> Masks:
        """By all that may matter whatever is said."""

        def work_out() -> Iterable[int]:
            columns, rows = self.index.columns, self.rows
            yield from self.by_value(np.arange(len(rows)), columns["shape"][rows])
            yield self.bits(self.reach.places.positions)
            for link in ("location", "part_of"):
                yield self.bits(np.flatnonzero(columns[link][rows] != NOWHERE))
            for counter in ("things", "parts"):
                yield self.bits(np.flatnonzero(columns[counter][rows]))
            if len(concepts := np.flatnonzero(columns["children"][rows])):  # each is weighed against its own children
                yield from self.by_value(concepts, concepts)
                parents = columns["parent_concept"][rows]
                children = np.flatnonzero(np.isin(parents, rows[concepts]))
                yield from self.by_value(children, parents[children])
            if self.by_key(keys.IN_CATALOG):  # a catalog has rules of its own
                yield EACH_ALONE

        return self.remembered(("shape",), work_out)

    def by_shape_of_holders(self) -> Masks:
        def work_out() -> Iterable[int]:
            for pairs in (self.reach.nearest_holders, self.reach.holders, self.reach.associates):
                positions, rows = pairs.where(pairs.nodes >= 0)
                yield from self.by_value(positions, self.index.columns["shape"][rows])

        return self.remembered(("shape of holders",), work_out)

    def around(self, ids_or_labels: Iterable[str]) -> Masks:
        """By each way of being in, of or with any of these."""
        nodes = frozenset(map(self.index.node, ids_or_labels))

        def work_out() -> Iterable[int]:
            reach, wanted = self.reach, as_array(nodes)
            yield self.among(wanted[wanted >= 0])
            for pairs in (reach.holders, reach.nearest_holders, reach.places, reach.associates):
                yield self.bits(pairs.positions[is_among(pairs.nodes, wanted)])

        return self.remembered(("around", nodes), work_out) if nodes else ()

    def by_prior(self) -> list[tuple[float, int]]:
        """Each prior, with those that have it. Of very many, all but the highest are pooled in bands, at their mean."""
        if self._priors is None:
            priors = self.index.columns["prior"][self.rows]
            limits = np.unique(priors)
            if len(limits) > 2 * _MOST_PRIORS:
                bands = np.geomspace(limits[0], limits[-_MOST_PRIORS // 2], _MOST_PRIORS * 3 // 2, endpoint=False)
                limits = np.concatenate([limits[:1], bands[1:], limits[-_MOST_PRIORS // 2 :]])
            levels = limits.searchsorted(priors, side="right")
            parts = (np.flatnonzero(levels == level) for level in np.unique(levels))
            self._priors = [(_mean(priors[part]), self.bits(part)) for part in parts]
        return self._priors


def _mean(values: Array) -> float:
    """Exact where they are all the same."""
    return float(values[0] + (values - values[0]).mean())


def is_among(nodes: Array, wanted: Array) -> Array:
    found: Array = nodes == wanted[0] if len(wanted) == 1 else np.isin(nodes, wanted)
    return found


@dataclass(slots=True, eq=False)
class Group:
    """Part of a block, for which some of its members stand in."""

    block: Block
    bits: int
    size: int
    stand_ins: int = 2

    @property
    def first(self) -> int:
        row: int = self.block.rows.item((self.bits & -self.bits).bit_length() - 1)
        return row

    @property
    def last(self) -> int:
        row: int = self.block.rows.item(self.bits.bit_length() - 1)
        return row

    def rows(self) -> Array:
        rows: Array = self.block.rows[self.block.flags(self.bits)]
        return rows

    def part(self, bits: int, stand_ins: int = 2) -> "Group":
        return Group(self.block, bits, bits.bit_count(), stand_ins)

    def leading(self, count: int) -> list[int]:
        """The first so many rows, in the order of their ids."""
        rows: list[int] = self.block.rows[np.flatnonzero(self.block.flags(self.bits))[:count]].tolist()
        return rows
