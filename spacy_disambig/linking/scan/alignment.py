"""Hold a stretch against one entity, piece by piece: which are its own, in what way, and which of its own are said."""

from collections.abc import Sequence, Set
from typing import Final, NamedTuple

from jellyfish import damerau_levenshtein_distance as distance

from spacy_disambig.lang.pieces import SHORTEST_PART, Piece, Sort, parts_of_code
from spacy_disambig.lang.typos import TypoPolicy
from spacy_disambig.linking.scan.stretches import Likeness, Stretch
from spacy_disambig.world.spellings import Spelt
from spacy_disambig.world.world import World

_UNLIKE = 0.6  # the share of letters that may differ between words that sound alike


class Way:
    """How an entity explains a piece."""

    NONE: Final = ""
    SAME: Final = "same"  # but for hyphens, spaces, numerals and units
    PART: Final = "part"  # of a code, or a code of its own is part of it
    TYPO: Final = "typo"
    SOUND: Final = "sound"
    NICKNAME: Final = "nickname"
    CLIPPED: Final = "clipped"
    INITIALS: Final = "initials"
    ASIDE: Final = "aside"  # it is no name or trait: a word of its description or its place, or an attribute's name


class Alignment:
    __slots__ = ("bits", "index", "spelt", "ways")

    def __init__(self, stretch: Stretch, index: int) -> None:
        pieces, spelt = stretch.pieces, stretch.world.spelt(index)
        self.index, self.spelt = index, spelt
        self.bits = bits = [_same(piece, spelt) for piece in pieces]  # for each piece, the entity's that it says
        for i, size in stretch.sizes.items():
            bits[i] = bits[i] or spelt.by_key.get(size, 0)
        runs = stretch.closed_runs
        for closed in (runs.keys() & spelt.by_run.keys()) | (runs.keys() & spelt.by_key.keys()):
            run, theirs = runs[closed], spelt.by_run.get(closed, 0) | spelt.by_key.get(closed, 0)
            if not all(bits[run.start : run.stop]) and _may_close_up(pieces[run.start : run.stop]):
                bits[run.start : run.stop] = [theirs] * len(run)
        aside = None
        self.ways = [Way.SAME if found else Way.NONE for found in bits]
        for i, piece in enumerate(pieces):
            if not bits[i] and piece.sort != Sort.GLUE:
                aside = aside or _aside(index, stretch.world)
                self.ways[i], bits[i] = _otherwise(stretch, i, spelt, aside)

    def said_in(self, run: range) -> int:
        """The entity's pieces that these pieces of the stretch say."""
        said = 0
        for i in run:
            said |= self.bits[i]
        return said


class _Aside(NamedTuple):
    """Words that bear on an entity, though it is not called by them."""

    of_holders: Set[str]  # the names and kinds of its places and owners
    described: Set[str]


def _aside(index: int, world: World) -> _Aside:
    holders = [world.profiles[row] for row in world.rows_of(world.holders(index))]
    words = set[str]().union(*[profile.name_words | profile.kinds for profile in holders])
    return _Aside(words, world.description(index))


def _same(piece: Piece, spelt: Spelt) -> int:
    if piece.sort == Sort.NUMBER:
        found = spelt.by_run.get(piece.closed, 0) if piece.unit else 0
        for bit, own in spelt.numbers:
            if own.key == piece.key and (own.unit == piece.unit or not (own.unit and piece.unit)):
                found |= bit
        return found or spelt.by_run.get(piece.closed, 0) or (spelt.by_key.get(piece.closed, 0) if piece.unit else 0)
    if piece.sort == Sort.CODE and piece.key == spelt.id:
        return spelt.named
    return spelt.by_key.get(piece.key, 0) or spelt.by_run.get(piece.key, 0) or spelt.by_run.get(piece.closed, 0)


def _may_close_up(pieces: Sequence[Piece]) -> bool:
    """ "A c" may be the AC, but "a mount" is no amount."""
    return all(piece.sort != Sort.GLUE or len(piece.closed) == 1 for piece in pieces) and not (
        pieces[0].sort == Sort.GLUE and len(pieces[1].closed) > 1
    )


def _otherwise(stretch: Stretch, i: int, spelt: Spelt, aside: _Aside) -> tuple[str, int]:
    piece, is_known = stretch.pieces[i], bool(stretch.seeds[i].keys)
    key, word, profile = piece.key, piece.words[0], spelt.profile
    if piece.sort in (Sort.CODE, Sort.NUMBER):
        if bits := sum(
            [bit for bit, code in spelt.codes if is_part(piece.closed, code) or is_part(code, piece.closed)]
        ):
            return Way.PART, bits
        if piece.sort == Sort.CODE and is_known and (bits := _by_parts(piece, spelt)):
            return Way.PART, bits
        if piece.sort == Sort.CODE and spelt.codes:
            return Way.NONE, 0  # a description also names the models that go with it
        is_measure = word.lex.number is not None and profile.has_number(word.lex.number)
    else:
        for other in stretch.world.language.synonyms.get(word.lex.key, ()):
            if bits := spelt.by_key.get(other, 0):
                return Way.SAME, bits
        if bits := spelt.by_root.get(word.lex.root, 0):
            return Way.SAME, bits
        if (likeness := stretch.likenesses[i]) and (found := _like_a_word(piece, likeness, spelt, stretch.typos)):
            return found
        is_measure = key in profile.attributes or key in profile.measures or profile.flags.get(key, False)
    is_aside = is_measure or (is_known and word.lex.key in aside.of_holders) or word.lex.root in aside.described
    return Way.ASIDE if is_aside else Way.NONE, 0


def _by_parts(piece: Piece, spelt: Spelt) -> int:
    """ "Q300/B", for a name that has "Q 300"."""
    parts = [part for part in parts_of_code(piece.key) if 2 * len(part) > len(piece.key)]
    amounts = sum([bit for bit, own in spelt.numbers if own.unit or not bit & spelt.named])  # "EV-750" is no "750 W"
    return max([(spelt.by_run.get(part, 0) or spelt.by_key.get(part, 0)) & ~amounts for part in parts], default=0)


def _like_a_word(piece: Piece, likeness: Likeness, spelt: Spelt, typos: TypoPolicy) -> tuple[str, int] | None:
    initials, names, slip, clipping, sound = likeness
    if initials and (bits := spelt.by_initials.get(initials, 0)):
        return Way.INITIALS, bits
    if names and spelt.profile.person and (bits := sum({spelt.by_key.get(name, 0) for name in names})):
        return Way.NICKNAME, bits
    for bit, own in spelt.words if slip else ():
        if abs(len(own.closed) - len(slip)) <= 1 and distance(slip, own.closed) == 1 and typos.allows(slip, own.closed):
            return Way.TYPO, bit
    for bit, own in spelt.words if clipping and not spelt.profile.person else ():  # people have nicknames instead
        if own.key.startswith(clipping) and len(own.key) > len(piece.key):
            return Way.CLIPPED, bit
    if sound and (bits := spelt.by_sound.get(sound, 0)):
        said, heard = piece.closed, spelt.pieces[bits.bit_length() - 1].closed
        if distance(said, heard) <= _UNLIKE * max(len(said), len(heard)):
            return Way.SOUND, bits
    return None


def is_part(part: str, code: str) -> bool:
    """ "765" is part of "765t", but not of "7650"."""
    if len(part) < SHORTEST_PART or (at := code.find(part)) < 0:
        return False
    before, after = code[max(at - 1, 0) : at], code[at + len(part) : at + len(part) + 1]
    return not ((before + part[0]).isdigit() and before) and not ((part[-1] + after).isdigit() and after)
