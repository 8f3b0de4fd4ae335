"""The stretches of a turn that may be one name, and what can be worked out about them once for all the entities."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.likeness import as_clipping, namesakes_of, sound_of
from spacy_disambig.lang.pieces import Piece, Sort, closed_runs, read_pieces, unit_of
from spacy_disambig.lang.quantities import Quantities
from spacy_disambig.lang.typos import IN_PROSE, USUAL
from spacy_disambig.linking.scan.seeds import Seed, seed_of
from spacy_disambig.linking.setting import Scope
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.phrase import Phrase
from spacy_disambig.world.world import World

LONGEST = 48  # pieces
_TITLE_WORDS, _TITLE_CAPITALS = 4, 0.7
_TERSE = 8  # pieces
_FEW = 60
_LONGEST_GAP = 3
_OF_SENTENCES = (Role.BE, Role.AUXILIARY, Role.MODAL, Role.SUBJECT, Role.PRONOUN, Role.QUESTION, Role.DEFINITE, Role.MY)
_BRIDGING_LINKS = ("in", "with", "of", "from", "to", "apart")
_BRIDGING_ROLES = (Role.DEFINITE, Role.INDEFINITE, Role.MY, Role.AND, Role.PROFORM)


class Manner(NamedTuple):
    """What the whole turn is like."""

    is_terse: bool = True
    is_listing: bool = False
    is_at_hand: bool = False  # few entities are in scope


class Likeness(NamedTuple):
    """The other words that a piece may stand for. Each is empty where it can't stand for one in that way."""

    initials: str
    namesakes: frozenset[str]
    slip: str
    clipping: str
    sound: str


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
        self.seeds: list[Seed] = [seed_of(piece, world) for piece in pieces]
        self.typos = USUAL if manner.is_terse or manner.is_listing else IN_PROSE
        self.is_title = manner.is_listing and looks_like_a_title(pieces)
        self.closed_runs = closed_runs(pieces)
        # Verbs, counts and function words cost nothing where an entity lacks them.
        self.is_firm = (
            [_is_firm(*pair, world.language) for pair in zip(pieces, phrases, strict=True)]
            if phrases
            else [piece.sort != Sort.GLUE for piece in pieces]
        )

    @lazy
    def sizes(self) -> dict[int, str]:
        return _find_sizes(self.pieces, self.world.language.quantities)

    @lazy
    def has_figure(self) -> bool:
        """A model number or an amount, which an address or a film's name in capitals would lack."""
        return any(map(_is_a_figure, self.pieces))

    @lazy
    def runs(self) -> list[range]:
        return list(self._find_runs())

    @lazy
    def texts(self) -> list[str]:
        return [piece.text for piece in self.pieces]

    @lazy
    def likenesses(self) -> list[Likeness | None]:
        """For the words that some entity has in some spelling."""
        return [
            self._likeness(piece) if seed.keys and piece.sort in (Sort.WORD, Sort.RARE) else None
            for piece, seed in zip(self.pieces, self.seeds, strict=True)
        ]

    def _likeness(self, piece: Piece) -> Likeness:
        said, word, language = piece.closed, piece.word, self.world.language
        is_rare, is_upper = piece.sort == Sort.RARE, word.text.isupper()
        return Likeness(
            said if is_rare or is_upper else "",
            namesakes_of(said) if (is_rare or word.capital) and self.world.vocabulary.people else frozenset(),
            said if self.typos.suspects(said, word.lex.real) and not (word.capital and is_upper) else "",
            as_clipping(piece, language),
            sound_of(said) if language.goes_by_sound and word.text.isalpha() and not is_upper else "",
        )

    def _find_runs(self) -> Iterator[range]:
        start = 0
        for i in range(1, len(self.pieces) + 1):
            if (
                i == len(self.pieces)
                or self.pieces[i].after == Role.COMMA
                or not (self.is_firm[i] and self.is_firm[i - 1])
            ):
                yield range(start, i)
                start = i

    def is_a_noun(self, i: int) -> bool:
        """Of the world's. A colour is none, though a title may end in one."""
        piece, world = self.pieces[i], self.world
        is_a_head = piece.sort in (Sort.WORD, Sort.RARE) and piece.word.key in world.vocabulary.heads
        return is_a_head and piece.word.key not in world.language.contrasts

    def part(self, start: int, stop: int) -> "Stretch":
        return Stretch(self.pieces[start:stop], self.phrases[start:stop], self.world, self.manner)


