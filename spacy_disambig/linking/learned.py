"""A small thinc network that turns named observations into log-odds, for judgements in which they depend on each other.

"The" makes a reference likelier for a common noun and less likely for a first name; no sum of weights says both. A
network stores no words, only the names of observations. scripts/fit.py rebuilds the bundled ones.
"""

import json
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import compress, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from thinc.api import Linear, Model, NumpyOps, Relu, chain

from spacy_disambig.caching import lazy

Observations = tuple[str, ...]

_CACHED = 20_000
_DIGITS = 2  # so that results don't hang on a machine's rounding


def true_of(**facts: object) -> Observations:
    return tuple(compress(facts, facts.values()))


def make_model(inputs: int, hidden: int) -> Model[Any, Any]:
    model: Model[Any, Any] = chain(Relu(hidden, inputs), Linear(1, hidden))
    for node in model.walk():
        node.ops = NumpyOps()  # whatever device the rest of a pipeline is on
    return model


class SmallNetwork:
    def __init__(self, names: Sequence[str], model: Model[Any, Any]) -> None:
        self.columns = {name: column for column, name in enumerate(names)}
        self.model = model
        self.score = lru_cache(_CACHED)(self._score)

    def encode(self, rows: Sequence[Observations]) -> NDArray[np.float32]:
        """An observation that the training never met is left out."""
        inputs = np.zeros((len(rows), len(self.columns)), np.float32)
        for i, observations in enumerate(rows):
            inputs[i, [self.columns[name] for name in observations if name in self.columns]] = 1
        return inputs

    @lazy
    def _parameters(self) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
        """The first layer, with a row for each observation and a last for its bias; then the second, and its bias."""
        (first, bias), (second, last) = (
            [np.array(layer.get_param(name), float) for name in "Wb"] for layer in self.model.layers
        )
        return np.ascontiguousarray(np.vstack([first.T, bias])), second[0], last.item()

    def _score(self, observations: Observations) -> float:
        """As `model.predict`, which takes ten times as long for one input."""
        first, second, bias = self._parameters
        rows = {-1, *map(self.columns.get, observations, repeat(-1))}
        hidden = np.add.reduce(first.take(list(rows), 0))
        return round(float(np.maximum(hidden, 0.0).dot(second)) + bias, _DIGITS)

    def to_json(self) -> str:
        layers = [
            {name: np.array(layer.get_param(name), float).round(3).tolist() for name in "Wb"}
            for layer in self.model.layers
        ]
        return json.dumps({"observations": list(self.columns), "layers": layers}, separators=(",", ":")) + "\n"


@cache
def bundled_network(name: str) -> SmallNetwork:
    stored = json.loads(files(__package__).joinpath(f"{name}.network.json").read_bytes())
    model = make_model(len(stored["observations"]), len(stored["layers"][0]["b"]))
    for layer, parameters in zip(model.layers, stored["layers"], strict=True):
        for key, values in parameters.items():
            layer.set_param(key, layer.ops.asarray_f(values))
    return SmallNetwork(stored["observations"], model)
