"""A log as a transcript: "Speaker: text". A file is one dialogue, unless rules or headings divide it."""

import re
import warnings
from collections.abc import Iterable, Iterator

from spacy_disambig.batch.log import Line
from spacy_disambig.batch.readers.layout import line_of
from spacy_disambig.batch.readers.speakers import Speech, speaker_in, stamp_in
from spacy_disambig.types import Json

_COLOURS = re.compile(r"\x1b\[[\d;]*[mK]")  # of a session saved from a terminal
_DIVIDER = re.compile(r"```\w*|[-=*_]{3,}|#+\s+\S.*|==.+==|---.+---")
_MOST_DOUBTS = 1000


def is_divider(line: str) -> bool:
    return bool(_DIVIDER.fullmatch(line))


def read_transcript(lines: Iterable[str], source: str) -> Iterator[Line]:
    """A line with no speaker continues the speech just above it. Any other is a turn with no speaker."""
    part, has_turns, start, indent = 1, False, 0, 0
    fields: Json = {}
    speech: list[str] = []
    doubts: dict[str, int] = {}  # the line of each doubtful speaker, or 0 once they have spoken again

    def finished() -> Line:
        dialogue = source if part == 1 else f"{source}#{part}"
        return line_of(start, {"dialogue": dialogue, **fields, "text": " ".join(filter(None, speech))}, source)

    for number, raw in enumerate(lines, 1):
        raw = _COLOURS.sub("", raw)
        line, depth = raw.strip(), len(raw) - len(raw.lstrip())
        divides, said = is_divider(line), speaker_in(line) or _timed(line, "time" in fields)
        is_direction = line.startswith(("[", "(")) and line.endswith(("]", ")"))
        if "speaker" in fields and line and not divides and (depth > indent + 1 or not (said or is_direction)):
            speech.append(line)
            continue
        if speech and (line or any(speech)):  # a speaker's name may stand alone, above a gap
            yield finished()
            fields, speech, has_turns = {}, [], True
        if divides:
            part, has_turns = part + has_turns, False
        elif line:
            fields, text, is_doubtful = said or Speech({}, line)
            speech, start, indent = [text], number, depth
            if is_doubtful and len(doubts) < _MOST_DOUBTS:
                doubts[fields["speaker"]] = 0 if fields["speaker"] in doubts else number
    if speech:
        yield finished()
    if name := next((name for name, number in doubts.items() if number), None):
        advice = "If it goes on with the speech above, indent it."
        warnings.warn(f'{source}:{doubts[name]}: "{name}" is read as a speaker. {advice}', stacklevel=1)


def _timed(line: str, follows_time: bool) -> Speech | None:
    """A line with a time of its own is no part of the speech above. A bare "10:30" may just start a sentence."""
    stamp = stamp_in(line)
    if stamp and stamp[1] and (follows_time or not line.startswith(f"{stamp[0]} {stamp[1][0]}")):
        return Speech({"time": stamp[0]}, stamp[1])
    return None
