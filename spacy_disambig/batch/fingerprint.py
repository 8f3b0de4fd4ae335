"""Digests of all that decides a run's output, so that a run is carried on only if it would write the same."""

from collections.abc import Sequence
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import spacy

from spacy_disambig.files.streams import files_in

Fingerprint = dict[str, str]  # by what a user would call each part

_BLOCK = 1 << 20


def fingerprint_files(paths: Sequence[Path]) -> Fingerprint | None:
    """By content, so a file may be copied or touched. None if one can't be read twice, as a pipe can't."""
    try:
        are_stored = all(path.is_file() or path.is_dir() for path in paths)
        return {str(path): _digest(path) for path in paths} if are_stored else None
    except OSError:
        return None


def fingerprint_model(name: str) -> str:
    """Of a folder or an installed package. A model on a hub has only its name."""
    if Path(name).is_dir():
        return str(fingerprint_files([Path(name)]))
    return version(name) if spacy.util.is_package(name) else name


def fingerprint_code() -> str:
    """The code itself is hashed, since its version number does not change with each commit."""
    return f"{_digest(Path(__file__).parents[1])} {version('spacy')}"


def _digest(path: Path) -> str:
    digest = sha256()
    for file in files_in(path) if path.is_dir() else [path]:
        if "__pycache__" not in file.parts:
            digest.update(f"{file.relative_to(path)} {file.stat().st_size}\n".encode("utf-8", "surrogatepass"))
            with file.open("rb") as stream:
                while block := stream.read(_BLOCK):
                    digest.update(block)
    return digest.hexdigest()
