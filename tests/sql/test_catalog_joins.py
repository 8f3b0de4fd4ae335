"""Generated queries against a real PostgreSQL, which has the last word on what is ambiguous and what it means."""

import random

import pytest
from conftest import with_world

from spacy_disambig import AmbiguousReference, Dialogue, UnknownReference
from spacy_disambig.importers.database.importer import import_world

psycopg = pytest.importorskip("psycopg")

COLUMNS = ["id", "region", "name", "total", "shop_id", "unit price", "order", "Mixed", 'odd"one']
TABLES = ["north.shops", "north.items", "north.staff", "south.shops", "south.visits", 'south."sale lines"']


def write(name):
    is_plain = name.isidentifier() and name.islower() and name != "order"
    return name if is_plain else '"' + name.replace('"', '""') + '"'


@pytest.fixture(scope="module", params=[1, 2])
def database(request, postgres, spares):
    """Every table has `id`, with the same values, so that joins give rows; no other two columns hold the same."""
    rng = random.Random(request.param)
    tables = {table: ["id", *rng.sample(COLUMNS[1:], 3)] for table in TABLES}
    script = ["CREATE SCHEMA north", "CREATE SCHEMA south", "ALTER DATABASE chain SET search_path = north, south"]
    for table, columns in tables.items():
        script.append(f"CREATE TABLE {table} ({', '.join(write(column) + ' int' for column in columns)})")
        rows = [(key, *(rng.randrange(10**6) for _ in columns[1:])) for key in rng.sample(range(5), 4)]
        script.append(f"INSERT INTO {table} VALUES {', '.join(map(str, rows))}")
    url = postgres.create_database(";".join(script), "chain")
    with psycopg.connect(url, autocommit=True, options="-c search_path= -c jit=off") as connection:
        yield connection, with_world(spares[0], import_world(url)), tables, rng


def make_sources(rng, tables):
    """A FROM clause, and the name by which the query knows each of its tables."""
    chosen = rng.choices(TABLES, k=rng.randint(1, 4))
    text, names = "", {}
    for i, table in enumerate(chosen):
        alias = f"t{i}" if chosen.count(table) > 1 or rng.random() < 0.4 else ""
        source = table + (f" {rng.choice(['', 'AS '])}{alias}" if alias else "")
        on = f"ON {alias or table}.id = {next(reversed(names), '')}.id"
        manner = rng.choice(["", "LEFT ", "RIGHT ", "FULL ", "INNER "])
        joins = [f", {source}", f" CROSS JOIN {source}", f" {manner}JOIN {source} {on}"]
        joins += [f" {manner}JOIN {source} USING (id)", f" NATURAL {manner}JOIN {source}"] if i == 1 else []
        text += rng.choice(joins) if i else source
        names[alias or table] = table
    return text, names


def make_query(rng, tables):
    """It has one column without a qualifier, which is returned too."""
    sources, names = make_sources(rng, tables)
    column = write(rng.choice([*COLUMNS, *(column for table in names.values() for column in tables[table])]))
    key, other = f"{rng.choice(list(names))}.id", rng.choice(TABLES)
    shapes = [
        f"SELECT {column} FROM {sources}",
        f"select {key}, {column} + 1 as bigger from {sources}",
        f"SELECT {key} FROM {sources} WHERE {column} > 2",
        f"SELECT max({column}) FROM {sources}",
        f"SELECT count(*) FROM {sources} GROUP BY {column}",
        f"SELECT {key} FROM {sources} ORDER BY {column} DESC",
        f"SELECT (SELECT {column} FROM {other} x WHERE x.id = {key}) FROM {sources}",
        f"SELECT x.id FROM {other} x WHERE EXISTS (SELECT 1 FROM {sources} WHERE {column} = 3)",
        f"SELECT x.id FROM {other} x UNION ALL SELECT {column} FROM {sources}",
        f"SELECT x.id FROM {other} x WHERE x.id IN (SELECT {key} FROM {sources} JOIN {other} y ON {column} > 1)",
    ]
    return rng.choice(shapes), column


