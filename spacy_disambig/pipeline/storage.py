"""The saved form of a pipeline's parts: JSON that carries the version of its format."""

from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any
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
    except (ValueError, KeyError, TypeError):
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
    """The files of an archive, which must include `main`. What is no archive is that file itself."""
    if not data.startswith(b"PK"):
        return {main: data}
    try:
        with ZipFile(BytesIO(data)) as archive:
            return {name: archive.read(name) for name in {main, *archive.namelist()}}
    except (BadZipFile, KeyError, ValueError, EOFError):
        raise damaged(source) from None


def damaged(source: str) -> DisambigError:
    return DisambigError(f"{source}: this part of the saved pipeline is damaged. Build the pipeline again.")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise DisambigError(f"{path}: this part of the saved pipeline can't be read: {error.strerror}.") from None
