"""Read a log's `gold` labels, and find the mention that each label is about."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from spacy_disambig.batch.log import Line, Turn, read_turn
from spacy_disambig.batch.readers.files import Log
from spacy_disambig.errors import DisambigError, describe_value, did_you_mean, misspelt_key
from spacy_disambig.types import Json, Mention, Status
from spacy_disambig.world.reading.fields import FieldError, read_text, read_texts
from spacy_disambig.world.world import World

_KEYS = ("status", "entities", "start", "end", "head", "modifiers", "kind", "verb", "role", "quantity")
_OF_A_COMMAND = ("verb", "role", "quantity")
_EXAMPLE = '[{"entities": ["lamp"]}]'
_MOST_PROBLEMS = 20


@dataclass(frozen=True, slots=True)
class Gold:
    """What one phrase should come to. None is for what the label leaves out."""

    status: Status
    entities: tuple[str, ...]
    start: int | None = None
    end: int | None = None
    head: str | None = None
    modifiers: tuple[str, ...] | None = None
    kind: str | None = None  # the row that it counts towards in a breakdown
    verb: str | None = None
    role: str | None = None
    quantity: int | None = None

    def to_dict(self) -> Json:
        values = {key: getattr(self, key) for key in _KEYS}
        return {key: list(v) if isinstance(v, tuple) else v for key, v in values.items() if v is not None}

    def is_met_by(self, mention: Mention) -> bool:
        return mention.status == self.status and set(mention.entities) == set(self.entities)

    def differences(self, mention: Mention) -> list[str]:
        """Which of its verb, role and quantity the mention does not have."""
        given = (key for key in _OF_A_COMMAND if getattr(self, key) is not None)
        return [key for key in given if getattr(self, key) != getattr(mention, key)]


class LabelledTurn(NamedTuple):
    line: Line
    turn: Turn
    gold: tuple[Gold, ...] | None  # None where the turn is context only


class Pair(NamedTuple):
    """No mention: the label was missed. No label: a link or a question where there should be none."""

    gold: Gold | None
    mention: Mention | None


def read_labelled_log(log: Log | Path, world: World) -> list[LabelledTurn]:
    """Every turn of a log. Raises DisambigError with its faults together, each by file and line."""
    turns, problems = [], []
    for line in log if isinstance(log, Log) else Log([log]):
        try:
            turns.append(LabelledTurn(line, read_turn(line), read_gold(line.fields or {}, world)))
        except DisambigError as error:
            problems.append(f"{line.place}: {error}")
        if len(problems) == _MOST_PROBLEMS:
            problems.append(f"{line.source}: stopped after {_MOST_PROBLEMS} bad lines.")
            break
    if problems:
        raise DisambigError("\n".join(problems))
    return turns


def read_gold(fields: Json, world: World) -> tuple[Gold, ...] | None:
    """The labels of a turn whose text has been checked. The caller adds the file and line to an error."""
    given = fields.get("gold")
    if given is None:
        return None
    if not isinstance(given, list | dict):
        raise DisambigError(f"gold: expected a list such as {_EXAMPLE}, found {describe_value(given)}.")
    labels = []
    for index, entry in enumerate(given if isinstance(given, list) else [given]):
        try:
            labels.append(_read_label(entry, fields["text"], world))
        except FieldError as error:
            raise DisambigError(f"gold[{index}]: {error}".strip()) from None
    return tuple(labels)


def _read_label(entry: Any, text: str, world: World) -> Gold:
    if not isinstance(entry, dict):
        raise FieldError(f"expected an object, found {describe_value(entry)}. Write the labels as {_EXAMPLE}.")
    for key in entry:  # a key of the user's own, such as "rule", is no misspelling of one that came later
        if key not in _KEYS and (suggestion := misspelt_key(key, _KEYS[: -len(_OF_A_COMMAND)])):
            raise FieldError(f'unknown key "{key}". {suggestion}')
    status = _read_status(entry.get("status"))
    entities = tuple(dict.fromkeys(read_texts(entry.get("entities"))))
    for entity in entities:
        if entity not in world.rows:
            raise FieldError(f'no entity "{entity}". {did_you_mean(entity, world.rows)}')
    if status == "unknown" and entities:
        raise FieldError('the status is "unknown", so "entities" must be empty.')
    if status != "unknown" and not entities:
        raise FieldError('no "entities". List the ids, or write "status": "unknown".')
    head, kind = (None if entry.get(key) is None else read_text(entry[key]) for key in ("head", "kind"))
    modifiers = None if entry.get("modifiers") is None else read_texts(entry["modifiers"])
    start, end = _read_offsets(entry.get("start"), entry.get("end"), text)
    verb, role = (_read_word(key, entry.get(key)) for key in ("verb", "role"))
    return Gold(status, entities, start, end, head, modifiers, kind, verb, role, _read_quantity(entry.get("quantity")))


def _read_word(key: str, value: Any) -> str | None:
    if value is not None and not (isinstance(value, str) and value.strip()):
        raise FieldError(f'"{key}" is {describe_value(value)}. Give it as text: "verb": "pick up", "role": "object".')
    return value and " ".join(value.lower().split())


def _read_quantity(value: Any) -> int | None:
    if value is not None and (type(value) not in (int, float) or not value >= 0 or value % 1 != 0):
        raise FieldError(f'"quantity" is {describe_value(value)}. Give a whole number, or leave it out.')
    return None if value is None else int(value)


def _read_status(value: Any) -> Status:
    statuses: tuple[Status, ...] = get_args(Status)
    for status in statuses:
        if status == ("resolved" if value is None else value):
            return status
    advice = did_you_mean(str(value), statuses) or "Use resolved, ambiguous or unknown."
    raise FieldError(f"{describe_value(value)} is not a status. {advice}")


def _read_offsets(start: Any, end: Any, text: str) -> tuple[int | None, int | None]:
    if start is None and end is None:
        return None, None
    for key, value in (("start", start), ("end", end)):
        if isinstance(value, bool) or not isinstance(value, int | float) or value % 1 != 0:
            raise FieldError(
                f'"{key}" is {describe_value(value)}. Give "start" and "end" as whole numbers, or neither.'
            )
    if not 0 <= start < end <= len(text):
        raise FieldError(f"{start} to {end} is no span of the text, which has {len(text)} characters. Count from 0.")
    return int(start), int(end)


def pair_labels(labels: Sequence[Gold], mentions: Sequence[Mention], partial: bool = False) -> list[Pair]:
    """Each label with its mention, then each link or question that no label accounts for.

    With `partial`, only some of a turn's phrases are labelled, so those are left out, unless `gold` is empty.
    A qualifier belongs to its mention and needs no label of its own. The mentions returned are the objects given.
    """
    labels = _regroup(labels, mentions)
    paired: dict[int, Mention] = {}
    _pair_by_place(labels, list(flatten(mentions)), paired)
    level = list(mentions)
    while level:  # a qualifier comes after its mention, so that a landmark never passes for the referent
        _pair_by_content(labels, level, paired)
        level = [inner for outer in level if _is_taken(outer, paired) for inner in outer.qualifiers]
    spare = [mention for mention in mentions if not _is_taken(mention, paired)]
    spare.sort(key=lambda mention: not mention.entities)
    for index, label in enumerate(labels):
        if spare and label.start is None and index not in paired:
            paired[index] = spare.pop(0)
    strays = [] if partial and labels else [mention for mention in spare if mention.entities]
    return [Pair(label, paired.get(index)) for index, label in enumerate(labels)] + [Pair(None, m) for m in strays]


def flatten(mentions: Iterable[Mention]) -> Iterator[Mention]:
    """Each mention, followed by its qualifiers."""
    for mention in mentions:
        yield mention
        yield from flatten(mention.qualifiers)


def _regroup(labels: Sequence[Gold], mentions: Sequence[Mention]) -> list[Gold]:
    """Without offsets, one label for a and b says the same as a label for each. Group them as the mentions do."""
    loose = [label for label in labels if label.start is None and label.status == "resolved" and label.head is None]
    wanted = {entity for label in loose for entity in label.entities}
    links = [mention for mention in mentions if mention.status == "resolved" and wanted.issuperset(mention.entities)]
    unmet = [label for label in loose if not any(map(label.is_met_by, flatten(mentions)))]
    spare = [link for link in links if not any(label.is_met_by(link) for label in labels)]
    if not unmet or {e for label in unmet for e in label.entities} != {e for link in spare for e in link.entities}:
        return list(labels)
    regrouped = [replace(unmet[0], entities=link.entities) for link in spare]
    return [label for label in labels if label not in unmet] + regrouped


def _pair_by_place(labels: list[Gold], mentions: list[Mention], paired: dict[int, Mention]) -> None:
    merits = [
        ((overlap, label.is_met_by(mention)), index, mention)
        for index, label in enumerate(labels)
        for mention in mentions
        if (overlap := _overlap(label, mention))
    ]
    _pair_best_first(merits, paired)


def _overlap(label: Gold, mention: Mention) -> float:
    """From 0 to 1. A label may cover a whole mention or only its head, but not just its qualifiers."""
    if label.start is None or label.end is None:
        return 0
    labelled, whole = set(range(label.start, label.end)), set(range(mention.start, mention.end))
    own = whole.difference(*(range(inner.start, inner.end) for inner in mention.qualifiers)) or whole
    if labelled.isdisjoint(own):
        return 0
    return max(len(labelled & span) / len(labelled | span) for span in (own, whole))


def _pair_by_content(labels: list[Gold], mentions: list[Mention], paired: dict[int, Mention]) -> None:
    merits = [
        (likeness, index, mention)
        for index, label in enumerate(labels)
        for mention in mentions
        if label.start is None and any(likeness := _likeness(label, mention))
    ]
    _pair_best_first(merits, paired)


def _likeness(label: Gold, mention: Mention) -> tuple[float, ...]:
    wanted = set(label.entities)
    return (
        label.is_met_by(mention),
        label.is_met_by(mention) and not label.differences(mention),
        label.head is not None and label.head.lower() == mention.head.lower(),
        not wanted.isdisjoint(mention.entities[:1]),
        not wanted.isdisjoint(mention.entities),
        any(candidate.id in wanted for candidate in mention.candidates),
    )


def _pair_best_first(merits: Sequence[tuple[tuple[float, ...], int, Mention]], paired: dict[int, Mention]) -> None:
    for _, index, mention in sorted(merits, key=lambda merit: merit[0], reverse=True):
        if index not in paired and not _is_taken(mention, paired):
            paired[index] = mention


def _is_taken(mention: Mention, paired: dict[int, Mention]) -> bool:
    return any(mention is taken for taken in paired.values())
