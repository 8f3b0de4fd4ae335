"""A world's content once it has been validated. docs/world.md describes the fields."""

from dataclasses import dataclass, field

Value = str | int | float | bool


@dataclass(frozen=True, slots=True)
class Entity:
    id: str
    display: str | None = None
    name: str | None = None
    type: str | None = None
    subtype: str | None = None
    primary_aliases: tuple[str, ...] = ()
    qualified_aliases: tuple[str, ...] = ()
    ambiguous_aliases: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    adjectives: tuple[str, ...] = ()
    attributes: dict[str, tuple[Value, ...]] = field(default_factory=dict)
    location: str | None = None
    part_of: str | None = None
    parent_concept: str | None = None
    related: tuple[str, ...] = ()
    event: tuple[str, ...] = ()
    description: str | None = None
    cues: tuple[str, ...] = ()
    pronoun: str | None = None
    prior: float = 1.0

    @property
    def label(self) -> str:
        """What to call it."""
        named = (self.display, self.name, *self.primary_aliases, *self.qualified_aliases, *self.aliases)
        return next(filter(None, (*named, *self.ambiguous_aliases)), self.id.replace("_", " "))

    @property
    def associations(self) -> tuple[str, ...]:
        return self.related + self.event


@dataclass(frozen=True, slots=True)
class Fact:
    id: str
    subject: str
    object: str | None = None
    text: str | None = None


@dataclass(frozen=True, slots=True)
class Content:
    entities: tuple[Entity, ...] = ()
    cues: dict[str, tuple[str, ...]] = field(default_factory=dict)
    facts: tuple[Fact, ...] = ()
