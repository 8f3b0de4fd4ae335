"""What verbs do: "grab" and "pick up" are both the action `take`, which prefers what is not held."""

from functools import cache
from typing import Final

from spacy_disambig.lang.entries import word_list, word_set
from spacy_disambig.resources import read_toml
from spacy_disambig.types import Json

# Actions that the code knows by name.
GO: Final = "go"
LOOK: Final = "look"
EXAMINE: Final = "examine"
OPEN: Final = "open"
UNLOCK: Final = "unlock"


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: name.replace("_", " ") for name, words in table.items() for word in word_list(words)}


class Defaults:
    """What actions prefer and imply, which is the same in every language."""

    def __init__(self, table: Json) -> None:
        self.remote = word_set(table["remote"])
        self.revealing = word_set(table["revealing"])
        self.unmarked: dict[str, bool] = table["unmarked"]
        self.of_any: dict[str, dict[str, bool]] = table["any"]
        self.prefers: dict[str, dict[str, dict[str, bool]]] = {
            action.replace("_", " "): roles for action, roles in table["prefers"].items()
        }


@cache
def defaults() -> Defaults:
    return Defaults(read_toml(__package__, "actions.toml"))


@cache
def _sorts_of_the_format() -> dict[str, str]:
    """A world may write its types in English, whatever language is spoken in it."""
    sorts: dict[str, str] = read_toml(__package__, "en.verbs.toml")["actions"]["sorts"]
    return sorts


class Actions:
    def __init__(self, data: Json) -> None:
        table = data["actions"]
        self.by_verb = _by_word(table["verbs"])
        self.names = frozenset(self.by_verb.values())
        self.reflexive = _by_word(table["reflexive"])
        self.directions = _by_word(table["directions"])
        self.abbreviations: dict[str, str] = table["abbreviations"]
        self.ground = word_set(table["ground"])
        self.whereabouts = word_set(table["whereabouts"])
        self.shorthand = self.whereabouts.union(self.abbreviations)
        self.topical = word_set(table["topical"])
        self.what = word_set(table["what"])
        # For each sort, such as "door": the entity types that belong to it, and the nouns.
        self.sorts = {
            sort: (word_set(types), word_set(table["sorts"].get(sort, "")))
            for sort, types in _sorts_of_the_format().items()
        }

    def of(self, verb: str) -> str:
        """A verb that is not listed is an action of its own."""
        return self.by_verb.get(verb, verb)
