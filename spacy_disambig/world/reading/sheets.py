"""A world's table: one entity, fact, list of cues or role of a verb a row."""

import re
import warnings
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from spacy_disambig.files.cells import DECIMAL_COMMA, THOUSANDS, CellError, read_list, read_literal, read_values
from spacy_disambig.files.streams import FileError
from spacy_disambig.files.tables import Judge, Row, Table, find_header, plain_name
from spacy_disambig.types import Json
from spacy_disambig.world.reading.columns import (
    Columns,
    Plan,
    obvious_id,
    obvious_title,
    put,
    read_attribute,
    read_guessed,
)
from spacy_disambig.world.reading.fields import FACT_FIELDS, FIRST_FIELDS, LIST_FIELDS, NAME_FIELDS
from spacy_disambig.world.reading.later_columns import LaterColumns, split_pairs
from spacy_disambig.world.reading.sections import first_fault
from spacy_disambig.world.reading.shops import Product, find_shop

_OPENING_LINES = 100
_FIELDS = (
    {name: name for name in (*FIRST_FIELDS, *FACT_FIELDS)}
    | {re.sub("(?<=alias)es$|(?<=e)s$", "", name): name for name in LIST_FIELDS}
    | {"entity_id": "id", "display_name": "display", "pronouns": "pronoun", "events": "event", "sub_type": "subtype"}
)
_ATTRIBUTE = re.compile(r"attr(?:ibutes?)?\s*[.:]\s*(\S.*)", re.IGNORECASE)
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


def export_judge(columns: Columns) -> Judge:
    """For a header that has no "id", but a column that is named for it or obviously holds it."""
    named = {plain_name(heading): field for field, heading in columns}
    named_ids = {plain_name(heading) for field, heading in columns if field == "id"}

    def judge(cells: list[str]) -> int:
        names = list(map(plain_name, cells))
        fields = {named.get(name) or _FIELDS.get(name) for name in names} - {None}
        has_names = obvious_title(names) or not fields.isdisjoint(NAME_FIELDS)
        is_export = has_names and (obvious_id(names) or "url_handle" in names)
        return len(fields) + 1 if is_export or named_ids.intersection(names) else 0

    return judge


def _choose_judge(opening: list[str], columns: Columns, usual_delimiter: str) -> Judge:
    """A row of data may look like a header of the other kind, but the real one stands above it."""
    judge = export_judge(columns)
    own, export = (find_header(opening, each, usual_delimiter) for each in (judge_header, judge))
    return judge if export and (not own or export[1] < own[1]) else judge_header


