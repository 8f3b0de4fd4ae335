"""`OrderItems`, `order_items` and "order item" are one name, more or less closely spelt."""

import re
import unicodedata
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, lexeme

_RUN = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_SHORTEST_HALF = 4  # letters


class Level(IntEnum):
    """How closely a name was said, best first. For `OrderItems`:"""

    QUOTED = 0  # "OrderItems"
    SPELLING = 1  # orderitems
    WORDS = 2  # order items
    NUMBER = 3  # order item
    PART = 4  # items
    TYPO = 5  # order itmes


class Spelling(NamedTuple):
    text: str
    closed: str  # its words run together
    keys: tuple[str, ...]  # its words, each in the singular

    @property
    def singular(self) -> str:
        return "".join(self.keys)


def identifier_words(text: str, language: Language, offset: int = 0) -> list[Word]:
    """The words of a name in snake_case, CamelCase or plain writing."""
    words = []
    for run in _RUN.finditer(text):
        for start, end in _pieces(run[0]):
            piece, shift = run[0][start:end], offset + run.start()
            words.append(Word(piece, shift + start, shift + end, lexeme(piece, language)))
    return words


@lru_cache(maxsize=50_000)
def _pieces(run: str) -> list[tuple[int, int]]:
    return list(pairwise([0, *[i for i in range(1, len(run)) if _starts_word(run, i)], len(run)]))


def _starts_word(run: str, i: int) -> bool:
    before, char, rest = run[i - 1], run[i], run[i + 1 : i + 3]
    ends_acronym = len(rest) == 2 and rest.islower() and rest.isalpha()  # "XMLFile", but not "IDs"
    return before.isdigit() != char.isdigit() or (char.isupper() and (before.islower() or ends_acronym))


def singular(word: Word, language: Language) -> str:
    """Short plurals such as "ids" are in no dictionary."""
    lex = word.lex
    if lex.number is not None:
        return lex.form
    ending = language.plural_endings[-1][0] if language.plural_endings else ""
    is_short_plural = len(lex.form) == 2 + len(ending) and not lex.role and lex.tags in ("", Pos.UNKNOWN)
    return lex.form.removesuffix(ending) if is_short_plural else lex.key


@lru_cache(maxsize=50_000)
def spell(text: str, language: Language) -> Spelling:
    runs = _RUN.findall(text)
    if len(runs) > 1:  # every stretch of a question is tried as a name, and the stretches share their words
        each = [spell(run, language) for run in runs]
        return Spelling(text, "".join([one.closed for one in each]), tuple([key for one in each for key in one.keys]))
    words = identifier_words(text, language)
    closed = "".join(word.lex.form for word in words)
    return Spelling(text, closed, tuple(key for word in words for key in _split_compound(word, language)))


def _split_compound(word: Word, language: Language) -> list[str]:
    """Split a compound that no dictionary has into two nouns: `shelfcode`."""
    form = word.lex.form
    for i in range(_SHORTEST_HALF, len(form) - _SHORTEST_HALF + 1) if not word.lex.real and len(form) < 30 else ():
        halves = [replace(word, lex=lexeme(half, language)) for half in (form[:i], form[i:])]
        if all(Pos.NOUN in half.lex.tags[:2] and not half.lex.role for half in halves):
            return [singular(half, language) for half in halves]
    return [singular(word, language)]


def value_key(text: str) -> str:
    """Equal for "AC/DC" and "acdc", and for "Motörhead" and "motorhead"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def closeness(said: Spelling, is_quoted: bool, name: Spelling) -> Level | None:
    if said.text.casefold() == name.text.casefold():
        return Level.QUOTED if is_quoted and said.text == name.text else Level.SPELLING
    if not said.closed:
        return None
    return Level.WORDS if said.closed == name.closed else Level.NUMBER if said.singular == name.singular else None
