"""Errors for broken input. Doubt about a reference is a result, never an exception."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from heapq import nsmallest

_MOST_COMPARED = 5000


class DisambigError(ValueError):
    """Something that the user supplied can't be used. The message says where, why and what to do."""


class WorldError(DisambigError):
    """A world is broken. `problems` holds every fault, one line each."""

    def __init__(self, problems: Iterable[str]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(self.problems)


def install_advice(extra: str, *libraries: str) -> str:
    """The package is on no index, so an extra is installed by its path. Whoever has no clone needs the libraries."""
    return f"In a clone of spacy_disambig, run: pip install '.[{extra}]'. Or else: pip install {' '.join(libraries)}"


def did_you_mean(word: str, choices: Iterable[str], cutoff: float = 0.7) -> str:
    """A sentence that suggests the nearest choice, or nothing where none is near."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    near = get_close_matches(word.lower(), _worth_comparing(word.lower(), by_lower_case), n=1, cutoff=cutoff)
    return f'Did you mean "{by_lower_case[near[0]]}"?' if near else ""


def _worth_comparing(word: str, choices: Collection[str]) -> Collection[str]:
    """Among a million ids, only those that begin or end with half of the word, as any with one slip in it does."""
    if len(choices) <= _MOST_COMPARED:
        return choices
    start, end = word[: len(word) // 2], word[len(word) // 2 + 1 :]
    alike = [choice for choice in choices if choice.startswith(start) or choice.endswith(end)]
    return nsmallest(_MOST_COMPARED, alike, key=lambda choice: len(set(word).symmetric_difference(choice)))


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
