"""One file of a world, in any format, as plain data."""

import io
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from spacy_disambig.files.json_cursor import JsonCursor
from spacy_disambig.files.streams import (
    BUFFER,
    FileError,
    naming_faults,
    open_text,
    opening_text,
    suffix_of,
    text_lines,
    unpacked,
)
from spacy_disambig.files.tables import find_header
from spacy_disambig.files.trees import DECODER, Cursor, Lines, RepeatedKeys, read_tree
from spacy_disambig.files.workbooks import WORKBOOK_SUFFIXES, is_workbook, open_workbook, with_header
from spacy_disambig.types import Json
from spacy_disambig.world.reading.columns import Columns, Plan
from spacy_disambig.world.reading.fields import FACT_FIELDS, FIRST_FIELDS, NAME_FIELDS
from spacy_disambig.world.reading.other_tools import Tool, tool_of
from spacy_disambig.world.reading.sheets import Sheet, as_cues, as_term, as_verb, export_judge, judge_header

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
SUFFIXES = (*FORMATS, *WORKBOOK_SUFFIXES)  # a workbook is read, but never written
TEXT_FIELDS = {*FIRST_FIELDS, *FACT_FIELDS} - {"attributes", "prior"}


@dataclass(slots=True)
class WorldFile:
    """Or one sheet of a workbook, whose path is then such as items.xlsx[People]."""

    path: Path
    lines: Lines | None = None  # filled in if it is given, since a large world has no room for it
    format: str = ""
    values: list[Any] = field(default_factory=list)  # its documents, lines or rows
    problems: list[FileError] = field(default_factory=list)
    own_columns: list[str] = field(default_factory=list)  # of a table: those that are no field
    header_row: int | None = None
    columns: Columns = ()
    text_fields: Container[str] = frozenset(TEXT_FIELDS)
    plans: list[Plan] = field(default_factory=list)  # one for each set of headings or keys
    sheet_name: str | None = None
    is_shop: bool = False
    tool: Tool | None = None  # the other tool whose file it is

    @property
    def is_table(self) -> bool:
        return self.format in ("csv", "tsv")

    @property
    def can_be_rewritten(self) -> bool:
        """Whether its entities still stand in it as they were read."""
        is_mapped = not self.is_table and any(plan.taken for plan in self.plans)
        return self.sheet_name is None and not self.is_shop and not is_mapped

    @property
    def stem(self) -> str:
        return (self.sheet_name or self.path.name).lower().partition(".")[0]

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        with self.path.open("rb", BUFFER) as stream:
            yield unpacked(cast(io.BufferedReader, stream))

    def sheet(self, stream: io.BufferedReader) -> Sheet:
        return Sheet(text_lines(stream), str(self.path), "\t" if self.format == "tsv" else ",", self.columns)

    def read(self, takes_exports: bool = True) -> list["WorldFile"]:
        """Gives itself, or a workbook's sheets. Without `takes_exports`, those with no id column are left out."""
        with naming_faults(self.path), self.path.open("rb", BUFFER) as file:
            stream = cast(io.BufferedReader, file)
            if is_workbook(stream):
                return self._read_workbook(stream, takes_exports)
            self._read_text(unpacked(stream))
            return [self]

    def _read_text(self, stream: io.BufferedReader) -> None:
        opening = opening_text(stream)
        self.format = FORMATS.get(suffix_of(self.path)) or _format_of(opening, self.columns)
        if self.format == "yaml":
            self.read_yaml(text_lines(stream))
        elif self.format in ("json", "jsonl"):
            with open_text(stream) as reader:
                self._read_trees(JsonCursor(reader, DECODER))
        elif opening.strip():
            self._read_sheet(self.sheet(stream))
        if not self.is_table:
            self.tool = tool_of(self.values)
            if self.tool is None:
                self._map_keys()

    def _read_workbook(self, stream: io.BufferedReader, takes_exports: bool) -> list["WorldFile"]:
        exports, files = export_judge(self.columns), []

        def judge(cells: list[str]) -> int:
            return judge_header(cells) or (exports(cells) if takes_exports else 0)

        with open_workbook(stream, str(self.path)) as sheets:
            for sheet in with_header(sheets, judge, 'no column is headed "id"'):
                lines: Lines | None = None if self.lines is None else {}
                file = WorldFile(Path(sheet.source), lines, "csv", columns=self.columns, sheet_name=sheet.name)
                with naming_faults(sheet.source):
                    file._read_sheet(Sheet(sheet.lines(), sheet.source, ",", self.columns))
                files.append(file)
        return files or [self]

    def read_yaml(self, lines: Iterator[str]) -> None:
        from spacy_disambig.files.yaml_cursor import YamlCursor, naming_yaml_faults

        with naming_yaml_faults():
            self._read_trees(YamlCursor(lines, self.text_fields))

    def _read_trees(self, cursor: Cursor) -> None:
        while cursor.peek():
            at = (len(self.values),)
            if self.lines is not None:
                self.lines[at] = cursor.line
            self.values.append(
                cursor.value() if self.format == "jsonl" else read_tree(cursor, SECTIONS, self.lines, at)
            )

    def _read_sheet(self, sheet: Sheet) -> None:
        holds_cues = "cues" in sheet.fields and ("id" not in sheet.fields or self.stem == "cues") and not sheet.shop
        holds_terms = {"id", "cues", "text"}.isdisjoint(sheet.fields) and not sheet.shop
        for number, record in sheet.records():
            if self.lines is not None:
                self.lines[len(self.values),] = number
            if sheet.holds_verbs:
                self.values.append(as_verb(record))
            else:
                self.values.append(as_cues(record) if holds_cues else as_term(record) if holds_terms else record)
        self.problems, self.own_columns, self.header_row = sheet.problems, sheet.own_columns, sheet.table.header.number
        self.plans, self.is_shop = [sheet.plan], sheet.shop is not None

    def _map_keys(self) -> None:
        """The keys of JSON and YAML are mapped as columns are. Only a list of records can be an export."""
        listed = _listed_records(self.values)
        has_id = any("id" in record for record in listed)
        guesses = not (has_id and any(not record.keys().isdisjoint(NAME_FIELDS) for record in listed))
        plans: dict[tuple[str, ...], Plan] = {}
        for record in (listed or _records_by_id(self.values)) if self.columns else listed if guesses else ():
            if "text" in record or "subject" in record or isinstance(record, RepeatedKeys):
                continue
            if (keys := tuple(record)) not in plans:
                plans[keys] = Plan(keys, keys, self.columns, guesses and bool(listed) and has_id == ("id" in keys))
            if plans[keys].named or plans[keys].guessed:
                fields = plans[keys].apply(record)
                record.clear()
                record.update(fields)
        self.plans = list(plans.values())


def _entities_in(values: list[Any]) -> Any:
    whole = values[0] if len(values) == 1 else values
    return whole.get("entities", whole) if isinstance(whole, dict) else whole


def _listed_records(values: list[Any]) -> list[Json]:
    entities = _entities_in(values)
    if isinstance(entities, dict):
        return [entities] if isinstance(entities.get("id") or entities.get("sku"), str | int) else []
    return [record for record in entities if isinstance(record, dict)] if isinstance(entities, list) else []


def _records_by_id(values: list[Any]) -> list[Json]:
    entities = _entities_in(values)
    records = list(entities.values()) if isinstance(entities, dict) else []
    return records if all(isinstance(record, dict) for record in records) else [entities]


def _format_of(opening: str, columns: Columns) -> str:
    """For a name that does not say."""
    if opening.lstrip()[:1] in "{[":
        return "json"
    lines = opening.splitlines(keepends=True)
    return "csv" if find_header(lines, judge_header) or find_header(lines, export_judge(columns)) else "yaml"
