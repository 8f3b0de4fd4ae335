"""A conversation: each turn is resolved in the light of those before it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_disambig.dialogue.beliefs import Answer, ask_back, read_beliefs, recall
from spacy_disambig.dialogue.context import CONTEXT_KEYS, check_ids, merge_context, read_context
from spacy_disambig.dialogue.doubt import AmbiguousReference, UnknownReference
from spacy_disambig.dialogue.exchange import completed_request
from spacy_disambig.dialogue.listing import shortened
from spacy_disambig.dialogue.preferences import Preferences
from spacy_disambig.dialogue.state import State
from spacy_disambig.errors import DisambigError, describe_value, did_you_mean
from spacy_disambig.pipeline.engine import Work
from spacy_disambig.pipeline.kb import WorldKB
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.pipeline.turns import Runner
from spacy_disambig.sql.adapter import adapter_for
from spacy_disambig.types import Json, Request
from spacy_disambig.world.world import World


class Dialogue:
    """One conversation over a pipeline, which any number of them can share.

    Context keys are keywords, here or on a turn. Each holds until it is given again; None clears it.
    `kb` is a world to talk about in place of the pipeline's own, such as a fork of it.
    `preferences` learns from this dialogue's answers, and orders the options of its questions.
    """

    _kb: WorldKB | None = None  # for one that an earlier release pickled

    def __init__(
        self, nlp: Language, *, kb: WorldKB | None = None, preferences: Preferences | None = None, **context: Any
    ) -> None:
        if not isinstance(kb, WorldKB | None):
            raise DisambigError(f"kb: expected a WorldKB, as from kb.fork(), found {describe_value(kb)}.")
        if not isinstance(preferences, Preferences | None):
            raise DisambigError(f"preferences: expected Preferences(path), found {describe_value(preferences)}.")
        self.nlp = nlp
        self._kb = kb
        self.preferences = preferences
        given = read_context(_check_keywords(context))
        own = find_kb(nlp)
        if given:
            with (own if kb is None else kb).locked() as world:
                check_ids(given, world)
        self._state = State.start(merge_context({}, given))

    @property
    def kb(self) -> WorldKB:
        """Its world, which may be changed between turns: the one that it was given, or else the pipeline's."""
        return find_kb(self.nlp) if self._kb is None else self._kb

    def __call__(self, text: str, speaker: str | None = None, **context: Any) -> Doc:
        """Resolve the next turn. `speaker` is a free label or an entity's id."""
        if not isinstance(text, str) or not isinstance(speaker, str | None):
            raise DisambigError(
                f"A turn and its speaker are texts, not {describe_value(speaker if isinstance(text, str) else text)}."
            )
        preferred = self.preferences.chosen if self.preferences else {}
        work = Work(self._state, speaker, preferred)
        doc, outcome = Runner(self.nlp, self._kb).play(text, _check_keywords(context), work)
        if self.preferences and outcome.state.context.get("remember", True):
            answered = [mention for mention in outcome.mentions if mention.basis == "answer"]
            if answers := [entity for mention in answered for entity in mention.entities]:
                self.preferences.add(answers)
        self._state = outcome.state
        return doc

    def resolve(self, text: str, speaker: str | None = None, **context: Any) -> Request:
        """Take a turn, and return the finished request, or stop at the first doubt.

        Raises AmbiguousReference or UnknownReference. Ask its `question`, and pass the reply to this method.
        """
        doc = self(text, speaker, **context)
        exchange = self._state.exchanges.get(speaker or "")
        is_open = exchange is not None and (exchange.asking or (exchange.is_fresh and bool(doc._.mentions)))
        if exchange is None or not is_open:
            return doc._.completed_request or Request(text, (), text, doc._.commands)
        question = doc._.pending_question
        asked = [exchange.slots[exchange.latest]] if question else []
        for mention in (slot.mention for slot in (*asked, *exchange.slots)):
            if mention.status != "resolved":
                raise (UnknownReference if mention.status == "unknown" else AmbiguousReference)(
                    shortened(mention), question
                )
        quotes = self._state.context.get("quotes", "double")
        with self.kb.locked() as world:
            request: Request | None = doc._.completed_request or completed_request(exchange, adapter_for(world), quotes)
        return request or Request(text, doc._.mentions, text, doc._.commands)

    @property
    def answers(self) -> dict[str, tuple[str, ...]]:
        """The phrases that were asked about, oldest first, each with the entities that it now stands for."""
        history = self._state.history
        return {history.phrases.get(key, key): entities for key, entities in history.answers.items()}

    def forget(self, phrase: str | None = None) -> None:
        """Ask about this phrase again the next time that it comes up; with no phrase, about all of them."""
        history, world = self._state.history.copy(), self.kb.world
        if not isinstance(phrase, str | None):
            raise DisambigError(f"forget: expected a phrase, found {describe_value(phrase)}.")
        said = {key: {key, world.key_of(history.phrases.get(key, key))} for key in history.answers}
        gone = {key for key in said if phrase is None or world.key_of(phrase) in said[key]}
        if phrase is not None and not gone:
            raise DisambigError(
                f'No answer about "{phrase}" is remembered. {did_you_mean(phrase, self.answers)}'.strip()
            )
        history.answers = {key: entities for key, entities in history.answers.items() if key not in gone}
        history.phrases = {key: text for key, text in history.phrases.items() if key not in gone}
        self._state = replace(self._state, history=history)

    def ask(self, text: str, beliefs: Mapping[str, float], speaker: str | None = None, **context: Any) -> Answer:
        """Put a question, or the reply to its question, to a character who believes these facts with these confidences.

        The beliefs are what the listener knows, for this turn. Give the character's place and subjects as context.
        """
        with self.kb.locked() as world:  # the facts must be the same before and after the turn
            return self._ask(text, beliefs, speaker, context, world)

    def _ask(self, text: str, beliefs: Mapping[str, float], speaker: str | None, context: Json, world: World) -> Answer:
        lasting = self._state.context.get("known")
        believed = read_beliefs(beliefs, world)
        known = read_context({"known": context.pop("known", lasting)})["known"]
        doc = self(text, speaker, **context, known=[*(known or ()), *believed])
        self._state = replace(self._state, context=merge_context(self._state.context, {"known": known}))
        if (question := doc._.pending_question) is not None:
            exchange = self._state.exchanges[speaker or ""]
            return ask_back(
                exchange.text or text, question, shortened(exchange.slots[exchange.latest].mention).entities
            )
        request = doc._.completed_request
        return recall(request.text if request else text, (request or doc._).mentions, believed, world)

    def to_dict(self) -> Json:
        """The whole state as plain JSON, for a save game or a web request. The world is not part of it."""
        return self._state.to_dict()

    @classmethod
    def from_dict(
        cls,
        nlp: Language,
        state: Mapping[str, Any],
        *,
        kb: WorldKB | None = None,
        preferences: Preferences | None = None,
    ) -> "Dialogue":
        """Carry on from `to_dict`. Raises DisambigError if the state is damaged, or from a later version."""
        dialogue = cls(nlp, kb=kb, preferences=preferences)
        dialogue._state = State.from_dict(state)
        return dialogue


def state_with(dialogue: Dialogue, context: Json) -> State:
    """Its state as it would be with this context, for a turn that is not to become part of it."""
    given = read_context(_check_keywords(context))
    with dialogue.kb.locked() as world:
        check_ids(given, world)
    return replace(dialogue._state, context=merge_context(dialogue._state.context, given))


def _check_keywords(context: Json) -> Json:
    for key in context:
        if key not in CONTEXT_KEYS:
            advice = did_you_mean(key, CONTEXT_KEYS) or f"The keys are {', '.join(CONTEXT_KEYS)}."
            raise DisambigError(f'"{key}" is not a context key. {advice}')
    return context
