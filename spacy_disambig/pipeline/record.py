"""How results are kept on a Doc.

Everything that lasts is plain JSON under one key of `doc.user_data`, because DocBin, `to_bytes` and `n_process` keep
nothing else. They also swap lists and tuples, so readers accept both.
"""

from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc

from spacy_disambig.discourse.state import State
from spacy_disambig.errors import DisambigError
from spacy_disambig.matching.fit import Reference
from spacy_disambig.phrases.chunker import Chunked
from spacy_disambig.types import Json

SPANS_KEY = "mentions"
_RECORD_KEY = "spacy_disambig"
_NOTES_KEY = "spacy_disambig.notes"
_VERSION = 1


def read_record(doc: Doc) -> Json:
    """Keys: `context`, `speaker` and `state` come with the turn; `mentions` and `next_state` are the result."""
    record: Json = doc.user_data.get(_RECORD_KEY, {})
    if record.get("version", _VERSION) > _VERSION:
        raise DisambigError("This Doc was annotated by a later version of spacy_disambig. Upgrade to read it.")
    return record


def write_record(doc: Doc, **fields: Any) -> None:
    doc.user_data[_RECORD_KEY] = {**read_record(doc), "version": _VERSION, **fields}


@dataclass(eq=False)
class Notes(dict[str, Any]):
    """What one component passes to the next. Serialisers see an empty dict, so it is never part of a stored format."""

    chunked: Chunked
    references: list[Reference] | None = None
    state: State | None = None


def start_notes(doc: Doc, chunked: Chunked) -> None:
    doc.user_data[_NOTES_KEY] = Notes(chunked)


def read_notes(doc: Doc) -> Notes:
    notes = doc.user_data.get(_NOTES_KEY)
    if not isinstance(notes, Notes):
        raise out_of_order()
    return notes


def drop_notes(doc: Doc) -> None:
    del doc.user_data[_NOTES_KEY]


def out_of_order() -> DisambigError:
    return DisambigError(
        "disambig_phrases, disambig_matcher and disambig_ranker must run in that order, in one pipeline. "
        "spacy_disambig.build() sets them up."
    )
