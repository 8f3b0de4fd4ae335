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

OBJECT = "object"  # the role of an argument that has no preposition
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
    verb: str | None = None  # of the command that takes it: "pick up"
    role: str | None = None  # to that verb: "object", or a preposition
    quantity: int | None = None  # how many are asked for, if a number is said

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
        if self.verb:
            record["verb"], record["role"] = self.verb, self.role
        if self.quantity is not None:
            record["quantity"] = self.quantity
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
            verb=record.get("verb"),
            role=record.get("role"),
            quantity=record.get("quantity"),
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
class Argument:
    """What a command's verb takes. `role` is "object" or a preposition, and the offsets leave the preposition out.

    `mention` is its index among the mentions of the same turn or request; None where it names nothing in the world.
    """

    role: str
    start: int
    end: int
    mention: int | None = None

    def to_dict(self) -> Json:
        """As it appears in an annotated log."""
        record: Json = {"role": self.role, "start": self.start, "end": self.end}
        return record if self.mention is None else record | {"mention": self.mention}

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Argument":
        """Read what `to_dict` gave."""
        return cls(record["role"], record["start"], record["end"], record.get("mention"))


@dataclass(frozen=True, slots=True)
class Command:
    """One verb of a command or request, in its base form and with its particle. It is `negated` in "don't open it".

    `action` is the same for all verbs that mean the same: "take" for "grab". A `direction` is where "go" goes.
    """

    verb: str
    negated: bool
    arguments: tuple[Argument, ...]
    action: str = ""
    direction: str | None = None

    def to_dict(self) -> Json:
        """As it appears in an annotated log."""
        arguments = [one.to_dict() for one in self.arguments]
        record: Json = {"verb": self.verb, "negated": self.negated, "arguments": arguments, "action": self.action}
        return record | {"direction": self.direction} if self.direction else record

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Command":
        """Read what `to_dict` gave."""
        verb, arguments = record["verb"], tuple(map(Argument.from_dict, record["arguments"]))
        return cls(verb, record["negated"], arguments, record.get("action", verb), record.get("direction"))


@dataclass(frozen=True, slots=True)
class Request:
    """An earlier turn, once answers and corrections have settled it. `filled` is its text with names put in.

    A statement about a catalog is a request as soon as nothing in it is in doubt, and its names are fully qualified.
    `unread` holds the parts of it that were not understood, and so were neither checked nor sure to be rewritten.
    """

    text: str
    mentions: tuple[Mention, ...]
    filled: str
    commands: tuple[Command, ...] = ()
    unread: tuple[Unlinked, ...] = ()

    def to_dict(self) -> Json:
        """As it appears in an annotated log."""
        return {
            "text": self.text,
            "mentions": [mention.to_dict() for mention in self.mentions],
            "filled": self.filled,
            "commands": [command.to_dict() for command in self.commands],
        } | ({"unread": [part.to_dict() for part in self.unread]} if self.unread else {})

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Request":
        """Read what `to_dict` gave."""
        commands = tuple(map(Command.from_dict, record.get("commands", ())))
        mentions = tuple(map(Mention.from_dict, record["mentions"]))
        unread = tuple(map(Unlinked.from_dict, record.get("unread", ())))
        return cls(record["text"], mentions, record["filled"], commands, unread)
