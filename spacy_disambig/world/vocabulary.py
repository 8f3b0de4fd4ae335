"""What the chunker may know of a world: its words, but not what they stand for."""

from collections.abc import Hashable, Iterable
from itertools import accumulate, pairwise
from typing import TypeVar

from spacy_disambig.world.profile import Profile

Item = TypeVar("Item", bound=Hashable)


def is_code(entity_id: str) -> bool:
    """An id that is not plain words ("royal_crown", "e3f4") can be nothing but an id."""
    return not entity_id.replace(" ", "").isalpha()


class Vocabulary:
    """Each table counts its items' uses, so that a word goes when the last entity that has it does."""

    def __init__(self) -> None:
        self.words: dict[str, int] = {}
        self.heads: dict[str, int] = {}
        self.names: dict[str, int] = {}
        self.prefixes: dict[str, int] = {}  # the beginnings of names of several words
        self.pairs: dict[tuple[str, str], int] = {}  # words that are neighbours in a name
        self.punctuated: dict[str, int] = {}  # names with a comma or a full stop inside
        self.acronyms: dict[str, int] = {}
        self.codes: dict[str, int] = {}
        self.attributes: dict[str, int] = {}  # the names of those that hold text
        self.longest_word = 0

    def count(self, entity_id: str, profile: Profile, change: int) -> None:
        """`change` is 1 for an entity that is added, and -1 for one that is taken away."""
        words = profile.words() | profile.flags.keys()
        self.longest_word = max((self.longest_word, *map(len, words)))
        _count(self.words, words, change)
        _count(self.heads, profile.heads, change)
        _count(self.attributes, profile.attributes, change)
        _count(self.names, profile.names, change)
        _count(self.codes, filter(is_code, [entity_id]), change)
        for key, names in profile.names.items():
            parts = key.split()
            _count(self.prefixes, accumulate(parts[:-1], "{} {}".format), change)
            _count(self.pairs, pairwise(parts), change)
            _count(self.punctuated, (key for name in names if not set(name.text[:-1]).isdisjoint(",.!?")), change)
            cased = (
                word for name in names if not name.text.isupper() or name.length == 1 for word in name.text.split()
            )
            _count(self.acronyms, (word for word in cased if len(word) > 1 and word.isupper()), change)


def _count(table: dict[Item, int], items: Iterable[Item], change: int) -> None:
    for item in items:
        table[item] = table.get(item, 0) + change
        if not table[item]:
            del table[item]
