"""Hold a stretch against one entity, piece by piece: which are its own, in what way, and which of its own are said."""

from collections.abc import Sequence, Set
from functools import reduce
from itertools import repeat
from operator import or_
from typing import Final

from jellyfish import damerau_levenshtein_distance as distance

from spacy_disambig.lang.pieces import LETTERED, SHORTEST_PART, Piece, Sort, parts_of_code, span_of
from spacy_disambig.lang.typos import TypoPolicy
from spacy_disambig.linking.comparison.colours import has_colour_among
from spacy_disambig.linking.scan.seeds import Likeness
from spacy_disambig.linking.scan.stretches import Stretch
from spacy_disambig.world.spellings import Spelt
from spacy_disambig.world.world import World

_UNLIKE = 0.6  # the share of letters that may differ between words that sound alike
_ZEROS = repeat(0)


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
    # It is no name or trait: a word of its description or its place, an attribute's name, or "blue" for navy.
    ASIDE: Final = "aside"


class Alignment:
    __slots__ = ("bits", "index", "spelt", "ways")

    def __init__(self, stretch: Stretch, index: int) -> None:
        pieces, spelt = stretch.pieces, stretch.world.spelt(index)
        self.index, self.spelt = index, spelt
        # For each piece, the entity's that it says.
        self.bits = bits = list(map(spelt.by_spelling.get, stretch.keys, _ZEROS))
        for i in stretch.figures:
            bits[i] = _same_figure(pieces[i], spelt)
        for i in stretch.respelt:
            bits[i] = bits[i] or spelt.by_run.get(pieces[i].closed, 0)
        for i in stretch.sizes:
            bits[i] = bits[i] or spelt.by_key.get(stretch.sizes[i], 0)
        for closed in filter(spelt.by_spelling.__contains__, stretch.closed_runs):
            run = span_of(stretch.closed_runs[closed])
            if not all(bits[run]) and _may_close_up(pieces[run]):
                bits[run] = [spelt.by_run.get(closed, 0) | spelt.by_key.get(closed, 0)] * (run.stop - run.start)
        self.ways = [Way.SAME if found else Way.NONE for found in bits]
        if left := [i for i in stretch.content if not bits[i]]:
            self._explain_otherwise(stretch, left)

    def said_in(self, run: range) -> int:
        """The entity's pieces that these pieces of the stretch say."""
        return reduce(or_, self.bits[run.start : run.stop], 0)

    def _explain_otherwise(self, stretch: Stretch, positions: list[int]) -> None:
        """The pieces that it does not have as they are spelt."""
        world, language, spelt, profile = stretch.world, stretch.world.language, self.spelt, self.spelt.profile
        synonyms, hues = language.synonyms, language.colours.finer
        holders, described = world.holders(self.index), world.description(self.index)
        of_holders = _words_of(holders, world) if holders else ()
        for i in positions:
            piece, seed = stretch.pieces[i], stretch.seeds[i]
            key, lex = piece.key, piece.word.lex
            if piece.sort in LETTERED:
                synonym = lex.key in synonyms and min(filter(None, map(spelt.by_key.get, synonyms[lex.key])), default=0)
                if bits := synonym or spelt.by_root.get(lex.root):
                    self.ways[i], self.bits[i] = Way.SAME, bits
                    continue
                if seed.likeness and (found := _like_a_word(piece, seed.likeness, spelt, stretch.typos)):
                    self.ways[i], self.bits[i] = found
                    continue
                is_recorded = key in profile.attributes or key in profile.measures or profile.flags.get(key, False)
                is_recorded = is_recorded or (lex.key in hues and has_colour_among(hues[lex.key], profile, language))
            elif bits := _part_of_code(piece, spelt, bool(seed.keys)):
                self.ways[i], self.bits[i] = Way.PART, bits
                continue
            elif piece.sort == Sort.CODE and spelt.codes:
                continue  # a description also names the models that go with it
            else:
                is_recorded = lex.number is not None and profile.has_number(lex.number)
            if is_recorded or (lex.key in of_holders and seed.keys) or lex.root in described:
                self.ways[i] = Way.ASIDE


def _words_of(holders: tuple[str, ...], world: World) -> Set[str]:
    """The names and kinds of some places and owners."""
    words: Set[str] | None = world.memo.get(key := ("words of holders", holders))
    if words is None:
        profiles = [world.profiles[row] for row in world.rows_of(holders)]
        words = world.memo.keep(key, {word for one in profiles for word in one.name_words | one.kinds})
    return words


def _same_figure(piece: Piece, spelt: Spelt) -> int:
    if piece.sort == Sort.NUMBER:
        found = spelt.by_run.get(piece.closed, 0) if piece.unit else 0
        for bit, own in spelt.numbers:
            if own.key == piece.key and (own.unit == piece.unit or not (own.unit and piece.unit)):
                found |= bit
        return found or spelt.by_run.get(piece.closed, 0) or (spelt.by_key.get(piece.closed, 0) if piece.unit else 0)
    if piece.key == spelt.id:
        return spelt.named
    return spelt.by_spelling.get(piece.key, 0)


def _may_close_up(pieces: Sequence[Piece]) -> bool:
    """ "A c" may be the AC, but "a mount" is no amount."""
    return all(piece.sort != Sort.GLUE or len(piece.closed) == 1 for piece in pieces) and not (
        pieces[0].sort == Sort.GLUE and len(pieces[1].closed) > 1
    )


def _part_of_code(piece: Piece, spelt: Spelt, is_known: bool) -> int:
    """The entity's codes that a figure is part of, or that are part of it."""
    said, bits = piece.closed, 0
    for bit, code in spelt.codes:
        if (said in code and _is_part(said, code)) or (code in said and _is_part(code, said)):
            bits |= bit
    return bits or (_by_parts(piece, spelt) if is_known and piece.sort == Sort.CODE else 0)


def _by_parts(piece: Piece, spelt: Spelt) -> int:
    """ "Q300/B", for a name that has "Q 300"."""
    parts = [part for part in spelt.by_spelling.keys() & parts_of_code(piece.key) if 2 * len(part) > len(piece.key)]
    if not parts:
        return 0
    amounts = sum([bit for bit, own in spelt.numbers if own.unit or not bit & spelt.named])  # "EV-750" is no "750 W"
    return max([(spelt.by_run.get(part, 0) or spelt.by_key[part]) & ~amounts for part in parts])


def _like_a_word(piece: Piece, likeness: Likeness, spelt: Spelt, typos: TypoPolicy) -> tuple[str, int] | None:
    initials, names, slip, clipping, sound = likeness
    if initials and (bits := spelt.by_initials.get(initials, 0)):
        return Way.INITIALS, bits
    if names and spelt.profile.person and (bits := sum({spelt.by_key.get(name, 0) for name in names})):
        return Way.NICKNAME, bits
    for bit, own in spelt.words if slip and len(slip) >= typos.shortest_said else ():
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


def _is_part(part: str, code: str) -> bool:
    """ "765" is part of "765t", but not of "7650"."""
    if len(part) < SHORTEST_PART:
        return False
    at = code.index(part)
    before, after = code[max(at - 1, 0) : at], code[at + len(part) : at + len(part) + 1]
    return not ((before + part[0]).isdigit() and before) and not ((part[-1] + after).isdigit() and after)
