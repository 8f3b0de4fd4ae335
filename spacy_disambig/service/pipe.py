"""`annotate WORLD - -o -` for an engine that holds it open: between turns, a line may be an operation.

An operation has an "op" and no "text", so it is a line that no log could use. Until the first, the pipe is `annotate`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import get_args

from spacy.language import Language

from spacy_disambig.batch.annotate import Result, States
from spacy_disambig.batch.formats import Format
from spacy_disambig.batch.log import Line, dialogue_of
from spacy_disambig.batch.run import Rendered, Renderer
from spacy_disambig.dialogue.state import State
from spacy_disambig.errors import DisambigError, describe_value, did_you_mean
from spacy_disambig.pipeline.kb import WorldKB
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.service import lookups
from spacy_disambig.service.offsets import Unit
from spacy_disambig.service.reading import check_depth, check_keys, optional, read_batch, read_state, required
from spacy_disambig.service.refusals import Refusal, describe
from spacy_disambig.service.turns import AnswerFormat, Turns, encode
from spacy_disambig.service.worlds import naming_fields
from spacy_disambig.types import Json

# Each operation's keys. With any other it is refused, so that a log's own "op" can't change the world.
OPERATIONS = {
    "put": ("id", "record"),
    "patch": ("id", "record"),
    "delete": ("id", "record"),
    "apply": ("changes",),
    "get": ("id",),
    "list": ("in", "nested"),
    "search": ("q", "k", "type"),
    "save": (),
    "restore": ("state",),
    "end": (),
    "save_world": (),
    "restore_world": ("changes",),
    "configure": ("offsets", "compact"),
}


class Pipe(Renderer):
    def __init__(self, nlp: Language, form: Format) -> None:
        super().__init__(nlp, form)
        self._form, self._turns, self._answer_format = form, Turns(nlp), AnswerFormat()
        self._base = self._kb = find_kb(nlp)

    def __call__(self, lines: Sequence[Line], states: States) -> list[Rendered]:
        rendered: list[Rendered] = []
        for is_operation, run in groupby(lines, _is_operation):
            if is_operation:
                rendered += (self._operate(line, states) for line in run)
            elif self._kb is self._base and self._answer_format == AnswerFormat():
                rendered += super().__call__(list(run), states)
            else:
                rendered += (self._take(line, states) for line in run)
        return rendered

    def _take(self, line: Line, states: States) -> Rendered:
        dialogue = dialogue_of(line)
        state = None if dialogue is None else states.get(dialogue)
        try:
            result, state = self._turns.take(line, state or State.start(), self._kb, self._answer_format)
        except DisambigError as error:
            result = Result(line, error=f"{line.place}: {error}")
        else:
            if dialogue is not None:
                states[dialogue] = state
        return self._form.render(result), result.error, [mention["status"] for mention in result.mentions]

    def _operate(self, line: Line, states: States) -> Rendered:
        fields = line.fields or {}
        try:
            check_depth(fields)
            check_keys(fields, ("op", "dialogue", *OPERATIONS[op := _read_op(fields["op"])]))
            operation: Callable[[Line, Json, States], Json | None] = getattr(self, f"_{op}")
            return encode({"op": op, "ok": True} | (operation(line, fields, states) or {})) + b"\n", "", []
        except DisambigError as error:  # it comes out as any bad line does
            described = describe(error)
            result = Result(line, error=f"{line.place}: {described['error']}")
            return self._form.render(result), result.error, []

    def _change(self, batch: list[Json], is_single: bool = False) -> None:
        """They go into a fork, so that they can be saved apart from the world."""
        kb: WorldKB = self._base.fork() if self._kb is self._base else self._kb
        with naming_fields(batch, is_single):
            kb.apply(batch)
        self._kb = kb

    def _put(self, line: Line, fields: Json, states: States) -> None:
        change = {key: value for key, value in fields.items() if key != "dialogue"}
        self._change(read_batch({"changes": [change]}), is_single=True)

    _patch = _delete = _put

    def _apply(self, line: Line, fields: Json, states: States) -> None:
        self._change(read_batch(fields))

    def _get(self, line: Line, fields: Json, states: States) -> Json:
        return {"record": lookups.get_entity(self._kb, required(fields, "id", str))}

    def _list(self, line: Line, fields: Json, states: States) -> Json:
        holder, nested = optional(fields, "in", str), optional(fields, "nested", bool)
        return lookups.list_entities(self._kb, holder, bool(nested), 0, None)

    def _search(self, line: Line, fields: Json, states: States) -> Json:
        most, kind = optional(fields, "k", int), optional(fields, "type", str)
        return lookups.search(self._kb, required(fields, "q", str), lookups.FOUND if most is None else most, kind)

    def _save(self, line: Line, fields: Json, states: States) -> Json:
        try:
            return {"state": (states.get(_dialogue(line)) or State.start()).to_dict()}
        except UnicodeError:
            raise Refusal("dialogue", "its speaker or context has half a character, which can't be saved.") from None

    def _restore(self, line: Line, fields: Json, states: States) -> None:
        states[_dialogue(line)] = read_state(required(fields, "state", dict))

    def _end(self, line: Line, fields: Json, states: States) -> None:
        states[_dialogue(line)] = State.start()

    def _save_world(self, line: Line, fields: Json, states: States) -> Json:
        return {"changes": self._kb.fork().changes()}

    def _restore_world(self, line: Line, fields: Json, states: States) -> None:
        self._kb = self._base.fork(optional(fields, "changes", dict))

    def _configure(self, line: Line, fields: Json, states: States) -> None:
        given: Json = {"offsets": optional(fields, "offsets", str), "compact": optional(fields, "compact", bool)}
        if given["offsets"] not in (None, *get_args(Unit)):
            problem = f"expected one of {', '.join(get_args(Unit))}, found {describe_value(given['offsets'])}."
            raise Refusal("offsets", problem)
        self._answer_format = replace(
            self._answer_format, **{key: value for key, value in given.items() if value is not None}
        )


def _is_operation(line: Line) -> bool:
    return line.fields is not None and "op" in line.fields and "text" not in line.fields


def _read_op(op: object) -> str:
    if not isinstance(op, str) or op not in OPERATIONS:
        advice = did_you_mean(str(op), OPERATIONS) or f'Use {", ".join(OPERATIONS)}; or give a turn its "text".'
        raise Refusal("op", f"{describe_value(op)} is no operation. {advice}")
    return op


def _dialogue(line: Line) -> str:
    if (dialogue := dialogue_of(line)) is None:
        raise Refusal("dialogue", "missing. Name it as its turns do.")
    return dialogue
