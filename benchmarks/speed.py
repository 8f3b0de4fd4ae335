"""How fast turns go, beside spaCy's stock linker and a bare matcher in the same process. Times are CPU times."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from time import process_time

from spacy.language import Language

import spacy_disambig
from benchmarks import rivals
from benchmarks.size import ROOT, Row
from benchmarks.worlds import Json, make_world
from spacy_disambig.batch.collector import collecting_seldom
from spacy_disambig.batch.formats import FORMATS
from spacy_disambig.batch.log import read_lines
from spacy_disambig.batch.run import Renderer, run_here

_STOCK_SAMPLE = 1500  # turns, evenly spread; all of a long log would take it minutes
_TOWN_ROUNDS = 50
_LONG_TURNS = {
    "prose": "We walked past the iron sword and talked about Berengar for a while, but he never came. ",
    "a list of names": "Berengar, the vorpal sword, the armoury, ",
    "nested qualifiers": "the sword in the armoury in the crypt of ",
}


def measure_throughput(world: Path, log: Path) -> list[Row]:
    """Each reads the log's lines and writes JSON. Start-up is left out, and nothing is warmed up.

    Garbage is collected as in the `annotate` command, for the rivals too.
    """
    start = process_time()
    nlp = spacy_disambig.build(world)
    load = process_time() - start
    entities = json.loads(world.read_text(encoding="utf-8"))
    entities = entities.get("entities", entities)
    lines = log.read_text(encoding="utf-8").splitlines()
    sample = lines[:: max(1, len(lines) // _STOCK_SAMPLE)]
    matcher, linker = rivals.bare_matcher(entities), rivals.stock_linker(entities)
    with collecting_seldom():
        ours = len(lines) / _seconds(partial(_annotate, nlp, log))
        bare = len(lines) / _seconds(partial(_one_by_one, matcher, lines))
        single = len(sample) / _seconds(partial(_one_by_one, partial(rivals.link, linker), sample))
        batched = len(sample) / _seconds(partial(_in_batches, linker, sample))
    return [
        Row(f"{len(lines):,} turns, {len(entities):,} entities: build", f"{load:.2f} s"),
        Row("annotate", f"{ours:,.0f} turns/s"),
        Row(
            "against the stock linker, turn by turn",
            f"{ours / single:.1f} x ({single:,.0f} turns/s)",
            ">= 20 x",
            ours / single >= 20,
        ),
        Row(
            "against the stock linker, in batches",
            f"{ours / batched:.1f} x ({batched:,.0f} turns/s)",
            ">= 25 x",
            ours / batched >= 25,
        ),
        Row("the bare matcher against it", f"{bare / ours:.1f} x ({bare:,.0f} turns/s)", "<= 4 x", bare / ours <= 4),
    ]


def measure_suites(suites: Path, world: Path, log: Path) -> list[Row]:
    """A turn of each suite against one of the log. What is loaded at first use counts, so short suites look slow."""
    usual, rows = _time_a_turn(world, log, "en"), []
    for settings in sorted(suites.glob("*/suite.json")):
        language = json.loads(settings.read_bytes()).get("language", "en")
        own = _time_a_turn(settings.with_name("dev.world.json"), settings.with_name("dev.jsonl"), language)
        rows.append(Row(settings.parent.name, f"{own / usual:.1f} x ({own * 1000:.2f} ms)", "<= 5 x", own <= 5 * usual))
    return [Row("a turn of the log", f"{usual * 1000:.2f} ms"), *rows]


def _time_a_turn(world: Path, log: Path, language: str) -> float:
    nlp = spacy_disambig.build(world, lang=language)
    with collecting_seldom():
        return _seconds(partial(_annotate, nlp, log)) / len(log.read_bytes().splitlines())


def measure_latency() -> list[Row]:
    """The town's log through `Dialogue`, Doc and all, over and over."""
    world = ROOT / "corpus/town/world.json"
    turns = [json.loads(line) for line in world.with_name("log.jsonl").read_text(encoding="utf-8").splitlines()]
    nlp = spacy_disambig.build(world)
    first = _play(nlp, turns)
    cuts = quantiles([time for _ in range(_TOWN_ROUNDS) for time in _play(nlp, turns)], n=100)
    linker = rivals.stock_linker(json.loads(world.read_text(encoding="utf-8"))["entities"])
    stock = median(_seconds(partial(linker, turn["text"])) for turn in turns * 3)
    middle, slowest = cuts[49], cuts[98]
    return [
        Row("a town turn: median, p90, p99", ", ".join(f"{cuts[i] * 1000:.2f}" for i in (49, 89, 98)) + " ms"),
        Row("its median, the first time through", f"{median(first) * 1000:.2f} ms"),
        Row(
            "the stock linker's call against it",
            f"{stock / middle:.1f} x ({stock * 1000:.1f} ms)",
            ">= 20 x",
            stock / middle >= 20,
        ),
        Row("p99 against the median", f"{slowest / middle:.1f} x", "<= 5 x", slowest / middle <= 5),
    ]


def measure_long_turns(pieces: int = 100) -> list[Row]:
    nlp = spacy_disambig.build(make_world(1000))
    rows = []
    for shape, piece in _LONG_TURNS.items():
        short, long = (min(_seconds(partial(nlp, piece * n)) for _ in range(3)) for n in (pieces, 10 * pieces))
        figure = f"{long / short:.1f} x ({short * 1000:.0f} ms, {long * 1000:.0f} ms)"
        rows.append(Row(f"a turn ten times as long: {shape}", figure, "<= 13 x", long / short <= 13))
    return rows


def _seconds(action: Callable[[], object]) -> float:
    start = process_time()
    action()
    return process_time() - start


def _play(nlp: Language, turns: Sequence[Json]) -> list[float]:
    chats: dict[object, spacy_disambig.Dialogue] = {}
    times = []
    for number, turn in enumerate(turns):
        chat = chats.setdefault(turn.get("dialogue", number), spacy_disambig.Dialogue(nlp))
        times.append(_seconds(partial(chat, turn["text"], turn.get("speaker"), **turn.get("context", {}))))
    return times


def _annotate(nlp: Language, log: Path) -> None:
    with log.open("rb") as stream:
        for _ in run_here(Renderer(nlp, FORMATS["jsonl"]), read_lines(stream), lambda: False):
            pass


def _one_by_one(find: Callable[[str], list[Json]], lines: Sequence[str]) -> None:
    for turn in map(json.loads, lines):
        json.dumps(turn | {"mentions": find(turn["text"])})


def _in_batches(linker: Language, lines: Sequence[str]) -> None:
    turns = list(map(json.loads, lines))
    for turn, doc in zip(turns, linker.pipe(turn["text"] for turn in turns), strict=True):
        json.dumps(turn | {"mentions": rivals.mentions_of(doc)})
