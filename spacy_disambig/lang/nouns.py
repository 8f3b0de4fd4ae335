"""How everyday nouns are related: a couch is a sofa, a sword is a weapon, and a knife is only a sister of a spoon.

The senses come from a bundled table (en.nouns.gz), and from the lists under [nouns] in the language file, which add
what WordNet lacks or files oddly. A line of the table is a sense: its `Sort`, the numbers of the lines of its wider
senses, and its words, separated by tabs. Each word ends in a digit, its *rarity*: 0 where this is its usual sense, and
2 more for each halving of that.
"""

import gzip
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from importlib.resources import files
from typing import Final, NamedTuple

from spacy_disambig.lang.entries import word_list, word_set
from spacy_disambig.lang.idioms import Idioms
from spacy_disambig.types import Json

# Rarities.
_LOOSELY = 2  # of a word that a thing is only `called`
_OVERRULED = 3  # added to the table's senses of a word whose kinds the language lists
_OTHER_SORT = 5  # added to a sense that doesn't suit the entity, where the word has one that does
_MOST_FORGIVEN = 3  # an entity's noun has a concrete sense, however abstract the word mostly is

_MOST_NARROWER = 2  # steps
_MOST_SISTERS = 40  # more than that have little in common


class Sort:
    PERSON: Final = "p"
    CREATURE: Final = "c"
    PLACE: Final = "l"
    THING: Final = "t"
    # What an entity may be.
    ALIVE: Final = PERSON + CREATURE
    NO_PERSON: Final = CREATURE + PLACE + THING


class Relation:
    """What the noun that was said is to another. These are the names of features too."""

    SAME: Final = "same_noun"
    WIDER: Final = "wider_noun"
    NARROWER: Final = "narrower_noun"
    SISTER: Final = "sister_noun"


_LISTS = {"people": Sort.PERSON, "creatures": Sort.CREATURE, "places": Sort.PLACE, "things": Sort.THING}
_COSTS = {Relation.SAME: 0, Relation.WIDER: 0, Relation.NARROWER: 5, Relation.SISTER: 10}


class Tie(NamedTuple):
    """One way in which two nouns are related."""

    relation: str
    steps: int  # up or down the hierarchy
    rarity: int  # of the sense in which the first was said
    own_rarity: int  # of the sense that the second must have
    sort: str  # of that sense
    is_listed: bool  # by the language file

    @property
    def cost(self) -> int:
        """Roughly how much of a guess it is, in units of rarity. It only shortlists: the features' weights decide."""
        return _COSTS[self.relation] + self.rarity + self.own_rarity + max(self.steps - 1, 0).bit_length()


class _Hierarchy:
    """A sense is the number of its line. Lines stay text until they are needed, so that loading is quick."""

    def __init__(self, table: str, lists: Json) -> None:
        text = gzip.decompress(files(__package__).joinpath(table).read_bytes()).decode() if table else ""
        self._lines = text.replace("_", " ").splitlines()
        self.first_listed = len(self._lines)
        self.called: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for name, sort in _LISTS.items():
            self._add_listed(lists.get(name, {}), sort)
        # Tuples of numbers, which the garbage collector soon leaves alone.
        self.children: dict[int, tuple[int, ...]] = {}
        self._senses: dict[str, tuple[int, ...]] = {}
        children, senses = self.children, self._senses
        for sense, line in enumerate(self._lines):
            _, parents, *words = line.split("\t")
            for parent in map(int, parents.split()):
                children[parent] = (*children.get(parent, ()), sense)
            for word in words:
                senses[word[:-1]] = (*senses.get(word[:-1], ()), sense, int(word[-1]))

    def _add_listed(self, entries: Json, sort: str) -> None:
        parents: dict[str, list[str]] = {noun: [] for noun in entries}
        for noun, entry in entries.items():
            for kind in entry.get("kinds", "").split():
                parents.setdefault(kind, []).append(noun)
        numbers = {noun: number for number, noun in enumerate(parents, len(self._lines))}
        for noun, wider in parents.items():
            entry = entries.get(noun, {})
            words = (f"{word}0" for word in word_list(f"{noun} {entry.get('same', '')}"))
            self._lines.append("\t".join((sort, " ".join(str(numbers[other]) for other in wider), *words)))
            for word in word_list(entry.get("called", "")):
                self.called[word].append((numbers[noun], _LOOSELY))

    def __contains__(self, word: str) -> bool:
        return word in self._senses or word in self.called

    def senses(self, word: str) -> list[tuple[int, int]]:
        """The word's senses, each with its rarity."""
        numbers = self._senses.get(word, ())
        return list(zip(numbers[::2], numbers[1::2], strict=True))

    def sort(self, sense: int) -> str:
        return self._lines[sense][0]

    def parents(self, sense: int) -> list[int]:
        return list(map(int, self._lines[sense].split("\t")[1].split()))

    def words(self, sense: int) -> list[tuple[str, int]]:
        """The words for a sense, each with its rarity."""
        return [(word[:-1], int(word[-1])) for word in self._lines[sense].split("\t")[2:]]

    def around(self, sense: int) -> Iterator[tuple[int, str, int]]:
        """Each sense that is related to this one, with the relation and the steps between them."""
        yield sense, Relation.SAME, 0
        seen, level, steps = {sense}, [sense], 0
        while level := sorted({child for one in level for child in self.children.get(one, ())} - seen):
            steps += 1
            seen.update(level)
            yield from ((child, Relation.WIDER, steps) for child in level)
        level = [sense]
        for steps in range(1, _MOST_NARROWER + 1):
            level = [parent for one in level for parent in self.parents(one)]
            yield from ((parent, Relation.NARROWER, steps) for parent in level)
        for sisters in (self.children[parent] for parent in self.parents(sense)):
            if len(sisters) <= _MOST_SISTERS or sense >= self.first_listed:
                yield from ((sister, Relation.SISTER, 1) for sister in sisters if sister != sense)


