"""Judge mentions against their labels, and sum up.

Asking is not erring: a needless question costs accuracy, but only a link can be wrong.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from spacy_disambig.pipeline.labels import Gold
from spacy_disambig.training.gold import LabelledTurn
from spacy_disambig.types import Json, Mention

# The worst comes first.
Verdict = Literal["wrong link", "stray link", "missed", "wrong question", "needless question", "misread", "right"]

_BINS = 10
_KIND_OF_TIER = {
    "ambiguous_alias": "shared name",
    "partial_name": "part of a name",
    "typo": "typo",
    "pronoun": "pronoun",
    "reply": "reply",
}


@dataclass(frozen=True, slots=True)
class Case:
    """A label and its mention. Either may be lacking, but not both."""

    turn: LabelledTurn
    gold: Gold | None
    mention: Mention | None

    @property
    def links(self) -> bool:
        return self.mention is not None and self.mention.status == "resolved"

    @property
    def asks(self) -> bool:
        return self.mention is not None and self.mention.status == "ambiguous"

    @property
    def verdict(self) -> Verdict:
        gold, mention = self.gold, self.mention
        if gold and mention and gold.is_met_by(mention):
            return "right" if is_read_as_labelled(gold, mention) and not gold.differences(mention) else "misread"
        if self.links:
            return "wrong link" if gold else "stray link"
        if not (mention and self.asks):
            return "missed"
        has_answer = gold and gold.status == "resolved" and set(gold.entities) <= set(mention.entities)
        return "needless question" if has_answer else "wrong question"

    @property
    def guess(self) -> tuple[str, ...]:
        """What it links, or would link if it could not ask."""
        return () if self.mention is None else self.mention.entities[: 1 if self.asks else None]

    def is_in_top(self, places: int) -> bool:
        """Whether the labelled entity is among the best few. A set has a place more for each further member."""
        if self.gold is None or self.mention is None:
            return False
        wanted = set(self.gold.entities)
        ranking = [candidate.id for candidate in self.mention.candidates if candidate.probability > 0]
        return wanted == set(self.guess) or (places > 1 and wanted <= set(ranking[: len(wanted) + places - 1]))

    @property
    def confidence(self) -> float | None:
        """The probability of a single guess. Under an ambiguous label, no guess is either true or false."""
        if self.mention is None or len(self.guess) != 1 or (self.gold and self.gold.status == "ambiguous"):
            return None
        if self.mention.basis == "any":  # the probability is shared with its twins
            return None
        return next((found.probability for found in self.mention.candidates if found.id == self.guess[0]), None)

    @property
    def kind(self) -> str:
        if self.gold and self.gold.kind:
            return self.gold.kind
        if self.gold and self.gold.status == "unknown":
            return "absent"
        return _kind_of(self.mention) if self.mention else "not found"

    def to_dict(self) -> Json:
        return {
            "file": self.turn.line.source,
            "line": self.turn.line.number,
            "text": self.turn.turn.text,
            "verdict": self.verdict,
            "kind": self.kind,
            "gold": self.gold and self.gold.to_dict(),
            "mention": self.mention and self.mention.to_dict(),
        }


def is_read_as_labelled(gold: Gold, mention: Mention) -> bool:
    head = mention.head if gold.head is None else gold.head
    modifiers = mention.modifiers if gold.modifiers is None else gold.modifiers
    return list(map(str.lower, (head, *modifiers))) == list(map(str.lower, (mention.head, *mention.modifiers)))


def _kind_of(mention: Mention) -> str:
    tier = mention.candidates[0].match if mention.candidates else ""
    tests = {
        "correction": mention.replaces is not None,
        "reply": tier == "reply" or mention.basis == "answer",
        "pronoun": tier == "pronoun",
        "set": mention.status == "resolved" and len(mention.entities) > 1,
        "qualifier": bool(mention.qualifiers),
        "modifier": bool(mention.modifiers) and tier in ("ambiguous_alias", "partial_name"),
    }
    return next((kind for kind, holds in tests.items() if holds), _KIND_OF_TIER.get(tier, "name"))


@dataclass(frozen=True, slots=True)
class Scores:
    """Counts, and shares from 0 to 1. A share of nothing is None."""

    cases: int
    links: int
    wrong_links: int
    accuracy: float | None
    top_1: float | None
    top_3: float | None
    asked: float | None
    wrong: float | None
    missed: float | None


def score(cases: Sequence[Case]) -> Scores:
    verdicts = [case.verdict for case in cases]
    with_answer = [case for case in cases if case.gold and case.gold.status == "resolved"]
    links, wrong_links = sum(case.links for case in cases), verdicts.count("wrong link") + verdicts.count("stray link")
    return Scores(
        cases=len(cases),
        links=links,
        wrong_links=wrong_links,
        accuracy=_share(verdicts.count("right"), len(cases)),
        top_1=_share(sum(case.is_in_top(1) for case in with_answer), len(with_answer)),
        top_3=_share(sum(case.is_in_top(3) for case in with_answer), len(with_answer)),
        asked=_share(sum(case.asks for case in cases), len(cases)),
        wrong=_share(wrong_links, links),
        missed=_share(verdicts.count("missed"), len(cases)),
    )


def score_kinds(cases: Sequence[Case]) -> dict[str, Scores]:
    """The commonest kind comes first."""
    kinds: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        kinds[case.kind].append(case)
    return {kind: score(kinds[kind]) for kind in sorted(kinds, key=lambda kind: (-len(kinds[kind]), kind))}


@dataclass(frozen=True, slots=True)
class Bin:
    """The guesses whose probability is from `low` to `high`: its mean, and how often they were right."""

    low: float
    high: float
    guesses: int
    probability: float
    right: float


def calibration_bins(cases: Sequence[Case]) -> list[Bin]:
    guesses: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for case in cases:
        if (probability := case.confidence) is not None:
            guesses[min(int(probability * _BINS), _BINS - 1)].append((probability, case.is_in_top(1)))
    bins = []
    for index, members in sorted(guesses.items()):
        probability, right = (sum(column) / len(members) for column in zip(*members, strict=True))
        bins.append(Bin(index / _BINS, (index + 1) / _BINS, len(members), probability, right))
    return bins


def calibration_error(bins: Sequence[Bin]) -> float | None:
    """The expected calibration error: how far a probability is, on average, from how often it comes true."""
    return _share(sum(b.guesses * abs(b.probability - b.right) for b in bins), sum(b.guesses for b in bins))


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None
