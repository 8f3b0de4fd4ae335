"""An annotated log as a spreadsheet: a row for each mention, and one for each bad line."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from spacy_disambig.batch.annotate import Result
from spacy_disambig.types import Json

COLUMNS = (
    *("file", "line", "dialogue", "speaker", "text", "start", "end", "mention", "status", "entities"),
    *("probability", "basis", "candidates", "question", "qualifies", "error", "verb", "role", "quantity"),
)
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def format_header(delimiter: str) -> bytes:
    """Without the byte order mark, Excel reads UTF-8 as Windows-1252."""
    return (delimiter.join(COLUMNS) + "\r\n").encode("utf-8-sig")


def format_rows(result: Result, delimiter: str) -> bytes:
    if not (result.mentions or result.error):
        return b""
    fields = result.line.fields or {"text": result.line.raw}
    turn: Json = {"file": result.line.source, "line": result.line.number}
    turn |= {key: fields.get(key) for key in ("dialogue", "speaker", "text")}
    rows = [{"status": "error", "error": result.error}] if result.error else _describe(result.mentions, "")
    text = io.StringIO()
    # All text is quoted, so that a spreadsheet that splits at another delimiter finds no formula in the middle of it.
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_cell(cells.get(column)) for column in COLUMNS] for cells in (turn | row for row in rows))
    return text.getvalue().encode("utf-8", "backslashreplace")


def _describe(mentions: Iterable[Json], qualified: str) -> Iterator[Json]:
    for mention in mentions:
        probabilities = {candidate["id"]: candidate["probability"] for candidate in mention["candidates"]}
        entities = mention["entities"]
        is_single_link = mention["status"] == "resolved" and len(entities) == 1
        yield {
            key: mention.get(key) for key in ("start", "end", "status", "basis", "question", "verb", "role", "quantity")
        } | {
            "mention": mention["text"],
            "entities": " | ".join(entities),
            "probability": probabilities.get(entities[0]) if is_single_link else None,
            "candidates": " | ".join(f"{entity} {probability:.2f}" for entity, probability in probabilities.items()),
            "qualifies": qualified,
        }
        yield from _describe(mention.get("qualifiers", ()), mention["text"])


def _cell(value: object) -> str | float:
    """A spreadsheet would run text that starts like a formula. An apostrophe before it keeps it text."""
    if isinstance(value, int | float):
        return value
    text = "" if value is None else str(value).replace("\0", "\ufffd")
    return f"'{text}" if _FORMULA.match(text) else text
