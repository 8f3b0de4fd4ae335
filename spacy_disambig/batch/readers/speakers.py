"""Tell the speaker at the start of a line, "Old Bob (whispering): ...", from a sentence that has a colon."""

import re
from typing import NamedTuple

from spacy_disambig.batch.readers.layout import EXPORTS
from spacy_disambig.batch.readers.stamps import DATED_CLOCK, MINUTE, SECOND, without_direction_marks
from spacy_disambig.types import Json

_HEAD = 240  # characters in which the colon must come
_MOST_WORDS, _MOST_WORDS_IN_TITLE = 5, 9
_STAMP = re.compile(
    rf"\[(?P<a>{SECOND}|{MINUTE})\]\s|(?P<b>{MINUTE})\s[-–]\s|[\[(]?(?P<c>{DATED_CLOCK})[\])]?\s{{1,20}}(?:-\s)?"
)
_LABEL = re.compile(r"((?:\([^()]*\)|(?<=\d):(?=\d)|[^:：(])+)[:：](?:\*\*)?(?!//|(?<=\d:)\d|(?<=\s:)-?[()DPp/](?!\w))")
_NOTE = re.compile(rf"(?<!\d)[\[(]?(?P<time>{DATED_CLOCK})[\])]?$|\((?P<aside>[^()]{{1,60}})\)$")
_NICK = re.compile(r"<[ @+%~&]?([^\s<>/]{1,40})>\s")
_NO_NAME = re.compile(r"""^["“'‘«{<]|^[-*+>•#|]+\s|[!?;=。，]\s|[!?;。，]$|[{}]""")
_SENTENCE_WORDS = frozenset(EXPORTS["transcript"]["sentence_words"].split())


class Speech(NamedTuple):
    fields: Json  # the speaker, and any time and aside
    text: str
    is_doubtful: bool = False  # "The old man" and "One more thing" look alike


def stamp_in(line: str) -> tuple[str, str] | None:
    """The time that starts a line, and the rest of it."""
    stamp = _STAMP.match(line)
    return stamp and (stamp["a"] or stamp["b"] or stamp["c"], line[stamp.end() :].lstrip())


def speaker_in(line: str) -> Speech | None:
    time, rest = stamp_in(without_direction_marks(line)) or ("", line)
    if nick := _NICK.match(rest):
        return Speech({"speaker": nick[1]} | ({"time": time} if time else {}), rest[nick.end() :].strip())
    label = _LABEL.match(rest[:_HEAD])
    if label is None:
        return None
    name, text = without_direction_marks(label[1]).strip().removesuffix("**"), rest[label.end() :].strip()
    notes = {"time": time}
    if note := _NOTE.search(name):
        name, notes = name[: note.start()].rstrip(), {"time": time or note["time"], "aside": note["aside"]}
    if _NO_NAME.search(name) or name.count("[") != name.count("]") or name.count('"') % 2:
        return None
    name = name.strip("*").removeprefix("~").strip()
    words = name.split()
    is_phrase = len(words) > 2 and words[-1].islower()
    is_title = len(words) <= _MOST_WORDS_IN_TITLE and name[:1].isupper() and words[-1][0].isupper()
    if not (0 < len(words) <= _MOST_WORDS or is_title) or not any(c.isalnum() or c > "\u2100" for c in name):
        return None
    if (is_phrase or len(words) > _MOST_WORDS) and not time and _is_sentence(words, text):
        return None
    return Speech({"speaker": name} | {key: note for key, note in notes.items() if note}, text, is_phrase and not time)


def _is_sentence(words: list[str], text: str) -> bool:
    """ "He told me this: run", or "Bring three things:" above a list."""
    return not text or any(word.lower().replace("’", "'").strip(",.") in _SENTENCE_WORDS for word in words)
