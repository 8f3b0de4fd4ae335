"""`spacy-disambig import` only reads, loses no file, and never shows a password."""

import traceback
from urllib.parse import quote

import pytest
import sqlalchemy
from conftest import make_sqlite, run_python
from postgres_server import free_port
from sqlalchemy.exc import DBAPIError

from spacy_disambig import DisambigError
from spacy_disambig.importers.database import importer
from spacy_disambig.importers.database.connection import connect_read_only, read_url

TABLE = "CREATE TABLE orders (id int)"
PASSWORD = "xyzzy@/:?&=%' \\plugh"


def shows_password(text):
    return "xyzzy" in text or "plugh" in text


@pytest.fixture
def no_server(monkeypatch):
    """Stands where the driver would connect, with an error that quotes every spelling of the password."""

    def refuse(url, **_):
        raise RuntimeError(f"refused {url.password} {url.password!r} {dict(url.query)} {url.render_as_string(False)}")

    monkeypatch.setattr(sqlalchemy, "create_engine", refuse)


@pytest.mark.parametrize("query", ["", "?autocommit=true", "?options=-cdefault_transaction_read_only%3Doff"])
def test_postgresql_refuses_writes(postgres, query):
    url = read_url(postgres.create_database(TABLE) + query)
    with connect_read_only(url) as connection, pytest.raises(DBAPIError, match="read-only transaction"):
        connection.exec_driver_sql("INSERT INTO orders VALUES (1)")


@pytest.mark.parametrize("form", ["sqlite:///{}", "sqlite:///file:{}?mode=rwc&uri=true"])
def test_sqlite_refuses_writes(tmp_path, form):
    make_sqlite(tmp_path / "shop.db", TABLE)
    url = read_url(form.format(tmp_path / "shop.db"))
    with connect_read_only(url) as connection, pytest.raises(DBAPIError, match="readonly database"):
        connection.exec_driver_sql("INSERT INTO orders VALUES (1)")


def test_the_command_reads_through_that_connection(postgres, cli, monkeypatch):
    monkeypatch.setitem(importer._READERS, "postgresql", lambda connection, _: connection.exec_driver_sql(TABLE))
    status, printed = cli("import", postgres.create_database())
    assert status == 1 and "read-only transaction" in printed


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("sqlite:///shpo.db", "shpo.db: no such file"),
        ("sqlite:///file:shpo.db?mode=rwc&uri=true", "shpo.db: no such file"),
        ("sqlite://shop.db", "names no file"),
        ("sqlite:///:memory:", "names no file"),
        ("shop.db", "sqlite:///shop.db"),
        ("sqlite:///world.txt", "world.txt can't be read: file is not a database"),
        ("sqlight:///shop.db", 'no database called "sqlight"'),
    ],
)
def test_a_failure_makes_no_file_and_keeps_the_old_world(cli, tmp_path, url, cause):
    before = {"world.json": "{}", "world.txt": "Only some text."}
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    status, printed = cli("import", url, "-o", "world.json")
    assert status == 1 and cause in printed
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("output", ["shop.db", "link.json", "shop.db-wal"])
def test_the_database_is_never_the_output(cli, tmp_path, output):
    url = make_sqlite(tmp_path / "shop.db", TABLE)
    (tmp_path / "link.json").symlink_to("shop.db")
    (tmp_path / "shop.db-wal").touch()
    before = (tmp_path / output).read_bytes()
    status, printed = cli("import", url, "-o", output)
    assert status == 1 and "would overwrite" in printed
    assert (tmp_path / output).read_bytes() == before


