"""The built-in linear model: fit it to labelled turns, and calibrate it on held-out dialogues.

Turns are scored from its parameters as plain weights, because a call into thinc would cost more than the sum itself.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
from spacy.training import Example
from thinc.api import Linear, Model
from thinc.types import Floats2d

from spacy_disambig.linking.learning import CROWD, Choices, Floats, calibrate, cooled
from spacy_disambig.linking.model import feature_names
from spacy_disambig.linking.weights import Weights
from spacy_disambig.pipeline.lessons import gather

RankerModel = Model[Floats2d, Floats2d]

LINEAR = "linear_ranker"  # the model's name, by which the ranker knows it
# How far a weight is expected to lie from where it starts. A few labels move it less than that; many may move it more.
_SPREAD = 0.7


def build_linear_ranker() -> RankerModel:
    """One weight a feature. The ranker gives it its width and its first weights, so that it works untrained."""
    model = Linear(nO=1)
    model.name = LINEAR
    return model


def to_vector(weights: Weights) -> Floats:
    """The weights in log-odds, whatever unit their author counts in."""
    return np.array([weights[feature] / weights.temperature for feature in feature_names()])


def to_numpy(array: Any) -> Floats:
    """A flat copy of a row or a column, from whichever device thinc is using."""
    return np.array(array.ravel().tolist())


class LinearLearner:
    def __init__(self, model: RankerModel, weights: Weights) -> None:
        self.model = model
        self.start_from(weights)

    def start_from(self, weights: Weights) -> None:
        self.start = self._weights = weights
        self.features = feature_names()
        self.held_out: Choices | None = None
        self.count = 0  # of all the choices to fit to
        model = self.model
        for name in model.param_names:  # thinc won't resize a layer that has any
            model.set_param(name, None)
        model.set_dim("nI", len(self.features), force=True)
        model.set_param("W", model.ops.asarray2f([to_vector(weights).tolist()]))
        model.set_param("b", model.ops.alloc1f(1))
        self._parameters = model.get_param("W").tobytes()

    @property
    def weights(self) -> Weights:
        """The weights follow the model's parameters, whoever changes those: an optimizer, `use_params` or the user."""
        parameters = self.model.get_param("W").tobytes()
        if parameters != self._parameters:
            self._weights, self._parameters = self._calibrated_weights(), parameters
        return self._weights

    @property
    def vector(self) -> Floats:
        return to_numpy(self.model.get_param("W"))

    def prepare(self, examples: Sequence[Example]) -> None:
        self.held_out = gather(examples, calibrating=True)
        self.count = len(gather(examples, calibrating=False) or ())

    def learn(self, choices: Choices) -> float:
        """Add a batch's gradient to the model, and return its loss."""
        ops = self.model.ops
        output, backpropagate = self.model.begin_update(ops.asarray2f(cast(Any, choices.evidence)))
        scores = to_numpy(output)
        backpropagate(ops.asarray2f(cast(Any, choices.robust_gradient(scores)[:, None])))
        share = len(choices) / max(self.count, len(choices))
        pull = share * (self.vector - to_vector(self.start)) / _SPREAD**2
        self.model.inc_grad("W", ops.asarray2f([pull.tolist()]))
        cast(Any, self.model.get_grad("W"))[0, CROWD] = (
            0  # not fitted: it must hold among more rivals than any log shows
        )
        return float(choices.losses(scores).sum())

    def score(self, choices: Choices) -> Floats:
        return choices.evidence @ to_vector(self.weights)

    def _calibrated_weights(self) -> Weights:
        """The model's parameters, calibrated, in the unit of the weights that it started from."""
        change = calibrate(self.vector, self.held_out) if self.held_out else 1.0
        temperature = round(self.start.temperature * change, 3)
        values = (cooled(self.vector, change) * temperature).round(3).tolist()
        fitted = dict(zip(self.features, values, strict=True))
        return replace(self.start, by_feature=self.start.by_feature | fitted, temperature=temperature)
