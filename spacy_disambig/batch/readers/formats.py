"""Tell a log file's format, and hand the file to the reader for it."""

import io
import json
import re
import warnings
from collections.abc import Callable, Iterator

from spacy_disambig.batch.log import read_lines
from spacy_disambig.batch.readers.discord import is_discord, read_discord
from spacy_disambig.batch.readers.documents import Documents, with_hints
from spacy_disambig.batch.readers.irc import is_irc, read_irc
from spacy_disambig.batch.readers.layout import Layout, Lines
from spacy_disambig.batch.readers.speakers import speaker_in
from spacy_disambig.batch.readers.subtitles import is_subtitles, read_subtitles
from spacy_disambig.batch.readers.table import header_judge, read_table
from spacy_disambig.batch.readers.transcript import read_transcript
from spacy_disambig.batch.readers.whatsapp import is_whatsapp, read_whatsapp
from spacy_disambig.files.json_cursor import JsonCursor
from spacy_disambig.files.streams import FileError, open_text, opening_text, text_lines, unpacked
from spacy_disambig.files.tables import find_header
from spacy_disambig.files.workbooks import is_workbook, open_workbook, with_header

_TEXT_READERS: dict[str, Callable[[Iterator[str], str], Lines]] = {
    "transcript": read_transcript,
    "whatsapp": read_whatsapp,
    "discord": read_discord,
    "irc": read_irc,
    "srt": read_subtitles,
    "vtt": read_subtitles,
}
_NOT_READ = {
    ("<!doctype html", "<html"): "a web page. Export the chat as JSON or as plain text",
    ("<?xml",): "XML. Export it as JSON, CSV or plain text",
    ("[script info]",): "subtitles in SubStation's format. Save them as SRT or WebVTT",
}
_MOST_LINES = 200  # that the format is told from


def read_file(stream: io.BufferedReader, source: str, suffix: str, layout: Layout) -> Iterator[tuple[str, Lines]]:
    """The name and the lines of each sheet of a workbook, or else of the whole file."""
    if not is_workbook(stream):
        yield source, _read_text(unpacked(stream), source, suffix, layout)
        return
    with open_workbook(stream, source) as sheets:
        lack = f'no column is headed "{layout.columns.get("text", "text")}"'
        for sheet in with_header(sheets, header_judge(layout.columns), lack):
            yield sheet.source, read_table(sheet.lines(), sheet.source, layout, ",")


def _read_text(stream: io.BufferedReader, source: str, suffix: str, layout: Layout) -> Lines:
    format = layout.format or _format_of(opening_text(stream), suffix, layout)
    if format in _TEXT_READERS:
        if layout.columns:
            warnings.warn(f"{source}: read as {format}, which has no columns, so --column did nothing.", stacklevel=1)
        if format == "whatsapp" and not layout.format:
            return read_whatsapp(text_lines(stream), source, is_guessed=True)
        return _TEXT_READERS[format](text_lines(stream), source)
    if format in ("csv", "tsv"):
        return read_table(text_lines(stream), source, layout, "\t" if format == "tsv" else ",")
    documents = Documents(source, layout)
    lines = documents.from_lines(read_lines(stream, source)) if format == "jsonl" else _read_json(stream, documents)
    return lines if layout.is_annotated else with_hints(lines, layout)


def _read_json(stream: io.BufferedReader, documents: Documents) -> Lines:
    with open_text(stream) as reader:
        yield from documents.from_cursor(JsonCursor(reader))


def _format_of(opening: str, suffix: str, layout: Layout) -> str:
    """Names lie, so the content has the first word. It never waits for more than a pipe has sent."""
    lines = [line for line in re.split(r"\r\n?|\n", opening, maxsplit=_MOST_LINES)[:_MOST_LINES] if line.strip()]
    first = lines[0].strip() if lines else "{}"
    if suffix in ("csv", "tsv") and lines:
        return suffix
    if first == "{" or re.match(r"\s*\[\s*(\[\s*)?(\{|\]|$)", opening):
        return "json"
    if first.startswith("{"):
        is_open = first.endswith(("[", "{")) or suffix == "json"
        return "json" if is_open and not (len(lines) > 1 and _is_json(first)) else "jsonl"
    has_turns = any(line.startswith('{"') for line in lines[:40])
    if suffix in ("jsonl", "ndjson", "json"):
        return "json" if suffix == "json" and not has_turns else "jsonl"
    for starts, kind in _NOT_READ.items():
        if first.lower().startswith(starts):
            raise FileError(f"not a log that can be read, but {kind}.")
    for format, is_it in (("discord", is_discord), ("whatsapp", is_whatsapp), ("srt", is_subtitles)):
        if is_it(lines):
            return format
    header = find_header([f"{line}\n" for line in lines], header_judge(layout.columns))
    has_header = header and header[0] in lines[header[1] - 1] and not speaker_in(lines[header[1] - 1])
    if not has_header and not has_turns and is_irc(lines):
        return "irc"
    if has_header or layout.columns:
        return "csv"
    return "transcript" if not has_turns and (suffix in ("txt", "log") or any(map(speaker_in, lines))) else "jsonl"


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
