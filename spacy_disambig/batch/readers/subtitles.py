"""Subtitles and meeting captions, as SRT, WebVTT or SBV. A cue is a turn, or one for each of its speakers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from spacy_disambig.batch.log import Line
from spacy_disambig.batch.readers.layout import EXPORTS, line_of
from spacy_disambig.batch.readers.markup import unescaped
from spacy_disambig.batch.readers.speakers import speaker_in
from spacy_disambig.batch.readers.stamps import without_direction_marks
from spacy_disambig.types import Json

_TIME = r"\d{1,4}(?::\d\d?){1,3}(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"({_TIME})(?:\s{{0,9}}[-–—]{{1,3}} ?>\s{{0,9}}{_TIME}|(?<=\.\d\d\d),{_TIME}$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})?[ \t]([^<>]{1,100})>")
_WORD_TIME = re.compile(rf"<{_TIME}>")
_TAG = re.compile(rf"</?(?:[ibucv]|font|lang|ruby|rt)(?:[ .][^<>]{{0,200}})?>|<{_TIME}>|\{{\\[^{{}}]{{0,200}}\}}", re.I)
_NEW_SPEAKER = re.compile(r"(?:[-–—](?!\d)|>>)\s?")
_FIRST_LINE = EXPORTS["subtitles"]["first_line"]
_COMMENTS = (_FIRST_LINE, *EXPORTS["subtitles"]["comments"])


@dataclass(slots=True)
class _Cue:
    number: int
    time: str
    lines: list[tuple[int, str]] = field(default_factory=list)


def is_subtitles(lines: list[str]) -> bool:
    starts = [without_direction_marks(line).strip() for line in lines[:10]]
    return any(line.split()[:1] == [_FIRST_LINE] for line in starts[:1]) or any(map(_TIMING.match, starts))


def read_subtitles(lines: Iterable[str], source: str) -> Iterator[Line]:
    is_rolling, last = False, ""
    for cue in _cues(lines, source):
        if isinstance(cue, Line):
            yield cue
            continue
        # Automatic captions time each word, and show each line again above the next.
        is_rolling = is_rolling or any(_WORD_TIME.search(line) for _, line in cue.lines)
        if is_rolling and cue.lines:
            repeats, last = _plain(cue.lines[0][1]) == last, _plain(cue.lines[-1][1])
            del cue.lines[: int(repeats)]
        for number, fields, speech in _speeches(cue):
            if text := " ".join(filter(None, speech)):
                yield line_of(number, {"dialogue": source, **fields, "time": cue.time, "text": text}, source)


def _cues(lines: Iterable[str], source: str) -> Iterator[_Cue | Line]:
    """A line is held back until the next shows whether it is words, or the number or name of the next cue."""
    cue, held = None, None
    is_comment, starts_block, held_starts_block = False, True, False

    def release() -> Iterator[_Cue | Line]:
        nonlocal cue
        if held is None:
            return
        is_number = held_starts_block and held[1].isdecimal() and (cue is None or cue.lines)
        if cue is not None and not is_number and "-->" not in held[1]:
            cue.lines.append(held)
            return
        if cue is not None:
            yield cue
        cue = None
        problem = 'this belongs to no cue. A cue starts with its times, as in "00:00:01,000 --> 00:00:02,500".'
        yield Line(*held, problem=problem, source=source)

    for number, raw in enumerate(lines, 1):
        line = without_direction_marks(raw).strip()
        if timing := _TIMING.match(line):
            # A cue's name has a gap above it and none below. A number needs only one of the two.
            signs = held_starts_block + (not starts_block)
            if held is not None and signs < 2 - held[1].isdecimal():
                yield from release()
            if cue is not None:
                yield cue
            cue, held, is_comment = _Cue(number, timing[1]), None, False
        elif line:
            is_comment = line.split(maxsplit=1)[0] in _COMMENTS if starts_block else is_comment
            yield from release()
            held, held_starts_block = None if is_comment else (number, line), starts_block
        starts_block = not line
    yield from release()
    if cue is not None:
        yield cue


def _speeches(cue: _Cue) -> list[tuple[int, Json, list[str]]]:
    """A voice tag, a name with a colon or a dash starts another."""
    speeches: list[tuple[int, Json, list[str]]] = []
    for number, line in cue.lines:
        before, *voiced = _VOICE.split(line)
        text = _plain(before)
        dash = _NEW_SPEAKER.match(text)
        text = text[dash.end() :].lstrip() if dash else text
        said = None if speeches and speeches[-1][1] and not dash and text[:1].islower() else speaker_in(text)
        if said and not said.is_doubtful:
            speeches.append((number, said.fields, [said.text]))
        elif dash or not speeches:
            speeches.append((number, {}, [text]))
        else:
            speeches[-1][2].append(text)
        for name, words in zip(voiced[::2], voiced[1::2], strict=True):
            speeches.append((number, {"speaker": _plain(name)}, [_plain(words)]))
    return speeches


def _plain(text: str) -> str:
    return without_direction_marks(unescaped(_TAG.sub("", text))).strip()
