"""Take a log line in a given state and world. Nothing is kept here: the next state goes back to the caller."""

import json
from dataclasses import dataclass
from functools import lru_cache

from spacy.language import Language

from spacy_disambig.batch.annotate import Annotator, Result
from spacy_disambig.batch.log import Line, read_turn
from spacy_disambig.dialogue.context import CONTEXT_KEYS, read_context
from spacy_disambig.dialogue.state import State
from spacy_disambig.errors import misspelt_key
from spacy_disambig.pipeline.dialogue import Dialogue
from spacy_disambig.pipeline.engine import Work
from spacy_disambig.pipeline.extensions import record_of
from spacy_disambig.pipeline.kb import WorldKB
from spacy_disambig.pipeline.turns import Runner
from spacy_disambig.service.compact import compact
from spacy_disambig.service.offsets import Recounter, Unit
from spacy_disambig.service.reading import check_context, check_keys, check_text, required
from spacy_disambig.types import Json

_USED = ("text", "speaker", "dialogue", "context", "state")
_LONGEST_KEY = 20  # characters; a longer one is like none of ours
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def encode(value: object) -> bytes:
    return _encode(value).encode("utf-8", "backslashreplace")


@dataclass(frozen=True, slots=True)
class AnswerFormat:
    """How the caller wants its answers."""

    offsets: Unit = "codepoints"
    compact: bool = False


class Turns:
    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        self._forgetting_words = Annotator(nlp).forgetting_words

    def take(self, line: Line, state: State, kb: WorldKB, answer_format: AnswerFormat) -> tuple[Result, State]:
        turn = read_turn(line)
        runner, work = Runner(self.nlp, kb), Work(state, turn.speaker)
        if runner.is_bare:
            outcome = runner.resolve(turn.text, turn.context, work)
        else:
            with self._forgetting_words():
                outcome = runner.play(turn.text, turn.context, work)[1]
        record = record_of(outcome)
        if answer_format.offsets != "codepoints":
            Recounter(answer_format.offsets, _earlier_texts(state, turn.context)).recount(record, turn.text)
        if answer_format.compact:
            return Result(Line(line.number, "{}", {}), **compact(record)), outcome.state
        return Result(line, **record), outcome.state

    def ask(self, fields: Json, state: State, kb: WorldKB) -> tuple[Json, State]:
        """Put a question to a character."""
        check_keys(fields, ("text", "beliefs", "speaker", "context"))
        turn, beliefs = read_turn(line_from(fields)), required(fields, "beliefs", dict)
        chat = Dialogue.from_dict(self.nlp, state.to_dict(), kb=kb)
        with self._forgetting_words():
            answer = chat.ask(turn.text, beliefs, turn.speaker, **read_context(turn.context))
        return answer.to_dict(), State.from_dict(chat.to_dict())


def line_from(fields: Json) -> Line:
    check_text(required(fields, "text", str))
    check_context(fields.get("context"))
    return Line(1, _encode(fields), fields)


def warnings_about(fields: Json) -> list[str]:
    """A line may have keys of its own. But a scope beside `context`, rather than in it, would silently do nothing."""
    return [warning for key in fields if len(key) <= _LONGEST_KEY and (warning := _warning_about(key))]


@lru_cache(maxsize=1000)
def _warning_about(key: str) -> str:
    if key == "state":  # /v1/resolve has taken its own out by now
        return '"state" is not used, since this dialogue is kept here. To go on from a state, PUT it to the dialogue.'
    advice = 'Put it inside "context".' if key in CONTEXT_KEYS else key not in _USED and misspelt_key(key, _USED)
    return f'"{key}" is not used. {advice}' if advice else ""


def _earlier_texts(state: State, context: Json) -> dict[int, str]:
    texts = {exchange.turn: exchange.text for exchange in state.exchanges.values()}
    query = (context.get("pending") or {}).get("original_query")
    return texts | {max(state.turns - 1, 0): query} if isinstance(query, str) else texts
