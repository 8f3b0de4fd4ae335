"""The forms that an annotated log can take. A turn is rendered where it was annotated, so only bytes travel."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from spacy_disambig.batch.annotate import Result
from spacy_disambig.batch.display import format_readable
from spacy_disambig.batch.docbin import join_docs, pack_doc
from spacy_disambig.batch.jsonl import format_json
from spacy_disambig.batch.output import encode_line
from spacy_disambig.batch.table import format_header, format_rows
from spacy_disambig.errors import DisambigError, did_you_mean
from spacy_disambig.files.streams import suffix_of


@dataclass(frozen=True, slots=True)
class Format:
    render: Callable[[Result], bytes]
    join: Callable[[Iterable[list[bytes]]], Iterator[bytes]]  # chunks of rendered turns -> the file, in pieces
    needs_docs: bool = False


def _render_json(result: Result) -> bytes:
    return encode_line(format_json(result))


def _render_readable(result: Result) -> bytes:
    return encode_line(format_readable(result))


def _join(chunks: Iterable[list[bytes]], header: bytes = b"") -> Iterator[bytes]:
    yield header
    yield from map(b"".join, chunks)


def _table(delimiter: str) -> Format:
    return Format(partial(format_rows, delimiter=delimiter), partial(_join, header=format_header(delimiter)))


READABLE = Format(_render_readable, _join)
FORMATS = {
    "jsonl": Format(_render_json, _join),
    "csv": _table(","),
    "tsv": _table("\t"),
    "spacy": Format(pack_doc, join_docs, needs_docs=True),
}


def choose_format(name: str | None, output: Path | None) -> Format:
    """By its name, or else by the output's suffix. With neither, the result is for a person to read."""
    if name is not None:
        chosen = FORMATS.get(name.lower().lstrip("."))
        if chosen is None:
            advice = did_you_mean(name, FORMATS) or f"Use one of {', '.join(FORMATS)}."
            raise DisambigError(f'"{name}" is not an output format. {advice}')
        return chosen
    if output is None:
        return READABLE
    suffix = suffix_of(output)
    if suffix in ("html", "htm"):
        raise DisambigError(f"{output}: a page takes two steps. Annotate with -o NAME.jsonl, then run report on that.")
    if suffix in ("json", "yaml", "yml", "xml"):
        warnings.warn(f"{output}: written as JSON Lines, one turn a line. Name it .jsonl to say so.", stacklevel=1)
    return FORMATS.get(suffix, FORMATS["jsonl"])
