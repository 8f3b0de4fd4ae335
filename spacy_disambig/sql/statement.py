"""What a statement says, before any column is bound to a table."""

from dataclasses import dataclass, field

from spacy_disambig.lang.words import Word
from spacy_disambig.linking.match import Code
from spacy_disambig.sql.layout import Place
from spacy_disambig.sql.names import Matches, closest
from spacy_disambig.sql.parsing.tree import Reference, Script
from spacy_disambig.sql.tokens import Part, Token, Tokens


@dataclass(frozen=True, slots=True)
class Wording:
    """How loosely some words fit a name."""

    unsaid: tuple[str, ...] = ()  # its other words
    unsaid_share: float = 0.0
    is_headless: bool = False  # its main word is among them
    way: str = ""  # in which the least close word fits: derived, similar or typo; nothing for the very word
    is_inflected: bool = False
    likeness: float = 1.0  # the cosine of the least alike of its similar words

    @property
    def is_whole(self) -> bool:
        return not (self.unsaid or self.way)


_AS_WRITTEN = Wording()


@dataclass(eq=False, slots=True)
class Naming:
    """One use of a name. `first` and `last` count tokens; `start` and `end` count characters."""

    first: int
    last: int
    start: int
    end: int
    parts: tuple[Part, ...]
    words: list[Word]
    place: Place
    matches: Matches = field(default_factory=dict)  # at every level, since binding may rule out the closest
    misses: list[int] = field(default_factory=list)  # what has the name, but is ruled out
    why: Code | None = None  # the reason that the misses are ruled out
    suggestions: list[int] = field(default_factory=list)
    kind: str = ""  # as it was said: "table", "materialized view"
    qualifier: "Naming | None" = None  # "Customers in *CRM*"
    alias: Token | None = None  # that the statement gives it
    is_called: bool = False  # arguments follow it
    is_item: bool = False  # it is a whole item of a SELECT or ORDER BY list, not part of an expression
    is_compared_to_itself: bool = False  # "id = id"
    tail: str = ""  # the end of a path that names nothing yet, or everything: "*"
    wordings: dict[int, Wording] = field(default_factory=dict)  # by row, in prose
    reference: Reference | None = None  # in parsed SQL, which has no tokens here
    is_value: bool = False  # of a column

    @property
    def rows(self) -> list[int]:
        return list(closest(self.matches) if len(self.matches) > 1 else self.matches)

    @property
    def is_qualified(self) -> bool:
        return len(self.parts) > 1 or self.qualifier is not None

    def wording(self, row: int) -> Wording:
        """A value has none of its own, nor has what an answer has put in a name's place."""
        return self.wordings.get(row, _AS_WRITTEN)

    def narrow(self, rows: list[int], why: Code | None = None) -> None:
        """Keep only these. If that leaves nothing, the others remain as near misses."""
        if self.matches and not rows:
            self.misses, self.why = self.rows, why
        self.matches = {row: self.matches[row] for row in rows}


@dataclass(frozen=True, slots=True)
class Opaque:
    """A source of rows that is not in the catalog: a subquery, a WITH query, a table function."""

    place: Place
    start: int
    name: str  # in lower case
    words: frozenset[str] | None  # all that may be its columns; None where anything may


@dataclass(frozen=True, slots=True)
class Output:
    """A name that the statement gives to an expression: `sum(total) AS revenue`."""

    alias: Token
    place: Place
    made_of: list[Naming]


@dataclass(slots=True)
class Statement:
    text: str
    tokens: Tokens
    is_sql: bool = False
    is_soft: bool = False  # evidence, and not the tables that it names, tells its columns apart
    verb: str = ""  # that it opens with
    namings: list[Naming] = field(default_factory=list)
    opaque: list[Opaque] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    unread: list[Token] = field(default_factory=list)  # what is no part of any naming
    unmatched: list[int] = field(default_factory=list)  # the indexes of unread tokens that may be names
    left: list[tuple[int, int]] = field(default_factory=list)  # the offsets of what is reported as not understood
    script: Script | None = None  # if the parser has followed it
    is_spelt_exactly: bool = False  # another spelling of a name is only a suggestion
    is_kept: bool = False  # only the names that were asked about are rewritten
