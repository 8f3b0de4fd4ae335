"""Hold what a verb prefers against a candidate: "drop" prefers what is held, and "open" what is shut."""

from typing import NamedTuple

from spacy_disambig.lang.actions import defaults
from spacy_disambig.lang.words import content_words
from spacy_disambig.linking.comparison.states import state_of
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.types import OBJECT
from spacy_disambig.world.entity import Value
from spacy_disambig.world.profile import attribute_key
from spacy_disambig.world.reach import Link
from spacy_disambig.world.reading.sections import HELD, TYPE
from spacy_disambig.world.verbs import Preferences
from spacy_disambig.world.world import World

CARRIED, PORTABLE, PERSON, BEING = "carried", "portable", "person", "being"
WORN = "worn"

_NOT_PORTABLE = ("door", "fixed", "abstract")  # sorts
_PORTABLE_FLAGS = {PORTABLE: True, "takeable": True, "fixed": False, "scenery": False}


class Preference(NamedTuple):
    name: str
    values: tuple[Value, ...]  # any will do
    is_own: bool  # the world says so, and its names are those of attributes
    is_lasting: bool  # it is about what sort of thing it is, which no command changes

    @property
    def is_of_state(self) -> bool:
        return not self.is_lasting and self.name not in (HELD, CARRIED)


def action_of(span: Span, setting: Setting) -> str:
    return (span.frame.action or setting.language.actions.of(span.verb)) if span.frame else ""


def preferences_of(span: Span, setting: Setting) -> tuple[Preference, ...]:
    """Of its verb, for its role. The one that counts most comes first."""
    if span.frame is None:
        return ()
    world, key = setting.world, (span.verb, action_of(span, setting), span.role, span.role == span.frame.target)
    found: tuple[Preference, ...] | None = world.memo.get((Preference, key))
    if found is None:
        found = world.memo.keep((Preference, key), _gather(world, *key))
    # Who holds what matters only to a speaker who is in the world.
    return found if setting.is_embodied else tuple([one for one in found if one.name not in (HELD, CARRIED)])


def _gather(world: World, verb: str, action: str, role: str, is_target: bool) -> tuple[Preference, ...]:
    language = world.language
    roles = [role, language.links.get(role, role), *[OBJECT] * is_target]
    own: Preferences = {}
    # What a world says of "take" holds for "grab" too, unless it says otherwise of that.
    for name in (verb, f"{verb} {role}", action):
        stated = next((world.verbs[name][one] for one in roles if one in world.verbs.get(name, ())), None)
        if stated is not None and not stated and not own:
            return ()
        own |= {key: value for key, value in (stated or {}).items() if key not in own}
    tables = defaults().prefers.get(action, {}), defaults().of_any
    usual = next((table[one] for table in tables for one in roles if one in table), {})
    lasting = {PORTABLE, PERSON, BEING, *language.actions.sorts}
    return (
        *(Preference(key, one if isinstance(one, tuple) else (one,), True, key == TYPE) for key, one in own.items()),
        *(Preference(key, (one,), False, key in lasting) for key, one in usual.items() if key not in own),
    )


def wants_held(span: Span, setting: Setting) -> bool | None:
    """Whether its verb is for what the speaker has, or for what they lack. None if it is for either."""
    first = (preference for preference in preferences_of(span, setting) if preference.name == HELD)
    return next((bool(preference.values[0]) for preference in first), None)


def is_held(row: Row, setting: Setting) -> bool:
    """The speaker has it, if only in a bag."""
    return bool(setting.bearer) and row.leads_to(Link.AROUND, setting.bearer)


def is_at_hand(row: Row, setting: Setting) -> bool:
    """It is in the conversation's place, or is that place, or the speaker has it."""
    place = {setting.location or ""}
    return row.leads_to(Link.HOLDERS, place) or row.has_id_among(place) or is_held(row, setting)


def is_portable(row: Row) -> bool:
    profile = row.profile
    for flag, means_portable in _PORTABLE_FLAGS.items():
        if (value := profile.flags.get(flag)) is not None:
            return value == means_portable
    if profile.is_bearer or row.has_place_type or row.is_fitted:
        return False
    return row.is_of_sort("loose") or not any(map(row.is_of_sort, _NOT_PORTABLE))


def meets(row: Row, preference: Preference, setting: Setting) -> bool:
    return any(_has(row, preference, value, setting) for value in preference.values)


def _has(row: Row, preference: Preference, value: Value, setting: Setting) -> bool:
    name, language = preference.name, setting.language
    if name == HELD:
        return is_held(row, setting) == value
    if preference.is_own and name == TYPE:
        return _has_type(row, str(value))
    if not preference.is_own and not preference.is_of_state:
        return _is_of_sort(row, name) == value
    if isinstance(value, bool):
        state = state_of(row, name)
        return (defaults().unmarked.get(name) if state is None else state) == value
    key = attribute_key(name, language)
    if not isinstance(value, str):
        return row.profile.measure_is(key, value)
    words = content_words(value, language)
    if words and all(key in row.profile.attributes_having(word.key) for word in words):
        return True
    return name in language.states.attributes and bool(state_of(row, value))  # "state": "open"


def _has_type(row: Row, kind: str) -> bool:
    language = row.world.language
    if row.has_type(kind) or (kind in language.person_types and row.profile.person):
        return True
    words = content_words(kind, language)
    return bool(words) and all(word.key in row.profile.kinds for word in words)


def _is_of_sort(row: Row, sort: str) -> bool:
    match sort:
        case "carried":
            return row.is_borne
        case "portable":
            return is_portable(row)
        case "person":
            return row.profile.person
        case "being":
            return row.profile.is_bearer
    return row.is_of_sort(sort)
