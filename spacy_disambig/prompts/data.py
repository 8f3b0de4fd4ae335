"""Copy nested data with its texts and ids rewritten. The original is never changed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, MappingView, MutableSequence, Set
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from itertools import count
from typing import Any

from spacy_disambig.errors import DisambigError
from spacy_disambig.prompts.ids import Id


@dataclass(frozen=True, slots=True)
class Rewriter:
    rewrite: Callable[[Id, str], Any]  # is given a value and where it stands
    keep: Collection[str]  # the keys to pass over, with their values
    repeat: str  # the template that numbers keys which have become equal

    def __call__(self, value: Any) -> Any:
        try:
            return self._copy(value, "value")
        except RecursionError:
            raise DisambigError("The data contains itself, or is nested too deeply. Pass a part of it.") from None

    def _copy(self, value: Any, place: str) -> Any:
        if isinstance(value, bool | bytearray):
            return value
        if isinstance(value, Enum):  # its `str` is its name, and the id is its value
            new = self._copy(value.value, place) if isinstance(value.value, str) else value.value
            return value if new == value.value else new
        if isinstance(value, Id):
            return self.rewrite(value, place)
        if isinstance(value, Mapping):
            keys = self._distinct(key if key in self.keep else self._copy(key, place) for key in value)
            return {new: self._field(key, item, place) for new, (key, item) in zip(keys, value.items(), strict=True)}
        if is_dataclass(value) and not isinstance(value, type):
            return {field.name: self._field(field.name, getattr(value, field.name), place) for field in fields(value)}
        if isinstance(value, tuple) and (names := getattr(value, "_fields", None)):
            return type(value)(*(self._field(name, item, place) for name, item in zip(names, value, strict=True)))
        if isinstance(value, tuple | MutableSequence | MappingView | Iterator):  # as from Jinja's `map`
            items = [self._copy(item, f"{place}[{i}]") for i, item in enumerate(value)]  # type: ignore[arg-type]
            return tuple(items) if isinstance(value, tuple) else items
        if isinstance(value, Set):
            members = self._distinct(self._copy(item, place) for item in value)
            return frozenset(members) if isinstance(value, frozenset) else set(members)
        return value

    def _field(self, key: Any, item: Any, place: str) -> Any:
        return item if key in self.keep else self._copy(item, f"{place}[{key!r}]")

    def _distinct(self, keys: Iterable[Any]) -> list[Any]:
        """Two unknown ids get one placeholder, and neither's entry may be lost."""
        distinct: dict[Any, None] = {}
        numbers: dict[Any, Iterator[int]] = {}
        for key in keys:
            new = key
            while new in distinct:
                new = self.repeat.format(name=key, kind=next(numbers.setdefault(key, count(2))))
            distinct[new] = None
        return list(distinct)
