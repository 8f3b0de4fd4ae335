"""The `WorldKB` that `kb.fork()` gives."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn

from spacy.kb import KnowledgeBase

from spacy_disambig.errors import DisambigError
from spacy_disambig.pipeline.kb import WorldKB
from spacy_disambig.types import Json
from spacy_disambig.world.changes import Changes
from spacy_disambig.world.world import World


class Fork(WorldKB):
    def __init__(self, base: WorldKB, changes: Changes) -> None:
        KnowledgeBase.__init__(self, base.vocab, base.entity_vector_length)
        self._base, self._changes = base, changes

    @property
    def base(self) -> WorldKB:
        return self._base

    @property
    def world(self) -> World:
        """A working copy, which the next fork to be used may take over. Read its entities only inside `locked`."""
        with self.locked() as world:
            return world

    @contextmanager
    def locked(self) -> Iterator[World]:
        copies = self._base._copies
        with copies.base.lock, copies.reading(self._changes) as world:
            yield world

    @contextmanager
    def _editing(self) -> Iterator[World]:
        copies = self._base._copies
        with copies.base.lock, copies.editing(self._changes) as world:
            yield world

    def fork(self, changes: Mapping[str, Any] | None = None) -> WorldKB:
        return self._base.fork(self.changes() if changes is None else changes)

    def changes(self) -> Json:
        with self._base.locked():
            return self._changes.to_dict()

    def forget_alias(self, text: str, *, entity_id: str | None = None) -> None:
        raise DisambigError("forget_alias: a fork shares the learned aliases of its base. Call it on fork.base.")

    def _refuse_to_load(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise DisambigError("A fork can't load another world. Load it into fork.base, or into a new WorldKB.")

    from_bytes = from_disk = _refuse_to_load

    def __reduce__(self) -> tuple[Any, ...]:
        return WorldKB.fork, (self._base, self.changes())
