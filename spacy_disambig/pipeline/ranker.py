"""`disambig_ranker`: candidates to ranked, decided mentions. State arrives on the Doc and leaves on it."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, cast

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from thinc.api import Linear, Model
from thinc.types import Floats2d

from spacy_disambig.discourse.context import read_policy
from spacy_disambig.discourse.resolver import Tuning
from spacy_disambig.discourse.state import State
from spacy_disambig.discourse.turn import Outcome, take_turn
from spacy_disambig.errors import DisambigError
from spacy_disambig.pipeline.extensions import write_outcome
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.pipeline.record import leave_state, out_of_order, read_notes
from spacy_disambig.pipeline.storage import pack, read_bytes, unpack
from spacy_disambig.ranking.scoring import FEATURES, Weights, default_weights
from spacy_disambig.types import Json

RankerModel = Model[Floats2d, Floats2d]


def build_linear_ranker() -> RankerModel:
    """One weight a feature, starting from the default weights, so that it works untrained."""
    model = Linear(nO=1, nI=len(FEATURES))
    model.set_param("b", model.ops.alloc1f(1))
    _set_weights(model, default_weights())
    return model


def _set_weights(model: RankerModel, weights: Weights) -> None:
    model.set_param("W", model.ops.asarray2f([[weights[name] for name in FEATURES]]))


def check_threshold(threshold: float) -> float:
    if isinstance(threshold, bool) or not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
        raise DisambigError(f"The threshold is a probability from 0 to 1, not {threshold!r}.")
    return float(threshold)


class Ranker(TrainablePipe):  # type: ignore[misc]
    def __init__(self, nlp: Language, name: str, model: RankerModel, policy: str, threshold: float) -> None:
        self.nlp = nlp
        self.vocab = nlp.vocab
        self.name = name
        self.model = model
        self.cfg: Json = {"policy": read_policy(policy), "threshold": check_threshold(threshold)}
        self.scorer = None

    @property
    def is_trainable(self) -> bool:
        """It has no `update`, so `spacy train` runs it as it is while other components learn."""
        return False

    @property
    def weights(self) -> dict[str, float]:
        """Scoring reads the model's raw weights: a call into thinc would cost more than the sum itself."""
        values = cast(Any, self.model.get_param("W"))[0].tolist()
        return {name: round(value, 5) for name, value in zip(FEATURES, values, strict=True)}

    def initialize(self, get_examples: Callable[[], Any] | None = None, *, nlp: Language | None = None) -> None:
        """The model is ready from the start."""

    def predict(self, docs: Sequence[Doc]) -> list[Outcome]:
        world = find_kb(self.nlp).world
        tuning = Tuning(self.weights, self.cfg["policy"], self.cfg["threshold"])
        outcomes = []
        for notes in map(read_notes, docs):
            if notes.matched is None:
                raise out_of_order()
            outcomes.append(take_turn(notes.matched, notes.state or State.start(), world, tuning))
        return outcomes

    def set_annotations(self, docs: Sequence[Doc], scores: Sequence[Outcome]) -> None:
        for doc, outcome in zip(docs, scores, strict=True):
            write_outcome(doc, outcome)
            leave_state(doc, outcome.state)

    # Weights are saved by name, so a pipeline saved before a feature existed loads with that feature's default.
    # The policy and threshold are in the pipeline's config, where `spacy.load(config=...)` can override them.
    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return pack({"weights": self.weights})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "Ranker":
        return self._restore(bytes_data, "saved ranker")

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, "weights.json").write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Ranker":
        return self._restore(read_bytes(Path(path, "weights.json")), str(Path(path, "weights.json")))

    def _restore(self, data: bytes, source: str) -> "Ranker":
        _set_weights(self.model, default_weights() | unpack(data, source, "weights")["weights"])
        return self
