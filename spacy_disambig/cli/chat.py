"""`spacy-disambig chat`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from spacy_disambig.authoring.findings import counted
from spacy_disambig.batch.display import printable
from spacy_disambig.cli.options import PipelineOptions, WorldArgument
from spacy_disambig.cli.session import Session
from spacy_disambig.dialogue.preferences import Preferences


def chat(
    world: WorldArgument,
    location: Annotated[str | None, typer.Option(help="Where the conversation starts.")] = None,
    preferences: Annotated[
        Path | None, typer.Option(help="A file that keeps your answers between chats, to list them first.")
    ] = None,
    *,
    pipeline: PipelineOptions,
) -> None:
    """Talk to a world, and see how each phrase is understood.

    Example: spacy-disambig chat corpus/town/world.json --location castle
    """
    kept = None if preferences is None else Preferences(preferences)
    session = Session(pipeline.load(world), kept)
    typer.echo(
        f"{counted(len(session.dialogue.kb), 'entity', 'entities')}. /help lists the commands; /quit or Ctrl-D leaves."
    )
    if location is not None:
        _show(session.respond(f"/location {location}"))
    for line in _read_input():
        if line.split()[:1] in (["/quit"], ["/exit"]):
            break
        _show(session.respond(line))


def _show(lines: list[str]) -> None:
    for line in lines:
        typer.echo(printable(line))


def _read_input() -> Iterator[str]:
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (importing it gives input() its line editing)
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            line = input("> ").strip()
            if not sys.stdin.isatty():
                typer.echo(printable(line))
            if line:
                yield line
    typer.echo()
