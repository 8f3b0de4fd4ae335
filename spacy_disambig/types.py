"""The results that users read, and their plain JSON form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

Json = dict[str, Any]
Status = Literal["resolved", "ambiguous", "unknown"]
Basis = Literal["words", "context", "answer", "memory", "any"]
Policy = Literal["guess", "balanced", "strict"]
Ambiguity = Literal["type", "path", "column", "alias", "function"]
Tier = Literal[
    "exact_id", "primary_alias", "qualified_alias", "display_name", "ambiguous_alias", "partial_name", "typo",
    "pronoun", "reply",
]  # fmt: skip

QUOTE_STYLES = ("double", "backticks", "brackets")  # of the names in a finished statement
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
        """As it appears in an annotated log."""
        return {"id": self.id, "probability": self.probability, "match": self.match, "reasons": list(self.reasons)}

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Candidate":
        """Read what `to_dict` gave."""
        return cls(record["id"], record["probability"], record["match"], tuple(record["reasons"]))


@dataclass(frozen=True, slots=True)
class Option:
    """One answer that a question offers. Its label, given as the reply, picks it.

    It covers several entities where they are identical, or where the question is about a place or a colour.
    """

    label: str
    entities: tuple[str, ...]

    @property
    def id(self) -> str | None:
        """The entity, if the option covers just one."""
        return self.entities[0] if len(self.entities) == 1 else None

    def to_dict(self) -> Json:
        """As it appears in an annotated log."""
        return {"label": self.label, "id": self.id, "entities": list(self.entities)}

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Option":
        """Read what `to_dict` gave."""
        return cls(record["label"], tuple(record["entities"]))


@dataclass(frozen=True, slots=True)
class Question:
    """What to ask next, in words and as data. `about` is the phrase that is in doubt.

    A question about a catalog names its kind of `ambiguity`. It holds every option, and its text shows one `page`.
    """

    text: str
    options: tuple[Option, ...]
    about: str
    ambiguity: Ambiguity | None = None
    page: int = 1
    pages: int = 1

    def to_dict(self) -> Json:
        """As it appears in an annotated log."""
        record: Json = {
            "text": self.text,
            "options": [option.to_dict() for option in self.options],
            "about": self.about,
        }
        record |= {"ambiguity": self.ambiguity} if self.ambiguity else {}
        return record | ({"page": self.page, "pages": self.pages} if self.pages > 1 else {})

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Question":
        """Read what `to_dict` gave."""
        optional = {key: record[key] for key in ("ambiguity", "page", "pages") if key in record}
        return cls(record["text"], tuple(map(Option.from_dict, record["options"])), record["about"], **optional)


@dataclass(frozen=True, slots=True)
class Replaced:
    """The mention that a correction takes back. `turn` counts the dialogue's turns from 0."""

    turn: int
    start: int
    end: int
    text: str
    entities: tuple[str, ...]

    def to_dict(self) -> Json:
        """As it appears in an annotated log."""
        return {
            "turn": self.turn,
            "start": self.start,
            "end": self.end,
            "text": self.text,
            "entities": list(self.entities),
        }

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Replaced":
        """Read what `to_dict` gave."""
        return cls(record["turn"], record["start"], record["end"], record["text"], tuple(record["entities"]))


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
    options: tuple[Option, ...] = ()
    replaces: Replaced | None = None
    ambiguity: Ambiguity | None = None  # in a catalog

    def to_dict(self) -> Json:
        """As it appears in an annotated log."""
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
        for key, value in (("basis", self.basis), ("ambiguity", self.ambiguity), ("question", self.question)):
            if value:
                record[key] = value
        if self.options:
            record["options"] = [option.to_dict() for option in self.options]
        if self.replaces:
            record["replaces"] = self.replaces.to_dict()
        if self.qualifiers:
            record["qualifiers"] = [qualifier.to_dict() for qualifier in self.qualifiers]
        return record

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Mention":
        """Read what `to_dict` gave."""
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
            options=tuple(map(Option.from_dict, record.get("options", ()))),
            replaces=Replaced.from_dict(record["replaces"]) if "replaces" in record else None,
            ambiguity=record.get("ambiguity"),
        )


@dataclass(frozen=True, slots=True)
class Unlinked:
    """A noun phrase of a command or question, or a name in any turn, that fits nothing. It overlaps no mention."""

    start: int
    end: int
    text: str
    head: str
    modifiers: tuple[str, ...]

    def to_dict(self) -> Json:
        """As it appears in an annotated log."""
        return {
            "start": self.start,
            "end": self.end,
            "text": self.text,
            "head": self.head,
            "modifiers": list(self.modifiers),
        }

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Unlinked":
        """Read what `to_dict` gave."""
        return cls(record["start"], record["end"], record["text"], record["head"], tuple(record["modifiers"]))


@dataclass(frozen=True, slots=True)
class Request:
    """An earlier turn, once answers and corrections have settled it. `filled` is its text with names put in.

    A statement about a catalog is a request as soon as nothing in it is in doubt, and its names are fully qualified.
    """

    text: str
    mentions: tuple[Mention, ...]
    filled: str

    def to_dict(self) -> Json:
        """As it appears in an annotated log."""
        return {"text": self.text, "mentions": [mention.to_dict() for mention in self.mentions], "filled": self.filled}

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Request":
        """Read what `to_dict` gave."""
        return cls(record["text"], tuple(map(Mention.from_dict, record["mentions"])), record["filled"])
