"""A table's columns for `quantity` and `relations`. A cell of another shape is its author's own, and stays as it is."""

import re
from contextlib import suppress
from typing import Any

from spacy_disambig.files.cells import CellError, read_list, read_literal, read_values
from spacy_disambig.files.tables import plain_name
from spacy_disambig.types import Json
from spacy_disambig.world.reading.fields import LATER_FIELDS, read_quantity, read_relations

_ONE_RELATION = re.compile(r"relations?\s*[.:]\s*(\S.*)", re.IGNORECASE)
_NEXT_PAIR = re.compile(r"[;|,\n](?=[^;|,\n:=]+[:=])")


def split_pairs(cell: str) -> list[tuple[str, str, str]]:
    """Each "name: value" as it is written, with its name and its value. Either may be empty."""
    pairs = ((pair, *re.split("[:=]", pair, maxsplit=1), "") for pair in _NEXT_PAIR.split(cell))
    return [(pair.strip(), name.strip(), text.strip().rstrip(";|") or text.strip()) for pair, name, text, *_ in pairs]


class LaterColumns:
    def __init__(self, headings: list[str], has_decimal_commas: bool) -> None:
        self._has_decimal_commas = has_decimal_commas
        self._nouns = {heading: found[1].lower() for heading in headings if (found := _ONE_RELATION.fullmatch(heading))}
        self._fields = dict.fromkeys(self._nouns, "relations")
        for name in LATER_FIELDS:  # of "Quantity" and "quantity", the first is the author's own
            alike = sorted((heading for heading in headings if plain_name(heading) == name), key=name.__ne__)
            self._fields |= dict.fromkeys(alike[:1], name)
        self.used: set[str] = set()  # the headings under which some cell was read
        self.unread: dict[str, tuple[int, str]] = {}  # by heading: the first row and cell that were not

    def __contains__(self, heading: str) -> bool:
        return heading in self._fields

    def read(self, record: Json, row: int) -> Json:
        """The record, with what these columns hold under the names of their fields."""
        values = {key: self._read_cell(key, record[key]) for key in self._fields if key in record}
        kept = {key for key, value in values.items() if value is None}
        read = {key: value for key, value in values.items() if key not in kept and self._fields[key] not in kept}
        for key in kept:
            self.unread.setdefault(key, (row, record[key]))
        self.used.update(read)
        fields = {key: value for key, value in record.items() if key not in read}
        for key, value in read.items():
            name = self._fields[key]
            fields[name] = _joined(fields[name], value) if name in fields else value
        return fields

    def _read_cell(self, heading: str, cell: str) -> Any:
        with suppress(CellError):
            if self._fields[heading] == "quantity":
                values = read_values(cell, self._has_decimal_commas)
                return read_quantity(values[0]) if len(values) == 1 else None
            relations = self._read_relations(heading, cell)
            return relations if cell[0] != "#" and read_relations(relations) else None  # "#N/A" is no id
        return None

    def _read_relations(self, heading: str, cell: str) -> Any:
        if heading in self._nouns:
            return _joined({}, {self._nouns[heading]: read_list(cell)})
        if cell.startswith("{"):
            return read_literal(cell)
        relations: dict[str, list[Any]] = {}
        for _, noun, ids in split_pairs(cell):
            if not (noun and ids):
                return None
            relations.setdefault(noun, []).extend(read_list(ids))
        return _joined({}, relations)


def _joined(first: Json, second: Json) -> Json:
    """One id stands alone, as its author would write it."""
    joined = dict(first)
    for noun, given in second.items():
        ids = [item for part in (first.get(noun, []), given) for item in (part if isinstance(part, list) else [part])]
        joined[noun] = ids[0] if len(ids) == 1 else ids
    return joined
