"""A channel as DiscordChatExporter writes it in plain text: a line "[date] Ann", and then her words."""

import re
from collections.abc import Iterable

from spacy_disambig.batch.log import Line
from spacy_disambig.batch.readers.layout import EXPORTS, Lines, line_of
from spacy_disambig.types import Json

_DISCORD = EXPORTS["discord"]
_HEADER = re.compile(r"\[([^\[\]]{4,40}\d[:.]\d\d[^\[\]]{0,20})\] (\S.{0,99})")
_RULE = "=" * 62
_SERVICE = re.compile(_DISCORD["service"])


def is_discord(lines: list[str]) -> bool:
    return len(lines) > 1 and lines[0].strip() == _RULE and lines[1].startswith(_DISCORD["first_line"])


def heads_table(headings: list[str]) -> bool:
    """Whether these are the headings of the exporter's CSV, which also holds one channel."""
    return {heading.lower() for heading in _DISCORD["headings"]} <= {heading.lower() for heading in headings}


def is_said(text: str) -> bool:
    """Only its JSON tells a service line by more than the words."""
    return bool(text) and not _SERVICE.fullmatch(text)


def read_discord(lines: Iterable[str], source: str) -> Lines:
    start, fields, speech = 0, Json(), list[str]()
    part, is_speech, follows_gap, follows_rule = 0, False, True, False
    for number, raw in enumerate(lines, 1):
        line = raw.rstrip()
        if header := _HEADER.fullmatch(line) if follows_gap else None:
            if start:
                yield _finished(start, fields, speech, source)
            dialogue = source if part <= 1 else f"{source}#{part}"
            fields = {"dialogue": dialogue, "speaker": header[2].removesuffix(_DISCORD["pinned"]), "time": header[1]}
            start, speech, is_speech = number, [], True
        elif line == _RULE or line in _DISCORD["sections"]:
            is_speech = False
        elif follows_rule and line.startswith(_DISCORD["first_line"]):  # several channels may be joined in a file
            part += 1
        elif is_speech:
            speech.append(line)
        elif line and not (start or part):
            yield Line(number, line, problem='expected a line such as "[1/2/2024 10:00] Ann".', source=source)
        follows_gap, follows_rule = not line or line == _RULE, line == _RULE
    if start:
        yield _finished(start, fields, speech, source)


def _finished(number: int, fields: Json, speech: list[str], source: str) -> Line | None:
    text = "\n".join(speech).strip()
    return line_of(number, fields | {"text": text}, source) if is_said(text) else None
