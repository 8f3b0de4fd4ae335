"""The results that users read, and their plain JSON form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

Json = dict[str, Any]
Status = Literal["resolved", "ambiguous", "unknown"]
Basis = Literal["words", "context", "answer", "memory", "any"]
Policy = Literal["guess", "balanced", "strict"]
Tier = Literal[
    "exact_id", "primary_alias", "qualified_alias", "display_name", "ambiguous_alias", "partial_name", "typo"
]

POLICIES: tuple[Policy, ...] = get_args(Policy)
TIERS: tuple[Tier, ...] = get_args(Tier)  # best first


@dataclass(frozen=True, slots=True)
class Candidate:
    """An entity that a phrase could mean: how likely it is, the tier that it matched at, and why."""

    id: str
    probability: float
    match: Tier
    reasons: tuple[str, ...]

    def to_dict(self) -> Json:
        return {"id": self.id, "probability": self.probability, "match": self.match, "reasons": list(self.reasons)}

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Candidate":
        return cls(record["id"], record["probability"], record["match"], tuple(record["reasons"]))


@dataclass(frozen=True, slots=True)
class Mention:
    """A phrase that refers, and what became of it. `start` and `end` are character offsets into the turn."""

    start: int
    end: int
    text: str
    head: str
    modifiers: tuple[str, ...]
    status: Status
    entities: tuple[str, ...]
    candidates: tuple[Candidate, ...]
    basis: Basis | None = None
    question: str | None = None
    qualifiers: tuple["Mention", ...] = ()

    def to_dict(self) -> Json:
        """The mention as it appears in an annotated log."""
        record: Json = {
            "start": self.start,
            "end": self.end,
            "text": self.text,
            "head": self.head,
            "modifiers": list(self.modifiers),
            "status": self.status,
            "entities": list(self.entities),
            "candidates": [candidate.to_dict() for candidate in self.candidates],
        }
        optional = {
            "basis": self.basis,
            "question": self.question,
            "qualifiers": [qualifier.to_dict() for qualifier in self.qualifiers],
        }
        return record | {key: value for key, value in optional.items() if value}

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Mention":
        """Read a mention of an annotated log."""
        return cls(
            start=record["start"],
            end=record["end"],
            text=record["text"],
            head=record["head"],
            modifiers=tuple(record["modifiers"]),
            status=record["status"],
            entities=tuple(record["entities"]),
            candidates=tuple(map(Candidate.from_dict, record["candidates"])),
            basis=record.get("basis"),
            question=record.get("question"),
            qualifiers=tuple(map(cls.from_dict, record.get("qualifiers", ()))),
        )
