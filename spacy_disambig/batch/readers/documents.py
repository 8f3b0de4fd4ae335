"""A log as JSON: turns, messages in any of the known shapes, or chats that hold them."""

import json
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from spacy_disambig.batch.log import Line, name_the_text
from spacy_disambig.batch.paths import MISSING, first_label, is_label, look_up
from spacy_disambig.batch.readers.chats import (
    CHAT_IDS,
    LISTS,
    LISTS_OF_CHATS,
    Item,
    dialogue_in,
    lists_in,
    oldest_first,
)
from spacy_disambig.batch.readers.layout import BARE_CONTEXT, EXPORTS, OTHER_NAMES, TURN_FIELDS, Layout, Lines, line_of
from spacy_disambig.batch.readers.shapes import Shape, UnreadableContent, shape_of, words_in
from spacy_disambig.errors import describe_value
from spacy_disambig.files.json_cursor import JsonCursor
from spacy_disambig.files.streams import FileError
from spacy_disambig.files.tables import plain_name
from spacy_disambig.types import Json

_HOLD_TURNS_ONLY = {*LISTS, "mapping"} - {*LISTS_OF_CHATS}
_WRAPPERS = {path.partition(".")[0] for path in LISTS if "." in path}
_IDS_OF_MESSAGES = re.compile(EXPORTS["chats"]["other_ids"])
_MOST_UNKNOWN = 100  # objects at the start of a file


class UnknownShape(FileError):
    """The file is JSON, but nothing at its start is a turn."""


@dataclass(slots=True)
class _Chat:
    """An object that holds a list of turns, or perhaps of other chats."""

    own: Json  # its keys beside that list
    key: str = ""  # of the list
    dialogue: Any = None  # once it has had a turn
    is_named: bool = False
    thread: Any = None  # the dialogue that its first message named


