"""Cut SQL into tokens as its database would, in one pass."""

import re
from typing import Literal, NamedTuple

from spacy_disambig.sql.dialects import Dialect

Kind = Literal["word", "quoted", "string", "value", "operator", "mark", "error", "end"]

_LETTER = r"A-Za-z_\x80-\U0010ffff"
_TOKEN = re.compile(
    rf"""
      (?P<gap>[ \t\n\r\f\ufeff]+)
    | (?P<string>[nNxXbB]?'[^']*(?:''[^']*)*')
    | (?P<value>(?:0[xX][0-9a-fA-F]+ | (?:[0-9]+(?:\.[0-9]*)? | \.[0-9]+)(?:[eE][-+]?[0-9]+)?)
        | %\(\w{{1,64}}\)s | %s\b | \{{\w{{1,64}}\}} | \$\w+ | (?<![\w:)\]]):[^\W\d]\w* )
    | (?P<word>[{_LETTER}][{_LETTER}0-9$]*)
    | (?P<quoted>"[^"]*(?:""[^"]*)*")
    | (?P<mark>:: | := | => | [(),;.:\[\]])
    | (?P<operator>[-+*/<>=~!@\#%^&|?])
    """,
    re.VERBOSE,
)
_ESCAPED_STRING = re.compile(r"[eE]'[^'\\]*(?:(?:\\.|'')[^'\\]*)*'", re.DOTALL)
_DOLLAR_TAG = re.compile(rf"\$(?:[{_LETTER}][{_LETTER}0-9]*)?\$")
_OTHER_QUOTES = re.compile(r"`[^`]*(?:``[^`]*)*`|\[[^\]]*(?:\]\][^\]]*)*\]")
_PARAMETER = re.compile(r"\?[0-9]*|@@?\w+")
_COMMENT_MARK = re.compile(r"/\*|\*/")
_LINE_END, _LINE_FEED = re.compile(r"[\n\r]|\Z"), re.compile(r"\n|\Z")
_CURLY_OR_WIDE = re.compile(r"[‘’“”\s]")  # pasted from a page: the database would take them for letters


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int
    end: int
    word: str = ""  # what the grammar reads: a mark, or an unquoted word in lower case
    name: str = ""  # without its quotes
    key: str = ""  # see `Dialect.key`


def read_sql(text: str, dialect: Dialect) -> list[Token]:
    """All that follows something unreadable, such as a quote that never ends, is one token of the kind `error`."""
    tokens: list[Token] = []
    position = 0
    while position < len(text):
        kind, end = _match(text, position, dialect)
        if kind != "gap":
            tokens.append(_make_token(kind, text[position:end], position, dialect))  # type: ignore[arg-type]
        position = end
    return [*tokens, Token("end", "", len(text), len(text))]


def _match(text: str, start: int, dialect: Dialect) -> tuple[str, int]:
    char, opening, error = text[start], text[start : start + 2], ("error", len(text))
    if opening == "--" and (line := (_LINE_FEED if dialect.is_sqlite else _LINE_END).search(text, start)):
        return "gap", line.end()
    if opening == "/*":
        end = end_of_comment(text, start, nests=not dialect.is_sqlite)
        return error if end is None else ("gap", end)
    if opening in ("e'", "E'") and not dialect.is_sqlite:
        return ("string", found.end()) if (found := _ESCAPED_STRING.match(text, start)) else error
    if char == "$" and not dialect.is_sqlite and (tag := _DOLLAR_TAG.match(text, start)):
        end = text.find(tag[0], tag.end())
        return error if end < 0 else ("string", end + len(tag[0]))
    if opening in ("u&", "U&"):  # a name or a string with escapes of its own
        return error
    if not dialect.is_postgresql:
        is_subscript = not dialect.is_sqlite and start > 0 and (text[start - 1].isalnum() or text[start - 1] in '_)]"')
        if char == "`" or (char == "[" and not is_subscript):
            return ("quoted", found.end()) if (found := _OTHER_QUOTES.match(text, start)) else error
        if found := _PARAMETER.match(text, start):
            return "value", found.end()
    if not (found := _TOKEN.match(text, start)):
        return error
    kind, end = found.lastgroup or "", found.end()
    is_unsure = (
        (kind == "string" and not dialect.name and "\\'" in found[0])  # MySQL's 'it\'s', or the end of 'C:\'?
        or (kind == "value" and (text[end : end + 1].isalnum() or text[end : end + 1] == "_"))
        or (kind == "word" and not found[0].isascii() and _CURLY_OR_WIDE.search(found[0]))
    )
    return error if is_unsure else (kind, end)


def end_of_comment(text: str, start: int, nests: bool) -> int | None:
    if not nests:
        end = text.find("*/", start + 2)
        return len(text) if end < 0 else end + 2
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return None


def _make_token(kind: Kind, text: str, start: int, dialect: Dialect) -> Token:
    end = start + len(text)
    if kind == "word":
        word = text.lower() if text.isascii() else text
        return Token(kind, text, start, end, word, text, dialect.key(text, is_quoted=False))
    if kind == "quoted":
        name = text[1:-1].replace(text[-1] * 2, text[-1])
        return Token(kind if name else "error", text, start, end, "", name, dialect.key(name))
    return Token(kind, text, start, end, text if kind in ("mark", "operator") else "")
