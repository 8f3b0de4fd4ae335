"""Read the spans that the caller's own components have marked: entities, or any span groups."""

from collections.abc import Iterable, Sequence
from typing import get_args

from spacy.tokens import Doc, Span

from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.mentions.phrase import GivenSpan
from spacy_disambig.pipeline.record import read_record
from spacy_disambig.types import Status

ENTS = "ents"  # stands for `doc.ents`
_STATUSES = get_args(Status)


def check_spans(names: Sequence[str]) -> list[str]:
    if not isinstance(names, list | tuple):
        raise DisambigError(f'spans: expected a list such as ["ents", "sc"], found {describe_value(names)}.')
    for name in names:
        if not isinstance(name, str) or not name:
            raise DisambigError(f'spans: expected "ents" or the name of a span group, found {describe_value(name)}.')
    return list(names)


def read_given(doc: Doc, names: Iterable[str]) -> tuple[GivenSpan, ...]:
    """The spans of these groups, in that order and with no repeats. They may overlap."""
    given = (
        GivenSpan(span.start_char, span.end_char, span.label_, tuple(filter(None, (span.kb_id_, span.id_))))
        for name in names
        for span in _read_group(doc, name)
        if len(span)
    )
    return tuple(dict.fromkeys(given))


def _read_group(doc: Doc, name: str) -> Iterable[Span]:
    if name == ENTS:
        return doc.ents
    spans: Iterable[Span] = doc.spans.get(name, ())
    if "mentions" not in read_record(doc):
        return spans
    # Read back, our own links would confirm themselves. Only their labels mark them in every stored form of a Doc.
    return [span for span in spans if span.label_ not in _STATUSES]
