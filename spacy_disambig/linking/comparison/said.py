"""Some words, and what can be worked out about them once for all the entities."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.lacks import affixed
from spacy_disambig.lang.state_words import Sense, sense_of
from spacy_disambig.lang.words import Word, name_key
from spacy_disambig.linking.comparison.attributes import attributes_beside, needs_naming, stems
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.world.keys import NAME, WORD
from spacy_disambig.world.world import World

_GLUE = (Role.LINK, Role.AND, Role.DEFINITE, Role.INDEFINITE)


class NGram(NamedTuple):
    positions: range
    key: str


class Bearing:
    """How one word could bear on any entity of the world. What no entity has need not be asked of each."""

    __slots__ = ("attributes_beside", "contrasts", "flags", "is_known", "nouns", "similar")

    def __init__(self, words: Sequence[Word], i: int, world: World) -> None:
        word, language, vocabulary = words[i], world.language, world.vocabulary
        key = word.key
        self.is_known = key in vocabulary.words
        self.nouns = stems(word, language)
        self.flags = self.nouns & vocabulary.flags.keys()
        similar = language.synonyms.get(key, (word.lex.root,))
        self.similar = [other for other in similar if other != key and other in vocabulary.words]
        self.contrasts = sorted(language.contrasts.get(key, ()))
        self.attributes_beside = attributes_beside(words, i, world)


class _Bearings(dict[int, Bearing]):
    """By position. Each is made when it is first needed."""

    def __init__(self, words: Sequence[Word], world: World) -> None:
        self._words, self._world = words, world

    def __missing__(self, i: int) -> Bearing:
        bearing = self[i] = Bearing(self._words, i, self._world)
        return bearing


class Said:
    def __init__(self, words: Sequence[Word], world: World, is_name: bool = True, is_negated: bool = False) -> None:
        self.is_name = is_name  # rather than a remark, in which a number or a strange name may be about anything
        self.is_negated = is_negated  # what they are true of will be ruled out, so nothing may be assumed
        self.words = words
        self.world = world
        self.language = world.language
        self.keys = {word.key for word in words}
        self.content = [i for i in range(len(words)) if not _is_glue(words, i)]
        self.bearings = _Bearings(words, world)

    @lazy
    def ngrams(self) -> list[NGram]:
        """The longest first."""
        words, size = self.words, len(self.words)
        runs = [range(i, i + length) for length in range(size, 0, -1) for i in self.content if i + length <= size]
        return [NGram(run, name_key(words[run.start : run.stop])) for run in runs]

    @lazy
    def names(self) -> list[NGram]:
        known = self.world.vocabulary.names
        return [ngram for ngram in self.ngrams if ngram.key in known]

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
        return affixed(self.words, self.language)

    @lazy
    def senses(self) -> dict[int, Sense]:
        """By position, what the words say of a state."""
        words, language = self.words, self.language
        found = ((i, sense_of(words[i].lex.form, words[i].key, language)) for i in self.content)
        return {i: sense for i, sense in found if sense and self._is_plain(i)}

    def _is_plain(self, i: int) -> bool:
        """Not as in "half empty" or "open-air", nor a preposition."""
        words, language = self.words, self.language
        before, after = words[i - 1].lex.form if i else "", words[i + 1 : i + 2]
        is_tied = (words[i].joined and before not in language.denying_affixes) or any(word.joined for word in after)
        return not (is_tied or words[i].lex.role or before in language.states.hedges)

    @lazy
    def as_an_id(self) -> int | None:
        """The entity that has these very words as its id."""
        return self.world.rows.get("".join(("-" if word.joined else " ") + word.text for word in self.words)[1:])

    @lazy
    def has_size_word(self) -> bool:
        return not self.keys.isdisjoint(self.language.quantities.size_words)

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
        for i, word in enumerate(self.words):
            # "Upper" is not the middle row, though "middle" is of another contrast.
            for value in sorted(language.synonyms.get(word.key, ())) if language.is_position(word.key) else ():
                found.setdefault(i, []).extend(filter(self.means, sorted(world.attributes_with(value))))
        return found

    def means(self, attribute: str) -> bool:
        """The words name it, or it needs no naming."""
        is_named = self.keys.issuperset(attribute.split()) and attribute not in self.language.facing_attributes
        return is_named or not needs_naming(attribute, self.language)

    def is_padding(self, i: int) -> bool:
        """ "Hand" and "corner", in "the top left-hand corner"."""
        return self.words[i].key in self.language.position_nouns and any(map(self.language.is_position, self.keys))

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


def _is_glue(words: Sequence[Word], i: int) -> bool:
    """A function word inside a name: "pot *of* gold"."""
    return 0 < i < len(words) - 1 and not (words[i].joined or words[i + 1].joined) and words[i].lex.role in _GLUE
