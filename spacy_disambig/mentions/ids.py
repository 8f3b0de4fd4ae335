"""Read an id that is typed with spaces for its hyphens, or with nothing: "sku 0042" and "sku0042", for `SKU-0042`."""

import re

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Lexeme, Word
from spacy_disambig.world.vocabulary import Vocabulary

_MOST_PARTS = 4
_LETTERS_AND_NUMBER = re.compile(r"([^\W\d]{2,})([0-9]+)")


def join_ids(words: list[Word], vocabulary: Vocabulary) -> list[Word]:
    """An id that begins with an everyday word is left alone: "key 2" need not be `key_2`."""
    words = words[:]
    for i in reversed([i for i, word in enumerate(words) if not (word.lex.tags or word.lex.role or word.joined)]):
        if words[i].key in vocabulary.words:
            continue  # the world calls things by it, as by "Hal" for `hal_2`
        for end in range(min(i + _MOST_PARTS, len(words)), i, -1):
            if (end == len(words) or not words[end].joined) and (code := _id_in(words[i:end], vocabulary)):
                said = Word(code, words[i].start, words[end - 1].end, Lexeme(code, code, code, Role.CODE))
                words[i:end] = [said]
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
