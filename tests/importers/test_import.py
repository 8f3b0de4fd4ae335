"""What `spacy-disambig import` makes of a database. test_import_safety.py has what it must never do."""

import json
import sys
from importlib.util import find_spec

import pytest
from conftest import make_sqlite, outcome
from sqlalchemy import Engine, event

import spacy_disambig
from spacy_disambig.importers.database import importer
from spacy_disambig.importers.database.importer import import_world

SHOP = """
CREATE TABLE customers (id integer PRIMARY KEY, region varchar(20));
CREATE TABLE orders (id integer, customer_id integer REFERENCES customers);
CREATE VIEW regions AS SELECT region FROM customers;
"""
ODD_NAMES = [
    "a",
    "a.b",
    '"a"',
    'a"."b',
    "a, b",
    "two words",
    " ",
    "it's",
    "f(integer)",
    "50%s :x",
    "año",
    "客户",
    "a\nb",
]


@pytest.fixture
def imported(cli, tmp_path):
    def run(url, *options):
        status, printed = cli("import", url, "-o", "world.json", *options)
        assert status == 0, printed
        return json.loads((tmp_path / "world.json").read_bytes())["entities"]

    return run


@pytest.fixture(params=["sqlite", "postgresql"])
def create(request, tmp_path):
    """Runs a script in a new database. Returns the URL, and the id of the schema that the tables are in."""
    if request.param == "sqlite":
        return lambda script: (make_sqlite(tmp_path / "shop.db", script), "main")
    postgres = request.getfixturevalue("postgres")
    return lambda script: (postgres.create_database(script), "shop.public")


def quote(name):
    return '"' + name.replace('"', '""') + '"'


def test_sqlite(imported, tmp_path):
    def column(table, name, data_type, **more):
        fields = {"type": "column", "display": name, "part_of": f"main.{table}", "attributes": {"data_type": data_type}}
        return f"main.{table}.{name}", fields | more

    assert list(imported(make_sqlite(tmp_path / "my shop #1.db", SHOP)).items()) == [
        ("main", {"type": "schema", "display": "main"}),
        ("main.customers", {"type": "table", "display": "customers", "part_of": "main"}),
        column("customers", "id", "INTEGER"),
        column("customers", "region", "varchar(20)"),
        ("main.orders", {"type": "table", "display": "orders", "part_of": "main"}),
        column("orders", "id", "INTEGER"),
        column("orders", "customer_id", "INTEGER", related=["main.customers.id"]),
        ("main.regions", {"type": "view", "display": "regions", "part_of": "main"}),
        column("regions", "region", "varchar(20)"),
    ]


def test_the_world_resolves_references(create, imported, tmp_path):
    url, schema = create(SHOP)
    imported(url)
    nlp = spacy_disambig.build(tmp_path / "world.json", policy="strict")
    assert outcome(nlp("show orders")) == [f"{schema}.orders"]
    assert outcome(nlp("show id")) == [f"?{schema}.customers.id {schema}.orders.id"]


def test_odd_names_survive(create, imported, tmp_path):
    columns = ", ".join(f"{quote(name)} integer UNIQUE" for name in ["b", *ODD_NAMES])
    keys = ", ".join(f"{quote(name)} integer REFERENCES {quote(name)} ({quote(name)})" for name in ODD_NAMES)
    url, schema = create(
        "".join(f"CREATE TABLE {quote(n)} ({columns});" for n in ODD_NAMES) + f"CREATE TABLE k ({keys})"
    )
    entities = imported(url)
    names = {
        key: (entities[entity["part_of"]]["display"], entity["display"])
        for key, entity in entities.items()
        if entity["type"] == "column"
    }
    assert set(names.values()) >= {(table, column) for table in ODD_NAMES for column in ["b", *ODD_NAMES]}
    assert entities[f"{schema}.a.b"]["type"] == "column" and entities[f'{schema}."a.b"']["type"] == "table"
    links = [(names[key], names[target]) for key in names for target in entities[key].get("related", [])]
    assert links == [(("k", name), (name, name)) for name in ODD_NAMES]
    nlp = spacy_disambig.build(tmp_path / "world.json")
    assert len(nlp.get_pipe("disambig_matcher").kb) == len(entities)


def test_a_key_of_two_columns_pairs_them(create, imported):
    url, schema = create("""
        CREATE TABLE shelf (aisle int, place int, PRIMARY KEY (place, aisle));
        CREATE TABLE box (x int, y int, FOREIGN KEY (X, Y) REFERENCES SHELF (PLACE, AISLE));
        CREATE TABLE bag (x int, y int, FOREIGN KEY (x, y) REFERENCES shelf)""")
    entities = imported(url)
    for table in ("box", "bag"):
        assert entities[f"{schema}.{table}.x"]["related"] == [f"{schema}.shelf.place"]
        assert entities[f"{schema}.{table}.y"]["related"] == [f"{schema}.shelf.aisle"]


