"""Dialogues, changes and the answers to repeat, in SQLite. The values are JSON; the store doesn't read them."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from spacy_disambig.errors import DisambigError
from spacy_disambig.service.refusals import Refusal

VERSION = 1
FILE = "store.sqlite"
SHARED = ""  # in place of a fork's name
KEY_LIFETIME = 24 * 3600  # seconds

_IN_USE = "another server is using it. Stop that one, or choose another folder"
_APPLICATION = int.from_bytes(b"dsmb", "big")
_SCHEMA = f"""
BEGIN;
CREATE TABLE dialogues (fork TEXT, id TEXT, state TEXT NOT NULL, PRIMARY KEY (fork, id));
CREATE TABLE forks (fork TEXT PRIMARY KEY, changes TEXT NOT NULL);
CREATE TABLE entities (number INTEGER PRIMARY KEY, id TEXT UNIQUE, record TEXT, was_removed INTEGER NOT NULL);
CREATE TABLE replies (
    number INTEGER PRIMARY KEY, fork TEXT, dialogue TEXT, key TEXT, digest BLOB, answer BLOB, time REAL,
    UNIQUE (fork, dialogue, key)
);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Reply(NamedTuple):
    digest: bytes  # of the request
    answer: bytes


class Store:
    """With no folder, it is a private file that goes away however the process ends.

    A fork's changes are one value. The shared world may have a million, so each of its changed entities is a row.
    """

    def __init__(self, folder: Path | None = None) -> None:
        path = folder / FILE if folder else ""
        try:
            if folder:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, timeout=2, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise DisambigError(f"{folder}: can't hold the store: {getattr(error, 'strerror', error)}.") from None
        try:
            self._open(path)
        except (sqlite3.Error, DisambigError) as error:
            self._database.close()
            problem = _IN_USE if "locked" in str(error) else str(error).rstrip(".")
            raise DisambigError(f"{path}: {problem}.") from None

    def _open(self, path: Path | str) -> None:
        run = self._database.execute
        run("PRAGMA locking_mode = EXCLUSIVE")  # a second server would work from its own stale copies
        (application,), (version,) = run("PRAGMA application_id").fetchone(), run("PRAGMA user_version").fetchone()
        is_new = application == 0 and run("SELECT 1 FROM sqlite_master").fetchone() is None
        if application != _APPLICATION and not is_new:
            raise DisambigError("this database is another program's. Choose another folder.")
        if version > VERSION:
            raise DisambigError(f"it has version {version}, and this spacy_disambig reads up to {VERSION}. Upgrade it.")
        # A commit is with the operating system before it returns, so it outlives the process.
        run(f"PRAGMA journal_mode = {'WAL' if path else 'MEMORY'}")
        run("PRAGMA synchronous = NORMAL")
        self._database.executescript(_SCHEMA if is_new else "BEGIN EXCLUSIVE; COMMIT")

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._run("BEGIN")
        try:
            yield
            self._run("COMMIT")
        finally:
            if self._database.in_transaction:
                self._run("ROLLBACK")

    def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise Refusal(None, f"The store failed, and nothing was changed: {error}.", "unavailable") from None

    def _column(self, statement: str, *values: object) -> list[str]:
        return [value for (value,) in self._run(statement, *values)]

    def state(self, fork: str, dialogue: str) -> str | None:
        return next(iter(self._column("SELECT state FROM dialogues WHERE fork = ? AND id = ?", fork, dialogue)), None)

    def put_state(self, fork: str, dialogue: str, state: str) -> None:
        upsert = "INSERT INTO dialogues VALUES (?, ?, ?) ON CONFLICT (fork, id) DO UPDATE SET state = excluded.state"
        self._run(upsert, fork, dialogue, state)

    def drop_dialogue(self, fork: str, dialogue: str) -> None:
        self._run("DELETE FROM dialogues WHERE fork = ? AND id = ?", fork, dialogue)

    def forks(self, after: str, most: int) -> list[str]:
        return self._column("SELECT fork FROM forks WHERE fork > ? ORDER BY fork LIMIT ?", after, most)

    def has_fork(self, fork: str) -> bool:
        return bool(self._run("SELECT 1 FROM forks WHERE fork = ?", fork))

    def fork(self, fork: str) -> str | None:
        return next(iter(self._column("SELECT changes FROM forks WHERE fork = ?", fork)), None)

    def put_fork(self, fork: str, changes: str) -> None:
        self._run("INSERT OR REPLACE INTO forks VALUES (?, ?)", fork, changes)

    def drop_fork(self, fork: str) -> None:
        for table in ("forks", "dialogues", "replies"):
            self._run(f"DELETE FROM {table} WHERE fork = ?", fork)

    def entities(self) -> list[tuple[str, str | None, bool]]:
        """Each with its record, if it is still there, and whether it was ever removed. New ones are in their order."""
        return self._run("SELECT id, record, was_removed FROM entities ORDER BY number")

    def put_entity(self, entity_id: str, record: str) -> None:
        upsert = "INSERT INTO entities VALUES (NULL, ?, ?, 0) ON CONFLICT (id) DO UPDATE SET record = excluded.record"
        self._run(
            "UPDATE entities SET number = (SELECT max(number) + 1 FROM entities) WHERE id = ? AND record IS NULL",
            entity_id,
        )
        self._run(upsert, entity_id, record)

    def drop_entity(self, entity_id: str) -> None:
        self._run("INSERT OR REPLACE INTO entities VALUES (NULL, ?, NULL, 1)", entity_id)

    def reply(self, fork: str, dialogue: str, key: str) -> Reply | None:
        query = "SELECT digest, answer FROM replies WHERE fork = ? AND dialogue = ? AND key = ? AND time >= ?"
        return next((Reply(*row) for row in self._run(query, fork, dialogue, key, time.time() - KEY_LIFETIME)), None)

    def add_reply(self, fork: str, dialogue: str, key: str, reply: Reply) -> None:
        """Each new one clears away up to two that have expired, so no request pays for a sweep."""
        now, oldest = time.time(), "SELECT number FROM replies ORDER BY number LIMIT 2"
        self._run(f"DELETE FROM replies WHERE number IN ({oldest}) AND time < ?", now - KEY_LIFETIME)
        self._run("INSERT OR REPLACE INTO replies VALUES (NULL, ?, ?, ?, ?, ?, ?)", fork, dialogue, key, *reply, now)

    def drop_replies(self, fork: str, dialogue: str) -> None:
        self._run("DELETE FROM replies WHERE fork = ? AND dialogue = ?", fork, dialogue)
