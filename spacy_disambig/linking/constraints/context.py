"""Constraints that need the dialogue so far."""

from spacy_disambig.lang.flags import Role
from spacy_disambig.linking.evidence.concepts import UNSUPPORTED_CASE, is_supported_test
from spacy_disambig.linking.match import Code
from spacy_disambig.linking.registry import Stage, constraint
from spacy_disambig.linking.scan.scanner import Scanned
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Mask, Table
from spacy_disambig.mentions.head_first import UNSAID

_NOUN_NOT_IN_PLAY = Code("noun_not_in_play", "its noun has not come up", is_near_miss=False)
_IDLE_GUESS = Code("idle_guess", "too far a guess for such loose talk", is_near_miss=False)
_LEAVES_WORDS = Code("leaves_words", "not every word fits it exactly")
_JUST_MENTIONED = Code("just_mentioned", "it is the one just mentioned")


@constraint()
def noun_not_in_play(table: Table, span: Span, situation: Situation) -> Mask | None:
    """In prose, "los grandes" are just the great, unless a noun that it could leave unsaid has come up."""
    is_unsaid = span.phrase.clause.prose and span.head is not None and span.head.lex.form == UNSAID
    if not is_unsaid or span.phrase.pronoun or situation.is_scoped or span.qualifiers or span.attributes:
        return None
    nouns = set(situation.history.nouns())
    return table.mask(lambda row: row.profile.heads.isdisjoint(nouns), _NOUN_NOT_IN_PLAY)


@constraint()
def idle_guess(table: Table, span: Span, situation: Situation) -> Mask | None:
    if situation.world.meanings is None or not situation.is_loose_talk:
        return None
    return table.mask(lambda row: row.match.needs_asking, _IDLE_GUESS)


@constraint()
def loosely_scanned(table: Table, span: Span, situation: Situation) -> Mask | None:
    """Strict goes by the words alone, so a name that the scan found must explain them all."""
    if not (span.phrase.is_scanned and situation.is_strict):
        return None
    return table.mask(
        lambda row: isinstance(origin := row.match.origin, Scanned) and not origin.is_exact, _LEAVES_WORDS
    )


@constraint(Stage.SALIENCE)
def just_mentioned(table: Table, span: Span, situation: Situation) -> Mask | None:
    """ "The other key" is not the last one, and "another key" is none of those so far."""
    if not span.phrase.other:
        return None
    saliences = table.distinct(situation.salience)
    if not (latest := max(saliences)) or (len(saliences) == 1 and not table.only):
        return None
    if span.phrase.determiner == Role.INDEFINITE and 0 in saliences:
        latest = min(saliences - {0})
    return table.mask(lambda row: situation.salience(row) >= latest, _JUST_MENTIONED)


@constraint(Stage.SALIENCE)
def unsupported_case(table: Table, span: Span, situation: Situation) -> Mask | None:
    """A concept's name stands for a specific case of it only where the context supports that case more."""
    if table.only or not any(match.is_inherited for match in table.matches):
        return None
    is_supported = is_supported_test(table, span, situation)
    return table.mask(lambda row: row.match.is_inherited and is_supported(row) is False, UNSUPPORTED_CASE)