def test_the_order_of_creation_makes_no_difference(create, cli):
    tables = [f"CREATE TABLE {name} (z int, a int);" for name in ("pear", "apple", "fig")]
    first, second = (cli("import", create("".join(order))[0]) for order in (tables, tables[::-1]))
    assert first == second
    assert first[1].endswith("}}\nImported 1 schema, 3 tables, 0 views, 6 columns, 0 functions\n")


def test_sqlite_that_is_partly_broken(imported, tmp_path):
    script = """
        CREATE TABLE gone (id int); CREATE VIEW stale AS SELECT id FROM gone; DROP TABLE gone;
        CREATE TABLE notes (id integer PRIMARY KEY AUTOINCREMENT, body, owner int REFERENCES gone (id))"""
    with pytest.warns(UserWarning, match="main.stale: only its name could be read: no such table"):
        entities = imported(make_sqlite(tmp_path / "shop.db", script))
    assert list(entities) == [
        "main",
        "main.notes",
        "main.notes.id",
        "main.notes.body",
        "main.notes.owner",
        "main.stale",
    ]
    assert "related" not in entities["main.notes.owner"]


def test_sqlite_types_stay_as_declared(imported, tmp_path):
    script = "CREATE TABLE t (a uuid, b varchar(10, 2), c, d money AS (a + 1)); CREATE VIRTUAL TABLE f USING fts5(body)"
    entities = imported(make_sqlite(tmp_path / "shop.db", script))
    types = [entities[f"main.t.{name}"].get("attributes", {}).get("data_type") for name in "abcd"]
    assert types == ["uuid", "varchar(10, 2)", None, "money"]
    assert [key for key in entities if key.startswith("main.f.")] == ["main.f.body"]


def test_the_reader_for_other_databases_finds_the_same(create, monkeypatch):
    def outline(world):
        return [
            (key.removeprefix("shop."), entity["type"], [to.removeprefix("shop.") for to in entity.get("related", [])])
            for key, entity in world["entities"].items()
            if entity["type"] != "database"
        ]

    url, _ = create(SHOP)
    expected = outline(import_world(url))
    monkeypatch.setattr(importer, "_READERS", {})
    assert outline(import_world(url)) == expected


def test_an_empty_database_is_remarked_on(create, imported):
    url, schema = create("VACUUM")
    with pytest.warns(UserWarning, match="found no tables"):
        assert list(imported(url))[-1] == schema


def test_every_kind_of_postgresql_table(postgres, imported):
    script = """
        CREATE TYPE mood AS ENUM ('good');
        CREATE SEQUENCE numbers;
        CREATE TABLE events (day date PRIMARY KEY) PARTITION BY RANGE (day);
        CREATE TABLE events_old PARTITION OF events DEFAULT;
        CREATE TABLE "Notes" (dropped int, day date REFERENCES events, spot point, moods mood[], "Day" numeric(5, 2));
        ALTER TABLE "Notes" DROP dropped;
        CREATE TABLE notes ();
        CREATE MATERIALIZED VIEW totals AS SELECT 1 AS total;
        CREATE FOREIGN DATA WRAPPER nothing;
        CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
        CREATE FOREIGN TABLE remote (id int) SERVER nowhere"""
    entities = imported(postgres.create_database(script))
    kinds = {e["display"]: e["type"] for e in entities.values() if e["type"] != "column"}
    tables = dict.fromkeys(["events", "events_old", "Notes", "notes", "remote"], "table")
    assert kinds == {"shop": "database", "public": "schema", "totals": "view"} | tables
    types = [(e["display"], e["attributes"]["data_type"]) for key, e in entities.items() if ".Notes." in key]
    assert types == [("day", "date"), ("spot", "point"), ("moods", "public.mood[]"), ("Day", "numeric(5,2)")]
    assert entities["shop.public.Notes.day"]["related"] == ["shop.public.events.day"]
    assert {"shop.public.totals.total", "shop.public.remote.id"} <= entities.keys()


def test_comments_become_descriptions(postgres, imported):
    places = {
        "DATABASE shop": "shop",
        "SCHEMA public": "shop.public",
        "TABLE orders": "shop.public.orders",
        "VIEW regions": "shop.public.regions",
        "COLUMN orders.id": "shop.public.orders.id",
        "FUNCTION one": "shop.public.one()",
    }
    script = SHOP + "CREATE FUNCTION one() RETURNS int LANGUAGE sql AS 'SELECT 1';"
    entities = imported(postgres.create_database(script + "".join(f"COMMENT ON {p} IS 'On {p}';" for p in places)))
    described = {key: entity["description"] for key, entity in entities.items() if "description" in entity}
    assert described == {key: f"On {place}" for place, key in places.items()}


