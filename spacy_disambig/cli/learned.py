"""`spacy-disambig learned`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from spacy_disambig.authoring.export import export_aliases
from spacy_disambig.authoring.findings import counted, listing, quote
from spacy_disambig.batch.display import printable
from spacy_disambig.batch.output import choose_file
from spacy_disambig.cli.options import PipelineOptions, is_saved_pipeline
from spacy_disambig.cli.world_files import WorldFiles
from spacy_disambig.errors import DisambigError
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.world.world import World


def learned(
    pipeline: Annotated[Path, typer.Argument(metavar="PIPELINE", help="A trained pipeline.")],
    as_json: Annotated[bool, typer.Option("--json", help="One line of JSON for each.")] = False,
    into: Annotated[
        Path | None, typer.Option(metavar="WORLD", help="Add them to the aliases of this world file or folder.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Where to write the new world; - is standard output.")
    ] = None,
    unsure_too: Annotated[bool, typer.Option("--all", help="With --into, add those in doubt too.")] = False,
) -> None:
    """List the aliases that training has learned, or add them to a world file.

    Example: spacy-disambig learned trained/model-best --into world.json -o new.json
    """
    if (into is None) != (output is None) or (unsure_too and into is None) or (as_json and into is not None):
        raise DisambigError("To add the aliases to a world, give --into WORLD and -o NEW. To list them, give neither.")
    if not is_saved_pipeline(pipeline):
        raise DisambigError(f"{pipeline}: not a saved pipeline. Give the folder that spacy train wrote: model-best.")
    if into is not None and is_saved_pipeline(into):
        raise DisambigError(f"{into}: a saved pipeline. Give --into the world that it was built from.")
    world = find_kb(PipelineOptions().load(pipeline)).world
    if into is None or output is None:
        _list(world, as_json)
        return
    file = choose_file(output, pipeline, *PipelineOptions().inputs(into))
    files = WorldFiles(into, world.language, "--into")
    export = export_aliases(world.learned, files.world, files.written, unsure_too)
    files.write(export.changed, file)
    typer.echo(f"Added {counted(export.added, 'alias', 'aliases')}.", err=True)
    for reason, aliases in export.left.items():
        names = listing([f"{quote(alias.text)} ({alias.entity})" for alias in aliases])
        typer.echo(printable(f"Left out {names}: {reason}."), err=True)


def _list(world: World, as_json: bool) -> None:
    for alias in world.learned:
        probability = world.learned.probability(alias)
        counts = f"{alias.labels} alone, {alias.in_context} in context, {alias.against} against"
        line = f"{probability:.2f}  {quote(alias.text)}  {alias.entity}  ({counts})"
        typer.echo(json.dumps(alias.to_dict() | {"probability": round(probability, 3)}) if as_json else printable(line))
    if not world.learned:
        typer.echo("This pipeline has learned no aliases.", err=True)
