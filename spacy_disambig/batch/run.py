"""Annotate a log of any length in this process, a chunk of lines at a time."""

import pickle
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Protocol

from spacy.language import Language

from spacy_disambig.batch.annotate import Annotator, States
from spacy_disambig.batch.formats import Format
from spacy_disambig.batch.log import Line, dialogue_of
from spacy_disambig.batch.store import Store
from spacy_disambig.dialogue.state import State

# A turn as it goes into the output, its error if it has one, and the status of each mention.
Rendered = tuple[bytes, str, list[str]]
Chunks = Generator[list[Rendered], None, None]
# Whether the next line has yet to be sent. Its sender may be waiting for our answer to the last one.
Pause = Callable[[], bool]

_CHUNK_LINES = 256
_CHUNK_CHARACTERS = 200_000


class Progress(Protocol):
    """Where a run that can be resumed finds and leaves its dialogues' states. As bytes, they are pickles."""

    def earlier_state(self, dialogue: str) -> bytes | None: ...

    def note(self, place: int, dialogue: str, state: State | bytes) -> None:
        """The state after the line at that place, counted from 0. It is told before that line is handed on."""


Run = Callable[[Iterable[Line], Pause, Progress | None], Chunks]


class Renderer:
    """Lines to output, with nothing kept of them but their dialogues' states."""

    def __init__(self, nlp: Language, form: Format) -> None:
        self._annotator = Annotator(nlp, needs_docs=form.needs_docs)
        self._render = form.render

    def __call__(self, lines: Sequence[Line], states: States) -> list[Rendered]:
        with self._annotator.forgetting_words():
            return [
                (self._render(result), result.error, [mention["status"] for mention in result.mentions])
                for result in self._annotator.annotate(lines, states)
            ]


def run_here(renderer: Renderer, lines: Iterable[Line], is_paused: Pause, progress: Progress | None = None) -> Chunks:
    def earlier(dialogue: str) -> State | None:
        pickled = progress.earlier_state(dialogue) if progress else None
        return pickle.loads(pickled) if pickled else None

    done = 0
    with closing(Store[State](earlier)) as states:
        for chunk in _chunks(lines, is_paused):
            rendered = renderer(chunk, states)
            if progress:
                _note_states(progress, {dialogue_of(line): at for at, line in enumerate(chunk, done)}, states)
            done += len(chunk)
            yield rendered


def _note_states(progress: Progress, last_places: dict[str | None, int], states: States) -> None:
    for dialogue, place in last_places.items():
        if dialogue is not None and (state := states.get(dialogue)):
            progress.note(place, dialogue, state)


def _chunks(lines: Iterable[Line], is_paused: Pause) -> Iterator[list[Line]]:
    chunk, characters = [], 0
    for line in lines:
        chunk.append(line)
        characters += len(line.raw)
        if len(chunk) >= _CHUNK_LINES or characters >= _CHUNK_CHARACTERS or is_paused():
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
