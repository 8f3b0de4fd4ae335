"""A log's files, one after another, each in its own format."""

import io
import select
import sys
import warnings
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path
from typing import cast

from spacy_disambig.batch.log import Line, dialogue_of
from spacy_disambig.batch.readers.documents import UnknownShape
from spacy_disambig.batch.readers.formats import read_file
from spacy_disambig.batch.readers.layout import Layout, Lines, line_of
from spacy_disambig.batch.store import Store
from spacy_disambig.errors import DisambigError
from spacy_disambig.files.streams import BUFFER, files_in, naming_faults, place, suffix_of
from spacy_disambig.files.workbooks import WORKBOOK_SUFFIXES

STANDARD_INPUT = Path("-")
_SUFFIXES = ("jsonl", "ndjson", "json", "csv", "tsv", *WORKBOOK_SUFFIXES, "txt", "log", "srt", "vtt", "sbv")
_MOST_PROBLEMS = 20


class _NoLog(DisambigError):
    """A file is JSON of some other kind."""


class Log:
    """Iterate over it for its lines. A file that is missing is reported at once, before any work is done."""

    def __init__(self, paths: Sequence[Path], layout: Layout | None = None) -> None:
        self.layout = layout or Layout()
        self.paths = [file for path in paths for file in _files_of(path)]
        self.name = ", ".join(map(_name, paths))
        self.size = sum(path.stat().st_size for path in self.paths) if all(map(Path.is_file, self.paths)) else None
        self.skipped = 0  # lines so far that are no turns
        self._in_folders = set(self.paths) - set(paths)
        self._finished = 0
        self._stream: io.BufferedReader | None = None

    @property
    def position(self) -> int:
        """How much of `size` has been read, in bytes as they are on disk."""
        return self._finished + (self._stream.tell() if self._stream and self._stream.seekable() else 0)

    @property
    def inputs(self) -> list[Path]:
        """What an output must not replace."""
        return [Path("/dev/stdin") if path == STANDARD_INPUT else path for path in self.paths]

    def is_paused(self) -> bool:
        """Whether reading on might block. A program at the other end of a pipe may be waiting for an answer."""
        if self.size is not None or self._stream is None:
            return False
        try:
            has_more = select.select([self._stream], [], [], 0)[0]
            return not has_more or self._stream.peek().isspace()  # after a blank line, reading would block too
        except (OSError, ValueError):  # Windows can't ask this of a pipe
            return not self._stream.seekable()

    def check(self) -> None:
        """Read the start of each file, so that a bad header in the last does not end a run that is nearly done."""
        problems = []
        for path in [path for path in self.paths if path != STANDARD_INPUT and path.is_file()]:
            try:
                with self._leaving_out_unknown(path), warnings.catch_warnings(), closing(self._parts(path)) as parts:
                    warnings.simplefilter("ignore")  # they come when the file is read in earnest
                    for source, lines in parts:
                        with _naming_faults(source):
                            next(lines, None)
            except DisambigError as error:
                problems.append(str(error))
        if problems:
            raise DisambigError("\n".join(problems[:_MOST_PROBLEMS]))

    def __iter__(self) -> Iterator[Line]:
        self._finished = self.skipped = 0
        numbers, is_one_of_many = count(), len(self.paths) > 1
        with closing(Store[int]()) as owners:  # the file or sheet in which each dialogue began
            for path in list(self.paths):
                with self._leaving_out_unknown(path), closing(self._parts(path)) as parts:
                    for source, read in parts:
                        lines = self._turns(read)
                        if self.layout.one_dialogue:
                            lines = _as_one_dialogue(lines, "log" if self.layout.joins_files else source)
                        if (is_one_of_many or source != _name(path)) and not self.layout.joins_files:
                            lines = _kept_apart(lines, next(numbers), owners)
                        with _naming_faults(source):
                            yield from lines

    def _parts(self, path: Path) -> Generator[tuple[str, Lines], None, None]:
        with naming_faults(_name(path)), self._open(path) as stream:
            yield from read_file(stream, _name(path), suffix_of(path), self.layout)

    def _turns(self, lines: Lines) -> Iterator[Line]:
        for line in lines:
            if line is None:
                self.skipped += 1
            else:
                yield line

    @contextmanager
    def _leaving_out_unknown(self, path: Path) -> Iterator[None]:
        """An export's folder also holds lists of users, channels and the like."""
        try:
            yield
        except _NoLog as error:
            if path not in self._in_folders or len(self.paths) == 1:
                raise
            self.paths.remove(path)
            warnings.warn(f"{error} The file is left out.", stacklevel=1)

    @contextmanager
    def _open(self, path: Path) -> Iterator[io.BufferedReader]:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb", BUFFER))
            self._stream = cast(io.BufferedReader, stream)
            try:
                yield self._stream
            finally:
                self._finished, self._stream = self.position, None


@contextmanager
def _naming_faults(source: str) -> Iterator[None]:
    with naming_faults(source):
        try:
            yield
        except UnknownShape as error:
            raise _NoLog(f"{place(source, error.line)}: {error}") from None


def _name(path: Path) -> str:
    return "stdin" if path == STANDARD_INPUT else str(path)


def _files_of(path: Path) -> list[Path]:
    if path == STANDARD_INPUT:
        return [path]
    with naming_faults(path):
        path.stat()
        if not path.is_dir():
            return [path]
        found = files_in(path)
    files = [file for file in found if suffix_of(file) in _SUFFIXES]
    endings = f"Their names end in .{', .'.join(_SUFFIXES)}."
    if not files:
        raise DisambigError(f"{path}: this folder has no logs. {endings}")
    if others := [file for file in found if suffix_of(file) not in _SUFFIXES]:
        more = f" and {len(others) - 1:,} more" if len(others) > 1 else ""
        warnings.warn(f"{others[0]}{more}: not among the logs. {endings}", stacklevel=1)
    return files


def _as_one_dialogue(lines: Iterator[Line], dialogue: str) -> Iterator[Line]:
    for line in lines:
        if line.fields is None or line.fields.get("dialogue") not in (None, ""):
            yield line
        else:
            yield line_of(line.number, line.fields | {"dialogue": dialogue}, line.source)


def _kept_apart(lines: Iterator[Line], file: int, owners: Store[int]) -> Iterator[Line]:
    """Exports often number their dialogues from 1 each time. One's context must not leak into another's."""
    has_warned = False
    for line in lines:
        label = dialogue_of(line)
        if label is None or owners.setdefault(label, file) == file:
            yield line
            continue
        renamed = f"{line.source}#{label}"
        if not has_warned:
            has_warned = True
            warnings.warn(
                f'{line.place}: an earlier file has a dialogue "{label}" too, so this one is "{renamed}". '
                "If dialogues go on from one file to the next, pass --join-files.",
                stacklevel=1,
            )
        yield line_of(line.number, (line.fields or {}) | {"dialogue": renamed}, line.source)
