"""What a database holds, in the same form for every kind of database, and the world that it makes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from spacy_disambig.errors import DisambigError, did_you_mean
from spacy_disambig.types import Json
from spacy_disambig.world.identifiers import value_key

Names = tuple[str, ...]  # the way to an object, outermost name first

_PLAIN_NAME = re.compile(r"\w+")


@dataclass
class Column:
    name: str
    data_type: str | None
    comment: str | None
    targets: list[Names] = field(default_factory=list)  # of its foreign keys: schema, table and column
    is_text: bool = False
    values: list[str] = field(default_factory=list)


@dataclass
class Table:
    name: str
    is_view: bool
    comment: str | None
    columns: list[Column] = field(default_factory=list)
    is_elsewhere: bool = False  # its rows are another table's too, or are on another server


@dataclass
class Function:
    name: str
    argument_types: Sequence[str]
    optional_arguments: int
    variadic: bool
    comment: str | None


@dataclass
class Schema:
    name: str
    comment: str | None = None
    tables: list[Table] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)


@dataclass
class Database:
    schemas: list[Schema]
    name: str | None = None  # None where SQL has no name above a schema's
    comment: str | None = None
    dialect: str | None = None
    search_path: list[str] | None = None
    built_in: list[str] = field(default_factory=list)  # the names of its functions that built-in ones have too


def choose_schemas(wanted: Sequence[str], present: Iterable[str], system: Iterable[str]) -> list[str]:
    """Those that the user named, or else all but the database's own."""
    present = sorted(present)
    ordinary = sorted(set(present).difference(system))
    for name in wanted:
        if name not in present:
            advice = did_you_mean(name, ordinary) or f"It has: {', '.join(ordinary)}."
            raise DisambigError(f'--schema: the database has no schema "{name}". {advice}')
    return sorted(set(wanted)) or ordinary


def make_world(database: Database) -> Json:
    """Everything is in order of name, but columns keep the order of their table."""
    root: Names = () if database.name is None else (database.name,)
    entities = {make_id(root): _describe("database", root, database.comment)} if root else {}
    for schema in sorted(database.schemas, key=lambda schema: schema.name):
        path = (*root, schema.name)
        entities[make_id(path)] = _describe("schema", path, schema.comment)
        for table in sorted(schema.tables, key=lambda table: table.name):
            entities.update(_describe_table(table, (*path, table.name), root))
        for function in sorted(schema.functions, key=lambda function: (function.name, function.argument_types)):
            key = f"{make_id((*path, function.name))}({','.join(function.argument_types)})"
            entities[key] = _describe_function(function, (*path, function.name))
    for entity in entities.values():
        # A key may lead to a schema that was left out, and a world would take that id for a label.
        if related := [target for target in entity.pop("related", ()) if target in entities]:
            entity["related"] = related
    sql: Json = {"dialect": database.dialect}
    if database.search_path is not None:
        sql["search_path"] = [make_id((*root, name)) for name in database.search_path]
    if database.built_in:
        sql["built_in"] = database.built_in
    return {"sql": sql, "entities": entities}


def make_id(path: Names) -> str:
    """Quoting as SQL does keeps the table "a.b" apart from the column b of the table a."""
    return ".".join(name if _PLAIN_NAME.fullmatch(name) else '"' + name.replace('"', '""') + '"' for name in path)


def _describe(kind: str, path: Names, comment: str | None) -> Json:
    entity: Json = {"type": kind, "display": path[-1]}
    if len(path) > 1:
        entity["part_of"] = make_id(path[:-1])
    if comment:
        entity["description"] = comment
    return entity


def _describe_table(table: Table, path: Names, root: Names) -> Iterator[tuple[str, Json]]:
    yield make_id(path), _describe("view" if table.is_view else "table", path, table.comment)
    for column in table.columns:
        entity = _describe("column", (*path, column.name), column.comment)
        if column.data_type:
            entity["attributes"] = {"data_type": column.data_type}
        entity["related"] = sorted({make_id(root + target) for target in column.targets})
        yield (key := make_id((*path, column.name))), entity
        for value in filter(value_key, column.values):  # one of marks alone can't be said
            literal = value.replace("'", "''")
            yield f"{key}='{literal}'", {"type": "value", "display": value, "part_of": key}


def _describe_function(function: Function, path: Names) -> Json:
    attributes = {
        "signature": ", ".join(function.argument_types),
        "optional_arguments": function.optional_arguments,
        "variadic": function.variadic,
    }
    return _describe("function", path, function.comment) | {"attributes": attributes}
