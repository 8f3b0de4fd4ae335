"""Read a turn with no grammar. A name stands for its entities, and a place in the same sentence narrows a shared one.

Whatever only a grammar could settle becomes a question.
"""

from bisect import bisect_left
from itertools import groupby, pairwise
from operator import attrgetter

from spacy_disambig.lang.spelling import fold
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.closeness import best_head, closest, explains_all
from spacy_disambig.linking.comparison.further import hold_against
from spacy_disambig.linking.comparison.relations import IS_IN
from spacy_disambig.linking.match import NOT_TRUE, HeadMatch, Match
from spacy_disambig.linking.reading.holders import relate
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.registry import Stage, constrain
from spacy_disambig.linking.retrieval.lookup import look_up
from spacy_disambig.linking.retrieval.wholes import with_cases
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.phrase import Phrase

_SHARED = ("ambiguous_alias", "partial_name")  # tiers
_REACH = 4  # spans or words on each side that may bear on one


def read_names(chunked: Chunked, setting: Setting) -> list[Span]:
    read: list[Span] = []
    for _, phrases in groupby(chunked.phrases, lambda phrase: phrase.clause.sentence):
        spans = [span for phrase in phrases if (span := _read(phrase, setting)).names_something]
        spans = _narrow_by_places(spans, chunked.text, setting)
        read += [with_cases(span, setting) for i, span in enumerate(spans) if not _repeats(span, _around(spans, i))]
    return read


def _read(phrase: Phrase, setting: Setting) -> Span:
    if phrase.chosen:
        return constrain(read_phrase(phrase, setting)[-1], setting, Stage.NAME)
    span = _find(phrase.words, phrase, setting)
    if not span.names_something:  # a neighbour only happens to be a word of the world's
        parts = (_find(part, phrase, setting) for part in (phrase.words[1:], phrase.words[:-1]) if part)
        span = next((part for part in parts if explains_all(part.table)), span)
    span = _with_number(constrain(span, setting, Stage.NAME), setting)
    if not span.table:
        return span
    # An adjective on its own names nothing.
    table = span.table.where(
        lambda row: row.match.head <= HeadMatch.NOUN or any(word.key in row.profile.name_words for word in span.words)
    )
    if best_head(table) > HeadMatch.NAME and (said_in_full := _said_in_full(table, span, setting)):
        table = said_in_full
        if not table.any(lambda row: row.profile.person):
            return span.with_table(table)
    return span.with_table(table.compared(lambda row: _asked(row.match) if _is_doubtful(row, span) else row.match))


def _find(words: list[Word], phrase: Phrase, setting: Setting) -> Span:
    """Any of the words may be the noun."""
    spans = (
        Span(phrase, words[0].start, words[-1].end, words, head, look_up(words, head, setting))
        for head in reversed(words)
    )
    return min(spans, key=lambda span: (not explains_all(span.table), best_head(span.table), not span.table))


def _said_in_full(table: Table, span: Span, setting: Setting) -> Table:
    """Those whose name has all its words close by: "the fan in the attic", for "Fan Attic"."""
    words, stop_words = span.phrase.clause.words, setting.language.stop_words
    i = bisect_left(words, span.start, key=attrgetter("start"))
    said = {word.key for word in words[max(i - _REACH, 0) : i + len(span.words) + _REACH]}

    def is_said(row: Row) -> bool:
        wanted = row.profile.label_words - stop_words
        return len(wanted) > 1 and wanted <= said and not row.match.unexplained

    return table.where(is_said)


def _with_number(span: Span, setting: Setting) -> Span:
    """ "Pump 3" is neither Pump 1 nor Pump 2."""
    words = span.phrase.clause.words
    i = bisect_left(words, span.end, key=attrgetter("start"))
    if i == len(words) or words[i].lex.number is None or any(word.lex.number is not None for word in span.words):
        return span
    number = words[i]

    def fits(row: Row) -> bool:
        return number.key in row.profile.name_words or not any(map(str.isdigit, row.profile.label_words))

    return hold_against(span, setting, fits, NOT_TRUE.about(number.text))


