"""A cache that drops the value that was used longest ago."""

from collections import OrderedDict
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class LruCache(Generic[K, V]):
    def __init__(self, most: int) -> None:
        self.values: OrderedDict[K, V] = OrderedDict()
        self._most = most

    def get(self, key: K) -> V | None:
        if (value := self.values.get(key)) is not None:
            self.values.move_to_end(key)
        return value

    def keep(self, key: K, value: V) -> V:
        self.values[key] = value
        self.values.move_to_end(key)
        if len(self.values) > self._most:
            self.values.popitem(last=False)
        return value

    def drop(self, key: K) -> None:
        self.values.pop(key, None)
