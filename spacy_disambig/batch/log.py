"""Read a log, a line at a time. A bad line is a value, so that it can be reported and the run can go on."""

import io
import json
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from spacy_disambig.batch.paths import describe_keys
from spacy_disambig.encoding import decode, wide_encoding
from spacy_disambig.errors import DisambigError, describe_value, did_you_mean
from spacy_disambig.files.streams import LONGEST_LINE, TOO_LONG, bounded_lines
from spacy_disambig.types import Json

_EXAMPLE = 'Write one turn a line, as {"text": "take the lamp"}.'
_OF_BAD_LINES = ("mentions", "error")
_SHOWN = 200  # characters of a line that is too long


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    raw: str
    fields: Json | None = None  # None where the line is not a JSON object
    problem: str = ""
    source: str = ""  # the name of its file

    @property
    def place(self) -> str:
        return f"{self.source}:{self.number}"


@dataclass(frozen=True, slots=True)
class Turn:
    text: str
    dialogue: str | None
    speaker: str | None
    context: Any


def read_lines(stream: io.BufferedReader, source: str = "") -> Iterator[Line]:
    """Blank lines are skipped, but counted."""
    encoding = wide_encoding(stream.peek(4))
    # Latin-1 passes bytes through unchanged, so each line is decoded by itself and damage stays on its own line.
    reader = io.TextIOWrapper(stream, encoding or "latin-1", errors="replace")
    try:
        for number, raw in enumerate(bounded_lines(reader), 1):
            if len(raw) > LONGEST_LINE:
                start = raw[:_SHOWN] if encoding else raw[:_SHOWN].encode("latin-1").decode("utf-8", "ignore")
                yield Line(number, f"{start}...", problem=TOO_LONG, source=source)
                continue
            try:
                text = (raw if encoding or raw.isascii() else decode(raw.encode("latin-1"))).lstrip("\ufeff").strip()
            except UnicodeDecodeError:
                shown = raw.encode("latin-1").decode("utf-8", "backslashreplace").strip()
                yield Line(number, shown, problem="not text in a known encoding. Save the log as UTF-8.", source=source)
                continue
            if text.strip("\x1a"):  # old Windows tools end a file with Ctrl-Z
                yield _parse(number, text, source)
    finally:
        if not stream.closed:
            reader.detach()


def _parse(number: int, raw: str, source: str) -> Line:
    try:
        fields = json.loads(raw)
    except json.JSONDecodeError as error:
        problem = f"not valid JSON at column {error.colno} ({error.msg}). {_EXAMPLE}"
        problem += "" if raw.startswith("{") else " For another format, pass --log-format."
    except (RecursionError, ValueError):
        problem = f"nested too deeply, or holds a number that is too long. {_EXAMPLE}"
    else:
        if isinstance(fields, dict):
            return Line(number, raw, fields, "", source)
        problem = f"expected an object, found {describe_value(fields)}. {_EXAMPLE}"
    return Line(number, raw, problem=problem, source=source)


def read_turn(line: Line) -> Turn:
    fields = line.fields
    if fields is None:
        raise DisambigError(line.problem)
    if "text" not in fields:
        near = next((key for key in fields if key != "context" and did_you_mean(key, ["text"])), None)
        if near:
            raise DisambigError(f'no "text". Rename "{near}" to "text", or pass --column text={near}.')
        # Without the keys that a run adds or renames, so that annotating its output again changes nothing.
        theirs = {key: value for key, value in fields.items() if key.removeprefix("original_") not in _OF_BAD_LINES}
        raise DisambigError(f'no "text". {name_the_text(theirs) if theirs else _EXAMPLE}')
    if not isinstance(fields["text"], str):
        raise DisambigError(f"text: expected text, found {describe_value(fields['text'])}. Put it in double quotes.")
    context = {} if fields.get("context") is None else fields["context"]
    return Turn(fields["text"], _read_label(fields, "dialogue"), _read_label(fields, "speaker"), context)


def name_the_text(fields: Json) -> str:
    """Advice for an object of a shape that is not known."""
    return f"The keys are {describe_keys(fields)}. Name the one that holds the words with --column text=KEY."


def dialogue_of(line: Line) -> str | None:
    try:
        return _read_label(line.fields or {}, "dialogue")
    except DisambigError:
        return None  # `read_turn` reports it


def _read_label(fields: Json, key: str) -> str | None:
    value = fields.get(key)
    if isinstance(value, str) and value.isascii():
        return value.strip() or None
    if isinstance(value, dict | list | bool):
        raise DisambigError(f"{key}: expected text or a number, found {describe_value(value)}.")
    if isinstance(value, float) and value.is_integer():  # pandas writes 1.0 in a column that has gaps
        value = int(value)
    # However an editor spaced or composed it, it is the same label.
    return None if value is None else unicodedata.normalize("NFC", str(value)).strip() or None
