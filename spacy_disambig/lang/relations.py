"""The words for relations."""

from spacy_disambig.types import Json


class Relations:
    def __init__(self, data: Json) -> None:
        self._table = data.get("relations", {})
