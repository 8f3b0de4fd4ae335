"""What the product is timed against: spaCy's stock linking, and a bare matcher that disambiguates nothing."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import spacy
from spacy.kb import InMemoryLookupKB
from spacy.language import Language
from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans

from benchmarks.worlds import Json

MODEL = "en_core_web_sm"
_ALIAS_FIELDS = ("primary_aliases", "qualified_aliases", "ambiguous_aliases", "aliases")
_VECTOR_LENGTH = 64


def owners_of_names(entities: Json) -> dict[str, list[str]]:
    owners = defaultdict(list)
    for key, fields in entities.items():
        names = [fields.get("display") or fields.get("name"), *(n for f in _ALIAS_FIELDS for n in fields.get(f, ()))]
        for name in dict.fromkeys(filter(None, names)):
            owners[name].append(key)
    return owners


def stock_linker(entities: Json) -> Language:
    """The model, an EntityRuler and an EntityLinker. The linker is untrained, which costs the same time."""
    nlp, owners = spacy.load(MODEL), owners_of_names(entities)
    ruler: Any = nlp.add_pipe("entity_ruler", before="ner", config={"phrase_matcher_attr": "LOWER"})
    ruler.add_patterns([{"label": "THING", "pattern": name} for name in owners])
    kb = InMemoryLookupKB(nlp.vocab, _VECTOR_LENGTH)
    for key in entities:
        kb.add_entity(key, 1, [1.0] * _VECTOR_LENGTH)
    for name, keys in owners.items():
        kb.add_alias(name, keys, [0.99 / len(keys)] * len(keys))
    linker: Any = nlp.add_pipe("entity_linker", config={"entity_vector_length": _VECTOR_LENGTH})
    linker.set_kb(lambda vocab: kb)
    linker.initialize(lambda: [Example(doc := nlp.make_doc("a sample"), doc)], nlp=nlp)
    return nlp


def link(linker: Language, text: str) -> list[Json]:
    return mentions_of(linker(text))


def mentions_of(doc: Doc) -> list[Json]:
    return [_mention(span, span.kb_id_) for span in doc.ents]


def bare_matcher(entities: Json) -> Callable[[str], list[Json]]:
    """The longest name wins, and then its first owner."""
    nlp, owners = spacy.blank("en"), owners_of_names(entities)
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    for name in owners:
        matcher.add(name, [nlp.make_doc(name)])

    def match(text: str) -> list[Json]:
        spans = filter_spans(matcher(nlp.make_doc(text), as_spans=True))
        return [_mention(span, owners[span.label_][0]) for span in spans]

    return match


def _mention(span: Span, entity: str) -> Json:
    return {"start": span.start_char, "end": span.end_char, "status": "resolved", "entities": [entity]}
