"""`disambig_phrases`: text to noun phrases. It needs no parse, and takes hints from one that is there."""

from spacy.language import Language
from spacy.tokens import Doc, Token

from spacy_disambig.mentions.chunker import find_phrases
from spacy_disambig.mentions.phrase import NO_PARSE, ParseHints
from spacy_disambig.pipeline.collector import sparing_collector
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.pipeline.record import read_notes

_SUBJECTS = ("nsubj", "nsubjpass")


class Phrases:
    def __init__(self, nlp: Language, name: str) -> None:
        self.nlp = nlp
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        world = find_kb(self.nlp).world
        hints = _read_parse(doc) if doc.has_annotation("DEP") else NO_PARSE
        text = doc.text
        with sparing_collector(len(text)):
            read_notes(doc).chunked = find_phrases(text, world.vocabulary, world.language, hints)
        return doc


def _read_parse(doc: Doc) -> ParseHints:
    """Parsers misread terse commands ("kitchen lights on"), so only verbs of full clauses are believed."""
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
