"""Annotate a log of any length in this process, a chunk of lines at a time."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing

from spacy.language import Language

from spacy_disambig.batch.annotate import Annotator, States
from spacy_disambig.batch.formats import Format
from spacy_disambig.batch.log import Line
from spacy_disambig.batch.store import Store
from spacy_disambig.dialogue.state import State

# A turn as it goes into the output, its error if it has one, and the status of each mention.
Rendered = tuple[bytes, str, list[str]]
Chunks = Generator[list[Rendered], None, None]
# Whether the next line has yet to be sent. Its sender may be waiting for our answer to the last one.
Pause = Callable[[], bool]

_CHUNK_LINES = 256
_CHUNK_CHARACTERS = 200_000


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


def run_here(renderer: Renderer, lines: Iterable[Line], is_paused: Pause) -> Chunks:
    with closing(Store[State]()) as states:
        for chunk in _chunks(lines, is_paused):
            yield renderer(chunk, states)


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
