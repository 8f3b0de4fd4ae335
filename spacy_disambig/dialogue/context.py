"""Check a turn's context, and carry it from one turn to the next."""

from collections.abc import Mapping, Set
from typing import Any

from spacy_disambig.errors import DisambigError, describe_value, did_you_mean, misspelt_key
from spacy_disambig.linking.setting import Setting
from spacy_disambig.types import POLICIES, QUOTE_STYLES, Json, Policy
from spacy_disambig.world.reading.fields import FieldError, Readers, read_text, read_texts
from spacy_disambig.world.world import World

_ONE_TURN = frozenset({"recent", "pending"})


def read_policy(value: Any) -> Policy:
    for policy in POLICIES:
        if value == policy:
            return policy
    advice = did_you_mean(str(value), POLICIES) or "Use guess, balanced or strict."
    raise DisambigError(f"{describe_value(value)} is not a policy. {advice}")


def _read_ids(value: Any) -> list[str]:
    return list(read_texts(sorted(value, key=str) if isinstance(value, Set) else value))


def _read_pending(value: Any) -> Json:
    if not isinstance(value, Mapping) or "options" not in value:
        raise FieldError(f'expected {{"options": [ids]}}, found {describe_value(value)}.')
    query = value.get("original_query")
    return {"options": _read_ids(value["options"])} | ({} if query is None else {"original_query": read_text(query)})


def _read_switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise FieldError(f"expected true or false, found {describe_value(value)}.")
    return value


def _read_quotes(value: Any) -> str:
    if not isinstance(value, str) or value not in QUOTE_STYLES:
        raise FieldError(f"expected one of {', '.join(QUOTE_STYLES)}, found {describe_value(value)}.")
    return value


_READERS: Readers = {
    "location": read_text,
    "known": _read_ids,
    "recent": _read_ids,
    "scope": _read_ids,
    "addressee": read_text,
    "pending": _read_pending,
    "policy": read_policy,
    "remember": _read_switch,
    "quotes": _read_quotes,
    "in_view": _read_ids,
}
CONTEXT_KEYS = tuple(_READERS)


def read_context(given: Any) -> Json:
    """The keys that the resolver uses, as plain JSON. None stays, since it clears a key."""
    if not isinstance(given, (dict, Mapping)):  # the first is quicker to tell
        raise DisambigError(
            f'context: expected an object such as {{"location": "inn"}}, found {describe_value(given)}.'
        )
    context: Json = {}
    for key, value in given.items():
        try:
            if key in _READERS:
                context[key] = None if value is None else _READERS[key](value)
            elif suggestion := misspelt_key(str(key), _READERS):
                raise FieldError(f"unknown key. {suggestion}")
        except (FieldError, DisambigError) as error:
            raise DisambigError(f"context.{key}: {error}") from None
    return context


def check_ids(context: Json, world: World) -> None:
    """A misspelt scope would silently rule out everything. An entity that has been removed is no mistake."""
    options = (context.get("pending") or {}).get("options", ())
    unheard_of = {
        "scope": [
            entity
            for entity in context.get("scope") or ()
            if entity not in world.rows and not world.holds_things(entity)
        ],
        "in_view": [entity for entity in context.get("in_view") or () if entity not in world.rows],
        "pending": [] if any(entity in world.rows for entity in options) else options,
    }
    for key, entities in unheard_of.items():
        for entity in entities:
            if entity not in world.removed:
                raise DisambigError(f'context.{key}: no entity "{entity}". {did_you_mean(entity, world.rows)}'.strip())


def merge_context(carried: Json, given: Json) -> Json:
    return {key: value for key, value in (carried | given).items() if value is not None}


def lasting_context(context: Json) -> Json:
    if _ONE_TURN.isdisjoint(context):
        return context
    return {key: value for key, value in context.items() if key not in _ONE_TURN}


def make_setting(
    context: Json, speaker: str | None, last_other_speaker: str | None, world: World, coverage: float = 1.0
) -> Setting:
    scope = world.scope(tuple(context["scope"]), tuple(context.get("in_view", ()))) if "scope" in context else None
    return Setting(
        world, scope, context.get("location"), speaker, context.get("addressee", last_other_speaker), coverage
    )
