"""A stretch of a turn that may refer, with its table of candidates and all that the turn says about it."""

from collections.abc import Callable, Mapping, Set
from types import MappingProxyType
from typing import Any, NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.words import Word, name_key
from spacy_disambig.linking.comparison.closeness import best_head, closest
from spacy_disambig.linking.match import HeadMatch
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.phrase import Frame, Phrase


class Ordinal(NamedTuple):
    """ "The *second* sailor *from the left*"."""

    word: Word
    distances: Mapping[int, float]  # of each entity that the noun fits, from the end that is counted from


class Claim(NamedTuple):
    """Part of a reply that describes an option: what it says is true, or what it says is not."""

    is_denied: bool
    words: list[Word]  # with its function words
    telling: list[Word]  # those that could tell one option from another


class Waiting(NamedTuple):
    """Spans that can't be read until the dialogue has said who an owner is: "*her* brother in the mill"."""

    owner: "Span"
    finish: "Callable[[Span], list[Span]]"  # from the owner, with its candidates


class Span(NamedTuple):
    """A phrase, trimmed to the words that refer. A step that learns more about it makes a new one, with `_replace`."""

    phrase: Phrase
    start: int
    end: int
    words: list[Word]
    head: Word | None
    table: Table = EMPTY
    open: bool = False  # "the one", "all": only a qualifier can say what it covers
    many: bool = False  # it means all that fit
    uncertain_set: bool = False  # a plural whose members the words leave in doubt
    modifies_another: bool = False  # a word after it was set aside: "kiln temperature"
    of_another: bool = False  # it is part of something that is not on record: "the edge of the cliff"
    attributes: tuple[tuple[int, int], ...] = ()  # where "with a scar" stands in the text
    remarks: "tuple[Span, ...]" = ()  # those phrases, and landmarks that are not on record
    vague_noun: Word | None = None  # "guy", "thing"
    qualifiers: "tuple[Span, ...]" = ()
    holds: Mapping[int, Set[int]] = MappingProxyType({})  # as a qualifier: each entity -> those that it qualifies
    absorbed: bool = False  # it belongs to another span
    rejected: bool = False  # "not Gregor"
    possessor: "Span | None" = None  # the pronoun in "her hat"
    owners: frozenset[str] = frozenset()  # who that pronoun is
    waiting: Waiting | None = None  # it only holds their place
    ordinal: Ordinal | None = None
    property_of: frozenset[str] | None = None  # for "heat" in "heat up on the kiln": the things that are named
    within: tuple[frozenset[str], ...] = ()  # for a set: the holders that may narrow it, the likeliest first
    exceptions: "tuple[Span, ...]" = ()  # "all but *the red one*"
    claims: tuple[Claim, ...] = ()  # of a reply that describes
    scene: Any = None  # for a name in a statement: what its reader knows, for that reader's own features
    frame: Frame | None = None  # the command that takes it. It is known from `Stage.PHRASE` on, as is the role
    role: str = ""  # to that command's verb: "object", or a preposition
    from_stack: bool = False  # it is counted, and the count is drawn from one entity: "two potions"

    def with_table(self, table: Table) -> "Span":
        """As `_replace(table=table)`, but quicker."""
        return tuple.__new__(Span, (*self[:5], table, *self[6:]))

    @property
    def verb(self) -> str:
        """Of the command that takes it: its base form, with its particle. Nothing where no command does."""
        return self.frame.verb if self.frame else ""

    @property
    def is_person(self) -> bool:
        """Whatever it turns out to mean."""
        if self.phrase.pronoun:
            return self.phrase.pronoun in ("speaker", "addressee", "he", "she")
        table = closest(self.table.nearest)
        return bool(table) and table.all(lambda row: row.profile.person)

    @property
    def is_missing(self) -> bool:
        return self.table.is_missing

    @property
    def names_something(self) -> bool:
        return bool(self.table._rows) or self.table.is_missing or self.open

    @property
    def names_a_thing(self) -> bool:
        """By a noun, rather than by a word that only describes."""
        return self.table is not EMPTY and best_head(self.table) <= HeadMatch.SECOND_NOUN

    @property
    def is_named_outright(self) -> bool:
        return any(match.head <= HeadMatch.NOUN and not match.unexplained for match in self.table.matches)

    @property
    def is_plural(self) -> bool:
        head = self.head
        phrase = self.phrase
        if head is None or phrase.one_of or (phrase.is_scanned and not phrase.quantifier):
            return False
        return head.lex.plural or (head.lex.role == Role.PROFORM and head.lex.number is None)

    @property
    def is_everything(self) -> bool:
        """ "All" or "everything", with no noun."""
        phrase = self.phrase
        return bool(phrase.quantifier) and not (self.words or phrase.comparison or phrase.pronoun)

    @property
    def is_property(self) -> bool:
        """A quality that is nobody's whole name: "depth", where there is a "Mill pond depth" gauge."""
        tags = self.head.lex.tags if self.head else ""
        if Pos.QUALITY not in tags or Pos.THING in tags or self.phrase.is_scanned:
            return False
        return all(match.head != HeadMatch.NAME and not match.matched for match in self.table.nearest.matches)

    @property
    def link_start(self) -> int:
        return self.phrase.link_start if self.phrase.link else self.start

    def quote(self, text: str) -> str:
        """Its words, with the preposition before them."""
        return text[self.link_start : self.end]

    @property
    def key(self) -> str:
        """Under what an answer about it is remembered. Nothing, where it has no noun of its own."""
        return "" if self.phrase.proform else name_key(self.words)
