"""The words of commands."""

from spacy_disambig.types import Json


class CommandWords:
    def __init__(self, data: Json) -> None:
        self._table = data.get("commands", {})
