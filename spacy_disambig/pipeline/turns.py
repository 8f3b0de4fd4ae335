"""Put one turn through a pipeline. The dialogue's state is never changed: the outcome holds the next one."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from spacy_disambig.dialogue.context import read_context
from spacy_disambig.dialogue.state import State
from spacy_disambig.dialogue.turn import Outcome, match_turn, take_turn
from spacy_disambig.mentions.chunker import check_length, find_phrases
from spacy_disambig.pipeline.collector import sparing_collector
from spacy_disambig.pipeline.extensions import write_outcome
from spacy_disambig.pipeline.matcher import Matcher, find_kb
from spacy_disambig.pipeline.phrases import Phrases
from spacy_disambig.pipeline.ranker import Ranker
from spacy_disambig.pipeline.record import Notes, put_notes, take_outcome, write_record
from spacy_disambig.types import Json

_SURROGATE = re.compile("[\ud800-\udfff]")
_NO_PREFERENCES: Mapping[str, int] = MappingProxyType({})


def play_turn(
    nlp: Language,
    text: str,
    speaker: str | None,
    context: Any,
    state: State,
    preferred: Mapping[str, int] = _NO_PREFERENCES,
) -> tuple[Doc, Outcome]:
    if is_bare(nlp):
        text, given = _check_text(text, nlp), read_context(context)
        outcome, doc = _resolve(nlp, text, speaker, given, state, preferred), nlp.make_doc(text)
        write_record(doc, context=given)
        write_outcome(doc, outcome)
        return doc, outcome
    with find_kb(nlp).world.lock:  # so that another thread can't change the world halfway through the turn
        doc = make_turn_doc(nlp, text, context)
        put_notes(doc, Notes(state, speaker, preferred))
        doc = nlp(doc)
    return doc, take_outcome(doc)


def is_bare(nlp: Language) -> bool:
    """It has our three components and no others, so their work can be done without passing a Doc along."""
    is_lossless = type(nlp.tokenizer) is Tokenizer  # another's Doc may have other text, or a parse
    return (
        is_lossless and not nlp._disabled and [type(pipe) for _, pipe in nlp._components] == [Phrases, Matcher, Ranker]
    )


def resolve_text(nlp: Language, text: str, speaker: str | None, context: Any, state: State) -> Outcome:
    """For a caller whose pipeline `is_bare`, and who wants no Doc."""
    return _resolve(nlp, _check_text(text, nlp), speaker, read_context(context), state, _NO_PREFERENCES)


def _resolve(
    nlp: Language, text: str, speaker: str | None, given: Json, state: State, preferred: Mapping[str, int]
) -> Outcome:
    _, (_, matcher), (_, ranker) = nlp._components
    assert isinstance(matcher, Matcher) and isinstance(ranker, Ranker)
    world = matcher.world
    with world.lock, sparing_collector(len(text)):
        chunked = find_phrases(text, world.vocabulary, world.language)
        matched = match_turn(chunked, given, speaker, state, world, preferred)
        return take_turn(matched, state, world, ranker.tuning)


def make_turn_doc(nlp: Language, text: str, context: Any) -> Doc:
    doc = nlp.make_doc(_check_text(text, nlp))
    write_record(doc, context=read_context(context))
    return doc


def _check_text(text: str, nlp: Language) -> str:
    check_length(text, nlp.max_length)
    # spaCy refuses half a character. Offsets stay the same.
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
