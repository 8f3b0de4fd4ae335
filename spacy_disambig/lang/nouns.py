"""Everyday nouns."""

from spacy_disambig.types import Json


class Nouns:
    def __init__(self, data: Json) -> None:
        self._table = data.get("nouns", {})
