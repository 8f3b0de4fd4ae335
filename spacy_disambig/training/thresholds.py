"""What a pipeline does with a labelled log at each threshold, and which threshold keeps to an error rate.

The dialogues are really run again. One run's probabilities would not do: a link feeds the history and a question makes
the next turn a reply, so the threshold changes the probabilities of later turns.
"""

import math
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Literal

from spacy.language import Language

from spacy_disambig.batch.annotate import Result, annotate_lines
from spacy_disambig.errors import DisambigError
from spacy_disambig.pipeline.labels import pair_labels
from spacy_disambig.pipeline.ranker import find_ranker
from spacy_disambig.training.gold import LabelledTurn
from spacy_disambig.training.scorer import Case, Scores
from spacy_disambig.types import Mention

USUAL_THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
FINE_THRESHOLDS = (*USUAL_THRESHOLDS, 0.3, 0.4, 0.55, 0.65, 0.75, 0.85, 0.925, 0.97, 0.98, 0.995, 0.999)

_Z = 1.645  # one-sided, for 95%


def threshold_in_use(nlp: Language) -> float | None:
    """None where the weights ask by a lead in points."""
    tuning = find_ranker(nlp).tuning
    return tuning.threshold if tuning.weights.lead is None else None


def labelled_dialogues(turns: Iterable[LabelledTurn]) -> list[list[LabelledTurn]]:
    """The dialogues that have any labels. A turn that is in none is a dialogue of its own."""
    dialogues: dict[str, list[LabelledTurn]] = {}
    for turn in turns:
        dialogues.setdefault(turn.turn.dialogue or turn.line.place, []).append(turn)
    return [dialogue for dialogue in dialogues.values() if any(turn.gold is not None for turn in dialogue)]


@dataclass(frozen=True, slots=True)
class Replay:
    nlp: Language
    source: str  # the log's name, for errors
    partial: bool = False

    def cases(
        self, dialogues: Iterable[list[LabelledTurn]], thresholds: Set[float | None]
    ) -> dict[float | None, list[Case]]:
        """The cases at each threshold, from the lowest. None leaves it to the weights."""
        numbers = sorted(threshold for threshold in thresholds if threshold is not None)
        unset = [None] if None in thresholds else []
        cases: dict[float | None, list[Case]] = {threshold: [] for threshold in (*numbers, *unset)}
        for dialogue in dialogues:
            runs = [*self._run_at_each(dialogue, numbers), *(self._run(dialogue, None) for _ in unset)]
            judged = {id(run): self._judge(dialogue, run) for run in {id(run): run for run in runs}.values()}
            for found, run in zip(cases.values(), runs, strict=True):
                found += judged[id(run)]
        return cases

    def _run_at_each(self, dialogue: list[LabelledTurn], thresholds: list[float]) -> list[list[Result]]:
        """A dialogue that goes the same way at two thresholds goes that way between them, which saves most runs."""
        if not thresholds:
            return []
        runs = {index: self._run(dialogue, thresholds[index]) for index in {0, len(thresholds) - 1}}
        gaps = [(0, len(thresholds) - 1)]
        for low, high in gaps:
            if runs[low] == runs[high]:
                runs |= dict.fromkeys(range(low, high + 1), runs[low])
            elif high - low > 1:
                middle = (low + high) // 2
                runs[middle] = self._run(dialogue, thresholds[middle])
                gaps += [(low, middle), (middle, high)]
        return [runs[index] for index in range(len(thresholds))]

    def _run(self, dialogue: list[LabelledTurn], threshold: float | None) -> list[Result]:
        settings = find_ranker(self.nlp).cfg
        usual, settings["threshold"] = settings["threshold"], threshold
        try:
            results = list(annotate_lines(self.nlp, (turn.line for turn in dialogue), self.source))
        finally:
            settings["threshold"] = usual
        if errors := [result.error for result in results if result.error]:
            raise DisambigError("\n".join(errors))
        return results

    def _judge(self, dialogue: list[LabelledTurn], results: list[Result]) -> list[Case]:
        cases = [
            Case(turn, *pair)
            for turn, result in zip(dialogue, results, strict=True)
            if turn.gold is not None
            for pair in pair_labels(
                turn.gold, list(map(Mention.from_dict, result.mentions)), self.partial or turn.is_partial
            )
        ]
        # A whole turn says "none" by leaving the label out. A partial one has to say "unknown", which silence meets.
        return [
            case for case in cases if case.mention or not case.turn.is_partial or (case.gold and case.gold.entities)
        ]


@dataclass(frozen=True, slots=True)
class Advice:
    """`threshold` is the one to use if the finding is "reached". Otherwise it is only the nearest, if any links."""

    max_wrong: float
    finding: Literal["reached", "too few links", "not reached"]
    threshold: float | None = None
    wrong_at_most: float | None = None  # there, with 95% confidence


def find_threshold(trade: Mapping[float, Scores], max_wrong: float) -> Advice:
    """The threshold that asks least, among those whose share of wrong links is shown to be low enough."""
    # Of thresholds that did the same on this log, the highest is the safest on another.
    by_asking = sorted(trade, key=lambda threshold: (trade[threshold].asked or 0, -threshold))
    bounds = {t: _upper_bound(trade[t].wrong_links, trade[t].links) for t in by_asking if trade[t].links}
    rates = {t: trade[t].wrong or 0 for t in bounds}
    if not bounds:
        return Advice(max_wrong, "too few links")
    if reached := [t for t in bounds if bounds[t] <= max_wrong]:
        return Advice(max_wrong, "reached", reached[0], bounds[reached[0]])
    hopeful = [t for t in bounds if rates[t] <= max_wrong]
    nearest = min(hopeful, key=bounds.__getitem__) if hopeful else min(rates, key=rates.__getitem__)
    return Advice(max_wrong, "too few links" if hopeful else "not reached", nearest, bounds[nearest])


def links_needed(max_wrong: float) -> int:
    """How many links, with none of them wrong, it takes to show an error rate."""
    return math.ceil(_Z**2 * (1 - max_wrong) / max_wrong)


def _upper_bound(wrong: int, links: int) -> float:
    """Wilson's score interval, which still says something where nothing was wrong."""
    spread = _Z * math.sqrt(wrong * (links - wrong) / links + _Z**2 / 4)
    return min(1, (wrong + _Z**2 / 2 + spread) / (links + _Z**2))
