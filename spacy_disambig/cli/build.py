"""`spacy-disambig build`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language

from spacy_disambig.authoring.findings import counted
from spacy_disambig.batch.output import naming_errors, refuse_to_overwrite, scratch_beside
from spacy_disambig.cli.options import PipelineOptions, WorldArgument, is_saved_pipeline
from spacy_disambig.errors import DisambigError
from spacy_disambig.pipeline.matcher import find_kb

_PIPELINE_FILES = ("config.cfg", "meta.json", "tokenizer", "vocab")


def build(
    world: WorldArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to save the pipeline in.")],
    *,
    pipeline: PipelineOptions,
) -> None:
    """Check a world and save it as a pipeline for spacy.load.

    Example: spacy-disambig build corpus/town/world.json -o town
    """
    if output == Path("-"):
        raise DisambigError("A pipeline is a folder, so it can't be printed. Give -o a folder's name.")
    refuse_to_overwrite(output, world)
    nlp = pipeline.load(world)
    with naming_errors(output, "written"):
        _check_replaceable(output, nlp)
        _save_whole(nlp, output.resolve())
    typer.echo(f"Saved a pipeline of {counted(len(find_kb(nlp)), 'entity', 'entities')} in {output}", err=True)


def _check_replaceable(folder: Path, nlp: Language) -> None:
    """Building again replaces the earlier pipeline, but never anything else."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not is_saved_pipeline(folder):
        raise DisambigError(f"{folder}: exists, and is not a saved pipeline. Choose a new or empty folder.")
    others = sorted({path.name for path in folder.iterdir()}.difference(_PIPELINE_FILES, nlp.component_names))
    if others:
        raise DisambigError(f'{folder}: replacing this pipeline would delete "{others[0]}". Choose another folder.')


def _save_whole(nlp: Language, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    new, old = scratch_beside(folder), scratch_beside(folder)
    try:
        nlp.to_disk(new)
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)
