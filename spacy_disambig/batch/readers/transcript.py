"""A log as a transcript: "Speaker: text". A file is one dialogue, unless rules or headings divide it."""

import re
from collections.abc import Iterable, Iterator

from spacy_disambig.batch.log import Line
from spacy_disambig.batch.readers.layout import line_of
from spacy_disambig.types import Json

_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[AaPp][Mm]\b)?"
_TIME = rf"[\[(]?(?P<time>(?:\d[\d./-]+,?[ T])?{_CLOCK})[\])]?"
_STAMP = re.compile(rf"{_TIME}\s+(?:-\s+)?")
_SPEAKER = re.compile(
    rf"""\**(?P<speaker>\w[\w.'’&#@/-]*(?:,?\ [\w.'’&#@/-]+){{0,4}})\**
    \s*(?:{_TIME}|\((?P<aside>[^()]{{1,60}})\))?\s*[:：](?:\*\*)?(?!//|(?<=\d:)\d)""",
    re.VERBOSE,
)
_COLOURS = re.compile(r"\x1b\[[\d;]*[mK]")  # of a session saved from a terminal
_DIVIDER = re.compile(r"```\w*|[-=*_]{3,}|#+\s+\S.*|={2,}.+={2,}|-{3,}.+-{3,}")


def speaker_in(line: str) -> tuple[Json, str] | None:
    """Who speaks, and the words. "He told me this: run" has a colon too, but a sentence before it."""
    stamp = _STAMP.match(line)
    found = _SPEAKER.match(line, stamp.end() if stamp else 0)
    if found is None:
        return None
    words = found["speaker"].split()
    if len(words) > 2 and words[-1].islower():
        return None
    notes = {"time": stamp["time"] if stamp else found["time"], "aside": found["aside"]}
    fields = {"speaker": found["speaker"]} | {key: note for key, note in notes.items() if note}
    return fields, line[found.end() :].strip()


def read_transcript(lines: Iterable[str], source: str) -> Iterator[Line]:
    """A line with no speaker continues the speech just above it. Any other is a turn with no speaker."""
    part, has_turns, start, indent = 1, False, 0, 0
    fields: Json = {}
    speech: list[str] = []

    def finished() -> Line:
        dialogue = source if part == 1 else f"{source}#{part}"
        return line_of(start, {"dialogue": dialogue, **fields, "text": " ".join(filter(None, speech))}, source)

    for number, raw in enumerate(lines, 1):
        raw = _COLOURS.sub("", raw)
        line, depth = raw.strip(), len(raw) - len(raw.lstrip())
        divides, said = _DIVIDER.fullmatch(line), speaker_in(line)
        is_direction = line.startswith(("[", "(")) and line.endswith(("]", ")"))
        if fields and line and not divides and (depth > indent + 1 or not (said or is_direction)):
            speech.append(line)
            continue
        if speech and (line or any(speech)):  # a speaker's name may stand alone, above a gap
            yield finished()
            fields, speech, has_turns = {}, [], True
        if divides:
            part, has_turns = part + has_turns, False
        elif line:
            fields, text = said or ({}, line)
            speech, start, indent = [text], number, depth
    if speech:
        yield finished()
