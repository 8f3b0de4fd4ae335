"""Constraints that pick among those that fit: the closest name, "the biggest", "the lamps", "all but the red one"."""

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.linking.comparison.closeness import closeness_test, closest, has_noun
from spacy_disambig.linking.comparison.degrees import extreme_test
from spacy_disambig.linking.comparison.nouns import as_written_test
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.comparison.words import compare_words, is_surely_not
from spacy_disambig.linking.match import Code, HeadMatch, Match
from spacy_disambig.linking.registry import Stage, constraint
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Mask, Table
from spacy_disambig.world.reach import Link

_LESS_CLOSE = Code("less_close", "another is called more nearly that", is_near_miss=False)
_NOT_THE_MOST = Code("not_the_most", 'another is more "{}"', is_near_miss=False)
_UNRECORDED = Code("unrecorded", '"{}" is not on record')
_ELSEWHERE = Code("elsewhere", "is not where the others are", is_near_miss=False)
_TOO_FEW = Code("too_few", "there are fewer than {}")
_EXCEPTED = Code("excepted", "an exception leaves it out, or may")


@constraint(Stage.NAME)
def less_close(table: Table, span: Span, setting: Setting) -> Mask | None:
    """ "The chapel" is not the chapel bell, and "Customers" is not Customer."""
    if span.head is None or span.many or not span.is_plural:
        if closest(table, span.many) is table:
            return None
        is_closest = closeness_test(table, span.many)
        return table.mask(lambda row: not is_closest(row.match), _LESS_CLOSE)
    is_as_written = as_written_test(table, span.head)
    is_closest = closeness_test(table.where(is_as_written))
    return table.mask(lambda row: not (is_as_written(row) and is_closest(row.match)), _LESS_CLOSE)


@constraint(Stage.DEGREE)
def not_the_most(table: Table, span: Span, setting: Setting) -> Mask | None:
    if span.phrase.comparison is None:
        return None
    word, lowers = span.phrase.comparison
    is_extreme = extreme_test(table, word.lex.root, lowers, setting.language)
    return is_extreme and table.mask(lambda row: not is_extreme(row), _NOT_THE_MOST.about(word.lex.root))


@constraint(Stage.SET)
def unrecorded_in_set(table: Table, span: Span, setting: Setting) -> Mask | None:
    """A word that is not on record never widens into a set: "the attic casks" is not all the casks."""
    if table.only:
        return None
    return table.column(lambda row: _UNRECORDED.about(" ".join(words)) if (words := row.match.doubted) else None)


@constraint(Stage.SET)
def elsewhere(table: Table, span: Span, setting: Setting) -> Mask | None:
    """A plural means those of the owners and places that the turn names; a bare one means those that are here."""
    holders = next((holders for holders in span.within if _any_within(table, holders)), None)
    return None if holders is None else table.mask(lambda row: not row.leads_to(Link.HOLDERS, holders), _ELSEWHERE)


def _any_within(table: Table, holders: frozenset[str]) -> bool:
    return table.any(lambda row: row.leads_to(Link.HOLDERS, holders))


@constraint(Stage.COUNT)
def too_few(table: Table, span: Span, setting: Setting) -> Mask | None:
    phrase, count = span.phrase, span.phrase.number
    if not span.many or count is None or table.size >= count:
        return None
    is_a_kind = table.only and not (phrase.quantifier or phrase.determiner == Role.DEFINITE)  # "5 arrows"
    return None if is_a_kind else table.mask(lambda row: True, _TOO_FEW.about(str(count)))


@constraint(Stage.COUNT)
def excepted(table: Table, span: Span, setting: Setting) -> Mask | None:
    """Whatever an exception could mean. One that is not understood leaves the whole set in doubt."""
    if not span.exceptions:
        return None
    excluded = frozenset[int]().union(*(_covered(exception, table, setting) for exception in span.exceptions))
    return table.mask(lambda row: row.is_among(excluded), _EXCEPTED)


def _is_all_true(match: Match) -> bool:
    return bool(match.matched) and not (match.unexplained or match.conflict)


def _covered(exception: Span, table: Table, setting: Setting) -> frozenset[int]:
    """ "All the lamps except in the mill" leaves out what is in the place, not the place."""
    places = closest(exception.table).where(lambda row: row.match.head <= HeadMatch.NOUN).ids()
    if inside := table.where(lambda row: row.leads_to(Link.HOLDERS, places)):
        return inside.indexes()
    members = table.indexes()
    if named := exception.table.where(lambda row: row.is_among(members)):
        return closest(named, many=any(word.lex.plural for word in exception.words)).indexes()
    said = Said(exception.phrase.words, setting.world)  # "a book, but not a paperback"
    if said.words and table.any(lambda row: _is_all_true(compare_words(row, said))):
        return table.where(lambda row: not is_surely_not(row, said)).indexes()
    is_described = exception.phrase.proform and all(word.lex.tags[:1] == Pos.ADJECTIVE for word in exception.words)
    return frozenset() if exception.is_missing or has_noun(exception.table) or is_described else members
