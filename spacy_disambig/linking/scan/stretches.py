"""The stretches of a turn that may be one name, and what can be worked out about them once for all the entities."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence, Set
from itertools import islice, pairwise
from typing import NamedTuple

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.pieces import FIGURES, LETTERED, Piece, Sort, closed_runs, denied_pieces, read_pieces, unit_of
from spacy_disambig.lang.quantities import Quantities
from spacy_disambig.lang.typos import IN_PROSE, USUAL
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.scan.seeds import seed_of
from spacy_disambig.linking.setting import Scope
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.counts import is_cardinal
from spacy_disambig.mentions.phrase import Phrase
from spacy_disambig.world.world import World

LONGEST = 48  # pieces
_TITLE_WORDS, _TITLE_CAPITALS = 4, 0.7
_TERSE = 8  # pieces
_FEW = 60
_LONGEST_GAP = 3
_OF_SENTENCES = (Role.BE, Role.AUXILIARY, Role.MODAL, Role.SUBJECT, Role.PRONOUN, Role.QUESTION, Role.DEFINITE, Role.MY)
_NEVER_IN_A_NAME = frozenset(_OF_SENTENCES) - {Role.DEFINITE, Role.MY}
_BRIDGING_LINKS = ("in", "with", "of", "from", "to", "apart")
_BRIDGING_ROLES = (Role.DEFINITE, Role.INDEFINITE, Role.MY, Role.AND, Role.PROFORM)


class Manner(NamedTuple):
    """What the whole turn is like."""

    is_terse: bool = True
    is_listing: bool = False
    is_at_hand: bool = False  # few entities are in scope


class Stretch:
    """Runs of content words, with only a little between them: "the X200 *in* black*,* size 9"."""

    def __init__(
        self, pieces: Sequence[Piece], phrases: Sequence[Phrase | None] | None, world: World, manner: Manner
    ) -> None:
        """With no `phrases`, every content word counts."""
        self.pieces = pieces
        self.phrases = phrases or [None] * len(pieces)  # that the chunker put each piece in
        self.world = world
        self.manner = manner
        self.typos = USUAL if manner.is_terse or manner.is_listing else IN_PROSE
        self.is_title = manner.is_listing and looks_like_a_title(pieces)
        self.seeds = [seed_of(piece, world) for piece in pieces]
        self.closed_runs = closed_runs(pieces)
        self.sizes = _find_sizes(pieces, world.language.quantities)
        self.keys = [piece.key for piece in pieces]
        self.is_firm = [False] * len(pieces)  # verbs, counts and function words cost nothing where an entity lacks them
        # These hold positions.
        self.content: list[int] = []  # all but function words
        self.figures: list[int] = []  # codes and numbers
        self.respelt: list[int] = []  # the others whose key is not how they are spelt: "colours"
        for i, piece in enumerate(pieces):
            if piece.sort in FIGURES:
                self.figures.append(i)
            elif piece.key != piece.closed:
                self.respelt.append(i)
            if piece.sort != Sort.GLUE:
                self.content.append(i)
                self.is_firm[i] = not phrases or _is_firm(piece, phrases[i], world.language)

    @lazy
    def has_figure(self) -> bool:
        """A model number or an amount, which an address or a film's name in capitals would lack."""
        return any(map(_is_a_figure, self.pieces))

    @lazy
    def affixes(self) -> dict[int, int]:
        return denied_pieces(self.pieces, self.world.language)

    @lazy
    def runs(self) -> tuple[list[range], list[int]]:
        """Of firm pieces with no comma between them, and each other piece alone; then the run that each piece is in."""
        runs, run_of, start, is_firm = [], [0], 0, self.is_firm
        for i in range(1, len(is_firm)):
            if not (is_firm[i] and is_firm[i - 1]) or self.pieces[i].after == Role.COMMA:
                runs.append(range(start, i))
                start = i
            run_of.append(len(runs))
        return [*runs, range(start, len(is_firm))], run_of

    def is_a_noun(self, i: int) -> bool:
        """Of the world's. A colour is none, though a title may end in one."""
        piece, world = self.pieces[i], self.world
        is_a_head = piece.sort in LETTERED and piece.word.lex.key in world.vocabulary.heads
        return is_a_head and piece.word.lex.key not in world.language.contrasts

    def part(self, start: int, stop: int) -> "Stretch":
        return Stretch(self.pieces[start:stop], self.phrases[start:stop], self.world, self.manner)


def _find_sizes(pieces: Sequence[Piece], quantities: Quantities) -> dict[int, str]:
    """The code of the size that each piece is part of: "xl" for both words of "extra large"."""
    forms = [piece.closed for piece in pieces]
    sizes: dict[int, str] = {}
    for i in range(len(forms)) if not quantities.size_words.isdisjoint(forms) else ():
        size, end = quantities.sizes.starting(forms, i)
        sizes |= {} if i in sizes else dict.fromkeys(range(i, end), size)
    return sizes


