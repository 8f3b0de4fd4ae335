"""Write a result, so that it appears whole or not at all."""

import glob
import os
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from spacy_disambig.errors import DisambigError
from spacy_disambig.files.streams import suffix_of

_GZIP = 16 + zlib.MAX_WBITS  # its header holds no time or name, so the same run gives the same bytes
_LONGEST_NAME = 200  # bytes
_NEVER_WRITTEN = ("xlsx", "xls", "ods", "numbers", "docx", "pdf", "parquet", "sqlite", "zip", "bz2", "xz", "zst")


def choose_file(output: Path | None, *inputs: Path) -> Path | None:
    """The file that -o names, or None for standard output."""
    if output is None or output == Path("-"):
        return None
    refuse_to_overwrite(output, *inputs)
    if (suffix := suffix_of(output)) in _NEVER_WRITTEN:
        raise DisambigError(f"{output}: .{suffix} files can't be written. See --help for the formats that can.")
    return output


def write_text(text: str, file: Path | None) -> None:
    """The text is written with a final newline."""
    write_pieces([encode_line(text.removesuffix("\n"))], file)


def write_pieces(pieces: Iterable[bytes], file: Path | None) -> None:
    """None is standard output. A name that ends in .gz gets gzip."""
    with naming_errors(file or "stdout", "written"), open_output(file) as stream:
        for piece in _compressed(pieces) if file and file.suffix.lower() == ".gz" else pieces:
            _write_now(stream, piece)


def _compressed(pieces: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(wbits=_GZIP)
    yield from map(packer.compress, pieces)
    yield packer.flush()


def encode_line(text: str) -> bytes:
    """Half a character goes back out as the JSON escape that it came in as."""
    return text.encode("utf-8", "backslashreplace") + b"\n"


def _write_now(stream: BinaryIO, data: bytes) -> None:
    """A program may be waiting for it. Under `python -u`, standard output can take a part and raise no error."""
    rest = memoryview(data)
    while rest:
        rest = rest[stream.write(rest) :]
    stream.flush()


def refuse_to_overwrite(output: Path, *inputs: Path) -> None:
    for path in inputs:
        is_same = output.exists() and path.exists() and output.samefile(path) and not output.is_char_device()
        if is_same or (path.is_dir() and path.resolve() in output.resolve().parents):
            raise DisambigError(f"{output}: the output would overwrite the input {path}. Choose another name.")


def scratch_beside(path: Path) -> Path:
    """A name in the same folder, from which a rename is atomic."""
    return hidden_beside(path, f"{uuid4().hex[:8]}.partial")


def hidden_beside(path: Path, ending: str) -> Path:
    """A name too long to take an ending is cut, and told from others by a checksum."""
    name = os.fsencode(path.name)
    short = path.name if len(name) <= _LONGEST_NAME else f"{path.name[: _LONGEST_NAME // 4]}{zlib.crc32(name):x}"
    return path.with_name(f".{short}.{ending}")


def remove_scratches(path: Path) -> None:
    """Delete the partial files that killed runs have left beside this output."""
    target = path.resolve()
    for scratch in target.parent.glob(glob.escape(hidden_beside(target, "").name) + "[0-9a-f]" * 8 + ".partial"):
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO]:
    """None is standard output."""
    if path is None:
        try:
            yield sys.stdout.buffer
        except OSError:  # or Python would try to flush it again at exit, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise
        return
    if path.exists() and not path.is_file():  # a pipe or a device can't be replaced
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    scratch = scratch_beside(target)
    try:
        with scratch.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def naming_errors(path: Path | str, action: str) -> Iterator[None]:
    """Report a file that can't be read or written by the name that the user gave it."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DisambigError(f"{path}: can't be {action}: {error.strerror or error}.") from None
