"""What a huge world costs: to build, to load, to change and to refer to. Run it as `python -m benchmarks.size [SIZE]`.

Each step runs in a fresh process, so that its time and peak memory are its own. Times are CPU times.
"""

import json
import resource
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any, NamedTuple

import spacy
from spacy.language import Language

import spacy_disambig
from benchmarks.worlds import Json, aliases_of, make_armouries, make_entities, make_world, write_world

ROOT = Path(__file__).resolve().parent.parent
SMALL = 1000
_FEW_SWORDS = 50
_REPEATS = 30
_EDITS = 2000
_RULER_SAMPLE = 100_000  # entities; a SpanRuler's build is linear, and a million would take it minutes


class Row(NamedTuple):
    what: str
    measured: str
    target: str = ""
    met: bool | None = None


class Probe(NamedTuple):
    text: str
    context: Json
    entity: str | None  # None where it must be asked about
    most: int  # times its cost in the small world


BARE = Probe("take the sword", {}, None, 10)
PROBES = (
    Probe("take the vorpal sword", {}, "vorpal_sword", 3),
    Probe("take the sword in the armoury", {}, "armoury_sword", 3),
    Probe("take Berengar's sword", {}, "owned_sword", 3),
    Probe("take the sword", {"location": "armoury"}, "armoury_sword", 3),
    Probe("take the sword", {"scope": ["armoury"]}, "armoury_sword", 3),
    BARE,
)


