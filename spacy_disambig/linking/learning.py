"""The arithmetic of learning: the rankings of labelled turns as matrices, their loss, and calibration."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spacy_disambig.linking.registry import feature_names
from spacy_disambig.linking.table.listing import Scored

Floats = NDArray[np.float64]

CROWD = 0  # its column
_MOST_ROWS = 200  # the rest are too far behind to teach anything
_UNFORESEEN = 0.1  # the share of labels that are mistaken, or beyond the evidence
_LEAST_SAY = 0.25
_TEMPERATURES = np.exp(np.linspace(-1, 1, 81))
_TEMPERATURE_SPREAD = 0.15  # of its log, before any evidence, so that a handful of turns moves it little


@dataclass(frozen=True, slots=True)
class Choice:
    """One ranking: a row of evidence for each candidate, then one for "none of these"; and what each should get."""

    evidence: Floats
    truth: Floats

    @classmethod
    def of(cls, ranked: Sequence[Scored], right_rows: Collection[int]) -> "Choice":
        """The right entities share the probability. If none of them is a candidate, "none of these" has it."""
        kept = [item for place, item in enumerate(ranked) if place < _MOST_ROWS or item.index in right_rows]
        columns = {feature: column for column, feature in enumerate(feature_names())}
        evidence = np.zeros((len(kept) + 1, len(columns)))
        for i, item in enumerate(kept):
            for term in item.terms:
                evidence[i, columns[term.feature]] += term.strength
        evidence[-1, CROWD] = math.log(len(ranked))
        is_right = [item.index in right_rows for item in kept]
        truth = np.array([*is_right, not any(is_right)], dtype=float)
        return cls(evidence, truth / truth.sum())

    def no_surer_than(self, weights: Floats) -> "Choice":
        """For a generated label, which says which candidate is right, but not how often such words mean another.

        Generated phrases are all beyond doubt. Taken as certain, they would raise `partial_name` until part of a longer
        name beat the very name that was said, and wear down every doubt. So where the weights rank the candidates
        rightly, their own probabilities are the truth. Elsewhere the label has an equal say, except about "none".
        """
        scores = self.evidence @ weights
        odds = np.exp(scores - scores.max())
        truth = odds / odds.sum()
        if not (self.truth[-1] or self.truth[scores[:-1].argmax()]):
            truth[:-1] = (truth[:-1] + self.truth[:-1] * truth[:-1].sum()) / 2
        return Choice(self.evidence, truth)


class Choices:
    """Any number of choices, at least one, stacked so that each step is a few array operations."""

    def __init__(self, choices: Sequence[Choice]) -> None:
        self.evidence = np.concatenate([choice.evidence for choice in choices])
        self.truth = np.concatenate([choice.truth for choice in choices])
        self.sizes = np.array([len(choice.truth) for choice in choices])
        self.starts = np.cumsum(self.sizes) - self.sizes

    def __len__(self) -> int:
        return len(self.sizes)

    def total(self, by_row: Floats) -> Floats:
        return np.add.reduceat(by_row, self.starts)

    def highest(self, by_row: Floats) -> Floats:
        return np.maximum.reduceat(by_row, self.starts)

    def spread(self, by_choice: Floats) -> Floats:
        return np.repeat(by_choice, self.sizes)

    def log_probabilities(self, scores: Floats) -> Floats:
        shifted = scores - self.spread(self.highest(scores))
        return shifted - self.spread(np.log(self.total(np.exp(shifted))))

    def losses(self, scores: Floats) -> Floats:
        """For each choice, how far its probabilities are from the truth (Kullback-Leibler): 0 is perfect."""
        return self.total(self.truth * (np.log(np.maximum(self.truth, 1e-12)) - self.log_probabilities(scores)))

    def gradient(self, scores: Floats) -> Floats:
        return np.asarray(np.exp(self.log_probabilities(scores)) - self.truth)

    def robust_gradient(self, scores: Floats) -> Floats:
        """A label that no evidence foresaw counts for little: "log out" means no log, however well the name fits.

        At full strength, a few of those would pull down every weight that a right answer has too. Many still add up.
        """
        foreseen = np.exp(-self.losses(scores))
        say = np.maximum(foreseen / (foreseen + _UNFORESEEN) * (1 + _UNFORESEEN), _LEAST_SAY)
        return self.gradient(scores) * self.spread(say)

    def accuracy(self, scores: Floats) -> float:
        """The share of choices in which nothing wrong is as likely as the best that is right."""
        right, wrong = (self.highest(np.where(rows, scores, -np.inf)) for rows in (self.truth > 0, self.truth == 0))
        return float(np.mean(right > wrong))


def cooled(weights: Floats, temperature: float) -> Floats:
    """`crowd` offsets the sheer number of rivals, which no temperature changes."""
    scaled = weights / temperature
    scaled[CROWD] = weights[CROWD]
    return scaled


def calibrate(weights: Floats, unseen: Choices) -> float:
    """The temperature under which the weights best explain choices that they were not fitted to."""

    def cost(temperature: float) -> float:
        losses = unseen.losses(unseen.evidence @ cooled(weights, temperature))
        loss = -np.log(np.exp(-losses) + _UNFORESEEN).sum()
        return float(loss) + (math.log(temperature) / _TEMPERATURE_SPREAD) ** 2 / 2

    return float(min(_TEMPERATURES, key=cost))
