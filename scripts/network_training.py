"""Train one of the small networks in linking/learned.py on choices among rows."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from thinc.api import Adam, fix_random_seed

from spacy_disambig.linking.learned import Observations, SmallNetwork, make_model
from spacy_disambig.linking.learning import Choice, Choices, Floats

HIDDEN = 32
STEPS = 300
RAREST = 8  # choices; an observation that fewer have is left out
DROPOUT = 0.1  # of the observations, so that no judgement hangs on one alone
DECAY = 1.5e-3  # on the squares of the weights, against a loss that is a mean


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
        self.weights = np.array([one.weight for one in examples]) / sum(one.weight for one in examples)

    def losses(self, outputs: Floats) -> tuple[Floats, Floats]:
        """Of each choice, where any right row will do; and the gradient of their weighted mean, for each input."""
        choices, scores, added = self.choices, self.choices.evidence.copy(), outputs[self.places, 0]
        scores[self.is_row] += added
        shares = np.exp(choices.log_probabilities(scores))
        right = choices.total(shares * choices.truth) + 1e-12
        gradient = choices.spread(self.weights) * (shares - shares * choices.truth / choices.spread(right))
        return -np.log(right), np.bincount(self.places, gradient[self.is_row]).astype(float)[:, None]


def train(examples: Sequence[Example]) -> SmallNetwork:
    fix_random_seed(0)
    counts = Counter(name for one in examples for name in set().union(*one.rows))
    names = sorted(name for name, count in counts.items() if count >= RAREST)
    model, rng = make_model(len(names), HIDDEN).initialize(), np.random.default_rng(0)
    network = SmallNetwork(names, model)
    batch, optimizer = Batch(examples, network), Adam(grad_clip=0, use_averages=False)
    rows, columns = np.nonzero(batch.inputs)
    inputs = batch.inputs.copy()
    for step in range(STEPS):
        optimizer.learn_rate = 0.02 * (1 - step / STEPS)
        inputs[rows, columns] = (rng.random(len(rows), np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
        outputs, backprop = model.begin_update(inputs)
        backprop(batch.losses(outputs)[1].astype(np.float32))
        for layer in model.layers:
            layer.inc_grad("W", DECAY * layer.get_param("W"))
        model.finish_update(optimizer)
    return network


def losses(examples: Sequence[Example], network: SmallNetwork) -> Floats:
    batch = Batch(examples, network)
    return batch.losses(network.model.predict(batch.inputs))[0]
