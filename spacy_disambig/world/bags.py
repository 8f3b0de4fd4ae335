"""All that is written about an entity, as counts of words, for weighing a free description of it."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from zlib import crc32

from spacy_disambig.caching import Memo
from spacy_disambig.lang.lacks import lacked
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.periods import YEARS, read_year
from spacy_disambig.lang.stems import stem
from spacy_disambig.lang.words import Word, split_words
from spacy_disambig.world.entity import Entity

_CACHED_BAGS = 2048
_LARGEST_SAMPLE = 2000  # entities, for how rare a word is
_UNSEEN = 20  # entities added to the count, since a word that two of three have may still be a rare one
_FIELD_LENGTH = 5  # words from the colon to the year, in "Released: May 21, 2009"


@dataclass(frozen=True, slots=True)
class BagOfWords:
    places: dict[str, list[int]]  # where each stem comes, counted in content words
    pairs: frozenset[tuple[str, str]]  # neighbouring stems
    lacks: frozenset[str]  # stems that come only as in "no eggs"
    length: int
    years: frozenset[int]
    year: int | None  # the year that dates the entity


@dataclass(slots=True)
class _Sample:
    """One entity in every `step`. They are picked by id, so the order in which they came decides nothing."""

    step: int
    size: int = 0
    having: Counter[str] = field(default_factory=Counter)

    def takes(self, entity_id: str) -> bool:
        return crc32(entity_id.encode(errors="replace")) % self.step == 0


class Bags:
    """The entities' bags of words. Each is made on first use, and then kept in step with the world."""

    def __init__(self, entities: Sequence[Entity], rows: Mapping[str, int], language: Language) -> None:
        self.language = language
        self._entities = entities
        self._rows = rows
        self._bags: Memo[BagOfWords] = Memo(_CACHED_BAGS)
        self._sample: _Sample | None = None

    def count(self, entity: Entity, change: int) -> None:
        """`change` is 1 for an entity that is added, and -1 for one that is taken away."""
        self._bags.pop(entity.id, None)
        if self._sample is not None and self._sample.takes(entity.id):
            self._count(self._sample, entity, change, self._read)

    def of(self, entity: Entity) -> BagOfWords:
        if entity.id not in self._bags:
            self._bags.keep(entity.id, self._read(entity))
        return self._bags[entity.id]

    def rarity(self, word_stem: str) -> float:
        """From 0, for a stem that every described entity has, to about 1, for one that a single entity has."""
        step = 1 << (len(self._rows) // _LARGEST_SAMPLE).bit_length()
        if self._sample is None or self._sample.step != step:
            self._sample = _Sample(step)
            for entity_id in filter(self._sample.takes, self._rows):
                self._count(self._sample, self._entities[self._rows[entity_id]], 1, self.of)
        total = self._sample.size + _UNSEEN
        return math.log(total / max(self._sample.having[word_stem], 1)) / math.log(total)

    def _count(self, sample: _Sample, entity: Entity, change: int, read: Callable[[Entity], BagOfWords]) -> None:
        if entity.description:
            sample.size += change
            sample.having.update(dict.fromkeys(read(entity).places, change))

    def _read(self, entity: Entity) -> BagOfWords:
        values = [value for values in entity.attributes.values() for value in values if not isinstance(value, bool)]
        texts = (entity.label, *reversed(entity.kinds), *entity.adjectives, *map(str, values))
        record = split_words(". ".join(filter(None, texts)), self.language)
        prose = split_words(entity.description or "", self.language)
        stems = [found for word in (*record, *prose) if (found := stem(word, self.language))]
        places: dict[str, list[int]] = {}
        for place, found in enumerate(stems):
            places.setdefault(found, []).append(place)
        years = _years([*record, *prose])
        stated = [value for value in values if isinstance(value, int) and value in YEARS]
        dating = stated or _years(_field_values(prose)) or [year for year, _ in Counter(years).most_common(1)]
        denied = lacked(prose, self.language)
        affirmed = {stem(word, self.language) for word in (*record, *(w for w in prose if w.start not in denied))}
        lacks = frozenset(places.keys() - affirmed)
        return BagOfWords(
            places, frozenset(pairwise(stems)), lacks, len(stems), frozenset(years), next(iter(dating), None)
        )


def _years(words: Iterable[Word]) -> list[int]:
    return [year for word in words if (year := read_year(word)) is not None]


def _field_values(words: list[Word]) -> list[Word]:
    return [value for i, word in enumerate(words) if word.text == ":" for value in words[i + 1 : i + _FIELD_LENGTH]]
