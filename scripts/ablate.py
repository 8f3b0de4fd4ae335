"""List the rules that could go: those that apply, but without which no case fails and no labelled set does worse.

    python scripts/ablate.py SUITES [PART_OF_A_NAME]

A rule is a constraint, a feature, or a function that answers yes or no, in the layers that read and link a turn. Each
is turned off alone, and the dialogues in which it applied are played again. A cache may hide some of those, and a rule
may only save time, so run the tests, the suites and the benchmark after removing one.
"""

import importlib
import inspect
import json
import multiprocessing
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from case_files import read_cases
from labelled_sets import OWN, read_turns

from spacy_disambig import build
from spacy_disambig.dialogue.state import State
from spacy_disambig.linking.registry import CONSTRAINTS, FEATURES
from spacy_disambig.pipeline.engine import Work
from spacy_disambig.pipeline.turns import Runner
from spacy_disambig.types import Json

LAYERS = tuple(f"spacy_disambig.{layer}." for layer in ("mentions", "linking", "dialogue"))
CASES = "cases"
MOST_PLAYED = 1500  # turns for each rule, besides the cases


class Talk(NamedTuple):
    source: str
    runner: Runner
    turns: list[Json]
    judge: Callable[[Json, list[Json]], int] | None  # right decisions less wrong ones; a case may not change at all

    def play(self) -> list[Any]:
        state, results = State.start(), list[Any]()
        for turn in self.turns:
            outcome = self.runner.resolve(turn["text"], turn.get("context", {}), Work(state, turn.get("speaker")))
            state, mentions = outcome.state, [mention.to_dict() for mention in outcome.mentions]
            shown = [(one["status"], one["entities"]) for one in mentions]
            results.append(shown if self.judge is None else self.judge(turn, mentions) if "gold" in turn else 0)
        return results


class Rule:
    """It takes its function's place, even where that was imported by name."""

    def __init__(self, function: FunctionType) -> None:
        self.name = f"{function.__module__.partition('.')[2]}.{function.__qualname__}"
        self.is_test = function.__annotations__.get("return") is bool
        self.original = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
        self.original.__kwdefaults__ = function.__kwdefaults__
        self.answers: set[bool] = set()
        self.forced: bool | None = None
        function.__code__, function.__defaults__, function.__kwdefaults__ = _stand_in.__code__, None, {"rule": self}

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.forced is not None:
            return self.forced if self.is_test else None
        result = self.original(*args, **kwargs)
        self.answers.add(bool(result) if self.is_test else result is not None and bool(result._cells))
        return result


def _stand_in(*args: Any, rule: Rule, **kwargs: Any) -> Any:
    return rule(*args, **kwargs)


def find_functions() -> Iterator[FunctionType]:
    registered = {*(one.find for one in CONSTRAINTS.values()), *(one.measure for one in FEATURES.values())}
    for name, module in sorted(sys.modules.items()):
        own = [one for one in vars(module).values() if name.startswith(LAYERS) and inspect.getmodule(one) is module]
        for one in [*own, *(member for each in filter(inspect.isclass, own) for member in vars(each).values())]:
            is_plain = isinstance(one, FunctionType) and not one.__closure__ and not one.__name__.startswith("__")
            if is_plain and (one in registered or one.__annotations__.get("return") is bool):
                yield one


def read_talks(suites: Path) -> Iterator[Talk]:
    runners: dict[tuple[Path, str], Runner] = {}
    for case in read_cases():
        if (key := (case.world, case.language)) not in runners:
            runners[key] = Runner(build(case.world, lang=case.language))
        given = [(text, dict(context)) for text, context, _ in case.turns]
        turns = [{"text": text, "speaker": context.pop("speaker", None), "context": context} for text, context in given]
        yield Talk(CASES, runners[key], turns, None)
    sys.path.append(str(suites))
    score = importlib.import_module("score")
    for log in [*sorted(suites.glob("*/dev.jsonl")), *sorted(OWN.glob("*/log.jsonl"))]:
        is_own = log.is_relative_to(OWN)
        world = log.with_name("world.json") if is_own else log.with_suffix(".world.json")
        folder = suites / "rpg" if is_own else log.parent  # labelled/ is judged in the same way
        language = json.loads((folder / "suite.json").read_bytes()).get("language", "en")
        suite, runner = score.load_suite(folder, world), Runner(build(world, lang=language))
        dialogues = defaultdict(list)

        def judge(turn: Json, mentions: list[Json], suite: Any = suite) -> int:
            return sum(1 if one.right else -one.answered for one in score.judge(suite, turn["gold"], mentions))

        for number, turn in enumerate(read_turns(log)):
            dialogues[turn.get("dialogue", number)].append(turn)
        yield from (Talk(OWN.name if is_own else folder.name, runner, turns, judge) for turns in dialogues.values())


def apart(function: Callable[[], Any]) -> Any:
    """In a process of its own, so that it leaves nothing in a cache."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe()
    child = context.Process(target=lambda: sender.send(function()))
    child.start()
    result = receiver.recv()
    child.join()
    return result


def record(talks: list[Talk], rules: list[Rule]) -> tuple[list[Any], dict[tuple[str, bool], list[int]]]:
    """The results, and the dialogues in which each rule gave each answer."""
    results, gave = [], defaultdict(list)
    for number, talk in enumerate(talks):
        results.append(talk.play())
        for rule in rules:
            while rule.answers:
                gave[rule.name, rule.answers.pop()].append(number)
    return results, gave


def gains_without(rule: Rule, forced: bool, played: list[tuple[Talk, Any]]) -> Counter[str] | None:
    """For each set. None if a case needs the rule."""
    rule.forced, gains, turns = forced, Counter[str](), 0
    for talk, before in played:
        try:
            after = talk.play()
        except Exception:
            return None
        if talk.judge is None and after != before:
            return None
        if talk.judge is not None:
            gains[talk.source] += sum(after) - sum(before)
            turns += len(talk.turns)
        if turns > MOST_PLAYED or gains.total() < -2:
            break
    return gains


def main(suites: Path, part: str = "") -> None:
    warnings.simplefilter("ignore")
    talks = list(read_talks(suites))
    for language in ("en", "es"):  # load the word lists once
        Talk("", Runner(build({"sofa": {"name": "sofa"}}, lang=language)), [{"text": "take the couch"}], None).play()
    rules = [Rule(function) for function in find_functions() if part in f"{function.__module__}.{function.__name__}"]
    results, gave = apart(lambda: record(talks, rules))
    for rule in rules:
        forced = rule.is_test and len(gave[rule.name, True]) > len(gave[rule.name, False])
        numbers = sorted(gave[rule.name, not forced], key=lambda i: (talks[i].source != CASES, i * 7919 % 97))
        played = [(talks[i], results[i]) for i in numbers]
        gains = apart(lambda: gains_without(rule, forced, played)) if played else None  # noqa: B023
        if gains is not None and min(gains.values(), default=0) >= 0:
            print(f"{rule.name}, always {forced}: applied in {len(played)} dialogues; gains {dict(+gains)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:3])
