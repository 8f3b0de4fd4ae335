"""What the parser finds: each use of a name, with the sources of rows that it can see."""

from dataclasses import dataclass, field
from typing import Literal

from spacy_disambig.sql.parsing.lexer import Token

Job = Literal["table", "column", "star", "function", "schema", "database"]
# What a statement has done to a name, so that the catalog no longer tells what it means. "path" is about all names.
Change = Literal["temporary", "made", "altered", "path"]


@dataclass(eq=False, slots=True)
class Reference:
    job: Job
    names: tuple[Token, ...]  # its path; for `o.*`, without the star
    scope: "Scope"
    start: int
    end: int
    is_bare: bool = False  # no qualifier may be added here
    is_frozen: bool = False  # its very text counts, as where SQLite names a result's column by it
    is_item: bool = False  # a whole item of a SELECT, GROUP BY or ORDER BY list
    is_exported: bool = False  # other queries know the column that it makes by this name
    sorts: "Query | None" = None  # it is a whole item of this query's ORDER BY, so the result's names come first
    is_optional: bool = False  # IF EXISTS
    kind: str = ""  # that the statement demands: DROP *VIEW*
    queries: "Queries | None" = None  # that it may name in place of a table
    changes: frozenset[Change] = frozenset()
    arguments: int | None = None  # how many a function is called with
    types: str | None = None  # or those that DROP FUNCTION lists

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(name.key for name in self.names)


@dataclass(eq=False, slots=True)
class Source:
    """A table, a subquery, a join in brackets, or, with none of these, a function, whose columns may be any."""

    table: Reference | None = None
    query: "Query | None" = None
    join: "Node | None" = None
    alias: Token | None = None
    renamed: tuple[Token, ...] = ()  # its first columns: `t(a, b)`
    is_hidden: bool = False  # its columns need a qualifier, as those of `excluded` do
    is_bare: bool = False  # no qualifier may be added to its columns


@dataclass(eq=False, slots=True)
class Join:
    left: "Node"
    right: "Node"
    manner: frozenset[str] = frozenset()  # natural, right, ...
    shared: frozenset[str] = frozenset()  # the keys in USING


Node = Source | Join


@dataclass(eq=False, slots=True)
class Scope:
    nodes: list[Node] = field(default_factory=list)
    parent: "Scope | None" = None
    query: "Query | None" = None  # whose aliases can be used here


@dataclass(frozen=True, slots=True)
class Item:
    """One of a SELECT or RETURNING list."""

    alias: Token | None = None
    column: Reference | None = None  # if that is all it is; or `o.*`
    is_star: bool = False
    words: frozenset[str] = frozenset()  # of an expression with no alias, which the database may name by any of them


@dataclass(eq=False, slots=True)
class Query:
    scope: Scope
    items: list[Item] = field(default_factory=list)
    aliases: set[str] = field(default_factory=set)
    is_combined: bool = False  # by UNION or the like; the items are those of its first part
    is_open: bool = False  # its columns may have any name


@dataclass(eq=False, slots=True)
class Queries:
    """Those that WITH has named."""

    named: dict[str, Source]
    parent: "Queries | None"

    def find(self, key: str) -> Source | None:
        queries: Queries | None = self
        while queries and key not in queries.named:
            queries = queries.parent
        return queries.named[key] if queries else None


@dataclass(slots=True)
class Script:
    opening: tuple[str, ...]  # its first words
    references: list[Reference] = field(default_factory=list)
    unread: list[tuple[int, int]] = field(default_factory=list)  # offsets of what the grammar does not have
    changes: set[tuple[str, Change]] = field(default_factory=set)  # each with the key of its name
