"""Generated statements run as typed and as filled, and must do the same, or else there must be a question.

SQL_SEEDS=5000 runs more of them, and `-s` shows how they came out.
"""

import os
import re
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from conftest import effort, make_sqlite
from random_sql import Writer, make_script

from spacy_disambig import Dialogue, UnknownReference, UnresolvedReference, build
from spacy_disambig.importers.database.importer import import_world

SEEDS = range(int(os.environ.get("SQL_SEEDS", effort(400, 240))))
FAILED = "failed"


class Sqlite:
    is_postgresql, error = False, sqlite3.Error
    columns = """
        SELECT t.schema, t.name, t.type, (SELECT group_concat(name) FROM pragma_index_list(t.name, t.schema))
        FROM pragma_table_list t WHERE t.name NOT GLOB 'sqlite_*' ORDER BY 1, 2"""

    def effect(self, statements):
        """The result of each, with the names of its columns; and then every table."""
        self.connection.execute("BEGIN")
        try:
            results = [self.run(statement) for statement in statements]
            if not all(statement.startswith("select") and " into " not in statement for statement in statements):
                tables = self.connection.execute(self.columns).fetchall()
                results += [(table, self.run(f'SELECT * FROM "{table[0]}"."{table[1]}"')) for table in tables]
        except self.error:
            return FAILED
        finally:
            self.connection.execute("ROLLBACK")
        return results

    def run(self, statement):
        cursor = self.connection.execute(statement)
        return cursor.description and ([column[0] for column in cursor.description], cursor.fetchall())


class Postgres(Sqlite):
    is_postgresql = True
    columns = """
        SELECT regexp_replace(nspname, '_[0-9]+$', ''), relname, relkind, relhasindex, relchecks
        FROM pg_class JOIN pg_namespace s ON s.oid = relnamespace
        WHERE relkind IN ('r', 'v') AND nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1, 2"""


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def database(request, tmp_path_factory):
    if request.param == "sqlite":
        path, database = tmp_path_factory.mktemp("harbour") / "harbour.db", Sqlite()
        url, connection = make_sqlite(path, make_script(False)), sqlite3.connect(path, isolation_level=None)
    else:
        psycopg, database = pytest.importorskip("psycopg"), Postgres()
        script = make_script(True) + "; ALTER DATABASE harbour SET search_path = public, yard"
        url = request.getfixturevalue("postgres").create_database(script, "harbour")
        connection = psycopg.connect(url, autocommit=True, options="-c jit=off", prepare_threshold=None)
        database.error = psycopg.Error
    database.connection, database.world = connection, import_world(url)
    database.nlp = build(database.world, policy="strict")
    with closing(connection):
        yield database


def fill(nlp, statements, as_script):
    """In one turn, or in a turn for each."""
    chat = Dialogue(nlp)
    if as_script:
        return chat.resolve(";\n".join(statements)).filled.split(";\n")
    return [chat.resolve(statement).filled for statement in statements]


def test_the_filled_statement_does_the_same_or_there_is_a_question(database):
    seen, wrong = Counter(), []
    for seed in SEEDS:
        statements = Writer(seed, database.is_postgresql).statements()
        expected = database.effect(statements)
        try:
            filled = fill(database.nlp, statements, seed % 2)
        except UnresolvedReference:
            seen["asked" if expected == FAILED else "asked though valid"] += 1
            continue
        seen["refused alike" if expected == FAILED else "left" if filled == statements else "rewritten"] += 1
        if database.effect(filled) != expected:
            wrong.append((seed, statements, filled, expected == FAILED))
    print(dict(seen))
    assert not wrong, "\n".join(f"{one}" for one in sorted(wrong, key=lambda one: len(str(one)))[:8]) + str(len(wrong))
    # Neither asking about everything nor leaving everything as typed would pass.
    assert seen["rewritten"] > 5 * (seen["asked though valid"] + seen["left"]) and seen["asked"] > len(SEEDS) / 20


def test_a_corrected_table_gives_the_statement_that_was_meant(database):
    corrected = 0
    for seed in SEEDS[::2]:
        (*others, statement) = Writer(seed, database.is_postgresql).statements()
        slip = re.sub(r"\btrips\b", "trip", statement)
        if others or slip == statement or (expected := database.effect([statement])) == FAILED:
            continue
        chat, text = Dialogue(database.nlp), slip
        for _ in range(slip.count("trip") + 1):
            try:
                filled = chat.resolve(text).filled
            except UnresolvedReference as doubt:
                if not (isinstance(doubt, UnknownReference) and doubt.mention.text.endswith("trip")):
                    break
                text = "yes"
            else:
                assert rows_of(database.effect([filled])) == rows_of(expected), (slip, filled)
                corrected += 1
                break
    assert corrected > len(SEEDS) / 60


def rows_of(effect):
    """SQLite names a column by the text of its expression."""
    return effect if effect == FAILED else [result and result[1] for result in effect]


def test_an_import_with_no_dialect_changes_no_valid_statement(database, spares):
    spares[0].get_pipe("disambig_matcher").initialize(world={"entities": database.world["entities"]})
    nlp, same = spares[0], 0
    for seed in SEEDS[::3]:
        statements = Writer(seed, database.is_postgresql).statements()
        request = Dialogue(nlp, policy="strict")(";\n".join(statements))._.completed_request
        if request and (expected := database.effect(statements)) != FAILED:
            assert database.effect(request.filled.split(";\n")) == expected, (statements, request.filled)
            same += 1
    assert same > len(SEEDS) / 30
