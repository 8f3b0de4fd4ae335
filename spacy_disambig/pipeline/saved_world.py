"""Save and load a WorldKB's world: its author's data, any learned aliases, and for a large world its index."""

import json
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO

from spacy.vocab import Vocab

from spacy_disambig.errors import DisambigError
from spacy_disambig.lang.language import Language, load_language
from spacy_disambig.lang.own import OwnLanguage, restore_language
from spacy_disambig.pipeline.storage import bundle, damaged, pack, read_bytes, unbundle, unpack, write_files
from spacy_disambig.semantic.encoders import WordVectors
from spacy_disambig.semantic.meanings import Meanings
from spacy_disambig.semantic.onnx import load_sentence_model
from spacy_disambig.types import Json
from spacy_disambig.world.learned import LearnedAlias
from spacy_disambig.world.records import collector_paused
from spacy_disambig.world.saving import Written, read_index, write_index, write_world
from spacy_disambig.world.world import LARGE, World

_DATA, _INDEX, _LEARNED = "world.json", "index.npz", "learned.json"
_ALIAS_FIELDS = {
    "text": str,
    "entity": str,
    "labels": int,
    "in_context": int,
    "against": int,
    "everyday": bool,
    "usage": list,
}


def world_to_bytes(world: World) -> bytes:
    written, index = _write(world), BytesIO()
    parts = {_DATA: written.text} | ({_LEARNED: _write_aliases(world)} if world.learned else {})
    if len(world.rows) > LARGE:
        write_index(world, written, index)
        parts[_INDEX] = index.getvalue()
    return bundle(parts) if len(parts) > 1 else written.text


def world_from_bytes(data: bytes, vocab: Vocab) -> World:
    source = "saved world"
    parts = unbundle(data, _DATA, source)
    world = _read(parts[_DATA], BytesIO(parts[_INDEX]) if _INDEX in parts else None, vocab, source)
    if _LEARNED in parts:
        _read_aliases(parts[_LEARNED], world, source)
    return world


def world_to_disk(world: World, folder: Path) -> None:
    written = _write(world)
    index = partial(write_index, world, written) if len(world.rows) > LARGE else None
    learned = _write_aliases(world) if world.learned else None
    write_files(folder, {_DATA: written.text, _LEARNED: learned, _INDEX: index})


def world_from_disk(folder: Path, vocab: Vocab) -> World:
    world = _read(read_bytes(folder / _DATA), folder / _INDEX, vocab, str(folder / _DATA))
    if (learned := folder / _LEARNED).exists():
        _read_aliases(read_bytes(learned), world, str(learned))
    return world


def _write(world: World) -> Written:
    vectors = {} if world.meanings is None else {"meanings": world.meanings.to_dict()}
    own = {"language": world.language.definition} if isinstance(world.language, OwnLanguage) else {}
    return write_world(world, pack({"lang": world.language.code, **vectors}, **own))


def _read(data: bytes, index: Path | IO[bytes] | None, vocab: Vocab, source: str) -> World:
    with collector_paused():
        data, indexed = (index and read_index(data, index)) or (data, None)
        # An author's numbers must come back exactly. srsly's reader changes some floats, and refuses huge integers.
        saved = unpack(data, source, "lang", "world", parse=json.loads)
    world = World(saved["world"], _read_language(saved, source), source, indexed)
    if "meanings" in saved:
        world.use_meanings(_read_meanings(saved["meanings"], vocab, source))
    return world


def _read_language(saved: Json, source: str) -> Language:
    try:
        return restore_language(json.dumps(saved["language"])) if "language" in saved else load_language(saved["lang"])
    except (KeyError, TypeError, AttributeError):
        raise damaged(source) from None


def _read_meanings(saved: Json, vocab: Vocab, source: str) -> Meanings | None:
    try:
        if saved["model"] is not None:
            return Meanings.from_dict(saved, load_sentence_model(saved["model"]))
        return Meanings.from_dict(saved, WordVectors(vocab)) if vocab.vectors_length else None
    except DisambigError as error:
        raise DisambigError(f"{source}: the pipeline was built with a sentence model. {error}") from None
    except (KeyError, TypeError, ValueError, AttributeError):
        raise damaged(source) from None


def _write_aliases(world: World) -> bytes:
    lines = ",\n".join(json.dumps(alias.to_dict()) for alias in world.learned)
    return pack({}, aliases=f"[\n{lines}\n]") + b"\n"


def _read_aliases(data: bytes, world: World, source: str) -> None:
    """The aliases of entities that the world no longer has are left out."""
    records = unpack(data, source, "aliases", parse=json.loads)["aliases"]
    if not isinstance(records, list) or not all(map(_is_valid_alias, records)):
        raise damaged(source)
    aliases = map(_as_alias, records)
    world.learned.put(alias for alias in aliases if alias.entity in world.rows)


def _as_alias(record: Json) -> LearnedAlias:
    fields: Json = {key: record[key] for key in _ALIAS_FIELDS} | {"usage": tuple(record["usage"])}
    return LearnedAlias(**fields)


def _is_valid_alias(record: Json) -> bool:
    if not isinstance(record, dict) or any(type(record.get(key)) is not kind for key, kind in _ALIAS_FIELDS.items()):
        return False
    counts = record["labels"], record["in_context"], record["against"]
    return min(counts) >= 0 and any(counts[:2]) and all(isinstance(usage, str) for usage in record["usage"])
