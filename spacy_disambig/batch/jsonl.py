"""An annotated log as JSON Lines: each line as it came, with our keys added."""

import json
import re

from spacy_disambig.batch.annotate import Result
from spacy_disambig.types import Json

_OPTIONAL = ("pending_question", "completed_request", "error")
_ADDED = ("mentions", "unlinked", "commands", *_OPTIONAL)
_ADDED_LATER = {"unlinked": "head", "commands": "arguments"}  # each with a key that all its items have
_OUR_ERROR = re.compile(r".*:\d+: ")
_encode = json.JSONEncoder(ensure_ascii=False).encode


def format_json(result: Result) -> str:
    added: Json = {"mentions": result.mentions}
    if not result.error:
        added["unlinked"], added["commands"] = result.unlinked, result.commands
    for key in _OPTIONAL:
        if value := getattr(result, key):
            added[key] = value
    fields = result.line.fields
    if fields is None:
        return _encode({"raw": result.line.raw} | added)
    if fields and fields.keys().isdisjoint(added):
        # Appending to the line itself leaves the user's keys exactly as written: 1.10 stays 1.10.
        return f"{result.line.raw[:-1].rstrip()}, {_encode(added)[1:]}"
    theirs = {key: value for key, value in fields.items() if key not in _ADDED or not is_ours(key, fields)}
    return _encode({f"original_{key}" if key in added else key: value for key, value in theirs.items()} | added)


def is_ours(key: str, fields: Json) -> bool:
    """Whether an earlier run added this key. A chat tool's export may well have "mentions" or an "error" of its own."""
    value, mentions = fields.get(key), fields.get("mentions")
    if not (isinstance(mentions, list) and all(isinstance(one, dict) and "candidates" in one for one in mentions)):
        return False
    if key in _ADDED_LATER:  # the first release did not add it, and so left a user's own key of that name alone
        return isinstance(value, list) and all(isinstance(one, dict) and _ADDED_LATER[key] in one for one in value)
    return key != "error" or (not mentions and isinstance(value, str) and bool(_OUR_ERROR.match(value)))
