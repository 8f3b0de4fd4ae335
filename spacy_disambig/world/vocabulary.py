"""The words and fields that a world uses, but not what they stand for. It is all that the chunker knows of it."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter

from spacy_disambig.types import Json
from spacy_disambig.world.counts import Counts, HashedCounts, to_table
from spacy_disambig.world.entity import Entity
from spacy_disambig.world.postings import Arrays
from spacy_disambig.world.profile import Profile

_PUNCTUATION = re.compile("[,.!?]")
_HASHED = ("names", "prefixes", "pairs", "codes")  # these grow with the entities, and the others only with the words
# Evidence that reads one of these is not measured in a world where no entity has it.
_OPTIONAL_FIELDS = ("cues", "parent_concept", "associations", "location", "part_of")


def is_code(entity_id: str) -> bool:
    """An id that is not plain words ("royal_crown", "e3f4") can be nothing but an id."""
    return not entity_id.replace(" ", "").isalpha()


class Vocabulary:
    """Each table counts its items' uses, so that a word goes when the last entity that has it does."""

    def __init__(self) -> None:
        self.words: dict[str, int] = {}
        self.heads: dict[str, int] = {}
        self.names: Counts = {}
        self.prefixes: Counts = {}  # the beginnings of names of several words
        self.pairs: Counts = {}  # words that are neighbours in a name
        self.punctuated: dict[str, int] = {}  # names with a comma or a full stop inside
        self.acronyms: dict[str, int] = {}
        self.codes: Counts = {}
        self.attributes: dict[str, int] = {}  # the names of those that hold text
        self.measures: dict[str, int] = {}  # the names of those that hold numbers
        self.states: dict[str, int] = {}  # the names of those that are on record
        self.flags: dict[str, int] = {}
        self.bearers: dict[str, int] = {}  # the nouns for those who can carry things
        self.fields: dict[str, int] = {}  # see `_OPTIONAL_FIELDS`
        self.longest_word = 0
        self.people = 0

    def count_entities(self, entities: Sequence[Entity], change: int) -> None:
        _count(self.codes, [entity.id for entity in entities if is_code(entity.id)], change)
        for name in _OPTIONAL_FIELDS:
            if having := sum(map(bool, map(attrgetter(name), entities))):
                _count(self.fields, [name], change * having)

    def count(self, profile: Profile, change: int) -> None:
        """`change` is the number of entities with this profile that are added, or -1 for one that is taken away."""
        words = profile.words() | profile.flags.keys()
        self.longest_word = max(self.longest_word, max(map(len, words), default=0))
        self.people += change * profile.person
        _count(self.words, words, change)
        _count(self.heads, profile.heads, change)
        _count(self.attributes, profile.attributes, change)
        _count(self.measures, profile.measures, change)
        _count(self.states, profile.states, change)
        _count(self.flags, profile.flags, change)
        _count(self.bearers, profile.heads | profile.kinds if profile.is_bearer else (), change)
        _count(self.names, profile.names, change)
        for key, names in profile.names.items():
            if " " in key:
                parts = key.split()
                _count(self.prefixes, parts[:1] if len(parts) == 2 else accumulate(parts[:-1], "{} {}".format), change)
                _count(self.pairs, pairwise(parts), change)
            for name in names:
                if _PUNCTUATION.search(name.text, 0, len(name.text) - 1):
                    _count(self.punctuated, [key], change)
                if not name.text.islower() and (not name.text.isupper() or name.length == 1):
                    acronyms = [word for word in name.text.split() if len(word) > 1 and word.isupper()]
                    _count(self.acronyms, acronyms, change)

    def copy(self) -> "Vocabulary":
        other = Vocabulary()
        vars(other).update({name: item if isinstance(item, int) else item.copy() for name, item in vars(self).items()})
        return other

    def save(self) -> tuple[Json, Arrays]:
        tables = {name: table for name, table in vars(self).items() if name not in _HASHED}
        return tables, {name: to_table(getattr(self, name)) for name in _HASHED}

    def restore(self, tables: Json, arrays: Arrays) -> None:
        vars(self).update(tables | {name: HashedCounts(arrays[name]) for name in _HASHED})


def _count(table: Counts, items: Iterable[Hashable], change: int) -> None:
    for item in items:
        if count := table.get(item, 0) + change:
            table[item] = count
        else:
            del table[item]
