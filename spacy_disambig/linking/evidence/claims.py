"""Weigh the claims of a reply that describes against all that is written about each option.

No clue rules an option out, since a description leaves most things unsaid. Each gives every option a value, and what
counts is an option's lead over the last; or, where the claim is denied, how far it is behind the first.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from spacy_disambig.lang.lacks import lacked
from spacy_disambig.lang.periods import read_periods
from spacy_disambig.lang.stems import likeness, stem
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.registry import Kind, Needs, feature
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Claim, Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import NOTHING, Column, Table
from spacy_disambig.world.bags import BagOfWords
from spacy_disambig.world.world import World

EXACT = ("rare_word", "period", "date_order")  # the clues that are so or not so, which strict may count

_OPENING = 15  # content words; what a description says first is what people remember
_ALIKE = 0.5
_UNDATED = 3  # years; an option with no date is as likely as one that is this far off
_MOST_WEIGHED = 1000  # options; among more, only the index says which have a word
_MOST_COMPARED = 50  # options, for the spelling of each of their words
_SHORTEST_BAG = 20  # content words; below this, lengths are as good as equal


class Clue(NamedTuple):
    values: Sequence[float]  # by option
    words: tuple[str, ...] = ()  # for its reason
    is_lack: bool = False  # the values are against those whose descriptions deny the word


class Options(NamedTuple):
    indexes: list[int]
    bags: list[BagOfWords]
    world: World


Leads = Column[tuple[float, bool, tuple[str, ...], bool]]  # the strength, whether it is denied, and the rest of a clue


def leads(table: Table, span: Span, situation: Situation, clues: Callable[[Claim, Options], Iterator[Clue]]) -> Leads:
    if not span.claims or table.size > _MOST_WEIGHED:
        return NOTHING
    world, indexes = situation.world, sorted(table.indexes())
    options = Options(indexes, [world.bags.of(world.entities[index]) for index in indexes], world)
    found = (_lead(table, indexes, clue, claim.is_denied) for claim in span.claims for clue in clues(claim, options))
    return sum(found, NOTHING)


def _lead(table: Table, indexes: list[int], clue: Clue, is_denied: bool) -> Leads:
    base = max(clue.values) if is_denied else min(clue.values)
    ahead = {index: abs(value - base) for index, value in zip(indexes, clue.values, strict=True) if value != base}
    if not ahead:
        return NOTHING
    return table.column(lambda row: (ahead[row.index], is_denied, *clue[1:]) if row.index in ahead else None)


def reason(claimed: str, denied: str) -> Callable[..., str]:
    """From a template for one that is ahead, and one for one that is behind where the claim is denied."""
    return lambda strength, is_denied, words, is_lack: (denied if is_denied else claimed).format(*words)


class _Found(NamedTuple):
    word: Word
    key: str
    rarity: float
    places: list[list[int]]  # in each option's bag
    lacks: list[bool]  # whether each denies it, where none has it


def _find_words(claim: Claim, options: Options) -> Iterator[_Found]:
    language = options.world.language
    also_lacked = lacked(claim.words, language)  # "the one about a man with no name"
    for key, word in {stem(word, language): word for word in claim.telling}.items():
        lacks = [key in bag.lacks and word.start not in also_lacked for bag in options.bags]
        places = [[] if lack else bag.places.get(key, []) for bag, lack in zip(options.bags, lacks, strict=True)]
        yield _Found(word, key, options.world.bags.rarity(key), places, lacks if any(lacks) and not any(places) else [])


def _having_word(strength: float, is_denied: bool, words: tuple[str, ...], is_lack: bool) -> str:
    if is_lack:
        whose = "its" if is_denied else "another's"
        return f'{whose} description denies "{words[0]}"'
    return f'its description {"lacks" if is_denied else "has"} "{words[0]}"'


@feature(_having_word, Kind.REPLY, Needs.RIVALS, singles_out=True)
def rare_word(table: Table, span: Span, situation: Situation) -> Leads:
    def clues(claim: Claim, options: Options) -> Iterator[Clue]:
        for word, _, rarity, places, lacks in _find_words(claim, options):
            values = [-rarity * lack for lack in lacks] or [rarity * bool(found) for found in places]
            yield Clue(values, (word.text,), bool(lacks))

    if table.size <= _MOST_WEIGHED:
        return leads(table, span, situation, clues)
    words = ((word, claim.is_denied) for claim in span.claims for word in claim.telling)
    return sum((_by_index(table, word, is_denied, situation.world) for word, is_denied in words), NOTHING)


def _by_index(table: Table, word: Word, is_denied: bool, world: World) -> Leads:
    def has_it(row: Row) -> bool:
        return word.lex.root in row.description or word.key in row.profile.name_words or row.profile.has_trait(word.key)

    if len(table.distinct(has_it)) < 2:
        return NOTHING
    value = world.bags.rarity(stem(word, world.language)), is_denied, (word.text,), False
    return table.column(lambda row: value if has_it(row) != is_denied else None)


@feature(reason('"{}" comes early or often', '"{}" is not stressed'), Kind.REPLY, Needs.RIVALS)
def stressed_word(table: Table, span: Span, situation: Situation) -> Leads:
    def clues(claim: Claim, options: Options) -> Iterator[Clue]:
        for found in _find_words(claim, options):
            yield Clue([found.rarity * _stress(places) for places in found.places], (found.word.text,))

    return leads(table, span, situation, clues)


def _stress(places: list[int]) -> float:
    return _OPENING / (_OPENING + places[0]) + math.log(len(places)) / 2 if places else 0


def _unfound(claim: Claim, options: Options) -> list[_Found]:
    return [found for found in _find_words(claim, options) if not (found.lacks or any(found.places))]


@feature(reason('has a word like "{}"', 'has no word like "{}"'), Kind.REPLY, Needs.RIVALS)
def near_spelling(table: Table, span: Span, situation: Situation) -> Leads | None:
    def clues(claim: Claim, options: Options) -> Iterator[Clue]:
        for found in _unfound(claim, options):
            yield Clue([_nearest_spelling(found.key, bag) for bag in options.bags], (found.word.text,))

    return leads(table, span, situation, clues) if table.size <= _MOST_COMPARED else None


def _nearest_spelling(key: str, bag: BagOfWords) -> float:
    best = max((likeness(key, other) for other in bag.places), default=0)
    return best if best >= _ALIKE else 0


@feature(reason("more may be true of it than is written", "more is written about it"), Kind.REPLY, Needs.RIVALS)
def untold(table: Table, span: Span, situation: Situation) -> Leads:
    def clues(claim: Claim, options: Options) -> Iterator[Clue]:
        if _unfound(claim, options):
            yield Clue([-math.log(max(bag.length, _SHORTEST_BAG)) for bag in options.bags])

    return leads(table, span, situation, clues)


@feature(reason('has "{}" next to "{}"', 'lacks "{}" next to "{}"'), Kind.REPLY, Needs.RIVALS)
def word_pair(table: Table, span: Span, situation: Situation) -> Leads:
    def clues(claim: Claim, options: Options) -> Iterator[Clue]:
        for first, second in pairwise(claim.telling):
            pair = stem(first, situation.language), stem(second, situation.language)
            yield Clue([pair in bag.pairs for bag in options.bags], (first.text, second.text))

    return leads(table, span, situation, clues)


@feature(reason('has a year in "{}"', 'has no year in "{}"'), Kind.REPLY, Needs.RIVALS, singles_out=True)
def period(table: Table, span: Span, situation: Situation) -> Leads:
    def clues(claim: Claim, options: Options) -> Iterator[Clue]:
        for word, years in read_periods(claim.words, situation.language):
            if len(years) > 1:
                yield Clue([any(year in years for year in bag.years) for bag in options.bags], (word.text,))

    return leads(table, span, situation, clues)


@feature(reason('its date suits "{}" better', 'its date suits "{}" less'), Kind.REPLY, Needs.RIVALS)
def near_date(table: Table, span: Span, situation: Situation) -> Leads:
    """People misremember dates, so one that is dated near the period is ahead of one that is dated far from it."""

    def clues(claim: Claim, options: Options) -> Iterator[Clue]:
        for word, years in read_periods(claim.words, situation.language):
            dates = (bag.year for bag in options.bags)
            gaps = (_UNDATED if date is None else max(years[0] - date, date - years[-1], 0) for date in dates)
            yield Clue([-math.log1p(gap) for gap in gaps], (word.text,))

    return leads(table, span, situation, clues)


@feature(reason('is "{}" by its date', 'is not "{}" by its date'), Kind.REPLY, Needs.RIVALS, singles_out=True)
def date_order(table: Table, span: Span, situation: Situation) -> Leads:
    language = situation.language

    def clues(claim: Claim, options: Options) -> Iterator[Clue]:
        dates = [bag.year for bag in options.bags if bag.year is not None]
        is_lowered = any(word.lex.form in language.lowering_degrees for word in claim.words)
        for word in claim.telling if len(dates) == len(options.bags) else ():
            is_later = word.lex.form in language.replies["later"]
            if is_later or word.lex.form in language.replies["earlier"]:
                extreme = max(dates) if is_later != is_lowered else min(dates)
                yield Clue([date == extreme for date in dates], (word.text,))

    return leads(table, span, situation, clues)
