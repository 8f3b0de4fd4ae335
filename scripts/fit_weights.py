"""Fit the default weights, and write them into linking/weights.toml. scripts/fit.py runs this with the other fits.

    python scripts/fit_weights.py HALVES [--semantic]

It learns from the suites' `study` and `train` splits, each suite with an equal say, and from the worlds in labelled/.
A weight is pulled toward its feature's own guess, or else toward ±2, and never toward the last fit.
With --semantic, only the weights that need vectors are fitted.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from labelled_sets import OWN, SPLITS, TRAPS

from spacy_disambig import build
from spacy_disambig.dialogue.evidence.pronouns import OBSERVED
from spacy_disambig.linking.evidence import ordinary
from spacy_disambig.linking.learning import Choice, Choices, Floats
from spacy_disambig.linking.registry import FEATURES, feature_names
from spacy_disambig.linking.scan.terms import REASONS
from spacy_disambig.linking.weights import preset
from spacy_disambig.pipeline.learner import to_vector
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.training.reader import find_choices, replay
from spacy_disambig.types import TIERS

NAMES = feature_names()
WEIGHTS_FILE = Path(__file__).parents[1] / "spacy_disambig/linking/weights.toml"
# What an author's tiers, places and cues are worth is a promise to them, and the suites' worlds hardly use those.
AUTHORED = (
    *(tier for tier in TIERS if tier != "reply"),
    *("same_place", "near", "here", "known", "topic", "linked", "cue", "generic", "specific", "prior", "remembered"),
    *("recent", "latest", "named_last", "description", "crowd"),
)
# These carry a network's odds, or are cancelled by them.
OF_NETWORKS = (*ordinary.REASONS, *OBSERVED, "antecedent", "loose_talk", "empty_pronoun", "moved_on", "overtaken")
NEEDING_VECTORS = ("meaning", "synonym", "nearest_synonym", "only_recalled", "similar_trait", "similar_word")
SAY, OWN_SAY = 600, 100  # a suite, and a world in labelled/, counts as so many choices,
MOST_STRESS = 6  # but none of its choices as more than this many
TYPICAL = 2.0  # the size expected of a weight whose feature gives none
SPREAD, GIVEN_SPREAD = 1.5, 0.5  # how far a weight may be from what is expected
DATABASES = "db_"  # how their folders in labelled/ begin
STEPS = 600


def read_choices(world: Path, log: Path, language: str, is_exhaustive: bool, semantic: bool) -> Iterator[Choice]:
    nlp = build(world, lang=language, semantic=semantic)
    for _, _, outcome, labels in replay(nlp, log):
        for choice in find_choices(labels, outcome, find_kb(nlp).world, partial=not is_exhaustive):
            if not choice.evidence[:, NAMES.index("antecedent")].any():
                yield with_offsets(choice)


def with_offsets(choice: Choice) -> Choice:
    """A last column, of weight 1, holds what no fit can change.

    Where the `reference` network has set the best candidate's odds, the weights only say how far behind the rest are.
    """
    evidence = np.pad(choice.evidence, ((0, 0), (0, 1)))
    if choice.evidence[0, np.isin(NAMES, list(ordinary.REASONS))].any():
        replaced = choice.evidence[0] * ~np.isin(NAMES, [*ordinary.ON_TOP, *ordinary.REASONS])
        evidence[:-1] -= np.append(replaced, -replaced @ to_vector(preset()))
    return Choice(evidence, choice.truth)


def read_sets(halves: Path, semantic: bool) -> dict[str, list[Choice]]:
    sets: dict[str, list[Choice]] = defaultdict(list)
    for folder in sorted(path.parent for path in halves.glob("*/suite.json")):
        suite = json.loads((folder / "suite.json").read_bytes())
        for log in filter(Path.exists, (folder / f"{split}.jsonl" for split in SPLITS)):
            language, is_exhaustive = suite.get("language", "en"), suite.get("exhaustive", False)
            if language == "en" or not semantic:
                sets[folder.name] += read_choices(
                    log.with_suffix(".world.json"), log, language, is_exhaustive, semantic
                )
    for log in sorted(OWN.glob("*/log.jsonl")):
        sets[log.parent.name] += read_choices(log.with_name("world.json"), log, "en", True, semantic)
    return {name: choices for name, choices in sets.items() if choices}


def shares_of(name: str, choices: list[Choice]) -> Floats:
    is_own = (OWN / name).is_dir()
    has_traps = is_own and not name.startswith(DATABASES)
    shares = np.array([TRAPS if has_traps and choice.truth[-1] else 1.0 for choice in choices])
    return np.asarray(shares * min(MOST_STRESS, (OWN_SAY if is_own else SAY) / shares.sum()))


def fit(sets: dict[str, list[Choice]], free: list[str]) -> Floats:
    """Adam, over all the data at once. A weight keeps its sign, so that its reason stays true."""
    choices = Choices([choice for each in sets.values() for choice in each])
    shares = choices.spread(np.concatenate([shares_of(*item) for item in sets.items()]))
    is_free, weights = np.isin([*NAMES, ""], free), np.append(to_vector(preset()), 1)
    evidence, fixed = choices.evidence[:, is_free], choices.evidence[:, ~is_free] @ weights[~is_free]
    given, signs = np.array([FEATURES[name].weight for name in free]), np.copysign(1, weights[is_free])
    expected, spread = np.where(given, given, signs * TYPICAL), np.where(given, GIVEN_SPREAD, SPREAD)
    fitted, mean, variance = expected.copy(), np.zeros_like(expected), np.zeros_like(expected)
    for step in range(1, STEPS + 1):
        gradient = (shares * choices.gradient(evidence @ fitted + fixed)) @ evidence
        gradient += (fitted - expected) / spread**2
        mean, variance = 0.9 * mean + 0.1 * gradient, 0.99 * variance + 0.01 * gradient**2
        fitted -= 0.1 * (1 - step / STEPS) * (mean / (1 - 0.9**step)) / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
        fitted = signs * np.maximum(signs * fitted, 0.01)
    return fitted.round(2)


def free_weights(semantic: bool) -> list[str]:
    fixed = {*AUTHORED, *OF_NETWORKS, *REASONS}  # fit_names.py fits the name scan's
    return [name for name in NAMES if name not in fixed and (name in NEEDING_VECTORS) == semantic]


def write_weights(weights: dict[str, float]) -> None:
    """In place, so that the comments and the order stay."""
    text = WEIGHTS_FILE.read_text(encoding="utf-8")
    for name, weight in weights.items():
        text, found = re.subn(rf"^{name} = \S+", f"{name} = {weight}", text, flags=re.MULTILINE)
        text += "" if found else f"{name} = {weight}\n"
    WEIGHTS_FILE.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("halves", type=Path)
    parser.add_argument("--semantic", action="store_true")
    args = parser.parse_args()
    free = free_weights(args.semantic)
    write_weights(dict(zip(free, fit(read_sets(args.halves, args.semantic), free).tolist(), strict=True)))


if __name__ == "__main__":
    main()
