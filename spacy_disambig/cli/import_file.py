"""`spacy-disambig import`, given a file or a folder."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

import typer

from spacy_disambig.authoring.findings import counted, listing
from spacy_disambig.authoring.rewriting import convert
from spacy_disambig.batch.display import printable
from spacy_disambig.batch.output import choose_file, write_text
from spacy_disambig.cli.options import PipelineOptions, is_saved_pipeline
from spacy_disambig.errors import DisambigError
from spacy_disambig.files.streams import suffix_of
from spacy_disambig.importers.files import read_source
from spacy_disambig.world.reading.columns import read_columns
from spacy_disambig.world.reading.formats import FORMATS, SUFFIXES

_OF_FILES = ("url", "output", "column")  # the command's other options are for databases


def names_a_file(source: str) -> bool:
    """All else is left to the importer of databases, which never quotes what may hold a password."""
    path = Path(source)
    if not source or "://" in source:
        return False
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(15) != b"SQLite format 3"
        if path.exists():
            return True
    return suffix_of(path) in SUFFIXES and set(source).isdisjoint("@=")


def import_file(context: typer.Context, source: str, output: Path | None, column: list[str] | None) -> None:
    if not names_a_file(source):
        context.fail("--column is for a file, not for a database.")
    if context.args:
        context.fail("Got more than one file. Give their folder, and put -o before the name of the world file.")
    for option in context.command.params:
        if option.name not in _OF_FILES and context.params.get(option.name or "") not in (None, (), [], option.default):
            context.fail(f"{option.opts[0]} is for a database, not for a file.")
    path = Path(source)
    if is_saved_pipeline(path):
        raise DisambigError(f"{path}: a saved pipeline. For a ruler's patterns, give its patterns.jsonl.")
    # A project's folder may take the world too, as long as no file in it is replaced.
    is_new = output is not None and path.is_dir() and not output.exists()
    file = choose_file(output, *([] if is_new else PipelineOptions().inputs(path)))
    imported = read_source(path, read_columns(column))
    if file and imported.tool is None:
        choose_file(file, path)
    write_text(convert(imported.world, FORMATS.get(suffix_of(file), "json") if file else "json"), file)
    entities = imported.world["entities"]
    types = Counter(str(fields["type"]) for fields in entities.values() if fields.get("type"))
    kinds = f": {listing(f'{name} ({count:,})' for name, count in types.most_common())}" if types else ""
    summary = f"Imported {counted(len(entities), 'entity', 'entities')} from {imported.description}{kinds}"
    typer.echo(printable(summary), err=True)
    if imported.taken:
        typer.echo(
            printable("Read " + ", ".join(f'"{name}" as {field}' for name, field in imported.taken.items())), err=True
        )
    if imported.unused:
        names = listing(f'"{name}"' for name in imported.unused)
        advice = "If people may say a column's words, pass --column attributes=HEADING."
        typer.echo(printable(f"Kept {names}, which no words are matched against. {advice}"), err=True)
