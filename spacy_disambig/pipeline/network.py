"""A thinc model of the user's own architecture: score with it, fit it, calibrate it and save it.

It keeps the names of the features that it was built with, so features that come later never shift its columns.
"""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np
from spacy.training import Example

from spacy_disambig.errors import DisambigError
from spacy_disambig.linking.learning import Choices, Floats
from spacy_disambig.linking.model import Network, feature_names
from spacy_disambig.linking.weights import Weights
from spacy_disambig.pipeline.learner import RankerModel, to_numpy, to_vector
from spacy_disambig.pipeline.lessons import gather
from spacy_disambig.pipeline.storage import damaged, pack, unpack

HEADER, PARAMETERS = "model.json", "model"

_TEMPERATURES = np.exp(np.linspace(-1, 2, 61))  # nothing holds a network to a prior, so it may be far too sure
_TEMPERATURE_SPREAD = 0.5  # of its log, before any evidence, so that a handful of turns moves it little
_DIGITS = 3  # of a temperature
_SHAPE = "It must take a row of features for each candidate, and give each one score. Leave its nI and last nO unset."


class NetworkLearner:
    def __init__(self, model: RankerModel, weights: Weights) -> None:
        self.model = model
        self.weights = weights  # they score only while the model is set aside
        self.is_set_aside = False
        self.temperature = 1.0
        self.held_out: Choices | None = None
        self._is_ready = False
        self._use_features(feature_names())

    def start_from(self, weights: Weights) -> None:
        self.weights = weights

    @property
    def network(self) -> Network | None:
        if self.is_set_aside:
            return None
        self._check_ready()
        return self._score_rows

    def initialize(self) -> None:
        """Parameters that are there stay, as the linear model's do."""
        allocated = self._allocated()
        if is_new := not (allocated and all(allocated)):
            self._use_features(feature_names())
        ops = self.model.ops
        sample = ops.alloc2f(2, len(self.features))
        try:
            if is_new:
                self.model.initialize(X=sample, Y=ops.alloc2f(2, 1))
            output = self.model.predict(sample)
        except ValueError as error:
            raise DisambigError(f"The ranker's model can't be initialized: {error}. {_SHAPE}") from error
        _one_score_each(output, len(sample))
        self.is_set_aside = False

    def prepare(self, examples: Sequence[Example]) -> None:
        self.held_out = gather(examples, calibrating=True)

    def learn(self, choices: Choices) -> float:
        """Add a batch's gradient to the model, and return its loss."""
        self._check_ready()
        self.is_set_aside, ops = False, self.model.ops
        output, backpropagate = self.model.begin_update(ops.asarray2f(cast(Any, self._evidence(choices))))
        scores = _one_score_each(output, len(choices.truth))
        backpropagate(ops.asarray2f(cast(Any, choices.gradient(scores).reshape(output.shape))))
        return float(choices.losses(scores).sum())

    def calibrate(self) -> None:
        """Find the temperature under which the scores best explain choices that they were not fitted to."""
        if (held_out := self.held_out) is None:
            return
        scores = self._predict(self._evidence(held_out))
        losses = np.array([held_out.losses(scores / temperature).sum() for temperature in _TEMPERATURES])
        costs = losses + (np.log(_TEMPERATURES) / _TEMPERATURE_SPREAD) ** 2 / 2
        self.temperature = round(float(_TEMPERATURES[costs.argmin()]), _DIGITS)

    def score(self, choices: Choices) -> Floats:
        if self.is_set_aside:
            return choices.evidence @ to_vector(self.weights)
        self._check_ready()
        return self._predict(self._evidence(choices)) / self.temperature

    def save(self) -> dict[str, bytes]:
        if self.is_set_aside:
            return {}
        header = pack({"features": self.features, "temperature": self.temperature})
        return {HEADER: header, PARAMETERS: self.model.to_bytes()}

    def load(self, parts: Mapping[str, bytes], source: str) -> None:
        if HEADER not in parts and PARAMETERS not in parts:
            warnings.warn(f"{source}: only weights were saved, so they score until the model is trained.", stacklevel=1)
            self.is_set_aside = True
            return
        saved = unpack(parts.get(HEADER, b""), source, "features", "temperature")
        features, temperature = saved["features"], saved["temperature"]
        has_names = isinstance(features, list) and all(isinstance(name, str) for name in features)
        if not (has_names and isinstance(temperature, int | float) and round(temperature, _DIGITS) > 0):
            raise damaged(source)
        try:
            self.model.from_bytes(parts[PARAMETERS])
        except Exception as error:  # msgpack, thinc and the frameworks that it wraps each have their own
            raise DisambigError(
                f"{source}: the saved model is damaged, or is not of the architecture in the config: {error}"
            ) from None
        self._use_features(features)
        self.temperature = round(temperature, _DIGITS)  # srsly may read the last bit wrong
        self.is_set_aside = self._is_ready = False

    def _use_features(self, features: Sequence[str]) -> None:
        self.features = tuple(features)
        self._columns = {feature: column for column, feature in enumerate(features)}

    def _allocated(self) -> list[bool | None]:
        return [node.has_param(name) for node in self.model.walk() for name in node.param_names]

    def _check_ready(self) -> None:
        self._is_ready = self._is_ready or all(self._allocated())
        if not self._is_ready:
            raise DisambigError(
                "The ranker's model is not initialized. Train it with `spacy train`, or call nlp.initialize() first."
            )

    def _score_rows(self, rows: Sequence[Mapping[str, float]]) -> list[float]:
        evidence = np.zeros((len(rows), len(self.features)))
        for i, row in enumerate(rows):
            for feature, strength in row.items():
                if feature in self._columns:
                    evidence[i, self._columns[feature]] = strength
        return cast(list[float], (self._predict(evidence) / self.temperature).tolist())

    def _evidence(self, choices: Choices) -> Floats:
        """Map the current features' columns to the model's own. A feature that no longer exists stays 0."""
        evidence = np.zeros((len(choices.evidence), len(self.features)))
        for column, feature in enumerate(feature_names()):
            if feature in self._columns:
                evidence[:, self._columns[feature]] = choices.evidence[:, column]
        return evidence

    def _predict(self, evidence: Floats) -> Floats:
        """Equal rows are scored once. BLAS may round them differently, and that must not break a tie."""
        firsts: dict[bytes, int] = {}
        first_of_each = [firsts.setdefault(row.tobytes(), i) for i, row in enumerate(evidence)]
        distinct, scores = list(firsts.values()), np.zeros(len(evidence))
        output = self.model.predict(self.model.ops.asarray2f(cast(Any, evidence[distinct])))
        scores[distinct] = _one_score_each(output, len(distinct))
        return scores[first_of_each]


def _one_score_each(output: Any, count: int) -> Floats:
    if (shape := getattr(output, "shape", None)) not in ((count, 1), (count,)):
        raise DisambigError(f"The ranker's model gave an output of shape {shape} for {count} rows. {_SHAPE}")
    scores = to_numpy(output)
    if not np.isfinite(scores).all():
        raise DisambigError("The ranker's model gave a score that is not a number. Train it with a lower learn_rate.")
    return scores
