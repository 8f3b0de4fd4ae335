"""The vectors of a world's entities and words.

They are kept by text, so a changed entity gets new ones, and a saved pipeline computes none when it is loaded.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from spacy_disambig.semantic.encoders import Encoder, Vectors
from spacy_disambig.types import Json

_STORED = np.dtype("<f2")  # half the size, and exact to three places
_CACHED_TEXTS = 4096
_NEAREST = 8
_SAME_MODEL = 0.99  # how alike a text's saved vector and its new one must be


class Meanings:
    def __init__(self, encoder: Encoder, saved: Mapping[str, Vectors] | None = None) -> None:
        self.encoder = encoder
        self._vectors = dict(saved or {})
        self._uses: dict[str, int] = {}
        self._passages: dict[int, Sequence[str]] = {}
        self._words: dict[int, Sequence[str]] = {}
        self._encode = lru_cache(_CACHED_TEXTS)(self._compute)
        self._nearest = lru_cache(_CACHED_TEXTS)(self._find_nearest)

    def similarity(self, text: str, rows: Iterable[int]) -> list[float]:
        """For each entity, the cosine between the text and the passage about it that is nearest in meaning."""
        vector = self.vector(text)
        return [round(float((self._stack(self._passages[row]) @ vector).max()), 4) for row in rows]

    def nearest_words(self, word: str) -> Sequence[tuple[str, float]]:
        """The few keys of the world's own words that are nearest to this one, best first, with their cosines.

        Near is not the same: "red" is near "blue", and "table" is near "chair".
        """
        return self._nearest(word)

    def word_similarity(self, word: str, others: Sequence[str]) -> list[float]:
        """The cosine between a word and each of some others, such as the nouns of the entities in scope."""
        return [round(float(cosine), 4) for cosine in self._stack(others) @ self.vector(word)] if others else []

    def vector(self, text: str) -> Vectors:
        """Of length 1, or all zeros."""
        return (self._vectors[text] if text in self._vectors else self._encode(text)).astype(np.float32)

    def put(self, row: int, passages: Sequence[str], words: Iterable[str]) -> None:
        """Enter an entity, in place of what its row held."""
        words = sorted(filter(str.isalpha, words))
        for text in (*passages, *words):
            if text not in self._vectors:
                self._vectors[text] = self._compute(text)
            self._uses[text] = self._uses.get(text, 0) + 1
        self.drop(row)
        self._passages[row], self._words[row] = passages, words

    def drop(self, row: int) -> None:
        for text in (*self._passages.pop(row, ()), *self._words.pop(row, ())):
            self._uses[text] -= 1
            if not self._uses[text]:
                del self._uses[text], self._vectors[text]
        self.__dict__.pop("_word_table", None)
        self._nearest.cache_clear()

    def _compute(self, text: str) -> Vectors:
        vector = self.encoder.encode(text)
        return (vector / (np.linalg.norm(vector) or 1)).astype(_STORED)

    def _stack(self, texts: Iterable[str]) -> Vectors:
        return np.stack([self.vector(text) for text in texts])

    @cached_property
    def _word_table(self) -> tuple[list[str], Vectors]:
        words = sorted(set().union(*self._words.values()))
        return words, self._stack(words or [""])

    def _find_nearest(self, word: str) -> Sequence[tuple[str, float]]:
        words, table = self._word_table
        cosines = (table @ self.vector(word))[: len(words)]
        best = np.argsort(-cosines, kind="stable")[: _NEAREST + 1]
        near = [(words[i], round(float(cosines[i]), 4)) for i in best if cosines[i] > 0 and words[i] != word]
        return tuple(near[:_NEAREST])

    def to_dict(self) -> Json:
        texts = sorted(self._uses)
        numbers = b"".join(self._vectors[text].tobytes() for text in texts)
        return {"model": self.encoder.model, "texts": texts, "vectors": b64encode(numbers).decode()}

    @classmethod
    def from_dict(cls, saved: Json, encoder: Encoder) -> "Meanings":
        """With no entities yet. Vectors from what is now another model under the same name are thrown away."""
        texts, fresh = saved["texts"], cls(encoder)
        if not texts:
            return fresh
        table = np.frombuffer(b64decode(saved["vectors"], validate=True), _STORED).reshape(len(texts), -1)
        probe = int(table.any(axis=1).argmax())
        now = fresh.vector(texts[probe])
        is_same = now.shape == table[probe].shape and now @ table[probe] >= _SAME_MODEL
        return cls(encoder, dict(zip(texts, table, strict=True))) if is_same else fresh
