"""Hold a place or an owner against a span's candidates: "the key *in the box*", "*Elena's* hat"."""

from typing import NamedTuple

from spacy_disambig.lang.flags import Role
from spacy_disambig.linking.comparison.closeness import closest
from spacy_disambig.linking.comparison.degrees import extreme_test
from spacy_disambig.linking.comparison.further import hold_against
from spacy_disambig.linking.comparison.relations import IS_OWNED_BY, RELATIONS, is_recorded
from spacy_disambig.linking.match import NOT_TRUE, OUT_OF_SCOPE, Code, HeadMatch
from spacy_disambig.linking.retrieval.lookup import look_up, look_up_id
from spacy_disambig.linking.retrieval.nounless import everything_inside
from spacy_disambig.linking.retrieval.relatives import is_relative, join_belongings
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.joins import Holds, Relation, join
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table

_HOLDS_NONE = Code("holds_none", "has none of them", is_near_miss=False)


class Holders(NamedTuple):
    """The places or owners that a phrase may mean."""

    table: Table
    labels: list[str]  # a free label for "here"

    def __bool__(self) -> bool:
        return bool(self.table or self.labels)


def holders_named(inner: Span, setting: Setting) -> Holders:
    head, phrase = inner.head, inner.phrase
    if head is not None and head.lex.role == Role.HERE:
        return Holders(inner.table, [setting.location] if setting.location and not inner.table else [])
    table = inner.table.where(lambda row: not (row.match.guess and row.match.needs_asking))  # that only hints
    if not table and (relatives := inner.table.misses.where(_is_relative_elsewhere)):
        table = relatives.compared(lambda row: row.match._replace(conflict=None))
    elif not table and head is not None and inner.words and setting.scope is not None and not is_relation(inner):
        anywhere = Setting(setting.world)  # a scope may leave out rooms and owners
        noun = None if phrase.proform else head
        table = look_up_id(phrase.entity, anywhere) if phrase.entity else look_up(inner.words, noun, anywhere)
    if phrase.comparison and (
        test := extreme_test(table, phrase.comparison[0].lex.root, phrase.comparison[1], setting.language)
    ):
        table = table.where(test)
    weakest = HeadMatch.NONE if phrase.proform or inner.vague_noun else HeadMatch.SECOND_NOUN  # "on the green one"
    nearest = closest(table, many=head is not None and head.lex.plural)
    return Holders(nearest.where(lambda row: row.match.head <= weakest), [])


def _is_relative_elsewhere(row: Row) -> bool:
    return is_relative(row.match) and row.match.conflict == OUT_OF_SCOPE


def is_relation(span: Span) -> bool:
    """It has been read as one, whether or not anybody has it."""
    if span.is_missing and not span.table.misses:
        return bool(span.qualifiers)
    return any(map(is_relative, span.table.nearest.matches))


def is_place(span: Span) -> bool:
    return bool(span.table) and closest(span.table).all(lambda row: row.is_place)


def relate(outer: Span, inners: list[Span], relation: Relation, text: str, setting: Setting) -> list[Span] | None:
    """The outer span and the inner ones, each narrowed by the other. None if the first is true of no candidate."""
    named = [holders_named(inner, setting) for inner in inners]
    if not named[0]:
        return None
    table = _inside_any(named, setting) if outer.open else outer.table
    holds = [join(setting.world, table, relation, *holders) for holders in named]
    if relation in (IS_OWNED_BY, RELATIONS["of"]) and setting.world.relations.exist:  # "the mayor's dog"
        for holder, rows in join_belongings(setting.world, table, named[0].table).items():
            holds[0][holder] = holds[0].get(holder, set()) | rows
    if not holds[0]:
        return None
    # "The box on the red box" is not the red box.
    apart = {holder: rows - {holder} if holder in rows else rows for holder, rows in holds[0].items()}
    holds[0] = {holder: rows for holder, rows in apart.items() if rows} or holds[0]
    related, quote = _related(holds), inners[0].quote(text)
    outer = outer._replace(table=table, open=False)
    outer = hold_against(outer, setting, lambda row: row.is_among(related), NOT_TRUE.about(quote), quote)
    return [outer, *(_as_holder(*each, setting) for each in zip(inners, named, holds, strict=True))]


def relate_not(outer: Span, inners: list[Span], relation: Relation, text: str, setting: Setting) -> list[Span] | None:
    """ "The lamps that are not in the hall"."""
    named = [holders_named(inner, setting) for inner in inners]
    related = _related([join(setting.world, outer.table, relation, *holders) for holders in named])
    if not any(named) or not (related or is_place(inners[0])):
        return None
    quote = inners[0].quote(text)
    return [hold_against(outer, setting, lambda row: not row.is_among(related), NOT_TRUE.about(quote), quote), *inners]


def keep_holding(inner: Span, holders: frozenset[int], setting: Setting) -> Span:
    """Those of a qualifier's candidates that are among these, if any is."""
    if not inner.table.any(lambda row: row.is_among(holders)):
        return inner
    return hold_against(inner, setting, lambda row: row.is_among(holders), _HOLDS_NONE)


def keep_unplaced(outer: Span, inner: Span, link: str, text: str, setting: Setting) -> Span:
    """The holder has none of them, so only an entity with no recorded place or owner can still be meant."""
    return hold_against(outer, setting, lambda row: not is_recorded(row, link), NOT_TRUE.about(inner.quote(text)))


def _inside_any(named: list[Holders], setting: Setting) -> Table:
    table = EMPTY
    for holders in named:
        table = table.plus(holders.table)
    return everything_inside(table, [label for holders in named for label in holders.labels], setting)


def _related(holds: list[Holds]) -> frozenset[int]:
    return frozenset[int]().union(*(rows for by_holder in holds for rows in by_holder.values()))


def _as_holder(inner: Span, holders: Holders, holds: Holds, setting: Setting) -> Span:
    entities = {holder: rows for holder, rows in holds.items() if holder >= 0}  # a free label's node is negative
    return keep_holding(inner._replace(table=holders.table, holds=entities, open=False), frozenset(entities), setting)
