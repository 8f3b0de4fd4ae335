"""What passes between a run and its workers.

A task brings the states of its dialogues, and its answer takes the next ones away. A worker keeps nothing, so any
worker can do any task, and the task of one that dies can be done again.
"""

import marshal
import pickle
from dataclasses import dataclass, fields, replace
from operator import attrgetter
from typing import Protocol

from spacy_disambig.batch.log import Line
from spacy_disambig.batch.run import Rendered, Renderer

_values_of = attrgetter(*(field.name for field in fields(Line)))


@dataclass(frozen=True, slots=True)
class Task:
    number: int
    lines: list[bytes]
    states: dict[str, bytes]  # only workers open them


@dataclass(frozen=True, slots=True)
class Answer:
    number: int
    turns: list[Rendered]
    states: dict[str, bytes]


class Workers(Protocol):
    @property
    def size(self) -> int:
        """How many tasks to give them at once. It changes as workers come and go."""

    def submit(self, task: Task) -> None: ...

    def collect(self, wait: bool) -> list[Answer]:
        """The answers that have come, at least one if `wait`. Raises DisambigError if none can come any more."""


def pack_line(line: Line) -> bytes:
    """Lines wait their turn as bytes, which are small. marshal is several times faster than pickle for this."""
    try:
        return marshal.dumps(_values_of(line))
    except ValueError:
        return marshal.dumps(_values_of(replace(line, fields=None, problem="nested too deeply.")))


def do_task(renderer: Renderer, task: Task) -> Answer:
    states = {dialogue: pickle.loads(state) for dialogue, state in task.states.items()}
    turns = renderer([Line(*marshal.loads(line)) for line in task.lines], states)
    return Answer(task.number, turns, {dialogue: pickle.dumps(state) for dialogue, state in states.items()})
