"""Evidence from the verb: "drop sword" is the one that is held, and "open door" the one that is shut."""

import math

from spacy_disambig.lang.actions import defaults
from spacy_disambig.linking.comparison.preferences import (
    Preference,
    action_of,
    is_at_hand,
    meets,
    preferences_of,
)
from spacy_disambig.linking.comparison.states import state_of
from spacy_disambig.linking.match import Match, Term
from spacy_disambig.linking.registry import Kind, Needs, feature
from spacy_disambig.linking.scan.scanner import Scanned
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import NOTHING, Column, Table

_REASONS = {"suits_verb": 'is what "{}" is for', "state_suits_verb": 'is in the state that "{}" needs'}
_PER_RIVAL = 0.18  # times the log of their number, so that the one that is held beats a whole armoury in the room
_MOST_EARLIER = 8  # spans


@feature("", Kind.PHRASE | Kind.SCANNED, Needs.RIVALS, singles_out=True, weight=5.5, levels=_REASONS)
def suits_verb(table: Table, span: Span, situation: Situation) -> Column[Term] | None:
    """Each preference chooses among those that the ones before it left, and counts only where it tells them apart."""
    if not (preferences := preferences_of(span, situation)) or (span.many and not span.uncertain_set):
        return None
    if _was_acted_on(table, span, situation):
        preferences = tuple([preference for preference in preferences if preference.is_lasting])
    if span.head is not None and span.head.marked_as_name:  # "get Rose" is no flower, though she is not portable
        preferences = tuple([one for one in preferences if not one.is_lasting or table.all(_is_proper)])
    left, column = _contenders(table, span, situation), NOTHING
    for preference in preferences:
        if left.only:
            break
        suited = _meeting(left, preference, situation)
        if suited and suited.size < left.size:
            strength = 1 + math.log(left.size - suited.size) * _PER_RIVAL
            term = Term("state_suits_verb" if preference.is_of_state else "suits_verb", strength, (span.verb,))
            left, column = suited, column + _for_all(suited, term)
    return column


@feature('"{}" can be done to it', Kind.PRONOUN, Needs.RIVALS, weight=2.0)
def takes_verb(table: Table, span: Span, situation: Situation) -> Column[tuple[float, str]] | None:
    """ "Put it out" is about a thing that burns. Whether it burns now says little: the last command may have lit it."""
    for preference in preferences_of(span, situation):
        if preference.is_lasting:
            able = _meeting(table, preference, situation)
        elif preference.is_of_state and preference.name not in defaults().unmarked:
            able = _with_state(table, preference.name)
        else:
            continue
        if able and able.size < table.size:
            return able.column(lambda row: (1.0, span.verb))
    return None


def _is_proper(row: Row) -> bool:
    return row.profile.proper


def _for_all(table: Table, term: Term) -> Column[Term]:
    return table.column(lambda row: term)


def _meeting(table: Table, preference: Preference, situation: Situation) -> Table:
    return table.where(lambda row: meets(row, preference, situation))


def _with_state(table: Table, name: str) -> Table:
    return table.where(lambda row: state_of(row, name) is not None)


def _looseness(match: Match) -> tuple[bool, bool, int]:
    return isinstance(match.origin, Scanned) and not match.origin.is_exact, match.needs_asking, match.unexplained


def _contenders(table: Table, span: Span, situation: Situation) -> Table:
    """Those that fit the words best and are at hand. That the door here is open is no reason to mean one elsewhere."""
    least = min(map(_looseness, table.matches))
    table = Table() if least[0] else table.where(lambda row: _looseness(row.match) == least)
    if situation.location is None or action_of(span, situation) in defaults().remote:
        return table
    return table.where(lambda row: is_at_hand(row, situation)) or table


def _was_acted_on(table: Table, span: Span, situation: Situation) -> bool:
    """After "open the oak door and ...", the record may no longer be true of one of them."""
    earlier = (other for other in situation.spans[:_MOST_EARLIER] if other.end <= span.start and other.table.only)
    rows = frozenset[int]().union(
        *(other.table.indexes() for other in earlier if other.frame not in (None, span.frame))
    )
    return bool(rows) and table.any(lambda row: row.is_among(rows))
