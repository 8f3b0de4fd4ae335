"""Tell a log file's format, and hand the file to the reader for it."""

import io
import json
import re
from collections.abc import Iterator

from spacy_disambig.batch.log import Line, read_lines
from spacy_disambig.batch.readers.documents import Documents, with_hints
from spacy_disambig.batch.readers.layout import Layout
from spacy_disambig.batch.readers.table import header_judge, read_table
from spacy_disambig.batch.readers.transcript import read_transcript, speaker_in
from spacy_disambig.files.json_cursor import JsonCursor
from spacy_disambig.files.streams import open_text, opening_text, text_lines
from spacy_disambig.files.tables import find_header


def read_file(stream: io.BufferedReader, source: str, suffix: str, layout: Layout) -> Iterator[Line]:
    format = layout.format or _format_of(opening_text(stream), suffix, layout)
    if format == "transcript":
        return read_transcript(text_lines(stream), source)
    if format in ("csv", "tsv"):
        return read_table(text_lines(stream), source, layout, "\t" if format == "tsv" else ",")
    documents = Documents(source, layout)
    lines = documents.from_lines(read_lines(stream, source)) if format == "jsonl" else _read_json(stream, documents)
    return lines if layout.is_annotated else with_hints(lines, layout)


def _read_json(stream: io.BufferedReader, documents: Documents) -> Iterator[Line]:
    with open_text(stream) as reader:
        yield from documents.from_cursor(JsonCursor(reader))


def _format_of(opening: str, suffix: str, layout: Layout) -> str:
    """Names lie, so the content has the first word. It never waits for more than a pipe has sent."""
    lines = [line for line in re.split(r"\r\n?|\n", opening, maxsplit=40)[:40] if line.strip()]
    first = lines[0].strip() if lines else "{}"
    if suffix in ("csv", "tsv") and lines:
        return suffix
    if first == "{" or re.match(r"\s*\[\s*(\[\s*)?(\{|\]|$)", opening):
        return "json"
    if first.startswith("{"):
        is_open = first.endswith(("[", "{")) or suffix == "json"
        return "json" if is_open and not (len(lines) > 1 and _is_json(first)) else "jsonl"
    has_turns = any(line.startswith('{"') for line in lines)
    if suffix in ("jsonl", "ndjson", "json"):
        return "json" if suffix == "json" and not has_turns else "jsonl"
    header = find_header([f"{line}\n" for line in lines], header_judge(layout.columns))
    if layout.columns or (header and header[0] in lines[header[1] - 1] and not speaker_in(lines[header[1] - 1])):
        return "csv"
    return "transcript" if not has_turns and (suffix in ("txt", "log") or any(map(speaker_in, lines))) else "jsonl"


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
