"""Whole runs of `annotate`, as a user starts them: what a second worker gains, and what a longer log costs.

Times are by the wall clock, so the machine should be idle. Peak memory needs Linux or macOS.
"""

import filecmp
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.size import Row
from benchmarks.worlds import Json, coined_word, make_log, make_world, write_log, write_world

_ENTITIES = 1_000
_SHORT_DIALOGUE = 5  # turns
_LONG_DIALOGUE = 3_000
_LEAST_GAIN = 1.6
_MOST_TIME = 11  # ten times, and noise
_MOST_MEMORY = 1.1
_BYTES_IN_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
# A child's peak memory starts at its parent's, so a small process stands between this one and the run.
_MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float  # the peak of its largest process


def run_annotate(world: Path, log: Path, output: Path, *options: str) -> Run:
    command = [sys.executable, "-m", "spacy_disambig", "annotate", str(world), str(log), "-o", str(output), *options]
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE, *command],
        capture_output=True,
        text=True,
        check=False,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
    )
    if done.returncode:
        raise RuntimeError(f"annotate failed:\n{done.stderr}")
    return Run(time.perf_counter() - start, int(done.stdout) * _BYTES_IN_RSS_UNIT / 1e6)


def measure_workers(turns: int = 30_000) -> list[Row]:
    """The speed-up, start-up included, for the two ways in which logs hold their dialogues."""
    entities = make_world(_ENTITIES)
    logs = {
        "500 interleaved dialogues": make_log(entities, turns, dialogues=500),
        f"dialogues of {_LONG_DIALOGUE:,} turns": _one_after_another(make_log(entities, turns), _LONG_DIALOGUE),
    }
    rows = []
    with TemporaryDirectory() as name:
        folder = Path(name)
        world = write_world(folder / "world.json", _ENTITIES)
        for shape, lines in logs.items():
            log = write_log(folder / "log.jsonl", lines)
            one = run_annotate(world, log, folder / "one.jsonl")
            many = run_annotate(world, log, folder / "many.jsonl", "--workers", "2")
            if not filecmp.cmp(folder / "one.jsonl", folder / "many.jsonl", shallow=False):
                raise RuntimeError(f"{shape}: the output of two workers differs from that of one.")
            figure = f"{one.seconds / many.seconds:.2f}x ({one.seconds:.1f} s, {many.seconds:.1f} s)"
            what = f"two workers against one, {turns:,} turns, {shape}"
            rows.append(Row(what, figure, f">= {_LEAST_GAIN}x", one.seconds / many.seconds >= _LEAST_GAIN))
    return rows


def measure_long_log(turns: int = 8_000, *options: str) -> list[Row]:
    """A log against one ten times as long. Each turn has new words, and every few turns start a new dialogue."""
    entities = make_world(_ENTITIES)
    with TemporaryDirectory() as name:
        folder = Path(name)
        world = write_world(folder / "world.json", _ENTITIES)
        runs = []
        for length in (1, turns, 10 * turns):
            lines = _with_new_words(_one_after_another(make_log(entities, length), _SHORT_DIALOGUE))
            runs.append(run_annotate(world, write_log(folder / "log.jsonl", lines), folder / "out.jsonl", *options))
    start_up, short, long = runs
    first, second = short.seconds - start_up.seconds, long.seconds - start_up.seconds
    what = f"{10 * turns:,} turns of unseen words against {turns:,}"
    time_ratio, memory_ratio = second / first, long.megabytes / short.megabytes
    times = f"{time_ratio:.1f}x ({first:.1f} s, {second:.1f} s)"
    peaks = f"{memory_ratio:.2f}x ({short.megabytes:.0f} MB, {long.megabytes:.0f} MB)"
    return [
        Row(f"{what}: time without start-up", times, f"<= {_MOST_TIME}x", time_ratio <= _MOST_TIME),
        Row(f"{what}: peak memory", peaks, f"<= {_MOST_MEMORY}x", memory_ratio <= _MOST_MEMORY),
    ]


def _one_after_another(turns: Iterator[Json], length: int) -> Iterator[Json]:
    return (turn | {"dialogue": f"d{number // length}"} for number, turn in enumerate(turns))


def _with_new_words(turns: Iterator[Json]) -> Iterator[Json]:
    for number, turn in enumerate(turns):
        first, second = (coined_word(10**9 + 2 * number + offset) for offset in (0, 1))
        yield turn | {"text": f"{turn['text']} The {first} was very {second}."}


if __name__ == "__main__":
    for row in (*measure_workers(), *measure_long_log()):
        print(*row, sep="\t")
