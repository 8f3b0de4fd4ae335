"""Write an annotated log, so that it appears whole or not at all."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from spacy_disambig.batch.annotate import Result
from spacy_disambig.errors import DisambigError
from spacy_disambig.types import Json


def format_json(result: Result) -> str:
    """The input line with `mentions` added."""
    optional = {key: getattr(result, key) for key in ("pending_question", "completed_request", "error")}
    added: Json = {"mentions": result.mentions} | {key: value for key, value in optional.items() if value}
    fields = result.line.fields
    if fields is None:
        return _dump({"raw": result.line.raw} | added)
    if fields and fields.keys().isdisjoint(added):
        # Appending to the line itself leaves the user's keys exactly as written: 1.10 stays 1.10.
        return f"{result.line.raw[:-1].rstrip()}, {_dump(added)[1:]}"
    if "mentions" in fields:  # annotated before, so what we added then is out of date
        stale = {"pending_question", "completed_request"} | ({"error"} if fields["mentions"] == [] else set())
        fields = {key: value for key, value in fields.items() if key not in stale}
    return _dump(fields | added)


def _dump(record: Json) -> str:
    return json.dumps(record, ensure_ascii=False)


def encode_line(text: str) -> bytes:
    """Half a character goes back out as the JSON escape that it came in as."""
    return text.encode("utf-8", "backslashreplace") + b"\n"


def write_now(stream: BinaryIO, data: bytes) -> None:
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
    return path.with_name(f".{path.name[:100]}.{uuid4().hex[:8]}.partial")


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