def _is_firm(piece: Piece, phrase: Phrase | None, language: Language) -> bool:
    """Of a content piece."""
    word = piece.word
    if piece.sort != Sort.WORD:
        if phrase is not None and _may_count(piece, phrase):
            return False
        # What the chunker left out of its phrases is a count, a time or a predicate.
        if phrase is not None or word.capital or not word.text.isalnum():
            return True
        return bool(piece.unit) and piece.words[-1].lex.root not in language.units
    if piece.is_marked or phrase is None:
        return piece.is_marked
    words = phrase.words
    if words[0].start != word.start:
        return True
    if phrase.maybe_verb and words[0] is word:
        return False
    if language.is_colour(word.key):
        return True
    may_command = len(words) > 1 and (Pos.BASE_FORM in word.lex.tags or (words[1].capital and not word.capital))
    return not (may_command and phrase.clause.first is word)


def _may_count(piece: Piece, phrase: Phrase) -> bool:
    """A bare number that opens a plural: "*two* navy parkas"."""
    first, last = phrase.words[0], phrase.words[-1]
    return piece.word is first and is_cardinal(first) and last.lex.plural and not (piece.unit or phrase.determiner)


def find_stretches(chunked: Chunked, world: World, scope: Scope, starts: Set[int]) -> Iterator[Stretch]:
    """Those that hold a word at any of these offsets."""
    phrase_at = {word.start: phrase for phrase in chunked.phrases_and_owners() for word in phrase.words}
    text, offsets, is_at_hand = chunked.text, sorted(starts), scope is not None and len(scope) <= _FEW
    parts = _cut_prose(chunked.words, text)
    for words in parts or [chunked.words]:
        if parts and not _holds_any(words[0].start, words[-1].end, offsets):
            continue
        pieces = read_pieces(words, text, world.language)
        is_terse, is_listing = (False, False) if parts else (len(pieces) <= _TERSE, looks_like_a_title(pieces))
        manner = Manner(is_terse, is_listing, is_at_hand)
        for inside in _cut_pieces(pieces, text, world, is_listing):
            if inside and _holds_any(inside[0].start, inside[-1].end, offsets):
                yield Stretch(inside, [phrase_at.get(piece.start) for piece in inside], world, manner)


def _holds_any(start: int, end: int, offsets: list[int]) -> bool:
    return bisect_left(offsets, start) < bisect_right(offsets, end)


def _cut_prose(words: list[Word], text: str) -> list[list[Word]]:
    """Cut a long turn before each word that ends any stretch, so that only the parts with a start need be read.

    Nothing for a turn that may be terse or a title, which takes all its pieces to tell.
    """
    if len(words) <= _TERSE:
        return []
    cuts = [
        i
        for i, word in enumerate(words)
        if word.lex.role in _NEVER_IN_A_NAME and not (word.capital or word.joined) and text.startswith(" ", word.end)
    ]
    plain = (word for word in words if word.text.isalpha() and not word.joined and word.lex.number is None)
    if not cuts or next(islice(plain, _TERSE, None), None) is None:
        return []
    return [words[start:stop] for start, stop in pairwise([0, *cuts, len(words)]) if start < stop]


def _cut_pieces(pieces: list[Piece], text: str, world: World, is_listing: bool) -> Iterator[list[Piece]]:
    start = gap = 0
    for i, piece in enumerate(pieces):
        if piece.sort != Sort.GLUE:
            gap = 0
        elif (gap := gap + 1) > _LONGEST_GAP or not _may_bridge(piece, world, is_listing):
            yield pieces[start:i]
            start = i + 1
            continue
        if i - start == LONGEST or (piece.after and i and _is_parted(pieces[i - 1], piece, text, world, is_listing)):
            yield pieces[start:i]
            start = i
    yield pieces[start:]


def looks_like_a_title(pieces: Sequence[Piece]) -> bool:
    """A shop's listing: many words and figures, nearly all the words with capitals, and no sentence."""
    words = [piece.word.capital for piece in pieces if piece.sort in LETTERED]
    if len(words) < _TITLE_WORDS - 1 or sum(words) < _TITLE_CAPITALS * len(words):
        return False
    if len(words) < _TITLE_WORDS and sum(map(_is_a_figure, pieces)) < 2:
        return False
    roles = {piece.word.lex.role for piece in pieces if not (piece.word.text.isupper() and piece.word.marked_as_name)}
    return roles.isdisjoint(_OF_SENTENCES)


def _is_a_figure(piece: Piece) -> bool:
    return piece.sort == Sort.CODE or bool(piece.unit)


def _is_parted(before: Piece, piece: Piece, text: str, world: World, is_listing: bool) -> bool:
    """By a semicolon or the end of a sentence, which "Cu." and its like are not."""
    if not is_listing and ";" in text[before.end : piece.start]:
        return True
    return (
        piece.after == Role.STOP
        and piece.start > before.end + 1
        and not ((before.sort == Sort.RARE and len(before.closed) <= 3) or bool(unit_of(before.closed, world.language)))
    )


def _may_bridge(piece: Piece, world: World, is_listing: bool) -> bool:
    """Whether a function word may stand inside a name."""
    lex, language = piece.word.lex, world.language
    if lex.role in _BRIDGING_ROLES or piece.is_marked or piece.closed == "0" or (is_listing and lex.role == Role.LINK):
        return True
    return language.links.get(lex.form) in _BRIDGING_LINKS and lex.form not in language.negating_links
