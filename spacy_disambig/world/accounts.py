"""All that is written about an entity, as counts of words, for weighing a free description of it."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.periods import YEARS, read_year
from spacy_disambig.lang.stems import stem
from spacy_disambig.lang.words import Word, split_words
from spacy_disambig.world.entity import Entity

_CACHED_ACCOUNTS = 2048
_UNSEEN = 20  # entities added to the count, since a word that two of three have may still be a rare one
_FIELD_LENGTH = 5  # words from the colon to the year, in "Released: May 21, 2009"


@dataclass(frozen=True, slots=True)
class Account:
    places: dict[str, list[int]]  # where each stem comes, counted in content words
    pairs: frozenset[tuple[str, str]]  # neighbouring stems
    length: int
    years: frozenset[int]
    year: int | None  # the one that it is dated by


class Accounts:
    """Nothing is worked out until it is asked for. From then on it follows the world's changes."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self._entities: dict[str, Entity] = {}
        self._accounts: dict[str, Account] = {}
        self._having: Counter[str] | None = None

    def count(self, entity: Entity, change: int) -> None:
        """`change` is 1 for an entity that is added, and -1 for one that is taken away."""
        self._accounts.pop(entity.id, None)
        if entity.description:
            if change > 0:
                self._entities[entity.id] = entity
            else:
                del self._entities[entity.id]
            if self._having is not None:
                self._having.update(dict.fromkeys(self._read(entity).places, change))

    def of(self, entity: Entity) -> Account:
        if entity.id not in self._accounts:
            if len(self._accounts) >= _CACHED_ACCOUNTS:
                self._accounts.clear()
            self._accounts[entity.id] = self._read(entity)
        return self._accounts[entity.id]

    def rarity(self, word_stem: str) -> float:
        """From 0, for a stem that every described entity has, to about 1, for one that a single entity has."""
        if self._having is None:
            self._having = Counter(found for entity in self._entities.values() for found in self._read(entity).places)
        total = len(self._entities) + _UNSEEN
        return math.log(total / max(self._having[word_stem], 1)) / math.log(total)

    def _read(self, entity: Entity) -> Account:
        values = [value for values in entity.attributes.values() for value in values if not isinstance(value, bool)]
        texts = (entity.label, entity.subtype, entity.type, *entity.adjectives, *map(str, values))
        record = split_words(". ".join(filter(None, texts)), self.language)
        prose = split_words(entity.description or "", self.language)
        stems = [found for word in (*record, *prose) if (found := stem(word, self.language))]
        places: dict[str, list[int]] = {}
        for place, found in enumerate(stems):
            places.setdefault(found, []).append(place)
        years = _years([*record, *prose])
        stated = [value for value in values if isinstance(value, int) and value in YEARS]
        dating = stated or _years(_field_values(prose)) or [year for year, _ in Counter(years).most_common(1)]
        return Account(places, frozenset(pairwise(stems)), len(stems), frozenset(years), next(iter(dating), None))


def _years(words: Iterable[Word]) -> list[int]:
    return [year for word in words if (year := read_year(word)) is not None]


def _field_values(words: list[Word]) -> list[Word]:
    return [value for i, word in enumerate(words) if word.text == ":" for value in words[i + 1 : i + _FIELD_LENGTH]]
