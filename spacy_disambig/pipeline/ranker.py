"""`disambig_ranker`: candidates to ranked, decided mentions. State arrives on the Doc and leaves on it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Optimizer

from spacy_disambig.dialogue.context import read_policy
from spacy_disambig.dialogue.turn import Outcome
from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.linking.policy import DEFAULT_THRESHOLD, Tuning
from spacy_disambig.linking.weights import Weights, WeightsSource, load_weights, parse_weights, preset
from spacy_disambig.pipeline.components import find_component
from spacy_disambig.pipeline.engine import decide
from spacy_disambig.pipeline.extensions import write_outcome
from spacy_disambig.pipeline.learner import Learner, RankerModel, gather, to_vector
from spacy_disambig.pipeline.notes import read_work, take_work
from spacy_disambig.pipeline.storage import read_bytes
from spacy_disambig.types import Json

DEFAULT_SPANS_KEY = "mentions"
_WEIGHTS_FILE = "weights.toml"


def check_threshold(threshold: float | None) -> float | None:
    if threshold is None:
        return None
    if isinstance(threshold, bool) or not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
        raise DisambigError(f"The threshold is a probability from 0 to 1, not {threshold!r}.")
    return float(threshold)


def check_spans_key(spans_key: str) -> str:
    if not isinstance(spans_key, str) or not spans_key:
        raise DisambigError(f"spans_key: expected the name of a span group, found {describe_value(spans_key)}.")
    return spans_key


class Ranker(TrainablePipe):  # type: ignore[misc]
    def __init__(
        self, vocab: Vocab, name: str, model: RankerModel, policy: str, threshold: float | None, spans_key: str
    ) -> None:
        self.vocab = vocab
        self.name = name
        self.model = model
        self.cfg: Json = {"policy": read_policy(policy), "threshold": check_threshold(threshold)}
        self.spans_key = check_spans_key(spans_key)
        self.scorer = None
        self.start_from(preset())

    def start_from(self, weights: Weights) -> None:
        # Scoring reads these plain numbers: a call into thinc would cost more than the sum itself.
        self.weights = weights
        self.learner = Learner(self.model, weights)

    @property
    def tuning(self) -> Tuning:
        """A threshold that the user has set takes the place of the weights' own `lead`."""
        if self.cfg["threshold"] is None:
            return Tuning(self.weights, self.cfg["policy"], DEFAULT_THRESHOLD)
        return Tuning(replace(self.weights, lead=None), self.cfg["policy"], self.cfg["threshold"])

    def predict(self, docs: Sequence[Doc]) -> list[Outcome]:
        tuning = self.tuning
        return [decide(read_work(doc), tuning) for doc in docs]

    def set_annotations(self, docs: Sequence[Doc], scores: Sequence[Outcome]) -> None:
        for doc, outcome in zip(docs, scores, strict=True):
            write_outcome(doc, outcome, self.spans_key)
            take_work(doc).outcome = outcome

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        weights: Any = None,
    ) -> None:
        """`weights` is a preset's name, a path or a dict. Without it, training starts from those that are there."""
        source: WeightsSource | None = weights
        self.start_from(self.weights if source is None else load_weights(source))
        self.learner.prepare(list(get_examples()) if get_examples else [])

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Examples that are not from a labelled log teach it nothing, so other components may learn beside it."""
        losses = {} if losses is None else losses
        losses[self.name] = losses.get(self.name, 0.0) + self.learner.learn(list(examples))
        if sgd is not None:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if self.model.has_grad("W"):
            self.model.finish_update(sgd)
            self.weights = self.learner.calibrated_weights()

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float | None]:
        """How often the likeliest candidate is right, and the geometric mean of the probability given to the truth."""
        choices = gather(examples)
        if choices is None:
            return {"disambig_accuracy": None, "disambig_likelihood": None}
        scores = choices.evidence @ to_vector(self.weights)
        likelihood = float(np.exp(-choices.losses(scores).mean()))
        return {"disambig_accuracy": choices.accuracy(scores), "disambig_likelihood": likelihood}

    # The policy and threshold are in the pipeline's config, where `spacy.load(config=...)` can override them.
    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.weights.to_toml().encode()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "Ranker":
        self.start_from(parse_weights(bytes_data, "saved ranker"))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, _WEIGHTS_FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Ranker":
        file = Path(path, _WEIGHTS_FILE)
        self.start_from(parse_weights(read_bytes(file), str(file)))
        return self


def find_ranker(nlp: Language) -> Ranker:
    return find_component(nlp, Ranker)
