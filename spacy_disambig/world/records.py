"""The entities as their author wrote them, kept as compact JSON, from which objects are made when they are needed."""

import gc
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import numpy as np

from spacy_disambig.errors import WorldError
from spacy_disambig.types import Json
from spacy_disambig.world.postings import Array, Arrays

Item = TypeVar("Item")

_CACHED_ROWS = 20_000
_encode = json.JSONEncoder(separators=(",", ":")).encode


def to_json(data: Any, source: str) -> bytes:
    try:
        return _encode(data).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise WorldError([f"{source}: {error}. Use only what JSON can hold."]) from None


class Records:
    """`spans` has, for each row, where its fields start and end in `text`. A removed row has an empty span."""

    def __init__(self, text: bytes, spans: Array) -> None:
        self._text, self._spans = text, spans
        self._changed: dict[int, bytes] = {}

    @classmethod
    def join(cls, records: Iterable[bytes]) -> "Records":
        pieces = list(records)
        lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        ends = lengths.cumsum()
        return cls(b"".join(pieces), np.stack([ends - lengths, ends], axis=1))

    def __getitem__(self, row: int) -> bytes:
        if row in self._changed:
            return self._changed[row]
        return self._text[self._spans.item(row, 0) : self._spans.item(row, 1)]

    def __setitem__(self, row: int, record: bytes) -> None:
        self._changed.pop(row, None)
        if row >= len(self._spans) or self[row] != record:
            self._changed[row] = record

    def __delitem__(self, row: int) -> None:
        """Only for a row that was added after the build."""
        self._changed.pop(row, None)

    def copy(self) -> "Records":
        other = Records(self._text, self._spans)
        other._changed = dict(self._changed)
        return other

    def fields(self, row: int) -> Json:
        fields: Json = json.loads(self[row] or b"{}")
        return fields


class Indexed(NamedTuple):
    """A world's entities as they were saved, with their index."""

    ids: list[str]
    removed: list[int]
    records: Records
    tables: Json
    arrays: Arrays


@contextmanager
def collector_paused() -> Iterator[None]:
    """The garbage collector would walk a growing world over and over, and find nothing."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Lazy(Sequence[Item]):
    """An object for each id, of which only those used lately exist."""

    def __init__(self, ids: Sequence[str], make: Callable[[int], Item]) -> None:
        self._ids, self._make = ids, make
        self._made: dict[int, Item] = {}

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self._ids)))

    def __getitem__(self, row: Any) -> Any:
        item = self._made.get(row)
        if item is None:
            item = self[row] = self._make(row)
        return item

    def __setitem__(self, row: int, item: Item) -> None:
        if len(self._made) >= _CACHED_ROWS:
            self._made.clear()
        self._made[row] = item

    def __delitem__(self, row: int) -> None:
        self._made.pop(row, None)
