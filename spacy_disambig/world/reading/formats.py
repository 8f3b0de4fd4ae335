"""One file of a world, in any format, as plain data."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from spacy_disambig.files.json_cursor import JsonCursor
from spacy_disambig.files.streams import BUFFER, FileError, open_text, opening_text, suffix_of, text_lines, unpacked
from spacy_disambig.files.tables import find_header
from spacy_disambig.files.trees import DECODER, Cursor, Lines, read_tree
from spacy_disambig.world.reading.fields import FACT_FIELDS, FIRST_FIELDS
from spacy_disambig.world.reading.sheets import Sheet, as_cues, as_term, as_verb, judge_header

SECTIONS = ("entities", "cues", "facts")
FORMATS = {
    "json": "json",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "yaml": "yaml",
    "yml": "yaml",
    "csv": "csv",
    "tsv": "tsv",
}
TEXT_FIELDS = {*FIRST_FIELDS, *FACT_FIELDS} - {"attributes", "prior"}


@dataclass(slots=True)
class WorldFile:
    path: Path
    lines: Lines | None = None  # filled in if it is given, since a large world has no room for it
    format: str = ""
    values: list[Any] = field(default_factory=list)  # its documents, lines or rows
    problems: list[FileError] = field(default_factory=list)
    own_columns: list[str] = field(default_factory=list)  # of a table: those that are no field
    header_row: int | None = None

    @property
    def stem(self) -> str:
        return self.path.name.lower().partition(".")[0]

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        with self.path.open("rb", BUFFER) as stream:
            yield unpacked(cast(io.BufferedReader, stream))

    def sheet(self, stream: io.BufferedReader) -> Sheet:
        return Sheet(text_lines(stream), str(self.path), "\t" if self.format == "tsv" else ",")

    def read(self) -> None:
        with self.open() as stream:
            opening = opening_text(stream)
            self.format = FORMATS.get(suffix_of(self.path)) or _format_of(opening)
            if self.format == "yaml":
                self.read_yaml(text_lines(stream))
            elif self.format in ("json", "jsonl"):
                with open_text(stream) as reader:
                    self._read_trees(JsonCursor(reader, DECODER))
            elif opening.strip():
                self._read_sheet(self.sheet(stream))

    def read_yaml(self, lines: Iterator[str]) -> None:
        from spacy_disambig.files.yaml_cursor import YamlCursor, naming_yaml_faults

        with naming_yaml_faults():
            self._read_trees(YamlCursor(lines, TEXT_FIELDS))

    def _read_trees(self, cursor: Cursor) -> None:
        while cursor.peek():
            at = (len(self.values),)
            if self.lines is not None:
                self.lines[at] = cursor.line
            self.values.append(
                cursor.value() if self.format == "jsonl" else read_tree(cursor, SECTIONS, self.lines, at)
            )

    def _read_sheet(self, sheet: Sheet) -> None:
        holds_cues = "cues" in sheet.keys and ("id" not in sheet.keys or self.stem == "cues")
        holds_terms = "id" not in sheet.keys and "cues" not in sheet.keys and "text" not in sheet.keys
        for number, record in sheet.records():
            if self.lines is not None:
                self.lines[len(self.values),] = number
            if sheet.holds_verbs:
                self.values.append(as_verb(record))
            else:
                self.values.append(as_cues(record) if holds_cues else as_term(record) if holds_terms else record)
        self.problems, self.own_columns, self.header_row = sheet.problems, sheet.own_columns, sheet.table.header.number


def _format_of(opening: str) -> str:
    """For a name that does not say."""
    if opening.lstrip()[:1] in "{[":
        return "json"
    return "csv" if find_header(opening.splitlines(keepends=True), judge_header) else "yaml"
