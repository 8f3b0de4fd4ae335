"""Settle how many things each phrase means: one, "the biggest", "the lights", "both keys", "all but the red one"."""

from dataclasses import replace

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.linking.comparison.closeness import named_beyond_doubt
from spacy_disambig.linking.comparison.degrees import extreme_test
from spacy_disambig.linking.comparison.further import compare_further
from spacy_disambig.linking.comparison.nouns import as_written_test
from spacy_disambig.linking.comparison.preferences import wants_held
from spacy_disambig.linking.evidence.stacks import has_stacks
from spacy_disambig.linking.match import NOT_MEANT, Match
from spacy_disambig.linking.reading.verb_sets import narrow_by_verb
from spacy_disambig.linking.registry import Stage, constrain
from spacy_disambig.linking.retrieval.wholes import fill_everything, with_cases
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.types import OBJECT
from spacy_disambig.world.world import World

_EVERYWHERE = -1  # in place of an offset, for a holder that bears on the phrases before it too


def settle_numbers(spans: list[Span], setting: Setting) -> list[Span]:
    named = _holders_named(spans, setting.world) if setting.world.has_links and any(map(_may_be_a_set, spans)) else {}
    settled = spans[:]
    whole: int | None = None  # the last span that an exception may follow
    for i, span in enumerate(spans):
        if span.rejected:
            if whole is not None and (last := settled[whole]).phrase.clause is span.phrase.clause:
                settled[whole] = last._replace(exceptions=(*last.exceptions, span), end=max(last.end, span.end))
        elif not span.phrase.pronoun:
            span = settled[i] = _settle(span, named, setting)
            is_open = span.many or span.from_stack or span.phrase.determiner == Role.INDEFINITE
            whole = i if is_open else whole  # "any key but the red one"
    return [constrain(span, setting, Stage.COUNT) if span.many or span.exceptions else span for span in settled]


def _settle(span: Span, named: dict[str, int], setting: Setting) -> Span:
    if span.head is None and not (span.phrase.quantifier or span.phrase.comparison or span.qualifiers):
        return span
    if span.is_everything:
        if not _commands_all(span, setting):
            return span.with_table(span.table.dismissed(NOT_MEANT))
        span = fill_everything(span, setting)
    span = _settle_number(span, setting)
    if (count := span.phrase.count) is not None and (has_stacks(span.table) or _are_goods(span, count)):
        # "Two potions" are not two stacks of them.
        return span._replace(many=False, from_stack=True)
    if not span.many:
        return with_cases(span, setting)
    span = narrow_by_verb(span, setting) if span.frame and not span.phrase.entity else span
    return _narrow_set(span, frozenset(holder for holder, start in named.items() if start < span.start), setting)


def _are_goods(span: Span, count: int) -> bool:
    """A shop lists a product once, however many of it are ordered. "Two parkas" are not its only two sizes."""
    table = span.table
    if not (0 < table.size <= count and table.all(lambda row: row.is_priced)):
        return False
    is_ordered = not span.phrase.determiner and (span.role == OBJECT or not span.phrase.clause.verb)
    return table.size < count or (is_ordered and not table.any(lambda row: row.is_placed))


def _may_be_a_set(span: Span) -> bool:
    head = span.head
    return head is not None and bool(
        head.lex.plural or head.lex.role or span.phrase.quantifier or Pos.GERUND in head.lex.tags
    )


def _commands_all(span: Span, setting: Setting) -> bool:
    """ "Drop all" refers; "that's all" and "we lost everything" don't."""
    clause = span.phrase.clause
    if span.role == OBJECT and (setting.scope is not None or not clause.prose):
        return True
    return (clause.imperative and not clause.prose and span.phrase.link != "to") or bool(span.qualifiers)


def _settle_number(span: Span, setting: Setting) -> Span:
    phrase, is_plural = span.phrase, span.is_plural
    if span.qualifiers:
        span = span._replace(qualifiers=tuple([_settle_number(inner, setting) for inner in span.qualifiers]))
    if phrase.one_of:
        phrase = replace(phrase, count=None)
    if phrase.quantifier == Role.BOTH and not is_plural and span.words:
        phrase = replace(phrase, quantifier="")  # "both the lamp and the key"
    many = bool(phrase.quantifier) or (is_plural and not _is_plural_name(span)) or _is_collective(span)
    if many or phrase is not span.phrase:
        span = span._replace(phrase=phrase, many=many)
    span = constrain(span, setting, Stage.NAME)
    if phrase.comparison is None or not span.table:
        return span
    word, lowers = phrase.comparison
    note = (
        Match.with_matched
        if extreme_test(span.table, word.lex.root, lowers, setting.language)
        else Match.with_unrecorded
    )
    return compare_further(constrain(span, setting, Stage.DEGREE), setting, lambda row: note(row.match, word.text))


def _is_collective(span: Span) -> bool:
    """ "The lighting" and "the seating" are all the lights and seats."""
    head = span.head
    if head is None or Pos.GERUND not in head.lex.tags or span.table.size < 2:
        return False
    return span.table.all(lambda row: head.lex.root in row.profile.heads)


def _is_plural_name(span: Span) -> bool:
    assert span.head is not None
    named = span.table.where(as_written_test(span.table, span.head))
    # Where several things are each called both "tool" and "tools", the plural is no name of any one.
    return bool(named) and not (named.size > 1 and named.all(_is_also_singular))


def _is_also_singular(row: Row) -> bool:
    name = row.match.name
    return name is not None and any(not other.plural for other in row.profile.names.get(name.head, ()))


def _narrow_set(span: Span, holders: frozenset[str], setting: Setting) -> Span:
    """Say where a plural is likely to be, and whether its members are left in doubt."""
    phrase, table, count = span.phrase, span.table, span.phrase.number
    here = frozenset([setting.location] if setting.location else ())
    within, is_uncertain = [], span.uncertain_set
    if not span.qualifiers:
        is_bare = not (phrase.quantifier or any(match.matched for match in table.matches))
        is_fetched = wants_held(span, setting) is False  # "take all the keys"
        is_near = is_bare or is_fetched or (count is not None and table.size > count)
        within = [holders, here | setting.bearer if here else here] if is_near else [holders]
    for inner in span.qualifiers:
        if not inner.many and len({frozenset(rows) for rows in inner.holds.values()}) > 1:
            # "The lamps in the tower", with two towers: the one that they are in, or else a question.
            is_here = not inner.holds.keys().isdisjoint(setting.world.rows_of(here))
            within, is_uncertain = [here] if is_here else within, is_uncertain or not is_here
    span = constrain(span._replace(within=tuple(filter(None, within))), setting, Stage.SET)
    most = 1 if phrase.is_share and span.verb else count  # "drop some of the keys" does not say which
    return span._replace(uncertain_set=is_uncertain or (most is not None and span.table.size > most))


def _holders_named(spans: list[Span], world: World) -> dict[str, int]:
    """The places and owners that the turn names beyond doubt, each with the offset from which it bears on a plural."""
    found: dict[str, int] = {}
    for span in spans:
        phrase = span.phrase
        if phrase.link not in ("except", "not", "to") and (row := named_beyond_doubt(span.table)):
            if row.is_owner or (phrase.link == "in" and phrase.clause.asks_which):  # "which lamps are lit in the hall?"
                found[row.id] = _EVERYWHERE
            found.setdefault(row.id, span.start)
        if phrase.link == "and":  # "the lamps and benches in the hall"
            found.update((world.ids[holder], _EVERYWHERE) for inner in span.qualifiers for holder in inner.holds)
    return found
