"""`python -m benchmarks.forks ENTITIES [THOUSANDS]`: the memory of forks, and the cost of going from one to another."""

import gc
import random
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.worlds import make_log, make_world
from spacy_disambig import Dialogue, WorldKB, build


def resident_megabytes() -> float:
    """On Linux."""
    gc.collect()
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmRSS"))
    return int(line.split()[1]) / 1024


def own_kilobytes(fork: WorldKB) -> float:
    """Of all that can be reached from it, but not through its base."""
    seen, found = {id(fork.base), id(fork.vocab)}, [fork, *vars(fork)["_changes"].records, *vars(fork)["_changes"].gone]
    for item in found:
        new = [other for other in gc.get_referents(item) if id(other) not in seen and not isinstance(other, type)]
        seen.update(map(id, new))
        found += new
    return sum(map(sys.getsizeof, found)) / 1024


def main(size: int, thousands: int = 1) -> None:
    world, rng = make_world(size), random.Random(0)
    nlp, turns = build(world, semantic=False), list(make_log(world, 200))
    base, entities = Dialogue(nlp).kb, world["entities"]
    places = sorted({fields["location"] for fields in entities.values() if "location" in fields})
    things = sorted(entities.keys() - {*places, *(fields.get("part_of") for fields in entities.values())})

    def play(kbs: Sequence[WorldKB]) -> float:
        """Milliseconds of CPU for a turn."""
        start = time.process_time()
        for n, kb in enumerate(kbs):
            turn = turns[n % len(turns)]
            Dialogue(nlp, kb=kb)(turn["text"], **turn.get("context", {}))
        return 1000 * (time.process_time() - start) / len(kbs)

    def make_fork(n: int) -> WorldKB:
        fork, (first, second, third, fourth) = base.fork(), rng.sample(things, 4)
        fork.add(f"gift_{n}", display="gift", location=rng.choice(places))
        fork.move(first, rng.choice(places))
        fork.move(second, rng.choice(places))
        fork.set_attribute(third, "broken", True)
        fork.remove(fourth)
        return fork

    play([base] * 200)
    print(f"{size:,} entities. A turn on the base: {play([base] * 200):.2f} ms")
    forks: list[WorldKB] = []
    for _ in range(thousands):
        before, new = resident_megabytes(), list(map(make_fork, range(len(forks), len(forks) + 1000)))
        switching = play(new)
        forks += new
        print(f"{len(new)} more forks, each with 5 changes and a turn: {resident_megabytes() - before:+.1f} MB")
    print(f"A fork holds {own_kilobytes(forks[-1]):.1f} kB; the rest is working copies and caches")
    play(forks[:1] * 200)
    print(f"A turn on the same fork as the last: {play(forks[:1] * 200):.2f} ms; on another: {switching:.2f} ms")
    for fork in forks[:10]:
        fork.apply(
            [{"op": "patch", "id": id_, "record": {"prior": 2}} for id_ in rng.sample(things, 200) if id_ in fork]
        )
    print(f"On another that has 200 changes: {play(forks[:10] * 2):.1f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
