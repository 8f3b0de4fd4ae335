"""Ask about many offsets of a turn, without going through all its spans for each."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Protocol


class Extent(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


def covering(extents: Iterable[Extent]) -> Callable[[int], bool]:
    """A test of whether any of them holds an offset. They may overlap."""
    ordered = sorted((extent.start, extent.end) for extent in extents)
    starts = [start for start, _ in ordered]
    furthest = list(accumulate((end for _, end in ordered), max, initial=0))
    return lambda offset: offset < furthest[bisect_right(starts, offset)]
