"""Find where speakers take something back within a turn: "the axe, *no wait,* the bow".

What is taken back is for linking/reading/retractions.py to decide.
"""

from operator import attrgetter
from typing import NamedTuple

from spacy_disambig.lang.commands import CANCELLING, HEDGING
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import MARKS, Word, is_mark
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.tagging import HELPERS, LONGEST_REQUEST

_LONGEST_TURN = 60  # words and marks
_FORM = attrgetter("lex.form")
_OF_A_REMARK = HELPERS | {Role.SUBJECT, Role.QUESTION}


class Retraction(NamedTuple):
    """The words that take something back, with the marks and fillers around them."""

    start: int
    end: int
    is_sure: bool  # a mere "sorry" or "no" may be something else
    cancels: bool  # it needs nothing to follow it


def find_retractions(chunked: Chunked, language: Language) -> list[Retraction]:
    words, book = chunked.words, language.commands.retractions
    if len(words) > _LONGEST_TURN or book.prefixes.isdisjoint(map(_FORM, words[1:])):
        return []
    found: list[Retraction] = []
    done = 0
    for i in [i for i, word in enumerate(words) if word.lex.form in book.prefixes]:
        if i < done:
            continue
        first, (kinds, end) = i, _read_markers(words, i, language)
        while first > done and _is_idle(words[first - 1]):
            first -= 1
        done = end if kinds else done
        if not (kinds and first):  # at the start of a turn, it is about the turn before
            continue
        if len(words) > LONGEST_REQUEST and any(word.lex.role == Role.STOP for word in words[first:i]):
            continue  # in a long turn, a new sentence is a new thought
        is_sure, rest = kinds != {HEDGING}, words[end:]
        stop = next((n for n, word in enumerate(rest) if word.lex.role in (*MARKS, Role.AND, Role.BREAK)), len(rest))
        is_remark = any(word.lex.role in _OF_A_REMARK for word in rest[:stop])
        if is_sure:
            is_marker = CANCELLING in kinds or (bool(rest) and not is_remark)
        else:  # "take the axe, no sword" takes nothing back
            last = words[end - 1]
            may_deny = last.lex.form in language.commands.negators  # "la roja, no la azul"
            is_parted = is_mark(last) or (not may_deny and any(word.lex.role for word in rest[:1]))
            is_marker = any(map(is_mark, words[first:i])) and is_parted and bool(rest) and not is_remark
        if is_marker:
            found.append(Retraction(words[first].start, words[end - 1].end, is_sure, CANCELLING in kinds))
    return found


def _is_idle(word: Word) -> bool:
    return word.lex.role in MARKS or word.lex.role == Role.FILLER


def _read_markers(words: list[Word], i: int, language: Language) -> tuple[set[str], int]:
    """They come in runs: "oh no, wait, sorry, I mean". Returns their kinds, and where the run ends."""
    kinds: set[str] = set()
    while i < len(words):
        forms = ((n, words[n].lex.form) for n in range(i, len(words)) if n == i or words[n].lex.role != Role.COMMA)
        if said := language.commands.retractions.longest(forms):
            kinds.add(said[0])
            i = said[1]
        elif kinds and _is_idle(words[i]):
            i += 1
        else:
            break
    return kinds, i