def run(connection, query):
    return sorted(connection.execute(query).fetchall(), key=repr)


def verdict_of_postgres(connection, query):
    try:
        return run(connection, query)
    except psycopg.errors.AmbiguousColumn:
        return "ambiguous"
    except psycopg.errors.UndefinedColumn:
        return "unknown"


def test_a_column_is_ambiguous_exactly_when_postgres_says_so(database):
    connection, nlp, tables, rng = database
    seen = set()
    for _ in range(120):
        query, column = make_query(rng, tables)
        expected = verdict_of_postgres(connection, query)
        seen.add(expected if isinstance(expected, str) else "rows")
        try:
            ours = run(connection, Dialogue(nlp, policy="strict").resolve(query).filled)
        except AmbiguousReference as doubt:
            assert (doubt.mention.text, doubt.question.ambiguity) == (column, "column"), query
            ours = "ambiguous"
        except UnknownReference as doubt:
            assert doubt.mention.text == column, query
            ours = "unknown"
        assert ours == expected, query
    assert seen == {"ambiguous", "unknown", "rows"}


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id FROM north.items NATURAL JOIN north.staff JOIN south.visits ON true",
        "SELECT staff.id FROM north.items NATURAL LEFT JOIN north.staff, south.visits ORDER BY id",
        "SELECT (SELECT max(x.id + items.id) FROM north.items x) FROM north.items",
    ],
)
def test_rare_shapes_of_join(database, query):
    connection, nlp, *_ = database
    request = Dialogue(nlp, policy="strict")(query)._.completed_request
    assert (run(connection, request.filled) if request else "ambiguous") == verdict_of_postgres(connection, query)


def test_every_answer_gives_the_query_that_the_user_could_have_written(database):
    connection, nlp, tables, rng = database
    answered = 0
    while answered < 25:
        sources, names = make_sources(rng, tables)
        column = rng.choice(COLUMNS)
        owners = [name for name, table in names.items() if column in tables[table]]
        query = f"SELECT {write(column)} FROM {sources}"
        if verdict_of_postgres(connection, query) != "ambiguous" or "USING" in query or "NATURAL" in query:
            continue
        for owner in owners:
            chat, reply = Dialogue(nlp, policy="strict"), f"{owner}.{write(column)}"
            assert len(chat(query)._.pending_question.options) == len(owners), query
            finished = chat.resolve(reply).filled
            assert run(connection, finished) == run(connection, f"SELECT {reply} FROM {sources}"), (query, reply)
            answered += 1


@pytest.mark.parametrize(
    "statement",
    [
        'UPDATE "sale lines" SET id = id + 10 WHERE id > 1',
        "UPDATE items i SET id = 7 FROM visits v WHERE v.id = i.id AND i.id < 3",
        "DELETE FROM staff WHERE id IN (SELECT id FROM visits)",
        "DELETE FROM staff s USING visits WHERE visits.id = s.id RETURNING s.id",
        "INSERT INTO visits (id) SELECT id + 5 FROM items",
        "WITH few AS (SELECT id FROM items WHERE id < 3) DELETE FROM staff WHERE id IN (SELECT id FROM few)",
        "ALTER TABLE items DROP COLUMN id",
        "INSERT INTO visits (id) SELECT length(row_to_json(staff)::text) FROM staff",
        "INSERT INTO visits (id) SELECT id FROM items UNION SELECT id + 9 FROM staff ORDER BY id DESC LIMIT 2",
        "TRUNCATE visits",
    ],
)
def test_a_finished_change_does_the_same_without_a_search_path(database, statement):
    connection, nlp, tables, _ = database

    def effect(statement, path):
        with connection.transaction(force_rollback=True):
            connection.execute(f"SET LOCAL search_path = {path}")
            connection.execute(statement)
            return [run(connection, f"SELECT * FROM {table}") for table in tables]

    finished = Dialogue(nlp, policy="strict").resolve(statement).filled
    assert effect(finished, "''") == effect(statement, "north, south") != effect("SELECT 1", "''")
