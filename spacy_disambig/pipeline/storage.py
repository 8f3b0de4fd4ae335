"""The saved form of a pipeline's parts: JSON that carries the version of its format."""

import os
import shutil
from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path
from typing import IO, Any
from uuid import uuid4
from zipfile import BadZipFile, ZipFile, ZipInfo

import srsly

from spacy_disambig.errors import DisambigError
from spacy_disambig.types import Json

_VERSION = 1


def pack(content: Json, **written: str) -> bytes:
    """`written` are values that are JSON already. They keep their order.

    Only with `sort_keys` does srsly write exactly. Without, it rounds floats, and fails on huge integers and on half
    a character.
    """
    text: str = srsly.json_dumps({"version": _VERSION, **content}, sort_keys=True)
    return "".join([text.removesuffix("}"), *(f',"{key}":{value}' for key, value in written.items()), "}"]).encode()


def unpack(data: bytes, source: str, *keys: str, parse: Callable[[bytes], Any] = srsly.json_loads) -> Json:
    """All that was saved, which must include these keys."""
    try:
        saved: Json = parse(data)
        if saved["version"] <= _VERSION:
            return saved | {key: saved[key] for key in keys}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise damaged(source) from None
    raise DisambigError(f"{source}: saved by a later version of spacy_disambig. Upgrade to load it.")


def bundle(parts: Mapping[str, bytes]) -> bytes:
    """Several files as one zip archive."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, data in parts.items():
            archive.writestr(ZipInfo(name), data)
    return buffer.getvalue()


def unbundle(data: bytes, main: str, source: str) -> dict[str, bytes]:
    """The files of an archive, which must include `main`. Data that is not an archive is that file."""
    if not data.startswith(b"PK"):
        return {main: data}
    try:
        with ZipFile(BytesIO(data)) as archive:
            return {name: archive.read(name) for name in {main, *archive.namelist()}}
    except (BadZipFile, KeyError, ValueError, EOFError):
        raise damaged(source) from None


def write_files(folder: Path, files: Mapping[str, bytes | Callable[[IO[bytes]], None] | None]) -> None:
    """Each file's content, or a function that writes it, or None to delete it.

    No file replaces an earlier one until all are on the disk, so a failed save leaves the last one whole.
    """
    folder.mkdir(parents=True, exist_ok=True)
    finished: dict[Path, Path] = {}
    try:
        for name, content in files.items():
            if content is not None:
                target = (folder / name).resolve()
                scratch = finished[target] = target.with_name(f".{target.name}.{uuid4().hex[:8]}.unfinished")
                with scratch.open("xb") as file:
                    if target.exists():
                        shutil.copymode(target, scratch)
                    content(file) if callable(content) else file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
        for target, scratch in finished.items():
            scratch.replace(target)
    finally:
        for scratch in finished.values():
            scratch.unlink(missing_ok=True)
    for name, content in files.items():
        if content is None:
            (folder / name).unlink(missing_ok=True)


def damaged(source: str) -> DisambigError:
    return DisambigError(f"{source}: this part of the saved pipeline is damaged. Build the pipeline again.")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise DisambigError(f"{path}: this part of the saved pipeline can't be read: {error.strerror}.") from None
