"""Which files are translations: world.es.json beside world.json, and in a folder also those under translations/."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from spacy_disambig.files.streams import suffix_of
from spacy_disambig.lang.language import LANGUAGE_CODE
from spacy_disambig.world.reading.formats import FORMATS, SUFFIXES

_FOLDER = "translations"


def bare_name(path: Path) -> str:
    """ "items.es", for items.es.csv.gz."""
    return Path(re.sub(r"(?i)\.gz$", "", path.name)).stem


def without_sources(paths: Collection[Path]) -> list[Path]:
    """items.xlsx is taken for what items.csv was saved from."""
    saved = {bare_name(path) for path in paths if suffix_of(path) in FORMATS}
    return [path for path in paths if suffix_of(path) in FORMATS or bare_name(path) not in saved]


def translations_beside(world: Path) -> dict[Path, str]:
    """Each file, and its language."""
    found, name = {}, bare_name(world)
    with suppress(OSError):  # a folder that can't be listed
        for path in without_sources(sorted(world.parent.iterdir())):
            original, _, code = bare_name(path).rpartition(".")
            if original == name and LANGUAGE_CODE.fullmatch(code) and suffix_of(path) in SUFFIXES and path.is_file():
                found[path] = code
    return found


def translations_among(paths: Collection[Path], folder: Path) -> dict[Path, str]:
    """Outside translations/ it takes two letters and an original, or items.new.csv and sales.eu.csv would be lost."""
    found, originals = {}, {(path.parent, bare_name(path)) for path in paths}
    for path in paths:
        original, _, code = bare_name(path).rpartition(".")
        first, *rest = path.relative_to(folder).parts
        if first == _FOLDER and rest:
            code = rest[0] if len(rest) > 1 else code
        elif (path.parent, original) not in originals or code[2:3].isalpha():
            continue
        if LANGUAGE_CODE.fullmatch(code):
            found[path] = code
    return found
