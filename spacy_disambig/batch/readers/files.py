"""A log's files, one after another, each in its own format."""

import io
import json
import re
import select
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import cast

from spacy_disambig.batch.log import Line, read_lines
from spacy_disambig.batch.readers.documents import Documents
from spacy_disambig.batch.readers.layout import Layout, line_of
from spacy_disambig.batch.readers.table import header_judge, read_table
from spacy_disambig.batch.readers.transcript import read_transcript, speaker_in
from spacy_disambig.errors import DisambigError
from spacy_disambig.files.json_cursor import JsonCursor
from spacy_disambig.files.streams import (
    BUFFER,
    files_in,
    naming_faults,
    open_text,
    opening_text,
    suffix_of,
    text_lines,
    unpacked,
)
from spacy_disambig.files.tables import find_header

STANDARD_INPUT = Path("-")
_SUFFIXES = ("jsonl", "ndjson", "json", "csv", "tsv", "txt")


class Log:
    """Iterate over it for its lines. A file that is missing is reported at once, before any work is done."""

    def __init__(self, paths: Sequence[Path], layout: Layout | None = None) -> None:
        self.layout = layout or Layout()
        self.paths = [file for path in paths for file in _files_of(path)]
        self.name = ", ".join(map(_name, paths))
        self.size = sum(path.stat().st_size for path in self.paths) if all(map(Path.is_file, self.paths)) else None
        self._finished = 0
        self._stream: io.BufferedReader | None = None

    @property
    def position(self) -> int:
        """How much of `size` has been read, in bytes as they are on disk."""
        return self._finished + (self._stream.tell() if self._stream and self._stream.seekable() else 0)

    @property
    def inputs(self) -> list[Path]:
        """What an output must not replace."""
        return [Path("/dev/stdin") if path == STANDARD_INPUT else path for path in self.paths]

    def is_paused(self) -> bool:
        """Whether reading on might block. A program at the other end of a pipe may be waiting for an answer."""
        if self.size is not None or self._stream is None:
            return False
        try:
            return not select.select([self._stream], [], [], 0)[0]
        except (OSError, ValueError):  # Windows can't ask this of a pipe
            return not self._stream.seekable()

    def __iter__(self) -> Iterator[Line]:
        self._finished = 0
        owners: dict[str, int] = {}  # the file in which each dialogue began
        for number, path in enumerate(self.paths):
            with naming_faults(_name(path)), self._open(path) as stream:
                lines = _read_file(unpacked(stream), path, self.layout)
                if self.layout.one_dialogue:
                    lines = _as_one_dialogue(lines, "log" if self.layout.joins_files else _name(path))
                if len(self.paths) > 1 and not self.layout.joins_files:
                    lines = _kept_apart(lines, number, owners)
                yield from lines

    @contextmanager
    def _open(self, path: Path) -> Iterator[io.BufferedReader]:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb", BUFFER))
            self._stream = cast(io.BufferedReader, stream)
            try:
                yield self._stream
            finally:
                self._finished, self._stream = self.position, None


def _name(path: Path) -> str:
    return "stdin" if path == STANDARD_INPUT else str(path)


def _files_of(path: Path) -> list[Path]:
    if path == STANDARD_INPUT:
        return [path]
    with naming_faults(path):
        path.stat()
        files = [file for file in files_in(path) if suffix_of(file) in _SUFFIXES] if path.is_dir() else [path]
    if not files:
        raise DisambigError(f"{path}: this folder has no logs. Their names end in .{', .'.join(_SUFFIXES)}.")
    return files


def _read_file(stream: io.BufferedReader, path: Path, layout: Layout) -> Iterator[Line]:
    source = _name(path)
    format = layout.format or _format_of(opening_text(stream), suffix_of(path), layout)
    if format == "jsonl":
        return Documents(source, layout).from_lines(read_lines(stream, source))
    if format == "json":
        return _read_json(stream, Documents(source, layout))
    if format == "transcript":
        return read_transcript(text_lines(stream), source)
    return read_table(text_lines(stream), source, layout, "\t" if format == "tsv" else ",")


def _read_json(stream: io.BufferedReader, documents: Documents) -> Iterator[Line]:
    with open_text(stream) as reader:
        yield from documents.from_cursor(JsonCursor(reader))


def _format_of(opening: str, suffix: str, layout: Layout) -> str:
    """Names lie, so the content has the first word. It never waits for more than a pipe has sent."""
    lines = [line for line in re.split(r"\r\n?|\n", opening, maxsplit=40)[:40] if line.strip()]
    first = lines[0].strip() if lines else "{}"
    if suffix in ("csv", "tsv") and lines:
        return suffix
    if first == "{" or re.match(r"\s*\[\s*(\[\s*)?(\{|\]|$)", opening):
        return "json"
    if first.startswith("{"):
        is_open = first.endswith(("[", "{")) or suffix == "json"
        return "json" if is_open and not (len(lines) > 1 and _is_json(first)) else "jsonl"
    has_turns = any(line.startswith('{"') for line in lines)
    if suffix in ("jsonl", "ndjson", "json"):
        return "json" if suffix == "json" and not has_turns else "jsonl"
    header = find_header([f"{line}\n" for line in lines], header_judge(layout.columns))
    if layout.columns or (header and header[0] in lines[header[1] - 1] and not speaker_in(lines[header[1] - 1])):
        return "csv"
    return "transcript" if not has_turns and (suffix == "txt" or any(map(speaker_in, lines))) else "jsonl"


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _as_one_dialogue(lines: Iterator[Line], dialogue: str) -> Iterator[Line]:
    for line in lines:
        if line.fields is None or line.fields.get("dialogue") not in (None, ""):
            yield line
        else:
            yield line_of(line.number, line.fields | {"dialogue": dialogue}, line.source)


def _kept_apart(lines: Iterator[Line], file: int, owners: dict[str, int]) -> Iterator[Line]:
    """Exports often number their dialogues from 1 each time. One's context must not leak into another's."""
    has_warned = False
    for line in lines:
        dialogue = line.fields.get("dialogue") if line.fields else None
        label = str(dialogue).strip() if isinstance(dialogue, str | int | float) else ""
        if not label or owners.setdefault(label, file) == file:
            yield line
            continue
        renamed = f"{line.source}#{label}"
        if not has_warned:
            has_warned = True
            warnings.warn(
                f'{line.place}: an earlier file has a dialogue "{label}" too, so this one is "{renamed}". '
                "If dialogues go on from one file to the next, pass --join-files.",
                stacklevel=1,
            )
        yield line_of(line.number, (line.fields or {}) | {"dialogue": renamed}, line.source)
