"""Write a world back with some entities changed, in the formats that it came in and with all else as it was."""

import csv
import io
import json
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import yaml

from spacy_disambig.authoring.json_edits import edit_json
from spacy_disambig.authoring.yaml_edits import edit_yaml
from spacy_disambig.errors import DisambigError
from spacy_disambig.files.cells import write_list
from spacy_disambig.files.streams import FileError, text_lines
from spacy_disambig.files.tables import plain_name
from spacy_disambig.files.trees import Steps
from spacy_disambig.types import Json
from spacy_disambig.world.reading.fields import LIST_FIELDS
from spacy_disambig.world.reading.formats import WorldFile

TABLES = ("csv", "tsv")
Changes = Mapping[Steps, tuple[Json, Json]]  # by where an entity stands in its file: its old fields and its new


def rewrite(file: WorldFile, new_fields: Mapping[Steps, Json], format: str) -> str:
    """`format` is the file's own, or the other kind of table."""
    changes = {}
    for steps, new in new_fields.items():
        holder: Any = file.values
        for step in steps[:-1]:
            holder = holder[step]
        changes[steps], holder[steps[-1]] = (holder[steps[-1]], new), new
    if format in TABLES:
        return _rewrite_table(file, changes, format)
    with file.open() as stream:
        text = "".join(text_lines(stream))
    if not changes:
        return text
    if format == "yaml":
        return _rewrite_yaml(file, text, changes)
    if all(new == old | {"aliases": new.get("aliases")} for old, new in changes.values()):
        with suppress(ValueError, LookupError):
            return edit_json(text, changes, "aliases")
    indent = None if format == "jsonl" or len(file.values) > 1 else 2
    return "".join(json.dumps(value, ensure_ascii=False, indent=indent) + "\n" for value in file.values)


def convert(data: Json, format: str) -> str:
    if format == "json":
        return json.dumps(data, ensure_ascii=False, indent=2) + "\n"
    if format == "yaml":
        return _dump_yaml([data])
    if format == "jsonl":
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in _records(data))
    raise DisambigError("A table can't hold all that other formats can. Write .json, .jsonl or .yaml.")


def _records(data: Json) -> Iterator[Json]:
    yield from ({"id": key, **fields} | {"id": key} for key, fields in data.get("entities", data).items())
    if "entities" in data and len(data) > 1:
        yield data | {"entities": {}}


def _dump_yaml(documents: list[Any]) -> str:
    return yaml.safe_dump_all(documents, allow_unicode=True, sort_keys=False, width=120)


def _rewrite_yaml(file: WorldFile, text: str, changes: Changes) -> str:
    """An edit can reach further than it should, where entities share fields. So the result is read again."""
    try:
        edited, result = edit_yaml(text, changes), WorldFile(file.path, format="yaml")
        result.read_yaml(iter(edited.splitlines(keepends=True)))
        if result.values == file.values:
            return edited
    except (LookupError, FileError):
        pass
    warnings.warn(f"{file.path}: its anchors are written out in full, and its comments are not kept.", stacklevel=1)
    return _dump_yaml(file.values)


def _rewrite_table(file: WorldFile, changes: Changes, format: str) -> str:
    """New columns stand before the aliases. Titles, empty rows and all other cells stay as they are."""
    by_row = {(file.lines or {})[steps]: change for steps, change in changes.items()}
    with file.open() as stream:
        sheet = file.sheet(stream)
        table, rows = sheet.table, list(sheet.table.rest)
    added = [key for key in LIST_FIELDS if key not in sheet.keys and any(key in new for _, new in by_row.values())]
    at = sheet.keys.index("aliases") if "aliases" in sheet.keys else len(sheet.keys)
    keys = [*sheet.keys[:at], *added, *sheet.keys[at:]]
    aliases = "".join(row.cells[at] for row in rows if at < len(row.cells))
    separator = next((mark for mark in (" | ", "|", "; ", ";", ", ") if mark in aliases), " | ")
    headings = [_styled(key, table.headings) for key in added]

    out = io.StringIO()
    delimiter = table.delimiter if format == file.format else "\t" if format == "tsv" else ","
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
    writer.writerows(row.cells for row in table.titles)
    for row in (table.header, *rows):
        cells = row.cells + [""] * (len(sheet.keys) - len(row.cells))
        cells[at:at] = headings if row.cells == table.header.cells else [""] * len(added)
        old, new = by_row.get(row.number, ({}, {}))
        for key in LIST_FIELDS:
            if old.get(key) != new.get(key):
                cells[keys.index(key)] = _as_text_cell(write_list(new.get(key, []), separator), new.get(key, []))
        writer.writerow(cells if "".join(row.cells) else row.cells)
    text = out.getvalue()
    return text if text.isascii() else "\ufeff" + text  # without the mark, Excel would garble it


def _styled(key: str, headings: list[str]) -> str:
    model = next((heading for heading in headings if plain_name(heading).startswith("alias")), "")
    return key.replace("_", " ").title() if model.istitle() else key.upper() if model.isupper() else key


def _as_text_cell(cell: str, values: list[Any]) -> str:
    """An alias that comes to the front of a cell must not turn into a formula."""
    return json.dumps(values, ensure_ascii=False) if cell.startswith(("=", "+", "-", "@")) else cell
