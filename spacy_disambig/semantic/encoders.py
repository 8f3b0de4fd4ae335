"""Turn a text into a vector, with a sentence model or with a spaCy pipeline's own word vectors."""

import re
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from spacy.vocab import Vocab
from thinc.api import NumpyOps

from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.semantic.onnx import DEFAULT_MODEL, is_installed, load_sentence_model

Vectors = NDArray[np.float32]
Semantic = bool | str | Path | None  # what `build` takes

_WORD = re.compile(r"[^\W\d_]+")


class Encoder(Protocol):
    @property
    def model(self) -> str | None:
        """The name or folder by which to load it again. None for the pipeline's word vectors."""

    def encode(self, text: str) -> Vectors:
        """Of any length, and all zeros for a text that means nothing to it."""


class WordVectors:
    """A text's vector is the sum of its content words' vectors."""

    model = None

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def encode(self, text: str) -> Vectors:
        vocab = self.vocab
        words = _WORD.findall(text.lower())
        total = np.zeros(vocab.vectors_length, np.float32)
        for word in [word for word in words if not vocab[word].is_stop] or words:
            if spelling := next(filter(vocab.has_vector, (word, word.title())), None):
                total += NumpyOps().asarray(vocab.get_vector(spelling))  # it may be on a GPU
        return total


def choose_encoder(semantic: Semantic, vocab: Vocab) -> Encoder | None:
    """None takes the pipeline's word vectors if it has any. So does True, where the extra is not installed."""
    if not isinstance(semantic, bool | str | Path | None) or semantic == "":
        raise DisambigError(
            f"semantic: expected True, False, or a model's name or folder, found {describe_value(semantic)}."
        )
    if vocab.vectors_length and (semantic is None or (semantic is True and not is_installed())):
        return WordVectors(vocab)
    return load_sentence_model(DEFAULT_MODEL if semantic is True else semantic) if semantic else None
