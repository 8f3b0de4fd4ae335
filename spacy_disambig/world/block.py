"""Sets of very many entities, such as fifty thousand swords, as bits.

A block is the entities that share a key. It puts them in the order of their ids, so that any part of it is an integer
with a bit for each. A mask is the part of which something is true.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from spacy_disambig.caching import Memo
from spacy_disambig.world.index import Index
from spacy_disambig.world.postings import Array, find
from spacy_disambig.world.reach import Pairs, Reach, matches

Masks = Sequence[int]

EACH_ALONE = -1  # a mask that separates every member from every other

_MOST_VALUES = 256  # beyond this many, masks would cost more than they save
_MOST_PRIORS = 16
_CACHED_MASKS = 512
_LARGE_KEY, _CACHED_LARGE_KEYS = 1000, 16  # a key that is a large set takes more memory than its mask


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
        self._by_large_sets: Memo[Masks] = Memo(_CACHED_LARGE_KEYS)
        self._priors: list[tuple[float, int]] | None = None

    def __contains__(self, row: int) -> bool:
        return find(self._sorted.data, row) is not None

    def forget(self, changed_keys: Iterable[str], links: bool, priors: bool) -> None:
        for key in changed_keys:
            self._by_key.pop(key, None)
        if links:
            self._by_links.clear()
            self._by_large_sets.clear()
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

    def remembered(self, key: Hashable, compute: Callable[[], Iterable[int]], key_size: int = 0) -> Masks:
        """Cache masks until a member or a holder changes."""
        memo = self._by_links if key_size < _LARGE_KEY else self._by_large_sets
        masks = memo.get(key)
        return memo.keep(key, [mask for mask in compute() if mask]) if masks is None else masks

    def within(self, rows: Collection[int]) -> Masks:
        """As `among`, for a set that will be asked about again."""
        return self.remembered(frozenset(rows), lambda: [self.among(rows)], len(rows))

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

    def by_having(self, key: str) -> Masks:
        """By whether they have the key, whatever its payload."""
        return self.remembered(("having", key), lambda: [self.bits(self.payloads(key).positions)])

    def by_payload(self, key: str, payload: int) -> Masks:
        def compute() -> Iterable[int]:
            positions, payloads = self.payloads(key)
            yield self.bits(positions[payloads == payload])

        return self.remembered(("payload", key, payload), compute)

    def by_column(self, name: str) -> Masks:
        """By the value in one of the index's columns."""
        return self.remembered(
            ("column", name), lambda: self.by_value(np.arange(len(self.rows)), self.index.columns[name][self.rows])
        )

    def by_column_is(self, name: str, value: int) -> Masks:
        return self.remembered(
            ("column", name, value), lambda: [self.bits(np.flatnonzero(self.index.columns[name][self.rows] == value))]
        )

    def by_link(self, link: str, ends: Collection[str] | None = None) -> Masks:
        """By whether the link leads to any of these ids or labels; or, without them, anywhere."""

        def compute() -> Iterable[int]:
            positions, nodes = self.reach.follow(link)
            if ends is not None:
                positions = positions[is_among(nodes, as_array(list(map(self.index.node, ends))))]
            yield self.bits(positions)

        return self.remembered(("link", link, ends if ends is None else frozenset(ends)), compute, len(ends or ()))

    def by_key_at(self, link: str, key: str) -> Masks:
        """By the payloads that the entities at the end of a link have under a key."""

        def compute() -> Iterable[int]:
            rows, payloads = self.index.postings.read(key)
            if len(rows):
                positions, nodes = self.reach.follow(link)
                found = np.flatnonzero(is_among(nodes, rows))
                yield from self.by_value(positions[found], payloads[rows.searchsorted(nodes[found])])

        return self.remembered(("key at", link, key), compute)

    def by_shape_at(self, link: str) -> Masks:
        def compute() -> Iterable[int]:
            pairs = self.reach.follow(link)
            positions, rows = pairs.where(pairs.nodes >= 0)
            yield from self.by_value(positions, self.index.columns["shape"][rows])

        return self.remembered(("shape at", link), compute)

    def by_prior(self) -> list[tuple[float, int]]:
        """Each prior with its mask. If there are very many, all but the highest are pooled in bands, at their mean."""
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
    """A mean with no rounding error where the values are all equal."""
    return float(values[0] + (values - values[0]).mean())


def is_among(nodes: Array, wanted: Array) -> Array:
    found: Array = nodes == wanted[0] if len(wanted) == 1 else np.isin(nodes, wanted)
    return found


@dataclass(slots=True, eq=False)
class Group:
    """Part of a block."""

    block: Block
    bits: int
    size: int

    @property
    def first(self) -> int:
        row: int = self.block.rows.item((self.bits & -self.bits).bit_length() - 1)
        return row

    def rows(self) -> Array:
        """The members, in the order of their ids."""
        rows: Array = self.block.rows[self.block.flags(self.bits)]
        return rows

    def part(self, bits: int) -> "Group":
        return Group(self.block, bits, bits.bit_count())
