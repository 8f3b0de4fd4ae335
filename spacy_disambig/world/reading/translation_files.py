"""Gather a world's translations, from its `translations` sections and from files of their own, and check them."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from operator import getitem
from typing import Any, cast

from spacy_disambig.errors import DisambigError, WorldError, describe_value, misspelt_key
from spacy_disambig.files.streams import place
from spacy_disambig.lang.language import LANGUAGE_CODE
from spacy_disambig.types import Json
from spacy_disambig.world.reading.fields import (
    ENTITY_FIELDS,
    FACT_FIELDS,
    FIRST_FIELDS,
    FieldError,
    read_text,
    read_texts,
)
from spacy_disambig.world.reading.formats import WorldFile
from spacy_disambig.world.reading.gathering import Gathering, Origin, WorldSource, can_be_read_again, gather, is_log
from spacy_disambig.world.reading.translation import WORDED, Translation

_SECTIONS = ("entities", "cues", "facts", "terms")
_EXAMPLE = '{"lamp": {"display": "lámpara"}}'
_MOST_PROBLEMS = 50


def read_translated(source: WorldSource, code: str) -> Any:
    """The world in this language, yet to be validated. The files of other languages are not opened."""
    gathering = gather(source)
    translations = Translations(gathering, code)
    if translations.problems:  # this time with their lines
        again = Translations(Gathering(source), code) if can_be_read_again(source) else translations
        raise WorldError(again.problems)
    return translations.world_in(code)


class Translations:
    def __init__(self, gathering: Gathering, only: str | None = None) -> None:
        self._data = gathering.data
        self.by_language: dict[str, Translation] = {}
        self.origins: dict[tuple[str, str, str], Origin] = {}  # by language, section and key
        self.files: list[WorldFile] = []  # those that hold nothing else
        self.problems: list[str] = []
        for file in gathering.files:
            for position, value in enumerate(file.values):
                if isinstance(value, Mapping) and "translations" in value:
                    self._add_inline(value, Origin(file, (position, "translations")))
        for path, code in gathering.translation_files.items():
            if only in (None, code):
                self._read_file(
                    WorldFile(path, {} if gathering.keeps_origins else None, columns=gathering.columns), code
                )
        del self.problems[_MOST_PROBLEMS:]

    def world_in(self, code: str | None) -> Any:
        """With None, as it was written."""
        if code in self.by_language:
            return self.by_language[code].laid_over(self._data, code)
        if self.by_language and "entities" in self._data:
            return {key: value for key, value in self._data.items() if key != "translations"}
        return self._data

    def inlined(self, data: Json) -> Json:
        """The world's data with all its translations, for writing as one file."""
        inline = {code: translation.to_dict() for code, translation in self.by_language.items()}
        return (data if "entities" in data else {"entities": data}) | {"translations": inline} if inline else data

    def as_written(self, code: str) -> dict[str, Any]:
        """The entities of a translation, as they stand in their files."""
        found = {key: self.origins[code, "entities", key] for key in self.by_language[code].entities}
        return {key: reduce(getitem, origin.steps, cast(Any, origin.file.values)) for key, origin in found.items()}

    def _report(self, origin: Origin, where: str, problem: str) -> None:
        line = f"{origin}: {where}: {problem}" if where else f"{origin}: {problem}"
        self.problems.append(line.encode("utf-8", "backslashreplace").decode())

    def _members(self, value: Any, origin: Origin, where: str, example: str) -> Iterator[tuple[str, Any, Origin]]:
        if not isinstance(value, Mapping):
            self._report(origin, where, f"expected an object, found {describe_value(value)}. Write it as {example}.")
            return
        for key, item in value.items():
            inner = Origin(origin.file, (*origin.steps, key))
            if key in getattr(value, "repeated", ()):
                self._report(inner, str(key), "duplicate key: only the last would count. Merge them or rename one.")
            yield str(key), item, inner

    def _read(self, reader: Callable[[Any], Any], value: Any, origin: Origin, where: str) -> Any:
        """None for what is broken, or has been left blank."""
        try:
            return None if value is None or (isinstance(value, str) and not value.strip()) else reader(value)
        except FieldError as error:
            self._report(origin, where, str(error))
            return None

    def _add_inline(self, document: Mapping[str, Any], origin: Origin) -> None:
        value = document["translations"]
        if "entities" not in self._data and _is_by_language(value):
            self._report(origin, "translations", 'this would be read as an entity. Put the entities under "entities".')
        elif "entities" in self._data and value and ("entities" in document or "id" not in document):
            for code, item, inner in self._members(value, origin, "translations", f'{{"es": {_EXAMPLE}}}'):
                if LANGUAGE_CODE.fullmatch(code):
                    self._add(item, code, inner)
                else:
                    self._report(inner, f"translations.{code}", 'not the code of a language. Use one such as "es".')

    def _read_file(self, whole: WorldFile, code: str) -> None:
        try:
            for file in whole.read():
                self._add_file(file, code)
        except DisambigError as error:
            self.problems.append(str(error))

    def _add_file(self, file: WorldFile, code: str) -> None:
        if is_log(file.values) and not _is_fact(file.values[0]):  # log.es.jsonl, beside log.jsonl
            return
        if not file.problems and all(value is None for value in file.values):
            warnings.warn(f"{file.path}: the translation is empty, or has only headings.", stacklevel=1)
        self.files.append(file)
        self.problems += [f"{place(file.path, fault.line)}: {fault}" for fault in file.problems]
        for position, value in enumerate(file.values or [None]):
            self._add(value, code, Origin(file, (position,)))

    def _add(self, value: Any, code: str, origin: Origin) -> None:
        """A document, a line or a row."""
        self.by_language.setdefault(code, Translation())
        if isinstance(value, list | tuple):
            self._add_records(value, code, origin)
        elif isinstance(value, Mapping) and not isinstance(value.get("id", {}), Mapping):
            self._add_record(value, code, origin)
        elif isinstance(value, Mapping) and origin.file.is_table and value.keys().isdisjoint(_WHOLE):
            self._add_record(value, code, origin)  # a row whose id was left out
        elif value is not None:
            for key, item, inner in self._members(value, origin, "", _EXAMPLE):
                if key in _SECTIONS:
                    self._add_section(key, item, code, inner)
                elif key == "translations":
                    self._report(inner, key, f"this is a translation already. Move what is under {code} to the top.")
                elif key != "$schema" and "entities" in value:
                    if suggestion := misspelt_key(key, _SECTIONS):
                        self._report(inner, key, f"unknown section. {suggestion}")
                elif key != "$schema":
                    self._add_entity(key, item, code, inner)

    def _add_section(self, name: str, value: Any, code: str, origin: Origin) -> None:
        if not value:
            return
        if name in ("entities", "facts") and isinstance(value, list | tuple):
            self._add_records(value, code, origin, name)
            return
        example = _EXAMPLE if name == "entities" else '{"weapon": "arma"}'
        for key, item, inner in self._members(value, origin, name, example):
            if name == "entities":
                self._add_entity(key, item, code, inner)
            else:
                self._put(code, name, key, self._read(_READERS[name], item, inner, f"{name}.{key}"), inner)

    def _add_records(self, records: Any, code: str, origin: Origin, section: str = "") -> None:
        for position, record in enumerate(records):
            self._add_record(record, code, Origin(origin.file, (*origin.steps, position)), section)

    def _add_record(self, record: Any, code: str, origin: Origin, section: str = "") -> None:
        key = self._read(read_text, record.get("id"), origin, "id") if isinstance(record, Mapping) else None
        if key is None:
            self._report(origin, "", 'this has no "id". Write it as {"id": "lamp", "display": "lámpara"}.')
        elif section == "facts" or (not section and _is_fact(record)):
            self._put(code, "facts", key, self._read(read_text, record.get("text"), origin, f"{key}.text"), origin)
        else:
            self._add_entity(key, record, code, origin)

    def _add_entity(self, key: str, value: Any, code: str, origin: Origin) -> None:
        """Fields that are no words are kept but not used, so a translation may start as a copy of its world."""
        fields: Json = {}
        value = {"display": value} if isinstance(value, str) or value is None else value
        for name, item, _ in self._members(value, origin, key, '{"display": "lámpara"}'):
            if name not in ENTITY_FIELDS and (suggestion := misspelt_key(name, WORDED)):
                self._report(origin, f"{key}.{name}", f"unknown field. {suggestion}")
            elif name not in FIRST_FIELDS:
                fields[name] = item
            elif name != "id":
                read = self._read(ENTITY_FIELDS[name], item, origin, f"{key}.{name}")
                if read is not None:
                    fields[name] = list(read) if isinstance(read, tuple) else item if name == "attributes" else read
        self._put(code, "entities", key, fields, origin)

    def _put(self, code: str, section: str, key: str, value: Any, origin: Origin) -> None:
        table = getattr(self.by_language[code], section)
        if key in table and section == "cues":
            table[key] += value or []
        elif key in table:
            first = self.origins[code, section, key]
            self._report(origin, key, f'translated into "{code}" twice, first at {first}. Remove one.')
        elif value is not None:
            table[key], self.origins[code, section, key] = value, origin


_WHOLE = ("cues", "terms")  # what a table's row may be, other than a record
_READERS: dict[str, Callable[[Any], Any]] = {
    "cues": lambda words: list(read_texts(words)),
    "facts": lambda fact: read_text(fact.get("text") if isinstance(fact, Mapping) else fact),
    "terms": read_text,
}


def _is_fact(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return _is_fact(value[0])
    return (
        "id" in value and not value.keys().isdisjoint(FACT_FIELDS.keys() - {"id"}) and value.keys().isdisjoint(WORDED)
    )


def _is_by_language(value: Any) -> bool:
    return (
        isinstance(value, Mapping)
        and bool(value)
        and all(LANGUAGE_CODE.fullmatch(str(key)) and isinstance(item, Mapping) for key, item in value.items())
    )
