"""Read SQLite through its pragmas.

SQLAlchemy's inspector calls a UUID column NUMERIC, and fails on some valid tables, such as one with a VARCHAR(10, 2).
"""

import re
import string
import warnings
from collections.abc import Sequence

from sqlalchemy import Connection, text
from sqlalchemy.exc import OperationalError

from spacy_disambig.importers.database.structure import Column, Database, Schema, Table, choose_schemas

_SCHEMA = "main"
_TABLES = text("SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'")
_COLUMNS = text("SELECT name, type FROM pragma_table_xinfo(:table) WHERE hidden <> 1 ORDER BY cid")
# A key that names no column leads to the primary key.
_FOREIGN_KEYS = text("""
SELECT k."from", k."table", target.name
FROM pragma_foreign_key_list(:table) k, pragma_table_xinfo(k."table") target
WHERE coalesce(target.name = k."to" COLLATE NOCASE, target.pk = k.seq + 1)
""")
_TEXT = re.compile("char|clob|text|string", re.IGNORECASE)
_ASCII_LOWER_CASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def read_sqlite(connection: Connection, wanted: Sequence[str]) -> Database:
    choose_schemas(wanted, [_SCHEMA], ())
    tables = [Table(name, kind == "view", None) for name, kind in connection.execute(_TABLES)]
    # A key has its target as it was typed: CUSTOMERS for customers.
    spellings = {table.name.translate(_ASCII_LOWER_CASE): table.name for table in tables}
    for table in tables:
        try:
            table.columns = _read_columns(connection, table.name, spellings)
        except OperationalError as error:  # a view of a dropped table, or a table that needs an extension
            warnings.warn(f"{_SCHEMA}.{table.name}: only its name could be read: {error.orig}", stacklevel=1)
    return Database([Schema(_SCHEMA, tables=tables)], search_path=[_SCHEMA])


def _read_columns(connection: Connection, table: str, spellings: dict[str, str]) -> list[Column]:
    listed = connection.execute(_COLUMNS, {"table": table})
    # Its rules of affinity. A column with no type may hold text too.
    columns = {name: Column(name, kind, None, is_text=bool(_TEXT.search(kind or "text"))) for name, kind in listed}
    for source, target_table, target in connection.execute(_FOREIGN_KEYS, {"table": table}):
        if spelling := spellings.get(target_table.translate(_ASCII_LOWER_CASE)):
            columns[source].targets.append((_SCHEMA, spelling, target))
    return list(columns.values())
