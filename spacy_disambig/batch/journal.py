"""Keep what a run has done in a file beside its output, so that a later run can carry on from there.

It holds the turns as they were rendered, from which any output format is written again, and for each dialogue a state
with the line that it follows. Workers run ahead of the output, and give back one state for many turns, so the few
turns after a dialogue's saved state are annotated again for their effect alone.
"""

import json
import os
import pickle
import sqlite3
import stat
import time
import warnings
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from spacy_disambig.batch.fingerprint import Fingerprint
from spacy_disambig.batch.log import Line, dialogue_of
from spacy_disambig.batch.output import hidden_beside, remove_scratches
from spacy_disambig.batch.run import Chunks, Pause, Rendered, Run
from spacy_disambig.dialogue.state import State
from spacy_disambig.errors import DisambigError

_SECONDS = 2  # between saves
_MOST_TURNS = 5000  # between saves
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS run (fingerprint TEXT);
    CREATE TABLE IF NOT EXISTS blocks (first INTEGER PRIMARY KEY, count INTEGER, turns BLOB);
    CREATE TABLE IF NOT EXISTS states (dialogue BLOB PRIMARY KEY, line INTEGER, state BLOB);
"""
_START_AGAIN = "Leave out --resume to start again."
_FAULTS = (sqlite3.Error, OSError)


@dataclass(slots=True)
class _Unsaved:
    """Ctrl-C may come at any moment, so it is replaced whole, and a turn is added before its state."""

    first: int
    turns: list[Rendered] = field(default_factory=list)
    states: dict[str, tuple[int, State | bytes]] = field(default_factory=dict)
    since: float = field(default_factory=time.monotonic)

    @property
    def is_due(self) -> bool:
        return len(self.turns) >= _MOST_TURNS or time.monotonic() - self.since >= _SECONDS


class Journal:
    """Lines are counted from 0 over the whole log, and places over the lines that this run annotates."""

    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        self.path = path
        self._database = database
        self.done_before: int = database.execute("SELECT coalesce(max(first + count), 0) FROM blocks").fetchone()[0]
        self._unsaved = _Unsaved(self.done_before)
        self._lines: deque[int] = deque()  # those that are being annotated
        self._noted: dict[int, tuple[str, State | bytes]] = {}  # by place
        self._places = count()
        self._can_save = True
        self.is_useless = False

    @property
    def saved(self) -> int:
        return self._unsaved.first

    def earlier_state(self, dialogue: str) -> bytes | None:
        row = self._row("state", dialogue) if self.done_before else None
        return self._unpacked(row[0]) if row else None

    def note(self, place: int, dialogue: str, state: State | bytes) -> None:
        self._noted[place] = dialogue, state

    def carry_on(self, run: Run, lines: Iterable[Line], is_paused: Pause) -> Chunks:
        """All the log's turns: those that were saved, and then the rest."""
        first = 0
        while first < self.done_before:
            with self._reading():
                (block,) = self._database.execute("SELECT turns FROM blocks WHERE first = ?", (first,)).fetchone()
            turns = pickle.loads(self._unpacked(block))
            first += len(turns)
            yield turns
        with closing(run(self._unfinished(lines), is_paused, self)) as chunks:
            for chunk in chunks:
                yield [turn for turn in chunk if self._keep(turn)]
                if self._unsaved.is_due:
                    self.save()

    def _keep(self, turn: Rendered) -> bool:
        """False for a turn that was done again only for its state."""
        line, noted = self._lines.popleft(), self._noted.pop(next(self._places), None)
        if line >= self.done_before:
            self._unsaved.turns.append(turn)
        if noted:
            self._unsaved.states[noted[0]] = line, noted[1]
        return line >= self.done_before

    def save(self) -> None:
        """A run needs no journal to finish, so if this fails, it goes on. What was saved before still holds."""
        unsaved = self._unsaved
        if self._can_save:
            states = (
                (_key(dialogue), line, zlib.compress(state if isinstance(state, bytes) else pickle.dumps(state), 1))
                for dialogue, (line, state) in unsaved.states.items()
            )
            try:
                with self._database:
                    block = unsaved.first, len(unsaved.turns), zlib.compress(pickle.dumps(unsaved.turns), 1)
                    self._database.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?)", block)
                    self._database.executemany("INSERT OR REPLACE INTO states VALUES (?, ?, ?)", states)
            except _FAULTS:
                self._can_save = False
        self._unsaved = _Unsaved(unsaved.first + len(unsaved.turns) * self._can_save)

    def close(self) -> None:
        self._database.close()

    def _unfinished(self, lines: Iterable[Line]) -> Iterator[Line]:
        for number, line in enumerate(self._minding_faults(lines)):
            if number < self.done_before:
                dialogue = dialogue_of(line)
                if dialogue is None or number <= (self._row("line", dialogue) or (-1,))[0]:
                    continue
            self._lines.append(number)
            yield line

    def _minding_faults(self, lines: Iterable[Line]) -> Iterator[Line]:
        try:
            yield from lines
        except DisambigError as error:  # unless the disk failed, the log must be changed, and then the run starts again
            self.is_useless = not getattr(error.__context__, "errno", None)
            raise

    def _row(self, column: str, dialogue: str) -> Any:
        with self._reading():
            query = f"SELECT {column} FROM states WHERE dialogue = ?"
            return self._database.execute(query, (_key(dialogue),)).fetchone()

    def _unpacked(self, data: bytes) -> bytes:
        with self._reading():
            return zlib.decompress(data)  # which has a checksum

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, zlib.error, TypeError) as error:
            self.is_useless = True
            raise DisambigError(f"{self.path}: the saved progress is damaged: {error}. {_START_AGAIN}") from None


