"""Read any other database through SQLAlchemy's inspector."""

import warnings
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, Inspector, inspect
from sqlalchemy.engine import ObjectKind
from sqlalchemy.engine.interfaces import ReflectedColumn, ReflectedForeignKeyConstraint
from sqlalchemy.exc import SAWarning
from sqlalchemy.types import NullType, String

from spacy_disambig.importers.database.structure import Column, Database, Names, Schema, Table, choose_schemas

_MYSQL_SCHEMAS = ("information_schema", "mysql", "performance_schema", "sys")
_SYSTEM_SCHEMAS = {"mysql": _MYSQL_SCHEMAS, "mariadb": _MYSQL_SCHEMAS, "mssql": ("INFORMATION_SCHEMA", "sys")}


def reflect(connection: Connection, wanted: Sequence[str]) -> Database:
    inspector = inspect(connection)
    system = _SYSTEM_SCHEMAS.get(connection.dialect.name, ("information_schema",))
    names = choose_schemas(wanted, inspector.get_schema_names(), system)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SAWarning)  # about details that a world doesn't hold, such as keys' names
        schemas = [Schema(name, tables=list(_reflect_tables(inspector, name))) for name in names]
    return Database(schemas)


def _reflect_tables(inspector: Inspector, schema: str) -> Iterator[Table]:
    views = set(inspector.get_view_names(schema))
    keys = inspector.get_multi_foreign_keys(schema)
    has_comments = inspector.dialect.supports_comments
    comments = inspector.get_multi_table_comment(schema, kind=ObjectKind.ANY) if has_comments else {}
    for path, columns in inspector.get_multi_columns(schema, kind=ObjectKind.ANY).items():
        table = Table(path[1], path[1] in views, comments[path]["text"] if path in comments else None)
        table.columns = [_make_column(column, keys.get(path, []), inspector) for column in columns]
        yield table


def _make_column(column: ReflectedColumn, keys: list[ReflectedForeignKeyConstraint], inspector: Inspector) -> Column:
    data_type = None if isinstance(column["type"], NullType) else column["type"].compile(inspector.dialect)
    targets: list[Names] = [
        (key["referred_schema"] or inspector.default_schema_name or "", key["referred_table"], target)
        for key in keys
        for source, target in zip(key["constrained_columns"], key["referred_columns"], strict=False)
        if source == column["name"]
    ]
    return Column(column["name"], data_type, column.get("comment"), targets, isinstance(column["type"], String))
