"""How results are kept on a Doc.

Everything that lasts is plain JSON under one key of `doc.user_data`, because DocBin, `to_bytes` and `n_process` keep
nothing else. They also swap lists and tuples, so readers accept both.
"""

from typing import Any

from spacy.tokens import Doc

from spacy_disambig.errors import DisambigError
from spacy_disambig.types import Json

_RECORD_KEY = "spacy_disambig"
_VERSION = 1


def read_record(doc: Doc) -> Json:
    """`context` comes with the turn; `mentions`, `pending_question` and `completed_request` are the result."""
    record: Json = doc.user_data.get(_RECORD_KEY, {})
    if record.get("version", _VERSION) > _VERSION:
        raise _too_new()
    return record


def write_record(doc: Doc, **fields: Any) -> None:
    doc.user_data[_RECORD_KEY] = {**read_record(doc), "version": _VERSION, **fields}


def _too_new() -> DisambigError:
    return DisambigError("This Doc was annotated by a later version of spacy_disambig. Upgrade to read it.")
