"""An entity's names in pieces, and the keys by which any other spelling of them finds it."""

from functools import lru_cache
from operator import attrgetter

from spacy_disambig.caching import lazy
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.likeness import SHORTEST_CLIPPING, initials_of, sound_of
from spacy_disambig.lang.pieces import (
    LETTERED,
    Piece,
    Sort,
    close_up,
    closed_runs,
    denied_pieces,
    parts_of_code,
    spellings_of,
)
from spacy_disambig.world.entity import Entity
from spacy_disambig.world.profile import Profile

# What a key begins with, where it is not a piece's own.
SOUND, INITIALS, OPENING = "~", "^", "<"
_LONGEST = 40  # pieces of a name
_KEY, _ROOT = attrgetter("key"), attrgetter("root")


def names_of(profile: Profile) -> list[str]:
    return list({name.text: None for names in profile.names.values() for name in names})


def traits_of(entity: Entity) -> list[str]:
    return [
        *filter(None, entity.kinds),
        *[adjective.rpartition(":")[2] for adjective in entity.adjectives],
        *[value for values in entity.attributes.values() for value in values if isinstance(value, str)],
    ]


def spelling_keys(entity: Entity, profile: Profile, language: Language) -> set[str]:
    """The keys for other spellings of an entity's names. Its words are indexed anyway."""
    keys = set[str]().union(*[_keys_of(name, profile.person, language) for name in names_of(profile)])
    for trait in traits_of(entity) if entity.attributes else ():
        if not trait.replace(" ", "").isalpha():
            keys |= _keys_of(trait, False, language)
    return keys


@lru_cache(maxsize=20_000)
def _keys_of(name: str, of_person: bool, language: Language) -> frozenset[str]:
    keys, lexicon, has_signs = set(), language.lexicon, "$" in name or "!" in name
    for pieces in spellings_of(name, language):
        for piece in pieces[:_LONGEST]:
            if has_signs or len(piece.words) > 1 or piece.key != piece.word.lex.key:
                keys.add(piece.key)
            if piece.sort == Sort.CODE:
                keys |= parts_of_code(piece.key)
            elif piece.unit:
                keys.add(piece.closed)
            elif (piece.sort == Sort.RARE or of_person) and (sound := sound_of(piece.closed)):
                keys.add(SOUND + sound)
            if len(piece.key) > SHORTEST_CLIPPING + 1 and piece.key.isalpha():
                keys.add(OPENING + piece.key[:SHORTEST_CLIPPING])
        keys.update(INITIALS + initials for initials in initials_of(pieces))
        runs = closed_runs(pieces[:_LONGEST]).items()
        keys.update([closed for closed, run in runs if closed in lexicon or _is_one(pieces, run)])  # "hatbox"
    return frozenset(keys)


def _is_one(pieces: list[Piece], run: int) -> bool:
    """Whether people would write these as one: "Q 300", "Seven-Seven", "A. C.", but not "iron sword"."""
    if (length := run.bit_count()) > 3:
        return False
    stop = run.bit_length()
    first, second, last = pieces[stop - length], pieces[stop - length + 1], pieces[stop - 1]
    return (second.word.joined and last.word.joined) or (_is_short(first) and _is_short(second) and _is_short(last))


def _is_short(piece: Piece) -> bool:
    return len(piece.closed) <= 2 or piece.sort in (Sort.NUMBER, Sort.CODE)


def _bits(run: range) -> int:
    return (1 << run.stop) - (1 << run.start)


class Spelt:
    """All that an entity is called, and all that is true of it, in pieces. Sets of those are bits of a number."""

    def __init__(self, entity: Entity, profile: Profile, language: Language) -> None:
        self.profile = profile
        self.id = close_up(entity.id)
        self.pieces: list[Piece] = []
        self.by_key: dict[str, int] = {}
        self.by_run: dict[str, int] = {}
        self.codes: list[tuple[int, str]] = []
        self.numbers: list[tuple[int, Piece]] = []
        self.signs = 0
        self.denied = 0  # by an affix: "non-*alcoholic*"
        self.names: list[int] = []  # the bits of each, without its function words
        self._offsets: list[tuple[int, list[Piece]]] = []  # where the pieces of each name start
        for name in names_of(profile):
            for pieces in spellings_of(name, language):
                self._offsets.append((len(self.pieces), pieces))
                self.names.append(self._add(pieces[:_LONGEST], language))
        self.named = (1 << len(self.pieces)) - 1
        # The pieces of its names that are made of letters, each with its bit.
        self.words = [(1 << i, one) for i, one in enumerate(self.pieces) if one.sort in LETTERED and len(one.key) > 2]
        self.by_root = {piece.word.lex.root: bit for bit, piece in self.words}
        self.traits = [
            self._add(spellings_of(trait, language)[0][:_LONGEST], language)
            for trait in traits_of(entity)
            if trait not in language.generic_types
        ]
        self.by_spelling = self.by_run | self.by_key

    def _add(self, pieces: list[Piece], language: Language) -> int:
        by_key, by_run, offset = self.by_key, self.by_run, len(self.pieces)
        if not offset:
            by_run.update(closed_runs(pieces))
        elif len(pieces) > 1:
            for closed, run in closed_runs(pieces).items():
                by_run[closed] = by_run.get(closed, 0) | run << offset
        content, bit = 0, 1 << offset
        for piece in pieces:
            key, sort = piece.key, piece.sort
            by_key[key] = by_key.get(key, 0) | bit
            if piece.closed != key:
                by_run[piece.closed] = by_run.get(piece.closed, 0) | bit
            if sort != Sort.GLUE:
                content |= bit
            if sort == Sort.CODE:
                self.codes.append((bit, key))
            elif sort == Sort.NUMBER:
                self.numbers.append((bit, piece))
            if piece.word.text in language.symbols:
                self.signs |= bit
            bit <<= 1
        for position in denied_pieces(pieces, language):
            self.denied |= 1 << offset + position
        self.pieces += pieces
        return content

    @lazy
    def by_initials(self) -> dict[str, int]:
        return {key: _bits(run) << at for at, pieces in self._offsets for key, run in initials_of(pieces).items()}

    @lazy
    def by_sound(self) -> dict[str, int]:
        return {
            sound_of(piece.closed): bit for bit, piece in self.words if piece.sort == Sort.RARE or self.profile.person
        }

    @lazy
    def words_as_written(self) -> set[str]:
        """Its words and their roots, since another form of a word does not count as another spelling."""
        lexemes = [word.lex for piece in self.pieces for word in piece.words]
        return {*map(_KEY, lexemes), *map(_ROOT, lexemes)}
