"""Keep the cost of a very long turn in step with its length."""

from contextlib import AbstractContextManager, nullcontext

from spacy_disambig.world.records import collector_paused

_LONG = 5000  # characters
_AS_USUAL = nullcontext()


def sparing_collector(length: int) -> AbstractContextManager[None]:
    """A long turn's many objects would set off full garbage collections, each of which walks the whole process."""
    return collector_paused() if length > _LONG else _AS_USUAL
