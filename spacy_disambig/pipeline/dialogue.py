"""A conversation: each turn is resolved in the light of those before it."""

import re
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_disambig.discourse.context import CONTEXT_KEYS, merge_context, read_context
from spacy_disambig.discourse.state import State
from spacy_disambig.errors import DisambigError, did_you_mean
from spacy_disambig.pipeline.matcher import find_world
from spacy_disambig.pipeline.record import read_record, write_record
from spacy_disambig.types import Json

_SURROGATE = re.compile("[\ud800-\udfff]")


def run_turn(nlp: Language, text: str, speaker: str | None, context: Any, state: Json) -> tuple[Doc, Json]:
    """The annotated turn and the next state. The given state is not changed."""
    doc = nlp.make_doc(_SURROGATE.sub("\ufffd", text))  # spaCy refuses half a character; offsets stay the same
    write_record(doc, speaker=speaker, context=read_context(context, find_world(nlp)), state=state)
    doc = nlp(doc)
    return doc, read_record(doc)["next_state"]


class Dialogue:
    """One conversation over a pipeline, which many can share.

    Context keys are keywords, here or on a turn. Each holds until it is given again; None clears it.
    """

    def __init__(self, nlp: Language, **context: Any) -> None:
        self.nlp = nlp
        self._state = State(merge_context({}, read_context(_check_keywords(context), find_world(nlp)))).to_dict()

    def __call__(self, text: str, speaker: str | None = None, **context: Any) -> Doc:
        """Resolve the next turn. `speaker` is a free label or an entity's id."""
        doc, self._state = run_turn(self.nlp, text, speaker, _check_keywords(context), self._state)
        return doc


def _check_keywords(context: Json) -> Json:
    for key in context:
        if key not in CONTEXT_KEYS:
            advice = did_you_mean(key, CONTEXT_KEYS) or f"The keys are {', '.join(CONTEXT_KEYS)}."
            raise DisambigError(f'"{key}" is not a context key. {advice}')
    return context
