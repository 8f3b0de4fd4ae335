"""A log as a table: one turn a row."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from spacy_disambig.batch.log import Line
from spacy_disambig.batch.readers import discord
from spacy_disambig.batch.readers.layout import BARE_CONTEXT, OTHER_NAMES, TURN_FIELDS, Layout, Lines, line_of
from spacy_disambig.dialogue.context import CONTEXT_KEYS
from spacy_disambig.files.cells import CellError, read_list, read_literal, read_scalar
from spacy_disambig.files.streams import FileError
from spacy_disambig.files.tables import Judge, Table, plain_name
from spacy_disambig.types import Json

_LISTS = ("known", "recent", "scope", "in_view")


def header_judge(columns: Mapping[str, str]) -> Judge:
    texts = {plain_name(columns["text"])} if "text" in columns else {"text", *OTHER_NAMES["text"]}
    known = {*TURN_FIELDS, *BARE_CONTEXT, *map(plain_name, columns.values())}.union(*OTHER_NAMES.values())

    def judge(cells: list[str]) -> int:
        names = set(map(plain_name, cells))
        return len(names & known) if names & texts else 0

    return judge


def read_table(lines: Iterator[str], source: str, layout: Layout, usual_delimiter: str) -> Lines:
    advice = f'no column is headed "{layout.columns.get("text", "text")}". Name the right one with --column text=NAME.'
    table = Table(lines, header_judge(layout.columns), advice, usual_delimiter)
    meanings = _meanings(table, layout.columns)
    is_channel = discord.heads_table(table.headings)
    if "speaker" in meanings and "dialogue" not in meanings and not (layout.one_dialogue or is_channel):
        advice = "Name one with --column dialogue=NAME, or pass --one-dialogue."
        warnings.warn(f"{source}: no column is the dialogue, so each turn stands alone. {advice}", stacklevel=1)
    keys = [meaning or heading for meaning, heading in zip(meanings, table.headings, strict=True)]
    table.refuse_repeats(keys)
    minds_gaps, has_dialogues = not layout.one_dialogue, False
    for row in table:
        try:
            if row.problem:
                raise CellError(row.problem)
            fields = _read_row(row.cells, keys)
        except CellError as error:
            yield Line(row.number, table.delimiter.join(row.cells), problem=str(error), source=source)
            continue
        if is_channel:
            yield (
                line_of(row.number, {"dialogue": source} | fields, source) if discord.is_said(fields["text"]) else None
            )
            continue
        if "dialogue" in fields:
            has_dialogues = True
        elif has_dialogues and minds_gaps:  # as merged cells are exported
            minds_gaps = False
            problem = "no dialogue, so this turn and any like it stand alone. If it is the one above, fill it down."
            warnings.warn(f"{source}:{row.number}: {problem}", stacklevel=1)
        yield line_of(row.number, fields, source)


def _meanings(table: Table, columns: Mapping[str, str]) -> list[str]:
    """For each column: a turn's field, "context.KEY", or a new name for one that was passed over. Else nothing."""
    names = list(map(plain_name, table.headings))
    meanings = [""] * len(names)

    def take(field: str, headings: tuple[str, ...]) -> bool:
        free = [column for column, name in enumerate(names) if name in headings and not meanings[column]]
        if len(free) > 1:
            both = " and ".join(f'"{table.headings[column]}"' for column in free)
            problem = f"the columns {both} could each be the {field}. Rename one, or pass --column {field}=NAME."
            raise FileError(problem, table.header.number)
        for column in free:
            meanings[column] = field if field in TURN_FIELDS else f"context.{field}"
        return bool(free)

    for field, heading in columns.items():
        if not take(field, (plain_name(heading),)):
            other = " other" if plain_name(heading) in names else ""
            problem = f'no{other} column "{heading}" for the {field}. The columns are {", ".join(table.headings)}.'
            raise FileError(problem, table.header.number)
    for field in (*TURN_FIELDS, *CONTEXT_KEYS):
        if field not in columns and not take(field, _own_headings(field)):
            take(field, OTHER_NAMES.get(field, ()))
    passed_over = [f"original_{name}" if name in TURN_FIELDS else "" for name in names]
    return [meaning or other for meaning, other in zip(meanings, passed_over, strict=True)]


def _own_headings(field: str) -> tuple[str, ...]:
    if field in TURN_FIELDS:
        return (field,)
    return (field, f"context.{field}") if field in BARE_CONTEXT else (f"context.{field}",)


def _read_row(cells: list[str], keys: list[str]) -> Json:
    fields: Json = {}
    context: Json = {}
    for column, (key, cell) in enumerate(zip(keys, cells, strict=False), 1):
        value = cell.strip()
        try:
            if key == "text":
                fields[key] = value
            elif not value:
                continue
            elif key == "gold":
                fields[key] = read_literal(value) if value[0] in "[{" else [{"entities": [i]} for i in read_list(value)]
            elif key == "context":
                context |= _read_context(value)
            elif key.startswith("context."):
                context[key.removeprefix("context.")] = _read_context_value(key.removeprefix("context."), value)
            else:
                fields[key or f"column_{column}"] = value
        except CellError as error:
            raise CellError(f"{key}: {error}") from None
    return fields | {"context": context} if context else fields


def _read_context(cell: str) -> Json:
    value = read_literal(cell) if cell.startswith("{") else None
    if not isinstance(value, dict):
        raise CellError('expected JSON such as {"location": "inn"}. If the column is your own, rename it.')
    return value


def _read_context_value(key: str, cell: str) -> Any:
    if cell == "null":
        return None
    if key == "pending":
        return read_literal(cell) if cell.startswith("{") else {"options": read_list(cell)}
    return read_list(cell) if key in _LISTS else read_scalar(cell) if key == "remember" else cell