@pytest.mark.parametrize("form", ["reader:{password}@{place}", "reader@{place}?password={password}"])
def test_a_user_without_rights_gets_in_and_no_password_gets_out(postgres, cli, tmp_path, form):
    literal = PASSWORD.replace("'", "''")
    postgres.create_database(f"{TABLE}; DROP ROLE IF EXISTS reader; CREATE ROLE reader LOGIN PASSWORD '{literal}'")
    url = "postgresql://" + form.format(password=quote(PASSWORD, safe=""), place=f"127.0.0.1:{postgres.port}/shop")
    status, printed = cli("import", url, "-o", "world.json")
    world = (tmp_path / "world.json").read_text()
    assert status == 0 and "shop.public.orders.id" in world
    assert not shows_password(printed + world)


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("owner:xyzzy@{server}/shop", "password authentication failed"),
        ("xyzzy:xyzzy@{server}/shop", 'failed for user "***"'),
        ("owner:xyzzy@{nobody}/shop", "refused"),
        ("owner@{server}/shop?password=xyzzy&plugh=1", "invalid connection option"),
        ("owner:xyzzy%00plugh@{server}/shop", "can't be read"),
    ],
)
def test_real_driver_errors(postgres, form, cause):
    url = "postgresql://" + form.format(server=f"127.0.0.1:{postgres.port}", nobody=f"127.0.0.1:{free_port()}")
    with pytest.raises(DisambigError) as raised:
        importer.import_world(url)
    assert cause in str(raised.value)
    assert not shows_password("".join(traceback.format_exception(raised.value)))


@pytest.mark.parametrize(
    "url",
    [
        f"postgresql://ann:{quote(PASSWORD, safe='')}@db/shop",
        f"postgresql://ann@db/shop?sslmode=require&password={quote(PASSWORD, safe='')}",
        "postgresql://ann@db/shop?password=xyzzy+plugh&sslpassword=plugh",
        "mssql+pyodbc:///?odbc_connect=UID%3Dann%3BPWD%3Dxyzzy",
        "postgresql://ann:xyzzy@plugh@db/shop",
        "postgresql://db:1/shop?password=xyzzy@plugh",
        "postgresql://ann/xyzzy@db/shop",
        "postgresql://ann:xyzzy/shop",
        "postgresql://ann:xyzzy\udcff@db/shop",
        "postgresql:/ann:xyzzy@db/shop",
        "ann:xyzzy@db/shop",
        "host=db password=xyzzy",
        "sqlite:///postgresql://ann:xyzzy@db/shop",
    ],
)
def test_no_url_gives_its_password_away(cli, no_server, url):
    status, printed = cli("import", url)
    assert status == 1 and not shows_password(printed)


@pytest.mark.parametrize("url", ["postgresql://ann:xyzzy@plugh@db/shop", "postgresql://db:1/shop?password=a@plugh"])
def test_part_of_a_password_is_never_taken_for_a_host(url):
    with pytest.raises(DisambigError, match="%40"):
        read_url(url)


@pytest.mark.parametrize("url", ["postgresql://ann:xyzzy plugh@db/shop", "postgresql://ann@db/shop?password=xyzzy"])
@pytest.mark.parametrize(
    "line",
    [
        "URL",
        "--url=URL",
        "import --url=URL",
        "import --URL",
        "import world.json URL",
        "import sqlite:///shop.db -o URL",
        "import sqlite:///shop.db --schema URL",
        "build URL -o town",
        "build world.json URL -o town",
    ],
)
def test_a_url_in_the_wrong_place(cli, no_server, tmp_path, monkeypatch, line, url):
    if "--schema" in line:
        monkeypatch.setattr(sqlalchemy, "create_engine", sqlalchemy.engine.create_engine)
    make_sqlite(tmp_path / "shop.db", TABLE)
    status, printed = cli(*(word.replace("URL", url) for word in line.split()))
    assert status != 0 and not shows_password(printed)


def test_a_password_that_the_shell_split(cli, no_server):
    status, printed = cli("import", "postgresql://ann:xyzzy", "plugh@db/shop")
    assert status == 2 and "in quotes" in printed and not shows_password(printed)


def test_nothing_but_the_message_reaches_the_terminal(postgres, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", postgres.url().replace(postgres.password, "xyzzy"))
    done = run_python("-m", "spacy_disambig", "import")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("The database can't be read:") and not shows_password(done.stderr)