def measure(size: int = 1_000_000, ruler_sample: int = _RULER_SAMPLE) -> list[Row]:
    """The rows to print. The ruler is timed on a world of `ruler_sample` entities, and scaled by the aliases."""
    with TemporaryDirectory() as folder:
        tenth = _run("build", write_world(Path(folder, "tenth.json"), size // 10), Path(folder, "tenth"))
        built = _run("build", write_world(Path(folder, "world.json"), size), Path(folder, "pipeline"))
        loaded = _run("use", Path(folder, "pipeline"))
    sample = _run("ruler", min(size, ruler_sample))
    ruler = sample["seconds"] / sample["aliases"] * sum(1 for _ in aliases_of(make_entities(size)))
    growth, edit = built["seconds"] / tenth["seconds"], loaded["edit"] / loaded["town_turn"]
    rows = [
        Row(f"a SpanRuler on the aliases of {size:,} entities", f"{ruler:.1f} s"),
        _at_most("build", built["seconds"], ruler, "s"),
        _at_most("build, against a tenth of the size", growth, 11, "x"),
        _at_most("build and save, peak memory", built["peak"], 3, "GB"),
        _at_most("load", loaded["seconds"], ruler / 15, "s"),
        _at_most("load and use, peak memory", loaded["peak"], 1, "GB"),
        _at_most(f"change one entity ({loaded['edit'] * 1000:.2f} ms)", edit, 10, "town turns"),
        Row("move a sword and take the one in the room", f"{loaded['edit_and_turn'] * 1000:.1f} ms"),
    ]
    for probe, small, large in zip(PROBES, loaded["small"], loaded["large"], strict=True):
        what = " ".join([f'"{probe.text}"', *(f"with {key}" for key in probe.context)])
        rows.append(_compare(what, probe, small, large))
    apart = _run("apart", size // 20)
    what = f'"{BARE.text}", {size // 20:,} in as many rooms against {_FEW_SWORDS}'
    return [*rows, _compare(what, BARE, apart["small"], apart["large"])]


def _compare(what: str, probe: Probe, small: Json, large: Json) -> Row:
    ratio, is_right = large["median"] / small["median"], large["right"] and small["right"]
    times = f"{small['median'] * 1000:.2f} -> {large['median'] * 1000:.2f} ms, first {large['first'] * 1000:.0f} ms"
    measured = f"{ratio:.1f} x ({times}){'' if is_right else ', WRONG'}"
    return Row(what, measured, f"<= {probe.most} x", is_right and ratio <= probe.most)


def _at_most(what: str, value: float, limit: float, unit: str) -> Row:
    return Row(what, f"{value:.2f} {unit}", f"<= {limit:.3g} {unit}", value <= limit)


def _run(step: str, *arguments: object) -> Json:
    command = [sys.executable, "-m", "benchmarks.size", step, *map(str, arguments)]
    result: Json = json.loads(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)
    return result


def _seconds(action: Callable[..., object], *arguments: Any, **keywords: Any) -> float:
    start = process_time()
    action(*arguments, **keywords)
    return process_time() - start


def _peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def _build(world: str, folder: str) -> Json:
    spacy_disambig.build({"lamp": {}})  # reading the language is start-up, which the ruler's time leaves out too
    start = process_time()
    nlp = spacy_disambig.build(world)
    seconds = process_time() - start
    nlp.to_disk(folder)
    return {"seconds": seconds, "peak": _peak_gigabytes()}


def _ruler(size: str) -> Json:
    patterns = [{"label": "ENTITY", "pattern": alias, "id": key} for key, alias in aliases_of(make_entities(int(size)))]
    ruler: Any = spacy.blank("en").add_pipe("span_ruler", config={"phrase_matcher_attr": "LOWER"})
    return {"seconds": _seconds(ruler.add_patterns, patterns), "aliases": len(patterns)}


def _use(folder: str) -> Json:
    start = process_time()
    nlp = spacy.load(folder)
    result: Json = {"seconds": process_time() - start}
    small = spacy_disambig.build(make_world(SMALL))
    result |= {name: [_time_probe(of, probe) for probe in PROBES] for name, of in (("small", small), ("large", nlp))}
    return result | _time_edits(nlp) | {"town_turn": _time_town_turn(), "peak": _peak_gigabytes()}


def _apart(swords: str) -> Json:
    sizes = {"small": _FEW_SWORDS, "large": int(swords)}
    return {name: _time_probe(spacy_disambig.build(dict(make_armouries(size))), BARE) for name, size in sizes.items()}


def _time_probe(nlp: Language, probe: Probe) -> Json:
    times = [_seconds(spacy_disambig.Dialogue(nlp), probe.text, **probe.context) for _ in range(_REPEATS)]
    chat = spacy_disambig.Dialogue(nlp)
    [mention] = chat(probe.text, **probe.context)._.mentions
    if probe.entity is None:  # it asks, and understands the answer
        is_asked = mention.status == "ambiguous"
        [mention] = chat("the one in the armoury")._.mentions
        right = is_asked and mention.entities == ("armoury_sword",)
    else:
        right = mention.entities == (probe.entity,)
    return {"first": times[0], "median": median(times), "right": right and mention.status == "resolved"}


def _time_edits(nlp: Language) -> Json:
    chat = spacy_disambig.Dialogue(nlp)
    kb, times = chat.kb, []
    for number in range(_EDITS // 4):
        times += [
            _seconds(kb.move, f"thing_{number}", f"room_{number % 40}"),
            _seconds(kb.add, f"new_{number}", display="new sword", location="room_0"),
            _seconds(kb.rename, f"new_{number}", f"sword number {number}"),
            _seconds(kb.remove, f"new_{number}"),
        ]

    def move_and_take(number: int) -> None:
        kb.move(f"sword_{number}", "room_1")
        spacy_disambig.Dialogue(nlp)("take the sword", location="armoury")

    return {"edit": mean(times), "edit_and_turn": median(_seconds(move_and_take, n) for n in range(_REPEATS))}


def _time_town_turn() -> float:
    nlp = spacy_disambig.build(ROOT / "corpus/town/world.json")
    turns = [json.loads(line) for line in (ROOT / "corpus/town/log.jsonl").read_text(encoding="utf-8").splitlines()]
    chat = spacy_disambig.Dialogue(nlp)
    return median(_seconds(chat, turn["text"]) for _ in range(10) for turn in turns)


_STEPS: dict[str, Callable[..., Json]] = {"build": _build, "ruler": _ruler, "use": _use, "apart": _apart}

if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] in _STEPS:
        print(json.dumps(_STEPS[sys.argv[1]](*sys.argv[2:])))
    else:
        for row in measure(*map(int, sys.argv[1:])):
            print(f"{row.what:48} {row.measured:44} {row.target:18} {'MISSED' if row.met is False else ''}")
