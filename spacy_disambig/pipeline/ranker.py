"""`disambig_ranker`: candidates to ranked, decided mentions. State arrives on the Doc and leaves on it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate

from spacy_disambig.dialogue.context import read_policy
from spacy_disambig.dialogue.turn import Outcome
from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.linking.policy import DEFAULT_THRESHOLD, Tuning
from spacy_disambig.linking.weights import Weights, WeightsSource, load_weights, parse_weights, preset
from spacy_disambig.pipeline.aliases import learn_aliases
from spacy_disambig.pipeline.components import find_component
from spacy_disambig.pipeline.engine import decide
from spacy_disambig.pipeline.examples import ExampleReader
from spacy_disambig.pipeline.extensions import write_outcome
from spacy_disambig.pipeline.learner import LINEAR, LinearLearner, RankerModel
from spacy_disambig.pipeline.lessons import gather, lessons_on
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.pipeline.network import HEADER, PARAMETERS, NetworkLearner
from spacy_disambig.pipeline.notes import read_work, take_work
from spacy_disambig.pipeline.storage import bundle, read_bytes, unbundle, write_files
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
        self,
        vocab: Vocab,
        name: str,
        model: RankerModel,
        policy: str,
        threshold: float | None,
        spans_key: str,
        nlp: Language | None = None,
    ) -> None:
        self.vocab = vocab
        self.name = name
        self.model = model
        self.cfg: Json = {"policy": read_policy(policy), "threshold": check_threshold(threshold)}
        self.spans_key = check_spans_key(spans_key)
        self.scorer = None
        self._reader = ExampleReader(nlp)
        self._learner = _make_learner(model, preset())

    @property
    def learner(self) -> LinearLearner | NetworkLearner:
        if self._learner.model is not self.model:  # the user has put in another
            self._learner = _make_learner(self.model, self._learner.weights)
        return self._learner

    @property
    def weights(self) -> Weights:
        return self.learner.weights

    @weights.setter
    def weights(self, weights: Weights) -> None:
        self.start_from(weights)

    def start_from(self, weights: Weights) -> None:
        self.learner.start_from(weights)

    @property
    def tuning(self) -> Tuning:
        """A threshold that the user has set takes the place of the weights' own `lead`."""
        learner, threshold = self.learner, self.cfg["threshold"]
        network = learner.network if isinstance(learner, NetworkLearner) else None
        if threshold is None:
            return Tuning(learner.weights, self.cfg["policy"], DEFAULT_THRESHOLD, network)
        return Tuning(replace(learner.weights, lead=None), self.cfg["policy"], threshold, network)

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
        """`weights` is a preset's name, a path or a dict. Without it, training starts from those that are there.

        The words of the examples are learned here, all at once, since each is weighed against every other label.
        """
        source: WeightsSource | None = weights
        self.start_from(self.weights if source is None else load_weights(source))
        if isinstance(self.learner, NetworkLearner):
            self.learner.initialize()
        self._reader = self._reader if nlp is None else ExampleReader(nlp)
        examples = self._reader.teach(get_examples(), self) if get_examples else []
        wordings = [lesson.wording for lesson in lessons_on(examples) if lesson.wording]
        if get_examples and nlp is not None and wordings:
            world = find_kb(nlp).world
            before = list(world.learned)
            learn_aliases(wordings, world)
            if list(world.learned) != before:  # the new aliases change the candidates, and so the histories
                examples = self._reader.teach(get_examples(), self)
        self.learner.prepare(examples)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Examples with no labels or `kb_id`s teach it nothing, so other components may learn beside it."""
        losses = {} if losses is None else losses
        set_dropout_rate(self.model, drop)
        choices = gather(self._reader.teach(examples, self), calibrating=False)
        losses[self.name] = losses.get(self.name, 0.0) + (self.learner.learn(choices) if choices else 0.0)
        if sgd is not None:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        self.model.finish_update(sgd)
        if isinstance(self.learner, NetworkLearner):
            self.learner.calibrate()

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float | None]:
        """How often the likeliest candidate is right, and the geometric mean of the probability given to the truth."""
        choices = gather(self._reader.teach(examples, self))
        if choices is None:
            return {"disambig_accuracy": None, "disambig_likelihood": None}
        scores = self.learner.score(choices)
        likelihood = float(np.exp(-choices.losses(scores).mean()))
        return {"disambig_accuracy": choices.accuracy(scores), "disambig_likelihood": likelihood}

    # The settings are in the pipeline's config, where `spacy.load(config=...)` can override them.
    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        parts = self._save()
        return bundle(parts) if len(parts) > 1 else parts[_WEIGHTS_FILE]

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "Ranker":
        source = "saved ranker"
        return self._load(unbundle(bytes_data, _WEIGHTS_FILE, source), source, source)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        stale = dict.fromkeys((HEADER, PARAMETERS))  # another pipeline may have been saved here
        write_files(Path(path), {**stale, **self._save()})

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Ranker":
        names = [_WEIGHTS_FILE, *(name for name in (HEADER, PARAMETERS) if Path(path, name).exists())]
        parts = {name: read_bytes(Path(path, name)) for name in names}
        return self._load(parts, str(path), str(Path(path, _WEIGHTS_FILE)))

    def _save(self) -> dict[str, bytes]:
        own = self.learner.save() if isinstance(self.learner, NetworkLearner) else {}
        return {_WEIGHTS_FILE: self.weights.to_toml().encode(), **own}

    def _load(self, parts: Mapping[str, bytes], source: str, weights_source: str) -> "Ranker":
        weights = parse_weights(parts[_WEIGHTS_FILE], weights_source)
        if isinstance(self.learner, NetworkLearner):
            self.learner.load(parts, source)
        elif len(parts) > 1:
            raise DisambigError(
                f"{source}: it has a model of its own. Name its architecture in [components.{self.name}.model]."
            )
        self.start_from(weights)
        return self


def _make_learner(model: RankerModel, weights: Weights) -> LinearLearner | NetworkLearner:
    return LinearLearner(model, weights) if model.name == LINEAR else NetworkLearner(model, weights)


def find_ranker(nlp: Language) -> Ranker:
    return find_component(nlp, Ranker)
