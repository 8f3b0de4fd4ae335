"""Fit the ranker's thinc model to labelled turns, and calibrate it on the dialogues that are kept from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from spacy.training import Example
from thinc.api import Linear, Model
from thinc.types import Floats2d

from spacy_disambig.linking.learning import CROWD, Choice, Choices, Floats, calibrate, cooled
from spacy_disambig.linking.model import FEATURES
from spacy_disambig.linking.weights import Weights

RankerModel = Model[Floats2d, Floats2d]

LESSON_KEY = "spacy_disambig.lesson"  # in the `user_data` of an Example's reference
# How far a weight is expected to lie from where it starts. A few labels move it less than that; many may move it more.
_SPREAD = 0.7


@dataclass(frozen=True, slots=True)
class Lesson:
    """What one labelled turn teaches."""

    choices: list[Choice]
    calibrates: bool  # its dialogue is kept from the fitting


def build_linear_ranker() -> RankerModel:
    """One weight a feature. The ranker gives it its first weights, so that it works untrained."""
    model = Linear(nO=1, nI=len(FEATURES))
    model.set_param("b", model.ops.alloc1f(1))
    return model


def to_vector(weights: Weights) -> Floats:
    """In log-odds, whatever unit the author counts in."""
    return np.array([weights[feature] / weights.temperature for feature in FEATURES])


def _to_numpy(array: Any) -> Floats:
    """A row or a column, from whichever device thinc is using."""
    return np.array(array.ravel().tolist())


def gather(examples: Iterable[Example], calibrating: bool | None = None) -> Choices | None:
    """The choices to fit to, those to calibrate on, or all of them."""
    lessons = filter(None, (example.reference.user_data.get(LESSON_KEY) for example in examples))
    choices = [choice for lesson in lessons if calibrating in (None, lesson.calibrates) for choice in lesson.choices]
    return Choices(choices) if choices else None


class Learner:
    def __init__(self, model: RankerModel, start: Weights) -> None:
        self.model = model
        self.start = start
        self.unseen: Choices | None = None
        self.count = 0  # of all the choices to fit to
        model.set_param("W", model.ops.asarray2f([to_vector(start).tolist()]))

    @property
    def vector(self) -> Floats:
        return _to_numpy(self.model.get_param("W"))

    def prepare(self, examples: Sequence[Example]) -> None:
        self.unseen = gather(examples, calibrating=True)
        self.count = len(gather(examples, calibrating=False) or ())

    def learn(self, examples: Sequence[Example]) -> float:
        """Add a batch's gradient to the model, and return its loss."""
        choices = gather(examples, calibrating=False)
        if choices is None:
            return 0.0
        ops = self.model.ops
        output, backpropagate = self.model.begin_update(ops.asarray2f(cast(Any, choices.evidence)))
        scores = _to_numpy(output)
        backpropagate(ops.asarray2f(cast(Any, choices.gradient(scores)[:, None])))
        share = len(choices) / max(self.count, len(choices))
        pull = share * (self.vector - to_vector(self.start)) / _SPREAD**2
        self.model.inc_grad("W", ops.asarray2f([pull.tolist()]))
        cast(Any, self.model.get_grad("W"))[0, CROWD] = 0  # it keeps a bonus safe in crowds that no log shows
        return float(choices.losses(scores).sum())

    def calibrated_weights(self) -> Weights:
        """In the unit of the weights that it started from."""
        change = calibrate(self.vector, self.unseen) if self.unseen else 1.0
        temperature = round(self.start.temperature * change, 3)
        values = (cooled(self.vector, change) * temperature).round(3).tolist()
        return replace(self.start, by_feature=dict(zip(FEATURES, values, strict=True)), temperature=temperature)