class Sheet:
    def __init__(self, lines: Iterator[str], source: str, usual_delimiter: str = ",", columns: Columns = ()) -> None:
        self.source = source
        advice = f'no column is headed "{dict(columns).get("id", "id")}". '
        advice += "Add one, with a different id on each row, or name yours with --column id=NAME."
        opening = list(islice(lines, _OPENING_LINES))
        judge = _choose_judge(opening, columns, usual_delimiter)
        self.table = Table(chain(opening, lines), judge, advice, usual_delimiter)
        headings = self.table.headings
        self.holds_verbs = _heads_verbs(headings)
        keys = list(map(_key_for_verbs if self.holds_verbs else _key_for, headings))
        self.shop = find_shop(headings)
        is_other = self.holds_verbs or not {"text", "subject", "cues"}.isdisjoint(keys)
        self.plan = Plan(headings, keys, () if self.holds_verbs else columns, not is_other, bool(self.shop))
        self.keys, self.fields = self.plan.keys, self.plan.fields
        self.table.refuse_repeats("" if column in self.plan.moved else key for column, key in enumerate(self.keys))
        self._kept = [(at, key or f"column_{at + 1}") for at, key in enumerate(self.keys) if at not in self.plan.moved]
        self._has_decimal_commas = self.table.delimiter == ";"
        self._unread: dict[str, tuple[int, str]] = {}  # by column: the first row in which a guess failed, and why
        self._amounts: dict[str, tuple[int, str]] = {}  # by column: the first row and cell with a currency
        self._marks: dict[str, tuple[int, str]] = {}  # the first number like 1,5, and the first like 1.200
        holds_entities = ("id" in self.fields or self.shop) and not {"subject", "text"} <= set(self.fields)
        self._later = LaterColumns(self.fields if holds_entities else [], self._has_decimal_commas)
        self.problems: list[FileError] = []
        self._separators: dict[str, dict[str, tuple[int, str]]] = {}  # by column: the first row and cell with each

    @property
    def own_columns(self) -> list[str]:
        """Those that are no field. It is known once the rows have been read."""
        later, taken = self._later, self.plan.taken
        keys = (key for key, heading in zip(self.keys, self.table.headings, strict=True) if heading not in taken)
        own = (key for key in keys if key and key.partition(".")[0] not in _FIELDS and not self.holds_verbs)
        unused = [key for key in own if key not in later or (key in later.unread and key not in later.used)]
        return [] if self.shop else unused

    def records(self) -> Iterator[tuple[int, Json]]:
        """Each with its row."""
        if self.shop:
            names = list(map(plain_name, self.table.headings))
            yield from self.shop(Product(row.number, record, _by_name(names, row)) for row, record in self._rows())
        else:
            yield from ((row.number, record) for row, record in self._rows())
        self._report_columns()

    def _rows(self) -> Iterator[tuple[Row, Json]]:
        for row in self.table:
            try:
                record = self.read(row)
            except CellError as error:
                self.problems.append(FileError(str(error), row.number))
                continue
            if record.keys() == {"attributes"} and "id" in self.fields:
                self._warn(row.number, "left out, since it has only attributes. If it is an entity, give it an id.")
            elif _is_total({"id": row.cells[0].strip()} | record if self.shop else record):
                self._warn(row.number, "left out, as a row of totals. If it is an entity, give it a display name.")
            else:
                yield row, self._later.read(record, row.number)

    def _report_columns(self) -> None:
        for heading, suggestion in self.plan.slips if not self.shop else ():
            self._warn(self.table.header.number, f'the column "{heading}" is not used. {suggestion}')
        for heading, (number, problem) in self._unread.items():
            self._warn(number, f"{heading}: this cell and any like it are not used: {problem}")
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
        for column, key in self._kept:
            if cell := row.cells[column].strip():
                try:
                    self._read_cell(fields, key, cell, row)
                except CellError as error:
                    raise CellError(f"{self.keys[column]}: {error}") from None
        if self.plan.named or self.plan.guessed:
            self._follow_plan(fields, row)
        if self.holds_verbs and not fields.keys() >= {"verb", "role"}:
            raise CellError('this row lacks its verb or its role. Give both, such as "pry" and "object".')
        if self.holds_verbs and (fault := first_fault("verbs", as_verb(fields)["verbs"])):
            raise CellError(f"{fault[0]}: {fault[1]}.")
        return fields

    def _follow_plan(self, fields: Json, row: Row) -> None:
        for column, key in self.plan.named:
            try:
                if not (cell := row.cells[column].strip()):
                    continue
                if key in LIST_FIELDS:
                    put(fields, key, self._read_list(key, _computed(cell), row))
                elif key.startswith("attributes."):
                    put(fields, key, read_attribute(_computed(cell), self._has_decimal_commas))
                else:
                    self._read_cell(fields, key, cell, row)
            except CellError as error:
                raise CellError(f"{self.table.headings[column]}: {error}") from None
        for column, key in self.plan.guessed:
            try:
                put(fields, key, read_guessed(key, _computed(row.cells[column].strip()), self._has_decimal_commas))
            except CellError as error:
                self._unread.setdefault(self.table.headings[column], (row.number, str(error)))

    def _read_cell(self, fields: Json, key: str, cell: str, row: Row) -> None:
        is_attribute = key.startswith("attributes.")
        if cell[0] == "#" and (key in FIRST_FIELDS or is_attribute):
            _computed(cell)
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
        columns = chain(self._kept, self.plan.named, self.plan.guessed)
        return [row.cells[column].strip().casefold() for column, key in columns if key in ("display", "name")]

    def _read_value(self, cell: str, row: Row) -> Any:
        if THOUSANDS.fullmatch(cell) or DECIMAL_COMMA.fullmatch(cell):
            self._marks.setdefault("," if "," in cell else ".", (row.number, cell))
        values = read_values(cell, self._has_decimal_commas)
        return values[0] if len(values) == 1 else values

    def _read_attributes(self, cell: str) -> Json:
        if cell.startswith("{") and isinstance(value := read_literal(cell), dict):
            return value
        attributes: dict[str, list[Any]] = {}
        for pair, name, text in split_pairs(cell):
            if not name or not text:
                raise CellError(f'"{pair[:40]}" has no name and value. Write them as "color: red; size: 3".')
            attributes.setdefault(name, []).extend(read_values(text, self._has_decimal_commas))
        return {name: values[0] if len(values) == 1 else values for name, values in attributes.items()}


def _computed(cell: str) -> str:
    if _FAILED_FORMULA.fullmatch(cell):
        raise CellError(f"{cell} is what a failed formula leaves. Mend the formula, or empty the cell.")
    return cell


def _by_name(names: list[str], row: Row) -> dict[str, str]:
    return {name: text for name, cell in zip(names, row.cells, strict=False) if (text := cell.strip())}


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
