"""A world's table: one entity, fact, list of cues or role of a verb a row."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

from spacy_disambig.files.cells import DECIMAL_COMMA, THOUSANDS, CellError, read_list, read_literal, read_values
from spacy_disambig.files.streams import FileError
from spacy_disambig.files.tables import Row, Table, plain_name
from spacy_disambig.types import Json
from spacy_disambig.world.reading.fields import ENTITY_FIELDS, FACT_FIELDS, FIRST_FIELDS, read_texts
from spacy_disambig.world.reading.later_columns import LaterColumns, split_pairs
from spacy_disambig.world.reading.sections import first_fault

LIST_FIELDS = tuple(name for name, reader in ENTITY_FIELDS.items() if reader is read_texts)
_FIELDS = (
    {name: name for name in (*FIRST_FIELDS, *FACT_FIELDS)}
    | {re.sub("(?<=alias)es$|(?<=e)s$", "", name): name for name in LIST_FIELDS}
    | {"entity_id": "id", "display_name": "display", "pronouns": "pronoun", "events": "event", "sub_type": "subtype"}
)
_ATTRIBUTE = re.compile(r"attr(?:ibutes?)?\s*[.:]\s*(.+)", re.IGNORECASE)
_CUE_TARGETS = ("id", "type", "subtype")
# What a spreadsheet leaves where a formula failed, or of a long number that it rounded.
_FAILED_FORMULA = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!)")
_AMOUNT = re.compile(r"[$€£¥]\s?\d[\d.,]*|\d[\d.,\s]*[$€£¥]")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


def judge_header(cells: list[str]) -> int:
    if {"term", "translation"} <= set(map(plain_name, cells)):
        return 2
    if _heads_verbs(cells):
        return 2
    fields = {_FIELDS.get(plain_name(cell)) for cell in cells} - {None}
    return len(fields) if fields & {"id", "text"} or ("cues" in fields and fields <= {"cues", *_CUE_TARGETS}) else 0


def _heads_verbs(cells: list[str]) -> bool:
    names = set(map(plain_name, cells))
    return {"verb", "role"} <= names and {"id", "text", "cues"}.isdisjoint(map(_FIELDS.get, names))


class Sheet:
    def __init__(self, lines: Iterator[str], source: str, usual_delimiter: str = ",") -> None:
        self.source = source
        advice = 'no column is headed "id". Add one, with a different id on each row.'
        self.table = Table(lines, judge_header, advice, usual_delimiter)
        self.holds_verbs = _heads_verbs(self.table.headings)
        self.keys = list(map(_key_for_verbs if self.holds_verbs else _key_for, self.table.headings))
        self.table.refuse_repeats(self.keys)
        self._amounts: dict[str, tuple[int, str]] = {}  # by column: the first row and cell with a currency
        self._marks: dict[str, tuple[int, str]] = {}  # the first number like 1,5, and the first like 1.200
        holds_entities = "id" in self.keys and not {"subject", "text"} <= set(self.keys)
        self._later = LaterColumns(self.keys if holds_entities else [], self.table.delimiter == ";")
        self.problems: list[FileError] = []
        self._separators: dict[str, dict[str, tuple[int, str]]] = {}  # by column: the first row and cell with each

    @property
    def own_columns(self) -> list[str]:
        """Those that are no field. It is known once the rows have been read."""
        later = self._later
        own = (key for key in self.keys if key and key.partition(".")[0] not in _FIELDS and not self.holds_verbs)
        return [key for key in own if key not in later or (key in later.unread and key not in later.used)]

    def records(self) -> Iterator[tuple[int, Json]]:
        for row in self.table:
            try:
                record = self.read(row)
            except CellError as error:
                self.problems.append(FileError(str(error), row.number))
                continue
            if _is_total(record):
                self._warn(row.number, "left out, as a row of totals. If it is an entity, give it a display name.")
            else:
                yield row.number, self._later.read(record, row.number)
        for key, (number, cell) in self._later.unread.items():
            if THOUSANDS.fullmatch(cell):
                self._warn(
                    number, f'{key}: "{cell}" is not used: it could be thousands or a fraction. Write it plainly.'
                )
            elif key in self._later.used:
                self._warn(number, f'{key}: "{cell}" is not used, as it has another shape than the rest of its column.')
        if len(self._marks) > 1 and not self.problems:
            (number, cell), (_, other) = self._marks["."], self._marks[","]
            problem = f'"{cell}" could be thousands, since this table has "{other}". Use one kind of decimal mark.'
            self.problems.append(FileError(problem, number))
        for key, (number, cell) in self._amounts.items():
            self._warn(number, f'{key}: "{cell}" is read as text, so it can\'t be compared. Write the number alone.')
        for key, firsts in self._separators.items():
            if "," in firsts and len(firsts) > 1:
                (number, cell), other = firsts[","], next(mark for mark in firsts if mark != ",")
                problem = f'"{cell}" was split at its commas, though other rows use "{other}"'
                advice = f'If it is one value, write "{cell}{other}". If not, use "{other}" here too.'
                self._warn(number, f"{key}: {problem}. {advice}")

    def _warn(self, row: int, message: str) -> None:
        warnings.warn(f"{self.source}:{row}: {message}", stacklevel=1)

    def read(self, row: Row) -> Json:
        if row.problem:
            raise CellError(row.problem)
        fields: Json = {}
        for column, (key, cell) in enumerate(zip(self.keys, row.cells, strict=False), 1):
            if cell := cell.strip():
                try:
                    self._read_cell(fields, key or f"column_{column}", cell, row)
                except CellError as error:
                    raise CellError(f"{key}: {error}") from None
        if self.holds_verbs and not fields.keys() >= {"verb", "role"}:
            raise CellError('this row lacks its verb or its role. Give both, such as "pry" and "object".')
        if self.holds_verbs and (fault := first_fault("verbs", as_verb(fields)["verbs"])):
            raise CellError(f"{fault[0]}: {fault[1]}.")
        return fields

    def _read_cell(self, fields: Json, key: str, cell: str, row: Row) -> None:
        is_attribute = key.startswith("attributes.")
        if cell[0] == "#" and (key in FIRST_FIELDS or is_attribute) and _FAILED_FORMULA.fullmatch(cell):
            raise CellError(f"{cell} is what a failed formula leaves. Mend the formula, or empty the cell.")
        if key == "id" and _ROUNDED.fullmatch(cell):
            raise CellError(f"{cell} is a long number that a spreadsheet has rounded. Format the column as text.")
        if key in LIST_FIELDS:
            fields[key] = self._read_list(key, cell, row)
        elif key == "prior":
            fields[key] = self._read_value(cell, row)
        elif is_attribute:
            if _AMOUNT.fullmatch(cell):
                self._amounts.setdefault(key, (row.number, cell))
            fields.setdefault("attributes", {})[key.removeprefix("attributes.")] = self._read_value(cell, row)
        elif key == "attributes":
            fields[key] = fields.get(key, {}) | self._read_attributes(cell)
        else:
            fields[key] = cell

    def _read_list(self, key: str, cell: str, row: Row) -> list[Any]:
        mark = "" if cell[0] == "[" or "\n" in cell else "|" if "|" in cell else ";" if ";" in cell else ","
        if mark == "," and "," in cell and cell.casefold() in self._names_in(row):  # "Smith, John"
            return [cell]
        values = read_list(cell)
        if mark and len(values) > 1:
            self._separators.setdefault(key, {}).setdefault(mark, (row.number, cell))
        return values

    def _names_in(self, row: Row) -> list[str]:
        named = zip(self.keys, row.cells, strict=False)
        return [cell.strip().casefold() for key, cell in named if key in ("display", "name")]

    def _read_value(self, cell: str, row: Row) -> Any:
        if THOUSANDS.fullmatch(cell) or DECIMAL_COMMA.fullmatch(cell):
            self._marks.setdefault("," if "," in cell else ".", (row.number, cell))
        values = read_values(cell, has_decimal_commas=self.table.delimiter == ";")
        return values[0] if len(values) == 1 else values

    def _read_attributes(self, cell: str) -> Json:
        if cell.startswith("{") and isinstance(value := read_literal(cell), dict):
            return value
        attributes: dict[str, list[Any]] = {}
        for pair, name, text in split_pairs(cell):
            if not name or not text:
                raise CellError(f'"{pair}" has no name and value. Write them as "color: red; size: 3".')
            attributes.setdefault(name, []).extend(read_values(text, self.table.delimiter == ";"))
        return {name: values[0] if len(values) == 1 else values for name, values in attributes.items()}


def _is_total(record: Json) -> bool:
    is_so_called = record.get("id") in ("Total", "TOTAL", "Totals", "Grand Total", "Sum")
    return is_so_called and (record.keys() & _FIELDS.values()) <= {"id", "prior", "attributes"}


def _key_for(heading: str) -> str:
    attribute = _ATTRIBUTE.fullmatch(heading)
    return f"attributes.{attribute[1].lower()}" if attribute else _FIELDS.get(plain_name(heading), heading)


def _key_for_verbs(heading: str) -> str:
    """Any other column is something that the verb prefers."""
    name = plain_name(heading)
    if name in ("verb", "role", "attributes", ""):
        return name
    return _key_for(heading) if _ATTRIBUTE.fullmatch(heading) else f"attributes.{name}"


def as_verb(record: Json) -> Json:
    """A row of a table of verbs, as a part of a world."""
    return {"verbs": {record["verb"]: {record["role"]: record.get("attributes", {})}}}


def as_term(record: Json) -> Json:
    """A row of a translation's table of terms."""
    cells = {plain_name(key): value for key, value in record.items()}
    return {"terms": {cells.get("term", ""): cells.get("translation")}}


def as_cues(record: Json) -> Json:
    """A row of a table of cues, as a part of a world."""
    return {"cues": {record[key]: record.get("cues", []) for key in _CUE_TARGETS if key in record}}
