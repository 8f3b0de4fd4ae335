"""Put a dialogue's turn through a pipeline. The dialogue's state is never changed: the outcome holds the next one."""

import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from spacy_disambig.dialogue.context import read_context
from spacy_disambig.dialogue.state import State
from spacy_disambig.dialogue.turn import Outcome
from spacy_disambig.mentions.chunker import check_length
from spacy_disambig.mentions.phrase import NO_PARSE
from spacy_disambig.pipeline.engine import Work, decide, match, out_of_order
from spacy_disambig.pipeline.extensions import write_outcome
from spacy_disambig.pipeline.kb import WorldKB
from spacy_disambig.pipeline.matcher import Matcher
from spacy_disambig.pipeline.notes import put_work
from spacy_disambig.pipeline.phrases import Phrases
from spacy_disambig.pipeline.ranker import Ranker
from spacy_disambig.pipeline.record import write_record
from spacy_disambig.pipeline.tokens import make_doc
from spacy_disambig.types import Json
from spacy_disambig.world.world import World

_SURROGATE = re.compile("[\ud800-\udfff]")
_OURS = [Phrases, Matcher, Ranker]
_UPSTREAM_BATCH = 128  # Docs; larger batches cost memory and are no faster


class Runner:
    """A pipeline as it stands now. A dialogue belongs to the last set of our components, as do a Doc's results.

    The components before that set are `upstream`. They know nothing of dialogues, so they may work ahead in batches.
    """

    matcher: Matcher
    ranker: Ranker

    def __init__(self, nlp: Language, kb: WorldKB | None = None) -> None:
        """`kb` takes the place of the pipeline's own world."""
        self.nlp, self._kb = nlp, kb
        self._pipeline = list(nlp.pipeline)  # spaCy's frozen list can't be unpickled
        components: list[Any] = [component for _, component in self._pipeline]
        is_ours_alone = list(map(type, components)) == _OURS
        self._start, self.matcher, self.ranker = (
            (0, components[1], components[2]) if is_ours_alone else _last_set(components)
        )
        # With nothing else to read or write a Doc, none need be passed along. Another tokenizer may change the text.
        self.is_bare = is_ours_alone and type(nlp.tokenizer) is Tokenizer

    @property
    def upstream(self) -> list[Any]:
        return [component for _, component in self._pipeline[: self._start]]

    def play(self, text: str, context: Any, work: Work) -> tuple[Doc, Outcome]:
        if not self.is_bare:
            doc = self.make_doc(text, context)
            if self._start:
                doc = self.nlp(doc, disable=[name for name, _ in self._pipeline[self._start :]])
            return self.finish(doc, work)
        text, given = self._check_text(text), read_context(context)
        outcome, doc = self._resolve(text, given, work), make_doc(self.nlp, text)
        write_outcome(doc, outcome, self.ranker.spans_key, context=given)
        return doc, outcome

    def resolve(self, text: str, context: Any, work: Work) -> Outcome:
        """For a caller whose pipeline `is_bare`, and who wants no Doc."""
        return self._resolve(self._check_text(text), read_context(context), work)

    def make_doc(self, text: str, context: Any) -> Doc:
        doc = make_doc(self.nlp, self._check_text(text))
        write_record(doc, context=read_context(context))
        return doc

    def prepare(self, docs: Iterable[Doc]) -> Iterator[Doc]:
        """Put Docs from `make_doc` through the upstream components."""
        for component in self.upstream:
            pipe = getattr(component, "pipe", None)
            docs = pipe(docs, batch_size=_UPSTREAM_BATCH) if pipe else map(component, docs)
        return iter(docs)

    def finish(self, doc: Doc, work: Work) -> tuple[Doc, Outcome]:
        """Put a Doc that has been through the upstream components through the rest."""
        put_work(doc, work)
        with self._locked() as work.own_world:
            doc = self.nlp(doc, disable=[name for name, _ in self._pipeline[: self._start]])
        if work.outcome is None:
            raise out_of_order()
        return doc, work.outcome

    def _resolve(self, text: str, context: Json, work: Work) -> Outcome:
        work.hints = NO_PARSE
        with self._locked() as world:
            match(work, text, context, world)
            return decide(work, self.ranker.tuning)

    def _locked(self) -> AbstractContextManager[World]:
        """So that another thread can't change the world halfway through the turn."""
        return (self.matcher.usable_kb if self._kb is None else self._kb).locked()

    def _check_text(self, text: str) -> str:
        check_length(text, self.nlp.max_length)
        # spaCy refuses half a character. Offsets stay the same.
        return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _last_set(components: list[Any]) -> tuple[int, Matcher, Ranker]:
    """Where it starts, and the two components that hold anything."""
    start, matcher, ranker = 0, None, None
    for index, component in enumerate(components):
        if isinstance(component, Phrases):
            start, matcher, ranker = index, None, None
        elif isinstance(component, Matcher):
            matcher = component
        elif isinstance(component, Ranker):
            ranker = component
    if matcher is None or ranker is None:
        raise out_of_order()
    return start, matcher, ranker


def play_turn(nlp: Language, text: str, speaker: str | None, context: Any, state: State) -> tuple[Doc, Outcome]:
    return Runner(nlp).play(text, context, Work(state, speaker))
