"""A table of counts that loads at once, because it keeps hashes in place of its keys."""

from collections.abc import Hashable, Mapping
from typing import Any, Protocol

import numpy as np

from spacy_disambig.world.postings import Array, find, hash_key


class Counts(Protocol):
    """What a dict of counts and a HashedCounts can both do. They can't list their keys."""

    def __contains__(self, item: object, /) -> bool: ...
    def get(self, item: Any, default: int, /) -> int: ...
    def __setitem__(self, item: Any, count: int, /) -> None: ...
    def __delitem__(self, item: Any, /) -> None: ...
    def copy(self) -> "Counts": ...


def _hash(item: object) -> int:
    return hash_key(item if isinstance(item, str) else repr(item))


class HashedCounts:
    """`table` has two lines: the sorted hashes, and their counts."""

    def __init__(self, table: Array) -> None:
        self._table, self._hashes = table, table[0].data
        self._changed: dict[Hashable, int] = {}

    def __contains__(self, item: object) -> bool:
        return self.get(item, 0) > 0

    def get(self, item: Hashable, default: int) -> int:
        if item in self._changed:
            return self._changed[item] or default
        position = find(self._hashes, _hash(item))
        return default if position is None else self._table.item(1, position)

    def __setitem__(self, item: Hashable, count: int) -> None:
        self._changed[item] = count

    def __delitem__(self, item: Hashable) -> None:
        self._changed[item] = 0
        if find(self._hashes, _hash(item)) is None:
            del self._changed[item]

    def copy(self) -> "HashedCounts":
        other = HashedCounts(self._table)
        other._changed = dict(self._changed)
        return other

    def to_table(self) -> Array:
        changed = _unsorted(self._changed)
        unchanged = self._table[:, ~np.isin(self._table[0], changed[0])]
        return _sorted(np.concatenate([unchanged, changed[:, changed[1] > 0]], axis=1))


def to_table(counts: Counts) -> Array:
    if isinstance(counts, HashedCounts):
        return counts.to_table()
    assert isinstance(counts, Mapping)
    return _sorted(_unsorted(counts))


def _unsorted(counts: Mapping[Hashable, int]) -> Array:
    return np.stack([np.fromiter(map(_hash, counts), np.int64), np.fromiter(counts.values(), np.int64)])


def _sorted(table: Array) -> Array:
    return np.ascontiguousarray(table[:, table[0].argsort()])
