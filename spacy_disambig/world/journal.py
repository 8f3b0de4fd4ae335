"""The edits that a world has taken, each with all that is needed to undo it, or to repeat it on a copy."""

from typing import NamedTuple

from spacy_disambig.world.entity import Entity
from spacy_disambig.world.learned import LearnedAliases
from spacy_disambig.world.sections import WrittenFact


class Put(NamedTuple):
    entity: Entity
    record: bytes
    before: tuple[Entity, bytes] | None


class Drop(NamedTuple):
    entity: Entity
    record: bytes
    row: int
    facts: list[WrittenFact]
    learned: LearnedAliases  # all of the world's, as they were before


class PutFact(NamedTuple):
    fact: WrittenFact
    before: WrittenFact | None


Edit = Put | Drop | PutFact
