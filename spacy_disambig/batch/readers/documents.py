"""A log as JSON: an array of turns, or chat exports shaped as {"messages": [{"role", "content"}]}."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from spacy_disambig.batch.log import Line
from spacy_disambig.batch.readers.layout import TURN_FIELDS, Layout, line_of
from spacy_disambig.errors import describe_value
from spacy_disambig.files.json_cursor import JsonCursor
from spacy_disambig.types import Json

_LISTS = ("messages", "turns", "conversations", "dialogues")
_OF_MESSAGES = ("content", "parts", "tool_calls", "function_call")
_IDS = ("dialogue", "conversation_id", "id")


class Documents:
    """Turns the objects of one file into lines."""

    def __init__(self, source: str, layout: Layout) -> None:
        self.source = source
        self.columns = layout.columns
        self._text = layout.columns.get("text", "text")
        self._chats = 0

    def from_lines(self, lines: Iterable[Line]) -> Iterator[Line]:
        """JSON Lines, where a line may be a whole chat. A plain turn goes through untouched."""
        for line in lines:
            fields = line.fields
            if fields is None or ("text" in fields and not self.columns):
                yield line
            else:
                yield from self._from_value(line.number, fields, None)

    def from_cursor(self, cursor: JsonCursor) -> Iterator[Line]:
        while cursor.peek():
            yield from self._walk(cursor, None)

    def _walk(self, cursor: JsonCursor, chat: Json | None) -> Iterator[Line]:
        """Outer lists are streamed, and their items are read whole."""
        number = cursor.line
        if cursor.peek() == "[":
            for _ in cursor.items():
                yield from self._from_value(cursor.line, cursor.value(), chat)
        elif cursor.peek() == "{":
            fields: Json = {}
            holds_turns = False
            for key in cursor.keys():  # noqa: SIM118
                if key in _LISTS and cursor.peek() == "[" and self._text not in fields:
                    holds_turns = True
                    yield from self._walk(cursor, self._open_chat(fields, key))
                else:
                    fields[key] = cursor.value()
            if not holds_turns:
                yield from self._from_value(number, fields, chat)
        else:
            yield from self._from_value(number, cursor.value(), chat)

    def _open_chat(self, fields: Json, key: str = "messages") -> Json | None:
        """What its turns inherit. The context goes to the first, and lasts from there."""
        if key in ("conversations", "dialogues"):
            return None
        self._chats += 1
        ids = (fields.get(name) for name in (self.columns.get("dialogue", ""), *_IDS))
        unnamed = self.source if self._chats == 1 else f"{self.source}#{self._chats}"
        inherited = {"dialogue": next((value for value in ids if value not in (None, "")), unnamed)}
        return inherited | ({"context": fields["context"]} if "context" in fields else {})

    def _from_value(self, number: int, value: Any, chat: Json | None) -> Iterator[Line]:
        if isinstance(value, list) and chat is None and all(isinstance(item, dict) for item in value):
            value = {"messages": value}
        if not isinstance(value, dict):
            problem = f'expected a turn such as {{"text": "take the lamp"}}, found {describe_value(value)}.'
            yield Line(number, json.dumps(value, ensure_ascii=False), problem=problem, source=self.source)
            return
        key = next((key for key in _LISTS if isinstance(value.get(key), list)), None)
        if key is not None and self._text not in value:
            inner = self._open_chat(value, key)
            for item in value[key]:
                yield from self._from_value(number, item, inner)
            return
        fields = self._renamed(value)
        if "text" not in fields and "role" in fields and not fields.keys().isdisjoint(_OF_MESSAGES):
            fields = _from_message(fields)
            chat = chat or {"dialogue": self.source}
        elif chat is not None and "role" in fields:
            fields = {"speaker": fields["role"]} | fields
        yield line_of(number, fields if chat is None else chat | fields, self.source)
        if chat is not None:
            chat.pop("context", None)

    def _renamed(self, fields: Json) -> Json:
        """The user's own keys stay, beside ours."""
        for ours, theirs in self.columns.items():
            if theirs not in fields or theirs == ours:
                continue
            value = fields.pop(theirs) if theirs in TURN_FIELDS else fields[theirs]
            if ours in TURN_FIELDS:
                fields |= ({f"original_{ours}": fields[ours]} if ours in fields else {}) | {ours: value}
            elif isinstance(context := fields.get("context") or {}, dict):
                fields["context"] = context | {ours: value}
        return fields


def _from_message(message: Json) -> Json:
    """Content may be a list of parts, of which some are pictures, or missing, beside a call to a tool."""
    content = message.get("content", message.get("parts"))
    if isinstance(content, dict):
        content = content.get("parts", [content])
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        content = "\n".join(part for part in parts if isinstance(part, str))
    turn = {"speaker": message.get("name") or message["role"], "text": "" if content is None else content}
    return turn | {key: value for key, value in message.items() if key != "content" or not isinstance(value, str)}
