"""Tell the files of other tools from worlds. The package `importers` converts them."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from spacy_disambig.world.reading.fields import NAME_FIELDS

Tool = Literal["ruler", "lorebook", "rasa", "alexa", "dbt"]

DESCRIPTIONS: dict[Tool, str] = {
    "ruler": "patterns for a spaCy ruler",
    "lorebook": "a SillyTavern lorebook or character card",
    "rasa": "Rasa training data",
    "alexa": "an Alexa interaction model",
    "dbt": "a dbt schema",
}
DBT_SECTIONS = ("models", "seeds", "snapshots", "sources")


def tool_of(values: list[Any]) -> Tool | None:
    """Which tool wrote these documents or lines, if any."""
    first = values[0] if values else None
    pattern = _first_of(first, list) or first
    if _has(pattern, "label", "pattern") and not any(_has(pattern, name) for name in NAME_FIELDS):
        return "ruler"
    if not isinstance(first, Mapping) or "entities" in first or ("id" in first and "entries" not in first):
        return None
    entry = _first_of(first.get("entries"), list | Mapping)
    is_card = first.get("spec") in ("chara_card_v2", "chara_card_v3") or _has(first, "first_mes", "name")
    if is_card or _has(entry, "key", "content") or _has(entry, "keys", "content"):
        return "lorebook"
    item = _first_of(first.get("nlu"), list)
    is_nlu = any(_has(item, kind) for kind in ("intent", "synonym", "lookup", "regex"))
    if is_nlu or _has(first.get("rasa_nlu_data")):
        return "rasa"
    if _has(first.get("interactionModel"), "languageModel") or _has(first.get("languageModel"), "intents"):
        return "alexa"
    return "dbt" if any(_has(_first_of(first.get(name), list), "name") for name in DBT_SECTIONS) else None


def loads_as_world(tool: Tool, values: list[Any]) -> bool:
    """Patterns that each have an id of their own do, with those ids for names."""
    patterns = values[0] if isinstance(values[0], list) else values
    return tool == "ruler" and len({str(item["id"]) for item in patterns if _has(item, "id")}) == len(patterns)


def how_to_convert(tool: Tool, path: Path) -> str:
    command = f"spacy-disambig import {shlex.quote(str(path))} -o {'new_' * (path.name == 'world.json')}world.json"
    return f"this is {DESCRIPTIONS[tool]}, not a world. Convert it: {command}"


def _has(value: Any, *keys: str) -> bool:
    """A world may have entities with these ids, but each of those is an object."""
    if not isinstance(value, Mapping) or not all(key in value for key in keys):
        return False
    return len(keys) < 2 or not isinstance(value[keys[0]], Mapping)


def _first_of(value: Any, kind: Any) -> Any:
    members = value.values() if isinstance(value, Mapping) else value
    return next(iter(members), None) if isinstance(value, kind) else None
