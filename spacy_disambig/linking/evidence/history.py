"""Evidence from what the dialogue has mentioned, who takes part in it, and what it was told before."""

from collections.abc import Callable

from spacy_disambig.lang.flags import Role
from spacy_disambig.linking.evidence.context import RUNNER_UP
from spacy_disambig.linking.registry import Kind, Needs, feature
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Column, Table


def _salience_for(table: Table, span: Span, situation: Situation) -> Callable[[Row], float]:
    phrase = span.phrase
    if phrase.determiner != Role.INDEFINITE:
        return situation.salience
    if table.all(lambda row: not row.match.name and row.profile.proper):
        return lambda row: 0.0  # "an inn" is not the one that was just named
    share = RUNNER_UP if phrase.clause.imperative else 1  # "buy a pie" may well want a different one
    return lambda row: situation.salience(row) * share


@feature("mentioned recently", Kind.NAMED, needs=Needs.HISTORY, singles_out=True)
def recent(table: Table, span: Span, situation: Situation) -> Column[float]:
    return table.column(_salience_for(table, span, situation))


@feature("no rival has come up since", Kind.NAMED, needs=Needs.HISTORY, singles_out=True)
def latest(table: Table, span: Span, situation: Situation) -> Column[float]:
    saliences = recent(table, span, situation)
    highest = max(saliences.values, default=0)
    return saliences.map(lambda salience: salience == highest and salience)


@feature("is among the last to be named", Kind.NAMED, needs=Needs.RIVALS | Needs.HISTORY, singles_out=True)
def named_last(table: Table, span: Span, situation: Situation) -> Column[float] | None:
    """A name is firmer ground than a guess that followed it."""
    if span.phrase.determiner == Role.INDEFINITE:
        return None
    names = (antecedent for antecedent in situation.history.antecedents if antecedent.way == "name")
    times = {entity: antecedent.time for antecedent in names for entity in antecedent.entities}
    last = max((time for time in table.distinct(lambda row: row.look_up(times)) if time is not None), default=None)
    return None if last is None else table.column(lambda row: row.look_up(times) == last and situation.salience(row))


@feature("takes part in the conversation", Kind.NAMED, singles_out=True)
def present(table: Table, span: Span, situation: Situation) -> Column[bool] | None:
    if not situation.history.voices:
        return None
    speakers = situation.history.present
    return table.column(lambda row: row.match.name is not None and row.has_id_among(speakers))


@feature("its name ties it to someone who has not come up", Kind.NAMED, doubts=True, weight=-4.5)
def owner_absent(table: Table, span: Span, situation: Situation) -> Column[bool]:
    """Everyone has a sister, so "my sister" is not "Elena's sister" unless Elena speaks or has come up."""

    def measure(row: Row) -> bool:
        if row.match.name or row.match.matched or not row.profile.is_someones or situation.salience(row):
            return False
        lately = (entity for antecedent in situation.history.antecedents[-3:] for entity in antecedent.entities)
        about = filter(None, (situation.speaker, *lately))
        return all(row.profile.landmarks.isdisjoint(situation.world.words_for(entity)) for entity in about)

    return table.column(measure)


@feature("the answer when this was asked before", singles_out=True)
def remembered(table: Table, span: Span, situation: Situation) -> Column[bool] | None:
    """The same words were asked about before, and this was the answer."""
    answers, only = situation.history.answers, table.only
    if not answers or (only and not only.match.needs_asking) or span.phrase.determiner == Role.INDEFINITE:
        return None
    answer = answers.get(span.key, ())
    if len(answer) != 1:
        return None
    # The talk may since have turned to a rival. Strict lets no such context choose.
    stands = situation.is_strict or situation.history.salience(answer[0]) == max(table.distinct(situation.salience))
    return table.column(lambda row: stands and row.has_id_among(answer))


@feature('another "{}"', Kind.PHRASE, Needs.HISTORY, singles_out=True)
def same_kind(table: Table, span: Span, situation: Situation) -> Column[tuple[float, str]] | None:
    """ "The steel one" is a valve if a valve was the last thing named."""
    if span.phrase.proform is None or span.phrase.proform.lex.role != Role.PROFORM:
        return None
    return next(filter(None, (_having_noun(table, noun) for noun in situation.history.nouns())), None)


def _having_noun(table: Table, noun: str) -> Column[tuple[float, str]]:
    return table.column(lambda row: (1, noun) if noun in row.profile.heads or noun in row.profile.kinds else None)
