"""Cut each evaluation suite's dev split in two, so that figures come from turns that nothing was fitted to.

    python scripts/split_suites.py SUITES OUT

OUT gets the same folders with the splits `study` (for fitting and for reading misses) and `held` (for figures). A book,
game, home or database goes whole into one half. A suite with only one world is cut by dialogue.
"""

import json
import shutil
import sys
from collections.abc import Collection
from pathlib import Path
from zlib import crc32

from spacy_disambig.types import Json

HALVES = ("study", "held")
FEWEST_PARTS = 4


def sides_of(turns: list[Json]) -> list[int]:
    """A book or a game is one dialogue. Turns that stand alone give their home or database as the scope."""
    scopes = ["" if "dialogue" in turn else turn.get("context", {}).get("scope", ()) for turn in turns]
    parts = sorted({scope[0] for scope in scopes if len(scope) == 1})
    if len(parts) >= FEWEST_PARTS and all(len(scope) == 1 for scope in scopes):
        return [parts.index(scope[0]) % 2 for scope in scopes]
    return [crc32(str(turn.get("dialogue", turn["text"])).encode()) // 7 % 2 for turn in turns]


def split_suites(suites: Path, out: Path, without: Collection[str] = ()) -> None:
    for log in sorted(path for path in suites.glob("*/dev.jsonl") if path.parent.name not in without):
        folder = out / log.parent.name
        shutil.copytree(log.parent, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        folder.chmod(0o755)
        lines = log.read_bytes().splitlines(keepends=True)
        sides = sides_of([json.loads(line) for line in lines])
        for side, name in enumerate(HALVES):
            kept = [line for line, its_side in zip(lines, sides, strict=True) if its_side == side]
            (folder / f"{name}.jsonl").write_bytes(b"".join(kept))
            shutil.copyfile(folder / "dev.world.json", folder / f"{name}.world.json")


if __name__ == "__main__":
    split_suites(Path(sys.argv[1]), Path(sys.argv[2]))
