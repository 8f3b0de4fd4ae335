"""Find the words that make a scan worth its time. Most turns have none, so this must cost next to nothing."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Final

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.pieces import Sort, is_symbol, read_pieces, unit_of
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.scan.shortlist import seed_of
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.tagging import DETERMINERS, EDGE
from spacy_disambig.mentions.tokens import NOUN
from spacy_disambig.world.world import World

_SEVERAL = 3
_AFTER_A_TRUE_VERB = DETERMINERS | {Role.ALL, Role.BOTH, Role.LINK}


class _Promise:
    """How much a word promises."""

    NONE: Final = 0
    KNOWN: Final = 1  # an everyday word of the world's
    ODD: Final = 2  # beside a known word: a number, a letter, a word that sounds like one of the world's
    NAME: Final = 3  # by itself
    CAPITAL: Final = 4  # an everyday word with a capital, which is a name except at the start of a sentence


def find_starts(chunked: Chunked, world: World, is_wide: bool) -> set[int]:
    """Their offsets. A wide scan starts at any word of the world's too, and at a verb that may be one of its nouns."""
    starts, run, best = set[int](), list[Word](), _Promise.NONE
    known = world.promises
    for word in (*chunked.words, None):
        # Most words are known to promise nothing, and for those a call would be most of the cost.
        is_idle = word is None or (known.get((word.text, word.lex.key, word.lex.role)) == 0 and not word.joined)
        if word is not None and not is_idle and (promise := _promise_here(word, world)):
            run.append(word)
            best = max(best, promise)
        elif run:
            is_signed = chunked.text[run[-1].end : run[-1].end + 1] in ("+", "#")
            if best == _Promise.NAME or len(run) >= (2 if best == _Promise.ODD else _SEVERAL) or is_signed:
                starts.update([each.start for each in run], [run[-1].end] * is_signed)
            run, best = [], _Promise.NONE
    return starts.union(_worlds_words(chunked, world)) if is_wide else starts


def _worlds_words(chunked: Chunked, world: World) -> Iterator[int]:
    vocabulary = world.vocabulary
    for tokens in chunked.tokens:
        for token, after in pairwise([*tokens, EDGE]):
            if token.role == NOUN:
                yield from (
                    word.start for word in token.words if word.lex.key in vocabulary.words and not word.lex.role
                )
            elif token.role == Role.VERB and len(token.words) == 1 and after.role not in _AFTER_A_TRUE_VERB:
                word = token.first
                if word.key in vocabulary.heads and (word.capital or Pos.THING in word.lex.tags):
                    yield word.start


def _promise_here(word: Word, world: World) -> int:
    key = word.text, word.lex.key, word.lex.role  # "A" may be an article or a letter
    if (promise := world.promises.get(key)) is None:
        promise = world.promises.keep(key, _promise_of(word, world))
    if promise == _Promise.CAPITAL:
        return _Promise.ODD if word.opening else _Promise.NAME
    return _Promise.NAME if word.joined and word.text[-1].isdigit() else promise  # it may end a code


def _promise_of(word: Word, world: World) -> int:
    """Wherever it stands, so that it can be cached."""
    pieces = read_pieces(
        [Word(word.text, 0, len(word.text), word.lex, capital=word.text[:1].isupper())], "", world.language
    )
    if not pieces or not word.text:
        return _Promise.NONE
    piece = pieces[0]
    if piece.sort == Sort.GLUE:
        return _Promise.ODD if piece.closed == "0" else _Promise.NONE
    is_a_word = word.key in world.vocabulary.words
    if piece.sort == Sort.NUMBER or (not is_a_word and unit_of(piece.closed, world.language)):
        return _Promise.ODD
    keys = seed_of(piece, world).keys
    if len(piece.key) == 1 and not is_symbol(piece.key):
        return _Promise.NAME if keys else _Promise.ODD
    if piece.sort == Sort.CODE or (keys and piece.sort == Sort.RARE):
        return _Promise.NAME
    if keys and piece.word.capital:
        return _Promise.CAPITAL
    if is_a_word:
        return _Promise.KNOWN
    return _Promise.NAME if piece.key in keys else _Promise.ODD if keys else _Promise.NONE
