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
from spacy_disambig.pipeline.engine import Work
from spacy_disambig.pipeline.extensions import record_of
from spacy_disambig.pipeline.record import read_record
from spacy_disambig.pipeline.turns import Runner
from spacy_disambig.types import Json

_MOST_WORDS_KEPT = 10_000  # spaCy's tokenizer caches no more than this
_Read = tuple[Turn, Doc | None] | DisambigError


@dataclass(slots=True)
class Result:
    line: Line
    mentions: list[Json] = field(default_factory=list)
    unlinked: list[Json] = field(default_factory=list)
    commands: list[Json] = field(default_factory=list)
    pending_question: Json | None = None
    completed_request: Json | None = None
    error: str = ""
    doc: Doc | None = field(default=None, compare=False)  # always there if the Annotator `needs_docs`

    @classmethod
    def of(cls, line: Line, doc: Doc) -> "Result":
        record = read_record(doc)
        keys = ("mentions", "unlinked", "commands", "pending_question", "completed_request")
        return cls(line, **{key: record[key] for key in keys}, doc=doc)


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
        self._runner = Runner(nlp)
        self._most_words = len(nlp.vocab) + _MOST_WORDS_KEPT

    def annotate(self, lines: Sequence[Line], states: States) -> Iterator[Result]:
        for line, read in zip(lines, self._read(lines), strict=True):
            if isinstance(read, DisambigError):
                yield self._refuse(line, read)
                continue
            turn, parsed = read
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
        runner, work = self._runner, Work(state, turn.speaker)
        if runner.is_bare and not self.needs_docs:
            outcome = runner.resolve(turn.text, turn.context, work)
            return Result(line, **record_of(outcome)), outcome.state
        doc, outcome = runner.play(turn.text, turn.context, work) if parsed is None else runner.finish(parsed, work)
        return Result.of(line, doc), outcome.state

    def _refuse(self, line: Line, error: DisambigError) -> Result:
        doc = None
        if self.needs_docs:
            doc = Doc(self.nlp.vocab)
            doc.spans[self._runner.ranker.spans_key] = []
        return Result(line, error=f"{line.source or self.source}:{line.number}: {error}", doc=doc)

    def _read(self, lines: Sequence[Line]) -> Iterable[_Read]:
        """Where there are upstream components, each turn comes with a Doc that has been through them."""
        if not self._runner.upstream:
            return map(self._read_line, lines)
        reads = [self._read_line(line, with_doc=True) for line in lines]
        docs = self._runner.prepare(read[1] for read in reads if isinstance(read, tuple) and read[1] is not None)
        return ((read[0], next(docs)) if isinstance(read, tuple) else read for read in reads)

    def _read_line(self, line: Line, with_doc: bool = False) -> _Read:
        try:
            turn = read_turn(line)
            return turn, self._runner.make_doc(turn.text, turn.context) if with_doc else None
        except DisambigError as error:
            return error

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
        for component in self._runner.upstream:
            if isinstance(component, Lemmatizer):
                component.cache.clear()  # memory zones overlook it


def annotate_lines(nlp: Language, lines: Iterable[Line], source: str) -> Iterator[Result]:
    """For a log that fits in memory."""
    return Annotator(nlp, source).annotate(list(lines), {})
