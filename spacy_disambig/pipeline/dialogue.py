"""A conversation: each turn is resolved in the light of those before it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_disambig.discourse.beliefs import Answer, ask_back, read_beliefs, recall
from spacy_disambig.discourse.context import CONTEXT_KEYS, check_ids, merge_context, read_context
from spacy_disambig.discourse.state import State
from spacy_disambig.discourse.turn import Outcome
from spacy_disambig.errors import DisambigError, describe_value, did_you_mean
from spacy_disambig.pipeline.kb import WorldKB
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.pipeline.record import Notes, put_notes, take_outcome, write_record
from spacy_disambig.types import Json

_SURROGATE = re.compile("[\ud800-\udfff]")


def run_turn(nlp: Language, text: str, speaker: str | None, context: Any, state: State) -> tuple[Doc, State]:
    """The annotated turn and the next state. The given state is not changed."""
    doc, outcome = play_turn(nlp, text, speaker, context, state)
    return doc, outcome.state


def play_turn(nlp: Language, text: str, speaker: str | None, context: Any, state: State) -> tuple[Doc, Outcome]:
    if len(text) > nlp.max_length:
        raise DisambigError(f"text: longer than {nlp.max_length:,} characters. Split it into several turns.")
    with find_kb(nlp).world.lock:  # so that another thread can't change the world halfway through the turn
        doc = nlp.make_doc(_SURROGATE.sub("\ufffd", text))  # spaCy refuses half a character; offsets stay the same
        write_record(doc, context=read_context(context))
        put_notes(doc, Notes(state, speaker))
        doc = nlp(doc)
    return doc, take_outcome(doc)


class Dialogue:
    """One conversation over a pipeline, which any number of them can share.

    Context keys are keywords, here or on a turn. Each holds until it is given again; None clears it.
    """

    def __init__(self, nlp: Language, **context: Any) -> None:
        self.nlp = nlp
        given = read_context(_check_keywords(context))
        check_ids(given, self.kb.world)
        self._state = State.start(merge_context({}, given))

    @property
    def kb(self) -> WorldKB:
        """The pipeline's world, which may be changed between turns."""
        return find_kb(self.nlp)

    def __call__(self, text: str, speaker: str | None = None, **context: Any) -> Doc:
        """Resolve the next turn. `speaker` is a free label or an entity's id."""
        if not isinstance(text, str) or not isinstance(speaker, str | None):
            raise DisambigError(
                f"A turn and its speaker are texts, not {describe_value(speaker if isinstance(text, str) else text)}."
            )
        doc, self._state = run_turn(self.nlp, text, speaker, _check_keywords(context), self._state)
        return doc

    def ask(self, text: str, beliefs: Mapping[str, float], speaker: str | None = None, **context: Any) -> Answer:
        """Put a question, or the reply to its question, to a character who believes these facts with these confidences.

        The beliefs are what the listener knows, for this turn. Give the character's place and subjects as context.
        """
        world, lasting = self.kb.world, self._state.context.get("known")
        believed = read_beliefs(beliefs, world)
        known = read_context({"known": context.pop("known", lasting)})["known"]
        doc = self(text, speaker, **context, known=[*(known or ()), *believed])
        self._state = replace(self._state, context=merge_context(self._state.context, {"known": known}))
        if (question := doc._.pending_question) is not None:
            exchange = self._state.exchanges[speaker or ""]
            return ask_back(exchange.text or text, question, exchange.slots[exchange.latest].mention.entities)
        request = doc._.completed_request
        return recall(request.text if request else text, (request or doc._).mentions, believed, world)

    def to_dict(self) -> Json:
        """The whole state as plain JSON, for a save game or a web request. The world is not part of it."""
        return self._state.to_dict()

    @classmethod
    def from_dict(cls, nlp: Language, state: Mapping[str, Any]) -> "Dialogue":
        """Carry on from `to_dict`. Raises DisambigError if the state is damaged, or from a later version."""
        dialogue = cls(nlp)
        dialogue._state = State.from_dict(state)
        return dialogue


def _check_keywords(context: Json) -> Json:
    for key in context:
        if key not in CONTEXT_KEYS:
            advice = did_you_mean(key, CONTEXT_KEYS) or f"The keys are {', '.join(CONTEXT_KEYS)}."
            raise DisambigError(f'"{key}" is not a context key. {advice}')
    return context
