"""Read a log's `gold` labels."""

from pathlib import Path
from typing import Any, NamedTuple, get_args

from spacy_disambig.batch.log import Line, Turn, read_turn
from spacy_disambig.batch.readers.files import Log
from spacy_disambig.errors import DisambigError, describe_value, did_you_mean, misspelt_key
from spacy_disambig.pipeline.labels import LABEL_KEYS, OF_A_COMMAND, Gold
from spacy_disambig.types import Json, Status
from spacy_disambig.world.reading.fields import FieldError, read_text, read_texts
from spacy_disambig.world.world import World

GENERATED = "generated"  # the key that marks a turn from `generate`
_PARTIAL_GOLD = "partial_gold"  # in place of "gold", where only some of a turn's phrases have labels
_EXAMPLE = '[{"entities": ["lamp"]}]'
_MOST_PROBLEMS = 20


class LabelledTurn(NamedTuple):
    line: Line
    turn: Turn
    gold: tuple[Gold, ...] | None  # None where the turn is context only

    @property
    def is_partial(self) -> bool:
        return _key_of(self.line.fields or {}) == _PARTIAL_GOLD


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
    given = fields.get(key := _key_of(fields))
    if given is None:
        return None
    if not isinstance(given, list | dict):
        raise DisambigError(f"{key}: expected a list such as {_EXAMPLE}, found {describe_value(given)}.")
    labels = []
    for index, entry in enumerate(given if isinstance(given, list) else [given]):
        try:
            labels.append(_read_label(entry, fields["text"], world))
        except FieldError as error:
            raise DisambigError(f"{key}[{index}]: {error}".strip()) from None
    return tuple(labels)


def _key_of(fields: Json) -> str:
    partial = fields.get(_PARTIAL_GOLD)
    return _PARTIAL_GOLD if partial and isinstance(partial, list | dict) and fields.get("gold") is None else "gold"


def _read_label(entry: Any, text: str, world: World) -> Gold:
    if not isinstance(entry, dict):
        raise FieldError(f"expected an object, found {describe_value(entry)}. Write the labels as {_EXAMPLE}.")
    for key in entry:  # a key of the user's own, such as "rule", is no misspelling of one that came later
        if key not in LABEL_KEYS and (suggestion := misspelt_key(key, LABEL_KEYS[: -len(OF_A_COMMAND)])):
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
