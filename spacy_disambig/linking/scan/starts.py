"""Find the words that make a scan worth its time. Most turns have none, so this must cost next to nothing."""

from typing import Final

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.pieces import Sort, is_symbol, read_pieces, unit_of
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.scan.seeds import has_seed, is_indexed
from spacy_disambig.linking.scan.shortlist import add_up
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.tagging import DETERMINERS
from spacy_disambig.mentions.tokens import NOUN
from spacy_disambig.world.world import World

_SEVERAL = 3
_AFTER_A_TRUE_VERB = DETERMINERS | {Role.ALL, Role.BOTH, Role.LINK}


class _Promise:
    """How much a word promises."""

    NONE: Final = 0
    KNOWN: Final = 1  # an everyday word of the world's
    HEARD: Final = 2  # beside a known word: an everyday word that sounds like one of the world's
    ODD: Final = 3  # likewise: a number or a letter
    NAME: Final = 4  # by itself
    CAPITAL: Final = 5  # an everyday word with a capital, which is a name except at the start of a sentence


def find_starts(chunked: Chunked, world: World, is_wide: bool) -> set[int]:
    """Their offsets. A wide scan starts at any word of the world's too, and at a verb that may be one of its nouns.

    A narrow one starts at everyday words only where they add up: "black dragon", but not "goes right".
    """
    starts, text = _worlds_words(chunked, world) if is_wide else set(), chunked.text
    for run, promises in _promising_runs(chunked.words, world):
        best, end = max(promises), run[-1].end
        if text[end : end + 1] in ("+", "#"):
            starts.update([word.start for word in run], [end])
        elif best == _Promise.NAME or len(run) >= (_SEVERAL if best == _Promise.KNOWN else 2):
            if is_wide or len(run) == 1 or add_up(read_pieces(run, text, world.language), world):
                starts.update([word.start for word in run])
            elif best == _Promise.NAME:
                starts.update([word.start for word, own in zip(run, promises, strict=True) if own >= _Promise.ODD])
    return starts


def _promising_runs(words: list[Word], world: World) -> list[tuple[list[Word], list[int]]]:
    runs: list[tuple[list[Word], list[int]]] = []
    known, last = world.promises, -2
    for i, word in enumerate(words):
        lex = word.lex
        promise = known.get((word.text, lex.key, lex.role))  # "A" may be an article or a letter
        if promise == 0 and not word.joined:
            continue
        if promise is None:
            promise = known.keep((word.text, lex.key, lex.role), _promise_of(word, world))
        if word.joined and word.text[-1].isdigit():  # it may end a code
            promise = _Promise.NAME
        elif promise == _Promise.CAPITAL:
            promise = _Promise.ODD if word.opening else _Promise.NAME
        elif not promise:
            continue
        if i > last + 1:
            runs.append(([word], [promise]))
        else:
            runs[-1][0].append(word)
            runs[-1][1].append(promise)
        last = i
    return runs


def _worlds_words(chunked: Chunked, world: World) -> set[int]:
    starts, known, heads = set(), world.vocabulary.words, world.vocabulary.heads
    for tokens in chunked.tokens:
        for i, token in enumerate(tokens, 1):
            if token.role == NOUN:
                for word in token.words:
                    if word.lex.key in known and not word.lex.role:
                        starts.add(word.start)
            elif token.role == Role.VERB and (word := token.first).lex.key in heads and len(token.words) == 1:
                is_true_verb = i < len(tokens) and tokens[i].role in _AFTER_A_TRUE_VERB
                if not is_true_verb and (word.capital or Pos.THING in word.lex.tags):
                    starts.add(word.start)
    return starts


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
    is_a_word = word.lex.key in world.vocabulary.words
    if piece.sort == Sort.NUMBER or (not is_a_word and unit_of(piece.closed, world.language)):
        return _Promise.ODD
    if piece.sort == Sort.CODE:
        return _Promise.NAME
    is_letter = len(piece.key) == 1 and not is_symbol(piece.key)
    if not has_seed(piece, world):
        return _Promise.ODD if is_letter else _Promise.KNOWN if is_a_word else _Promise.NONE
    if is_letter or (piece.sort == Sort.RARE and not word.lex.role):  # not "Can"
        return _Promise.NAME
    if piece.word.capital:
        return _Promise.CAPITAL
    if is_a_word:
        return _Promise.KNOWN
    return _Promise.NAME if is_indexed(piece.key, world) else _Promise.HEARD
