"""Fit the default weights to the evaluation suites, and write them into linking/weights.toml.

    python scripts/split_suites.py SUITES HALVES
    python scripts/fit_weights.py HALVES [--prose FOLDER] [--semantic]

It fits to the `study` and `train` splits, never `held`. No suite outweighs the rest by its size, and each weight is
pulled toward its present value. With --semantic, only the weights that need vectors are fitted.
"""

import argparse
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pinning import Pins, pin_cases, pin_log, pin_silence

from spacy_disambig import build
from spacy_disambig.linking.learning import Choice, Choices, Floats
from spacy_disambig.linking.registry import feature_names
from spacy_disambig.linking.scan.terms import REASONS
from spacy_disambig.linking.weights import preset
from spacy_disambig.pipeline.learner import to_vector
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.training.reader import find_choices, replay
from spacy_disambig.types import TIERS

FEATURES = feature_names()
WEIGHTS_FILE = Path(__file__).parents[1] / "spacy_disambig/linking/weights.toml"
# The suites label references, and seldom the words that are none, so they would only wear these down.
AGAINST_ORDINARY_WORDS = (
    *("antecedent", "empty_pronoun", "moved_on", "loose_talk", "used_as_name", "not_this_one", "idiom"),
    "ordinary_part",
    "ordinary_name",
    "indefinite",
    "no_noun",
    "overtaken",
    "owner_absent",
    "acronym_as_word",
    "other_sort_of",
    "unknown_owner",
    "generic_noun",
)
# What an author's tiers, places and cues are worth is a promise to them, and the suites' worlds hardly use those.
AUTHORED = (
    *(tier for tier in TIERS if tier not in ("pronoun", "reply")),
    *("same_place", "near", "here", "known", "topic", "linked", "cue", "generic", "specific", "prior", "remembered"),
)
SET_BY_HAND = (*AGAINST_ORDINARY_WORDS, *AUTHORED, "crowd")
NEEDING_VECTORS = ("meaning", "synonym", "nearest_synonym", "only_recalled", "similar_trait", "similar_word")
FULL_SAY = 800  # choices; a larger suite counts as this many
SPREAD = 0.5  # how far a weight is expected to move
STEPS = 1500


@dataclass
class Suite:
    name: str
    choices: Choices

    def gradient(self, weights: Floats) -> Floats:
        share = min(1, FULL_SAY / len(self.choices))
        return np.asarray(share * self.choices.gradient(self.choices.evidence @ weights) @ self.choices.evidence)

    def describe(self, weights: Floats) -> str:
        scores = self.choices.evidence @ weights
        return f"loss {self.choices.losses(scores).mean():.3f}, accuracy {self.choices.accuracy(scores):.3f}"


def read_choices(folder: Path, semantic: bool) -> Iterator[Choice]:
    settings = json.loads((folder / "suite.json").read_text(encoding="utf-8"))
    labels_everything = settings.get("exhaustive", False)
    for split in ("study", "train"):
        if (log := folder / f"{split}.jsonl").exists():
            nlp = build(folder / f"{split}.world.json", semantic=semantic)
            for _, _, outcome, labels in replay(nlp, log):
                yield from find_choices(labels, outcome, find_kb(nlp).world, partial=not labels_everything)


def states_requirements(folder: Path) -> bool:
    """A suite of exact outcomes says when to ask, which no likelihood should trade away."""
    return json.loads((folder / "suite.json").read_text(encoding="utf-8"))["task"] in ("exact", "set")


def fit(suites: list[Suite], pins: Pins, free: list[str]) -> Floats:
    """Adam, over all the data at once."""
    start = to_vector(preset())
    weights, mean, variance = start.copy(), np.zeros_like(start), np.zeros_like(start)
    is_free = np.isin(FEATURES, free)
    for step in range(1, STEPS + 1):
        gradient = sum((suite.gradient(weights) for suite in suites), pins.gradient(weights))
        gradient = (gradient + (weights - start) / SPREAD**2) * is_free
        mean, variance = 0.9 * mean + 0.1 * gradient, 0.99 * variance + 0.01 * gradient**2
        rate = 0.03 * (1 - step / STEPS)
        weights -= rate * (mean / (1 - 0.9**step)) / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
    return weights.round(2)


def write_weights(weights: Floats) -> None:
    """In place, so that the comments and the order stay."""
    text = WEIGHTS_FILE.read_text(encoding="utf-8")
    for feature, weight in zip(FEATURES, weights.tolist(), strict=True):
        text = re.sub(rf"^{feature} = \S+", f"{feature} = {weight + 0.0}", text, flags=re.MULTILINE)
    WEIGHTS_FILE.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("halves", type=Path)
    parser.add_argument("--prose", type=Path, help="a folder with world.json and an unlabelled log.jsonl")
    parser.add_argument("--semantic", action="store_true")
    args = parser.parse_args()
    folders = sorted(path.parent for path in args.halves.glob("*/suite.json"))
    found = {folder.name: list(read_choices(folder, args.semantic)) for folder in folders}
    suites = [Suite(name, Choices(choices)) for name, choices in found.items() if choices]
    pinned = [*pin_cases(args.semantic), *(pin_silence(args.prose, args.semantic) if args.prose else ())]
    for folder in filter(states_requirements, folders):
        pinned += pin_log(folder / "study.world.json", folder / "study.jsonl", args.semantic)
    fixed = {*SET_BY_HAND, *REASONS}  # fit_names.py fits the name scan's
    free = [name for name in FEATURES if name not in fixed and (name in NEEDING_VECTORS) == args.semantic]
    pins = Pins(pinned)
    weights = fit(suites, pins, free)
    for suite in suites:
        before, after = suite.describe(to_vector(preset())), suite.describe(weights)
        print(f"{suite.name:14}{len(suite.choices):6} choices: {before} -> {after}")
    print(*pins.broken(weights), sep="\n")
    write_weights(weights)


if __name__ == "__main__":
    main()
