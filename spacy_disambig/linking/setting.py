"""What words can point at, or can't get past, whatever was said before."""

from collections.abc import Set

from spacy_disambig.world.world import World

Scope = Set[int] | None  # None: the whole world


class Setting:
    """The world, the scope, and who and where "my", "your" and "here" are."""

    def __init__(
        self,
        world: World,
        scope: Scope = None,
        location: str | None = None,
        speaker: str | None = None,
        addressee: str | None = None,
    ) -> None:
        self.world = world
        self.language = world.language
        self.scope = scope
        self.location = location
        self.speaker = speaker
        self.addressee = addressee