def _find_sizes(pieces: Sequence[Piece], quantities: Quantities) -> dict[int, str]:
    """The code of the size that each piece is part of: "xl" for both words of "extra large"."""
    forms, sizes = [piece.closed for piece in pieces], dict[int, str]()
    for i in range(len(forms)) if not quantities.size_words.isdisjoint(forms) else ():
        size, end = quantities.sizes.starting(forms, i)
        sizes |= {} if i in sizes else dict.fromkeys(range(i, end), size)
    return sizes


def _is_firm(piece: Piece, phrase: Phrase | None, language: Language) -> bool:
    if piece.sort == Sort.WORD:
        word = piece.word
        if phrase is None:
            return word.marked_as_name
        opens = phrase.clause.first is word and len(phrase.words) > 1
        may_command = opens and (Pos.BASE_FORM in word.lex.tags or (phrase.words[1].capital and not word.capital))
        return word.marked_as_name or not (may_command or (phrase.maybe_verb and phrase.words[0] is word))
    # What the chunker left out of its phrases is a count, a time or a predicate.
    is_left_out = phrase is None and piece.word.text.isalnum() and not piece.word.capital
    is_time = piece.words[-1].lex.root in language.units
    return piece.sort != Sort.GLUE and not (is_left_out and (is_time or not piece.unit))


def find_stretches(chunked: Chunked, world: World, scope: Scope, starts: Set[int]) -> Iterator[Stretch]:
    """Those that hold a word at any of these offsets."""
    phrase_at = {word.start: phrase for phrase in chunked.phrases_and_owners() for word in phrase.words}
    pieces = read_pieces(chunked.words, chunked.text, world.language)
    start, gap, is_listing = 0, 0, looks_like_a_title(pieces)
    offsets, is_terse = sorted(starts), len(pieces) <= _TERSE
    manner = Manner(is_terse, is_listing, scope is not None and len(scope) <= _FEW)
    for i, piece in enumerate([*pieces, None]):
        gap = gap + 1 if piece and piece.sort == Sort.GLUE else 0
        is_break = (
            piece is None
            or gap > _LONGEST_GAP
            or (gap and not ((is_listing and piece.word.lex.role == Role.LINK) or _may_bridge(piece, world)))
        )
        is_parted = piece and not is_listing and i > 0 and ";" in chunked.text[pieces[i - 1].end : piece.start]
        if is_break or is_parted or i - start == LONGEST or (piece and _begins_sentence(piece, pieces[i - 1], world)):
            inside = pieces[start:i]
            if inside and bisect_left(offsets, inside[0].start) < bisect_right(offsets, inside[-1].end):
                yield Stretch(inside, [phrase_at.get(piece.word.start) for piece in inside], world, manner)
            start = i + bool(is_break)


def looks_like_a_title(pieces: Sequence[Piece]) -> bool:
    """A shop's listing: many words and figures, nearly all the words with capitals, and no sentence."""
    words = [piece.word.capital for piece in pieces if piece.sort in (Sort.WORD, Sort.RARE)]
    if len(words) < _TITLE_WORDS - 1 or sum(words) < _TITLE_CAPITALS * len(words):
        return False
    if len(words) < _TITLE_WORDS and sum(map(_is_a_figure, pieces)) < 2:
        return False
    roles = {piece.word.lex.role for piece in pieces if not (piece.word.text.isupper() and piece.word.marked_as_name)}
    return roles.isdisjoint(_OF_SENTENCES)


def _is_a_figure(piece: Piece) -> bool:
    return piece.sort == Sort.CODE or bool(piece.unit)


def _begins_sentence(piece: Piece, before: Piece, world: World) -> bool:
    """Not after "Cu." and its like."""
    return (
        piece.after == Role.STOP
        and piece.start > before.end + 1
        and not ((before.sort == Sort.RARE and len(before.closed) <= 3) or bool(unit_of(before.closed, world.language)))
    )


def _may_bridge(piece: Piece, world: World) -> bool:
    lex = piece.word.lex
    is_link = world.language.links.get(lex.form) in _BRIDGING_LINKS and lex.form not in world.language.negating_links
    return is_link or lex.role in _BRIDGING_ROLES or piece.closed == "0" or piece.word.marked_as_name