class Documents:
    """Turns the objects of one file into lines."""

    def __init__(self, source: str, layout: Layout) -> None:
        self.source = source
        self.columns = layout.columns
        self._text = layout.columns.get("text", "text")
        self._unseen = dict(layout.columns)
        self._is_annotated = layout.is_annotated
        self._chats = 0
        self._names: dict[Any, str] = {}  # of speakers, by id
        self._has_guessed = False

    def from_lines(self, lines: Iterable[Line]) -> Lines:
        """JSON Lines, where a line may be a whole chat. A plain turn goes through untouched."""
        for line in lines:
            fields = line.fields
            if fields is None or self._is_plain(fields):
                yield line
                continue
            try:
                yield from list(self._from_value(line.number, fields, None))
            except RecursionError:
                yield Line(line.number, line.raw, problem="nested too deeply.", source=self.source)
        self._warn_of_unseen()

    def _is_plain(self, fields: Json) -> bool:
        if self._is_annotated and "mentions" in fields:  # their offsets are into the text as it stands
            return True
        return "text" in fields and not self.columns and shape_of(fields) is None

    def from_cursor(self, cursor: JsonCursor) -> Lines:
        """Outer lists are streamed, and their items are read whole."""
        try:
            yield from _refusing_unknown(self._from_values(cursor))
        except RecursionError:
            raise FileError("nested too deeply.", cursor.line) from None
        self._warn_of_unseen()

    def _from_values(self, cursor: JsonCursor) -> Lines:
        while mark := cursor.peek():
            if mark == "[":
                yield from self._from_list(_items(cursor), None)
            elif mark == "{":
                yield from self._from_object(cursor)
            else:
                yield from self._from_value(cursor.line, cursor.value(), None)

    def _from_list(self, items: Iterator[Item], chat: _Chat | None) -> Lines:
        for number, item in oldest_first(items, chat.key if chat else ""):
            yield from self._from_value(number, item, chat)

    def _from_object(self, cursor: JsonCursor) -> Lines:
        """The last turn is held back, to take the keys that stand after the list."""
        number, before, after = cursor.line, Json(), Json()
        chat, last = None, None
        for wrapper, key in _members(cursor):
            path = f"{wrapper}.{key}" if wrapper else key
            if path not in LISTS or cursor.peek() != "[" or look_up(before, self._text) is not MISSING:
                holder = before if chat is None else after
                if wrapper and not isinstance(holder.get(wrapper), dict):
                    holder[wrapper] = {}
                (holder[wrapper] if wrapper else holder)[key] = cursor.value()
                continue
            chat = _Chat(before, path)
            for line in self._from_list(_items(cursor), chat):
                if line is None:
                    yield None
                    continue
                if last is not None:
                    yield last
                last = line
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

    def _from_value(self, number: int, value: Any, chat: _Chat | None) -> Lines:
        may_be_chat = chat is None or chat.key not in _HOLD_TURNS_ONLY
        if isinstance(value, list) and may_be_chat and all(isinstance(item, dict) for item in value):
            value = {"messages": value}
        if not isinstance(value, dict):
            problem = f'expected a turn such as {{"text": "take the lamp"}}, found {describe_value(value)}.'
            yield Line(number, json.dumps(value, ensure_ascii=False), problem=problem, source=self.source)
            return
        shape = shape_of(value, chat.key if chat else "")
        if shape is None and look_up(value, self._text) is MISSING and (lists := lists_in(value, self._text)):
            outer = {path.partition(".")[0] for path in lists}
            inner = _Chat({key: item for key, item in value.items() if key not in outer})
            for path, items in lists.items():
                inner.key = path
                yield from self._from_list(((number, item) for item in items), inner)
            return
        try:
            fields = self._as_turn(value, shape, chat)
        except UnreadableContent as error:
            yield Line(number, json.dumps(value, ensure_ascii=False), problem=str(error), source=self.source)
        else:
            yield None if fields is None else line_of(number, fields, self.source)

    def _as_turn(self, message: Json, shape: Shape | None, chat: _Chat | None) -> Json | None:
        """None for a message that is no turn. What --column names goes before what the shape says."""
        fields = self._renamed(dict(message))
        has_own_text = "text" in self.columns and look_up(message, self._text) is not MISSING
        if shape is not None and shape.is_service(message):
            return None
        if has_own_text and isinstance(fields["text"], list | dict):
            fields["text"] = words_in([fields["text"]])
        if shape is None:
            if chat is None:
                return fields
            speaker = {"speaker": fields["role"]} if "role" in fields else {}
            return self._inherited(chat, dialogue_in(message)) | speaker | fields
        speaker = self._speaker(message, shape)
        text = fields["text"] if has_own_text else shape.words(message, self._names)
        if not (text or shape.keeps_empty):
            return None
        if fields.get("text") not in (None, "", text):
            fields["original_text"] = fields["text"]
        fields.pop("text", None)
        if not has_own_text and shape.text and shape.text[0] != "text" and fields.get(shape.text[0]) == text:
            del fields[shape.text[0]]
        thread = first_label(message, shape.dialogue) if shape.dialogue else dialogue_in(message)
        if chat is not None:
            return self._inherited(chat, thread) | speaker | {"text": text} | fields
        if thread is None and "dialogue" not in fields:
            self._doubt_one_dialogue(message)
        return {"dialogue": self.source if thread is None else thread} | speaker | {"text": text} | fields

    def _speaker(self, message: Json, shape: Shape) -> Json:
        name, user = first_label(message, shape.speaker), first_label(message, shape.user)
        if name is not None and user is not None:
            self._names[user] = str(name)
        name = self._names.get(user, user) if name is None else name
        return {} if name is None else {"speaker": name}

    def _inherited(self, chat: _Chat, thread: Any) -> Json:
        """The first turn also gets the context, which lasts from there, and the chat's other keys.

        `thread` is the dialogue that the message names. Messages that name different ones are kept apart.
        """
        first = self._open(chat, thread) if chat.dialogue is None else {}
        if thread is None or (chat.is_named and (thread == chat.thread or "dialogue" in self.columns)):
            return {"dialogue": chat.dialogue} | first
        return {"dialogue": f"{chat.dialogue}#{thread}" if chat.is_named else thread} | first

    def _open(self, chat: _Chat, thread: Any) -> Json:
        self._chats += 1
        own = dict(chat.own)
        paths = (self.columns.get("dialogue", ""), *CHAT_IDS)
        path = next((path for path in paths if path and look_up(own, path) not in (None, "", MISSING)), None)
        if path == paths[0]:
            self._unseen.pop("dialogue", None)
        unnamed = self.source if self._chats == 1 else f"{self.source}#{self._chats}"
        chat.dialogue = unnamed if path is None else own.pop(path, look_up(own, path))
        chat.is_named, chat.thread = path is not None, thread
        context = {"context": own.pop("context")} if "context" in own else {}
        return context | ({"chat": own} if own else {})

    def _doubt_one_dialogue(self, message: Json) -> None:
        """A file of bare messages is one dialogue, unless a key that we don't know divides it."""
        if self._has_guessed or "dialogue" in self.columns:
            return
        self._has_guessed = True
        ids = (key for key, value in message.items() if is_label(value) and plain_name(key).endswith("_id"))
        if key := next((key for key in ids if not _IDS_OF_MESSAGES.search(plain_name(key))), None):
            self._warn(f'read as one dialogue. If "{key}" tells dialogues apart, pass --column dialogue={key}.')

    def _renamed(self, fields: Json) -> Json:
        """The user's own keys stay, beside ours."""
        for ours, theirs in self.columns.items():
            value = look_up(fields, theirs)
            if value is not MISSING:
                self._unseen.pop(ours, None)
            if value is MISSING or (theirs == ours and ours in TURN_FIELDS):
                continue
            if theirs in TURN_FIELDS:
                del fields[theirs]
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


