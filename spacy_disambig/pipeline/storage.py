"""The saved form of a pipeline's parts: JSON that carries the version of its format."""

import json
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from spacy_disambig.errors import DisambigError
from spacy_disambig.types import Json

_VERSION = 1


def pack(content: Json) -> bytes:
    return json.dumps({"version": _VERSION, **content}).encode()


def unpack(data: bytes, source: str, *keys: str) -> Json:
    """All that was saved, which must include these keys."""
    try:
        saved: Json = json.loads(data)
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
