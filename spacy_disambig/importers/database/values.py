"""Copy the distinct values of short text columns, for `--values`."""

import re
import warnings
from collections.abc import Sequence
from contextlib import nullcontext

from sqlalchemy import Connection, Text, cast, column, func, quoted_name, select, table
from sqlalchemy.exc import DBAPIError

from spacy_disambig.errors import DisambigError, did_you_mean
from spacy_disambig.importers.database.structure import Column, Database, Names, make_id

LONGEST_VALUE = 80  # characters; anything longer is prose, and no name
MOST_VALUES = 100_000  # of one column
_SECRET = re.compile(r"passw|pwd|secret|token|api_?key|private_?key|hash|salt", re.IGNORECASE)


def add_values(connection: Connection, database: Database, wanted: Sequence[str]) -> None:
    """Each of `wanted` is the end of a column's id, or a count: every column with no more values than that."""
    root = () if database.name is None else (database.name,)
    places = {
        make_id((*root, schema.name, own.name, one.name)): ((schema.name, own.name), own, one)
        for schema in database.schemas
        for own in schema.tables
        for one in own.columns
    }
    counts = [text for text in wanted if text.isascii() and text.isdigit()]
    if any(len(text) > len(str(MOST_VALUES)) or not 0 < int(text) <= MOST_VALUES for text in counts):
        raise DisambigError(f"--values: a count must be from 1 to {MOST_VALUES:,}.")
    named = {_find_column(text, list(places)) for text in wanted if text not in counts}
    for key, (path, own, one) in places.items():
        if key in named:
            _add_named(connection, key, path, one)
        elif counts and one.is_text and not (own.is_view or own.is_elsewhere):
            _add_counted(connection, key, path, one, max(map(int, counts)))


def _find_column(text: str, keys: list[str]) -> str:
    for same in (str, str.casefold):
        found = [key for key in keys if f".{same(key)}".endswith(f".{same(text)}")]
        if len(found) == 1:
            return found[0]
        if found:
            raise DisambigError(f'--values: "{text}" fits several columns. Name one: {", ".join(sorted(found)[:10])}.')
    endings = {".".join(key.split(".")[-text.count(".") - 1 :]) for key in keys}
    advice = did_you_mean(text, sorted(endings)) or "Give TABLE.COLUMN, or a count such as 200."
    raise DisambigError(f'--values: the database has no column "{text}". {advice}')


def _add_named(connection: Connection, key: str, path: Names, one: Column) -> None:
    one.values = _read_values(connection, path, one, MOST_VALUES)
    if len(one.values) > MOST_VALUES:
        raise DisambigError(f"--values: {key} has more than {MOST_VALUES:,} values. Leave it out.")
    if not one.values:
        warnings.warn(f"{key} holds no text of up to {LONGEST_VALUE} characters", stacklevel=1)


def _add_counted(connection: Connection, key: str, path: Names, one: Column, most: int) -> None:
    if _SECRET.search(one.name):
        warnings.warn(f"{key} may hold secrets, so its values were left out. Name it to copy them.", stacklevel=1)
        return
    try:
        # In PostgreSQL, an error would spoil the rest of the transaction.
        with connection.begin_nested() if connection.dialect.name == "postgresql" else nullcontext():
            values = _read_values(connection, path, one, most)
    except DBAPIError as error:
        warnings.warn(f"{key}: its values can't be read: {type(error.orig).__name__}", stacklevel=1)
    else:
        one.values = values if len(values) <= most else []


def _read_values(connection: Connection, path: Names, one: Column, most: int) -> list[str]:
    """One more than `most`, if there are more."""
    schema, name, own = (quoted_name(text, quote=True) for text in (*path, one.name))
    source = table(name, column(own), schema=schema)
    value = cast(source.c[own], Text)
    query = select(value.label("value")).distinct().where(func.char_length(value).between(1, LONGEST_VALUE))
    if connection.dialect.name == "sqlite":  # any column may hold anything
        query = query.where(func.typeof(source.c[own]) == "text")
    return sorted(connection.scalars(query.limit(most + 1)))
