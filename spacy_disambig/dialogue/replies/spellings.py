"""A reply that is an amount or a model number picks the options that have it, however either is spelt: "1.7L"."""

from dataclasses import replace

from spacy_disambig.dialogue.replies.question import OpenQuestion, Picked, Reply
from spacy_disambig.lang.pieces import Piece, Sort, read_pieces
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.match import Match
from spacy_disambig.linking.scan.alignment import Alignment, Way
from spacy_disambig.linking.scan.stretches import Manner, Stretch
from spacy_disambig.linking.table.table import Table
from spacy_disambig.world.postings import MANY


def with_spellings(question: OpenQuestion, text: str) -> OpenQuestion:
    def identify(words: list[Word]) -> Reply | None:
        return question.identify(words) or _by_pieces(words, text, question)

    return replace(question, identify=identify)


def _is_telling(piece: Piece, question: OpenQuestion) -> bool:
    """Whether it is an amount or a code. A bare number counts where it can't be the number of an option."""
    is_beyond = (piece.word.lex.number or 0) > max(len(question.options), question.pool.size)
    return bool(piece.unit) or piece.sort == Sort.CODE or (is_beyond and not piece.word.lex.ordinal)


def _by_pieces(words: list[Word], text: str, question: OpenQuestion) -> Reply | None:
    world = question.world
    said = [word for word in words if word.lex.number is not None or not question.is_padding(word)]
    if not any(word.lex.number is not None or not word.text.isalpha() for word in said):
        return None
    pieces = read_pieces(said, text, world.language)
    pieces = [piece for piece in pieces if piece.sort != Sort.GLUE and (piece.unit or not piece.word.lex.role)]
    if not any(_is_telling(piece, question) for piece in pieces) or question.pool.size > MANY:
        return None
    stretch = Stretch(pieces, None, world, Manner())
    ways = {index: set(Alignment(stretch, index).ways) for index in question.pool.indexes()}
    for allowed in ({Way.SAME}, {Way.SAME, Way.PART}):
        if picked := [index for index, own in ways.items() if own <= allowed]:
            origin = Picked(words=tuple(word.text for word in said))
            return Reply(Table.of(world, picked, Match("reply", origin=origin)))
    return None
