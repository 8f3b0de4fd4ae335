"""What words can point at, or can't get past, whatever was said before."""

from collections.abc import Set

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
        self.location = location
        self.speaker = speaker
        self.addressee = addressee
        self._coverage = coverage

    @property
    def coverage(self) -> float:
        """The share of the dialogue's recent noun phrases that named something in the world."""
        return self._coverage

    @property
    def is_open_ended(self) -> bool:
        """Most of the talk has been about things that the world doesn't have, so "it" and "the blade" may be too."""
        return self.coverage < _LOW_COVERAGE and self.scope is None
