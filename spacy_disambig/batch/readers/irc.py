"""IRC logs, as irssi, WeeChat, HexChat, mIRC and ZNC write them: "[10:00] <Ann> hello"."""

import re
from collections.abc import Iterable

from spacy_disambig.batch.readers.layout import EXPORTS, Lines, line_of
from spacy_disambig.batch.readers.speakers import speaker_in
from spacy_disambig.batch.readers.stamps import DATED_CLOCK
from spacy_disambig.types import Json

_STAMP = re.compile(
    rf"[\[(]?((?:[^\W\d]{{2,9}}\.? {{1,2}}){{0,2}}(?:\d\d? )?{DATED_CLOCK}(?:Z|[-+]\d\d:?\d\d)?)[\])]?\s"
)
_NICK = re.compile(r"<[ @+%~&]?([^\s<>]{1,40})>(?:\s|$)")
_COLUMN = re.compile(r"[@+%~&]?([^\s<>]{1,40})\t")  # WeeChat
_ACTION = re.compile(r"\*\s{1,4}(?=([^\s<>]{1,40})\s)")
_SERVICE = re.compile(EXPORTS["irc"]["service"])
_FORMATTING = re.compile(r"\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x11\x16\x1d\x1e\x1f]")


def is_irc(lines: list[str]) -> bool:
    ours = theirs = 0
    for line in lines:
        time, rest = _split(line)
        if _NICK.match(rest) or (time and (_SERVICE.match(rest) or (f"{time}\t" in line and _COLUMN.match(rest)))):
            ours += 1
        elif not _SERVICE.match(rest) and speaker_in(line):
            theirs += 1
    return ours > theirs


def read_irc(lines: Iterable[str], source: str) -> Lines:
    """An action, "* Ann takes the key", is Ann's turn, with her name in it."""
    for number, raw in enumerate(lines, 1):
        time, rest = _split(raw)
        if not rest:
            continue
        if _SERVICE.match(rest):
            yield None
            continue
        nick = _NICK.match(rest) or _ACTION.match(rest) or (_COLUMN.match(rest) if time else None)
        fields: Json = {"speaker": nick[1]} if nick else {}
        fields |= {"time": time} if time else {}
        text = rest[nick.end() :].strip() if nick else rest
        if nick is None and (said := speaker_in(rest)):
            fields, text = said.fields | fields, said.text
        yield line_of(number, {"dialogue": source, **fields, "text": text}, source) if text else None


def _split(raw: str) -> tuple[str, str]:
    line = _FORMATTING.sub("", raw).strip()
    stamp = _STAMP.match(line)
    return (stamp[1], line[stamp.end() :].lstrip()) if stamp else ("", line)
