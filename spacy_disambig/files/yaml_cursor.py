"""Walk through YAML as through JSON. A parser would make false of "no", 7 of "007" and a date of "2024-01-02"."""

import math
import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import yaml

from spacy_disambig.files.cells import read_scalar
from spacy_disambig.files.streams import FileError
from spacy_disambig.files.trees import read_object

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")}
_NUMBER_FIELDS = ("prior", "quantity")
_FLOAT = re.compile(r"[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?", re.ASCII)
_SURE_FLOAT = re.compile(r"[-+]?(?:\.\d+|[1-9](?:\.\d+)?e[-+]?\d\d?)", re.ASCII)  # 4E2 may be a room, 123e45 a colour
# Anchors within anchors can grow without limit. A size is in characters, with some more for each value.
_VALUE_SIZE = 20
_ANY_GROWTH, _MOST_GROWTH = 10_000_000, 100


class _LineSource:
    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines

    def read(self, size: int) -> str:
        return next(self._lines, "")


@contextmanager
def naming_yaml_faults() -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        advice = "Check the indentation, use no tabs, and put quotes around text that holds a colon."
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise FileError(f"not valid YAML ({error.problem}). {advice}", line) from None
    except yaml.YAMLError:
        raise FileError("not valid YAML: it holds a control character. Remove it.") from None
    except RecursionError:
        raise FileError("nested too deeply.") from None


class YamlCursor:
    """Under the keys in `text_fields`, even 1.10 and true are text, as written."""

    def __init__(self, lines: Iterator[str], text_fields: Container[str]) -> None:
        source: Any = _LineSource(lines)
        self._events: Iterator[Any] = iter(yaml.parse(source, LOADER))
        self._event: Any = next(self._events)
        self._text_fields = text_fields
        self._anchors: dict[str, tuple[Any, int]] = {}  # each with its size
        self._made = 0
        self._key_line = 0

    @property
    def line(self) -> int:
        return self._key_line or int(self._event.start_mark.line) + 1

    def peek(self) -> str:
        """A bracket for what can be read in steps, "=" for any other value, and nothing at the end."""
        while isinstance(self._event, yaml.StreamStartEvent | yaml.DocumentStartEvent | yaml.DocumentEndEvent):
            self._take()
        if isinstance(self._event, yaml.CollectionStartEvent) and not (self._event.anchor or self._event.tag):
            return "{" if isinstance(self._event, yaml.MappingStartEvent) else "["
        return "" if isinstance(self._event, yaml.StreamEndEvent) else "="

    def items(self) -> Iterator[None]:
        self._take()
        while not isinstance(self._event, yaml.CollectionEndEvent):
            yield
        self._take()

    def keys(self) -> Iterator[str]:
        for key in self._keys():
            if key == "<<":
                raise FileError("<< can only be used inside an entity. Write these entries out.", self.line)
            yield key

    def value(self, field: str = "") -> Any:
        event: Any = self._event
        made = self._made
        if isinstance(event, yaml.AliasEvent):
            return self._copy()
        if event.tag not in (None, "!") and event.tag not in _TAGS:
            raise FileError(f"the tag {event.tag} has no meaning here. Remove it, or quote the text.", self.line)
        self._made += _VALUE_SIZE + len(getattr(event, "value", ""))
        value: Any
        if isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(field)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(field) for _ in self.items()]
        elif self._take().style or (event.tag or "").endswith(":str"):
            value = event.value
        else:
            value = None if event.value in _NULLS else event.value
            if value is not None and field not in self._text_fields:
                value = _read_plain(value, field in _NUMBER_FIELDS or (event.tag or "").endswith(":float"))
        if event.anchor:
            self._anchors[event.anchor] = value, self._made - made
        return value

    def _take(self) -> Any:
        event, self._event, self._key_line = self._event, next(self._events), 0
        return event

    def _keys(self) -> Iterator[str]:
        for _ in self.items():
            line = self.line
            if not isinstance(self._event, yaml.ScalarEvent):
                raise FileError("a key must be plain text. Put quotes around it.", line)
            key = self._take().value
            self._key_line, self._made = line, self._made + len(key)
            yield key

    def _mapping(self, field: str) -> dict[str, Any]:
        pairs, inherited = [], dict[str, Any]()
        for key in self._keys():
            line, value = self.line, self.value({"attributes": "", "cues": "cues"}.get(field, key))
            if key != "<<":
                pairs.append((key, value))
                continue
            for merged in value if isinstance(value, list) else [value]:
                if not isinstance(merged, dict):
                    raise FileError("<< takes a mapping, such as *defaults.", line)
                inherited = merged | inherited
        own = read_object(pairs)
        own.update({key: value for key, value in inherited.items() if key not in own})
        return own

    def _copy(self) -> Any:
        line, written, name = self.line, self._event.start_mark.index, self._take().anchor
        if name not in self._anchors:
            raise FileError(f"*{name} refers to no anchor that is complete above it. If it is text, quote it.", line)
        value, size = self._anchors[name]
        self._made += size
        if self._made > _ANY_GROWTH + _MOST_GROWTH * written:
            raise FileError(f"*{name} repeats its anchors too many times over. Write less with them.", line)
        return deepcopy(value)


def _read_plain(text: str, is_number: bool) -> Any:
    value = read_scalar(text)
    if isinstance(value, str) and (_FLOAT if is_number else _SURE_FLOAT).fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return value
