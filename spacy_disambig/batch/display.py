"""Show annotated turns to a person."""

import re
from collections.abc import Iterator

from spacy_disambig.batch.annotate import Result
from spacy_disambig.types import Mention

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_MOST_SHOWN = 6


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROLS.sub(" ", text)


def format_readable(result: Result) -> str:
    fields = result.line.fields or {}
    if result.error:
        return printable(f"! {result.line.raw}")
    speaker = f"{fields['speaker']}: " if fields.get("speaker") else ""
    lines = [speaker + fields["text"]]
    for record in result.mentions:
        lines += _describe(Mention.from_dict(record), "    ")
    return "\n".join(map(printable, lines))


def _describe(mention: Mention, indent: str) -> Iterator[str]:
    shown = ", ".join(mention.entities[:_MOST_SHOWN]) + (", ..." if len(mention.entities) > _MOST_SHOWN else "")
    if mention.status == "ambiguous":
        outcome = f"?? {mention.question}"
    elif mention.status == "unknown":
        outcome = "!! nothing in the world fits"
    elif mention.basis == "any":
        outcome = f"-> {shown}  (any would do)"
    elif len(mention.entities) == 1:
        outcome = f"-> {shown}  ({mention.candidates[0].probability:.0%}, by {mention.basis})"
    else:
        outcome = f"-> {shown}"
    yield f"{indent}[{mention.text}] {outcome}"
    for qualifier in mention.qualifiers:
        yield from _describe(qualifier, indent + "  ")
