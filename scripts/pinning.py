"""Decisions that fitting must leave as they are: those of the test cases, and silence on ordinary prose.

Each is a set of bounds of one form: the log-odds of some rows of a ranking against others stay above a bar.
"""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from case_files import read_cases
from spacy.language import Language

from spacy_disambig import build
from spacy_disambig.dialogue.state import State
from spacy_disambig.linking.learning import Choice, Choices, Floats
from spacy_disambig.linking.model import Ranking
from spacy_disambig.linking.policy import DEFAULT_THRESHOLD, WORTH_ASKING
from spacy_disambig.linking.weights import preset
from spacy_disambig.pipeline.learner import to_vector
from spacy_disambig.pipeline.turns import play_turn

ROOT = Path(__file__).parents[1]
MARGIN = 0.15  # in log-odds
FIRM, SOFT = 600.0, 3.0  # the cost of crossing a bar
PROSE_TURNS = 5000
SURE = math.log(DEFAULT_THRESHOLD / (1 - DEFAULT_THRESHOLD))


class Pin(NamedTuple):
    choice: Choice  # its truth marks the rows that must stay ahead
    bar: float
    firmness: float
    text: str


class Pins:
    def __init__(self, pins: Sequence[Pin]) -> None:
        self.pins = pins
        self.choices = Choices([pin.choice for pin in pins])
        self.bars, self.firmness = np.array([pin.bar for pin in pins]), np.array([pin.firmness for pin in pins])

    def shortfalls(self, weights: Floats) -> tuple[Floats, Floats]:
        """How far each is below its bar, and how each row's score bears on that."""
        choices = self.choices
        shares = np.exp(choices.log_probabilities(choices.evidence @ weights)) + 1e-200
        ahead, behind = shares * choices.truth, shares * (1 - choices.truth)
        slopes = ahead / choices.spread(choices.total(ahead)) - behind / choices.spread(choices.total(behind))
        return np.maximum(self.bars - np.log(choices.total(ahead) / choices.total(behind)), 0), slopes

    def gradient(self, weights: Floats) -> Floats:
        shortfalls, slopes = self.shortfalls(weights)
        return np.asarray(-(self.choices.spread(self.firmness * shortfalls) * slopes) @ self.choices.evidence)

    def broken(self, weights: Floats) -> set[str]:
        shortfalls = zip(self.pins, self.shortfalls(weights)[0], strict=True)
        return {f"may have changed: {pin.text}" for pin, by in shortfalls if by > MARGIN and pin.firmness == FIRM}


def bounds(ranking: Ranking, firmness: float, text: str) -> Iterator[Pin]:
    """Each comparison that the policy makes, kept on the side where it is now."""
    evidence = Choice.of(ranking.ranked, ()).evidence
    rows, none, zero = evidence[:-1], evidence[-1:], np.zeros_like(evidence[:1])
    comparisons = [(rows[:1], zero, 0.0), (rows, none, 0.0)] if is_silent(ranking) else [(rows, none, 0.0)]
    if not is_silent(ranking):
        leaders = sum(item.score == ranking.ranked[0].score for item in ranking.ranked[: len(rows)])
        linked = len(rows) if ranking.span.many else leaders
        comparisons.append((rows[:linked], evidence[linked:], SURE))
        is_asking = sum(item.probability for item in ranking.ranked[:linked]) < DEFAULT_THRESHOLD or leaders > 1
        rivals = range(leaders, min(len(rows), 10)) if is_asking and not ranking.span.many else ()
        comparisons += ((rows[i : i + 1], rows[:1], math.log(WORTH_ASKING)) for i in rivals)
    for ahead, behind, bar in comparisons:
        if (now := _log_odds(ahead, behind)) < bar:
            ahead, behind, bar, now = behind, ahead, -bar, -now
        marks = np.array([1.0] * len(ahead) + [0.0] * len(behind))
        yield Pin(Choice(np.concatenate([ahead, behind]), marks), min(now, bar + MARGIN), firmness, text)


def is_silent(ranking: Ranking) -> bool:
    return sum(item.probability for item in ranking.ranked) < 0.5 and ranking.ranked[0].score < 0


def _log_odds(ahead: Floats, behind: Floats) -> float:
    weights = to_vector(preset())
    return float(np.logaddexp.reduce(ahead @ weights) - np.logaddexp.reduce(behind @ weights))


def play(nlp: Language, turns: Iterable[dict[str, Any]]) -> Iterator[tuple[str, Ranking]]:
    states: dict[str | None, State] = {}
    for turn in turns:
        state = states.get(turn.get("dialogue")) or State.start()
        _, outcome = play_turn(nlp, turn["text"], turn.get("speaker"), turn.get("context", {}), state)
        if "dialogue" in turn:
            states[turn["dialogue"]] = outcome.state
        yield from ((turn["text"], ranking) for ranking in outcome.rankings if ranking.teaches)


def read_log(path: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, path.read_bytes().splitlines())


def pin_log(world: Path, log: Path, semantic: bool) -> Iterator[Pin]:
    for text, ranking in play(build(world, semantic=semantic), read_log(log)):
        yield from bounds(ranking, FIRM, text)


def pin_silence(folder: Path, semantic: bool) -> Iterator[Pin]:
    turns = islice(read_log(folder / "log.jsonl"), PROSE_TURNS)
    for text, ranking in play(build(folder / "world.json", semantic=semantic), turns):
        yield from bounds(ranking, SOFT, text) if is_silent(ranking) else ()


def pin_cases(semantic: bool) -> Iterator[Pin]:
    logs: dict[tuple[Path, str], list[dict[str, Any]]] = {}
    for dialogue, case in enumerate(read_cases()):
        for text, given, _ in case.turns:
            context = dict(given)
            turn = {"dialogue": dialogue, "text": text, "speaker": context.pop("speaker", None), "context": context}
            logs.setdefault((case.world, case.language), []).append(turn)
    for (world, language), turns in logs.items():
        for text, ranking in play(build(world, lang=language, semantic=semantic), turns):
            yield from bounds(ranking, FIRM, text)
    for log in sorted(ROOT.glob("corpus/*/log.jsonl")):
        yield from pin_log(log.with_name("world.json"), log, semantic)