def _is_doubtful(row: Row, span: Span) -> bool:
    language, profile, first = row.world.language, row.profile, span.words[0]
    if profile.person and any(_is_inflected(word) and word.key in profile.heads for word in span.words):
        return profile.proper  # with another ending it may be another person's name
    if len(span.words) > 1:
        return bool(row.match.unexplained)
    if first.key in language.stop_words:
        return not first.marked_as_name
    is_its_noun = first.key in profile.kinds - language.generic_types or (profile.person and first.key in profile.heads)
    return not (row.match.head == HeadMatch.NAME or is_its_noun)


def _is_inflected(word: Word) -> bool:
    return word.lex.number is None and fold(word.text) != word.lex.form


def _asked(match: Match) -> Match:
    return match._replace(needs_asking=True)


def _narrow_by_places(spans: list[Span], text: str, setting: Setting) -> list[Span]:
    spans = spans[:]
    places = [i for i, span in enumerate(spans) if span.table.any(_is_place)]
    things = [i for i, span in enumerate(spans) if span.table and not span.table.any(_is_place)]
    for thing, its_places in _pair(things, places).items():
        spans[thing] = _narrow(spans[thing], [spans[i] for i in its_places], text, setting)
    for i in places if things else ():  # a thing may be named after its place
        spans[i] = spans[i].with_table(spans[i].table.where(_is_place))
    return spans


def _pair(things: list[int], places: list[int]) -> dict[int, list[int]]:
    """The places that each thing may be in. Where they take turns, each has its own, whichever of them comes first."""
    if len(things) == len(places) and all(b - a == 2 for a, b in (*pairwise(things), *pairwise(places))):
        return {thing: [place] for thing, place in zip(things, places, strict=True)}
    nearby = {i: places[bisect_left(places, i - _REACH) : bisect_left(places, i + _REACH + 1)] for i in things}
    return {thing: its_places for thing, its_places in nearby.items() if its_places}


def _narrow(span: Span, places: list[Span], text: str, setting: Setting) -> Span:
    # Places within one another, a room and its floor, narrow in turn. Of places apart, any may be meant.
    narrowed, found = span, [place for place in places if relate(span, [place], IS_IN, text, setting)]
    for place in found:
        if not (related := relate(narrowed, [place], IS_IN, text, setting)):
            either = relate(span, found, IS_IN, text, setting) or [span]
            return either[0].with_table(either[0].table.amended(_asked))
        narrowed = related[0]
    if found:
        return narrowed

    # None of them is there. The place may be where it is to go, or another thing may be meant.
    def doubted(row: Row) -> Match:
        is_own_name = span.table.only and row.match.tier not in _SHARED
        return row.match if is_own_name or (span.table.only and not row.is_placed) else _asked(row.match)

    return span.with_table(span.table.compared(doubted))


def _is_place(row: Row) -> bool:
    return row.is_place and not row.match.needs_asking


def _around(spans: list[Span], i: int) -> list[Span]:
    return spans[max(i - _REACH, 0) : i] + spans[i + 1 : i + _REACH + 1]


def _is_same_doubt(span: Span, other: Span) -> bool:
    is_alike = other.start < span.start and other.table.size == span.table.size > 1
    return is_alike and other.table.indexes() == span.table.indexes()


def _repeats(span: Span, others: list[Span]) -> bool:
    """A shared noun only says what a named thing is: "the printer Gutenberg"."""
    if not span.table or not all(match.tier in _SHARED for match in span.table.matches):
        return False
    if _is_inflected(span.words[0]) and any(_is_same_doubt(span, other) for other in others):
        return True  # it may be the verb that goes with that noun
    named = [row.index for other in others if (row := closest(other.table).only) and row.match.tier not in _SHARED]
    return bool(named) and span.table.any(lambda row: row.is_among(named))
