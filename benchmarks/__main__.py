"""`python -m benchmarks`: time the product beside its rivals, and print each figure with its target."""

import platform
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import spacy
import typer

from benchmarks import catalog, rivals, runs, server, size, speed
from benchmarks.worlds import make_log, make_world, write_log, write_world

_ENTITIES, _TURNS = 500, 30_000


def main(
    parts: Annotated[
        list[str] | None, typer.Argument(help="Any of: speed, turns, size, catalog, workers, log, server.")
    ] = None,
    world: Annotated[Path | None, typer.Option(exists=True, help="A real world, as JSON, for the speed part.")] = None,
    log: Annotated[Path | None, typer.Option(exists=True, help="Its log, as JSON Lines.")] = None,
    entities: Annotated[int, typer.Option(min=10_000, help="The size of the huge world and catalog.")] = 1_000_000,
    products: Annotated[Path | None, typer.Option(exists=True, help="A real catalog, as a JSON world.")] = None,
    titles: Annotated[Path | None, typer.Option(exists=True, help="Titles to look up in it: a labelled log.")] = None,
    suites: Annotated[Path | None, typer.Option(exists=True, help="Evaluation suites, to time beside the log.")] = None,
) -> None:
    """All the parts take about three quarters of an hour. Leave the machine idle."""
    measures: dict[str, Callable[[], list[size.Row]]] = {
        "speed": lambda: _measure_speed(world, log, suites),
        "turns": speed.measure_long_turns,
        "size": lambda: size.measure(entities),
        "catalog": lambda: catalog.measure_log(products, titles) if products and titles else catalog.measure(entities),
        "workers": runs.measure_workers,
        "log": runs.measure_long_log,
        "server": lambda: server.measure_requests() + server.measure_memory(),
    }
    chosen = parts or list(measures)
    if unknown := [part for part in chosen if part not in measures]:
        sys.exit(f'There is no part "{unknown[0]}". Choose from: {", ".join(measures)}.')
    if (world is None) != (log is None):
        sys.exit("Give --world and --log together.")
    if (products is None) != (titles is None):
        sys.exit("Give --products and --titles together.")
    if "speed" in chosen and not spacy.util.is_package(rivals.MODEL):
        sys.exit(f"The stock linker needs a model. Run: python -m spacy download {rivals.MODEL}")
    print(f"Python {platform.python_version()}, spaCy {spacy.about.__version__}, {platform.machine()}")
    for part in chosen:
        print(f"\n{part}")
        for row in measures[part]():
            print(f"  {row.what:62} {row.measured:44} {row.target:18} {'MISSED' if row.met is False else ''}".rstrip())


def _measure_speed(world: Path | None, log: Path | None, suites: Path | None) -> list[size.Row]:
    with TemporaryDirectory() as folder:
        if world is None or log is None:
            world = write_world(Path(folder, "world.json"), _ENTITIES)
            log = write_log(Path(folder, "log.jsonl"), make_log(make_world(_ENTITIES), _TURNS))
        rows = speed.measure_throughput(world, log) + speed.measure_latency()
        return rows + (speed.measure_suites(suites, world, log) if suites else [])


if __name__ == "__main__":
    typer.run(main)
