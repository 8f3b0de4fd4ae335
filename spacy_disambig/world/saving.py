"""The saved form of a world: its author's data, which is the truth, and for a large world an index, which is a cache.

The index has a fingerprint of the data and of the code that made it. Any other index is ignored and built again, so
its layout is no promise. It holds only numbers and JSON: nothing is unpickled.
"""

import json
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import BadZipFile

import numpy as np

from spacy_disambig.types import Json
from spacy_disambig.world.postings import Array, Arrays, hash_key
from spacy_disambig.world.records import Indexed, Records, to_json
from spacy_disambig.world.world import World

_CLOSING = b"}}}\n"  # of the entities, the world and the whole


class Written(NamedTuple):
    text: bytes
    opening: int  # the length of all that comes before the first entity
    spans: Array  # see Records


def write_world(world: World, header: bytes) -> Written:
    """Add the world to a JSON object, as its last key, with one entity on a line."""
    sections = to_json(world.sections() | {"entities": {}}, "world")
    opening = header.removesuffix(b"}") + b', "world": ' + sections.removesuffix(b"}}")
    text, spans = bytearray(opening), np.zeros((len(world.ids), 2), np.int64)
    starts, ends, separator = [], [], b"\n"
    for entity_id, row in world.in_order().items():
        text += separator + to_json(entity_id, "world") + b":"
        starts.append(len(text))
        text += world.records[row]
        ends.append(len(text))
        separator = b",\n"
    spans[list(world.rows.values())] = np.array([starts, ends]).T
    text += _CLOSING
    return Written(bytes(text), len(opening), spans)


def write_index(world: World, written: Written, file: IO[bytes]) -> None:
    tables, arrays = world.index.save(world.ids)
    arrays |= {
        "fingerprint": np.frombuffer(_fingerprint(written.text), np.uint8),
        "tables": np.frombuffer(to_json({"opening": written.opening, "ids": world.ids, **tables}, "world"), np.uint8),
        "spans": written.spans,
    }
    np.savez(file, **arrays)  # type: ignore[arg-type]


def read_index(text: bytes, file: Path | IO[bytes]) -> tuple[bytes, Indexed] | None:
    """The saved JSON without its entities, and those entities as indexed. None if the index is not for this text."""
    try:
        with np.load(file, allow_pickle=False) as saved:
            if saved["fingerprint"].tobytes() != _fingerprint(text):
                return None
            arrays: Arrays = dict(saved)
        tables: Json = json.loads(arrays.pop("tables").tobytes())
        ids, spans = tables.pop("ids"), arrays.pop("spans")
        removed = np.flatnonzero(spans[:, 1] == 0).tolist()
        return text[: tables["opening"]] + _CLOSING, Indexed(ids, removed, Records(text, spans), tables, arrays)
    except (OSError, ValueError, KeyError, TypeError, EOFError, RuntimeError, BadZipFile):
        return None


def _fingerprint(text: bytes) -> bytes:
    return sha256(text).digest() + _fingerprint_of_code()


@cache
def _fingerprint_of_code() -> bytes:
    """Of all that decides an entity's keys: these modules, the languages and the hash function."""
    digest = sha256(str(hash_key("key")).encode())
    for package in ("spacy_disambig.world", "spacy_disambig.world.reading", "spacy_disambig.lang"):
        for path in sorted(files(package).iterdir(), key=lambda path: path.name):
            digest.update(path.read_bytes() if path.is_file() else b"")
    return digest.digest()
