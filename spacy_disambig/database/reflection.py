"""Read SQLite, or any other database, through SQLAlchemy's inspector."""

import string
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from sqlalchemy import Connection, Inspector, inspect
from sqlalchemy.engine import ObjectKind
from sqlalchemy.engine.interfaces import ReflectedColumn, ReflectedForeignKeyConstraint
from sqlalchemy.exc import DBAPIError, SAWarning
from sqlalchemy.types import NullType

from spacy_disambig.database.structure import Column, Database, Names, Schema, Table, choose_schemas

Found = TypeVar("Found")

_MYSQL_SCHEMAS = ("information_schema", "mysql", "performance_schema", "sys")
_SYSTEM_SCHEMAS = {"mysql": _MYSQL_SCHEMAS, "mariadb": _MYSQL_SCHEMAS, "mssql": ("INFORMATION_SCHEMA", "sys")}
_ASCII_LOWER_CASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def reflect(connection: Connection, wanted: Sequence[str]) -> Database:
    inspector = inspect(connection)
    system = _SYSTEM_SCHEMAS.get(connection.dialect.name, ("information_schema",))
    names = choose_schemas(wanted, inspector.get_schema_names(), system)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SAWarning)  # about details that a world doesn't hold, such as keys' names
        schemas = [Schema(name, tables=list(_reflect_tables(inspector, name))) for name in names]
    _respell_targets(schemas)
    return Database(schemas)


def _reflect_tables(inspector: Inspector, schema: str) -> Iterator[Table]:
    views = set(inspector.get_view_names(schema))
    names = sorted(views.union(inspector.get_table_names(schema)))
    columns = _read_all(inspector.get_multi_columns, schema, names)
    readable = [name for name in names if name in columns]
    keys = _read_all(inspector.get_multi_foreign_keys, schema, readable)
    has_comments = inspector.dialect.supports_comments
    comments = _read_all(inspector.get_multi_table_comment, schema, readable) if has_comments else {}
    for name in names:
        table = Table(name, name in views, comments[name]["text"] if name in comments else None)
        table.columns = [_make_column(column, keys.get(name, []), inspector) for column in columns.get(name, [])]
        yield table


def _read_all(read: Callable[..., Mapping[Any, Found]], schema: str, names: Sequence[str]) -> dict[str, Found]:
    """Ask for all the tables at once. One view of a dropped table fails them all, so then ask for each half."""
    if not names:
        return {}
    try:
        found = read(schema=schema, filter_names=names, kind=ObjectKind.ANY)
        return {name: details for (_, name), details in found.items()}
    except DBAPIError as error:
        if error.connection_invalidated:
            raise
        if len(names) == 1:
            warnings.warn(f"{schema}.{names[0]}: only its name could be read: {error.orig}", stacklevel=1)
            return {}
    half = len(names) // 2
    return _read_all(read, schema, names[:half]) | _read_all(read, schema, names[half:])


def _make_column(column: ReflectedColumn, keys: list[ReflectedForeignKeyConstraint], inspector: Inspector) -> Column:
    data_type = None if isinstance(column["type"], NullType) else column["type"].compile(inspector.dialect)
    targets: list[Names] = [
        (key["referred_schema"] or inspector.default_schema_name or "", key["referred_table"], target)
        for key in keys
        for source, target in zip(key["constrained_columns"], key["referred_columns"], strict=False)
        if source == column["name"]
    ]
    return Column(column["name"], data_type, column.get("comment"), targets)


def _respell_targets(schemas: list[Schema]) -> None:
    """SQLite reports a key's target as it was typed: CUSTOMERS(ID) for customers(id)."""
    tables = {(schema.name, table.name): table for schema in schemas for table in schema.tables}
    columns = {(*path, column.name): column for path, table in tables.items() for column in table.columns}
    spellings = {_fold(path): path for path in columns}
    for column in columns.values():
        column.targets = [path if path in columns else spellings.get(_fold(path), path) for path in column.targets]


def _fold(path: Names) -> Names:
    return tuple(name.translate(_ASCII_LOWER_CASE) for name in path)
