"""Cut each evaluation suite's dev split in two, so that figures come from dialogues that nothing was fitted to.

    python scripts/split_suites.py SUITES OUT

OUT gets the same folders with the splits `study` (for fitting and for reading misses) and `held` (for figures).
"""

import json
import shutil
import sys
from pathlib import Path
from zlib import crc32

HALVES = ("study", "held")


def split_suites(suites: Path, out: Path) -> None:
    for log in sorted(suites.glob("*/dev.jsonl")):
        folder = out / log.parent.name
        shutil.copytree(log.parent, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        folder.chmod(0o755)
        halves: tuple[list[bytes], list[bytes]] = [], []
        for line in log.read_bytes().splitlines(keepends=True):
            turn = json.loads(line)
            halves[crc32(str(turn.get("dialogue", turn["text"])).encode()) // 7 % 2].append(line)
        for name, lines in zip(HALVES, halves, strict=True):
            (folder / f"{name}.jsonl").write_bytes(b"".join(lines))
            shutil.copyfile(folder / "dev.world.json", folder / f"{name}.world.json")


if __name__ == "__main__":
    split_suites(*map(Path, sys.argv[1:3]))
