"""A short answer: what a program acts on, without the evidence."""

from spacy_disambig.types import Json

_LEFT_OUT = frozenset({"candidates", "modifiers", "question", "options"})  # `pending_question` has the last two
_MOST_IN_DOUBT = 10  # ids of an ambiguous mention, or of an option. Those that are linked are never cut


def compact(record: Json) -> Json:
    """`record` holds the results of a turn, or of a completed request."""
    short = record | {"mentions": list(map(_mention, record["mentions"]))}
    if request := record.get("completed_request"):
        short["completed_request"] = compact(request)
    if question := record.get("pending_question"):
        short["pending_question"] = question | {"options": list(map(_cut, question["options"]))}
    return short


def _mention(mention: Json) -> Json:
    short = {key: value for key, value in mention.items() if key not in _LEFT_OUT}
    if "qualifiers" in short:
        short["qualifiers"] = list(map(_mention, short["qualifiers"]))
    return short if short["status"] == "resolved" else _cut(short)


def _cut(record: Json) -> Json:
    return record | {"entities": record["entities"][:_MOST_IN_DOUBT]}
