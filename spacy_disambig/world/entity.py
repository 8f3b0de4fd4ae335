"""A world's content once it has been validated. docs/world.md describes the fields."""

from dataclasses import dataclass, field

Value = str | int | float | bool


@dataclass(slots=True)  # never changed, but not frozen: that would make a million of them seconds slower to create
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
    grammatical_gender: str | None = None  # of its label: masculine, feminine, neuter or common
    prior: float = 1.0
    quantity: float | None = None  # it is a stack of so many
    # What the pipeline's language calls the type and the subtype, where it has words of its own for them.
    type_word: str | None = None
    subtype_word: str | None = None
    relations: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each noun, with the ids that are that to it

    @property
    def label(self) -> str:
        """What to call it."""
        if self.display:
            return self.display
        named = (self.name, *self.primary_aliases, *self.qualified_aliases, *self.aliases)
        return next(filter(None, (*named, *self.ambiguous_aliases)), self.id.replace("_", " "))

    @property
    def kinds(self) -> tuple[str | None, str | None]:
        """Its type and subtype, as they are said."""
        return self.type_word or self.type, self.subtype_word or self.subtype

    @property
    def kind(self) -> str | None:
        """The narrower of the two."""
        return self.subtype_word or self.subtype or self.type_word or self.type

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
