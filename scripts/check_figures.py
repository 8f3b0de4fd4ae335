"""Score each suite that docs/figures.md records, and fail if one has dropped more than a point.

    python scripts/check_figures.py SUITES

SUITES is the folder of the evaluation suites, with their `score.py`.
"""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from split_suites import split_suites

FIGURES = Path(__file__).parents[1] / "docs/figures.md"
ALLOWED_DROP = 0.01
_ROW = re.compile(
    r"^\| `(?P<suite>\w+)`[^|]*\| (?P<split>held|dev) \|[^|]*\|[^|]*\| \*\*(?P<score>[\d.]+)\*\*", re.MULTILINE
)


def find_drops(suites: Path, halves: Path) -> Iterator[str]:
    page = FIGURES.read_text(encoding="utf-8")
    rows = _ROW.findall(page)
    recorded = {suite for suite, _, _ in rows}
    for path in sorted(suites.glob("*/suite.json")):
        if path.parent.name not in recorded:
            yield f"{path.parent.name} has no figure in {FIGURES.name}."
    annotate = f"{shlex.quote(sys.executable)} -m spacy_disambig annotate {{world}} {{log}} -o {{out}}"
    for suite, split, figure in rows:
        options = ["--root", str(halves), "--split", split, "--command", annotate, "--json"]
        done = subprocess.run(
            [sys.executable, suites / "score.py", suite, *options], stdout=subprocess.PIPE, check=True
        )
        score = json.loads(done.stdout)["score"]
        print(f"{suite:14}{score:.3f}, recorded {figure}", flush=True)
        if round(float(figure) - score, 3) > ALLOWED_DROP:
            yield f"{suite} has dropped from {figure} to {score:.3f}."


def main(suites: Path) -> None:
    with TemporaryDirectory() as halves:
        split_suites(suites, Path(halves))
        if drops := list(find_drops(suites, Path(halves))):
            sys.exit("\n".join(drops))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
