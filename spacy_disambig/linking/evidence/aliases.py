"""Evidence from the aliases that training has learned."""

import math

from spacy_disambig.linking.match import Term
from spacy_disambig.linking.registry import Kind, feature
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Column, Table
from spacy_disambig.world.learned import LearnedAlias, odds_of

LEARNED = "learned_alias"
_LEAST = 0.1  # so that a reason always says where the candidate came from


@feature('learned alias "{}"', Kind.PHRASE, weight=1.0)
def learned_alias(table: Table, span: Span, situation: Situation) -> Column[Term] | None:
    """Its strength is the log-odds that its labels give it."""
    if not (span.phrase.chosen and span.phrase.chosen.learned):
        return None
    as_name = span.head is not None and span.head.marked_as_name

    def measure(row: Row) -> Term | None:
        if not isinstance(alias := row.match.origin, LearnedAlias):
            return None
        is_narrowed = bool(row.match.matched or span.phrase.quantifier) and not row.match.unrecorded
        odds = odds_of(alias, is_narrowed, as_name)
        return Term(LEARNED, max(math.log(odds), _LEAST), (alias.text,))

    return table.column(measure)


@feature("its learned alias may be ordinary words here", Kind.PHRASE, doubts=True, weight=-2.0)
def learned_in_passing(table: Table, span: Span, situation: Situation) -> Column[int] | None:
    """An everyday alias in talk that is mostly of other things, or with words that are not true of the entity."""
    if not (span.phrase.chosen and span.phrase.chosen.learned):
        return None
    is_astray = span.phrase.clause.prose and situation.is_open_ended

    def measure(row: Row) -> int:
        is_everyday = isinstance(alias := row.match.origin, LearnedAlias) and alias.everyday
        return is_astray + bool(row.match.unrecorded) if is_everyday else 0

    return table.column(measure)
