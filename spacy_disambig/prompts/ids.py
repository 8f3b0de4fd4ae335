"""Find what may be an id in running text: "npc_17" may be, but not "saves/npc_17.json", "guard" or "85"."""

import re
from collections.abc import Callable
from uuid import UUID

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import lexeme

Id = str | int | UUID

UUID_SHAPE = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
# Chinese and Japanese put no space between words, so their letters can't be taken to continue one.
WORD = r"(?:[^\W\u2e80-\u9fff]|[\u0300-\u036f])+"

_ANY_UUID = re.compile(rf"{UUID_SHAPE.pattern}|[0-9a-f]{{32}}", re.IGNORECASE)
_CHUNK = re.compile(rf"""{WORD}://[^\s"'<>]+|[/\\]?{WORD}(?:[-./\\:#@+]{WORD})*[/\\]?""")
_NUMBER = re.compile(r"[\d\W]+")
_LONGEST_ABBREVIATION = 3


def spellings(candidate: Id) -> list[Id]:
    """The forms in which a source may hold this id. All ways to write one UUID give the same first few."""
    if isinstance(candidate, int):
        return [candidate, str(candidate)]
    if isinstance(candidate, str) and not _ANY_UUID.fullmatch(candidate):
        return [candidate]
    uuid = UUID(str(candidate))
    return list(dict.fromkeys((str(uuid), str(uuid).upper(), uuid.hex, uuid.hex.upper(), uuid, str(candidate))))


def replace_chunks(text: str, replace: Callable[[str], str | None]) -> str:
    """Pass each whole word, id or path to `replace`, which returns None to leave it."""

    def replace_chunk(match: re.Match[str]) -> str:
        chunk = match[0]
        new = replace(chunk)
        if new is None and ":" in chunk and "/" not in chunk:  # "Friends:npc_17"
            new = ":".join(part if (name := replace(part)) is None else name for part in chunk.split(":"))
        if new is None:
            return chunk
        opens_template_tag = text[match.start() - 1 : match.start()] == "{" and new[:1] in ("%", "#")
        return f" {new}" if opens_template_tag else new

    return _CHUNK.sub(replace_chunk, text)


def is_ordinary(chunk: str, language: Language) -> bool:
    """A number or an everyday word, which is never taken for an id in running text."""
    if "_" in chunk or _ANY_UUID.fullmatch(chunk):
        return False
    word = lexeme(chunk, language)
    is_plain = word.number is not None or not any(map(str.isdigit, chunk))
    return bool(_NUMBER.fullmatch(chunk) or (is_plain and (word.tags or word.role)))


def stands_for(chunk: str, name: str, language: Language) -> bool:
    """An id of letters alone may yet be a rare word. "alice" stands for Alice Smith, but "mage" not for Merlin."""
    if not chunk.isalpha():
        return True
    words = re.findall(WORD, name)
    if chunk in words:  # it reads as a name already, and "Alice Smith" must not become "Alice Smith Smith"
        return False
    return chunk.title() in words or not (lexeme(chunk, language).real or len(chunk) <= _LONGEST_ABBREVIATION)
