"""Find what each place in a SQL statement calls for, and which query it belongs to.

This is no parser: it follows clause keywords and brackets, so that it copes with every dialect, and with SQL that
trails off into plain words.
"""

from dataclasses import dataclass, field, replace
from itertools import dropwhile, takewhile
from typing import Literal

from spacy_disambig.lang.flags import Role
from spacy_disambig.sql import keywords
from spacy_disambig.sql.tokens import Tokens

# "own column" is one of the table that is being changed, which SQL wants unqualified. "other" is no catalog name.
Expected = Literal["", "table", "column", "own column", "shared column", "new", "other"]


@dataclass(eq=False, slots=True)
class Block:
    """One query. It sees its own tables first, and then those of the queries around it."""

    parent: "Block | None" = None
    is_combined: bool = False  # it follows UNION, so its ORDER BY names the result's columns and not a table's


@dataclass(frozen=True, slots=True)
class Place:
    block: Block
    clause: str = ""
    expects: Expected = ""
    chain: int = 0  # a comma in FROM starts a new chain of joins
    manner: tuple[str, ...] = ()  # of the join that brings in a table: "natural", "right"
    is_in_call: bool = False
    is_nested: bool = False  # in brackets, within its clause


@dataclass(slots=True)
class Layout:
    is_sql: bool
    places: list[Place] = field(default_factory=list)  # of each token
    closing: dict[int, int] = field(default_factory=dict)  # from each "(" to its ")", or to the end


def lay_out(tokens: Tokens) -> Layout:
    layout = Layout(is_sql(tokens))
    walker = _Walker(tokens)
    opened: list[int] = []
    plain = Place(Block())
    for i, token in enumerate(tokens):
        if token.word == "(":
            opened.append(i)
        elif token.word == ")" and opened:
            layout.closing[opened.pop()] = i
        if token.word == ";":
            plain = Place(Block())
        layout.places.append(walker.step(i) if layout.is_sql else plain)
    layout.closing |= dict.fromkeys(opened, len(tokens) - 1)
    return layout


def is_sql(tokens: Tokens) -> bool:
    words = list(dropwhile(keywords.PRELUDE.__contains__, (token.word for token in tokens)))
    if words and words[0] in keywords.DEFINING:
        return any(word in keywords.DEFINED for word in words[1:4]) and not any(
            t.lex.role == Role.DEFINITE for t in tokens
        )
    if words[:1] == ["replace"]:  # "replace Orders and copy it into Archive"
        return words[1:2] == ["into"]
    return bool(words) and words[0] in keywords.OPENINGS and keywords.OPENINGS[words[0]] in words


def is_terse_sql(tokens: Tokens) -> bool:
    """A write with no FROM or INTO. It may be plain words too, so it is read as those are."""
    words = [token.word for token in tokens]
    is_opened = bool(words) and keywords.TERSE_OPENINGS.get(words[0]) in words
    return is_opened and not any(token.lex.role == Role.DEFINITE for token in tokens)


