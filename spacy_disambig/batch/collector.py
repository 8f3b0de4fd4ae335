"""Keep Python's garbage collector from walking the world and the libraries over and over during a long run."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG = 50_000  # new objects between collections; Python's own 700 is less than some turns make


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """All that exists by now is taken to last. It affects the whole process, so it is only for those that we own."""
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(_YOUNG, *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()
