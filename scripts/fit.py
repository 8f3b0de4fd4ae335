"""Rebuild all that is fitted: the weights and the three networks in spacy_disambig/linking.

    python scripts/fit.py SUITES --prose FOLDER [--leave-out]

SUITES is the folder of the evaluation suites. FOLDER has a world.json and a long unlabelled log.jsonl about it.
With --leave-out nothing is changed: a copy of the package is fitted without some of the suites, and scored on those.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from split_suites import split_suites

ROOT = Path(__file__).parents[1]
# Suites that share a source are left out together.
FOLDS = (
    ("fiction", "sgd", "spider", "catalog", "home", "home_es", "home_de", "desk", "reports"),
    ("friends", "altentities", "tuna", "if_commands", "if_clarify", "products", "town", "rpg", "field"),
)


def run(tree: Path, *arguments: str | Path) -> None:
    """With the package that is in `tree`."""
    subprocess.run([sys.executable, *arguments], cwd=tree, env=os.environ | {"PYTHONPATH": str(tree)}, check=True)


def fit(tree: Path, suites: Path, prose: Path, without: Collection[str] = ()) -> None:
    """The networks come last, since they observe what the weights promise."""
    with TemporaryDirectory() as halves:
        split_suites(suites, Path(halves), without)
        run(tree, "scripts/fit_names.py", halves, "--prose", prose)
        run(tree, "scripts/fit_weights.py", halves)
        run(tree, "scripts/fit_networks.py", halves, "--prose", prose)
        run(tree, "scripts/fit_antecedents.py", halves)


def score_left_out(suites: Path, prose: Path, fold: Collection[str]) -> None:
    annotate = f"{shlex.quote(sys.executable)} -m spacy_disambig annotate {{world}} {{log}} -o {{out}}"
    with TemporaryDirectory() as folder:
        for name in ("spacy_disambig", "scripts", "labelled"):
            shutil.copytree(ROOT / name, Path(folder, name))
        fit(Path(folder), suites, prose, fold)
        run(Path(folder), suites / "score.py", *fold, "--command", annotate)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--prose", type=Path, required=True)
    parser.add_argument("--leave-out", action="store_true")
    args = parser.parse_args()
    suites, prose = args.suites.resolve(), args.prose.resolve()
    if args.leave_out:
        for fold in FOLDS:
            score_left_out(suites, prose, fold)
    else:
        fit(ROOT, suites, prose)


if __name__ == "__main__":
    main()
