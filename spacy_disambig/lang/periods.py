"""Read years and spans of years: "1985", "the 80s", "the eighties", "the 19th century"."""

import re
from collections.abc import Sequence

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word

YEARS = range(1000, 2200)

_ROUND_NUMBER = re.compile(r"(\d0|\d\d\d0)\D*")
_LAST_SHORT_DECADE = 20  # "the 20s" are those of this century, and "the 30s" of the last


def read_year(word: Word) -> int | None:
    number = word.lex.number  # a range looks through all its members for None
    return number if number is not None and number in YEARS and word.text.isdigit() and not word.possessive else None


def read_periods(words: Sequence[Word], language: Language) -> list[tuple[Word, range]]:
    periods = ((word, _period(word, words[i + 1 : i + 2], language)) for i, word in enumerate(words))
    return [(word, years) for word, years in periods if years]


def _period(word: Word, after: Sequence[Word], language: Language) -> range:
    if (year := read_year(word)) is not None:
        return range(year, year + 1)
    if word.lex.ordinal and word.lex.number and any(other.key in language.replies["century"] for other in after):
        return range(word.lex.number * 100 - 100, word.lex.number * 100)
    start = _round_plural(word, language)
    if start is None:
        return range(0)
    if start < 100:
        start += 2000 if start <= _LAST_SHORT_DECADE else 1900
    return range(start, start + (100 if start % 100 == 0 and start < 2000 else 10))


def _round_plural(word: Word, language: Language) -> int | None:
    """The 80 of "80s", "80's" and "eighties"."""
    form = word.lex.form  # the lexicon has some decades as words of their own, so their keys are not singular
    for plural, singular in language.plural_endings:
        if form.endswith(plural) and (ten := form.removesuffix(plural) + singular) in language.tens:
            return language.tens[ten]
    digits = _ROUND_NUMBER.fullmatch(word.text)
    is_plural = word.possessive or word.lex.form.lstrip("0123456789") in language.replies["decade_endings"]
    return int(digits[1]) if digits and is_plural else None
