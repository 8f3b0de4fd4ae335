"""The labelled turns that the bundled weights and networks are fitted to, and what they say about each ranking."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from corrupt_names import Corrupter, hold_out

from spacy_disambig import build
from spacy_disambig.dialogue.state import State
from spacy_disambig.dialogue.turn import Outcome
from spacy_disambig.lang.own import choose_language
from spacy_disambig.lang.words import lexeme
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.pipeline.engine import Work
from spacy_disambig.pipeline.turns import Runner
from spacy_disambig.types import Json
from spacy_disambig.world.world import World

OWN = Path(__file__).parents[1] / "labelled"
SPLITS = ("study", "train")
LARGE, PRICED = 1000, 10  # entities
TRAPS = 0.25  # labelled/ has more ordinary uses of the world's words than real talk does
CORRUPTED, LACKING, UNRELATED, RECAST, SMALL_TALK = 100, 80, 150, 250, 400  # turns for each world


@cache
def _runner(world: Path, language: str) -> Runner:
    return Runner(build(world, lang=language))


@dataclass(frozen=True)
class LabelledSet:
    name: str
    world: Path
    turns: list[Json]
    language: str = "en"
    is_exhaustive: bool = True  # a phrase with no label refers to nothing
    ignored_types: tuple[str, ...] = ()  # these have no labels even so
    is_about_names: bool = False  # its labels say nothing of entities without a proper name
    weight_of_silence: float = 1.0  # of a phrase that refers to nothing

    def replay(self) -> Iterator[tuple[Json, Work, Outcome]]:
        """The turns that have labels, each in its dialogue."""
        runner, states = _runner(self.world, self.language), dict[object, State]()
        for number, turn in enumerate(() if runner.matcher.world.catalog.kinds else self.turns):
            dialogue = turn.get("dialogue", number)
            work = Work(states.get(dialogue) or State.start(), turn.get("speaker"))
            outcome = runner.resolve(turn["text"], turn.get("context", {}), work)
            states[dialogue] = outcome.state
            if turn.get("gold") is not None:
                yield turn, work, outcome

    def load(self) -> World:
        return _runner(self.world, self.language).matcher.world

    def right_rows(self, span: Span, rows: set[int], turn: Json, world: World) -> set[int] | None:
        """Which of a span's candidates are right, if any. None where the labels don't say."""
        labels = labels_of(span, turn)
        if self.is_about_names and not all(world.profiles[row].proper for row in rows):
            return None
        if right := rows.intersection(world.rows_of([key for label in labels for key in label.get("entities", ())])):
            return right
        if span.absorbed:
            return rows if any(label.get("entities") for label in labels) else None
        if any(world.entities[row].type in self.ignored_types for row in rows):
            return None
        placed = [label for label in labels if "start" in label]
        if any(label["start"] < span.start - 1 or label["end"] > span.end + 1 for label in placed):
            return None  # it is a landmark or an owner in a longer label
        return set() if placed or self.is_exhaustive or not turn["gold"] else None


def labels_of(span: Span, turn: Json) -> list[Json]:
    """Those on its head, and those with no place."""
    start, end = (span.head.start, span.head.end) if span.head else (span.start, span.end)
    return [label for label in turn["gold"] if label.get("start", 0) <= end and start < label.get("end", end)]


def read_turns(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def own_sets() -> Iterator[LabelledSet]:
    for log in sorted(OWN.glob("*/log*.jsonl")):
        language = log.suffixes[0][1:] if len(log.suffixes) > 1 else "en"
        yield LabelledSet(
            log.parent.name, log.with_name("world.json"), read_turns(log), language, weight_of_silence=TRAPS
        )


def suite_sets(halves: Path) -> Iterator[LabelledSet]:
    """The `study` and `train` splits, never `held`."""
    for folder in sorted(path.parent for path in halves.glob("*/suite.json")):
        suite = json.loads((folder / "suite.json").read_bytes())
        is_exhaustive = suite["task"] in ("exact", "set") or suite.get("exhaustive", suite["task"] == "spans")
        for log in (folder / f"{split}.jsonl" for split in SPLITS):
            turns = read_turns(log) if log.exists() else []
            if turns := [turn for turn in turns if "pending" not in turn.get("context", {})]:  # no replies
                language, ignored = suite.get("language", "en"), tuple(suite.get("ignore_types", ()))
                world = log.with_suffix(".world.json")
                yield LabelledSet(folder.name, world, turns, language, is_exhaustive, ignored)


def corrupted_sets(worlds: list[LabelledSet]) -> Iterator[LabelledSet]:
    """Each world's names as people get them wrong, and names that it lacks."""
    for other in worlds:
        world = other.load()
        made = [
            {"text": text, "context": context, "gold": [{"entities": [world.ids[row] for row in meant]}]}
            for text, context, meant in Corrupter(world).turns(CORRUPTED)
        ]
        yield LabelledSet("corrupted names", other.world, made)


