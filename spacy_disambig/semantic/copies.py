"""Vectors for a copy of a world, which changes apart from the original."""

from functools import lru_cache

from spacy_disambig.semantic.encoders import Vectors
from spacy_disambig.semantic.meanings import Meanings

_CACHED_TEXTS = 4096


class CopiedMeanings(Meanings):
    """The same texts come and go as forks take turns, so their vectors are not computed each time."""

    def __init__(self, original: Meanings) -> None:
        super().__init__(original.encoder, original._vectors)
        self.original = original
        self._uses, self._passages, self._words = dict(original._uses), dict(original._passages), dict(original._words)
        self._remembered = lru_cache(_CACHED_TEXTS)(super()._compute)

    def _compute(self, text: str) -> Vectors:
        known = self.original._vectors.get(text)
        return self._remembered(text) if known is None else known
