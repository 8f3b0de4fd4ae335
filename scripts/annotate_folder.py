"""Annotate each .jsonl file in a folder, or under it, loading the pipeline once. project.yml runs this."""

import argparse
import sys
from itertools import chain
from pathlib import Path

from spacy_disambig.batch.display import printable
from spacy_disambig.batch.formats import FORMATS
from spacy_disambig.batch.output import (
    naming_errors,
    open_output,
    refuse_to_overwrite,
)
from spacy_disambig.batch.readers.files import Log
from spacy_disambig.batch.run import Renderer, run_here
from spacy_disambig.cli.options import PipelineOptions
from spacy_disambig.errors import DisambigError


def annotate_file(renderer: Renderer, log: Path, output: Path) -> int:
    """Returns the number of bad lines."""
    bad = 0
    output.parent.mkdir(parents=True, exist_ok=True)
    lines = Log([log])
    with open_output(output) as out:
        for rendered, error, _ in chain.from_iterable(run_here(renderer, lines, lines.is_paused)):
            out.write(rendered)
            if error:
                bad += 1
                print(printable(error), file=sys.stderr)
    return bad


def annotate_folder(world: Path, folder: Path, output: Path) -> int:
    logs = sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".jsonl" and path.is_file())
    if not logs:
        raise DisambigError(f"{folder}: not a folder with .jsonl files in it.")
    refuse_to_overwrite(output, folder)
    renderer, bad = Renderer(PipelineOptions().load(world), FORMATS["jsonl"]), 0
    for log in logs:
        target = output / log.relative_to(folder)
        with naming_errors(log, f"annotated as {target}"):
            bad += annotate_file(renderer, log, target)
        print(printable(f"{log} -> {target}"))
    return bad


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world", type=Path, help="a world file, or a saved pipeline")
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path, help="a folder for the annotated logs, under the same names")
    args = parser.parse_args()
    try:
        sys.exit(1 if annotate_folder(args.world, args.folder, args.output) else 0)
    except DisambigError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
