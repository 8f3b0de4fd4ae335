"""Evidence about the antecedent of a pronoun in the third person."""

import math
from collections.abc import Callable
from typing import Any

from spacy_disambig.dialogue.pronouns import PERSONAL, REACH_IN_PROSE, Agreeing, reaches_all
from spacy_disambig.lang.flags import Role
from spacy_disambig.linking.history import Antecedent
from spacy_disambig.linking.registry import Kind, feature
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Column, Table

_STORY_MOVES_ON, _TALK_MOVES_ON = 0.55, 0.8  # how far an antecedent with no recorded pronoun counts as overtaken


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
    if span.phrase.pronoun not in PERSONAL or reaches_all(span, situation):
        return None
    now = situation.history.time
    return _by_antecedent(table, lambda found: (gap := now - found.time) > REACH_IN_PROSE and (math.log(gap), gap))


def _is_overtaken(antecedent: Antecedent, span: Span, situation: Situation) -> bool:
    """Something that the pronoun could mean, but that has no id, has come up since."""
    phrase, since = span.phrase, situation.history.unlinked.get(span.phrase.pronoun, -1)
    # With a scope, the caller has said what can be meant; other nouns are mostly its address or its price.
    is_object = phrase.clause.imperative and span.head is not None and span.head.lex.role != Role.THEIR
    if situation.is_scoped and not is_object:
        return False
    # "He" and "she" keep to the few people about. The others could be anything.
    is_anything = situation.is_open_ended and phrase.pronoun not in PERSONAL and not span.many
    return is_anything or since > antecedent.time or (since == antecedent.time and not antecedent.focus)


def _is_among_people(span: Span, situation: Situation) -> bool:
    """Among people who talk to each other, another noun is often another word for the same person."""
    return span.phrase.pronoun in PERSONAL and bool(situation.history.voices)


@feature("something that is not in the world came up since", Kind.PRONOUN, doubts=True)
def moved_on(table: Table, span: Span, situation: Situation) -> Column[bool] | None:
    if not _is_among_people(span, situation):
        return None
    return _by_antecedent(table, lambda found: _is_overtaken(found, span, situation))


def _how_overtaken(strength: float, is_sure: bool) -> str:
    return "something that is not in the world came up since" if is_sure else "the talk may have moved on to another"


@feature(_how_overtaken, Kind.PRONOUN, doubts=True)
def overtaken(table: Table, span: Span, situation: Situation) -> Column[tuple[float, bool]] | None:
    if _is_among_people(span, situation):
        return None
    history = situation.history

    def measure(origin: object) -> tuple[float, bool] | None:
        if not isinstance(origin, Agreeing) or origin.antecedent is None:
            return None
        if _is_overtaken(origin.antecedent, span, situation):
            return 1, True
        if not origin.doubt or history.voices or situation.is_scoped:
            return None
        if situation.is_open_ended and origin.antecedent.time < history.time:
            return _TALK_MOVES_ON, False
        return (_STORY_MOVES_ON, False) if span.phrase.clause.prose else None

    return table.column(lambda row: measure(row.match.origin))
