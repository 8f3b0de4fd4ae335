"""From bytes, as they were really saved, to text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from spacy_disambig.encoding import as_meant, decode, wide_encoding
from spacy_disambig.errors import DisambigError

BUFFER = 1 << 16
LONGEST_LINE = 16_000_000  # characters: room for the longest turn with each character escaped
TOO_LONG = f"the line is longer than {LONGEST_LINE:,} characters. Write one turn or row a line."
UNDECODABLE = "not text in a known encoding. Save the file as UTF-8."

_UNDECODED = re.compile("[\udc80-\udcff]")
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive. Save each sheet as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Office document. Save it as CSV",
    b"%PDF-": "a PDF. Export it as text",
    b"{\\rtf": "rich text. Save it as plain text",
    b"SQLite format 3\0": "a database. Export a table as CSV, or see spacy-disambig import",
    b"\xfd7zXZ": "compressed with xz. Unpack it, or use gzip",
    b"BZh91AY": "compressed with bzip2. Unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "compressed with zstd. Unpack it, or use gzip",
}


class FileError(Exception):
    """A fault that ends the reading of a file. The caller knows the file's name."""

    def __init__(self, problem: str, line: int | None = None) -> None:
        super().__init__(problem)
        self.line = line


def place(source: object, line: int | None) -> str:
    return f"{source}:{line}" if line else str(source)


def suffix_of(path: Path) -> str:
    """ "csv", for Items.CSV and for items.csv.gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix[1:]


def unpacked(stream: io.BufferedReader) -> io.BufferedReader:
    """Gzip is known by its first bytes, so it needs no name and may come through a pipe."""
    if stream.peek(2).startswith(b"\x1f\x8b"):
        stream = io.BufferedReader(cast(io.RawIOBase, gzip.GzipFile(fileobj=stream)), BUFFER)
    for mark, kind in _NOT_TEXT.items():
        if stream.peek(len(mark)).startswith(mark):
            raise FileError(f"not a text file, but {kind}.")
    return stream


@contextmanager
def naming_faults(source: object) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise DisambigError(f"{place(source, error.line)}: {error}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DisambigError(f"{source}: the compressed data is damaged or cut short. Copy the file again.") from None
    except OSError as error:
        raise DisambigError(f"{source}: can't be read: {error.strerror or error}.") from None


def opening_text(stream: io.BufferedReader) -> str:
    """As much of the start as has arrived, for telling the format. It stays in the stream."""
    start = stream.peek(BUFFER)
    return start.decode(wide_encoding(start) or "utf-8", "ignore").lstrip("\ufeff")


@contextmanager
def open_text(stream: io.BufferedReader, newline: str | None = None) -> Iterator[io.TextIOWrapper]:
    """Bytes that are no UTF-8 come through escaped, for `redecode`. The stream is left open."""
    wide = wide_encoding(stream.peek(4))
    reader = io.TextIOWrapper(stream, wide or "utf-8-sig", "strict" if wide else "surrogateescape", newline)
    try:
        yield reader
    except UnicodeError:
        raise FileError(UNDECODABLE) from None
    finally:
        if not stream.closed:
            reader.detach()


def redecode(text: str, first_line: int) -> str:
    """Read as Windows-1252 what was not UTF-8."""
    if text.isascii() or not (escaped := _UNDECODED.search(text)):
        return as_meant(text)
    try:
        return decode(text.encode("utf-8", "surrogateescape"))
    except UnicodeError:
        raise FileError(UNDECODABLE, first_line + text.count("\n", 0, escaped.start())) from None


def bounded_lines(reader: io.TextIOWrapper) -> Iterator[str]:
    """A line that is too long comes cut short, though still past the limit. The rest of it is never held in memory."""
    while line := reader.readline(LONGEST_LINE + 1):
        yield line
        if len(line) > LONGEST_LINE:
            while line and not line.endswith("\n"):
                line = reader.readline(BUFFER)


def text_lines(stream: io.BufferedReader) -> Iterator[str]:
    """Each ends in a plain newline, except perhaps the last."""
    with open_text(stream) as reader:
        for number, line in enumerate(bounded_lines(reader), 1):
            if len(line) > LONGEST_LINE:
                raise FileError(TOO_LONG, number)
            if "\0" in line:
                raise FileError("holds a NUL character, as no text does. Remove it, or save the file as UTF-8.", number)
            # Joined files have a mark at each start, and old Windows tools end a file with Ctrl-Z.
            yield redecode(line, number).lstrip("\ufeff").rstrip("\x1a")


def files_in(folder: Path) -> list[Path]:
    """At any depth, with day2 before day10, and without hidden files or a spreadsheet's lock files."""
    found = (path for path in folder.rglob("*") if path.is_file())
    shown = (path for path in found if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts))
    return sorted(shown, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix()))
