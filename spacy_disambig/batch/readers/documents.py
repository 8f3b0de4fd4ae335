"""A log as JSON: an array of turns, or chat exports shaped as {"messages": [{"role", "content"}]}."""

import json
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from spacy_disambig.batch.log import Line
from spacy_disambig.batch.readers.layout import BARE_CONTEXT, OTHER_NAMES, TURN_FIELDS, Layout, line_of
from spacy_disambig.errors import describe_value
from spacy_disambig.files.json_cursor import JsonCursor
from spacy_disambig.files.tables import plain_name
from spacy_disambig.types import Json

_LISTS_OF_CHATS = ("conversations", "dialogues")
_LISTS = ("messages", "turns", *_LISTS_OF_CHATS)
_OF_MESSAGES = ("content", "parts", "tool_calls", "function_call")
_IDS = ("dialogue", "conversation_id", "id")


@dataclass(slots=True)
class _Chat:
    """An object that holds a list of turns, or perhaps of other chats."""

    own: Json  # its keys beside that list
    may_hold_chats: bool = False
    dialogue: Any = None  # once it has had a turn


class Documents:
    """Turns the objects of one file into lines."""

    def __init__(self, source: str, layout: Layout) -> None:
        self.source = source
        self.columns = layout.columns
        self._text = layout.columns.get("text", "text")
        self._unseen = dict(layout.columns)
        self._chats = 0

    def from_lines(self, lines: Iterable[Line]) -> Iterator[Line]:
        """JSON Lines, where a line may be a whole chat. A plain turn goes through untouched."""
        for line in lines:
            fields = line.fields
            if fields is None or ("text" in fields and not self.columns):
                yield line
            else:
                yield from self._from_value(line.number, fields, None)
        self._warn_of_unseen()

    def from_cursor(self, cursor: JsonCursor) -> Iterator[Line]:
        """Outer lists are streamed, and their items are read whole."""
        while mark := cursor.peek():
            if mark == "[":
                yield from self._from_list(cursor, None)
            elif mark == "{":
                yield from self._from_object(cursor)
            else:
                yield from self._from_value(cursor.line, cursor.value(), None)
        self._warn_of_unseen()

    def _from_list(self, cursor: JsonCursor, chat: _Chat | None) -> Iterator[Line]:
        for _ in cursor.items():
            yield from self._from_value(cursor.line, cursor.value(), chat)

    def _from_object(self, cursor: JsonCursor) -> Iterator[Line]:
        """The last turn is held back, to take the keys that stand after the list."""
        number, before, after = cursor.line, Json(), Json()
        chat, last = None, None
        for key in cursor.keys():  # noqa: SIM118
            if key in _LISTS and cursor.peek() == "[" and self._text not in before:
                chat = _Chat(before, key in _LISTS_OF_CHATS)
                for line in self._from_list(cursor, chat):
                    if last is not None:
                        yield last
                    last = line
            else:
                (before if chat is None else after)[key] = cursor.value()
        if chat is None:
            yield from self._from_value(number, before, None)
        elif last is not None:
            yield self._with_late_keys(last, after) if after and chat.dialogue is not None else last

    def _with_late_keys(self, last: Line, late: Json) -> Line:
        if "context" in late:
            self._warn('"context" stands after the messages, so it is not used. Move it before them.')
        if last.fields is None:
            return last
        earlier = last.fields.get("chat")
        late = (earlier if isinstance(earlier, dict) else {}) | late
        return line_of(last.number, last.fields | {"chat": late}, self.source)

    def _inherited(self, chat: _Chat) -> Json:
        """The first turn also gets the context, which lasts from there, and the chat's other keys."""
        if chat.dialogue is not None:
            return {"dialogue": chat.dialogue}
        self._chats += 1
        own = dict(chat.own)
        names = (self.columns.get("dialogue", ""), *_IDS)
        name = next((name for name in names if own.get(name) not in (None, "")), None)
        if name == names[0]:
            self._unseen.pop("dialogue", None)
        unnamed = self.source if self._chats == 1 else f"{self.source}#{self._chats}"
        chat.dialogue = unnamed if name is None else own.pop(name)
        context = {"context": own.pop("context")} if "context" in own else {}
        return {"dialogue": chat.dialogue} | context | ({"chat": own} if own else {})

    def _from_value(self, number: int, value: Any, chat: _Chat | None) -> Iterator[Line]:
        may_be_chat = chat is None or chat.may_hold_chats
        if isinstance(value, list) and may_be_chat and all(isinstance(item, dict) for item in value):
            value = {"messages": value}
        if not isinstance(value, dict):
            problem = f'expected a turn such as {{"text": "take the lamp"}}, found {describe_value(value)}.'
            yield Line(number, json.dumps(value, ensure_ascii=False), problem=problem, source=self.source)
            return
        key = next((key for key in _LISTS if isinstance(value.get(key), list)), None)
        if key is not None and self._text not in value:
            inner = _Chat({name: item for name, item in value.items() if name != key}, key in _LISTS_OF_CHATS)
            for item in value[key]:
                yield from self._from_value(number, item, inner)
            return
        fields = self._renamed(value)
        if "text" not in fields and "role" in fields and not fields.keys().isdisjoint(_OF_MESSAGES):
            fields = _from_message(fields)
            chat = chat or _Chat({}, dialogue=self.source)
        elif chat is not None and "role" in fields:
            fields = {"speaker": fields["role"]} | fields
        yield line_of(number, fields if chat is None else self._inherited(chat) | fields, self.source)

    def _renamed(self, fields: Json) -> Json:
        """The user's own keys stay, beside ours."""
        for ours, theirs in self.columns.items():
            if theirs in fields:
                self._unseen.pop(ours, None)
            if theirs not in fields or theirs == ours:
                continue
            value = fields.pop(theirs) if theirs in TURN_FIELDS else fields[theirs]
            if ours in TURN_FIELDS:
                fields |= ({f"original_{ours}": fields[ours]} if ours in fields else {}) | {ours: value}
            elif isinstance(context := fields.get("context") or {}, dict):
                fields["context"] = context | {ours: value}
        return fields

    def _warn_of_unseen(self) -> None:
        for ours, theirs in self._unseen.items():
            self._warn(f'no turn has the key "{theirs}", so --column {ours}={theirs} did nothing. Case counts here.')

    def _warn(self, problem: str) -> None:
        warnings.warn(f"{self.source}: {problem}", stacklevel=1)


def with_hints(lines: Iterator[Line], layout: Layout) -> Iterator[Line]:
    """A table's "Session ID" or "Location" is taken for ours, but JSON's keys are not. Say so, if the first has one."""
    for first in islice(lines, 1):
        fields = first.fields or {}
        names = {plain_name(key): key for key in fields if key not in layout.columns.values()}
        lacking = {} if "dialogue" in fields or layout.one_dialogue else {"dialogue": OTHER_NAMES["dialogue"]}
        lacking |= {} if "context" in fields else {key: (key,) for key in BARE_CONTEXT}
        for field, others in lacking.items():
            key = next((names[name] for name in others if name in names), None)
            if key and field not in layout.columns:
                advice = f"If it is the {field}, pass --column {field}={key}."
                warnings.warn(f'{first.place}: "{key}" is kept, but not used. {advice}', stacklevel=1)
        yield first
    yield from lines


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
