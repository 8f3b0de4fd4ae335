"""The custom slot types of an Alexa interaction model. Each value is an entity, with its synonyms for aliases."""

from typing import Any

from spacy_disambig.importers.draft import Draft, mapping, name_of, objects, text, texts, type_words
from spacy_disambig.types import Json


def read_slot_types(documents: list[Any], draft: Draft) -> None:
    for document in (mapping(document, "the file") for document in documents):
        model = mapping(document.get("interactionModel", document), "interactionModel")
        for place, slot_type in objects(mapping(model.get("languageModel"), "languageModel").get("types"), "types"):
            name, values = name_of(slot_type, "name", place), slot_type.get("values")
            if "valueSupplier" in slot_type:
                draft.leave_out("slot types whose values are in a catalog", name)
            if isinstance(values, list):  # the first version of the format has texts
                values = [{"name": {"value": value}} if isinstance(value, str) else value for value in values]
            for where, value in objects(values, f"{place}.values"):
                _add_value(value, name, where, draft)


def _add_value(value: Json, slot_type: str, place: str, draft: Draft) -> None:
    """Ids are unique only within a slot type. The same value in two types is one thing."""
    names = mapping(value.get("name"), f"{place}.name")
    name = name_of(names, "value", f"{place}.name")
    key = text(value.get("id"), f"{place}.id") or name
    other = draft.entities.get(key)
    if other and other["_slot_type"] != slot_type and other["display"].casefold() != name.casefold():
        key = f"{slot_type}.{key}"
    fields = {"type": type_words(slot_type), "_slot_type": slot_type}
    draft.add(key, [name, *texts(names.get("synonyms"), f"{place}.name.synonyms")], fields)
