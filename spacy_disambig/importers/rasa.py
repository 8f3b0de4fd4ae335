"""Rasa's synonyms and lookup tables. An entity's id is the value that Rasa would give for it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from spacy_disambig.files.streams import FileError
from spacy_disambig.importers.draft import Draft, mapping, name_of, objects, text, texts, type_words
from spacy_disambig.types import Json

# [words](entity), [words](entity:value), [words]{"entity": ...} or [words][{"entity": ...}, ...]
_ANNOTATION = re.compile(r"\[([^\[\]]+)\](?:\(([^()\[\]]+)\)|\[?(\{[^{}\[]*\}))")


class Name(NamedTuple):
    text: str
    value: str = ""  # that it is a synonym of
    entity: str = ""  # Rasa's word for a type
    is_listed: bool = True  # as opposed to marked in an example, where it may be any name or amount


def read_nlu(documents: list[Any], draft: Draft) -> None:
    names = [name for document in documents for name in _names_in(mapping(document, "the file"), draft)]
    synonyms = [name for name in names if name.value]
    values = {name.value.casefold(): name.value for name in reversed(synonyms)}  # by any of their names
    for name in synonyms:
        key = values[name.value.casefold()]
        draft.add(key, [key.replace("_", " "), name.text])
    values = {name.text.casefold(): values[name.value.casefold()] for name in synonyms} | values
    for name in sorted(names, key=lambda name: not name.is_listed):
        said = (name.value or name.text).casefold()
        if name.is_listed or said in values:
            key = values.setdefault(said, name.text)
            draft.add(key, [name.text], {"type": type_words(name.entity), "_entity": name.entity})
        else:
            draft.leave_out("values that are only marked in examples, and in no synonym or lookup", name.text)


def _names_in(document: Json, draft: Draft) -> Iterator[Name]:
    for place, item in objects(document.get("nlu"), "nlu"):
        examples = _examples(item.get("examples"), f"{place}.examples", draft)
        if "synonym" in item:
            value = name_of(item, "synonym", place)
            yield from (Name(example, value) for example in examples or [value])
        elif "lookup" in item:
            entity = name_of(item, "lookup", place)
            yield from (Name(example, entity=entity) for example in examples)
        elif "intent" in item:
            yield from (_marked(found, place) for example in examples for found in _ANNOTATION.finditer(example))
    yield from _names_in_json(mapping(document.get("rasa_nlu_data"), "rasa_nlu_data"))


def _examples(value: Any, place: str, draft: Draft) -> list[str]:
    """A block with a dash before each, or a list in which each has a `text`."""
    if isinstance(value, list):
        return texts([item.get("text") if isinstance(item, dict) else item for item in value], place)
    lines = [line.strip() for line in text(value, place).splitlines()]
    for line in (line for line in lines if line and not line.startswith("-")):
        draft.leave_out("examples with no dash before them, as Rasa does", line)
    return [example for line in lines if line.startswith("-") and (example := line[1:].strip())]


def _marked(found: re.Match[str], place: str) -> Name:
    if found[2]:
        entity, _, value = found[2].partition(":")
        return Name(found[1].strip(), value.strip(), entity.strip(' "'), is_listed=False)
    try:
        marks = json.loads(found[3])
    except ValueError:
        raise FileError(f"{place}: {found[0][:80]} is not valid JSON. Check its quotes.") from None
    return Name(found[1].strip(), text(marks.get("value"), place), text(marks.get("entity"), place), is_listed=False)


def _names_in_json(data: Json) -> Iterator[Name]:
    """The format of Rasa 1."""
    for place, item in objects(data.get("entity_synonyms"), "entity_synonyms"):
        value = name_of(item, "value", place)
        yield from (Name(name, value) for name in (value, *texts(item.get("synonyms"), f"{place}.synonyms")))
    for place, item in objects(data.get("lookup_tables"), "lookup_tables"):
        if isinstance(elements := item.get("elements"), str):
            raise FileError(f"{place}: its elements are in another file, {elements[:80]}. List them here.")
        yield from (Name(name, entity=name_of(item, "name", place)) for name in texts(elements, f"{place}.elements"))
    for place, example in objects(data.get("common_examples"), "common_examples"):
        for where, marks in objects(example.get("entities"), f"{place}.entities"):
            start, end, value = marks.get("start"), marks.get("end"), text(marks.get("value"), where)
            said = str(example.get("text"))[start:end].strip() if type(start) is type(end) is int else value
            if said:
                is_synonym = said.casefold() != value.casefold()
                yield Name(said, value if is_synonym else "", text(marks.get("entity"), where), is_listed=False)
