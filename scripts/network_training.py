"""Train one of the small networks in linking/learned.py on choices among rows."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from thinc.api import Adam, Model, fix_random_seed

from spacy_disambig.linking.learned import Observations, SmallNetwork, make_model
from spacy_disambig.linking.learning import Choice, Choices, Floats

HIDDEN, MEMBERS = 16, 4
EPOCHS, BATCHES = 50, 16
RAREST = 8  # choices; an observation that fewer have is left out
DROPOUT = 0.1  # of the observations, so that no judgement hangs on one alone
DECAY = 1e-3  # on the squares of the weights, against a loss that is a mean


class Example(NamedTuple):
    """A choice among some rows and "none of these". The network's score is added to each row's offset."""

    source: str
    rows: list[Observations]
    offsets: list[float]  # with one more, for "none of these"
    right: list[bool]  # likewise
    weight: float = 1.0


class Batch:
    def __init__(self, examples: Sequence[Example], network: SmallNetwork) -> None:
        self.choices = Choices([Choice(np.array(one.offsets, float), np.array(one.right, float)) for one in examples])
        self.is_row = np.concatenate([[True] * len(one.rows) + [False] for one in examples])
        distinct: dict[Observations, int] = {}
        self.places = np.array([distinct.setdefault(row, len(distinct)) for one in examples for row in one.rows])
        self.inputs = network.encode(list(distinct))
        self.ones = np.flatnonzero(self.inputs)
        self.weights = np.array([one.weight for one in examples]) / sum(one.weight for one in examples)

    def with_dropout(self, rng: np.random.Generator) -> NDArray[np.float32]:
        inputs = np.zeros_like(self.inputs)
        inputs.flat[self.ones[rng.random(len(self.ones)) > DROPOUT]] = 1 / (1 - DROPOUT)
        return inputs.astype(np.float32, copy=False)

    def losses(self, outputs: Floats) -> tuple[Floats, Floats]:
        """Of each choice, where any right row will do; and the gradient of their weighted mean, for each input."""
        choices, scores, added = self.choices, self.choices.evidence.copy(), outputs[self.places, 0]
        scores[self.is_row] += added
        shares = np.exp(choices.log_probabilities(scores))
        right = choices.total(shares * choices.truth) + 1e-12
        gradient = choices.spread(self.weights) * (shares - shares * choices.truth / choices.spread(right))
        return -np.log(right), np.bincount(self.places, gradient[self.is_row]).astype(float)[:, None]


def train(examples: Sequence[Example], sharpness: float = 1.0, lean: float = 0.0) -> SmallNetwork:
    """Several networks, side by side in one, since their mean varies less from one fit to the next.

    Dropout and decay pull the scores toward 0, which a `sharpness` above 1 makes up for.
    `lean` is added to every score.
    """
    fix_random_seed(0)
    counts = Counter(name for one in examples for name in set().union(*one.rows))
    names = sorted(name for name, count in counts.items() if count >= RAREST)
    network, rng = SmallNetwork(names, make_model(len(names), HIDDEN * MEMBERS)), np.random.default_rng(0)
    parts = np.array_split(rng.permutation(len(examples)), BATCHES)
    batches = [Batch([examples[i] for i in part], network) for part in parts]
    members = [_train_one(batches, len(names), rng).layers for _ in range(MEMBERS)]
    hidden, output = network.model.layers

    def joined(layer: int, name: str, axis: int = 0) -> Any:
        return np.concatenate([np.array(member[layer].get_param(name)) for member in members], axis=axis)

    for name in "Wb":
        hidden.set_param(name, joined(0, name))
    output.set_param("W", joined(1, "W", axis=1) * sharpness / MEMBERS)
    output.set_param("b", joined(1, "b").mean(keepdims=True) * sharpness + lean)
    return network


def _train_one(batches: list[Batch], width: int, rng: np.random.Generator) -> Model[Any, Any]:
    model, optimizer = make_model(width, HIDDEN).initialize(), Adam(grad_clip=0, use_averages=False)
    for epoch in range(EPOCHS):
        optimizer.learn_rate = 0.012 * (1 - epoch / EPOCHS)
        for batch in (batches[i] for i in rng.permutation(len(batches))):
            outputs, backprop = model.begin_update(batch.with_dropout(rng))
            backprop(batch.losses(outputs)[1].astype(np.float32))
            for layer in model.layers:
                layer.inc_grad("W", DECAY * layer.get_param("W"))
            model.finish_update(optimizer)
    return model


def losses(examples: Sequence[Example], network: SmallNetwork) -> Floats:
    batch = Batch(examples, network)
    return batch.losses(network.model.predict(batch.inputs))[0]
