"""Fit the weights of the name scan, and write them into linking/weights.toml.

    python scripts/split_suites.py SUITES HALVES
    python scripts/fit_names.py HALVES --prose FOLDER

It learns from three things: the labelled turns of the `study` splits; each world's own names, corrupted; and talk
that is about another world, in which any name that the scan finds is a false one.
"""

import argparse
import json
import math
import random
import re
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from corrupt_names import Corrupter

from spacy_disambig.dialogue.context import make_setting, merge_context
from spacy_disambig.lang.own import choose_language
from spacy_disambig.linking.learned import bundled_network
from spacy_disambig.linking.learning import Choice, Choices, Floats
from spacy_disambig.linking.reading.names import find_rivals
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.scan.scanner import MARGIN, Name
from spacy_disambig.linking.scan.terms import REASONS
from spacy_disambig.linking.weights import preset
from spacy_disambig.mentions.chunker import find_phrases
from spacy_disambig.types import Json
from spacy_disambig.world.world import World

FEATURES = list(REASONS)
WEIGHTS_FILE = Path(__file__).parents[1] / "spacy_disambig/linking/weights.toml"
CORRUPTED, UNRELATED = 600, 1200  # turns for each world
CORRUPTED_SHARE = 0.4  # of a real turn's weight: people get names wrong less often than that
TYPICAL, SPREAD = 1.5, 1.0  # the size that a weight is expected to have, and how far it may be from that
STEPS = 600


def names_in(text: str, context: Json, world: World) -> Iterator[Name]:
    setting = make_setting(context, None, None, world)
    chunked = find_phrases(text, world.vocabulary, world.language)
    rivals = find_rivals(chunked, setting, partial(read_phrase, setting=setting))
    return (rival.name for rival in rivals if bundled_network("reading").score(rival.observations) > -2)


def to_choice(name: Name, right: Collection[int]) -> Choice:
    """The last column is what no weight of the scan's accounts for."""
    evidence = np.zeros((len(name.candidates) + 1, len(FEATURES) + 1))
    for i, candidate in enumerate(name.candidates):
        for term in candidate.terms:
            evidence[i, FEATURES.index(term.feature)] = term.strength
        evidence[i, -1] = preset()[candidate.tier]
    is_right = [candidate.alignment.index in right for candidate in name.candidates]
    truth = np.array([*is_right, not any(is_right)], float)
    return Choice(evidence, truth / truth.sum())


def read_turns(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def labelled(turns: list[Json], world: World, is_exhaustive: bool) -> Iterator[Choice]:
    contexts: dict[str, Json] = {}
    for number, turn in enumerate(turns):
        dialogue = turn.get("dialogue", str(number))
        context = contexts[dialogue] = merge_context(contexts.get(dialogue, {}), turn.get("context", {}))
        for name in names_in(turn["text"], context, world) if "gold" in turn and "pending" not in context else ():
            start, end = name.start, name.end
            labels = [label for label in turn["gold"] if label.get("start", 0) < end and start < label.get("end", end)]
            right = world.rows_of([key for label in labels for key in label.get("entities", ())])
            is_about_it = any("start" in label for label in labels) or any(
                one.alignment.index in right for one in name.candidates
            )
            if is_exhaustive or is_about_it or not turn["gold"]:  # else it may be an unlabelled landmark
                yield to_choice(name, right)


def read_sets(halves: Path, prose: Path) -> Iterator[tuple[str, list[Choice]]]:
    talk = [turn["text"] for turn in read_turns(prose / "log.jsonl")]
    suites = {path.parent: read_turns(path) for path in sorted(halves.glob("*/study.jsonl"))}
    for folder, turns in suites.items():
        settings = json.loads((folder / "suite.json").read_text(encoding="utf-8"))
        if settings.get("language"):
            continue
        world, rng = World.load(folder / "study.world.json", choose_language("en")), random.Random(folder.name)
        if world.catalog.kinds:
            continue
        yield folder.name, list(labelled(turns, world, settings["task"] in ("exact", "set")))
        corrupted = Corrupter(world).turns(min(CORRUPTED, 2 * len(world.rows)))
        yield (
            f"{folder.name}, corrupted",
            [to_choice(name, meant) for text, context, meant in corrupted for name in names_in(text, context, world)],
        )
        scopes = [{"scope": rng.sample(list(world.rows), min(30, len(world.rows)))} for _ in range(10)]
        others = [(text, rng.choice(scopes) if rng.random() < 0.2 else {}) for text in rng.sample(talk, UNRELATED)]
        yield (
            f"{folder.name}, unrelated",
            [to_choice(name, ()) for text, context in others for name in names_in(text, context, world)],
        )


def scores_of(choices: Choices, weights: Floats) -> Floats:
    """As in a ranking, "none of these" grows with the number of candidates that are not far behind."""
    scores, nones = choices.evidence @ np.append(weights, 1), choices.starts + choices.sizes - 1
    scores[nones] = -math.inf
    scores[nones] = np.log(choices.total(1.0 * (scores >= choices.spread(choices.highest(scores)) - MARGIN)))
    return np.asarray(scores)


def fit(sets: dict[str, list[Choice]]) -> Floats:
    """Adam. A weight keeps its sign, so that no quirk of the data turns evidence against into evidence for."""
    choices = Choices([choice for each in sets.values() for choice in each])
    shares = choices.spread(
        np.concatenate(
            [np.full(len(each), CORRUPTED_SHARE if name.endswith("corrupted") else 1) for name, each in sets.items()]
        )
    )
    weights = np.array([preset()[name] for name in FEATURES])
    signs, mean, variance = np.copysign(1, weights), np.zeros_like(weights), np.zeros_like(weights)
    for step in range(1, STEPS + 1):
        gradient = ((shares * choices.gradient(scores_of(choices, weights))) @ choices.evidence)[:-1] + (
            weights - signs * TYPICAL
        ) / SPREAD**2
        mean, variance = 0.9 * mean + 0.1 * gradient, 0.99 * variance + 0.01 * gradient**2
        weights -= 0.12 * (1 - step / STEPS) * (mean / (1 - 0.9**step)) / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
        weights = signs * np.maximum(signs * weights, 0.01)
    return weights.round(2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("halves", type=Path)
    parser.add_argument("--prose", type=Path, required=True, help="a folder with an unlabelled log.jsonl")
    args = parser.parse_args()
    sets = {name: choices for name, choices in read_sets(args.halves, args.prose) if choices}
    weights, text = fit(sets), WEIGHTS_FILE.read_text(encoding="utf-8")
    for name, each in sets.items():
        choices = Choices(each)
        print(f"{name:26}{len(each):6} choices, accuracy {choices.accuracy(scores_of(choices, weights)):.3f}")
    for feature, weight in zip(FEATURES, weights.tolist(), strict=True):
        text = re.sub(rf"^{feature} = \S+", f"{feature} = {weight}", text, flags=re.MULTILINE)
    WEIGHTS_FILE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
