"""The labels that came with a log. The page shows them, and gives them back with the reviewer's."""

import json
from collections.abc import Sequence
from typing import Any, get_args

from spacy_disambig.pipeline.labels import Gold, pair_labels
from spacy_disambig.types import Json, Mention, Status
from spacy_disambig.world.reading.fields import FieldError, read_text, read_texts


def pack_given(fields: Json, mentions: Sequence[Mention]) -> Json | None:
    """Each label has the index of its mention, so that a correction can take its place.

    Labels that can't be read are only passed on, for `evaluate` to say what is wrong with them.
    """
    key = next((key for key in ("gold", "partial_gold") if isinstance(fields.get(key), list | dict)), None)
    if key is None:
        return None
    entries = fields[key] if isinstance(fields[key], list) else [fields[key]]
    packed = {"json": as_members({key: fields[key]}), "isWhole": False, "labels": []}
    try:
        pairs = pair_labels([_read_label(entry, len(fields["text"])) for entry in entries], mentions)
    except (FieldError, AttributeError, TypeError, ValueError, OverflowError):
        return packed
    indexes = {id(mention): index for index, mention in enumerate(mentions)}
    labels = [{"mention": indexes.get(id(mention)), "label": label.to_dict()} for label, mention in pairs if label]
    return packed | {"isWhole": key == "gold", "labels": labels}


def as_members(fields: Json) -> str:
    """JSON without its braces, to be put in a line as it is."""
    return json.dumps(fields)[1:-1]


def _read_label(entry: Any, length: int) -> Gold:
    given = {key: value for key, value in entry.items() if value is not None}
    status = given.get("status", "resolved")
    numbers = {key: int(given[key]) for key in ("start", "end", "quantity") if key in given}
    if status not in get_args(Status) or not 0 <= numbers.get("start", 0) <= numbers.get("end", 0) <= length:
        raise ValueError
    rest: Json = {key: read_text(given[key]) for key in ("head", "kind", "verb", "role") if key in given} | numbers
    modifiers = read_texts(given["modifiers"]) if "modifiers" in given else None
    return Gold(status, read_texts(given.get("entities")), modifiers=modifiers, **rest)
