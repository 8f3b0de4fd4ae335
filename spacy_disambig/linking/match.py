"""The matcher's results: how words fit one entity, and what a phrase may refer to."""

from dataclasses import dataclass, field, fields
from enum import IntEnum
from operator import attrgetter
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.words import Word, name_key
from spacy_disambig.mentions.phrase import Phrase
from spacy_disambig.types import Tier
from spacy_disambig.world.block import Group
from spacy_disambig.world.profile import Name

OUT_OF_SCOPE = "outside the scope"


class HeadMatch(IntEnum):
    """What the phrase's head is to the entity, best first. For "pot of gold", with the adjective "old":"""

    NAME = 0  # pot of gold
    NOUN = 1  # pot; or its type
    SECOND_NOUN = 2  # gold
    MODIFIER = 3  # old
    NONE = 4  # the one, all


class Term(NamedTuple):
    """A piece of evidence about one candidate: the name of its weight, how strong it is, and the reason in words."""

    feature: str
    strength: float
    reason: str


@dataclass(slots=True)
class Fit:
    row: int
    tier: Tier = "partial_name"
    head: HeadMatch = HeadMatch.NONE
    name: Name | None = None  # the whole name that was said
    whole: bool = False  # the phrase is that name and nothing more
    uses_part: bool = False  # a modifier is only part of another of its names
    by_place: bool = False  # a modifier names where it is
    loose: int = 0  # words that fit only by a synonym or by part of a place's name
    matched: tuple[str, ...] = ()
    described: tuple[str, ...] = ()  # found only in its description
    unrecorded: tuple[str, ...] = ()
    conflict: str = ""  # why it is ruled out
    concept: int | None = None  # the row through which it matched, if it is that concept's child
    terms: tuple[Term, ...] = ()  # what was learnt in finding it, for a pronoun, a reply or a hint
    guess: float = 0.0  # where the noun is none of its own: how near in meaning it is to one
    needs_asking: bool = False  # too far a guess to link, however it ranks
    group: Group | None = None  # in a crowd: those that it stands in for, itself among them. See crowds.py

    @property
    def count(self) -> float:
        """How many entities it counts for."""
        return 1 if self.group is None else self.group.size / self.group.stand_ins

    @property
    def unexplained(self) -> int:
        return len(self.described) + len(self.unrecorded)

    def copy(self) -> "Fit":
        return Fit(*_values_of(self))


_values_of = attrgetter(*(field.name for field in fields(Fit)))


@dataclass(slots=True)
class Span:
    """A phrase, trimmed to the words that refer, with the entities that they allow."""

    phrase: Phrase
    start: int
    end: int
    words: list[Word]
    head: Word | None
    fits: list[Fit] = field(default_factory=list)
    misses: list[Fit] = field(default_factory=list)  # ruled out, but near enough to report
    unknown: bool = False  # with no fits: it names something that isn't there, rather than nothing at all
    open: bool = False  # "the one", "all": only a qualifier can say what it covers
    many: bool = False  # it means all that fit
    uncertain_set: bool = False  # a plural whose members the words leave in doubt
    modifies_another: bool = False  # a word after it was set aside: "TV volume"
    of_another: bool = False  # it is part of something that is not on record: "the edge of the cliff"
    attributes: list[tuple[int, int]] = field(default_factory=list)  # where "with a beard" stands in the text
    remarks: list["Span"] = field(default_factory=list)  # those phrases, and landmarks that are not on record
    vague_noun: Word | None = None  # "guy", "thing"
    qualifiers: list["Span"] = field(default_factory=list)
    holds: dict[int, set[int]] = field(default_factory=dict)  # as a qualifier: its row -> the outer rows it fits
    absorbed: bool = False  # it belongs to another reference
    rejected: bool = False  # "not Gregor"
    possessor: "Span | None" = None  # the pronoun in "her hat"

    @property
    def names_something(self) -> bool:
        return bool(self.fits) or self.unknown or self.open

    @property
    def names_a_thing(self) -> bool:
        """By a noun, rather than by a word that only describes."""
        return any(fit.head <= HeadMatch.SECOND_NOUN for fit in self.fits or self.misses)

    @property
    def is_named_outright(self) -> bool:
        return any(fit.head <= HeadMatch.NOUN and not fit.unexplained for fit in self.fits)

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

    @property
    def is_property(self) -> bool:
        """A quality that is nobody's whole name: "volume", where there is a "Water tank volume" sensor."""
        tags = self.head.lex.tags if self.head else ""
        fits = self.fits or self.misses
        return (
            Pos.QUALITY in tags
            and Pos.THING not in tags
            and all(fit.head != HeadMatch.NAME and not fit.matched for fit in fits)
        )

    def narrow(self, kept: list[Fit], why: str) -> None:
        """Keep only these fits. If there are none, the others remain as near misses."""
        if not kept and self.fits:
            for fit in self.fits:
                fit.conflict = fit.conflict or why
            self.misses, self.unknown = self.fits, True
        self.fits = kept


def least_unexplained(fits: list[Fit]) -> list[Fit]:
    """An entity that all the words are true of shuts out those for which some are merely not on record."""
    if len(fits) < 2:
        return fits[:]
    least = min([fit.unexplained for fit in fits])
    return [fit for fit in fits if fit.unexplained == least]


def closest(fits: list[Fit], many: bool = False) -> list[Fit]:
    """A whole name beats a part of one, and the very word beats its synonym."""
    if len(fits) < 2:
        return fits[:]
    least = min([fit.loose for fit in fits])
    fits = [fit for fit in fits if fit.loose == least]
    if not many and any(fit.whole for fit in fits):
        return [fit for fit in fits if fit.whole or _is_described_noun(fit)]
    return fits


def _is_described_noun(fit: Fit) -> bool:
    """ "The red ball" may also be a red thing called "ball". But the Porch Light beats a light that is on the porch."""
    return fit.name is not None and fit.name.length == 1 and not (fit.uses_part or fit.by_place)
