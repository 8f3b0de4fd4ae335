"""Read what a program sent: the JSON itself, then its fields. All that can be too large has its limit here."""

import json
import math
import re
from collections.abc import Collection
from typing import Any, TypeVar

from spacy_disambig.dialogue.state import State
from spacy_disambig.encoding import decode
from spacy_disambig.errors import DisambigError, describe_value, did_you_mean
from spacy_disambig.service.refusals import Refusal
from spacy_disambig.types import Json

T = TypeVar("T")

LARGEST_BODY = 4_000_000  # bytes
DEEPEST = 100  # levels of JSON
LONGEST_TEXT = 10_000  # characters; every other request waits for a turn
LONGEST_NAME = 200  # characters of a dialogue's id, a fork's name or an idempotency key
MOST_CHANGES = 1000  # in a batch
MOST_REMEMBERED = 1000  # entries in each list of a state, where a dialogue keeps 500 at most
MOST_LISTED = 1000  # entities or forks in one answer

_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_KINDS: dict[type, str] = {str: "text", dict: "an object", list: "a list", bool: "true or false", int: "a whole number"}


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


_parse = json.JSONDecoder(parse_float=_finite, parse_constant=_finite).decode


def read_json(data: bytes) -> Json:
    try:
        text = decode(data)
        value = _parse(text)
    except UnicodeDecodeError:
        raise Refusal("body", "not text in a known encoding. Send UTF-8.", "bad_json") from None
    except json.JSONDecodeError as error:
        problem = f"not valid JSON at line {error.lineno}, column {error.colno} ({error.msg})."
        raise Refusal("body", problem if data else "empty. Send a JSON object.", "bad_json") from None
    except ValueError:
        raise Refusal("body", "holds NaN, or a number that is too large.", "bad_json") from None
    except RecursionError:
        raise _too_deep() from None
    if not isinstance(value, dict):
        raise Refusal("body", f"expected an object, found {describe_value(value)}.")
    if text.count("{") + text.count("[") > DEEPEST:
        check_depth(value)
    return replace_surrogates(value) if _ESCAPED_SURROGATE.search(text) else value


def check_depth(value: Json) -> None:
    level: list[Any] = [value]
    for _ in range(DEEPEST):
        inner = (item for outer in level for item in (outer.values() if type(outer) is dict else outer))
        if not (level := [item for item in inner if type(item) is dict or type(item) is list]):
            return
    raise _too_deep()


def _too_deep() -> Refusal:
    return Refusal("body", f"nested more than {DEEPEST} levels deep.", "too_large")


def replace_surrogates(value: Json) -> Json:
    """JavaScript and C# cut emoji in half with ease, and no half can be stored. Offsets stay the same."""
    mended: Json = json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    return mended


def optional(fields: Json, key: str, kind: type[T]) -> T | None:
    """Serialisers write null for what is not set, so null counts as left out."""
    value = fields.get(key)
    if value is not None and type(value) is not kind:
        raise Refusal(key, f"expected {_KINDS[kind]}, found {describe_value(value)}.")
    return value


def required(fields: Json, key: str, kind: type[T]) -> T:
    if (value := optional(fields, key, kind)) is None:
        near = next((other for other in fields if other != key and did_you_mean(other, [key])), None)
        raise Refusal(key, f'missing. Rename "{near}" to "{key}".' if near else f"missing. It is {_KINDS[kind]}.")
    return value


def check_keys(given: Collection[str], known: Collection[str], what: str = "key") -> None:
    for key in given:
        if key not in known:
            advice = did_you_mean(key, known) or (f"Use {', '.join(known)}." if known else "There are none here.")
            raise Refusal(key, f"unknown {what}. {advice}")


def check_text(text: str, field: str = "text") -> None:
    if len(text) > LONGEST_TEXT:
        raise Refusal(field, f"longer than {LONGEST_TEXT:,} characters.", "too_large")


def check_context(context: object, field: str = "context") -> None:
    """These two hold words, which cost as much to read as a turn's. Ids cost little."""
    if isinstance(context, dict):
        pending = context.get("pending")
        check_text(str(context.get("recent")), f"{field}.recent")
        if isinstance(pending, dict):
            check_text(str(pending.get("original_query")), f"{field}.pending.original_query")


def read_batch(fields: Json) -> list[Any]:
    changes = required(fields, "changes", list)
    if len(changes) > MOST_CHANGES:
        raise Refusal("changes", f"a batch holds {MOST_CHANGES:,} at most, not {len(changes):,}.", "too_large")
    return list(map(_without_nulls, changes))


def _without_nulls(change: Any) -> Any:
    """A typed client has one class for all three changes, so its delete has a null record."""
    return {key: value for key, value in change.items() if value is not None} if type(change) is dict else change


def read_state(record: Json | None) -> State:
    """With no record, a new dialogue starts."""
    if record is None:
        return State.start()
    history = record.get("history")
    for name, part in (record | (history if isinstance(history, dict) else {})).items():
        if name != "choices" and isinstance(part, list | dict) and len(part) > MOST_REMEMBERED:
            raise Refusal("state", f'"{name}" has more than {MOST_REMEMBERED:,} entries.', "too_large")
    check_context(record.get("context"), "state.context")
    try:
        return State.from_dict(record)
    except DisambigError as error:
        advice = "Send it back as it was given to you."
        raise Refusal("state", str(error).replace("Pass what Dialogue.to_dict() returned.", advice)) from None