def lacking_sets(worlds: list[LabelledSet], folder: Path) -> Iterator[LabelledSet]:
    """Each world without some of its entities, which is written to the folder, and turns that ask for those."""
    for other in worlds:
        kept, gone = hold_out(other.world)
        path = folder / f"{other.name}.json"
        path.write_text(json.dumps({"entities": kept}), encoding="utf-8")
        turns = Corrupter(_runner(path, "en").matcher.world).lacking(gone, LACKING)
        made = [{"text": text, "context": context, "gold": [{"entities": []}]} for text, context in turns]
        yield LabelledSet("lacking names", path, made)


def small_talk_sets(own: list[LabelledSet], suites: list[LabelledSet]) -> Iterator[LabelledSet]:
    """Turns that refer to nothing in their own world, put to a large one, which has most everyday words somewhere."""
    talk = [{"text": turn["text"], "gold": []} for other in own for turn in other.turns if not turn["gold"]]
    for large in (other for other in suites if other.is_exhaustive and len(other.load().rows) > LARGE):
        yield LabelledSet("small talk", large.world, random.Random(large.name).sample(talk, SMALL_TALK))


def unrelated_sets(prose: Path, worlds: list[LabelledSet]) -> Iterator[LabelledSet]:
    """Talk about another world. Each gets a stretch of its own as one dialogue, and one as turns that stand alone."""
    talk = iter(read_turns(prose / "log.jsonl"))
    for other in worlds:
        made = [{"dialogue": "", "text": turn["text"], "gold": []} for turn in islice(talk, UNRELATED)]
        yield LabelledSet("unrelated talk", other.world, made)
        # Alone, "the door" may as well be this world's. But a proper name that nobody sells is not meant by chance.
        world = other.load()
        if sum(Row(world, index).is_priced for index in world.rows.values()) < PRICED:
            alone = [{"text": turn["text"], "gold": []} for turn in islice(talk, UNRELATED)]
            yield LabelledSet("unrelated turns", other.world, alone, is_about_names=True)


def recast_sets(prose: Path, worlds: list[LabelledSet]) -> Iterator[LabelledSet]:
    """The same talk, with the names of its own world swapped for another's that are also everyday words.

    Without these, all that the networks would learn of loose talk is that nothing in it refers.
    """
    talk, rng = read_turns(prose / "log.jsonl"), random.Random(0)
    theirs = _proper_names(World.load(prose / "world.json", choose_language("en")))
    pattern = re.compile(rf"\b({'|'.join(map(re.escape, sorted(theirs, key=len, reverse=True)))})\b")
    for other in worlds:
        world = other.load()
        ours = [item for item in _proper_names(world).items() if lexeme(item[0].split()[-1], world.language).tags]
        cast: dict[str, tuple[str, tuple[str, bool]]] = {}
        made, start = [], rng.randrange(len(talk) - RECAST)
        for turn in talk[start : start + RECAST] if ours else ():
            text, gold = "", []
            for i, part in enumerate(pattern.split(turn["text"])):
                if i % 2 and (alike := [item for item in ours if item[1][1] == theirs[part][1]]):
                    part, (entity, _) = cast.setdefault(part, rng.choice(alike))
                    gold.append({"start": len(text), "end": len(text) + len(part), "entities": [entity]})
                text += part
            made.append({"dialogue": "", "text": text, "gold": gold})
        yield LabelledSet("recast talk", other.world, made, is_exhaustive=False)


def _proper_names(world: World) -> dict[str, tuple[str, bool]]:
    """Short ones that only one entity has, each with its id and whether that is a person."""
    found = defaultdict(set)
    for key, row in world.rows.items():
        is_person, name = world.profiles[row].person, re.sub("^[Tt]he ", "", world.entities[row].label)
        words = name.split()
        if world.profiles[row].proper and all(word.istitle() and word.isalpha() for word in words):
            is_first_name = is_person and lexeme(words[0], world.language).form not in world.language.titles
            for form in [name] * (len(words) < 3) + words[:1] * is_first_name:
                found[form].add((key, is_person))
    return {name: owners.pop() for name, owners in found.items() if len(owners) == 1}
