"""Annotate a log's turns in order. Each dialogue has a state of its own, so dialogues may be interleaved."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from spacy.language import Language
from spacy.tokens import Doc

from spacy_disambig.batch.log import Line, read_turn
from spacy_disambig.discourse.state import State
from spacy_disambig.errors import DisambigError
from spacy_disambig.pipeline.dialogue import run_turn
from spacy_disambig.pipeline.record import read_record
from spacy_disambig.types import Json


@dataclass(frozen=True, slots=True)
class Result:
    line: Line
    mentions: list[Json] = field(default_factory=list)
    pending_question: Json | None = None
    completed_request: Json | None = None
    error: str = ""

    @classmethod
    def of(cls, line: Line, doc: Doc) -> "Result":
        record = read_record(doc)
        return cls(line, record["mentions"], record["pending_question"], record["completed_request"])


def annotate_lines(nlp: Language, lines: Iterable[Line], source: str) -> Iterator[Result]:
    states: dict[str | None, State] = {}
    for line in lines:
        try:
            turn = read_turn(line)
            doc, state = run_turn(
                nlp, turn.text, turn.speaker, turn.context, states.get(turn.dialogue) or State.start()
            )
        except DisambigError as error:
            yield Result(line, error=f"{line.source or source}:{line.number}: {error}")
            continue
        if turn.dialogue is not None:
            states[turn.dialogue] = state
        yield Result.of(line, doc)
