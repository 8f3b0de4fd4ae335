"""Find the ranges and amounts in a text: "under $300", "between 2 and 3 kg", "with a rating of 4 or more", "$749".

Whether one says which thing is meant, or what to do with it, is for linking/reading/ranges.py to decide.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import inf, nextafter
from typing import NamedTuple

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.quantities import Piece, Unit, forms_of, split_pieces
from spacy_disambig.lang.spelling import fold
from spacy_disambig.lang.words import is_article, lexeme, split_words
from spacy_disambig.mentions.chunker import Chunked, find_phrases
from spacy_disambig.world.world import World

_ABOUT = 0.15  # "around $100" reaches this share either way
_OPPOSITE = {"below": "at_least", "at_least": "below", "above": "at_most", "at_most": "above"}


class Range(NamedTuple):
    start: int  # with the words that tie it to a noun
    end: int
    text: str  # without them
    low: float  # both ends are in it
    high: float
    unit: Unit | None = None
    noun: str = ""  # the key of a word that may name the attribute: "300 *pages*", "with a *rating* over 4"
    scale: str = ""  # that a comparative names: "*cheaper* than 50"
    tie: str = ""  # "ties" for "for under $5", "verbs" for "costs under $5", "relative" for "that costs under $5"

    @property
    def is_exact(self) -> bool:
        return self.low == self.high

    @property
    def is_bare(self) -> bool:
        return not (self.unit or self.noun or self.scale)


class _Amount(NamedTuple):
    number: float
    unit: Unit | None
    end: int  # in pieces


def find_ranges(chunked: Chunked, language: Language) -> list[Range]:
    multipliers = language.quantities.multipliers
    for word in chunked.words:
        lex, text = word.lex, word.text
        has_digit = not text.isalpha() and (text[-1:].isdigit() or text[:1].isdigit())
        if has_digit or lex.number is not None or lex.key in multipliers:
            return ranges_in(chunked.text, language)
    return []


def ranges_in(text: str, language: Language) -> list[Range]:
    """Alternatives are left out, since neither holds alone: "under $20 or over $100"."""
    ranges = list(_Reader(text, language).read())
    pairs = [pair for pair in pairwise(ranges) if fold(text[pair[0].end : pair[1].start]) in language.replies["or"]]
    alternatives = {found.start for pair in pairs for found in pair}
    return [found for found in ranges if found.start not in alternatives]


def without_ranges(chunked: Chunked, ranges: Sequence[Range], world: World) -> Chunked:
    """The turn chunked with spaces in their place, so that every other word keeps its offsets."""
    characters = list(chunked.text)
    for found in ranges:
        characters[found.start : found.end] = " " * (found.end - found.start)
    return find_phrases("".join(characters), world.vocabulary, world.language, chunked.hints)


@cache
def _openings(language: Language) -> frozenset[str]:
    """What an amount can begin with, other than digits."""
    signs = (form for form in language.quantities.units if not form.isalpha())
    return frozenset([*signs, *language.cardinals, *language.quantities.multipliers, *language.articles])


class _Reader:
    def __init__(self, text: str, language: Language) -> None:
        self.text, self.language, self.quantities = text, language, language.quantities
        self.forms = forms_of(text)
        self.done = 0  # the pieces before this one are taken

    @lazy
    def pieces(self) -> list[Piece]:
        return split_pieces(self.text)

    def read(self) -> Iterator[Range]:
        if self.quantities.cues.isdisjoint(self.forms):
            return
        end, openings = 0, _openings(self.language)
        for i, form in enumerate(self.forms):
            may_open = form in openings or form[0].isdigit()
            if may_open and i >= max(end, self.done) and (amount := self.amount(i)):
                end = amount.end
                if found := self.range(i, amount):
                    yield found

    def form(self, i: int) -> str:
        return self.forms[i] if self.done <= i < len(self.forms) else ""

    def says(self, kind: str, i: int) -> bool:
        return self.form(i) in self.quantities.words[kind]

    def touches(self, i: int) -> bool:
        """No space parts this piece from the one before."""
        return 0 < i < len(self.pieces) and self.pieces[i - 1].end == self.pieces[i].start

    def is_content(self, i: int) -> bool:
        return self.form(i).isalpha() and self.form(i) not in self.language.roles

    def amount(self, i: int, is_second: bool = False) -> _Amount | None:
        units = self.quantities.units
        unit = None if self.form(i).isalpha() else units.get(self.form(i))
        number, end = self.number(i + bool(unit))
        if number is None:
            return None
        is_inside_a_word = self.touches(i) and (self.forms[i - 1].isalnum() or self.forms[i - 1] in "-/:.#")
        if is_inside_a_word and not (unit or is_second):
            return None  # "V8", "3/4"
        after = end + (self.form(end) == "-" and self.touches(end))
        if self.form(after) in units and (unit is None or units[self.form(after)] == unit):
            unit, end = units[self.form(after)], after + 1
        return _Amount(number, unit, end)

    def number(self, i: int) -> tuple[float | None, int]:
        """In digits or in words: "1,200", "2k", "a hundred", "two hundred and fifty"."""
        cardinals, multipliers = self.language.cardinals, self.quantities.multipliers
        if self.form(i) in self.language.articles and self.form(i + 1) in multipliers:
            i += 1
        total, end = 0.0, i
        part = self.quantities.number(self.form(i)) if self.form(i) else None
        is_spelt = part is None
        end += not is_spelt
        while form := self.form(end):
            joins = is_spelt and end > i and (form == "-" or form == self.language.ampersand)
            value = cardinals.get(self.form(end + joins)) if is_spelt else None
            is_next_place = value is not None and (not part or (part % 100 == 0 or (part % 10 == 0 and value < 10)))
            if form in multipliers and (len(form) > 1 or end > i):
                part = (part or 1.0) * float(multipliers[form])  # a float, which can't grow without end
                total, part = (total + part, 0.0) if multipliers[form] > 100 else (total, part)
            elif value is not None and is_next_place and (value < 100 or not part):
                part, end = (part or 0) + value, end + joins
            else:
                break
            end += 1
        return None if part is None else total + part, end

    def range(self, i: int, amount: _Amount) -> Range | None:
        number, unit, end = amount
        low = high = number
        start, kind, scale, noun = i, "", "", ""
        is_opened, is_dash = self.says("between", i - 1), self.form(end) in ("-", "–")
        if (is_dash or self.says("to", end)) and (second := self.amount(end + 1, is_second=True)):
            unit = second.unit or unit
            first = amount.unit.convert(number, unit) if amount.unit and unit else number
            is_list = not (is_opened or is_dash) and self.form(end) in self.language.ampersand.split()
            if first is not None and (is_opened or unit) and not is_list:
                (low, high), kind, start, end = sorted((first, second.number)), "between", i - is_opened, second.end
            else:
                unit = amount.unit
        if not kind:
            kind, scale, start = self.bound(i)
        if self.touches(end) and (self.form(end).isalnum() or self.form(end) in "%°/:"):
            return None  # "50%", "3rd", "$5/kg"
        if not unit and self.is_content(end) and not self.quantities.closers.starting(self.forms, end)[0]:
            noun, end = lexeme(self.form(end), self.language).key, end + 1
        if not kind:
            kind, end = self.quantities.closers.starting(self.forms, end)
        is_partitive = not (unit or noun) and self.language.links.get(self.form(end)) == "of"  # "under 2 of the mats"
        if (
            not (kind or unit)
            or is_partitive
            or (not (unit or noun) and self.language.roles.get(self.form(i)) == Role.PROFORM)
        ):
            return None
        if kind in _OPPOSITE and self.says("negating", start - 1):
            kind, start = _OPPOSITE[kind], start - 1
        low, high = _limits(kind, low, high)
        said = self.text[self.pieces[start].start : self.pieces[end - 1].end]
        named, start = self.attribute(start)
        tie, start = self.tie(start)
        self.done = end
        return Range(
            self.pieces[start].start, self.pieces[end - 1].end, said, low, high, unit, named or noun, scale, tie
        )

    def bound(self, i: int) -> tuple[str, str, int]:
        """What the words before an amount make of it, the scale that they name, and where they start."""
        kind, start = self.quantities.bounds.ending(self.forms, i)
        if kind and start >= self.done:
            return kind, "", start
        if self.says("than", i - 1) and self.is_content(i - 2):
            lex, degree = lexeme(self.form(i - 2), self.language), self.form(i - 3)
            has_degree = self.language.roles.get(degree) == Role.DEGREE
            for name, scale in zip(self.quantities.scale_names, self.language.scales, strict=True):
                if scale.ranks.get(lex.root) and (has_degree or Pos.COMPARATIVE in lex.tags):
                    is_more = (scale.ranks[lex.root] > 0) != (degree in self.language.lowering_degrees)
                    return "above" if is_more else "below", name, i - 2 - has_degree
        return "", "", i

    def attribute(self, start: int) -> tuple[str, int]:
        """ "With a *rating* of": the noun, and where its article starts."""
        links = self.language.links
        i = start - 1 - (links.get(self.form(start - 1)) == "of")
        first = i - any(map(is_article, split_words(f"{self.form(i - 1)} x", self.language)))
        if self.is_content(i) and links.get(self.form(first - 1)) == "with":
            key = lexeme(self.form(i), self.language).key
            if Pos.THING not in lexeme(key, self.language).tags or key in self.quantities.attributes:
                return key, first
        return "", start

    def tie(self, end: int) -> tuple[str, int]:
        """The words that lead from a noun to the range: "for", "that costs", "which is priced at"."""
        tie = "verbs" if self.form(end) in self.language.negating_helpers else ""
        while (found := self.quantities.ties.ending(self.forms, end))[0] and found[1] >= self.done and tie != "verbs":
            tie, end = found
        return ("relative", end - 1) if tie == "verbs" and self.says("relatives", end - 1) else (tie, end)


def _limits(kind: str, low: float, high: float) -> tuple[float, float]:
    return {
        "below": (-inf, nextafter(high, -inf)),
        "at_most": (-inf, high),
        "above": (nextafter(low, inf), inf),
        "at_least": (low, inf),
        "about": (low * (1 - _ABOUT), high * (1 + _ABOUT)),
    }.get(kind, (low, high))
