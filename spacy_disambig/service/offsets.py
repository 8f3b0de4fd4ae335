"""Count offsets as the caller's strings do. After "🔥", Python is at 1, JavaScript and C# at 2, and Go at 4."""

from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import Literal

from spacy_disambig.types import Json

Unit = Literal["codepoints", "utf16", "utf8"]

_ENCODINGS = {"utf16": ("utf-16-le", 2), "utf8": ("utf-8", 1)}  # each with the bytes in its unit


class Recounter:
    """`earlier` holds the texts of earlier turns by their numbers, since a correction points into one."""

    def __init__(self, unit: Unit, earlier: Mapping[int, str]) -> None:
        self._encoding, self._width = _ENCODINGS[unit]
        self._earlier = earlier

    def recount(self, record: Json, text: str) -> None:
        """Change a turn's results, or a request's, in place."""
        place = self._places_in(text)
        arguments = [argument for command in record["commands"] for argument in command["arguments"]]
        spans = [*record["mentions"], *record.get("unlinked", ()), *record.get("unread", ()), *arguments]
        for span in spans:
            spans += span.get("qualifiers", ())
            _move(span, place)
            if replaced := span.get("replaces"):
                _move(replaced, self._places_in(self._earlier.get(replaced["turn"], text)))
        if request := record.get("completed_request"):
            self.recount(request, request["text"])

    def _places_in(self, text: str) -> Callable[[int], int]:
        if self._length(text) == len(text):
            return int
        ends = [0, *accumulate(map(self._length, text))]
        return lambda offset: ends[max(0, min(offset, len(text)))]

    def _length(self, text: str) -> int:
        return len(text.encode(self._encoding, "surrogatepass")) // self._width


def _move(span: Json, place: Callable[[int], int]) -> None:
    span["start"], span["end"] = place(span["start"]), place(span["end"])
