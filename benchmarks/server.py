"""What `serve` adds to a turn, beside an empty FastAPI route on the same uvicorn; and its memory over many dialogues.

The client shares the machine, so requests a second and latencies are by the wall clock, but a request's cost is the
server's own CPU time. It reads /proc, so it needs Linux.
"""

import asyncio
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

import spacy_disambig
from benchmarks.size import ROOT, Row
from benchmarks.worlds import Json, make_log, make_world, write_world
from spacy_disambig.batch.collector import collecting_seldom
from spacy_disambig.batch.formats import FORMATS
from spacy_disambig.batch.log import Line
from spacy_disambig.batch.run import Renderer
from spacy_disambig.dialogue.state import State

_ENTITIES = 1000
_CONCURRENT = 200
_MOVED = 10  # entities in each fork
_ROUNDS = 5  # the servers take turns, so that a busy spell of the machine falls on all alike
_MOST_MEMORY = 1.1
_EMPTY = """
from fastapi import FastAPI
from spacy_disambig.server.listening import listen, run, url_of

app = FastAPI()

@app.post("/v1/dialogues/{id}/turns")
async def empty():
    return {}

listener = listen("127.0.0.1", 0)
print(url_of(listener), flush=True)
run(app, listener)
"""


@dataclass
class _Server:
    pid: int
    port: int
    has_forks: bool = False
    latencies: list[float] = field(default_factory=list)
    seconds: float = 0.0
    cpu_seconds: float = 0.0

    def play(self, conversations: Iterable[Iterable[Json]]) -> None:
        """All at once, each on a connection of its own."""

        async def play_all() -> None:
            await asyncio.gather(*map(self._converse, conversations))

        start, cpu = time.perf_counter(), self._cpu()
        asyncio.run(play_all())
        self.seconds += time.perf_counter() - start
        self.cpu_seconds += self._cpu() - cpu

    async def _converse(self, turns: Iterable[Json]) -> None:
        """By hand, since an HTTP library would cost more than the server."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        for turn in turns:
            body, start = json.dumps(turn), time.perf_counter()
            query = f"?fork={turn['dialogue']}" if self.has_forks else ""
            head = f"POST /v1/dialogues/{turn['dialogue']}/turns{query} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            writer.write(f"{head}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
            headers = await reader.readuntil(b"\r\n\r\n")
            answer = await reader.readexactly(int(headers.partition(b"content-length:")[2].split()[0]))
            if not headers.startswith(b"HTTP/1.1 200"):
                raise RuntimeError(f"The server refused a turn: {answer.decode()}")
            self.latencies.append(time.perf_counter() - start)
        writer.close()

    def make_forks(self, world: Json) -> None:
        """One for each dialogue, in which some things have been moved."""
        self.has_forks = True
        placed = [(key, fields) for key, fields in world["entities"].items() if "ambiguous_aliases" in fields]
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            for number in range(_CONCURRENT):
                moved = {key: fields | {"location": "pack"} for key, fields in placed[number : number + _MOVED]}
                save = {"version": 1, "entities": moved, "removed": [], "facts": []}
                connection.request("PUT", f"/v1/forks/d{number}", json.dumps(save))
                if refusal := connection.getresponse().read():
                    raise RuntimeError(f"The server refused a fork: {refusal.decode()}")

    def _cpu(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    @property
    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    @property
    def cost(self) -> float:
        return self.cpu_seconds / len(self.latencies)

    def __str__(self) -> str:
        rate, slowest = len(self.latencies) / self.seconds, quantiles(self.latencies, n=100)[98]
        return f"{rate:,.0f}/s, p99 {slowest * 1000:.0f} ms, {self.cost * 1000:.2f} ms of CPU"


@contextmanager
def _start(*arguments: object) -> Iterator[_Server]:
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            yield _Server(process.pid, int(process.stdout.readline().rpartition(":")[2]))
        finally:
            process.terminate()


def _serve(world: Path, *options: object) -> tuple[object, ...]:
    return "-m", "spacy_disambig", "serve", world, "--port", 0, *options


def measure_requests(turns: int = 5000) -> list[Row]:
    """A turn's own cost is that of `annotate` for the same lines, JSON included."""
    entities = make_world(_ENTITIES)
    log = [turn | {"dialogue": f"d{number % _CONCURRENT}"} for number, turn in enumerate(make_log(entities, turns))]
    render, states, own = Renderer(spacy_disambig.build(entities), FORMATS["jsonl"]), dict[str, State](), 0.0
    with TemporaryDirectory() as name, ExitStack() as stack, collecting_seldom():
        world = write_world(Path(name, "world.json"), _ENTITIES)
        commands = ("-c", _EMPTY), _serve(world), _serve(world, "--data", Path(name, "data")), _serve(world)
        empty, plain, stored, forked = servers = [stack.enter_context(_start(*command)) for command in commands]
        forked.make_forks(entities)
        for first in range(0, turns, turns // _ROUNDS):
            part = log[first : first + turns // _ROUNDS]
            lines, start = [Line(1, json.dumps(turn), turn) for turn in part], time.process_time()
            for line in lines:
                render([line], states)
            own += (time.process_time() - start) / turns
            for server in servers:
                server.play(part[offset::_CONCURRENT] for offset in range(_CONCURRENT))
    allowed = empty.cost + 2 * own
    return [
        Row("a turn, with no server", f"{own * 1000:.2f} ms of CPU"),
        Row(f"an empty FastAPI route, {_CONCURRENT} connections", str(empty)),
        Row(
            f"serve, {_CONCURRENT} concurrent dialogues",
            str(plain),
            f"<= {allowed * 1000:.2f} ms",
            plain.cost <= allowed,
        ),
        Row("the same with --data", str(stored)),
        Row(f"the same, each in a fork with {_MOVED} changes, without --data", str(forked)),
    ]


def measure_memory(dialogues: int = 100_000) -> list[Row]:
    """Each dialogue is left with a question open, and is never ended."""

    def begin(numbers: range) -> Iterator[Json]:
        return ({"dialogue": f"d{number}", "speaker": f"p{number}", "text": "open the tin"} for number in numbers)

    sizes, tenth, connections = [], dialogues // 10, 20
    with (
        TemporaryDirectory() as name,
        _start(*_serve(ROOT / "corpus/lighthouse/world.json", "--data", name)) as server,
    ):
        for first, end in ((0, tenth), (tenth, dialogues)):
            server.play(begin(range(first + offset, end, connections)) for offset in range(connections))
            sizes.append(server.megabytes)
    few, many = sizes
    what, figure = (
        f"memory after {dialogues:,} dialogues against {tenth:,}",
        f"{many / few:.2f}x ({few:.0f} MB, {many:.0f} MB)",
    )
    return [Row(what, figure, f"<= {_MOST_MEMORY}x", many / few <= _MOST_MEMORY)]
