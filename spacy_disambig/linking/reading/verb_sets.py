"""How far a set reaches under a verb: "drop all" is the inventory, and "take all" is not the doors."""

from spacy_disambig.linking.comparison.preferences import (
    BEING,
    CARRIED,
    PERSON,
    PORTABLE,
    WORN,
    Preference,
    meets,
    preferences_of,
    wants_held,
)
from spacy_disambig.linking.match import Code
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import NOTHING, Table
from spacy_disambig.world.reach import Link
from spacy_disambig.world.reading.sections import HELD

_NOT_FOR_VERB = Code("not_for_verb", 'is not what "{}" is for', is_near_miss=False)
# "Turn off all the lights" includes those that are off, and "eat all the berries" those that are not typed as food.
_NARROWING = frozenset({HELD, CARRIED, PORTABLE, BEING, PERSON, WORN, "sensor", "alive", "equipped"})


def narrow_by_verb(span: Span, setting: Setting) -> Span:
    """A noun keeps its things where none suits the verb. A bare "all" that nothing suits is nothing."""
    code, required = _NOT_FOR_VERB.about(span.verb), _required(span, setting)
    left, mask, is_moved = span.table, NOTHING, False
    for preference in preferences_of(span, setting):
        if not (preference.name in _NARROWING or (span.is_everything and preference.is_lasting)):
            continue
        suited, unsuited = _part(left, preference, setting)
        if preference.name in required or suited.size >= (span.phrase.number or 1):
            left, mask = suited, mask + unsuited.mask(lambda row: True, code)
            is_moved = is_moved or preference.name in (HELD, PORTABLE)
    if span.is_everything and is_moved and (bags := left.where(lambda row: row.holds_things).ids()):
        mask += left.mask(lambda row: row.leads_to(Link.AROUND, bags), code)  # it goes with its bag
    return span.with_table(span.table.without(mask).as_missing()) if mask else span


def _required(span: Span, setting: Setting) -> set[str]:
    """The preferences that hold even if they leave nothing. "Take everything from Ada" is what she carries."""
    if not span.is_everything:
        return set()
    if span.qualifiers or any(match.matched for match in span.table.matches):
        return {PORTABLE} if setting.is_embodied else set()
    return {HELD, CARRIED, PORTABLE, *[WORN] * bool(wants_held(span, setting))}


def _part(table: Table, preference: Preference, setting: Setting) -> tuple[Table, Table]:
    suited = table.where(lambda row: meets(row, preference, setting))
    return suited, table.where(lambda row: not meets(row, preference, setting))
