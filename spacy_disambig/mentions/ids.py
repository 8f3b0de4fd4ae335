"""Make one word of an entity's id: as it is written, or with spaces or nothing for its hyphens, as in "sku 0042"."""

import re
from collections.abc import Iterator

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Lexeme, Word, name_key
from spacy_disambig.world.vocabulary import Vocabulary

# What stands between spaces, without its opening brackets; unless it is a plain word, as "then," and "it's" are.
_CHUNK = re.compile(r"""(?<!\S)(?![a-zA-Z]+(?:['’][a-z]{1,2})?[,.?!]?(?!\S))[(\["'“‘`<{]*(\S+)""")
_AFTER_CODE = re.compile(r"""(?:['’]s|[)\]"'”’`>}.,;:!?])$""")
_MOST_PARTS = 4
_LETTERS_AND_NUMBER = re.compile(r"([^\W\d]{2,})([0-9]+)")


def _as_id(code: str, start: int, end: int, possessive: bool) -> Word:
    return Word(code, start, end, Lexeme(code, code, code, Role.CODE), possessive)


def _find_ids(text: str, vocabulary: Vocabulary) -> Iterator[tuple[int, int]]:
    whole = text.strip()
    if whole in vocabulary.codes:
        yield text.index(whole), text.index(whole) + len(whole)
        return
    for chunk in _CHUNK.finditer(text):
        code = chunk[1]
        for _ in range(4):  # shed closing punctuation, which may also be part of an id: "round(numeric)"
            if code in vocabulary.codes or (code[-1:].isalnum() and "'" not in code and "’" not in code):
                break
            code = _AFTER_CODE.sub("", code)
        # A bare number is an id only on its own: "wait 5 minutes" names nothing.
        if code in vocabulary.codes and any(char.isalpha() for char in code):
            yield chunk.start(1), chunk.start(1) + len(code)


def mark_ids(words: list[Word], text: str, vocabulary: Vocabulary) -> list[Word]:
    marked: list[Word] = []
    i = 0
    for start, end in _find_ids(text, vocabulary):
        while i < len(words) and words[i].end <= start:
            marked.append(words[i])
            i += 1
        first = i
        while i < len(words) and words[i].start < end:
            i += 1
        code, covered = text[start:end], words[first:i]
        if code.replace("-", "").replace("'", "").isalpha() and name_key(covered) in vocabulary.names:
            marked += covered  # "t-shirt" is a word as well as an id, and may be shared
        else:
            marked.append(_as_id(code, start, end, bool(covered) and covered[-1].possessive))
    return marked + words[i:] if i else words


def join_ids(words: list[Word], vocabulary: Vocabulary) -> list[Word]:
    """An id that begins with an everyday word is left alone: "key 2" need not be `key_2`."""
    words = words[:]
    for i in reversed([i for i, word in enumerate(words) if not (word.lex.tags or word.lex.role or word.joined)]):
        if words[i].key in vocabulary.words:
            continue  # the world calls things by it, as by "Hal" for `hal_2`
        for end in range(min(i + _MOST_PARTS, len(words)), i, -1):
            if (end == len(words) or not words[end].joined) and (code := _id_in(words[i:end], vocabulary)):
                words[i:end] = [_as_id(code, words[i].start, words[end - 1].end, words[end - 1].possessive)]
                break
    return words


def _id_in(words: list[Word], vocabulary: Vocabulary) -> str | None:
    parts = [word.text for word in words]
    if len(parts) == 1:
        parts = list(found.groups()) if (found := _LETTERS_AND_NUMBER.fullmatch(parts[0])) else []
    elif all(word.joined for word in words[1:]):
        return None  # the scan reads it, in any case
    if not (text := "".join(parts)).isalnum() or text.isalpha():
        return None
    spellings = (case(joiner.join(parts)) for joiner in "-_" for case in (str.upper, str.lower))
    return next((spelling for spelling in spellings if spelling in vocabulary.codes), None)
