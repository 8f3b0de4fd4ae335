"""How results are kept on a Doc.

Everything that lasts is plain JSON under one key of `doc.user_data`, because DocBin, `to_bytes` and `n_process` keep
nothing else. They also swap lists and tuples, so readers accept both.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc

from spacy_disambig.dialogue.state import State
from spacy_disambig.dialogue.turn import Matched, Outcome
from spacy_disambig.errors import DisambigError
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.types import Json

SPANS_KEY = "mentions"
_RECORD_KEY = "spacy_disambig"
_NOTES_KEY = "spacy_disambig.notes"
_VERSION = 1


def read_record(doc: Doc) -> Json:
    """`context` comes with the turn; `mentions`, `pending_question` and `completed_request` are the result."""
    record: Json = doc.user_data.get(_RECORD_KEY, {})
    if record.get("version", _VERSION) > _VERSION:
        raise DisambigError("This Doc was annotated by a later version of spacy_disambig. Upgrade to read it.")
    return record


def write_record(doc: Doc, **fields: Any) -> None:
    doc.user_data[_RECORD_KEY] = {**read_record(doc), "version": _VERSION, **fields}


@dataclass(eq=False)
class Notes(dict[str, Any]):
    """What one component passes to the next. Serialisers see an empty dict, so it is never part of a stored format.

    A dialogue puts its state here, and takes the outcome, with the next state, away. A Doc on its own has none.
    """

    state: State | None = None
    speaker: str | None = None
    preferred: Mapping[str, int] = field(default_factory=dict)
    chunked: Chunked | None = None
    matched: Matched | None = None
    outcome: Outcome | None = None


def put_notes(doc: Doc, notes: Notes) -> None:
    doc.user_data[_NOTES_KEY] = notes


def read_notes(doc: Doc) -> Notes:
    notes = doc.user_data.get(_NOTES_KEY)
    if not isinstance(notes, Notes):
        put_notes(doc, notes := Notes())
    return notes


def leave_outcome(doc: Doc, outcome: Outcome) -> None:
    if doc.user_data.pop(_NOTES_KEY).state is not None:
        put_notes(doc, Notes(outcome=outcome))


def take_outcome(doc: Doc) -> Outcome:
    notes: Notes = doc.user_data.pop(_NOTES_KEY)
    if notes.outcome is None:
        raise out_of_order()
    return notes.outcome


def out_of_order() -> DisambigError:
    return DisambigError(
        "disambig_phrases, disambig_matcher and disambig_ranker must run in that order, in one pipeline. "
        "spacy_disambig.build() sets them up."
    )
