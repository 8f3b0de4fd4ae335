"""What the converters share: reading another tool's data with care, and gathering entities from it."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from spacy_disambig.errors import describe_value
from spacy_disambig.files.streams import FileError
from spacy_disambig.files.tables import plain_name
from spacy_disambig.types import Json

_TEMPLATE = re.compile(r"\{\{[^{}]*\}\}|\{%[^{}]*%\}")
_LIST_WORDS = re.compile(r"^(?:amazon\.|list_of_|custom_)|_(?:slot_type|type|slot|list|values?|names?)$")


def objects(value: Any, place: str) -> Iterator[tuple[str, Json]]:
    """The members of a list, each with its place. Nothing is an empty list."""
    for position, item in enumerate(_list(value, place)):
        yield f"{place}[{position}]", mapping(item, f"{place}[{position}]")


def mapping(value: Any, place: str) -> Json:
    if not isinstance(value, dict | None):
        raise _expected("an object", value, place)
    return value or {}


def text(value: Any, place: str) -> str:
    """Nothing is an empty text."""
    if isinstance(value, dict | list):
        raise _expected("text", value, place)
    return "" if value is None else str(value).strip()


def name_of(item: Json, key: str, place: str) -> str:
    """A text that must be there."""
    if not (name := text(item.get(key), f"{place}.{key}")):
        raise FileError(f'{place}: it has no "{key}".')
    return name


def texts(value: Any, place: str) -> list[str]:
    values = [value] if isinstance(value, str) else _list(value, place)
    return [found for item in values if (found := text(item, place))]


def is_false(value: Any) -> bool:
    """YAML is read with all its values as text."""
    return value is False or value in ("false", "False", "FALSE")


def _list(value: Any, place: str) -> list[Any]:
    if not isinstance(value, list | None):
        raise _expected("a list", value, place)
    return value or []


def _expected(what: str, value: Any, place: str) -> FileError:
    return FileError(f"{place}: expected {what}, found {describe_value(value)}.")


def is_template(name: str) -> bool:
    return "{{" in name or "{%" in name


def without_templates(prose: str) -> str:
    """Such as {{char}} and {{ doc("orders") }}."""
    return " ".join(_TEMPLATE.sub(" ", prose).split())


def type_words(label: str) -> str:
    """A type matches, so LIST_OF_PIZZA_TOPPINGS must not answer to "the list"."""
    return _LIST_WORDS.sub("", plain_name(label)).replace("_", " ")


class Draft:
    """A world in the making, and a count of what could not go into it."""

    def __init__(self) -> None:
        self.entities: dict[str, Json] = {}
        self._names: dict[str, dict[str, str]] = {}  # by id, then by their lower case
        self._numbers: dict[str, int] = {}
        self._left_out: dict[str, list[str]] = {}

    def add(self, key: str, names: Iterable[str], fields: Mapping[str, Any] | None = None) -> None:
        """For an id that it has, the names are added, and so are the fields that it lacks."""
        entity, known = self.entities.setdefault(key, {}), self._names.setdefault(key, {})
        for name in names:
            if name and name.casefold() not in known:
                known[name.casefold()] = name
                if "display" in entity:
                    entity.setdefault("aliases", []).append(name)
                else:
                    entity["display"] = name
        for field, value in (fields or {}).items():
            if value not in (None, "", [], {}):
                entity.setdefault(field, value)

    def new_id(self, name: str) -> str:
        """ "old_mill" for "Old Mill", and then "old_mill_2"."""
        key = stem = "_".join(re.findall(r"[^\W_]+", name.lower())) or name
        while key in self.entities:
            self._numbers[stem] = self._numbers.get(stem, 1) + 1
            key = f"{stem}_{self._numbers[stem]}"
        return key

    def leave_out(self, what: str, example: str) -> None:
        self._left_out.setdefault(what, []).append(example)

    def warn(self, source: str) -> None:
        for what, examples in self._left_out.items():
            first, *more = dict.fromkeys(examples)
            others = f" and {len(more):,} more" if more else ""
            warnings.warn(f"{source}: left out {what}: {first[:80]}{others}.", stacklevel=1)
