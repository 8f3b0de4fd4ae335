"""What the dialogue has mentioned: a bounded list whose entries fade sentence by sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

_LONGEST = 40  # mentions
_DECAY = 0.95  # a sentence
_FORGOTTEN = 30  # sentences


@dataclass(slots=True)
class Trace:
    entities: list[str]
    time: int
    noun: str = ""


@dataclass(slots=True)
class History:
    time: int = 0  # in sentences
    traces: list[Trace] = field(default_factory=list)

    def tick(self, sentences: int = 1) -> None:
        self.time += sentences
        self.traces = [trace for trace in self.traces if self.time - trace.time <= _FORGOTTEN]

    def add(self, entities: Sequence[str], noun: str = "") -> None:
        """A set of more than the history could hold singles nothing out."""
        if 0 < len(entities) <= _LONGEST:
            self.traces.append(Trace(sorted(entities), self.time, noun))
            del self.traces[:-_LONGEST]

    def salience(self, entity_id: str) -> float:
        """1 in the sentence that mentions it, falling to 0."""
        for trace in reversed(self.traces):
            if entity_id in trace.entities:
                return _DECAY ** (self.time - trace.time)
        return 0.0

    def nouns(self) -> Iterator[str]:
        """The heads of the mentions, newest first."""
        return (trace.noun for trace in reversed(self.traces) if trace.noun)