def test_function_signatures(postgres, imported):
    heads = ["round(numeric)", "round(n numeric, OUT r int, places int DEFAULT 0)", "glue(varchar, VARIADIC text[])"]
    script = "".join(f"CREATE FUNCTION {head} RETURNS int LANGUAGE sql AS 'SELECT 1';" for head in heads)
    script += "CREATE AGGREGATE total(int) (sfunc = int4pl, stype = int); CREATE PROCEDURE tidy() LANGUAGE sql AS ''"
    entities = imported(postgres.create_database(script))
    assert [(key, *e["attributes"].values()) for key, e in entities.items() if e["type"] == "function"] == [
        ("shop.public.glue(character varying,text[])", "character varying, text[]", 0, True),
        ("shop.public.round(numeric)", "numeric", 0, False),
        ("shop.public.round(numeric,integer)", "numeric, integer", 1, False),
        ("shop.public.total(integer)", "integer", 0, False),
    ]
    assert entities["shop.public.round(numeric)"] == {
        "type": "function",
        "display": "round",
        "part_of": "shop.public",
        "attributes": {"signature": "numeric", "optional_arguments": 0, "variadic": False},
    }


def test_choosing_schemas(postgres, imported, cli):
    url = postgres.create_database(
        SHOP + 'CREATE SCHEMA "CRM"; CREATE SCHEMA pgx; CREATE TABLE "CRM".leads (id int REFERENCES customers)'
    )
    everything = imported(url)
    assert [e["display"] for e in everything.values() if e["type"] == "schema"] == ["CRM", "pgx", "public"]
    assert everything["shop.CRM.leads.id"]["related"] == ["shop.public.customers.id"]
    some = imported(url, "--schema", "pgx", "--schema", "CRM")
    assert list(some) == ["shop", "shop.CRM", "shop.CRM.leads", "shop.CRM.leads.id", "shop.pgx"]
    assert "related" not in some["shop.CRM.leads.id"]
    assert "shop.pg_catalog.round(numeric,integer)" in imported(url, "--schema", "pg_catalog")
    assert cli("import", url, "--schema", "crm") == (
        1,
        '--schema: the database has no schema "crm". Did you mean "CRM"?',
    )


def test_more_tables_take_no_more_queries(postgres, statements):
    counts = []
    for size in (1, 40):
        statements.clear()
        import_world(
            postgres.create_database("".join(f"CREATE SCHEMA s{n} CREATE TABLE t (i int);" for n in range(size)))
        )
        counts.append(len(statements))
    assert counts[0] == counts[1] > 0


@pytest.fixture
def statements():
    seen = []

    def record(connection, cursor, statement, *_):
        seen.append(statement)

    event.listen(Engine, "before_cursor_execute", record)
    yield seen
    event.remove(Engine, "before_cursor_execute", record)


@pytest.mark.parametrize("scheme", ["postgres", *(f"postgresql+{d}" for d in ("asyncpg", "psycopg2", "pg8000"))])
def test_other_spellings_and_drivers(postgres, imported, scheme):
    if scheme.endswith(("psycopg2", "pg8000")) and not find_spec(scheme.partition("+")[2]):
        pytest.skip("needs that driver")
    url = postgres.create_database(SHOP + "CREATE FUNCTION f(int, text) RETURNS int LANGUAGE sql AS 'SELECT 1'")
    assert imported(url.replace("postgresql", scheme, 1)) == imported(url)


def test_a_plain_url_takes_whichever_driver_is_installed(postgres, cli, monkeypatch):
    pytest.importorskip("pg8000")
    url = postgres.create_database(SHOP)
    for driver in ("psycopg", "psycopg2"):
        monkeypatch.setitem(sys.modules, driver, None)
    assert cli("import", url)[0] == 0
    monkeypatch.setitem(sys.modules, "pg8000", None)
    status, printed = cli("import", url)
    assert status == 1 and printed.startswith("No PostgreSQL driver") and "pip install '.[postgresql]'" in printed


def test_the_url_can_come_from_the_environment(cli, monkeypatch, tmp_path):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    assert cli("import")[0] == 2
    monkeypatch.setenv("DATABASE_URL", make_sqlite(tmp_path / "shop.db", SHOP))
    assert '"main.orders"' in cli("import")[1]


def test_a_name_that_would_be_loaded_as_a_table_is_refused(cli, tmp_path):
    status, printed = cli("import", make_sqlite(tmp_path / "shop.db", SHOP), "-o", "world.CSV")
    assert status == 1 and "is JSON" in printed and not (tmp_path / "world.CSV").exists()


def test_without_the_extra_it_says_what_to_install(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    status, printed = cli("import", make_sqlite(tmp_path / "shop.db", SHOP))
    assert status == 1 and "pip install '.[database]'" in printed
