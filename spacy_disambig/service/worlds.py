"""The shared world and its named forks. The store has every change, so an idle fork need not stay in memory."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from spacy_disambig.errors import DisambigError, WorldError
from spacy_disambig.pipeline.kb import WorldKB, editing_base
from spacy_disambig.service.cache import LruCache
from spacy_disambig.service.refusals import Refusal
from spacy_disambig.service.store import SHARED, Store
from spacy_disambig.types import Json
from spacy_disambig.world import batches
from spacy_disambig.world.changes import Changes
from spacy_disambig.world.journal import Drop, Put

_MOST_IN_MEMORY = 1000  # forks


class Worlds:
    def __init__(self, shared: WorldKB, store: Store) -> None:
        self._shared, self._store = shared, store
        self._forks = LruCache[str, WorldKB](_MOST_IN_MEMORY)
        self._restore_shared()

    def _restore_shared(self) -> None:
        """The stored changes are applied as a fork's are, since the world's file may have been edited meanwhile."""
        rows = self._store.entities()
        removed = [key for key, _, was_removed in rows if was_removed]
        try:
            entities = {key: json.loads(record) for key, record, _ in rows if record is not None}
            changes = Changes.from_dict({"version": 1, "entities": entities, "removed": removed, "facts": []})
        except ValueError as error:
            raise DisambigError(f"--data: the stored changes are damaged. {error}") from None
        with editing_base(self._shared) as (world, _):
            changes.put_into(world)
            world.removed.update(dict.fromkeys(removed))

    def get(self, fork: str) -> WorldKB:
        if fork == SHARED:
            return self._shared
        if (kb := self._forks.get(fork)) is not None:
            return kb
        if (changes := self._store.fork(fork)) is None:
            raise no_fork(fork)
        return self._forks.keep(fork, self._shared.fork(json.loads(changes)))

    def put(self, fork: str, changes: Json | None) -> None:
        """These changes replace any that the fork had, and with None it keeps its own. Its dialogues go on."""
        if changes is None and self._store.has_fork(fork):
            return
        kb = self._shared.fork(changes or None)
        with self._store.transaction():
            self._store.put_fork(fork, json.dumps(kb.changes()))
            self._store.drop_replies(fork, "")
        self._forks.keep(fork, kb)

    def drop(self, fork: str) -> None:
        with self._store.transaction():
            self._store.drop_fork(fork)
        self._forks.drop(fork)

    @contextmanager
    def changing(self, fork: str, batch: list[Any]) -> Iterator[None]:
        """The block sees the changes, and shares their transaction. If that fails, they are undone in memory too."""
        if fork == SHARED:
            with editing_base(self._shared) as (world, edits), self._store.transaction():
                batches.apply(world, batch)
                for edit in edits:  # a delete also changes what the entity held
                    if isinstance(edit, Put):
                        self._store.put_entity(edit.entity.id, edit.record.decode())
                    elif isinstance(edit, Drop):
                        self._store.drop_entity(edit.entity.id)
                yield
            return
        kb = self.get(fork)
        kb.apply(batch)
        try:
            with self._store.transaction():
                self._store.put_fork(fork, json.dumps(kb.changes()))
                yield
        except BaseException:
            self._forks.drop(fork)
            raise


def no_fork(fork: str) -> Refusal:
    return Refusal("fork", f'no fork "{fork}". Make it first, with PUT /v1/forks/NAME.', "not_found")


@contextmanager
def naming_fields(batch: list[Any], is_single: bool = False) -> Iterator[None]:
    """The world names a fault as "changes[0]: lamp.location". A caller knows it as "changes[0].record.location"."""
    try:
        yield
    except WorldError as error:
        raise WorldError(_renamed(problem, batch, is_single) for problem in error.problems) from None


def _renamed(problem: str, batch: list[Any], is_single: bool) -> str:
    place, _, rest = problem.partition(": ")
    if (position := place.removeprefix("changes[").removesuffix("]")).isdecimal():
        change = batch[int(position)]
        entity_id = change.get("id") if isinstance(change, dict) else None
        if rest.startswith(f"{entity_id}."):
            problem = f"{place}.record.{rest.removeprefix(f'{entity_id}.')}"
        elif rest.startswith("no entity"):
            problem = f"{place}.id: {rest}"
    if is_single:
        problem = problem.removeprefix("changes[0].").removeprefix("record.").replace("changes[0]: ", "record: ", 1)
    return problem
