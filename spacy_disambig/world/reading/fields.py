"""Read one field of a world, forgiving the forms that have only one meaning: "lamp" for ["lamp"], 7 for "7"."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from typing import Any

from spacy_disambig.errors import describe_value, did_you_mean, misspelt_key
from spacy_disambig.files.trees import RepeatedKeys
from spacy_disambig.world.entity import Entity, Fact, Value

PRONOUNS = ("he", "she", "it", "they")
GENDERS = ("masculine", "feminine", "neuter", "common")


class FieldError(Exception):
    """What is wrong with a value, and how to mend it. The caller knows where it stands."""


def read_text(value: Any) -> str:
    if type(value) is str and value.isascii():
        return value
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise FieldError(f"expected text, found {describe_value(value)}. Write one value in double quotes.")
    text = str(value)
    if any("\ud800" <= char <= "\udfff" for char in text if not text.isascii()):
        raise FieldError("holds half of a character (a lone surrogate). Type it again.")
    return text


def read_texts(value: Any) -> tuple[str, ...]:
    if type(value) is list and all([type(item) is str and item.isascii() and item.strip() for item in value]):  # noqa: C419
        return tuple(value)
    values = value if isinstance(value, list | tuple) else [value]
    for item in values:
        if isinstance(item, bool) or not isinstance(item, str | int | None):
            raise FieldError(f'expected a list of texts, found {describe_value(item)}. Write it as ["one", "two"].')
    return tuple(text for item in values if item is not None and (text := read_text(item)).strip())


def _read_pronoun(value: Any) -> str:
    pronoun = read_text(value).strip().lower().partition("/")[0]
    if pronoun not in PRONOUNS:
        raise FieldError(f'"{value}" is not a pronoun. {did_you_mean(pronoun, PRONOUNS) or "Use he, she, it or they."}')
    return pronoun


def _read_gender(value: Any) -> str:
    said = read_text(value).strip().lower()
    gender = next((gender for gender in GENDERS if said in (gender, gender[0])), None)
    if gender is None:
        raise FieldError(f'"{value}" is not a grammatical gender. Use {", ".join(GENDERS)}, or its first letter.')
    return gender


def _read_prior(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < 1e300:
        raise FieldError(f"expected a number above 0, found {describe_value(value)}. The default is 1.")
    return float(value)


def read_quantity(value: Any) -> float | None:
    """None for any other shape."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e300:
        return None
    return int(value) if value == int(value) else value


def read_relations(value: Any) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """Nothing for any other shape."""
    return tuple([(noun, ids) for noun, ids in _read_nouns(value) or () if ids and noun.strip()])


def is_relations(value: Any) -> bool:
    return _read_nouns(value) is not None


def _read_nouns(value: Any) -> list[tuple[str, tuple[str, ...]]] | None:
    try:
        return (
            [(read_text(noun), read_texts(ids)) for noun, ids in value.items()] if isinstance(value, Mapping) else None
        )
    except FieldError:
        return None


def _read_attributes(value: Any) -> dict[str, tuple[Value, ...]]:
    if not isinstance(value, Mapping):
        raise FieldError(f'expected an object, found {describe_value(value)}. Write it as {{"color": "red"}}.')
    attributes = {}
    for key, given in value.items():
        values = tuple(item for item in (given if isinstance(given, list | tuple) else [given]) if item is not None)
        for item in values:
            if not isinstance(item, Value) or (isinstance(item, float) and not math.isfinite(item)):
                raise FieldError(f'"{key}" holds {describe_value(item)}. Use text, a number, true, false or a list.')
        attributes[read_text(key)] = tuple(read_text(item) if isinstance(item, str) else item for item in values)
    return attributes


Readers = dict[str, Callable[[Any], Any]]

ENTITY_FIELDS: Readers = {
    **dict.fromkeys(("id", "display", "name", "type", "subtype", "description"), read_text),
    **dict.fromkeys(("location", "part_of", "parent_concept"), read_text),
    **dict.fromkeys(("primary_aliases", "qualified_aliases", "ambiguous_aliases", "aliases"), read_texts),
    **dict.fromkeys(("adjectives", "related", "event", "cues"), read_texts),
    "attributes": _read_attributes,
    "pronoun": _read_pronoun,
    "grammatical_gender": _read_gender,
    "prior": _read_prior,
    "quantity": read_quantity,
    "relations": read_relations,
}
# Worlds had fields of their own before these were added. So another shape, or a name that is near, is never an error.
LATER_FIELDS = ("quantity", "relations")
FIRST_FIELDS = tuple(name for name in ENTITY_FIELDS if name not in LATER_FIELDS)
LIST_FIELDS = tuple(name for name, reader in ENTITY_FIELDS.items() if reader is read_texts)
NAME_FIELDS = ("display", "name", "primary_aliases", "qualified_aliases", "ambiguous_aliases", "aliases")
FACT_FIELDS: Readers = dict.fromkeys(("id", "subject", "object", "text"), read_text)


@lru_cache(maxsize=1000)  # an author's own field may be on every entity
def suggest_field(key: str, known: tuple[str, ...]) -> str:
    known = tuple(name for name in known if name not in LATER_FIELDS)
    return misspelt_key(key, known) or _abbreviated_field(key, known)


def _abbreviated_field(key: str, known: Collection[str]) -> str:
    """Catch "desc" for "description" and "display_name" for "display"."""
    if key == "display_name":
        return 'Did you mean "display"?'
    return did_you_mean(key, [name for name in known if len(key) >= 3 and name.startswith(key)], cutoff=0)


def read_plain_fields(fields: Any) -> dict[str, Any] | None:
    """The quick way to read an entity. None if anything in it is out of the ordinary, and may need reporting."""
    if type(fields) is not dict:
        return None
    read = {}
    try:
        for key, item in fields.items():
            if not item or isinstance(item, RepeatedKeys):
                return None
            read[key] = ENTITY_FIELDS[key](item)
    except (KeyError, FieldError):
        return None
    return read


def _read_checked(fields: Mapping[str, Any], readers: Readers) -> dict[str, Any]:
    return {key: readers[key](item) for key, item in fields.items() if key in readers and item not in (None, "")}


def read_checked_entity(entity_id: str, fields: Mapping[str, Any]) -> Entity:
    """From fields that have passed validation."""
    read = _read_checked(fields, ENTITY_FIELDS) | {"id": entity_id}
    return Entity(**(read | {"location": None} if read.get("location") == entity_id else read))


def read_checked_fact(fields: Mapping[str, Any]) -> Fact:
    return Fact(**_read_checked(fields, FACT_FIELDS))
