"""What the chunker hands to the matcher."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.types import OBJECT, Argument

POINTING = (Role.DEFINITE, Role.DEMONSTRATIVE)  # determiners
LONGEST_PHRASE = 16  # words; a longer run is cut, which keeps the cost of a turn linear in its length
DEEPEST_NESTING = 8
_OPENING = 60  # words and marks
_START = attrgetter("start")


class Proposal(NamedTuple):
    """A span that may refer, by character offsets."""

    start: int
    end: int
    entity: str = ""  # the id, if its source knows what it means
    table: Any = None  # of its candidates, if the name scan found it
    learned: str = ""  # its key, if it is a learned alias


@dataclass(slots=True)
class Clause:
    sentence: int
    prose: bool = False  # part of a story or statement, not of a command, question or fragment
    verb: str = ""  # the root of the main verb
    imperative: bool = False
    asks_which: bool = False  # it opens with a question word
    asks_whether: bool = False  # "is the key in the box?"
    words: list[Word] = field(default_factory=list)
    is_led: bool = False  # something leads up to a command in it: "could you ...", "I ..."

    @property
    def first(self) -> Word:
        """Its words begin with the full stop of the sentence before."""
        return next((word for word in self.opening if not is_mark(word)), self.words[0])

    # A clause may have thousands of phrases, so none of them may search the whole of it.

    @property
    def opening(self) -> Iterator[Word]:
        """Enough words to show how it begins."""
        return islice(self.words, _OPENING)

    def words_between(self, start: int, end: int) -> list[Word]:
        """Those that begin at or after `start`, and before `end`."""
        return self.words[bisect_left(self.words, start, key=_START) : bisect_left(self.words, end, key=_START)]

    def words_from(self, start: int) -> Iterator[Word]:
        return map(self.words.__getitem__, range(bisect_left(self.words, start, key=_START), len(self.words)))

    def words_before(self, start: int) -> Iterator[Word]:
        """The nearest first."""
        return map(self.words.__getitem__, reversed(range(bisect_left(self.words, start, key=_START))))


@dataclass(slots=True)
class Frame:
    """One verb of a command. The spans that it takes point to it."""

    verb: str  # its base form, with its particle
    negated: bool
    start: int  # with what leads up to it
    end: int = 0
    extras: list[Argument] = field(default_factory=list)  # the arguments that are no spans: "to *40%*", "go *up*"
    action: str = ""  # what the verb does, by its name in lang/actions.toml
    direction: str = ""  # of `go`
    target: str = OBJECT  # the role of what it is done to: "at" in "look at the lamp"
    opened: frozenset[int] = frozenset()  # the containers that the turn's earlier commands open
    after_open_it: bool = False  # one of those opens something that only the dialogue knows


@dataclass(slots=True)
class Phrase:
    """A run of content words with its determiner. Where it really begins and ends is for the world to say.

    In "check kiln temperature", `words` holds all three if the world has something called "check".
    """

    clause: Clause
    start: int = -1
    end: int = -1
    words: list[Word] = field(default_factory=list)
    maybe_verb: bool = False  # the first word may be the clause's verb: "light lamp"
    determiner: str = ""  # definite, demonstrative, indefinite, my, your or their
    quantifier: str = ""  # all or both
    count: int | None = None
    is_share: bool = False  # some of them, with no number: "half my arrows"
    other: bool = False  # "the other key"
    proform: Word | None = None  # "one", "all" or "here", in place of a noun
    comparison: tuple[Word, bool] | None = None  # "bigger"; true where it is reversed: "less big"
    owner: "Phrase | None" = None
    pronoun: str = ""  # which kind the pro-form is: speaker, addressee, he, she, it, they, there; or any: "that one"
    possessor: Word | None = None  # "my", "her"
    link: str = ""  # the word before: a kind of preposition, or and, except, not
    negated: bool = False  # "without a scar", "that isn't in the hall"
    determiner_denies: bool = False  # "no scar": unlike "without", it does not reach the rest of a list
    link_start: int = -1
    attaches: bool = False  # no verb parts it from the phrase before, so it may qualify that one
    stated: bool = False  # it is what a statement says of its subject: "the key is *red*", "he has *a scar*"
    one_of: bool = False  # a plural from which one is picked: "the bigger of the keys"
    predicate: bool = False  # it is what a question asks: "is the key *in the box*?"
    chosen: Proposal | None = None  # the span that it ends in, if another source than the chunker proposed that
    details: list[Word] = field(default_factory=list)  # a relative clause: "the smith *who shoes horses*"

    @property
    def entity(self) -> str:
        """The id that a source has linked it to, if any."""
        return self.chosen.entity if self.chosen else ""

    @property
    def is_scanned(self) -> bool:
        return self.chosen is not None and self.chosen.table is not None

    @property
    def number(self) -> int | None:
        """How many it asks for, if it says."""
        return 2 if self.quantifier == Role.BOTH else self.count

    def words_around(self, span: Proposal) -> tuple[list[Word], list[Word]]:
        """Those before the span that it ends in, and the span's own."""
        before = [word for word in self.words if word.end <= span.start]
        return before, self.words[len(before) :]

    def parted_at(self, span: Proposal) -> "tuple[Phrase, Phrase]":
        """The same as two phrases, of which the first keeps the determiner."""
        before, own = self.words_around(span)
        first = replace(self, words=before, end=before[-1].end, chosen=None)
        return first, Phrase(self.clause, span.start, self.end, own, chosen=span)


class GivenSpan(NamedTuple):
    """A span that the caller marked, by character offsets. `ids` are its `kb_id_` and `id_`, where it has them."""

    start: int
    end: int
    label: str
    ids: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ParseHints:
    """What a dependency parse is trusted with, by the character offsets of words."""

    verbs: frozenset[int] = frozenset()
    subjects: frozenset[int] = frozenset()
    verb_links: frozenset[int] = frozenset()  # prepositions that belong to the verb, not to the noun before
    given: tuple[GivenSpan, ...] = ()


NO_PARSE = ParseHints()
