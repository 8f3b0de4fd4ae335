"""Find what each place in a SQL statement calls for, and which query it belongs to.

This is no parser: it follows clause keywords and brackets, so that it copes with every dialect, and with SQL that
trails off into plain words.
"""

from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Literal

from spacy_disambig.catalog.tokens import Tokens

# "own column" is one of the table that is being changed, which SQL wants unqualified. "other" is no catalog name.
Expected = Literal["", "table", "column", "own column", "shared column", "new", "other"]

RESERVED = frozenset(
    """all alter and any as asc between by case cast collate conflict create cross current_date current_time
    current_timestamp current_user default delete desc distinct do drop else end except exists false fetch filter for
    from full group having if ilike in index inner insert intersect into is join lateral left like limit natural not
    nothing null nulls offset on only or order outer over partition recursive references returning right select set some
    then to true truncate union unique update using values when where window with""".split()  # noqa: SIM905
)
# What SQL supplies by itself, in a column's place.
BUILT_IN = frozenset(
    """cmax cmin ctid current_catalog current_role current_schema localtime localtimestamp oid rowid rownum session_user
    sysdate system_user systimestamp tableoid unknown user xmax xmin""".split()  # noqa: SIM905
)
_OPENINGS = {"select": "from", "insert": "into", "update": "set", "delete": "from", "with": "select", "merge": "using"}
_DEFINING = ("create", "alter", "drop", "truncate")
_DEFINED = ("table", "view", "index", "materialized")
_CLAUSES = ("select", "from", "where", "group", "having", "order", "set", "values", "returning", "limit", "window")
_BEFORE_TABLE = ("from", "join", "update", "into", "truncate", "references", "table")
_SKIPPED = ("only", "lateral", "if", "not", "exists", "column", "recursive")  # between a keyword and its name
_JOIN_MANNERS = ("natural", "inner", "left", "right", "full", "outer", "cross")
_COMBINING = ("union", "intersect", "except", "all")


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
    layout = Layout(_is_sql(tokens))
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


def _is_sql(tokens: Tokens) -> bool:
    words = [token.word for token in tokens if token.word not in ("(", "explain", "analyze")]
    if words and words[0] in _DEFINING:
        return any(word in _DEFINED for word in words[1:4]) and not any(t.lex.role == "definite" for t in tokens)
    return bool(words) and words[0] in _OPENINGS and _OPENINGS[words[0]] in words


class _Walker:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.place = Place(Block())
        self.around: list[Place] = []
        self.verb = ""
        self.next: Expected = ""  # what the last keyword calls for

    def step(self, i: int) -> Place:
        word, place = self.tokens[i].word, self.place
        if word in _SKIPPED:
            return place
        expects, self.next = self.next or self.usual(i), ""
        if word == "(":
            self.open(i, expects)
        elif word == ")":
            self.place = self.around.pop() if self.around else place
        elif word == ";":
            self.place, self.around, self.verb = Place(Block()), [], ""
        elif word == ",":
            self.read_comma()
        elif not place.is_in_call and self.tokens.at(i - 1).word != "as":
            self.read_keyword(i, word)
        return replace(place, expects=expects)

    def usual(self, i: int) -> Expected:
        before, after = self.tokens.at(i - 1), self.tokens.at(i + 1)
        is_typed_literal = after.kind == "literal" and after.text[0] == "'"  # date '2024-01-01'
        is_unit = before.kind == "literal" and self.tokens.at(i - 2).word == "interval"
        is_field = self.tokens.at(i - 2).word == "extract" and before.word == "("
        is_row_limit = self.tokens[i].word == "top" and before.word in ("select", "distinct") and after.text.isdigit()
        if is_typed_literal or is_unit or is_field or is_row_limit or before.word in ("nulls", "collate", "over"):
            return "other"
        return self.place.expects or "column"

    def read_comma(self) -> None:
        if self.place.clause in ("from", "on") and not self.place.is_nested:
            self.place, self.next = replace(self.place, clause="from", chain=self.place.chain + 1, manner=()), "table"
        elif self.place.clause == "set" and not self.place.is_nested:
            self.next = "own column"

    def read_keyword(self, i: int, word: str) -> None:
        before = self.tokens.at(i - 1).word
        if word in (*_OPENINGS, *_DEFINING) and self.verb in ("", "with") and not self.around:
            self.verb = word
        if word == "from" and before == "distinct":
            return
        if word == "select" and self.place.clause not in ("", "with"):  # after UNION, or INSERT INTO
            self.place = Place(Block(self.place.block.parent, before in _COMBINING))
        if word in (*_CLAUSES, "with", "on", "conflict"):
            is_of_result = word == "order" and self.place.block.is_combined
            self.place = replace(self.place, clause=word, expects="other" if is_of_result else "", is_nested=False)
        if word == "join":
            manner = tuple(takewhile(_JOIN_MANNERS.__contains__, (self.tokens.at(i - n).word for n in (1, 2, 3))))
            self.place = replace(self.place, clause="from", manner=manner)
        self.next = self.called_for(word, before, self.tokens.at(i + 1).word)
        if self.next in ("table", "new") and self.place.clause in ("", "with"):
            self.place = replace(self.place, clause="target", expects="own column" if self.verb == "alter" else "")
        elif word == "using" and self.next == "table":
            self.place = replace(self.place, clause="from")

    def called_for(self, word: str, before: str, after: str) -> Expected:
        if self.verb == "create" and word in _DEFINED:
            return "new"
        if self.verb == "alter" and word in ("add", "to", "type", "constraint"):
            return "other"
        if word == "using":
            return "shared column" if after == "(" else "table"
        if word == "update" and before in ("do", "for", "then"):
            return ""
        if word in _BEFORE_TABLE or (word == "on" and self.verb == "create" and before and not self.has_query):
            return "table"
        return "own column" if word in ("set", "conflict") else ""

    @property
    def has_query(self) -> bool:
        return self.place.clause != "on" or bool(self.place.manner) or any(t.word == "join" for t in self.tokens)

    def open(self, i: int, expects: Expected) -> None:
        place, before = self.place, self.tokens.at(i - 1)
        self.around.append(place)
        is_named = before.kind == "name" and before.word not in RESERVED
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
