"""What words can point at, or can't get past, whatever was said before."""

from collections.abc import Set

from spacy_disambig.caching import lazy
from spacy_disambig.world.concealment import is_hidden, is_shut, may_conceal
from spacy_disambig.world.world import World

Scope = Set[int] | None  # None: the whole world

_LOW_COVERAGE = 0.4


class Setting:
    """The world, the scope, and who and where "my", "your" and "here" are."""

    def __init__(
        self,
        world: World,
        scope: Scope = None,
        location: str | None = None,
        speaker: str | None = None,
        addressee: str | None = None,
        coverage: float = 1.0,
    ) -> None:
        self.world = world
        self.language = world.language
        self.scope = scope
        # The caller has said what is at hand, so an everyday word is likelier to mean one of those things.
        self.is_scoped = scope is not None
        self.location = location
        self.speaker = speaker
        self.addressee = addressee
        self._coverage = coverage
        self.may_conceal = may_conceal(world)

    @lazy
    def bearer(self) -> frozenset[str]:
        """The speaker, if they hold or own anything."""
        speaker = self.speaker
        return frozenset([speaker] if speaker is not None and self.world.is_pointed_to(speaker) else ())

    @property
    def is_embodied(self) -> bool:
        """The speaker is in the world, so it knows what they hold."""
        return self.speaker is not None and (self.speaker in self.world.rows or bool(self.bearer))

    @lazy
    def surroundings(self) -> frozenset[int]:
        """The speaker, the conversation's place and all that they are in. None of those conceals anything from here."""
        world = self.world
        rows = world.rows_of([self.speaker or "", self.location or ""])
        around = (*rows, *world.rows_of(holder for row in rows for holder in world.holders(row)))
        return frozenset(row for row in around if is_hidden(world, row) or is_shut(world, row))

    @property
    def coverage(self) -> float:
        """The share of the dialogue's recent noun phrases that named something in the world."""
        return self._coverage

    @property
    def is_open_ended(self) -> bool:
        """Most of the talk has been about things that the world doesn't have, so "it" and "the blade" may be too."""
        return self.scope is None and self.coverage < _LOW_COVERAGE
