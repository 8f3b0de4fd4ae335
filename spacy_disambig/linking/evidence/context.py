"""Evidence from the turn's context and the rest of its sentence: places, what is known, cues and priors."""

import math

from spacy_disambig.linking.comparison.preferences import is_at_hand, is_held
from spacy_disambig.linking.explanations import Quoted
from spacy_disambig.linking.registry import Kind, Needs, feature
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Column, Table
from spacy_disambig.world.reach import Link

Labelled = Column[tuple[float, str]]

RUNNER_UP = 0.35  # what is left of a piece of evidence where a rival has a better claim to it
_OTHER_CLAUSE = 0.6  # and of a cue that is not in the phrase's own clause
_HOLDER = 0.8  # and of a recent subject that is only its place or owner


@feature("in the same place, {}", needs=Needs.LOCATION, singles_out=True)
def same_place(table: Table, span: Span, situation: Situation) -> Labelled:
    label = situation.world.label_of(situation.location or "")
    return table.column(lambda row: (1, label) if is_at_hand(row, situation) else None)


@feature("nearby, in {}", needs=Needs.LOCATION, singles_out=True)
def near(table: Table, span: Span, situation: Situation) -> Labelled | None:
    """In a place around the conversation's own."""
    places = situation.places
    if len(places) < 2:
        return None
    around = table.column(lambda row: situation.location if is_held(row, situation) else row.first_around(places))
    if set(around.values) <= {situation.location}:
        return None
    nearest = min(around.values, key=places.index)
    # A thing with no recorded place may well be nearer than one that is merely in the same town.
    strength = 1 if table.all(lambda row: row.is_placed) else RUNNER_UP
    values = {
        place: (strength * (1 if place == nearest else RUNNER_UP), situation.world.label_of(place))
        for place in places[1:]
    }
    return around.map(values.get)


@feature("right here", needs=Needs.LOCATION, singles_out=True)
def here(table: Table, span: Span, situation: Situation) -> Column[bool]:
    """In the very place, not in one within it; or in the speaker's hands."""
    place = {situation.location or "", *situation.bearer}
    return table.column(lambda row: row.leads_to(Link.PLACE, place))


@feature("the listener knows of it", singles_out=True)
def known(table: Table, span: Span, situation: Situation) -> Column[bool] | None:
    return table.column(lambda row: row.has_id_among(situation.known)) if "known" in situation.context else None


@feature("the sentence says which it is", needs=Needs.RIVALS, singles_out=True)
def equated(table: Table, span: Span, situation: Situation) -> Column[bool] | None:
    """ "The inn that I like is the Heron"."""
    named = situation.complement_of(span)
    return None if named is None else table.column(lambda row: row.is_among((named,)))


@feature("goes with a recent subject, {}", needs=Needs.HISTORY_OR_TOPICS, singles_out=True)
def topic(table: Table, span: Span, situation: Situation) -> Labelled | None:
    """A recent subject is its type, its subtype, its place, its owner, or something that it is related to."""
    world, saliences = situation.world, situation.saliences
    if not (world.has_links or situation.topics):
        return None
    counts_holders = not (table.only or span.phrase.pronoun)

    def measure(row: Row) -> tuple[float, str] | None:
        subjects = {other: saliences[other] for other in row.ends_among(Link.ASSOCIATES, saliences)}
        for holder in row.ends_among(Link.NEAREST_HOLDERS, saliences) if counts_holders else ():
            subjects[holder] = saliences[holder] * _HOLDER
        for words in filter(None, situation.topics):
            if all(map(row.has_associate_called, words)):
                subjects |= {other: 1 for other in row.associations if words <= world.words_for(other)}
            if all(word in row.profile.kinds for word in words):
                subjects[" ".join(sorted(words))] = 1
        if not subjects:
            return None
        subject = max(sorted(subjects), key=subjects.__getitem__)
        return subjects[subject], world.label_of(subject)

    return table.column(measure)


@feature("goes with {}, in the same sentence", needs=Needs.RIVALS, singles_out=True)
def linked(table: Table, span: Span, situation: Situation) -> Labelled | None:
    """The sentence names its owner, its place or something that it is related to."""
    named = situation.world.has_links and situation.named.get(span.phrase.clause.sentence)
    if not named:
        return None

    def measure(row: Row) -> tuple[float, str] | None:
        others = row.ends_among(Link.HOLDERS, named) or row.ends_among(Link.ASSOCIATES, named)
        return (1, situation.world.label_of(others[0])) if others else None

    return table.column(measure)


@feature("cue {}", needs=Needs.CUES, singles_out=True)
def cue(table: Table, span: Span, situation: Situation) -> Column[tuple[float, Quoted]]:
    """A cue counts in full in the phrase's own clause, and for less elsewhere in the turn."""

    def measure(row: Row) -> tuple[float, Quoted] | None:
        strengths = {}
        for roots, text in row.cues_within(situation.stems):
            own = {word.start for word in span.words if word is span.head}
            places = situation.cue_places(roots)
            beside = places.get(id(span.phrase.clause), [])
            if not own.issuperset(beside):
                strengths[text] = 1.0
            elif len(places) > bool(beside):
                strengths[text] = _OTHER_CLAUSE
        return (max(strengths.values()), Quoted(sorted(strengths))) if strengths else None

    return table.column(measure)


@feature("meant less often than a rival", Kind.NAMED, Needs.RIVALS)
def prior(table: Table, span: Span, situation: Situation) -> Column[float] | None:
    """Not for a pronoun: what is named most often is no likelier to be the "it" of this sentence."""
    priors = table.column(lambda row: row.prior)
    highest = max(priors.values)
    return priors.map(lambda own: math.log(own) - math.log(highest)) if min(priors.values) < highest else None
