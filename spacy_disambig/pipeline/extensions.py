"""The Doc and Span extensions. The getters are module-level functions because spawned workers pickle them."""

from collections.abc import Mapping, Set
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup

from spacy_disambig.dialogue.turn import Matched, Outcome
from spacy_disambig.mentions.phrase import ParseHints
from spacy_disambig.pipeline.notes import read_work
from spacy_disambig.pipeline.record import export_record, import_record, read_record, write_record
from spacy_disambig.types import Candidate, Command, Json, Mention, Question, Request, Unlinked


def get_mentions(doc: Doc) -> tuple[Mention, ...]:
    return tuple(map(Mention.from_dict, read_record(doc).get("mentions", ())))


def get_unlinked(doc: Doc) -> tuple[Unlinked, ...]:
    return tuple(map(Unlinked.from_dict, read_record(doc).get("unlinked", ())))


def get_commands(doc: Doc) -> tuple[Command, ...]:
    return tuple(map(Command.from_dict, read_record(doc).get("commands", ())))


def has_ambiguous_mention(doc: Doc) -> bool:
    return any(mention["status"] == "ambiguous" for mention in read_record(doc).get("mentions", ()))


def get_pending_question(doc: Doc) -> Question | None:
    record = read_record(doc).get("pending_question")
    return Question.from_dict(record) if record else None


def get_completed_request(doc: Doc) -> Request | None:
    record = read_record(doc).get("completed_request")
    return Request.from_dict(record) if record else None


def get_context(doc: Doc) -> Json:
    return dict(read_record(doc).get("context", {}))


def set_context(doc: Doc, context: Any) -> None:
    if isinstance(context, Mapping):  # the matcher reports anything else, along with the other faults
        context = {key: sorted(value, key=str) if isinstance(value, Set) else value for key, value in context.items()}
    write_record(doc, context=context)


def get_hints(doc: Doc) -> ParseHints | None:
    return read_work(doc).hints


def get_matches(doc: Doc) -> Matched | None:
    return read_work(doc).matched


def _token_span(doc: Doc, start: int, end: int, label: str = "", kb_id: str = "") -> Span:
    """spaCy's tokens may be wider than a mention: "lamp" in "lamp/sword"."""
    span = doc.char_span(start, end, label=label, kb_id=kb_id, alignment_mode="expand")
    assert span is not None
    return span


def _mention_at(span: Span) -> Json | None:
    mentions = read_record(span.doc).get("mentions", ())
    inside = [
        mention for mention in mentions if span.start_char <= mention["start"] and mention["end"] <= span.end_char
    ]
    exact = [mention for mention in inside if _token_span(span.doc, mention["start"], mention["end"]).text == span.text]
    # Two mentions can share one token; the link tells their spans apart.
    return next((mention for mention in exact if _single_link(mention) == span.kb_id_), exact[0] if exact else None)


def get_candidates(span: Span) -> tuple[Candidate, ...]:
    mention = _mention_at(span)
    return tuple(map(Candidate.from_dict, mention["candidates"])) if mention else ()


def is_ambiguous_span(span: Span) -> bool:
    mention = _mention_at(span)
    return mention is not None and mention["status"] == "ambiguous"


def _single_link(mention: Json) -> str:
    return str(mention["entities"][0]) if mention["status"] == "resolved" and len(mention["entities"]) == 1 else ""


def record_of(outcome: Outcome) -> Json:
    return {
        "mentions": [mention.to_dict() for mention in outcome.mentions],
        "unlinked": [phrase.to_dict() for phrase in outcome.unlinked] if outcome.unlinked else [],
        "commands": [command.to_dict() for command in outcome.commands] if outcome.commands else [],
        "pending_question": outcome.question and outcome.question.to_dict(),
        "completed_request": outcome.request and outcome.request.to_dict(),
    }


def write_outcome(doc: Doc, outcome: Outcome, spans_key: str, **more: Any) -> None:
    record = record_of(outcome)
    write_record(doc, **more, **record)
    spans = [
        _token_span(doc, found["start"], found["end"], found["status"], _single_link(found))
        for found in record["mentions"]
    ]
    doc.spans[spans_key] = SpanGroup(doc, name=spans_key, spans=spans)  # quicker than handing over the list


def register_extensions() -> None:
    Doc.set_extension("mentions", getter=get_mentions, force=True)
    Doc.set_extension("unlinked", getter=get_unlinked, force=True)
    Doc.set_extension("commands", getter=get_commands, force=True)
    Doc.set_extension("is_ambiguous", getter=has_ambiguous_mention, force=True)
    Doc.set_extension("pending_question", getter=get_pending_question, force=True)
    Doc.set_extension("completed_request", getter=get_completed_request, force=True)
    Doc.set_extension("disambig_context", getter=get_context, setter=set_context, force=True)
    Doc.set_extension("disambig_record", getter=export_record, setter=import_record, force=True)
    Doc.set_extension("disambig_hints", getter=get_hints, force=True)
    Doc.set_extension("disambig_matches", getter=get_matches, force=True)
    Span.set_extension("candidates", getter=get_candidates, force=True)
    Span.set_extension("is_ambiguous", getter=is_ambiguous_span, force=True)
