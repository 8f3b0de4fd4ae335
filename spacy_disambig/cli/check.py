"""`spacy-disambig check` and `spacy-disambig schema`."""

import sys
import warnings
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language

from spacy_disambig.authoring.check import check_world, faults_of, with_files
from spacy_disambig.authoring.display import as_json, as_text, tally
from spacy_disambig.authoring.findings import LEVELS, Finding, counted
from spacy_disambig.authoring.probe import Probe
from spacy_disambig.authoring.usage import Usage
from spacy_disambig.batch.display import printable
from spacy_disambig.batch.output import write_pieces, write_text
from spacy_disambig.batch.readers.files import Log
from spacy_disambig.cli.columns import with_columns
from spacy_disambig.cli.options import LogOptions, PipelineOptions, WorldArgument, is_saved_pipeline
from spacy_disambig.errors import WorldError
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.world.reading.gathering import Places


def check(
    world: WorldArgument,
    logs: Annotated[
        list[Path] | None,
        typer.Option(
            "--log", help="A log, to add the phrases that most often end unknown, unlinked or ambiguous. Repeatable."
        ),
    ] = None,
    in_json: Annotated[bool, typer.Option("--json", help="Print every finding as JSON, with its edits.")] = False,
    shows_all: Annotated[
        bool, typer.Option("--all", help="List every finding, not the first few of each kind.")
    ] = False,
    fail_on: Annotated[
        str, typer.Option(metavar="LEVEL", help="Exit with 1 at this level or a graver one: error, warning or note.")
    ] = "error",
    *,
    log_options: LogOptions,
    pipeline: PipelineOptions,
) -> None:
    """Find the names in a world that will go wrong, and how to mend them.

    Example: spacy-disambig check corpus/town/world.json --log corpus/town/log.jsonl
    """
    if fail_on not in LEVELS:
        raise typer.BadParameter(f"use one of {', '.join(LEVELS)}.", param_hint="--fail-on")
    log = log_options.open(logs) if logs else None
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*is its own location")  # it is a finding here
            nlp = pipeline.load(world)
            findings, extent = _examine(nlp, log)
            if not is_saved_pipeline(world):
                findings = with_files(
                    findings, Places(with_columns(world, pipeline.column)), find_kb(nlp).world.language
                )
    except WorldError as error:
        findings, extent = faults_of(error, str(world)), "not loaded"
    passed = all(LEVELS.index(finding.level) > LEVELS.index(fail_on) for finding in findings)
    lines = [*as_text(findings, shows_all, log is not None), f"{world} ({extent}): {tally(findings)}"]
    write_text(as_json(findings, passed) if in_json else "\n".join(map(printable, lines)), None)
    raise typer.Exit(0 if passed else 1)


def _examine(nlp: Language, log: Log | None) -> tuple[list[Finding], str]:
    """The findings, and how much was looked at."""
    probe = Probe(nlp, shows_progress=sys.stderr.isatty())
    extent = counted(len(probe.kb), "entity", "entities")
    if log is None:
        return check_world(probe), extent
    usage = Usage(probe)
    usage.read(probe.progress(log, "Replaying the log", "turns"))
    extent += f", {counted(usage.turns, 'turn')}"
    extent += f", {counted(usage.unlinked, 'unlinked phrase')}" if usage.unlinked else ""
    return check_world(probe, usage), extent


def schema() -> None:
    """Print the JSON Schema of a world file, for an editor.

    Example: spacy-disambig schema > world.schema.json
    """
    write_pieces([files("spacy_disambig.authoring").joinpath("world.schema.json").read_bytes()], None)
