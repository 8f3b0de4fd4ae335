"""Split labels and replies alike, forgiving what a model changes as it copies: case, accents, spaces and quotes.

The resolver's words won't do: they drop punctuation and make "keys" and "key" one word.
"""

import html
import re
from typing import NamedTuple

from spacy_disambig.lang.spelling import fold
from spacy_disambig.prompts.ids import WORD

Key = tuple[str, ...]

# Under autoescape the model reads "O&#39;Brien", and may answer in kind.
_ESCAPED = r"&(?:amp;)*(?:amp|lt|gt|quot|#34|#39|#x27);"
_TOKEN = re.compile(rf"(?P<escaped>{_ESCAPED})|(?P<word>(?!_){WORD}(?:-{WORD})*(?<!_))|\S")
_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Token(NamedTuple):
    key: str
    start: int
    end: int

    @property
    def is_word(self) -> bool:
        return self.key[0].isalnum()


def tokenise(text: str) -> list[Token]:
    return [Token(_key(match), *match.span()) for match in _TOKEN.finditer(text)]


def _key(match: re.Match[str]) -> str:
    if match["escaped"]:
        return html.unescape(match[0].replace("amp;", ""))
    return fold(match[0]) if match["word"] else match[0].translate(_QUOTES)
