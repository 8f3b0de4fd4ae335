"""Let a range narrow the phrase beside it: "the kettle under $300", "the $749 vacuum".

The turn is read with the range left out, so it narrows a span however that was found. A range that narrows nothing is
put back, and its words are read as any others: "the key under 2 books", "keep the oven below 200".
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, islice
from operator import attrgetter

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import is_mark
from spacy_disambig.linking.comparison.further import compare_further
from spacy_disambig.linking.comparison.ranges import attributes_meant, range_test, with_verdict
from spacy_disambig.linking.comparison.relations import RELATIONS
from spacy_disambig.linking.retrieval.lookup import in_scope
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.offsets import covering
from spacy_disambig.mentions.phrase import DEEPEST_NESTING
from spacy_disambig.mentions.ranges import Range, find_ranges, without_ranges
from spacy_disambig.world.keys import ATTRIBUTE, MEASURE

Reading = tuple[Chunked, list[Span]]

_MOST_IN_CLAUSE = 32  # ranges; any more are read as plain words
_NEAR = 12  # spans
_FURTHEST = 200  # characters between a range and its span


def read_with_ranges(chunked: Chunked, setting: Setting, read: Callable[[Chunked, Setting], Reading]) -> Reading:
    """As `read(chunked, setting)`, with each range held against the span that it is about."""
    plain, vocabulary = read(chunked, setting), setting.world.vocabulary
    if not (vocabulary.measures or vocabulary.attributes) or not (ranges := find_ranges(chunked, setting.language)):
        return plain
    ranges = _first_of_each_clause(ranges, chunked)
    if chunked.hints.given:
        is_given = covering(chunked.hints.given)
        ranges = [said for said in ranges if not any(map(is_given, range(said.start, said.end)))]
    ranges = [said for said in ranges if not _is_part_of_a_name(said, plain[1])]
    while ranges:
        rest, spans = read(without_ranges(chunked, ranges, setting.world), setting)
        rest = replace(rest, text=chunked.text)
        used = []
        for said in ranges:
            if narrowed := _narrow(said, rest, spans, setting):
                for i, span in narrowed.items():
                    spans[i] = span
                used.append(said)
        if used == ranges:
            return rest, spans
        ranges = used
    return plain


def _first_of_each_clause(ranges: list[Range], chunked: Chunked) -> list[Range]:
    """Each range costs as much as its clause is long."""
    if len(ranges) <= _MOST_IN_CLAUSE:
        return ranges
    starts = [clause.words[0].start for clause in chunked.clauses]
    by_clause = groupby(ranges, lambda said: bisect_right(starts, said.start))
    return [said for _, own in by_clause for said in islice(own, _MOST_IN_CLAUSE)]


def _around(said: Range, spans: list[Span]) -> range:
    """The positions of the spans that are near enough to matter."""
    at = bisect_right(spans, said.start, key=attrgetter("start"))
    return range(max(at - _NEAR, 0), min(at + _NEAR, len(spans)))


def _is_part_of_a_name(said: Range, spans: list[Span]) -> bool:
    """ "The Under 12 Football", "the $25 gift card"; and "the 2 kg flour", where the words fit as they are."""
    text = said.text.casefold()
    for span in map(spans.__getitem__, _around(said, spans)):
        keys = [word.key for word in span.words if said.start <= word.start < said.end]
        if not keys:
            continue
        is_label = said.is_exact and said.unit is not None and said.unit.factor
        if is_label and len(keys) < len(span.words) and any(not match.unexplained for match in span.table.matches):
            return True

        def has_it(row: Row, key: str = keys[0]) -> bool:
            return key in row.profile.name_words and text in row.entity.label.casefold()

        is_in_name = any(match.whole and match.name and match.name.length > 1 for match in span.table.matches)
        if is_in_name or span.table.any(has_it):
            return True
    return False


def _narrow(said: Range, chunked: Chunked, spans: list[Span], setting: Setting) -> dict[int, Span]:
    """The spans that it changes, by their positions."""
    for i in _hosts(said, chunked, spans, setting):
        if (span := _held(said, spans[i], setting)) is None:
            continue
        narrowed = {i: span._replace(start=min(span.start, said.start), end=max(span.end, said.end))}
        # "The kettles and toasters under $50", "the red or blue kettle under $50".
        while i and (phrase := spans[i].phrase).link == "and" and phrase.attaches and not phrase.determiner:
            i -= 1
            if said.start < phrase.end or (other := _held(said, spans[i], setting)) is None:
                break
            narrowed[i] = other._replace(attributes=spans[i].attributes)
        return narrowed
    return {}


def _hosts(said: Range, chunked: Chunked, spans: list[Span], setting: Setting) -> Iterator[int]:
    """The spans that it may be about, the likeliest first."""
    text, language = chunked.text, setting.language
    near = [(i, spans[i]) for i in _around(said, spans)]
    near = [(i, span) for i, span in near if span.start - _FURTHEST < said.end and said.start < span.end + _FURTHEST]
    for i, span in near:
        noun = span.head or (span.words[0] if span.words else None)
        opens = said.end <= span.start and text[said.end : span.start].isspace() and not span.phrase.determiner
        is_first = opens and not any(o.end <= said.start and not text[o.end : said.start].strip() for _, o in near)
        if noun and (span.start < said.start < span.end or (is_first and not said.tie)):
            if said.end <= noun.start or said.unit:  # "the $749 vacuum", but not "the sluice over 2 gate"
                yield from [i] if not said.is_bare else ()
            return
    before = [i for i, span in near if span.phrase.end <= said.start and not span.phrase.pronoun]
    if not before:
        return
    i = before[-1]
    # It may follow another range: "over $20 and under $100".
    gap = text[max(spans[i].phrase.end, min(spans[i].end, said.start)) : said.start].strip(" ,(").lower()
    if gap and not (spans[i].end > spans[i].phrase.end and language.roles.get(gap) in (Role.AND, Role.BUT)):
        return
    clause = spans[i].phrase.clause
    if said.tie != "relative":
        words = [word for word in clause.words if not is_mark(word) and word.lex.role != Role.FILLER]
        is_last = words[-1].start < said.start
        # "Is the kettle under $50?" and "the kettle costs $50" pick none out. "Which kettle costs $50?" does.
        is_asked = is_last and words[0].lex.role == Role.BE and spans[i].phrase.determiner != Role.INDEFINITE
        is_stated = said.tie == "verbs" and words[0].lex.form not in language.selecting
        if is_asked or is_stated or (is_last and clause.verb in language.quantities.words["setting"]):
            return
    for j in range(i, max(i - DEEPEST_NESTING, -1), -1):  # "the kettle in the window under $50"
        yield j
        if not (spans[j].phrase.attaches and spans[j].phrase.link in RELATIONS):
            return


def _held(said: Range, span: Span, setting: Setting) -> Span | None:
    if span.phrase.entity or span.phrase.pronoun:
        return None
    if span.open and not (span.table or span.phrase.other or said.is_bare):  # "the one under $50"
        names = attributes_meant(said, setting.world)
        having = Table.having(setting.world, [kind + name for name in names for kind in (MEASURE, ATTRIBUTE)])
        span = span._replace(table=in_scope(having, setting), open=False, vague_noun=None)
    if (test := range_test(said, span.table.nearest, setting.world)) is None:
        return None
    held = compare_further(span, setting, lambda row: with_verdict(row.match, test(row), said))
    # It may be what was paid or what is wanted: "the kettle for $30", "I want the fridge under 5".
    is_loose = said.is_exact and said.tie != "relative" and said.start >= span.end
    if span.table and not held.table and (is_loose or (said.is_bare and span.table.size == 1)):
        return None
    return held._replace(attributes=(*span.attributes, (said.start, said.end)))
