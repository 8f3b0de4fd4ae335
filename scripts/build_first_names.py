"""Rebuild spacy_disambig/lang/first_names.gz from the first-name frequencies of the 1990 US census.

    python scripts/build_first_names.py dist.male.first dist.female.first

It keeps the names that are nearly always one gender's: the men's on the first line, the women's on the second.
"""

import gzip
import sys
from pathlib import Path

OUTPUT = Path(__file__).resolve().parents[1] / "spacy_disambig/lang/first_names.gz"
LEAST_SHARE = 0.005  # percent of its gender; the files leave out rarer names of men
LEAST_RATIO = 50


def read_shares(path: Path) -> dict[str, float]:
    return {name.lower(): float(share) for name, share, *_ in map(str.split, path.read_text("ascii").splitlines())}


def only_of(own: dict[str, float], other: dict[str, float]) -> list[str]:
    return sorted(name for name, share in own.items() if share >= max(LEAST_SHARE, LEAST_RATIO * other.get(name, 0)))


if __name__ == "__main__":
    men, women = (read_shares(Path(path)) for path in sys.argv[1:3])
    lines = (" ".join(names) for names in (only_of(men, women), only_of(women, men)))
    OUTPUT.write_bytes(gzip.compress("\n".join(lines).encode("ascii"), mtime=0))
