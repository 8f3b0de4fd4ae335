"""Keep the state of any number of dialogues in bounded memory. A log never says that a dialogue has ended."""

import pickle
import sqlite3
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from spacy_disambig.errors import DisambigError

T = TypeVar("T")

_MOST_IN_MEMORY = 1_000


class Store(Generic[T]):
    """Values by dialogue. Those that have been idle longest wait on disk, and none is dropped."""

    def __init__(self, earlier: Callable[[str], T | None] | None = None) -> None:
        """`earlier` gives the values that it starts with."""
        self._earlier = earlier
        self._recent: OrderedDict[str, T] = OrderedDict()
        self._disk: sqlite3.Connection | None = None

    def get(self, dialogue: str, /) -> T | None:
        value = self._recent.get(dialogue)
        if value is None and self._disk is not None:
            row = self._execute("SELECT value FROM idle WHERE dialogue = ?", dialogue)
            value = pickle.loads(row[0]) if row else None
        return self._earlier(dialogue) if value is None and self._earlier else value

    def __setitem__(self, dialogue: str, value: T, /) -> None:
        self._recent[dialogue] = value
        self._recent.move_to_end(dialogue)
        if len(self._recent) > _MOST_IN_MEMORY:
            idle, its_value = self._recent.popitem(last=False)
            self._execute("INSERT OR REPLACE INTO idle VALUES (?, ?)", idle, pickle.dumps(its_value))

    def setdefault(self, dialogue: str, default: T, /) -> T:
        if dialogue not in self._recent:
            value = self.get(dialogue)
            self[dialogue] = default if value is None else value
        return self._recent[dialogue]

    def close(self) -> None:
        if self._disk is not None:
            self._disk.close()

    def _execute(self, statement: str, dialogue: str, *values: bytes) -> tuple[bytes] | None:
        try:
            if self._disk is None:
                # With no name, SQLite makes a private file that goes away however the process ends.
                self._disk = sqlite3.connect("", isolation_level=None)
                self._disk.executescript(
                    "PRAGMA journal_mode = OFF; CREATE TABLE idle (dialogue BLOB PRIMARY KEY, value BLOB)"
                )
            key = dialogue.encode("utf-8", "surrogatepass")
            row: tuple[bytes] | None = self._disk.execute(statement, (key, *values)).fetchone()
        except sqlite3.Error as error:
            raise DisambigError(
                f"Idle dialogues can't be kept on disk: {error}. Set TMPDIR to a folder with room."
            ) from None
        return row
