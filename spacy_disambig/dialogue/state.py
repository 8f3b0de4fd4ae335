"""A dialogue's state is a value: a turn takes one and yields the next. Its stored form is plain, versioned JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from spacy_disambig.dialogue.context import read_context
from spacy_disambig.dialogue.state_checks import find_faults
from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.linking.history import History, Outsider, Use
from spacy_disambig.types import Command, Json, Mention, Option, Unlinked

VERSION = 2  # a state of version 1 opens as it is
PAGE_SIZE = 10  # options, where a question lists them all
_LONGEST_PLACE = 16  # steps, in an error


def count_pages(mention: Mention) -> int:
    return max(1, -(-len(mention.options) // PAGE_SIZE))


@dataclass(frozen=True, slots=True)
class Slot:
    """A mention of a request, as it stands after any answers."""

    mention: Mention
    key: str  # see `Span.key`
    rivals: tuple[str, ...]  # all that it might have meant, for "no, the other one"
    many: bool
    count: int | None = None  # how many were asked for
    offered: tuple[Option, ...] = ()  # when it was last asked about, for "no, the second"
    written: str | None = None  # for a name in a statement, such as SQL: what to put in its place, once it is known
    is_bound: bool = False  # it hangs on the statement's tables, so it is asked about after them
    picked: tuple[Option, ...] = ()  # what replies have left of such a name's options

    @property
    def pool(self) -> tuple[str, ...]:
        """What its question is about. That of an unknown name is about what may have been meant."""
        return self.mention.entities or tuple(entity for option in self.mention.options for entity in option.entities)

    @property
    def noun(self) -> str:
        return self.key.rpartition(" ")[2]


@dataclass(frozen=True, slots=True)
class Exchange:
    """A speaker's last request. It may still be waiting for an answer, and it may yet be corrected."""

    text: str
    verb: str
    turn: int
    time: int
    slots: tuple[Slot, ...]
    latest: int  # the slot that is being asked about, or else was settled last
    asking: bool
    is_fresh: bool = True  # its speaker has said nothing else since
    page: int = 1  # of the question
    commands: tuple[Command, ...] = ()  # whose arguments point into `slots`
    unread: tuple[Unlinked, ...] = ()  # see `Request`

    @property
    def pages(self) -> int:
        """The most that its question can have."""
        return count_pages(self.slots[self.latest].mention)

    @property
    def is_statement(self) -> bool:
        return any(slot.written is not None for slot in self.slots)


@dataclass(frozen=True, slots=True)
class State:
    context: Json
    history: History
    turns: int
    speakers: tuple[str, ...]  # the last two, the latest last
    exchanges: dict[str, Exchange]  # by speaker; "" where turns have none

    @classmethod
    def start(cls, context: Json | None = None) -> "State":
        return cls(context or {}, History.start(), 0, (), {})

    def last_other_speaker(self, speaker: str) -> str | None:
        for other in reversed(self.speakers):
            if other != speaker:
                return other
        return None

    def to_dict(self) -> Json:
        return {"version": VERSION, **_adapter().dump_python(self, mode="json", by_alias=True)}

    @classmethod
    def from_dict(cls, record: Any) -> "State":
        if not isinstance(record, Mapping):
            raise _damaged(f"expected an object, found {describe_value(record)}")
        version = record.get("version")
        if isinstance(version, bool) or not isinstance(version, int) or not 1 <= version < 2**31:
            raise _damaged("version: missing, or not a version number")
        if version > VERSION:
            raise DisambigError(
                f"This dialogue state has version {version}, and this spacy_disambig reads up to {VERSION}. Upgrade it."
            )
        try:
            state = _adapter().validate_python(dict(record))
            state = replace(state, context=read_context(state.context))
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(str(step)[:40] for step in first["loc"][:_LONGEST_PLACE])
            raise _damaged(f"{place}: {first['msg'].lower()}") from None
        except DisambigError as error:
            raise _damaged(str(error).rstrip(".")) from None
        _read_strangers(record["history"], state.history)
        if fault := next(find_faults(state), None):
            raise _damaged(fault)
        return state


@cache
def _adapter() -> TypeAdapter[State]:
    return TypeAdapter(State)


def _read_strangers(stored: Mapping[str, Any], history: History) -> None:
    """Earlier states hold, for each pronoun, only when something that it could mean, but that has no id, came up."""
    strangers = stored.get("strangers", {})
    is_sound = isinstance(strangers, Mapping) and all(
        isinstance(kind, str) and kind.isalpha() and isinstance(time, int) for kind, time in strangers.items()
    )
    if not is_sound:
        raise _damaged("history.strangers: expected a time for each pronoun")
    for kind, time in sorted(strangers.items(), key=lambda item: item[1]):
        history.outsiders.append(Outsider("", "pronoun", kind == "they", kind, "", "", time, Use()))


def _damaged(problem: str) -> DisambigError:
    return DisambigError(f"The dialogue state is damaged: {problem}. Pass what Dialogue.to_dict() returned.")
