"""Cut a statement into names, literals and marks. `"CRM".[Order Items].total` is one name, of three parts."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from spacy_disambig.lang.words import Lexeme, lexeme
from spacy_disambig.sql.parsing.lexer import end_of_comment
from spacy_disambig.world.catalog import Catalog
from spacy_disambig.world.identifiers import spell

_BARE = r"\w[\w$\u0300-\u036f]*"
_QUOTED = r"""
    "(?:[^"]|""){1,256}" | “[^”]{1,256}” | `(?:[^`]|``){1,256}` | (?<![\w)\]])\[(?:[^\]]|\]\]){1,256}\]
"""
_PART = re.compile(rf"{_QUOTED} | {_BARE} | (?<=\.)\*", re.VERBOSE)
_HYPHENATED = re.compile(r"\w{1,64}(?:-\w{1,64}){1,8}")
_LITERAL = re.compile(
    r"""
      (?<!\w)[eE]'(?:[^'\\]|\\.|'')*'
    | (?<!\w)'(?:[^'\\]|\\[^']|''|\\'(?=\w))*'(?!\w)  # MySQL's 'it\'s', but not the end of 'C:\'
    | (?<!\w)[nNxXbB]?'(?:[^']|'')*' | ‘[^’]{0,256}’ | ""(?!")
    | (?:0[xX][\da-fA-F]+ | \d+(?:\.\d+)?(?:[eE][-+]?\d+)?)(?!\w)
    | ::\s*\w+ | (?<![\w:])[:@$]\w+ | %\(\w+\)s | %s\b | \{\w+\}   # casts and parameters
    | \w{2,10}://\S+ | [\w.+-]{1,64}@\w[\w.-]*
    """,
    re.VERBOSE | re.DOTALL,
)
_FILE = re.compile(r"[\w./\\~-]{1,200}\.(csv|tsv|jsonl?|parquet|avro|xlsx?|xml|txt|sql|pdf|gz|zip)\b", re.IGNORECASE)
_PLAIN_WORD = re.compile(r" ?([^\W\d]+)(?=[,?]| [^\s.]|\.?\Z)")  # no path, file or literal goes on from it
_GAP = re.compile(r"\s+|--[^\n]*")
_DOLLAR_TAG = re.compile(r"(?=(\$\w{0,64}\$))")
_CLITIC = re.compile(r"['’](\w{1,2})\b|(?<=[sS])['’](?![\w'])")
_DOT, _SQL_DOT = re.compile(r"\."), re.compile(r"\s+\.\s*|\.\.?")  # `crm . orders`, `shop..orders`
_UNCLOSED = re.compile(r"""("(?!")|['`]).*""", re.DOTALL)  # nothing is put inside a quote that never ends
_LONGEST_PATH = 8


class Part(NamedTuple):
    text: str
    is_quoted: bool = False

    @property
    def key(self) -> str:
        """Aliases are compared by this key."""
        return self.text.casefold()


@dataclass(slots=True)
class Token:
    kind: Literal["name", "literal", "mark"]
    text: str
    start: int
    end: int
    lex: Lexeme
    parts: tuple[Part, ...] = ()
    last_part: int = 0  # where in its text that begins
    word: str = ""  # in lower case, if it is one unquoted word or a mark, which is all that can be a keyword
    is_word: bool = False  # and not a mark
    possessive_end: int = 0  # where its "'s" ends, if it has one

    @property
    def is_in_single_quotes(self) -> bool:
        return self.text[0] in "'‘" and len(self.text) > 2


_NO_WORD = Lexeme("", "", "", "")
NOTHING = Token("mark", "", 0, 0, _NO_WORD)


class Tokens(list[Token]):
    def at(self, i: int) -> Token:
        """An empty mark beyond either end."""
        return self[i] if 0 <= i < len(self) else NOTHING

    def is_capital(self, i: int) -> bool:
        """Whether it has a capital that the start of a sentence does not explain."""
        token = self.at(i)
        opens = i == 0 or self.at(i - 1).word in (".", "?", "!", ";")
        return token.is_word and any(map(str.isupper, token.text[opens:][:2]))


def read_tokens(text: str, catalog: Catalog, is_sql: bool = False) -> Tokens:
    tokens = Tokens()
    position, nests = 0, True
    last_tags = {tag[1]: tag.start() for tag in _DOLLAR_TAG.finditer(text)} if "$" in text else {}
    last_closing = text.rfind("*/")
    while position < len(text):
        if plain := _PLAIN_WORD.match(text, position):
            tokens.append(_word(plain[1], plain.start(1), catalog))
            position = plain.end()
            continue
        if gap := _GAP.match(text, position):
            position = gap.end()
            continue
        if text.startswith("/*", position) and position + 2 <= last_closing:
            # One that nests and never ends is read as not nesting, and so are the rest.
            end = end_of_comment(text, position, nests)
            position, nests = (position, False) if end is None else (end, nests)
            continue
        file = _FILE.match(text, position)
        is_file = file is not None and not catalog.named(spell(file[1], catalog.language))
        tag = _DOLLAR_TAG.match(text, position)
        if tag and last_tags[tag[1]] >= tag.end(1):
            end = text.index(tag[1], tag.end(1)) + len(tag[1])
            token = Token("literal", text[position:end], position, end, _NO_WORD)
        elif literal := (file if is_file else _LITERAL.match(text, position)):
            token = Token("literal", literal[0], *literal.span(), _NO_WORD)
        elif name := _read_name(text, position, catalog, _SQL_DOT if is_sql else _DOT):
            token = name
        elif is_sql and (unclosed := _UNCLOSED.match(text, position)):
            token = Token("literal", unclosed[0], *unclosed.span(), _NO_WORD)
        else:
            token = Token("mark", text[position], position, position + 1, _NO_WORD, word=text[position].lower())
        position = token.end
        if token.kind == "name" and (clitic := _CLITIC.match(text, position)):
            position = clitic.end()
            if (clitic[1] or "").lower() in ("", catalog.language.possessive_clitic):
                token.possessive_end = position
            else:
                token.lex = lexeme(text[token.start : position], catalog.language)
        tokens.append(token)
    return tokens


def _read_name(text: str, start: int, catalog: Catalog, dots: re.Pattern[str]) -> Token | None:
    parts: list[Part] = []
    position = end = last = start
    while len(parts) < _LONGEST_PATH and (found := _match_part(text, position, catalog)):
        parts += _unquote(found[0], catalog)
        last, end = found.span()
        if not (dot := dots.match(text, end)):
            break
        position = dot.end()
    if not parts:
        return None
    if len(parts) == 1 and not parts[0].is_quoted:
        return _word(parts[0].text, start, catalog)
    return Token("name", text[start:end], start, end, _NO_WORD, tuple(parts), last - start)


def _word(text: str, start: int, catalog: Catalog) -> Token:
    lex = lexeme(text, catalog.language)
    return Token("name", text, start, start + len(text), lex, (Part(text),), 0, text.lower(), True)


def _match_part(text: str, position: int, catalog: Catalog) -> re.Match[str] | None:
    """A hyphen is a minus sign, unless the catalog has the name."""
    hyphenated = _HYPHENATED.match(text, position)
    if hyphenated and catalog.closed_up(hyphenated[0].casefold()):
        return hyphenated
    return _PART.match(text, position)


def _unquote(written: str, catalog: Catalog) -> list[Part]:
    if written[0] not in '"“`[':
        return [Part(written)]
    return split_quoted(written[1:-1].replace(written[-1] * 2, written[-1]), catalog)


def split_quoted(text: str, catalog: Catalog) -> list[Part]:
    """Some dialects, and most people, put one pair of quotes around a whole path."""
    pieces = text.split(".")
    is_one_name = not all(pieces) or len(pieces) > _LONGEST_PATH or catalog.closed_up(text.casefold())
    return [Part(piece, True) for piece in ([text] if is_one_name else pieces)]
