"""Some words, and what can be worked out about them once for all the entities."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.lacks import affixed
from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.state_words import Sense, sense_of
from spacy_disambig.lang.words import Word, name_key
from spacy_disambig.linking.comparison.attributes import attributes_beside, needs_naming
from spacy_disambig.linking.comparison.bearings import Bearing, bearing_of, may_be_of_holder
from spacy_disambig.linking.comparison.places import NumberedPlace, numbered_places
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.world.keys import NAME, WORD
from spacy_disambig.world.world import World

_GLUE = (Role.LINK, Role.AND, Role.DEFINITE, Role.INDEFINITE)


class NGram(NamedTuple):
    positions: range
    key: str


class Said:
    def __init__(self, words: Sequence[Word], world: World, is_name: bool = True, is_negated: bool = False) -> None:
        self.is_name = is_name  # rather than a remark, in which a number or a strange name may be about anything
        self.is_negated = is_negated  # what they are true of will be ruled out, so nothing may be assumed
        self.words = words
        self.world = world
        self.language = world.language
        self.keys = {word.lex.key for word in words}
        self.content = [i for i, word in enumerate(words) if not (word.lex.role in _GLUE and _is_inside(words, i))]

    @lazy
    def bearings(self) -> list[Bearing]:
        return [bearing_of(word, self.world) for word in self.words]

    @lazy
    def ngrams(self) -> list[NGram]:
        """The runs that could be a name or a value, since the world has each content word. The longest come first."""
        words, known, roles = self.words, self.world.vocabulary.words, self.language.roles
        found = []
        for start in self.content:
            for stop, word in enumerate(words[start:], start + 1):
                if not (word.lex.key in known or word.lex.role or word.lex.key in roles):
                    break
                found.append(NGram(range(start, stop), name_key(words[start:stop])))
        return sorted(found, key=lambda ngram: -len(ngram.positions)) if len(found) > 1 else found

    @lazy
    def names(self) -> list[NGram]:
        known = self.world.vocabulary.names
        return [ngram for ngram in self.ngrams if ngram.key in known]

    @lazy
    def holder_names(self) -> list[NGram]:
        return [ngram for ngram in self.names if may_be_of_holder(NAME + ngram.key, self.world)]

    @lazy
    def numbered_places(self) -> list[NumberedPlace]:
        return numbered_places(self.words, self.content, self.world)

    @lazy
    def attributes_beside(self) -> dict[int, list[tuple[str, bool]]]:
        """By position, the attributes that a neighbour names."""
        if len(self.words) == 1 or not [bearing for bearing in self.bearings if bearing.attribute_nouns]:
            return {}
        return {i: found for i in self.content if (found := attributes_beside(self.words, i, self.world))}

    @lazy
    def plain(self) -> list[int]:
        """The positions of the words that can be true of an entity only by being on its record or its holders'."""
        if self.denied or self.has_size_word:
            return []
        language, in_places = self.language, [i for place in self.numbered_places for i in place.positions]
        others = {*self.senses, *self.attributes_beside, *in_places}
        return [
            i
            for i, word in enumerate(self.words)
            if not (i in others or word.lex.role or word.lex.form in language.titles)
            and not (word.key in language.roles or word.key in language.position_nouns)
        ]

    @lazy
    def places(self) -> set[int]:
        """The positions of the words that name a place: one in the world, or a room of any house."""
        rooms = {word.key for word in self.words if Pos.ROOM in word.lex.tags} - self.language.place_types
        anywhere = rooms | self.language.place_adverbs if self.is_name else ()
        return self._naming(_is_place) | {i for i, word in enumerate(self.words) if word.key in anywhere}

    @lazy
    def rooms(self) -> set[int]:
        """Of those, the ones that name no container or creature."""
        return self._naming(_has_place_type)

    @lazy
    def owners(self) -> set[int]:
        return self._naming(_is_owner) | {i for i, word in enumerate(self.words[:-1]) if word.possessive}

    @lazy
    def denied(self) -> set[int]:
        """The offsets of the words that an affix denies."""
        return affixed(self.words, self.language) if len(self.words) > 1 else set()

    @lazy
    def senses(self) -> dict[int, Sense]:
        """By position, what the words say of a state."""
        words, language = self.words, self.language
        return {
            i: sense
            for i in self.content
            if (sense := sense_of(words[i].lex.form, words[i].lex.key, language)) and self._stands_alone(i)
        }

    def _stands_alone(self, i: int) -> bool:
        """Not as in "half empty" or "open-air", nor a preposition."""
        words, language = self.words, self.language
        before, after = words[i - 1].lex.form if i else "", words[i + 1 : i + 2]
        is_tied = (words[i].joined and before not in language.denying_affixes) or any(word.joined for word in after)
        return not (is_tied or words[i].lex.role or before in language.states.hedges)

    @lazy
    def labels(self) -> list[int]:
        """The positions of the numbers and letters that tell things of one name apart: "valve 2", "valve 2b"."""
        last = self.words[-1]
        return [i for i, word in enumerate(self.words) if is_label(word) or (word is last and word.text[:1].isdigit())]

    @lazy
    def has_size_word(self) -> bool:
        quantities = self.language.quantities
        return not (self.keys.isdisjoint(quantities.size_words) and self.keys.isdisjoint(quantities.size_attributes))

    @lazy
    def unsaid_affixes(self) -> set[str]:
        """The denying affixes that the world's names may have, unless the words have one themselves."""
        affixes = self.language.denying_affixes
        return self.world.vocabulary.words.keys() & affixes if affixes.isdisjoint(self.keys) else set()

    @lazy
    def attributes_valued(self) -> dict[int, list[str]]:
        """By position, the attributes that the words may mean and for which some entity has that word as a value."""
        language, world, found = self.language, self.world, dict[int, list[str]]()
        for positions, key in self.ngrams if world.vocabulary.attributes else ():
            for i in positions if (names := world.attributes_with(key)) else ():
                found.setdefault(i, []).extend(filter(self.means, sorted(names)))
        for i, bearing in enumerate(self.bearings):
            # "Upper" is not the middle row, though "middle" is of another contrast.
            if bearing.contrasts and language.is_position(key := self.words[i].key):
                for value in sorted(language.synonyms[key]):
                    found.setdefault(i, []).extend(filter(self.means, sorted(world.attributes_with(value))))
        return found

    def means(self, attribute: str) -> bool:
        """The words name it, or it needs no naming."""
        is_named = self.keys.issuperset(attribute.split()) and attribute not in self.language.facing_attributes
        return is_named or not needs_naming(attribute, self.language)

    @lazy
    def has_position(self) -> bool:
        return any(map(self.language.is_position, self.keys))

    def _naming(self, test: Callable[[Row], bool]) -> set[int]:
        world = self.world
        found = {i for ngram in self.names if is_name_of(test, ngram.key, world) for i in ngram.positions}
        return found.union(i for i in self.content if _is_noun_of(test, self.words[i].key, world))


def is_name_of(test: Callable[[Row], bool], key: str, world: World) -> bool:
    """Whether any entity that has this whole name passes the test."""
    known: bool | None = world.memo.get((NAME, key, test))
    return world.memo.keep((NAME, key, test), Table.having(world, [NAME + key]).any(test)) if known is None else known


def _is_noun_of(test: Callable[[Row], bool], key: str, world: World) -> bool:
    known: bool | None = key in world.vocabulary.heads and world.memo.get((WORD, key, test))
    if known is None:
        known = Table.having(world, [WORD + key]).any(lambda row: key in row.profile.heads and test(row))
        world.memo.keep((WORD, key, test), known)
    return known


def _is_place(row: Row) -> bool:
    return row.is_place and not row.profile.person


def _has_place_type(row: Row) -> bool:
    return row.has_place_type


def _is_owner(row: Row) -> bool:
    return row.is_owner


def _is_inside(words: Sequence[Word], i: int) -> bool:
    """Inside a name and tied to no neighbour: "pot *of* gold"."""
    return 0 < i < len(words) - 1 and not (words[i].joined or words[i + 1].joined)
