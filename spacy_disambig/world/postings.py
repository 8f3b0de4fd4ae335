"""Which rows have a key. The bulk is in sorted arrays, which load at once; later changes lie on top of them.

Each row has a payload under its key: a number that is equal for rows which have the key in the same way.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.strings import hash_string  # type: ignore[attr-defined]

Array = NDArray[Any]
Arrays = dict[str, Array]

MANY = 200  # more rows than this stay in an array, and are not looked at one by one
_CACHED_KEYS = 20_000
_NO_ROWS: frozenset[int] = frozenset()


@lru_cache(maxsize=20_000)
def hash_key(key: str) -> int:
    """63 bits, the same in every process."""
    hashed: int = hash_string(key if key.isascii() else ascii(key))
    return hashed >> 1


def find(values: Sequence[int], value: int, start: int = 0, end: int | None = None) -> int | None:
    """The position of a value among sorted ones. For one value, bisecting a memoryview is quicker than numpy."""
    end = len(values) if end is None else end
    position = bisect_left(values, value, start, end)
    return position if position < end and values[position] == value else None


class ManyRows(Set[int]):
    """A set that is a sorted array."""

    def __init__(self, rows: Array) -> None:
        self.array = rows

    @classmethod
    def _from_iterable(cls, rows: Iterable[Any]) -> set[Any]:
        return set(rows)

    def __contains__(self, row: object) -> bool:
        return isinstance(row, int) and find(self.array.data, row) is not None

    def __iter__(self) -> Iterator[int]:
        return iter(self.array.data)

    def __len__(self) -> int:
        return len(self.array)


class PostingsBuilder:
    def __init__(self) -> None:
        self._hashes, self._payloads, self._rows = array("q"), array("q"), array("i")

    def add(self, rows: list[int], payloads: Mapping[str, int]) -> None:
        hashes, values = list(map(hash_key, payloads)), list(payloads.values())
        self._hashes.fromlist(hashes * len(rows))
        self._payloads.fromlist(values * len(rows))
        self._rows.fromlist(sorted(rows * len(hashes)))

    def add_column(self, prefix: str, texts: Sequence[str | None]) -> None:
        """One key for each row that has a text."""
        hashes = {text: hash_key(prefix + text) for text in set(texts) if text}
        rows = [row for row, text in enumerate(texts) if text]
        self._hashes.fromlist([hashes[text] for text in texts if text])
        self._payloads.fromlist([0] * len(rows))
        self._rows.fromlist(rows)

    def finish(self) -> "Postings":
        return Postings(_sort(np.asarray(self._hashes), np.asarray(self._rows), np.asarray(self._payloads)))


def _sort(hashes: Array, rows: Array, payloads: Array) -> Arrays:
    order = np.lexsort((rows, hashes))
    hashes = hashes[order]
    starts = np.flatnonzero(np.concatenate([[len(hashes) > 0], hashes[1:] != hashes[:-1]]))
    return {
        "keys": hashes[starts],
        "starts": np.append(starts, len(rows)),
        "rows": rows[order],
        "payloads": payloads[order],
    }


class Postings:
    def __init__(self, arrays: Arrays) -> None:
        self._rows, self._payloads, self._arrays = arrays["rows"], arrays["payloads"], arrays
        self._keys, self._starts = arrays["keys"].data, arrays["starts"].data
        self._added: dict[str, dict[int, int]] = {}
        self._removed: dict[str, set[int]] = {}  # only rows that the arrays have
        self._tables: dict[str, RowsByKey] = {}

    def copy(self) -> "Postings":
        """The arrays are shared, since nothing writes to them."""
        other = Postings(self._arrays)
        other._added = {key: dict(added) for key, added in self._added.items()}
        other._removed = {key: set(removed) for key, removed in self._removed.items()}
        return other

    def table(self, prefix: str) -> "RowsByKey":
        """The keys that begin with this one character."""
        if prefix not in self._tables:
            self._tables[prefix] = RowsByKey(self, prefix)
        return self._tables[prefix]

    def _span(self, key: str) -> tuple[int, int]:
        hashed, keys = hash_key(key), self._keys
        at = bisect_left(keys, hashed)
        return (self._starts[at], self._starts[at + 1]) if at < len(keys) and keys[at] == hashed else (0, 0)

    def count(self, key: str) -> int:
        start, end = self._span(key)
        if not (self._added or self._removed):
            return end - start
        return end - start - len(self._removed.get(key, ())) + len(self._added.get(key, ()))

    def rows(self, key: str) -> Array:
        """The rows that have the key, in order."""
        if key in self._added or key in self._removed:
            return self.read(key)[0]
        start, end = self._span(key)
        return self._rows[start:end]

    def read(self, key: str) -> tuple[Array, Array]:
        """The rows, in order, and their payloads."""
        start, end = self._span(key)
        rows, payloads = self._rows[start:end], self._payloads[start:end]
        if removed := self._removed.get(key):
            positions = rows.searchsorted(np.fromiter(removed, rows.dtype))
            rows, payloads = np.delete(rows, positions), np.delete(payloads, positions)
        if added := self._added.get(key):
            new = sorted(added)
            positions = rows.searchsorted(np.array(new, rows.dtype))
            rows = np.insert(rows, positions, new)
            payloads = np.insert(payloads, positions, [added[row] for row in new])
        return rows, payloads

    def change(self, row: int, old: Mapping[str, int], new: Mapping[str, int]) -> set[str]:
        """Give a row other keys or payloads. Returns the keys that are affected."""
        changed = {key for key, _ in old.items() ^ new.items()}
        for key in changed:
            position = find(self._rows.data, row, *self._span(key))
            is_as_built = position is not None and self._payloads.item(position) == new.get(key)
            added, removed = self._added.setdefault(key, {}), self._removed.setdefault(key, set())
            if key in new and not is_as_built:
                added[row] = new[key]
            else:
                added.pop(row, None)
            if position is not None and not is_as_built:
                removed.add(row)
            else:
                removed.discard(row)
            if not added:
                del self._added[key]
            if not removed:
                del self._removed[key]
            if key[0] in self._tables:
                self._tables[key[0]].pop(key[1:], None)
        return changed

    def to_arrays(self) -> Arrays:
        if not (self._added or self._removed):
            return self._arrays
        kept = np.ones(len(self._rows), bool)
        for key, removed in self._removed.items():
            start, end = self._span(key)
            kept[start + self._rows[start:end].searchsorted(np.fromiter(removed, self._rows.dtype))] = False
        added = [(hash_key(key), *posting) for key, postings in self._added.items() for posting in postings.items()]
        old = np.repeat(self._arrays["keys"], np.diff(self._arrays["starts"])), self._rows, self._payloads
        new = np.array(added, np.int64).reshape(-1, 3).T
        return _sort(*(np.append(part[kept], more.astype(part.dtype)) for part, more in zip(old, new, strict=True)))


class RowsByKey(dict[str, Set[int]]):
    """`table[key]` is the rows, which may be none. It is a cache, so `key in table` says nothing."""

    def __init__(self, postings: Postings, prefix: str) -> None:
        super().__init__()
        self._postings, self._prefix = postings, prefix

    def __missing__(self, key: str) -> Set[int]:
        if len(self) >= _CACHED_KEYS:
            self.clear()
        found: Set[int] = _NO_ROWS
        if len(rows := self._postings.rows(self._prefix + key)):
            found = ManyRows(rows) if len(rows) > MANY else frozenset(rows.tolist())
        self[key] = found
        return found
