"""`disambig_phrases`: what a Doc says about where its phrases are: a parse, if there is one, and the caller's spans.

Where a phrase begins and ends depends on the world's names too, so the matcher, which has them, settles that.
"""

from collections.abc import Sequence
from dataclasses import replace

from spacy.tokens import Doc, Token

from spacy_disambig.mentions.phrase import NO_PARSE, ParseHints
from spacy_disambig.pipeline.given import check_spans, read_given
from spacy_disambig.pipeline.notes import put_work, read_work

_SUBJECTS = ("nsubj", "nsubjpass")


class Phrases:
    def __init__(self, name: str, spans: Sequence[str]) -> None:
        self.name = name
        self.spans = check_spans(spans)

    def __call__(self, doc: Doc) -> Doc:
        hints = _read_parse(doc) if doc.has_annotation("DEP") else NO_PARSE
        given, work = read_given(doc, self.spans), read_work(doc)
        work.hints = replace(hints, given=given) if given else hints
        put_work(doc, work)
        return doc


def _read_parse(doc: Doc) -> ParseHints:
    """Parsers misread terse commands ("mill sluices open"), so only verbs of full clauses are believed."""
    verbs = [token for token in doc if token.pos_ == "VERB" and _heads_full_clause(token)]
    children = [child for verb in verbs for child in verb.children]
    return ParseHints(
        verbs=frozenset(verb.idx for verb in verbs),
        subjects=frozenset(
            child.idx for child in children if child.dep_ in _SUBJECTS and child.pos_ in ("NOUN", "PROPN")
        ),
        verb_links=frozenset(child.idx for child in children if child.dep_ == "prep" and _tells_a_story(child.head)),
    )


def _heads_full_clause(verb: Token) -> bool:
    subject = next((child for child in verb.lefts if child.dep_ in _SUBJECTS), None)
    if subject is None:
        return False
    has_determiner = any(child.dep_ in ("det", "poss") for child in subject.lefts)
    has_object = any(child.dep_ in ("dobj", "ccomp", "xcomp") for child in verb.rights)
    return subject.pos_ == "PRON" or (has_object and (has_determiner or verb.tag_ in ("VBZ", "VBD")))


def _tells_a_story(verb: Token) -> bool:
    return verb.tag_ == "VBD"
