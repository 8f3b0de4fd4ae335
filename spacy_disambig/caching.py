"""Work a thing out once."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """`functools.cached_property`, without the lock that makes it several times slower before Python 3.12."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute
        self.name = compute.__name__
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        value = instance.__dict__[self.name] = self.compute(instance)
        return value


class Memo(dict[Hashable, Value]):
    """Results that their owner drops when the world changes. It starts afresh when full, so memory stays flat."""

    def __init__(self, most: int = 10_000) -> None:
        super().__init__()
        self._most = most

    def keep(self, key: Hashable, value: Value) -> Value:
        if len(self) >= self._most:
            self.clear()
        self[key] = value
        return value