class Nouns:
    def __init__(self, data: Json) -> None:
        self._lists: Json = data.get("nouns", {})
        self._table: str = data["lexicon"].replace("lexicon", "nouns")  # a bundled lexicon has a table beside it
        self.classifying = word_set(self._lists.get("classifying", ""))
        self.agent_endings: list[list[str]] = self._lists.get("agent_endings", [])
        self.genders = {word: name for name in ("he", "she") for word in word_list(self._lists.get(name, ""))}
        self.idioms = Idioms(data)
        self.relatives = lru_cache(maxsize=500)(self._find_relatives)

    @cached_property
    def _hierarchy(self) -> _Hierarchy:
        return _Hierarchy(self._table, self._lists)

    def __contains__(self, word: str) -> bool:
        return word in self._hierarchy

    def sorts(self, word: str, rarest: int = 2) -> str:
        """The `Sort`s of the word's usual senses. Empty for a word that is abstract or unknown."""
        hierarchy = self._hierarchy
        senses = hierarchy.senses(word)
        return "".join(sorted({hierarchy.sort(sense) for sense, rarity in senses if rarity <= rarest}))

    def _find_relatives(self, word: str) -> dict[str, list[Tie]]:
        hierarchy, found = self._hierarchy, defaultdict(list)
        own = hierarchy.senses(word)
        has_list = any(sense >= hierarchy.first_listed and sense in hierarchy.children for sense, _ in own)
        for sense, rarity in (*own, *hierarchy.called.get(word, ())):
            is_listed = sense >= hierarchy.first_listed
            rarity += _OVERRULED * (has_list and not is_listed)
            for other, relation, steps in hierarchy.around(sense):
                for noun, own_rarity in hierarchy.words(other):
                    found[noun].append(Tie(relation, steps, rarity, own_rarity, hierarchy.sort(other), is_listed))
        found.pop(word, None)
        return dict(found)

    def closest(self, ties: list[Tie], noun: str, sorts: str) -> Tie:
        """The cheapest tie to an entity's noun, given what the entity may be: a human "guard" is not a fender."""
        hierarchy = self._hierarchy
        suitable = [(sense, rarity) for sense, rarity in hierarchy.senses(noun) if hierarchy.sort(sense) in sorts]
        least = min((rarity for sense, rarity in suitable if sense < hierarchy.first_listed), default=0)

        def suited(tie: Tie) -> Tie:
            change = _OTHER_SORT if suitable and tie.sort not in sorts else -min(least, _MOST_FORGIVEN)
            return tie._replace(own_rarity=max(tie.own_rarity + change, 0))

        return min(map(suited, ties), key=lambda tie: (tie.cost, not tie.is_listed))

    def agents(self, verb: str) -> list[str]:
        """The nouns for one who does it: "singer", "beggar", "cook"."""
        stems = (verb, verb + verb[-1])
        made = (stem.removesuffix(old) + new for stem in stems for old, new in self.agent_endings if stem.endswith(old))
        return [noun for noun in made if noun in self and (noun != verb or self.sorts(noun, 0) == Sort.PERSON)]
