"""The labels that have been handed out. Each stays with its id for good, since a model may say it at any time."""

from spacy_disambig.prompts.ids import Id
from spacy_disambig.prompts.tokens import Key, tokenise


def wording(label: str) -> Key:
    """Equal for labels that a sentence can't keep apart, such as "Alice", "alice" and "Alice."."""
    return tuple(token.key for token in tokenise(label) if token.is_word)


class LabelIndex:
    def __init__(self) -> None:
        self._owners: dict[Key, Id | None] = {(): None}  # a label without words would be found in any punctuation
        self.labels: dict[Key, tuple[str, Id | None]] = {}
        self.beginnings: set[Key] = set()

    def is_free(self, label: str, entity_id: Id) -> bool:
        return self._owners.get(wording(label), entity_id) == entity_id

    def withhold(self, name: str) -> None:
        """Give this name to nobody, unless somebody has it already."""
        self._owners.setdefault(wording(name), None)

    def enter(self, label: str, entity_id: Id) -> None:
        """A label that is entered for two ids leads to neither."""
        key = tuple(token.key for token in tokenise(label))
        self._owners.setdefault(wording(label), entity_id)
        is_contested = key in self.labels and self.labels[key][1] != entity_id
        self.labels[key] = (label, None if is_contested else entity_id)
        self.beginnings.update(key[:length] for length in range(1, len(key) + 1))
