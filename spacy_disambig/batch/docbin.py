"""An annotated log as a spaCy DocBin: a Doc for each line."""

import json
import pickle
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from spacy.tokens import DocBin

from spacy_disambig.batch.annotate import Result

TURN_KEY = "turn"
_DEEPEST = 100
_INTEGERS = range(-(2**63), 2**64)


def pack_doc(result: Result) -> bytes:
    """The parts of a DocBin of one Doc. The DocBin itself would be pickled by `to_bytes`, which is far slower."""
    doc = result.doc
    assert doc is not None
    fields = {"raw": result.line.raw} if result.line.fields is None else result.line.fields
    doc.user_data[TURN_KEY] = fields | ({"error": result.error} if result.error else {})
    doc.user_data = {key: _storable(value, 0) for key, value in doc.user_data.items()}
    return pickle.dumps(vars(DocBin(store_user_data=True, docs=[doc])))


def join_docs(chunks: Iterable[list[bytes]]) -> Iterator[bytes]:
    """The format is one compressed block, so the whole of it is held in memory."""
    docs, one = DocBin(store_user_data=True), DocBin()
    for packed in chain.from_iterable(chunks):
        vars(one).update(pickle.loads(packed))
        docs.merge(one)
    yield docs.to_bytes()


def _storable(value: Any, depth: int) -> Any:
    """JSON allows what msgpack doesn't: half a character, a huge integer, very deep nesting. These become text."""
    if isinstance(value, str):
        return value.encode("utf-8", "backslashreplace").decode()
    if isinstance(value, int):
        return value if _INTEGERS.start <= value < _INTEGERS.stop else str(value)
    if isinstance(value, dict | list) and depth > _DEEPEST:
        return json.dumps(value)
    if isinstance(value, dict):
        return {_storable(key, depth): _storable(item, depth + 1) for key, item in value.items()}
    return [_storable(item, depth + 1) for item in value] if isinstance(value, list) else value
