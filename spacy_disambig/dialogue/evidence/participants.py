"""Evidence about who "I" and "you" are."""

from spacy_disambig.dialogue.participants import Discourse, Given, Nickname
from spacy_disambig.linking.registry import Kind, feature
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Column, Table


def _for(table: Table, values: dict[str, float]) -> Column[float] | None:
    return table.column(lambda row: row.look_up(values)) if values else None


def _as_given(strength: float, given: Given) -> str:
    return f'stands for "{given.words}"' if given.words else f"is the {given.role}"


@feature(_as_given, Kind.PARTICIPANT | Kind.PRONOUN)
def participant(table: Table, span: Span, situation: Discourse) -> Column[tuple[float, Given]]:
    return table.column(lambda row: (1, origin) if isinstance(origin := row.match.origin, Given) else None)


@feature("is called by name", Kind.LISTENER)
def called(table: Table, span: Span, situation: Discourse) -> Column[float] | None:
    return _for(table, situation.called(span))


@feature("spoke last", Kind.LISTENER)
def spoke_last(table: Table, span: Span, situation: Discourse) -> Column[float] | None:
    return _for(table, dict.fromkeys(situation.other_speakers[:1], 1))


@feature("spoke lately", Kind.LISTENER)
def spoke_lately(table: Table, span: Span, situation: Discourse) -> Column[float] | None:
    return _for(table, {other: 1 / place for place, other in enumerate(situation.other_speakers) if place})


@feature(lambda strength: "spoke to the speaker" if strength > 0 else "spoke to someone else", Kind.LISTENER)
def replying(table: Table, span: Span, situation: Discourse) -> Column[float] | None:
    last = next((voice for voice in situation.voices if voice.speaker != situation.speaker), None)
    if last is None or last.addressee is None:
        return None
    return _for(table, {last.speaker: 1 if last.addressee == situation.speaker else -1})


@feature("is who the speaker last spoke to", Kind.LISTENER)
def addressed(table: Table, span: Span, situation: Discourse) -> Column[float] | None:
    return _for(table, dict.fromkeys(situation.last_addressed, 1))


@feature("is talked about in this turn", Kind.LISTENER)
def spoken_of(table: Table, span: Span, situation: Discourse) -> Column[float] | None:
    return _for(table, dict.fromkeys(situation.spoken_of, 1))


@feature('"{}" may be short for its name', Kind.PHRASE)
def nickname(table: Table, span: Span, situation: Discourse) -> Column[tuple[float, str]]:
    return table.column(lambda row: (1, origin.text) if isinstance(origin := row.match.origin, Nickname) else None)
