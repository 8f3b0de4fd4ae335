"""What must hold of a stored state beyond its types. A client may send any, and later turns trust it."""

from collections.abc import Iterator, Sequence, Sized
from itertools import pairwise
from typing import TYPE_CHECKING

from spacy_disambig.linking.history import History, Use
from spacy_disambig.mentions.chunker import LONGEST_TURN
from spacy_disambig.types import Argument, Mention, Option

if TYPE_CHECKING:
    from spacy_disambig.dialogue.state import Exchange, Slot, State

Faults = Iterator[str]  # each "place: what is wrong"

_LARGEST = 2**53  # any JSON reader keeps such a number, and no sum of a few overflows a float
_LONGEST_LIST = 100  # in the history, which keeps fewer. A turn's cost grows with the square of these lists
_DEEPEST = 40  # qualifiers within qualifiers


def find_faults(state: "State") -> Faults:
    if None in state.context.values():
        yield "context: holds a null"
    yield from _outside("turns", state.turns)
    yield from _too_long("speakers", state.speakers, 2)
    yield from _within("history", _of_history(state.history))
    for speaker, exchange in state.exchanges.items():
        name = speaker[:40] or '""'
        yield from _within(f"exchanges.{name}", _of_exchange(exchange, state))


def _within(place: str, faults: Faults) -> Faults:
    return (f"{place}.{fault}" for fault in faults)


def _outside(place: str, number: float | None, least: int = 0, most: int = _LARGEST) -> Faults:
    if number is not None and not least <= number <= most:
        yield f"{place}: expected a number from {least:,} to {most:,}"


def _too_long(place: str, items: Sized, most: int = _LONGEST_LIST) -> Faults:
    if len(items) > most:
        yield f"{place}: is longer than {most:,}"


def _of_history(history: History) -> Faults:
    now = history.time
    yield from _outside("time", now)
    yield from _outside("count", history.count)
    yield from _outside("coverage", history.coverage, 0, 1)
    yield from _outside("choices_time", history.choices_time, 0, now)
    yield from _too_long("traces", history.antecedents)
    for name in ("voices", "outsiders", "choices"):
        yield from _too_long(name, getattr(history, name))
    for i, antecedent in enumerate(history.antecedents):
        if not antecedent.entities:
            yield f"traces.{i}.entities: is empty"
        yield from _too_long(f"traces.{i}.entities", antecedent.entities)
        yield from _outside(f"traces.{i}.time", antecedent.time, 0, now)
        yield from _of_use(f"traces.{i}.use", antecedent.use)
    if any(earlier.time > later.time for earlier, later in pairwise(history.antecedents)):
        yield "traces: are not in the order of their times"
    for i, outsider in enumerate(history.outsiders):
        yield from _outside(f"outsiders.{i}.time", outsider.time, 0, now)
        yield from _of_use(f"outsiders.{i}.use", outsider.use)
    for i, voice in enumerate(history.voices):
        yield from _outside(f"voices.{i}.time", voice.time, -1, now)
    for key, entities in history.answers.items():
        if not entities:
            yield f"answers.{key[:40]}: is empty"


def _of_use(place: str, use: Use) -> Faults:
    yield from _outside(f"{place}.order", use.order)
    yield from _outside(f"{place}.clause", use.clause, -1, LONGEST_TURN)


def _of_exchange(exchange: "Exchange", state: "State") -> Faults:
    slots, text = exchange.slots, exchange.text
    yield from _too_long("text", text, LONGEST_TURN)
    yield from _outside("turn", exchange.turn, 0, state.turns)
    yield from _outside("time", exchange.time, 0, state.history.time + 1)
    if not 0 <= exchange.latest < len(slots):
        yield "latest: there is no such slot"
    elif not 1 <= exchange.page <= exchange.pages:
        yield "page: there is no such page"
    elif exchange.asking and not slots[exchange.latest].mention.options:
        yield "asking: a question has no options"
    for i, slot in enumerate(slots):
        yield from _within(f"slots.{i}", _of_slot(slot, text))
    for argument in (argument for command in exchange.commands for argument in command.arguments):
        if not 0 <= (argument.mention or 0) < len(slots):
            yield "commands: there is no such mention"
        yield from _within("commands", _of_offsets(argument, text))


def _of_slot(slot: "Slot", text: str) -> Faults:
    yield from _within("mention", _of_mention(slot.mention, text))
    yield from _outside("count", slot.count)
    yield from _of_options("offered", slot.offered)
    yield from _of_options("picked", slot.picked)


def _of_offsets(part: Mention | Argument, text: str) -> Faults:
    yield from _outside("end", part.end, 0, len(text))
    yield from _outside("start", part.start, 0, part.end)


def _of_mention(mention: Mention, text: str, depth: int = 0) -> Faults:
    yield from _of_offsets(mention, text)
    if len(mention.text) != mention.end - mention.start:
        yield "text: is not what lies between its start and its end"
    if mention.status != "unknown" and not mention.entities:
        yield f"entities: is empty, though the mention is {mention.status}"
    if mention.status == "resolved" and mention.options:
        yield "options: a resolved mention has none"
    yield from _of_options("options", mention.options)
    yield from _outside("quantity", mention.quantity)
    for i, candidate in enumerate(mention.candidates):
        yield from _outside(f"candidates.{i}.probability", candidate.probability, 0, 1)
    for name in ("turn", "start", "end") if mention.replaces else ():
        yield from _outside(f"replaces.{name}", getattr(mention.replaces, name))
    if depth == _DEEPEST and mention.qualifiers:
        yield "qualifiers: are nested too deeply"
    for i, qualifier in enumerate(mention.qualifiers if depth < _DEEPEST else ()):
        yield from _within(f"qualifiers.{i}", _of_mention(qualifier, text, depth + 1))


def _of_options(place: str, options: Sequence[Option]) -> Faults:
    return (f"{place}.{i}.entities: is empty" for i, option in enumerate(options) if not option.entities)
