"""How results are kept on a Doc.

Everything that lasts is plain JSON under one key of `doc.user_data`, because DocBin, `to_bytes` and `n_process` keep
nothing else. They also swap lists and tuples, so readers accept both.
"""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from spacy.tokens import Doc

from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.types import Command, Json, Mention, Question, Request, Unlinked

_RECORD_KEY = "spacy_disambig"
_VERSION = 1


def read_record(doc: Doc) -> Json:
    """`context` comes with the turn; the rest is the result. An older record has no `unlinked` or `commands`."""
    record: Json = doc.user_data.get(_RECORD_KEY, {})
    if record.get("version", _VERSION) > _VERSION:
        raise _too_new()
    return record


def write_record(doc: Doc, **fields: Any) -> None:
    doc.user_data[_RECORD_KEY] = {**read_record(doc), "version": _VERSION, **fields}


def export_record(doc: Doc) -> Json:
    """For `Doc.to_json`, which leaves `user_data` out."""
    return deepcopy(read_record(doc))


def import_record(doc: Doc, record: Any) -> None:
    """For `Doc.from_json`. It is checked now, since a getter's error would come far from the cause."""
    if not isinstance(record, Mapping):
        raise DisambigError(f"disambig_record: expected an object, found {describe_value(record)}.")
    version = record.get("version", _VERSION)
    if isinstance(version, int) and version > _VERSION:
        raise _too_new()
    if not isinstance(version, int) or not _is_sound(record, len(doc.text)):
        raise DisambigError("disambig_record: this is damaged, or belongs to another text. Annotate the text again.")
    doc.user_data[_RECORD_KEY] = deepcopy({**record, "version": version})


def _is_sound(record: Mapping[str, Any], length: int) -> bool:
    try:
        if question := record.get("pending_question"):
            Question.from_dict(question)
        if request := record.get("completed_request"):
            Request.from_dict(request)
        mentions = map(Mention.from_dict, record.get("mentions", ()))
        unlinked = map(Unlinked.from_dict, record.get("unlinked", ()))
        places = [(found.start, found.end) for found in mentions] + [(found.start, found.end) for found in unlinked]
        arguments = [one for command in record.get("commands", ()) for one in Command.from_dict(command).arguments]
        if not all(one.mention is None or 0 <= one.mention < len(record["mentions"]) for one in arguments):
            return False
        places += [(one.start, one.end) for one in arguments]
        return all(0 <= start <= end <= length for start, end in places)
    except (KeyError, TypeError, AttributeError):
        return False


def _too_new() -> DisambigError:
    return DisambigError("This Doc was annotated by a later version of spacy_disambig. Upgrade to read it.")
