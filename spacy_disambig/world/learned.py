"""The aliases that training has learned from labels. They are kept apart from the author's, and are in no index."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, split_words
from spacy_disambig.types import Json

# How many labels against it an alias starts with. So one label is enough to link a word that nobody else uses, but
# only to ask about an everyday one.
_DOUBT, _EVERYDAY_DOUBT = 0.1, 0.4
_IN_CONTEXT = 0.3  # the worth of a label that context may have decided


@dataclass(frozen=True, slots=True)
class LearnedAlias:
    """Words that labels gave to an entity. Each count is of dialogues, since a speaker repeats their own words."""

    text: str
    entity: str
    labels: int  # the words alone meant it
    in_context: int = 0  # they meant it with help: it had come up already, or other words narrowed them
    against: int = 0  # they meant nothing in the world
    everyday: bool = False  # they have another meaning too, in the language or in the world
    usage: tuple[str, ...] = ()  # how it was said: "definite", "indefinite", "possessed" or "bare"

    @property
    def odds(self) -> float:
        """The odds that the words mean this entity rather than none, before any context."""
        return odds_of(self, False, False)

    def to_dict(self) -> Json:
        """As plain JSON."""
        return asdict(self) | {"usage": list(self.usage)}


def odds_of(alias: LearnedAlias, narrowed: bool, as_name: bool) -> float:
    """Its odds where other words narrow it, or where its capitals show a name, as they did in the labels."""
    doubt = _EVERYDAY_DOUBT if alias.everyday and not (as_name and alias.text[0].isupper()) else _DOUBT
    return (alias.labels + (1 if narrowed else _IN_CONTEXT) * alias.in_context) / (alias.against + doubt)


def alias_key(words: Iterable[Word]) -> str:
    return " ".join([word.key for word in words])


def find_keys(words: Sequence[Word], lengths: dict[str, set[int]]) -> Iterator[tuple[str, Sequence[Word]]]:
    """The stretches that begin like a key and are as long. `lengths` are those of the keys, by their first word."""
    for i, word in enumerate(words):
        for length in sorted(lengths.get(word.key, ())):
            if len(said := words[i : i + length]) == length:
                yield alias_key(said), said


def lengths_of(keys: Iterable[str]) -> dict[str, set[int]]:
    lengths: dict[str, set[int]] = {}
    for key in keys:
        lengths.setdefault(key.split()[0], set()).add(len(key.split()))
    return lengths


class LearnedAliases:
    def __init__(self, language: Language) -> None:
        self._language = language
        self.by_key: dict[str, tuple[LearnedAlias, ...]] = {}
        self.lengths: dict[str, set[int]] = {}

    def __iter__(self) -> Iterator[LearnedAlias]:
        return (alias for key in sorted(self.by_key) for alias in self.by_key[key])

    def __bool__(self) -> bool:
        return bool(self.by_key)

    def key_of(self, text: str) -> str:
        return alias_key(split_words(text, self._language))

    def put(self, aliases: Iterable[LearnedAlias]) -> None:
        """Add aliases, in place of what was learned about the same words."""
        new: dict[str, tuple[LearnedAlias, ...]] = {}
        for alias in aliases:
            if key := self.key_of(alias.text):
                new[key] = (*new.get(key, ()), alias)
        self._set(self.by_key | new)

    def keep(self, test: Callable[[LearnedAlias], bool]) -> None:
        self._set({key: kept for key, aliases in self.by_key.items() if (kept := tuple(filter(test, aliases)))})

    def share(self, other: "LearnedAliases") -> None:
        """Take the other's aliases. Tables are replaced and never edited, so later changes affect only one."""
        self.by_key, self.lengths = other.by_key, other.lengths

    def probability(self, alias: LearnedAlias) -> float:
        """Its probability against "none" and the other entities that have the same words."""
        return alias.odds / (1 + sum(other.odds for other in self.by_key[self.key_of(alias.text)]))

    def _set(self, by_key: dict[str, tuple[LearnedAlias, ...]]) -> None:
        self.by_key, self.lengths = by_key, lengths_of(by_key)
