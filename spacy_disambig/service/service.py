"""Dialogues and worlds that are kept between requests. What a method returns is in the store by then.

One request is served at a time. Python could not run two turns at once anyway, and so none can interleave.
"""

import json
from collections.abc import Callable
from hashlib import blake2b
from threading import RLock
from typing import Any

from spacy.language import Language

from spacy_disambig.batch.jsonl import format_json
from spacy_disambig.dialogue.state import State
from spacy_disambig.pipeline.kb import WorldKB
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.service import lookups
from spacy_disambig.service.cache import LruCache
from spacy_disambig.service.reading import check_keys, optional, read_batch, read_state
from spacy_disambig.service.refusals import Refusal
from spacy_disambig.service.store import Reply, Store
from spacy_disambig.service.turns import AnswerFormat, Turns, encode, line_from, warnings_about
from spacy_disambig.service.worlds import Worlds, naming_fields, no_fork
from spacy_disambig.types import Json

_MOST_IN_MEMORY = 1000  # dialogues
_WORLD = ""  # in place of a dialogue, for the keys of changes

_Step = Callable[[State, WorldKB], tuple[bytes, State]]


class _IdempotentRequest:
    """A request that takes effect once for its key. `earlier` is the answer, if it has done so already."""

    def __init__(self, store: Store, fork: str, dialogue: str, key: str | None, request: object) -> None:
        self._store, self._place, self.earlier = store, key and (fork, dialogue, key), None
        if self._place:
            self._digest = blake2b(json.dumps(request, sort_keys=True).encode(), digest_size=16).digest()
            if reply := store.reply(*self._place):
                if reply.digest != self._digest:
                    problem = "it was used for another request. Give each request a key of its own."
                    raise Refusal("Idempotency-Key", problem, "conflict")
                self.earlier = reply.answer

    def keep(self, answer: bytes) -> bytes:
        if self._place:
            self._store.add_reply(*self._place, Reply(self._digest, answer))
        return answer


