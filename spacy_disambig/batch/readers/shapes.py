"""The shapes in which tools write a message as JSON. They are listed in exports.toml."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy_disambig.batch.paths import MISSING, describe_keys, look_up
from spacy_disambig.batch.readers.layout import EXPORTS
from spacy_disambig.batch.readers.markup import MARKUP
from spacy_disambig.errors import describe_value
from spacy_disambig.types import Json

_WORDS = EXPORTS["parts"]["words"]
_UNSAID, _WORDLESS = (re.compile(EXPORTS["parts"][key], re.IGNORECASE) for key in ("unsaid", "wordless"))
_DEEPEST = 8
_LONGEST_VALUE = 100  # that a pattern is tried on


class UnreadableContent(Exception):
    """It may hold words, so it must not pass for an empty turn."""


@dataclass(frozen=True, slots=True)
class Shape:
    name: str
    has: Sequence[str]
    has_any: Sequence[str] = ()
    where: Mapping[str, str] = field(default_factory=dict)
    within: str = ""
    unless: str = ""
    text: Sequence[str] = ()
    joiner: str = "\n"
    markup: str = ""
    speaker: Sequence[str] = ()
    user: Sequence[str] = ()
    dialogue: Sequence[str] = ()
    service: Sequence[Mapping[str, str]] = ()
    keeps_empty: bool = False
    time: str = ""

    def fits(self, message: Json, within: str) -> bool:
        return (
            self.within in ("", within)
            and not (self.unless and message.get(self.unless))
            and all(look_up(message, path) is not MISSING for path in self.has)
            and (not self.has_any or any(look_up(message, path) is not MISSING for path in self.has_any))
            and _is_like(message, self.where)
        )

    def is_service(self, message: Json) -> bool:
        return any(_is_like(message, patterns) for patterns in self.service)

    def words(self, message: Json, names: Mapping[Any, str]) -> str:
        """`names` are those of the users who have spoken, by id."""
        text = words_in([look_up(message, path) for path in self.text], self.joiner)
        return MARKUP[self.markup](text, names) if self.markup else text


SHAPES = [Shape(**shape) for shape in EXPORTS["shapes"]]
_MARKS = {shape.has[0].partition(".")[0] for shape in SHAPES}


def shape_of(message: Any, within: str = "") -> Shape | None:
    """`within` is the key of the list that it is in. A turn in our own format has no shape."""
    if not isinstance(message, dict) or _MARKS.isdisjoint(message):
        return None
    if "text" in message and ("speaker" in message or "dialogue" in message):
        return None
    return next((shape for shape in SHAPES if shape.fits(message, within)), None)


def _is_like(message: Json, patterns: Mapping[str, str]) -> bool:
    for path, pattern in patterns.items():
        value = look_up(message, path)
        text = str(value).lower() if isinstance(value, int) else value
        if not (isinstance(text, str) and re.fullmatch(pattern, text[:_LONGEST_VALUE])):
            return False
    return True


def words_in(contents: Sequence[Any], joiner: str = "\n") -> str:
    """Of the first that has any. Content may be a list of parts, of which some are pictures or calls to tools."""
    unread: list[Any] = []
    for content in contents:
        if text := joiner.join(filter(None, _pieces(content, unread, 0))):
            return text
    if unread:
        found = f"a part with {describe_keys(unread[0])}" if isinstance(unread[0], dict) else describe_value(unread[0])
        raise UnreadableContent(f"expected text, found {found}. Name the words with --column text=PATH.")
    return ""


def _pieces(content: Any, unread: list[Any], depth: int) -> list[str]:
    if isinstance(content, str):
        return [content]
    if content is None or content is MISSING:
        return []
    if isinstance(content, list) and depth < _DEEPEST:
        return [piece for part in content for piece in _pieces(part, unread, depth + 1)]
    if isinstance(content, dict) and depth < _DEEPEST:
        kind = content.get("type") or content.get("content_type")
        if content.get("thought") is True or (isinstance(kind, str) and _UNSAID.search(kind)):
            return []
        keys = [key for key in _WORDS if content.get(key) is not None]
        kind = kind if isinstance(kind, str) else " ".join(content)
        is_wordless = not content or _WORDLESS.search(kind) or _UNSAID.search(kind)
        if is_wordless and "text" not in keys and "transcript" not in keys:
            return []
        if keys:
            return next(filter(any, (_pieces(content[key], unread, depth + 1) for key in keys)), [])
    unread.append(content)
    return []