def _items(cursor: JsonCursor) -> Iterator[Item]:
    return ((cursor.line, cursor.value()) for _ in cursor.items())


def _members(cursor: JsonCursor) -> Iterator[tuple[str, str]]:
    """The keys of an object. It steps into one that may wrap a known list, and gives that one's key as well."""
    for key in cursor.keys():  # noqa: SIM118
        if key in _WRAPPERS and cursor.peek() == "{":
            yield from ((key, inner) for inner in cursor.keys())  # noqa: SIM118
        else:
            yield "", key


def _refusing_unknown(lines: Lines) -> Lines:
    """One error for a file in a shape of its own, and not one for each of its objects."""
    start: list[Line | None] = []
    unknown: list[Line] = []
    for line in lines:
        start.append(line)
        if line is None or line.fields is None or "text" in line.fields:
            unknown.clear()
            break
        unknown.append(line)
        if len(unknown) == _MOST_UNKNOWN:
            break
    if unknown:
        theirs = {key: value for key, value in (unknown[0].fields or {}).items() if key not in ("dialogue", "chat")}
        advice = name_the_text(theirs) if theirs else "Its objects are empty."
        raise UnknownShape(f'no "text", and not a known kind of export. {advice}', unknown[0].number)
    yield from start
    yield from lines


def with_hints(lines: Lines, layout: Layout) -> Lines:
    """A table's "Session ID" or "Location" is taken for ours, but JSON's keys are not. Say so, if the first has one."""
    for first in lines:
        if first is not None:
            _hint(first, layout)
        yield first
        if first is not None:
            break
    yield from lines


def _hint(line: Line, layout: Layout) -> None:
    fields = line.fields or {}
    names = {plain_name(key): key for key in fields if key not in layout.columns.values()}
    lacking = {} if "dialogue" in fields or layout.one_dialogue else {"dialogue": OTHER_NAMES["dialogue"]}
    lacking |= {} if "speaker" in fields or "text" not in fields else {"speaker": OTHER_NAMES["speaker"]}
    lacking |= {} if "context" in fields else {key: (key,) for key in BARE_CONTEXT}
    for field, others in lacking.items():
        key = next((names[name] for name in others if name in names), None)
        if key and field not in layout.columns:
            advice = f"If it is the {field}, pass --column {field}={key}."
            warnings.warn(f'{line.place}: "{key}" is kept, but not used. {advice}', stacklevel=1)
