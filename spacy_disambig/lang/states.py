"""The words for states: "shut" and "closed" both say that `open` is false."""

from functools import cache
from itertools import product
from typing import NamedTuple

from spacy_disambig.lang.spelling import fold_except
from spacy_disambig.resources import read_toml
from spacy_disambig.types import Json


class State(NamedTuple):
    name: str  # the same in every language
    value: bool

    @property
    def opposite(self) -> "State":
        return State(self.name, not self.value)


class States:
    def __init__(self, data: Json) -> None:
        table = data["states"]
        self._own_letters: str = data.get("grammar", {}).get("own_letters", "")
        self.attributes = self._set(table["attributes"])
        self.flag_openings = self._set(table["flag_openings"])
        self.negators = self._set(table["negators"])
        self.truths = dict.fromkeys(self._list(table["yes"]), True) | dict.fromkeys(self._list(table["no"]), False)
        self.glue = self._set(table["glue"])
        self.hedges = self._set(table["hedges"])
        self.predicative = self._set(table["predicative"])
        self.verbs = self._set(table["verbs"])
        self.leaving = self._set(table["leaving"])
        self.adjective_prefixes = tuple(self._list(table["adjective_prefixes"]))
        self.prefixes = (*self._list(table["prefixes"]), *self.adjective_prefixes)
        self.suffixes = tuple(self._list(table["suffixes"]))
        self.undenied = self._set(table["undenied"])
        self.run_together = self._set(table["run_together"])
        self.counts = self._set(table["counts"])
        self.prices = self._set(table["prices"])
        self.bearers = self._set(table["bearers"])
        self._read_words(table)
        self._read_holding(table["holding"])

    def _list(self, text: str) -> list[str]:
        """The entries of a list, folded as input is. A phrase has spaces."""
        return [" ".join(fold_except(part, self._own_letters) for part in word.split("_")) for word in text.split()]

    def _set(self, text: str) -> frozenset[str]:
        return frozenset(self._list(text))

    def _read_words(self, table: Json) -> None:
        self.words: dict[State, list[str]] = {}
        self.shown: dict[State, str] = {}  # as it is written
        self.meanings: dict[str, tuple[State, ...]] = {}  # of each word, the likeliest first
        for name, value in product(table["true"] | table["false"], (True, False)):
            state, text = State(name, value), table[str(value).lower()].get(name, "")
            self.words[state] = self._list(text)
            if self.words[state]:
                self.shown[state] = text.split()[0].replace("_", " ")
            for word in self.words[state]:
                self.meanings[word] = (*self.meanings.get(word, ()), state)
        self.similar: dict[str, list[str]] = {name: others.split() for name, others in table["similar"].items()}
        self.openings = {phrase.split()[0] for phrase in self.meanings}
        self.longest = max((len(phrase.split()) for phrase in self.meanings), default=1)
        self.usual = {state for word in self._list(table["usual"]) for state in self._first(word)}
        self.implied = {
            state: [other for implied in self._list(text) for other in self._first(implied)]
            for word, text in table["implies"].items()
            for state in self._first(word)
        }
        self.nouns = {state: self._set(text) for word, text in table["nouns"].items() for state in self._first(word)}
        self.all_nouns = frozenset[str]().union(*self.nouns.values())

    def _first(self, word: str) -> tuple[State, ...]:
        return self.meanings.get(word.replace("_", " "), ())[:1]

    def _read_holding(self, table: Json) -> None:
        self.wearing = self._set(table.get("wearing", ""))
        self.having = self._set(table.get("having", ""))
        self.holding = self._set(table.get("carrying", "")) | self.wearing | self.having
        self.holders = {verb: who for who in ("speaker", "addressee") for verb in self._list(table.get(who, ""))}
        self.held_link = next(iter(self._list(table.get("link", ""))), "")
        self.inventory = self._set(table.get("inventory", ""))
        self.holding_cues = self.holding | self.inventory
        self.stowing = self._set(table.get("stowing", ""))

    def with_similar(self, states: tuple[State, ...]) -> tuple[State, ...]:
        """These states, followed by the similar ones that may stand in for them."""
        others = (State(name, state.value) for state in states for name in self.similar.get(state.name, ()))
        return tuple(dict.fromkeys((*states, *others)))


@cache
def states_of_the_format() -> States:
    """A world may write its states in English, whatever language is spoken in it."""
    return States(read_toml(__package__, "en.states.toml"))
