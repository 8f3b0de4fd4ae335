"""Errors for broken input. Doubt about a reference is a result, never an exception."""

from collections.abc import Iterable
from difflib import get_close_matches


class DisambigError(ValueError):
    """Something that the user supplied can't be used. The message says where, why and what to do."""


class WorldError(DisambigError):
    """A world is broken. `problems` holds every fault, one line each."""

    def __init__(self, problems: Iterable[str]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(self.problems)


def did_you_mean(word: str, choices: Iterable[str], cutoff: float = 0.7) -> str:
    """A sentence that suggests the nearest choice, or nothing where none is near."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    near = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=cutoff)
    return f'Did you mean "{by_lower_case[near[0]]}"?' if near else ""


def misspelt_key(key: str, known: Iterable[str]) -> str:
    """Users may add keys of their own, so only one that is very near a known key is taken for a mistake."""
    return did_you_mean(key, known, cutoff=0.8)


def describe_value(value: object) -> str:
    """Name a JSON value as its author would."""
    if isinstance(value, dict | list | tuple):
        return "an object" if isinstance(value, dict) else "a list"
    if isinstance(value, str):
        return f'the text "{value[:40]}"'
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return f"the number {value}" if isinstance(value, int | float) else f"a Python {type(value).__name__}"
