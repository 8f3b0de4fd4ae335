"""Read PostgreSQL's own catalog, in the same few queries however much it holds.

SQLAlchemy's inspector knows no functions and not every type, and splits a foreign key on the column "a, b" in two.
"""

from collections.abc import Sequence

from sqlalchemy import Connection, text

from spacy_disambig.importers.database.structure import Column, Database, Function, Schema, Table, choose_schemas

_DATABASE = """
SELECT datname, shobj_description(oid, 'pg_database') FROM pg_database WHERE datname = current_database()
"""
_SCHEMAS = "SELECT nspname, obj_description(oid, 'pg_namespace') FROM pg_namespace"
# Ordinary, partitioned and foreign tables; ordinary and materialized views.
_TABLES = """
SELECT t.oid, nspname, relname, relkind IN ('v', 'm'), description, relispartition OR relkind = 'f'
FROM pg_class t
JOIN pg_namespace s ON s.oid = relnamespace
LEFT JOIN pg_description ON (objoid, classoid, objsubid) = (t.oid, t.tableoid, 0)
WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND nspname = ANY(:schemas)
"""
_COLUMNS = """
SELECT t.oid, attnum, attname, format_type(atttypid, atttypmod), description, typcategory IN ('S', 'E')
FROM pg_attribute
JOIN pg_type ON pg_type.oid = atttypid
JOIN pg_class t ON t.oid = attrelid
JOIN pg_namespace s ON s.oid = relnamespace
LEFT JOIN pg_description ON (objoid, classoid, objsubid) = (t.oid, t.tableoid, attnum)
WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND nspname = ANY(:schemas) AND attnum > 0 AND NOT attisdropped
ORDER BY attnum
"""
# A key that leads to a partitioned table has a hidden copy for each partition, which nobody declared.
_FOREIGN_KEYS = """
SELECT k.conrelid, pair.source, k.confrelid, pair.target
FROM pg_constraint k
LEFT JOIN pg_constraint original ON original.oid = k.conparentid
CROSS JOIN unnest(k.conkey, k.confkey) AS pair(source, target)
WHERE k.contype = 'f' AND k.confrelid = coalesce(original.confrelid, k.confrelid)
"""
# Aggregates and window functions too, but not procedures, which no query can call.
_FUNCTIONS = """
SELECT nspname, proname,
    ARRAY(SELECT format_type(type, NULL) FROM unnest(proargtypes) WITH ORDINALITY AS a(type, place) ORDER BY place),
    pronargdefaults, provariadic <> 0, description
FROM pg_proc f
JOIN pg_namespace s ON s.oid = pronamespace
LEFT JOIN pg_description ON (objoid, classoid) = (f.oid, f.tableoid)
WHERE prokind <> 'p' AND nspname = ANY(:schemas)
"""
_SEARCH_PATH = "SELECT pg_catalog.unnest(pg_catalog.current_schemas(false))"
_BUILT_IN = """
SELECT DISTINCT proname FROM pg_proc WHERE pronamespace = CAST('pg_catalog' AS regnamespace) AND proname = ANY(:names)
"""


def read_postgresql(connection: Connection, wanted: Sequence[str]) -> Database:
    search_path = [name for name in connection.scalars(text(_SEARCH_PATH)) if not name.startswith("pg_")]
    # Types are then named alike for every user, and no function of the database's can stand in for a built-in one.
    connection.execute(text("SET LOCAL search_path = pg_catalog"))
    comments = {name: comment for name, comment in connection.execute(text(_SCHEMAS))}  # noqa: C416
    system = [name for name in comments if name.startswith("pg_") or name == "information_schema"]
    schemas = {name: Schema(name, comments[name]) for name in choose_schemas(wanted, comments, system)}
    _add_tables(connection, schemas)
    for schema, *function in connection.execute(text(_FUNCTIONS), {"schemas": list(schemas)}):
        schemas[schema].functions.append(Function(*function))
    name, comment = connection.execute(text(_DATABASE)).one()
    names = [function.name for schema in schemas.values() for function in schema.functions]
    built_in = sorted(connection.scalars(text(_BUILT_IN), {"names": names}))
    return Database(list(schemas.values()), name, comment, search_path=search_path, built_in=built_in)


def _add_tables(connection: Connection, schemas: dict[str, Schema]) -> None:
    chosen = {"schemas": list(schemas)}
    tables, paths, columns = {}, {}, {}
    for oid, schema, name, is_view, comment, is_elsewhere in connection.execute(text(_TABLES), chosen):
        tables[oid], paths[oid] = Table(name, is_view, comment, is_elsewhere=is_elsewhere), (schema, name)
        schemas[schema].tables.append(tables[oid])
    for oid, number, name, data_type, comment, is_text in connection.execute(text(_COLUMNS), chosen):
        columns[oid, number] = Column(name, data_type, comment, is_text=is_text)
        tables[oid].columns.append(columns[oid, number])
    for oid, number, target_oid, target_number in connection.execute(text(_FOREIGN_KEYS)):
        source, target = columns.get((oid, number)), columns.get((target_oid, target_number))
        if source and target:
            source.targets.append((*paths[target_oid], target.name))