class Service:
    """A `fork` is a name, or SHARED. Each has its own dialogues. Answers that are bytes are JSON already."""

    def __init__(self, nlp: Language, store: Store) -> None:
        self._store = store
        self._turns = Turns(nlp)
        self._worlds = Worlds(find_kb(nlp), store)
        self._states = LruCache[tuple[str, str], State](_MOST_IN_MEMORY)
        self._lock = RLock()

    def world(self, fork: str) -> WorldKB:
        """The world is only for reading. Changes go through `apply`, which stores them."""
        with self._lock:
            return self._worlds.get(fork)

    def resolve(self, fork: str, fields: Json, answer_format: AnswerFormat) -> bytes:
        return self._pass_through(fork, fields, lambda state, kb: self._take(fields, state, kb, answer_format))

    def ask(self, fork: str, fields: Json) -> bytes:
        return self._pass_through(fork, fields, lambda state, kb: self._ask(fields, state, kb))

    def take_turn(
        self, fork: str, dialogue: str, fields: Json, answer_format: AnswerFormat, key: str | None = None
    ) -> bytes:
        request = ("turn", fields, answer_format.offsets, answer_format.compact)
        return self._advance(
            fork, dialogue, key, request, lambda state, kb: self._take(fields, state, kb, answer_format)
        )

    def ask_in(self, fork: str, dialogue: str, fields: Json, key: str | None = None) -> bytes:
        return self._advance(fork, dialogue, key, ("ask", fields), lambda state, kb: self._ask(fields, state, kb))

    def _take(self, fields: Json, state: State, kb: WorldKB, answer_format: AnswerFormat) -> tuple[bytes, State]:
        result, state = self._turns.take(line_from(fields), state, kb, answer_format)
        answer = format_json(result).encode("utf-8", "backslashreplace")
        warnings = "warnings" not in fields and warnings_about(fields)
        return (_with(answer, "warnings", warnings) if warnings else answer), state

    def _ask(self, fields: Json, state: State, kb: WorldKB) -> tuple[bytes, State]:
        answer, state = self._turns.ask(fields, state, kb)
        return encode(answer), state

    def _pass_through(self, fork: str, fields: Json, step: _Step) -> bytes:
        state = read_state(optional(fields, "state", dict))
        fields.pop("state", None)
        with self._lock:
            answer, state = step(state, self._worlds.get(fork))
        return _with(answer, "state", state.to_dict())

    def _advance(self, fork: str, dialogue: str, key: str | None, request: object, step: _Step) -> bytes:
        with self._lock:
            kb, once = self._worlds.get(fork), _IdempotentRequest(self._store, fork, dialogue, key, request)
            if once.earlier is not None:
                return once.earlier
            answer, state = step(self._state(fork, dialogue) or State.start(), kb)
            with self._store.transaction():
                self._store.put_state(fork, dialogue, encode(state.to_dict()).decode())
                once.keep(answer)
            self._states.keep((fork, dialogue), state)
            return answer

    def _state(self, fork: str, dialogue: str) -> State | None:
        if (state := self._states.get((fork, dialogue))) is not None:
            return state
        stored = self._store.state(fork, dialogue)
        return None if stored is None else State.from_dict(json.loads(stored))

    def save_dialogue(self, fork: str, dialogue: str) -> bytes:
        with self._lock:
            self._worlds.get(fork)
            if (stored := self._store.state(fork, dialogue)) is None:
                raise Refusal("id", f'no dialogue "{dialogue}". One begins with its first turn.', "not_found")
            return stored.encode()

    def set_dialogue(self, fork: str, dialogue: str, record: Json | None) -> None:
        """Restore it; or with no state, end it. Either way its keys are free again, for a client that counts turns."""
        state = None if record is None else read_state(record)
        with self._lock, self._store.transaction():
            self._worlds.get(fork)
            self._states.drop((fork, dialogue))
            self._store.drop_replies(fork, dialogue)
            if state is None:
                self._store.drop_dialogue(fork, dialogue)
            else:
                self._store.put_state(fork, dialogue, encode(state.to_dict()).decode())

    def apply(self, fork: str, fields: Json, key: str | None = None) -> bytes:
        batch = read_batch(fields)
        check_keys(fields, ("changes",))
        with self._lock:
            once = _IdempotentRequest(self._store, fork, _WORLD, key, batch)
            if once.earlier is not None:
                return once.earlier
            with naming_fields(batch), self._worlds.changing(fork, batch):
                return once.keep(encode({"applied": len(batch)}))

    def change(self, fork: str, op: str, entity_id: str, record: Json | None, key: str | None = None) -> bytes:
        """One put, patch or delete. The answer is the record as it now stands; after a delete it is empty."""
        change: dict[str, Any] = {"op": op, "id": entity_id} | ({} if record is None else {"record": record})
        with self._lock:
            kb, once = self._worlds.get(fork), _IdempotentRequest(self._store, fork, _WORLD, key, change)
            if once.earlier is not None:
                return once.earlier
            if op != "put":
                lookups.get_entity(kb, entity_id)
            with naming_fields([change], is_single=True), self._worlds.changing(fork, [change]):
                return once.keep(b"" if record is None else encode(lookups.get_entity(kb, entity_id)))

    def forks(self, after: str, most: int) -> list[str]:
        with self._lock:
            return self._store.forks(after, most)

    def put_fork(self, fork: str, changes: Json | None) -> None:
        with self._lock:
            self._worlds.put(fork, changes)

    def drop_fork(self, fork: str) -> None:
        """Its dialogues are dropped too."""
        with self._lock:
            if not self._store.has_fork(fork):
                raise no_fork(fork)
            self._worlds.drop(fork)
            for place in [place for place in self._states.values if place[0] == fork]:
                self._states.drop(place)


def _with(answer: bytes, key: str, value: object) -> bytes:
    return b'%s, "%s": %s}' % (answer[:-1], key.encode(), encode(value))
