"""`spacy-disambig search`."""

import json
from typing import Annotated

import typer

from spacy_disambig.batch.display import printable
from spacy_disambig.cli.options import LangOption, PipelineOptions, WorldArgument
from spacy_disambig.pipeline.matcher import find_kb


def search(
    world: WorldArgument,
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="A name, or part of one, however it is spelt.")],
    most: Annotated[int, typer.Option("-k", min=1, metavar="N", help="How many to show.")] = 10,
    kind: Annotated[
        str | None, typer.Option("--type", metavar="T", help="Only entities of this type or subtype.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One line of JSON for each, with its reasons.")] = False,
    lang: LangOption = None,
) -> None:
    """List the entities whose names are most like a text, the best first.

    Example: spacy-disambig search corpus/town/world.json "heron hound" -k 3
    """
    kb = find_kb(PipelineOptions(lang=lang).load(world))
    found = kb.search(" ".join(text), k=most, type=kind)
    for candidate in found:
        line = f"{candidate.probability:.2f}  {candidate.id}  {kb.world.label_of(candidate.id)}"
        typer.echo(json.dumps(candidate.to_dict()) if as_json else printable(line))
    if not found:
        typer.echo("No entity has any of these words.", err=True)
