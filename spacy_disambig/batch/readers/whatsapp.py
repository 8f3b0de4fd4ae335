"""WhatsApp's "Export chat", from Android ("1/2/24, 10:00 - Ann: hi") or iOS ("[1/2/24, 10:00:11] Ann: hi")."""

import re
import warnings
from collections.abc import Iterable

from spacy_disambig.batch.log import Line
from spacy_disambig.batch.readers.layout import EXPORTS, Lines, line_of
from spacy_disambig.batch.readers.speakers import speaker_in
from spacy_disambig.batch.readers.stamps import MINUTE, SECOND, without_direction_marks
from spacy_disambig.batch.readers.transcript import is_divider
from spacy_disambig.types import Json

_STAMP = re.compile(rf"\[(?P<ios>{SECOND})\]\s|(?P<android>{MINUTE})\s[-–]\s")
_SPEAKER = re.compile(r"~?\s?(.{1,100}?)(?::\s|:$|：)")
_COLON = re.compile(r":\s")
_ATTACHMENT = re.compile(r"<[^<>]{4,80}>|\S[^:]{0,120}\.\w{3,4} \([^\d()]{4,40}\)")
_MOST_TITLE_LINES = 6
_FENCE = "```"
_QUOTES = '"“”„«»'
_MARK = "\u200e"  # iOS starts its own words with this, in every language
_DELETED, _EDITED = frozenset(EXPORTS["whatsapp"]["deleted"]), EXPORTS["whatsapp"]["edited"]


def is_whatsapp(lines: list[str]) -> bool:
    """A transcript may have dates too. An export has one on each message, and always in one style."""
    plain = [without_direction_marks(line).strip() for line in lines]
    stamps = [stamp for line in plain if (stamp := _STAMP.match(line))]
    if not any(map(_STAMP.match, plain[:_MOST_TITLE_LINES])) or len({stamp.lastgroup for stamp in stamps}) > 1:
        return False
    has_speaker = [bool(_SPEAKER.match(stamp.string, stamp.end())) for stamp in stamps]
    # A whole export starts with a notice. A piece of one must have no sign of a transcript.
    if any(_MARK in line for line in lines) or (stamps[0]["android"] and not has_speaker[0]):
        return any(has_speaker)
    others = (line for line in plain if not _STAMP.match(line))
    return any(has_speaker) and not any(is_divider(line) or speaker_in(line) for line in others)


def read_whatsapp(lines: Iterable[str], source: str, is_guessed: bool = False) -> Lines:
    """A message lasts until the next date, blank lines and all."""
    start, fields, speech = 0, Json(), list[str]()
    for number, raw in enumerate(lines, 1):
        line = without_direction_marks(raw).strip()
        if stamp := _STAMP.match(line):
            if start:
                yield _finished(start, fields, speech, source)
            start, (fields, speech) = number, _begin(stamp, raw)
        elif start and line != _FENCE:
            speech.append(_without_tail(raw))
            if is_guessed and fields and (said := speaker_in(line)) and said.text:
                is_guessed = False
                problem = f'"{said.fields["speaker"]}:" has no date, so it goes on with the WhatsApp message above'
                warnings.warn(f"{source}:{number}: {problem}. If not, pass --log-format transcript.", stacklevel=1)
        elif line and not is_divider(line):  # a title, or the end of a message whose start was cut off
            yield _finished(number, {"dialogue": source}, [line], source)
    if start:
        yield _finished(start, fields, speech, source)


def _begin(stamp: re.Match[str], raw: str) -> tuple[Json, list[str]]:
    """A service line has no fields."""
    rest, is_ios = stamp.string[stamp.end() :], stamp.lastgroup == "ios"
    time = {"time": stamp["ios"] or stamp["android"]}
    speaker = _SPEAKER.match(rest)
    if speaker is None or sum(map(speaker[1].count, _QUOTES)) % 2:  # Ann named the group "Friday: dice"
        return (time, [rest]) if is_ios and _MARK not in raw else ({}, [])
    after = (_COLON.split(raw, maxsplit=1)[1:] or [""])[0]
    if is_ios and after.startswith(_MARK) and not after.startswith(f"{_MARK}@"):
        return {}, []
    text = rest[speaker.end() :].strip()
    if is_ios and raw.startswith(_MARK) and _MARK in after:  # a caption, and then a word for the picture
        text = without_direction_marks(after.partition(_MARK)[0]).strip()
    elif after:
        text = _without_tail(after).strip()
    is_placeholder = text.removesuffix(".") in _DELETED or _ATTACHMENT.fullmatch(text)
    return {"speaker": speaker[1].strip()} | time, [] if is_placeholder else [text]


def _without_tail(raw: str) -> str:
    """Without the note that it was edited."""
    text, mark, tail = raw.rstrip().rpartition(f"{_MARK}<")
    text = without_direction_marks(text if mark and tail.endswith(">") else raw).rstrip()
    return next((text.removesuffix(note).rstrip() for note in _EDITED if text.endswith(note)), text)


def _finished(number: int, fields: Json, speech: list[str], source: str) -> Line | None:
    text = "\n".join(speech).strip()
    return line_of(number, {"dialogue": source, **fields, "text": text}, source) if fields and text else None
