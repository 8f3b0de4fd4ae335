"""Annotate each log in a folder, or under it, loading the pipeline once. project.yml runs this."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from spacy_disambig.batch.display import printable
from spacy_disambig.batch.formats import FORMATS
from spacy_disambig.batch.output import naming_errors, open_output, refuse_to_overwrite
from spacy_disambig.batch.readers.files import Log
from spacy_disambig.batch.readers.layout import Layout
from spacy_disambig.batch.run import Renderer, run_here
from spacy_disambig.cli.options import PipelineOptions
from spacy_disambig.errors import DisambigError


def annotate_file(renderer: Renderer, log: Log, output: Path) -> int:
    """Returns the number of bad lines."""
    bad = 0
    output.parent.mkdir(parents=True, exist_ok=True)
    with open_output(output) as out:
        for rendered, error, _ in chain.from_iterable(run_here(renderer, log, log.is_paused)):
            out.write(rendered)
            if error:
                bad += 1
                print(printable(error), file=sys.stderr)
    return bad


def find_logs(folder: Path, layout: Layout, worlds: Sequence[Path]) -> list[Path]:
    """A world may be kept among its logs."""
    if not folder.is_dir():
        raise DisambigError(f"{folder}: not a folder.")
    logs = Log([folder], layout)
    others = {path.resolve() for world in worlds for path in PipelineOptions().inputs(world)}
    logs.paths = [path for path in logs.paths if others.isdisjoint([path.resolve(), *path.resolve().parents])]
    if not logs.paths:
        raise DisambigError(f"{folder}: this folder has no logs, only the world.")
    logs.check()
    return logs.paths


def name_outputs(logs: Sequence[Path], folder: Path, output: Path) -> dict[Path, Path]:
    """The log for each output. day.csv gives day.csv.jsonl, since there may be a day.txt too."""
    named: dict[Path, Path] = {}
    for log in logs:
        target = output / log.relative_to(folder)
        target = target if target.suffix.lower() == ".jsonl" else target.with_name(f"{target.name}.jsonl")
        if named.setdefault(target, log) != log:
            raise DisambigError(f"{named[target]} and {log} would both be annotated as {target}. Rename one.")
    return named


def annotate_folder(world: Path, folder: Path, output: Path, layout: Layout, skipped: Sequence[Path] = ()) -> int:
    refuse_to_overwrite(output, folder)
    logs = name_outputs(find_logs(folder, layout, [world, *skipped]), folder, output)
    renderer, bad = Renderer(PipelineOptions().load(world), FORMATS["jsonl"]), 0
    for target, log in logs.items():
        with naming_errors(log, f"annotated as {target}"):
            bad += annotate_file(renderer, Log([log], layout), target)
        print(printable(f"{log} -> {target}"))
    return bad


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world", type=Path, help="a world file, or a saved pipeline")
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path, help="a folder for the annotated logs, whose names end in .jsonl")
    parser.add_argument("--skip", type=Path, action="append", default=[], help="a world that is kept in the folder")
    parser.add_argument("--log-format", help="as for annotate")
    parser.add_argument("--column", action="append", metavar="FIELD=NAME", help="as for annotate")
    parser.add_argument("--one-dialogue", action="store_true", help="as for annotate")
    args = parser.parse_args()
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(printable(f"warning: {message}"), file=sys.stderr)
            layout = Layout.of(args.log_format, args.column, False, args.one_dialogue)
            bad = annotate_folder(args.world, args.folder, args.output, layout, args.skip)
    except DisambigError as error:
        sys.exit("\n".join(map(printable, str(error).split("\n"))))
    sys.exit(1 if bad else 0)


if __name__ == "__main__":
    main()
