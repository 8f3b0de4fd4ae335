"""Annotate a log's turns in order. Each dialogue has a state of its own, so dialogues may be interleaved."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from spacy.language import Language
from spacy.pipeline import Lemmatizer
from spacy.tokens import Doc

from spacy_disambig.batch.log import Line, Turn, read_turn
from spacy_disambig.dialogue.state import State
from spacy_disambig.errors import DisambigError
from spacy_disambig.pipeline.extensions import record_of
from spacy_disambig.pipeline.phrases import Phrases
from spacy_disambig.pipeline.record import SPANS_KEY, Notes, put_notes, read_record, take_outcome
from spacy_disambig.pipeline.turns import is_bare, make_turn_doc, play_turn, resolve_text
from spacy_disambig.types import Json

_UPSTREAM_BATCH = 128  # Docs; larger batches cost memory and are no faster
_MOST_WORDS_KEPT = 10_000  # spaCy's tokenizer caches no more than this


@dataclass(slots=True)
class Result:
    line: Line
    mentions: list[Json] = field(default_factory=list)
    pending_question: Json | None = None
    completed_request: Json | None = None
    error: str = ""
    doc: Doc | None = field(default=None, compare=False)  # always there if the Annotator `needs_docs`

    @classmethod
    def of(cls, line: Line, doc: Doc) -> "Result":
        record = read_record(doc)
        return cls(line, record["mentions"], record["pending_question"], record["completed_request"], doc=doc)


class States(Protocol):
    """Where each dialogue's state is kept between its turns. A dict will do."""

    def get(self, dialogue: str, /) -> State | None: ...

    def __setitem__(self, dialogue: str, state: State, /) -> None: ...


class Annotator:
    """Runs a pipeline over lines: the components before ours in batches, and ours turn by turn."""

    def __init__(self, nlp: Language, source: str = "", needs_docs: bool = False) -> None:
        self.nlp = nlp
        self.source = source
        self.needs_docs = needs_docs
        components = [component for _, component in nlp.pipeline]
        first = next((index for index, component in enumerate(components) if isinstance(component, Phrases)), 0)
        self._upstream, self._rest = components[:first], components[first:]
        self._is_bare = not needs_docs and is_bare(nlp)
        self._most_words = len(nlp.vocab) + _MOST_WORDS_KEPT

    def annotate(self, lines: Sequence[Line], states: States) -> Iterator[Result]:
        for line, parsed in zip(lines, self._parse(lines), strict=True):
            try:
                turn = read_turn(line)
            except DisambigError as error:
                yield self._refuse(line, error)
                continue
            # Outside the `try`, since a fault of the disk is no fault of the line.
            state = None if turn.dialogue is None else states.get(turn.dialogue)
            try:
                result, state = self._annotate_turn(line, turn, state or State.start(), parsed)
            except DisambigError as error:
                yield self._refuse(line, error)
                continue
            if turn.dialogue is not None:
                states[turn.dialogue] = state
            yield result

    def _annotate_turn(self, line: Line, turn: Turn, state: State, parsed: Doc | None) -> tuple[Result, State]:
        """`parsed` has been through the upstream components, if there are any."""
        if self._is_bare:
            outcome = resolve_text(self.nlp, turn.text, turn.speaker, turn.context, state)
            return Result(line, **record_of(outcome)), outcome.state
        if parsed is None:
            doc, outcome = play_turn(self.nlp, turn.text, turn.speaker, turn.context, state)
            return Result.of(line, doc), outcome.state
        put_notes(parsed, Notes(state, turn.speaker))
        for component in self._rest:
            parsed = component(parsed)
        return Result.of(line, parsed), take_outcome(parsed).state

    def _refuse(self, line: Line, error: DisambigError) -> Result:
        doc = None
        if self.needs_docs:
            doc = Doc(self.nlp.vocab)
            doc.spans[SPANS_KEY] = []
        return Result(line, error=f"{line.source or self.source}:{line.number}: {error}", doc=doc)

    def _parse(self, lines: Sequence[Line]) -> Iterable[Doc | None]:
        if not self._upstream:
            return [None] * len(lines)
        made = list(map(self._make_doc, lines))
        docs: Iterator[Doc] = (doc for doc in made if doc is not None)
        for component in self._upstream:
            pipe = getattr(component, "pipe", None)
            docs = iter(pipe(docs, batch_size=_UPSTREAM_BATCH)) if pipe else map(component, docs)
        return (None if doc is None else next(docs) for doc in made)

    def _make_doc(self, line: Line) -> Doc | None:
        try:
            turn = read_turn(line)
            return make_turn_doc(self.nlp, turn.text, turn.context)
        except DisambigError:
            return None  # its turn meets the same error, and reports it

    @contextmanager
    def forgetting_words(self) -> Iterator[None]:
        """spaCy keeps each word that it has seen. Let it keep the first ones, which are the commonest, and no more.

        Docs made in this block must not be used after it.
        """
        if len(self.nlp.vocab) < self._most_words:
            yield
            return
        with self.nlp.memory_zone():
            yield
        for component in self._upstream:
            if isinstance(component, Lemmatizer):
                component.cache.clear()  # memory zones overlook it


def annotate_lines(nlp: Language, lines: Iterable[Line], source: str) -> Iterator[Result]:
    """For a log that fits in memory."""
    return Annotator(nlp, source).annotate(list(lines), {})
