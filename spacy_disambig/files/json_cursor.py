"""Walk through a JSON text of any size, holding one of its values at a time."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

from spacy_disambig.files.streams import BUFFER, FileError, redecode

_SPACE = re.compile(r"[ \t\r\n\x1a\ufeff]*")
_NEXT_PLAIN_KEY = re.compile(r'[ \r\n]*,[ \t\r\n]*"([^"\\\x00-\x1f]*)":')
_USUAL_ADVICE = "Look just before there for a missing or extra comma, quote or bracket."
_ADVICE = {  # by the character at fault
    **dict.fromkeys("/#", "JSON has no comments: remove this one."),
    **dict.fromkeys("'“”", 'Use straight double quotes: ".'),
    "`": "Remove the code fence.",
    "": "The file is cut short, or a bracket is not closed.",
}
_LONGEST_TOKEN = 32  # a fault this near the end of what has been read may be only the cut


class JsonCursor:
    """Between two steps of `items` or `keys`, the caller must take one value, whole or in steps of its own."""

    def __init__(self, reader: io.TextIOWrapper, decoder: json.JSONDecoder | None = None) -> None:
        self._reader = reader
        self._decode = (decoder or json.JSONDecoder()).raw_decode
        self._text = ""
        self._at = 0
        self._line, self._counted = 1, 0  # the line at that offset
        self._columns_dropped = 0

    @property
    def line(self) -> int:
        """Where the next value starts."""
        self.peek()
        return self._count_lines()

    def peek(self) -> str:
        """The next character that is no space, or nothing at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            assert space is not None
            self._at = space.end()
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def value(self, field: str = "") -> Any:
        self.peek()
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_TOKEN
                offset = error.pos - self._at
                if is_cut and self._read_more():
                    continue
                self._at += offset
                raise self.fault(error.msg) from None
            except (RecursionError, ValueError):
                raise FileError("nested too deeply, or holds a number that is too long.", self.line) from None
            if end < len(self._text) - _LONGEST_TOKEN or not self._read_more():
                self._at = end
                return value

    def items(self) -> Iterator[None]:
        return self._steps("]")

    def keys(self) -> Iterator[str]:
        for _ in self._steps("}"):
            if self.peek() != '"':
                raise self.fault("Expecting property name enclosed in double quotes")
            key = self.value()
            self._pass(":")
            yield key
            while plain := _NEXT_PLAIN_KEY.match(self._text, self._at):  # the quick way through a million of them
                self._at = plain.end()
                yield plain[1]

    def fault(self, problem: str) -> FileError:
        start = self._text.rfind("\n", 0, self._at)
        column = self._at - start + (start < 0) * self._columns_dropped
        advice = _ADVICE.get(self._text[self._at : self._at + 1], _USUAL_ADVICE)
        return FileError(f"not valid JSON at column {column} ({problem}). {advice}", self._count_lines())

    def _steps(self, closing: str) -> Iterator[None]:
        self._pass(self.peek())
        if self.peek() != closing:
            yield
            while self.peek() != closing:
                self._pass(",")
                yield
        self._at += 1

    def _pass(self, mark: str) -> None:
        found = self.peek()
        if found != mark:
            raise self.fault(f"Expecting '{mark}' delimiter" if found else "The file ends too soon")
        self._at += 1

    def _count_lines(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _read_more(self) -> bool:
        """It doubles what it holds, so that a long value is parsed only a few times."""
        more = self._reader.read(max(BUFFER, len(self._text) - self._at))
        if more:
            line, rest = self._count_lines(), self._text[self._at :]
            start = self._text.rfind("\n", 0, self._at)
            self._columns_dropped = self._at - start - 1 + (start < 0) * self._columns_dropped
            self._text, self._at, self._counted = rest + redecode(more, line + rest.count("\n")), 0, 0
        return bool(more)
