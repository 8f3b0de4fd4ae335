"""Workers on a Dask cluster. They are sent the pipeline and the turns, so they need none of the user's files."""

import logging
import pickle
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

from spacy_disambig.batch.run import Renderer
from spacy_disambig.batch.tasks import Answer, Task, do_task
from spacy_disambig.errors import DisambigError, install_advice

try:
    import distributed
except ImportError:
    raise DisambigError("--scheduler needs Dask. " + install_advice("dask", "'dask[distributed]'")) from None

_TIMEOUT = 10  # seconds that the scheduler has to answer
_PATIENCE = 60  # seconds for which a cluster may have no worker
_LOOK_EVERY = 1  # seconds
_TASKS_A_WORKER = 2  # one to do while the other is on its way


class _Pipeline(distributed.WorkerPlugin):
    """Dask gives a plugin to each worker, and to each that joins or is restarted later."""

    def __init__(self, renderer: Renderer) -> None:
        self._pickled = pickle.dumps(renderer)
        self._versions = _versions()
        self._renderer: Renderer | None = None

    def setup(self, worker: Any) -> None:
        self._lock = threading.Lock()  # a worker may have several threads, and a pipeline is for one at a time

    def do(self, task: Task) -> Answer:
        with self._lock:
            if self._renderer is None:  # not in `setup`, where a long load would stop the worker's heartbeat
                if _versions() != self._versions:
                    raise DisambigError(f"A worker has {_versions()}. Install {self._versions} there, as here.")
                self._renderer, self._pickled = pickle.loads(self._pickled), b""
            return do_task(self._renderer, task)


def _cleaner(client_id: str, plugin: str) -> Any:
    """Takes the pipeline off the cluster when the run has gone, even by SIGKILL.

    Else Dask would give it to every later worker, and one without this package would not start. The class is local so
    that it is sent whole, and the scheduler need not import this package.
    """

    class Cleaner(distributed.SchedulerPlugin):
        def remove_client(self, scheduler: Any, client: str) -> None:
            if client == client_id:
                scheduler.remove_plugin(plugin)
                if plugin in scheduler.worker_plugins:
                    scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, plugin)

    return Cleaner()


def _versions() -> str:
    return " and ".join(f"{name} {version(name)}" for name in ("spacy", "spacy-disambig"))


def _do_on_worker(plugin: str, task: bytes) -> Answer:
    pipeline = distributed.get_worker().plugins[plugin]
    assert isinstance(pipeline, _Pipeline)
    return pipeline.do(pickle.loads(task))


class Cluster:
    def __init__(self, client: Any, plugin: str) -> None:
        self._client = client
        self._plugin = plugin
        self._out: set[Any] = set()  # Dask cancels a future that nobody holds
        self._finished: SimpleQueue[Any] = SimpleQueue()
        self._last_look = self._last_seen_workers = time.monotonic()
        self.size = 0
        self._count_workers()

    def submit(self, task: Task) -> None:
        key = f"{self._plugin}-{task.number}"
        with _naming_faults():  # as bytes, or Dask would search each line for futures
            future = self._client.submit(
                _do_on_worker, self._plugin, pickle.dumps(task), key=key, priority=-task.number
            )
            self._out.add(future)
            future.add_done_callback(self._finished.put)

    def collect(self, wait: bool) -> list[Answer]:
        answers: list[Answer] = []
        with _naming_faults():
            while (wait and not answers) or not self._finished.empty():
                if time.monotonic() - self._last_look >= _LOOK_EVERY:
                    self._count_workers()
                with suppress(Empty):
                    answers += self._fetch(self._finished.get(timeout=_LOOK_EVERY))
        return answers

    def _fetch(self, future: Any) -> list[Answer]:
        try:
            answer: Answer = future.result(timeout=_TIMEOUT)
        except distributed.TimeoutError:  # its worker died with the answer, and Dask is doing the task again
            future.add_done_callback(self._finished.put)
            return []
        self._out.remove(future)
        return [answer]

    def _count_workers(self) -> None:
        count = len(self._client.nthreads(callback_timeout=_TIMEOUT))
        self.size, self._last_look = count * _TASKS_A_WORKER, time.monotonic()
        if count:
            self._last_seen_workers = self._last_look
        elif self._last_look - self._last_seen_workers > _PATIENCE:
            raise DisambigError(f"The cluster has had no worker for {_PATIENCE} seconds, so the run is unfinished.")


@contextmanager
def _naming_faults() -> Iterator[None]:
    try:
        yield
    except DisambigError:
        raise
    except distributed.KilledWorker:
        raise DisambigError(
            "Several workers died on the same turns, so the run is unfinished. They may need more memory."
        ) from None
    except Exception as error:  # Dask has many errors for a lost connection, and passes on those of its workers
        reason = str(error).strip() or type(error).__name__
        raise DisambigError(f"The cluster failed, so the run is unfinished: {reason}") from None


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    if not address.strip():  # an unset variable, with which Dask would start a cluster of its own
        raise DisambigError("--scheduler: the address is empty. Give one such as tcp://HOST:8786.")
    try:
        client = distributed.Client(address, timeout=_TIMEOUT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise DisambigError(f"--scheduler: no Dask scheduler answers at {address}: {error}") from None
    try:
        yield client
    finally:
        with suppress(Exception):
            client.close(timeout=_TIMEOUT)  # type: ignore[no-untyped-call]


@contextmanager
def join_cluster(address: str, renderer: Renderer) -> Iterator[Cluster]:
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs a traceback for faults that we name
    plugin = f"spacy-disambig-{uuid4().hex}"
    with _connect(address) as client:
        try:
            with _naming_faults():
                client.register_plugin(_cleaner(client.id, plugin), name=plugin)
                client.register_plugin(_Pipeline(renderer), name=plugin)
                cluster = Cluster(client, plugin)
            yield cluster
        finally:
            with suppress(Exception):  # the cluster may be gone, which has been reported
                client.sync(client.scheduler.unregister_worker_plugin, name=plugin, callback_timeout=_TIMEOUT)
