"""How some words fit one entity, and the codes that say why they don't."""

from collections.abc import Hashable
from enum import IntEnum
from typing import Any, NamedTuple

from spacy_disambig.types import Tier
from spacy_disambig.world.profile import Name


class HeadMatch(IntEnum):
    """What the phrase's head is to the entity, best first. For "sack of flour", with the adjective "old":"""

    NAME = 0  # sack of flour
    NOUN = 1  # sack; or its type
    SECOND_NOUN = 2  # flour
    MODIFIER = 3  # old
    NONE = 4  # the one, all


class Code(NamedTuple):
    """Why a row is ruled out. Logic reads its `name` and `words`; `reason` is a template for those words."""

    name: str
    reason: str
    # The words were about such a thing, so with no other candidate the mention is unknown, rather than no mention.
    is_near_miss: bool = True
    words: tuple[str, ...] = ()

    def about(self, *words: str) -> "Code":
        return Code(self.name, self.reason, self.is_near_miss, words)


OUT_OF_SCOPE = Code("out_of_scope", "outside the scope")
NOT_TRUE = Code("not_true", '"{}" is not true of it')
NOT_ITS = Code("not_its", '"{}" is not its {}')
NOT_MEANT = Code("not_meant", "the words are not about it", is_near_miss=False)


class Term(NamedTuple):
    """One feature's value for one candidate, with the details that its reason will show."""

    feature: str
    strength: float
    details: tuple[Any, ...] = ()


class Match(NamedTuple):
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
    conflict: Code | None = None  # a word contradicts it
    is_inherited: bool = False  # the name is that of its parent concept
    guess: float = 0.0  # where the noun is none of its own: how near in meaning it is to one
    needs_asking: bool = False  # too far a guess to link, however it ranks
    origin: Hashable = None  # how it was found, if not by a name: a synonym, an antecedent, a reply's pick

    @property
    def unexplained(self) -> int:
        return len(self.described) + len(self.unrecorded)

    @property
    def doubted(self) -> tuple[str, ...]:
        """The words that are not on record, but for the noun of a guess, which comes first."""
        return self.unrecorded[1:] if self.guess else self.unrecorded

    def with_matched(self, words: str) -> "Match":
        return self._replace(matched=(*self.matched, words))

    def with_unrecorded(self, words: str) -> "Match":
        return self._replace(unrecorded=(*self.unrecorded, words))

    def with_conflict(self, code: Code) -> "Match":
        return self._replace(conflict=self.conflict or code)


BLANK = Match()
