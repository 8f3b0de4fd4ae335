"""Share a log among workers by dialogue, and put their answers back in the log's order.

A dialogue's turns must be taken one after another, so the work to share lies in other dialogues. The scheduler reads
ahead to find them, by a bounded amount.
"""

from collections import deque
from collections.abc import Iterable
from contextlib import closing
from heapq import heappop, heappush
from itertools import count

from spacy_disambig.batch.log import Line, dialogue_of
from spacy_disambig.batch.run import Chunks, Pause, Progress, Rendered
from spacy_disambig.batch.store import Store
from spacy_disambig.batch.tasks import Answer, Task, Workers, pack_line

# Amounts of work are weights: a line's size, plus about what its result will take up.
_LINE_WEIGHT = 500
_TASK_WEIGHT = 350_000  # some 500 short turns: enough to hide the cost of sending them
_AHEAD_WEIGHT = 20 * _TASK_WEIGHT  # for each worker
_STEP = 100  # lines read or handed on between looks at the workers

_Key = str | int  # a dialogue, or the place of a line that stands alone


class _Scheduler:
    def __init__(self, workers: Workers, states: Store[bytes], progress: Progress | None) -> None:
        self._progress = progress
        self._workers = workers
        self._states = states
        self._numbers = count()
        self._places = count()
        self._waiting: dict[_Key, deque[tuple[int, bytes]]] = {}  # has an entry too for each dialogue that is out
        self._free: list[tuple[int, _Key]] = []  # a heap of the dialogues that no worker has, the oldest line first
        self._out: dict[int, tuple[dict[_Key, int], list[int]]] = {}  # by task: its dialogues' last places, and all
        self._done: dict[int, Rendered] = {}
        self._next_place = 0
        self._waiting_weight = 0
        self._held_weights: deque[int] = deque()  # of each line that has been read, until it is handed on
        self._held_weight = 0

    @property
    def is_empty(self) -> bool:
        return not self._held_weights

    @property
    def has_room(self) -> bool:
        ahead = _AHEAD_WEIGHT * max(self._workers.size, 1)
        return self._waiting_weight < ahead and self._held_weight < 2 * ahead

    def add(self, line: Line) -> None:
        place, packed = next(self._places), pack_line(line)
        key = dialogue_of(line) or place
        if key not in self._waiting:
            self._waiting[key] = deque()
            heappush(self._free, (place, key))
        self._waiting[key].append((place, packed))
        weight = len(packed) + _LINE_WEIGHT
        self._held_weights.append(weight)
        self._held_weight += weight
        self._waiting_weight += weight

    def exchange(self, may_wait: bool) -> None:
        """Keep the workers busy."""
        self._dispatch()
        if self._out:
            for answer in self._workers.collect(wait=may_wait and self._next_place not in self._done):
                self._accept(answer)
            self._dispatch()

    def take_finished(self) -> list[Rendered]:
        finished: list[Rendered] = []
        while self._next_place in self._done and len(finished) < _STEP:
            finished.append(self._done.pop(self._next_place))
            self._held_weight -= self._held_weights.popleft()
            self._next_place += 1
        return finished

    def _dispatch(self) -> None:
        size = max(self._workers.size, 1)
        share = min(_TASK_WEIGHT, self._waiting_weight // size + 1)  # a short log is shared out too
        while self._free and len(self._out) < size:
            self._workers.submit(self._make_task(share))

    def _make_task(self, share: int) -> Task:
        keys, places, lines, weight = {}, [], [], 0
        while self._free and weight < share:
            key = heappop(self._free)[1]
            waiting = self._waiting[key]
            while waiting and weight < share:
                place, line = waiting.popleft()
                keys[key] = place
                places.append(place)
                lines.append(line)
                weight += len(line) + _LINE_WEIGHT
        self._waiting_weight -= weight
        states = {key: state for key in keys if isinstance(key, str) and (state := self._states.get(key))}
        task = Task(next(self._numbers), lines, states)
        self._out[task.number] = keys, places
        return task

    def _accept(self, answer: Answer) -> None:
        keys, places = self._out.pop(answer.number)
        self._done.update(zip(places, answer.turns, strict=True))
        for dialogue, state in answer.states.items():
            self._states[dialogue] = state
            if self._progress:
                self._progress.note(keys[dialogue], dialogue, state)
        for key in keys:
            if waiting := self._waiting[key]:
                heappush(self._free, (waiting[0][0], key))
            else:
                del self._waiting[key]


def run_on(workers: Workers, lines: Iterable[Line], is_paused: Pause, progress: Progress | None = None) -> Chunks:
    with closing(Store[bytes](progress.earlier_state if progress else None)) as states:
        scheduler = _Scheduler(workers, states, progress)
        for number, line in enumerate(lines, 1):
            scheduler.add(line)
            if is_paused():
                yield from _catch_up(scheduler, is_paused)
            if number % _STEP == 0:
                yield from _step(scheduler, may_wait=False)
            while not scheduler.has_room:
                yield from _step(scheduler, may_wait=True)
        yield from _catch_up(scheduler, lambda: True)


def _catch_up(scheduler: _Scheduler, is_paused: Pause) -> Chunks:
    while not scheduler.is_empty and is_paused():
        yield from _step(scheduler, may_wait=True)


def _step(scheduler: _Scheduler, may_wait: bool) -> Chunks:
    scheduler.exchange(may_wait)
    if finished := scheduler.take_finished():
        yield finished
