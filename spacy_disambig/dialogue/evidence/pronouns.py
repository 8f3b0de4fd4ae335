"""Evidence about the antecedent of a pronoun in the third person."""

import math
from collections.abc import Callable
from typing import Any

from spacy_disambig.dialogue.outsiders import PERSONAL
from spacy_disambig.dialogue.picking import FromList
from spacy_disambig.dialogue.pronouns import Agreeing
from spacy_disambig.dialogue.teaching import Taught
from spacy_disambig.linking.history import Antecedent
from spacy_disambig.linking.match import Term
from spacy_disambig.linking.registry import Kind, feature
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Column, Table
from spacy_disambig.linking.weights import preset

_OUTSIDER = 'it may stand for "{}", which is not in the world'
_DOUBTS = {"overtaken": _OUTSIDER, "moved_on": _OUTSIDER, "empty_pronoun": "it may stand for nothing that was named"}
_REASONS = {"antecedent": "how well it suits as what is referred back to"} | _DOUBTS
# The network's odds take the place of these.
OBSERVED = frozenset(
    {"pronoun", "focus", "scoped", "person", "same_pronoun", "listening", "disagrees", "only_present", "distance"}
    | {"topic", "linked", "same_place", "near", "here"}
)
_SURE = 1.4  # log-odds; a smaller doubt gets no reason of its own


def _by_antecedent(table: Table, measure: Callable[[Antecedent], Any]) -> Column[Any]:
    return table.column(
        lambda row: (
            isinstance(origin := row.match.origin, Agreeing) and origin.antecedent and measure(origin.antecedent)
        )
    )


@feature("what the talk was last about", Kind.PRONOUN)
def focus(table: Table, span: Span, situation: Situation) -> Column[bool]:
    return _by_antecedent(table, lambda found: found.focus and found.time == situation.history.antecedents[-1].time)


@feature("is in the scope", Kind.PRONOUN)
def scoped(table: Table, span: Span, situation: Situation) -> Column[bool] | None:
    return _by_antecedent(table, bool) if situation.is_scoped else None


@feature("is a person", Kind.PRONOUN)
def person(table: Table, span: Span, situation: Situation) -> Column[bool] | None:
    return _by_antecedent(table, bool) if span.phrase.pronoun in PERSONAL else None


@feature('was last called "{}"', Kind.PRONOUN)
def same_pronoun(table: Table, span: Span, situation: Situation) -> Column[tuple[float, str]] | None:
    if (kind := span.phrase.pronoun) not in PERSONAL:
        return None
    return _by_antecedent(table, lambda found: found.way in PERSONAL and (1 if found.way == kind else -1, found.way))


@feature("is probably the one spoken to", Kind.PRONOUN)
def listening(table: Table, span: Span, situation: Situation) -> Column[bool] | None:
    if span.phrase.pronoun not in PERSONAL:
        return None
    listener = [situation.addressee or ""]
    return table.column(lambda row: isinstance(row.match.origin, Agreeing) and row.has_id_among(listener))


@feature("its own pronoun is not on record", Kind.PRONOUN)
def disagrees(table: Table, span: Span, situation: Situation) -> Column[float]:
    return table.column(lambda row: isinstance(origin := row.match.origin, Agreeing) and origin.doubt)


@feature("is present, but has not been mentioned", Kind.PRONOUN, doubts=True)
def only_present(table: Table, span: Span, situation: Situation) -> Column[bool]:
    return table.column(lambda row: isinstance(origin := row.match.origin, Agreeing) and origin.antecedent is None)


@feature("was mentioned {} sentences ago", Kind.PRONOUN)
def distance(table: Table, span: Span, situation: Situation) -> Column[tuple[float, int]] | None:
    if span.phrase.pronoun not in PERSONAL:
        return None
    now = situation.history.time
    return _by_antecedent(table, lambda found: (gap := now - found.time) > 1 and (math.log(gap), gap))


@feature("is picked from what was just listed", Kind.PRONOUN, weight=4.0)
def picked(table: Table, span: Span, situation: Situation) -> Column[bool]:
    return table.column(lambda row: isinstance(row.match.origin, FromList))


@feature('was said to be a "{}"', Kind.PRONOUN, weight=2.5)
def taught_noun(table: Table, span: Span, situation: Situation) -> Column[tuple[float, str]]:
    return table.column(lambda row: (1, origin.noun) if isinstance(origin := row.match.origin, Taught) else None)


@feature("most of the talk is about other things", Kind.PRONOUN, doubts=True, reads_terms=True, weight=-1.0)
def loose_talk(table: Table, span: Span, situation: Situation) -> Column[bool] | None:
    """The network has met little unscripted talk, so this counts on top of its odds."""
    if not situation.is_open_ended or situation.history.voices:
        return None
    return table.column(lambda row: isinstance(row.match.origin, Agreeing))


@feature("", Kind.PRONOUN, doubts=_DOUBTS.keys(), levels=_REASONS, reads_terms=True, weight=1.0)
def antecedent(table: Table, span: Span, situation: Situation) -> Column[list[Term]] | None:
    """At the default weights, the terms add up to the network's odds. Other evidence only shifts the order."""
    rows = table.first(table.size) if all(isinstance(match.origin, Agreeing) for match in table.matches) else []
    found = [(row, origin) for row in rows if isinstance(origin := row.match.origin, Agreeing)]
    if not found:
        return None
    weights, first = preset(), found[0][1]
    observed = {row.index: sum(weights.weigh([term for term in row.terms if term.feature in OBSERVED])) for row in rows}
    odds = [math.exp(origin.score) for _, origin in found]
    shifted = [math.exp(origin.score + sum(weights.weigh(row.terms)) - observed[row.index]) for row, origin in found]
    # The ranker gives "none of these" the log of the table's size. The members of a set each have the odds of all.
    lift = math.log(sum(odds) / sum(shifted)) + (0 if span.many or span.from_stack else math.log(len(rows)))
    is_sure = math.log(max(odds) if span.many else sum(odds)) - first.elsewhere >= _SURE
    level = "empty_pronoun" if not first.outsider else "moved_on" if situation.history.voices else "overtaken"
    doubts = [] if is_sure else [Term(level, -first.elsewhere / weights[level], (first.outsider,))]
    lift -= first.elsewhere * is_sure
    scores = {row.index: origin.score + lift - observed[row.index] for row, origin in found}
    return table.column(lambda row: [Term("antecedent", round(scores[row.index], 6)), *doubts])
