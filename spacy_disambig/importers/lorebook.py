"""SillyTavern's World Info, and the `character_book` of a character card. An entry is an entity, named by its keys."""

import re
from typing import Any

from spacy_disambig.importers.draft import (
    Draft,
    is_false,
    is_template,
    mapping,
    objects,
    text,
    texts,
    without_templates,
)
from spacy_disambig.types import Json

_REGULAR_EXPRESSION = re.compile(r"/.+/[a-z]{0,8}", re.DOTALL)
_PLAIN_TITLE = re.compile(r"[\w'’.-]+(?: [\w'’.-]+){0,4}")
_NOT_ALL, _NOT_ANY = 1, 2  # of `selectiveLogic`: the secondary keys count against the entry


def read_lorebook(documents: list[Any], draft: Draft) -> None:
    for document in (mapping(document, "the file") for document in documents):
        is_card = "entries" not in document
        card = mapping(document.get("data", document), "data") if is_card else {}
        book = mapping(card.get("character_book"), "character_book") if is_card else document
        entries = book.get("entries")
        for place, entry in objects(list(entries.values()) if isinstance(entries, dict) else entries, "entries"):
            _add_entry(entry, place, draft)
        if name := text(card.get("name"), "name"):
            _add_character(name, text(card.get("description"), "description"), draft)


def _add_entry(entry: Json, place: str, draft: Draft) -> None:
    title = text(entry.get("comment") or entry.get("name"), f"{place}.comment")
    if entry.get("disable") is True or is_false(entry.get("enabled")):
        draft.leave_out("entries that are switched off", title or place)
        return
    keys = _plain(entry.get("key") or entry.get("keys"), f"{place}.key", draft)
    if not keys:
        draft.leave_out("entries with no key in plain words", title or place)
        return
    # A title is its author's memo, which may be "NPC: Mira (old)". So it is a name only if it looks like one.
    is_name = _PLAIN_TITLE.fullmatch(title) and any(f" {key.casefold()} " in f" {title.casefold()} " for key in keys)
    names = [title, *keys] if is_name else keys
    logic = entry.get("selectiveLogic", mapping(entry.get("extensions"), f"{place}.extensions").get("selectiveLogic"))
    has_cues = entry.get("selective") is True and logic not in (_NOT_ALL, _NOT_ANY)
    secondary = entry.get("keysecondary") or entry.get("secondary_keys")
    fields = {
        "description": without_templates(text(entry.get("content"), f"{place}.content")),
        "cues": _plain(secondary, f"{place}.keysecondary", draft) if has_cues else None,
        "_entry": text(entry.get("uid", entry.get("id")), f"{place}.uid"),
    }
    draft.add(draft.new_id(names[0]), names, fields)


def _plain(value: Any, place: str, draft: Draft) -> list[str]:
    keys: list[str] = []
    for key in texts(value, place):
        if _REGULAR_EXPRESSION.fullmatch(key) or is_template(key):
            draft.leave_out("keys that are regular expressions or macros", key)
        else:
            keys += filter(None, map(str.strip, key.split(",")))
    return keys


def _add_character(name: str, description: str, draft: Draft) -> None:
    """The card's own character, unless its book has an entry of that name."""
    named = (key for key, entity in draft.entities.items() if entity["display"].casefold() == name.casefold())
    fields = {"type": "character", "description": without_templates(description.replace("{{char}}", name))}
    draft.add(next(named, None) or draft.new_id(name), [name], fields)