def _key(dialogue: str) -> bytes:
    return dialogue.encode("utf-8", "surrogatepass")


@contextmanager
def open_journal(output: Path, fingerprint: Fingerprint, resumes: bool) -> Iterator[Journal | None]:
    """It is removed when the run ends well. None where there can be none, and the user did not ask to resume."""
    path = hidden_beside(output, "resume")
    try:
        journal = _open(path, output, fingerprint, resumes)
    except _FAULTS as error:
        if resumes:
            raise DisambigError(_describe(error, path, output)) from None
        journal = None
    if journal is None:
        yield None
        return
    is_kept = False
    try:
        yield journal
    except BaseException:
        journal.save()
        if is_kept := journal.saved > 0 and not journal.is_useless:
            advice = "To carry on, run the same command with --resume."
            warnings.warn(f"{output}: unfinished, after {journal.saved:,} turns. {advice}", stacklevel=1)
        raise
    finally:
        journal.close()
        if not is_kept:
            _remove(path)


def _open(path: Path, output: Path, fingerprint: Fingerprint, resumes: bool) -> Journal:
    is_new = _create(path)
    database = sqlite3.connect(path, timeout=0)
    try:
        # The lock is held until the end, and goes with the process however it ends.
        database.executescript(f"PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; {_SCHEMA} COMMIT;")
        row = database.execute("SELECT fingerprint FROM run").fetchone()
        if row and resumes:
            _refuse_changes(json.loads(row[0]), fingerprint, output)
        else:
            if row and (done := Journal(path, database).done_before):
                problem = f"an unfinished run had done {done:,} turns. Without --resume, it starts again."
                warnings.warn(f"{output}: {problem}", stacklevel=1)
            with database:
                for table in ("run", "blocks", "states"):
                    database.execute(f"DELETE FROM {table}")
                database.execute("INSERT INTO run VALUES (?)", (json.dumps(fingerprint),))
        if not is_new:
            remove_scratches(output)
        return Journal(path, database)
    except BaseException as error:
        database.close()
        is_damaged = isinstance(error, sqlite3.Error) and not _is_locked(error)
        if (is_new and not _is_locked(error)) or (is_damaged and not resumes):
            _remove(path)
        raise


def _create(path: Path) -> bool:
    """False if it is there. It holds pickles, which can run code, so it must be the user's own."""
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError:
        found = path.lstat()
        if not stat.S_ISREG(found.st_mode) or (hasattr(os, "geteuid") and found.st_uid != os.geteuid()):
            raise PermissionError(0, "it is a link, or another user's file") from None
        return False
    return True


def _remove(path: Path) -> None:
    for file in (path, path.with_name(f"{path.name}-journal")):  # the second is SQLite's
        with suppress(OSError):
            file.unlink()


def _is_locked(error: BaseException) -> bool:
    return isinstance(error, sqlite3.OperationalError) and "locked" in str(error)


def _describe(error: Exception, path: Path, output: Path) -> str:
    if _is_locked(error):
        return f"{output}: another run is still writing it."
    return f"{path}: the run's progress can't be read or kept: {getattr(error, 'strerror', error)}. {_START_AGAIN}"


def _refuse_changes(old: Fingerprint, new: Fingerprint, output: Path) -> None:
    if changed := [name for name in old | new if old.get(name) != new.get(name)]:
        more = f" and {len(changed) - 5:,} more" if len(changed) > 5 else ""
        problem = f"can't be resumed, since these have changed: {', '.join(changed[:5])}{more}."
        raise DisambigError(f"{output}: {problem} {_START_AGAIN}")
