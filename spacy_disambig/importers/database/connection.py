"""From a URL to a connection that only reads. No message here quotes the URL."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote, urlsplit

import sqlalchemy
from sqlalchemy import URL, Connection, Engine, NullPool
from sqlalchemy.exc import ArgumentError, NoSuchModuleError

from spacy_disambig.errors import DisambigError, install_advice

_EXAMPLES = "Write it as postgresql://user@host/shop or sqlite:///shop.db"
_POSTGRESQL_DRIVERS = ("psycopg", "psycopg2", "pg8000")
# These also name a URL that an application uses with asyncio.
_ANY_POSTGRESQL_DRIVER = ("postgresql", "postgresql+asyncpg", "postgresql+psycopg_async")
# SQLAlchemy ends a password at its first "@". Any other reading would send a part of it out as the name of a host.
_UNCLEAR_AT_SIGN = re.compile(r"[^:]*://[^:/]*(?::[^@]*@|/).*@|[^?]*\?[^=]*=.*@", re.DOTALL)
_READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "mysql": "SET SESSION TRANSACTION READ ONLY",
    "mariadb": "SET SESSION TRANSACTION READ ONLY",
    "sqlite": "BEGIN",  # the file is opened read-only; this holds one state of it
}


def read_url(text: str) -> URL:
    text = re.sub(r"^postgres\b", "postgresql", text.strip())
    try:
        text.encode()
        url = sqlalchemy.make_url(text)
    except (ArgumentError, ValueError):
        raise DisambigError(f"The database URL can't be read. {_EXAMPLES}") from None
    if url.get_backend_name() != "sqlite" and _UNCLEAR_AT_SIGN.match(text):
        raise DisambigError('The database URL is unclear. In a name or password, write "@" as %40 and "?" as %3F.')
    return url


def find_file(url: URL) -> Path | None:
    """The file of a SQLite database."""
    if url.get_backend_name() != "sqlite":
        return None
    if url.host or url.database in (None, "", ":memory:"):
        raise DisambigError("The database URL names no file. Write sqlite:///shop.db, or sqlite:////data/shop.db")
    name = url.database or ""
    return Path(unquote(urlsplit(name).path) if "uri" in url.query and name.startswith("file:") else name)


@contextmanager
def connect_read_only(url: URL) -> Iterator[Connection]:
    """The transaction is never committed."""
    path = find_file(url)
    engine = _make_server_engine(url) if path is None else _make_sqlite_engine(path)
    with engine.connect() as connection:
        if statement := _READ_ONLY.get(engine.dialect.name):
            connection.exec_driver_sql(statement)
        yield connection


def _make_sqlite_engine(path: Path) -> Engine:
    if not path.is_file():
        raise DisambigError(f"{path}: no such file. A path from the root has four slashes: sqlite:////data/shop.db")
    uri = f"{path.resolve().as_uri()}?mode=ro"
    return sqlalchemy.create_engine("sqlite://", creator=lambda: sqlite3.connect(uri, uri=True), poolclass=NullPool)


def _make_server_engine(url: URL) -> Engine:
    if url.drivername in _ANY_POSTGRESQL_DRIVER:
        url = url.set(drivername=f"postgresql+{_find_postgresql_driver()}")
    options = {}
    if url.get_backend_name() == "postgresql":
        # One snapshot serves every query, and a database in SQL_ASCII gives text, not bytes.
        options = {"isolation_level": "REPEATABLE READ", "client_encoding": "utf8"}
    try:
        return sqlalchemy.create_engine(url, poolclass=NullPool, **options)
    except NoSuchModuleError:
        raise DisambigError(f'SQLAlchemy knows no database called "{url.drivername}". {_EXAMPLES}') from None
    except ModuleNotFoundError as error:
        raise DisambigError(f'The driver "{error.name}" is not installed. Install it, or name another.') from None


def _find_postgresql_driver() -> str:
    for driver in _POSTGRESQL_DRIVERS:
        if find_spec(driver):
            return driver
    raise DisambigError("No PostgreSQL driver is installed. " + install_advice("postgresql", "'psycopg[binary]'"))
