"""Read a model's tool call. Only the fields that hold references are resolved, each as one whole phrase."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal
from uuid import UUID

from spacy_disambig.dialogue.context import make_setting
from spacy_disambig.dialogue.listing import shortened
from spacy_disambig.dialogue.state import State
from spacy_disambig.errors import DisambigError, describe_value
from spacy_disambig.lang.words import content_words
from spacy_disambig.pipeline.engine import Work
from spacy_disambig.pipeline.turns import Runner
from spacy_disambig.prompts.ids import Id
from spacy_disambig.prompts.sources import look_up
from spacy_disambig.types import Json, Mention
from spacy_disambig.world.vocabulary import is_code
from spacy_disambig.world.world import World

_LONGEST = 500  # characters; anything longer is no reference


@dataclass(frozen=True, slots=True)
class Doubt:
    """A reference in a tool call that is "ambiguous" among `entities`, or "unknown". `field` is its path: `to[1]`."""

    field: str
    text: str
    status: Literal["ambiguous", "unknown"]
    entities: tuple[str, ...] = ()
    question: str | None = None

    def to_dict(self) -> Json:
        """As plain JSON, to hand back to the model."""
        record: Json = {"field": self.field, "text": self.text, "status": self.status}
        record |= {"entities": list(self.entities)} if self.entities else {}
        return record | ({"question": self.question} if self.question else {})


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call's arguments with ids for its references. Each one that is in `doubts` is None in `arguments`."""

    arguments: Any
    doubts: tuple[Doubt, ...]


@dataclass(slots=True)
class CallReader:
    runner: Runner
    world: World
    state: State  # no reference changes it, so the order of the fields decides nothing
    speaker: str | None
    id_of_label: Callable[[str], Id | None]

    def read(self, arguments: Any, references: Collection[str]) -> ToolCall:
        doubts: list[Doubt] = []

        def copy(value: Any, path: str, is_reference: bool) -> Any:
            if isinstance(value, Mapping):
                paths = {key: f"{path}.{key}" if path else str(key) for key in value}
                return {key: copy(item, paths[key], key in references) for key, item in value.items()}
            if isinstance(value, list | tuple):
                return [copy(item, f"{path}[{i}]", is_reference) for i, item in enumerate(value)]
            if not is_reference or value is None:
                return value
            if isinstance(found := self._resolve(value, path), Doubt):
                doubts.append(found)
                return None
            return found

        try:
            return ToolCall(copy(_parse(arguments), "", False), tuple(doubts))
        except RecursionError:
            raise DisambigError("The call contains itself, or is nested too deeply.") from None

    def _resolve(self, value: Any, path: str) -> str | Doubt:
        world, text = self.world, str(value).strip()
        unknown = Doubt(path, text, "unknown")
        if isinstance(value, bool) or not isinstance(value, str | int | UUID) or not 0 < len(text) <= _LONGEST:
            return unknown
        # An id in plain words, such as "guard", may be a name that others share.
        named = look_up(text, None, world) if is_code(text) else None
        sure = self.id_of_label(text) or (text if text in world.rows and is_code(text) else named and named.id)
        if sure is not None:
            scope = make_setting(self.state.context, None, None, world).scope
            return str(sure) if sure in world.rows and (scope is None or world.rows[str(sure)] in scope) else unknown
        _, outcome = self.runner.play(text, {}, Work(replace(self.state, exchanges={}), self.speaker))
        mentions = outcome.mentions
        if not mentions or outcome.unlinked or any(mention.status == "unknown" for mention in mentions):
            return unknown
        spans = [span for mention in mentions for span in _spans(mention)]
        words = content_words(text, world.language)
        if not all(any(start <= word.start < end for start, end in spans) for word in words):
            return unknown  # "the dragon of Corwin" is not Corwin
        entities = tuple(dict.fromkeys(entity for mention in mentions for entity in shortened(mention).entities))
        if len(entities) == 1 and all(mention.status == "resolved" for mention in mentions):
            return entities[0]
        return Doubt(path, text, "ambiguous", entities, outcome.question.text if outcome.question else None)


def _spans(mention: Mention) -> Iterator[tuple[int, int]]:
    yield mention.start, max([mention.end, *(end for one in mention.qualifiers for _, end in _spans(one))])
    for qualifier in mention.qualifiers:
        yield from _spans(qualifier)


def _parse(arguments: Any) -> Any:
    """Some models' libraries hand over the arguments as JSON text."""
    try:
        parsed = json.loads(arguments) if isinstance(arguments, str) else arguments
    except ValueError as error:
        raise DisambigError(f"arguments: not valid JSON: {error}.") from None
    if not isinstance(parsed, Mapping | list | tuple):
        raise DisambigError(f"arguments: expected an object or a list, found {describe_value(parsed)}.")
    return parsed
