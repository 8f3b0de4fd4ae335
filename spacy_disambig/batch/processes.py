"""Workers on this machine: long-lived processes, each of which loads the pipeline once.

Each has a pipe of its own, whose far end only it holds, so its death is seen at once. The standard pools share one
queue, and hang if a worker is killed while it writes to it.
"""

import multiprocessing
import signal
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import connection
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from traceback import format_exc
from typing import Any, cast

from spacy_disambig.batch.collector import collecting_seldom
from spacy_disambig.batch.run import Renderer
from spacy_disambig.batch.tasks import Answer, Task, do_task
from spacy_disambig.errors import DisambigError

# A forked worker need not import spaCy again. Elsewhere forking is unsafe or missing.
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"


class Processes:
    def __init__(self) -> None:
        self._processes: dict[Connection, BaseProcess] = {}
        self._idle: list[Connection] = []
        self._busy: dict[Connection, Task | None] = {}  # None while it loads
        self._queue: deque[Task] = deque()
        self._warned: set[str] = set()

    @property
    def size(self) -> int:
        return len(self._processes)

    def start(self, count: int, load: Callable[[], Renderer]) -> None:
        """Returns when all have loaded, or raises what loading raised."""
        context: Any = multiprocessing.get_context(_START_METHOD)
        for _ in range(count):
            try:
                ours, theirs = context.Pipe()
                inherited = [*self._processes, ours] if _START_METHOD == "fork" else []
                process = context.Process(target=_serve, args=(theirs, inherited, load), daemon=True)
                process.start()
            except OSError as error:
                raise DisambigError(f"{count:,} workers can't be started: {error.strerror}. Try fewer.") from None
            theirs.close()
            self._processes[ours], self._busy[ours] = process, None
        while self._busy:
            self._receive(None)

    def submit(self, task: Task) -> None:
        self._queue.append(task)
        self._send()

    def collect(self, wait: bool) -> list[Answer]:
        answers = self._receive(None if wait else 0)
        while wait and not answers:
            answers = self._receive(None)
        return answers

    def stop(self) -> None:
        """Workers hold nothing that needs saving."""
        for process in self._processes.values():
            process.kill()
        for pipe, process in self._processes.items():
            process.join()
            pipe.close()

    def _send(self) -> None:
        """Only to idle workers, which are reading: so neither side can wait on a full pipe for ever."""
        while self._queue and self._idle:
            pipe, task = self._idle.pop(), self._queue.popleft()
            self._busy[pipe] = task
            with suppress(OSError):  # it has died, which shows when its answer is due
                pipe.send(task)

    def _receive(self, timeout: float | None) -> list[Answer]:
        answers = []
        for pipe in cast(list[Connection], connection.wait(list(self._busy), timeout)):
            try:
                reply, warned = pipe.recv()
            except (EOFError, OSError):
                self._remove_dead(pipe)
                continue
            for warning in warned:
                if warning not in self._warned:
                    self._warned.add(warning)
                    warnings.warn(warning, stacklevel=1)
            if isinstance(reply, Exception):
                raise reply
            if self._busy.pop(pipe) is not None:
                answers.append(reply)
            self._idle.append(pipe)
        self._send()
        return answers

    def _remove_dead(self, pipe: Connection) -> None:
        """A dead worker is not replaced, since the usual cause is a lack of memory."""
        process, task = self._processes.pop(pipe), self._busy.pop(pipe)
        pipe.close()
        process.kill()
        process.join()
        code = process.exitcode or 0
        how = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
        if not self._processes:
            raise DisambigError(
                f"The last worker {how}, so the run is unfinished. If memory ran out, use fewer workers."
            )
        warnings.warn(f"Worker {process.pid} {how}. The others take over its turns.", stacklevel=1)
        if task is not None:
            self._queue.appendleft(task)


@contextmanager
def start_processes(count: int, load: Callable[[], Renderer]) -> Iterator[Processes]:
    workers = Processes()
    try:
        workers.start(count, load)
        yield workers
    finally:
        workers.stop()


def _serve(pipe: Connection, inherited: Sequence[Connection], load: Callable[[], Renderer]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches us too, but it is for the run to stop us
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for end in inherited:
        end.close()  # or we would never notice that the run had been killed
    with warnings.catch_warnings(record=True) as warned, suppress(ConnectionError):

        def reply(value: Answer | Exception | None) -> None:
            pipe.send((value, [str(warning.message) for warning in warned]))
            warned.clear()

        try:
            renderer = load()
            reply(None)
            with collecting_seldom():
                for task in _tasks(pipe):
                    reply(do_task(renderer, task))
        except DisambigError as error:
            reply(error)
        except Exception:
            reply(RuntimeError(f"A worker failed:\n{format_exc()}"))


def _tasks(pipe: Connection) -> Iterator[Task]:
    with suppress(EOFError):  # the run has been killed
        while True:
            yield pipe.recv()
