"""The saved form of the learned aliases: a file of their own beside the author's world, with one on a line."""

import json

from spacy_disambig.pipeline.storage import damaged, pack, unpack
from spacy_disambig.types import Json
from spacy_disambig.world.learned import LearnedAlias
from spacy_disambig.world.world import World

LEARNED_FILE = "learned.json"
_TYPES = {"text": str, "entity": str, "labels": int, "in_context": int, "against": int, "everyday": bool, "usage": list}


def write_aliases(world: World) -> bytes:
    lines = ",\n".join(json.dumps(alias.to_dict()) for alias in world.learned)
    return pack({}, aliases=f"[\n{lines}\n]") + b"\n"


def read_aliases(data: bytes, world: World, source: str) -> None:
    """Those of entities that the world no longer has are left out."""
    records = unpack(data, source, "aliases", parse=json.loads)["aliases"]
    if not isinstance(records, list) or not all(map(_is_sound, records)):
        raise damaged(source)
    aliases = map(_as_alias, records)
    world.learned.put(alias for alias in aliases if alias.entity in world.rows)


def _as_alias(record: Json) -> LearnedAlias:
    fields: Json = {key: record[key] for key in _TYPES} | {"usage": tuple(record["usage"])}
    return LearnedAlias(**fields)


def _is_sound(record: Json) -> bool:
    if not isinstance(record, dict) or any(type(record.get(key)) is not kind for key, kind in _TYPES.items()):
        return False
    counts = record["labels"], record["in_context"], record["against"]
    return min(counts) >= 0 and any(counts[:2]) and all(isinstance(usage, str) for usage in record["usage"])
