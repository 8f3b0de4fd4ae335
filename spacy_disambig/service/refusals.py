"""Why a request was refused, in a form that a program can act on."""

import re
from typing import Literal

from spacy_disambig.errors import DisambigError, WorldError
from spacy_disambig.types import Json

Code = Literal[
    "bad_json", "no_token", "forbidden", "not_found", "wrong_method", "conflict", "too_large", "invalid", "internal",
    "unavailable",
]  # fmt: skip

_PLACE = re.compile(r"([^\s:]+): ")  # messages begin with it
_LONGEST_MESSAGE = 1000  # characters; a message may quote what was sent
_MOST_PROBLEMS = 20


class Refusal(DisambigError):
    """`field` is the part of the request that is at fault, such as "context.scope" or "changes[2].id"."""

    def __init__(self, field: str | None, problem: str, code: Code = "invalid") -> None:
        super().__init__(f"{field}: {problem}" if field else problem)
        self.field = field
        self.code = code


def describe(error: DisambigError) -> Json:
    problems = error.problems if isinstance(error, WorldError) else (str(error),)
    first, *others = (problem[:_LONGEST_MESSAGE] for problem in problems[:_MOST_PROBLEMS])
    if isinstance(error, Refusal):
        return {"error": first, "code": error.code, "field": error.field and error.field[:_LONGEST_MESSAGE]}
    place = _PLACE.match(first)
    return {"error": "\n".join([first, *others]), "code": "invalid", "field": place and place[1]}