class _Walker:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.place = Place(Block())
        self.around: list[Place] = []
        self.verb = ""
        self.has_join = any(token.word == "join" for token in tokens)
        self.target: Place | None = None  # of the table that an INSERT fills
        self.next: Expected = ""  # what the last keyword calls for

    def step(self, i: int) -> Place:
        word, place = self.tokens[i].word, self.place
        if word in keywords.SKIPPED:
            return place
        expects, self.next = self.next or self.usual(i), ""
        if word == "(":
            self.open(i, expects)
        elif word == ")":
            self.place = self.around.pop() if self.around else place
        elif word == ";":
            self.place, self.around, self.verb, self.target = Place(Block()), [], "", None
        elif word == ",":
            self.read_comma()
        elif not place.is_in_call and self.tokens.at(i - 1).word != "as":
            self.read_keyword(i, word)
        return replace(place, expects=expects)

    def usual(self, i: int) -> Expected:
        word, before, after = self.tokens[i].word, self.tokens.at(i - 1), self.tokens.at(i + 1)
        is_typed_literal = after.kind == "literal" and after.text[0] == "'"  # date '2024-01-01'
        is_unit = before.kind == "literal" and self.tokens.at(i - 2).word == "interval"
        call = self.tokens.at(i - 2).word if before.word == "(" else ""
        is_field = call == "extract" or (call in keywords.TAKING_UNITS and word in keywords.UNITS)
        is_row_limit = word == "top" and before.word in ("select", "distinct") and after.text.isdigit()
        is_keyword = not keywords.SET_PHRASES.isdisjoint([(before.word, word), (word, after.word)])
        is_parameter = (after.word, self.tokens.at(i + 2).word) == ("=", ">")  # fine(days => 3)
        if is_typed_literal or is_unit or is_field or is_row_limit or is_keyword or is_parameter:
            return "other"
        return "other" if before.word in ("collate", "over", "tablesample") else self.place.expects or "column"

    def read_comma(self) -> None:
        clause = "" if self.place.is_nested else self.place.clause
        if clause in ("from", "on"):
            self.place, self.next = replace(self.place, clause="from", chain=self.place.chain + 1, manner=()), "table"
        elif clause == "target" and self.verb in ("drop", "truncate", "update"):
            self.next = "table"
        elif clause == "set":
            self.next = "own column"

    def read_keyword(self, i: int, word: str) -> None:
        before = self.tokens.at(i - 1).word
        is_verb = word in (*keywords.OPENINGS, *keywords.DEFINING)
        if is_verb and self.verb in ("", "with") and not self.around:
            self.verb = "insert" if word == "replace" else word
        if self.verb == "insert" and not self.around:
            word = self.follow_insert(word, before)
        if word == "from" and before == "distinct":
            return
        if word == "select" and self.place.clause not in ("", "with"):  # after UNION, or INSERT INTO
            self.place = Place(Block(self.place.block.parent, before in keywords.COMBINING))
        if word in keywords.CLAUSES:
            is_of_result = word == "order" and self.place.block.is_combined
            self.place = replace(self.place, clause=word, expects="other" if is_of_result else "", is_nested=False)
        if word == "join":
            manner = tuple(
                takewhile(keywords.JOIN_MANNERS.__contains__, (self.tokens.at(i - n).word for n in (1, 2, 3)))
            )
            self.place = replace(self.place, clause="from", manner=manner)
        self.next = self.called_for(word, before, self.tokens.at(i + 1).word)
        if self.next in ("table", "new") and self.place.clause in ("", "with"):
            self.place = replace(self.place, clause="target", expects="own column" if self.verb == "alter" else "")
        elif word == "using" and self.next == "table":
            self.place = replace(self.place, clause="from")

    def follow_insert(self, word: str, before: str) -> str:
        """What comes after its query is about its own table again. Returns the keyword that this word amounts to."""
        if word == "into":
            self.target = self.place
        elif self.target and (word == "returning" or (before == "on" and word in ("conflict", "duplicate"))):
            self.place = self.target
        return "set" if (before, word) == ("key", "update") else word

    def called_for(self, word: str, before: str, after: str) -> Expected:
        if self.verb in keywords.DEFINING and word in (
            keywords.DEFINED if self.verb == "create" else keywords.UNLISTED
        ):
            return "new"
        if self.verb == "select" and word == "into":
            return "new"
        if self.verb == "merge" and word == "insert" and after == "(":
            return "own column"
        if self.verb == "alter" and word in ("add", "to", "type", "constraint"):
            return "other"
        if word == "using":
            return "shared column" if after == "(" else "table"
        if word == "update" and before in ("do", "for", "then"):
            return ""
        if word in keywords.BEFORE_TABLE or (word == "view" and self.verb in keywords.DEFINING):
            return "table"
        if word == "on" and self.verb == "create" and before and not self.has_query:
            return "table"
        return "own column" if word in ("set", "conflict") else ""

    @property
    def has_query(self) -> bool:
        return self.place.clause != "on" or bool(self.place.manner) or self.has_join

    def open(self, i: int, expects: Expected) -> None:
        place, before = self.place, self.tokens.at(i - 1)
        self.around.append(place)
        is_named = before.kind == "name" and before.word not in keywords.RESERVED
        if self.tokens.at(i + 1).word in ("select", "with", "values"):
            # A query in FROM or WITH can't see the tables beside it.
            is_apart = place.clause in ("with", "target") or (expects == "table" and before.word != "lateral")
            self.place = Place(Block(place.block.parent if is_apart else place.block))
        elif expects == "table":
            self.next = "table"
        elif expects in ("own column", "shared column"):
            self.place = replace(place, expects=expects, is_nested=True)
        elif is_named and self.verb in ("insert", "create") and place.clause in ("target", "on") and not place.manner:
            is_definition = self.verb == "create" and place.clause == "target"
            is_list = place.clause == "target" or not self.has_query
            listed: Expected = "other" if is_definition else "own column" if is_list else ""
            self.place = replace(place, expects=listed, is_nested=True)
        else:
            is_call = is_named or place.is_in_call or before.word in ("cast", "over", "filter")
            self.place = replace(place, is_in_call=is_call, is_nested=True)
