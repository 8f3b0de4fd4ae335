"""Read the cases in tests/*/cases, which the tests run. Nothing is fitted to them.

    world: corpus/town/world.json

    # What the cases below show
    pull the lever {"location": "mill"} => ?green_lever red_lever white_lever
      the red one => red_lever

A `world:` line holds until the next, and ends in the world's language unless that is English. A case is
`text => outcome`, with context as JSON after the text. An indented line is the next turn of the same dialogue.
Mentions are separated by ";": "a b" is resolved, "?a b" ambiguous and "!" unknown. "-" is no mention.
Where a user would accept a question as well, "~a" is a link to a or a question that offers it first, and "~" is a
question or nothing. Such a case holds from one fit to the next, and still fails on a wrong link.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class Turn(NamedTuple):
    text: str
    context: dict[str, Any]
    expected: list[str]


class Case(NamedTuple):
    topic: str  # "linking/plurals"
    heading: str
    world: Path
    language: str
    turns: list[Turn]


def read_cases() -> list[Case]:
    return [case for path in sorted(ROOT.glob("tests/*/cases/*.txt")) for case in _read_file(path)]


def _read_file(path: Path) -> list[Case]:
    cases: list[Case] = []
    topic, heading, world, language = f"{path.parents[1].name}/{path.stem}", "", "", ""
    for number, line in _lines(path):
        if line.startswith("world:"):
            world, _, language = line.removeprefix("world:").strip().partition(" ")
        elif line.startswith("#"):
            heading = line.lstrip("# ")
        elif not world or " => " not in line:
            raise ValueError(f"{path}:{number}: expected `world: PATH`, and after it lines of `text => outcome`.")
        elif line.startswith(" "):
            cases[-1].turns.append(_read_turn(line))
        else:
            cases.append(Case(topic, heading, ROOT / world, language or "en", [_read_turn(line)]))
    return cases


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    numbered = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    return ((number, line) for number, line in numbered if line.strip())


def _read_turn(line: str) -> Turn:
    said, _, outcome = line.rpartition(" => ")
    text, brace, context = said.strip().partition(" {")
    expected = [] if outcome == "-" else [mention.strip() for mention in outcome.split(";")]
    return Turn(text, json.loads(brace + context or "{}"), expected)
