"""Lay a translation over a world. It gives words only: what is where, and whose, is the same in every language.

This is done once, as the world is loaded. From then on its entities are in the pipeline's language, and so are edits.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from spacy_disambig.types import Json
from spacy_disambig.world.reading.terms import term_key

LABELS = ("display", "name")
ALIASES = ("primary_aliases", "qualified_aliases", "aliases", "ambiguous_aliases")
WORDED = (*LABELS, *ALIASES, "adjectives", "attributes", "description", "cues", "grammatical_gender")


@dataclass(slots=True)
class Translation:
    """Checked, and in one shape whatever its files were like. Entities and facts are by id, in or out of the world."""

    entities: dict[str, Json] = field(default_factory=dict)
    cues: dict[str, list[str]] = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)
    terms: dict[str, str] = field(default_factory=dict)

    @classmethod
    def kept_in(cls, sections: Mapping[str, Any], code: str) -> "Translation":
        """The one that `laid_over` left in a world, for the entities and facts that are added later."""
        return cls(**(sections.get("translations") or {}).get(code, {}))

    def names(self, entity_id: str) -> bool:
        return not self.entities.get(entity_id, {}).keys().isdisjoint((*LABELS, *ALIASES))

    def laid_over(self, data: Any, code: str) -> Any:
        """`data` is left as it was. Whatever is broken in it is passed on, for the validator to report."""
        if not isinstance(data, Mapping) or not isinstance(entities := data.get("entities", data), Mapping):
            return data
        world = dict(data) if "entities" in data else {}
        # A copy would hide an id that is written twice.
        if self.entities and not getattr(entities, "repeated", None):
            entities = {key: self.over_entity(str(key), fields) for key, fields in entities.items()}
        if self.cues and isinstance(cues := world.get("cues") or {}, Mapping):
            world["cues"] = {**cues, **self.cues}
        if isinstance(facts := world.get("facts"), list | tuple):
            world["facts"] = list(map(self.over_fact, facts))
        return world | {"entities": entities, "translations": {code: self.to_dict()}}

    def to_dict(self) -> Json:
        others: Json = {"terms": self.terms, "cues": self.cues, "facts": self.facts}
        return {"entities": self.entities} | {name: table for name, table in others.items() if table}

    def over_fact(self, fields: Any) -> Any:
        text = self.facts.get(str(fields.get("id"))) if isinstance(fields, Mapping) else None
        return fields if text is None else {**fields, "text": text}

    def over_entity(self, entity_id: str, fields: Any) -> Any:
        given = self.entities.get(entity_id)
        if not given or not isinstance(fields, Mapping) or getattr(fields, "repeated", None):
            return fields
        words = {name: given[name] for name in WORDED if name in given}
        if "attributes" in words and isinstance(written := fields.get("attributes") or {}, Mapping):
            texts = {name: value for name, value in words["attributes"].items() if _is_text(value)}
            replaced = set(map(term_key, texts))
            words["attributes"] = {key: written[key] for key in written if term_key(str(key)) not in replaced} | texts
        if "adjectives" in words or ("attributes" in words and "adjectives" in fields):
            words["adjectives"] = _adjectives(fields.get("adjectives"), given)
        kept = _without_names(fields, given) if self.names(entity_id) else fields
        return {**kept, **words}


def _is_text(value: Any) -> bool:
    """Numbers and truth values are the world's. A translator's copy of one would go stale."""
    return all(isinstance(item, str) for item in (value if isinstance(value, list | tuple) else [value]))


def _without_names(fields: Mapping[str, Any], given: Json) -> Json:
    """Aliases go as a whole, or "pie" would still find the cake where it means a foot. Gregor stays Gregor."""
    if not given.keys().isdisjoint(LABELS):
        dropped = {*ALIASES, *LABELS, "grammatical_gender"}
        return {name: value for name, value in fields.items() if name not in dropped}
    kept = {name: value for name, value in fields.items() if name not in ALIASES}
    first = next((alias for name in ALIASES for alias in _listed(fields.get(name))), None)
    is_only_name = isinstance(first, str) and first[:1].isupper() and not any(map(fields.get, LABELS))
    return kept | {"display": first} if is_only_name else kept


def _adjectives(written: Any, given: Json) -> list[Any]:
    """Plain ones give way to the translation's. `color:red` stays, unless the translation has a word for `color`."""
    own = given.get("adjectives", [])
    stated = {term_key(text.partition(":")[0]) for text in own if ":" in text}
    stated.update(term_key(name) for name, value in given.get("attributes", {}).items() if _is_text(value))

    def stays(text: str) -> bool:
        name, colon, _ = text.partition(":")
        return term_key(name) not in stated if colon else "adjectives" not in given

    return [*(text for text in _listed(written) if not isinstance(text, str) or stays(text)), *own]


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value] if value else []
