"""The words for states."""

from spacy_disambig.types import Json


class States:
    def __init__(self, data: Json) -> None:
        self._table = data.get("states", {})
