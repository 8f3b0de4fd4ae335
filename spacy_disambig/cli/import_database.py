"""`spacy-disambig import`."""

import json
import warnings
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from spacy_disambig.authoring.findings import counted
from spacy_disambig.batch.output import encode_line, naming_errors, open_output, refuse_to_overwrite
from spacy_disambig.cli.columns import ColumnOption
from spacy_disambig.cli.import_file import import_file, names_a_file
from spacy_disambig.errors import DisambigError, install_advice
from spacy_disambig.files.streams import suffix_of
from spacy_disambig.types import Json

_SQLITE_SUFFIXES = ("", "-wal", "-shm", "-journal")  # the latest changes are in files beside the database


def import_database(
    context: typer.Context,
    url: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE", envvar="DATABASE_URL", help="postgresql://user@host/shop, sqlite:///shop.db, or a file"
        ),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The world file to write (standard output by default).")
    ] = None,
    schema: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Read only this schema. Repeat it for several.")
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN|COUNT",
            help="Also copy the distinct short texts of this column (repeat it for several), "
            "or of every text column that has at most so many.",
        ),
    ] = None,
    column: ColumnOption = None,
) -> None:
    """Make a world from a database's structure, or from another tool's file.

    A file or folder may hold spaCy ruler patterns, a SillyTavern lorebook, Rasa's training data, an Alexa model, a dbt
    schema, a shop's export or a workbook.

    It only reads. To keep a password out of the shell's history, set the variable DATABASE_URL and give no URL here.

    Example: spacy-disambig import sqlite:///shop.db -o world.json
    """
    if names_a_file(url) or column:
        return import_file(context, url, output, column)
    if context.args:  # Typer would quote them, and they may be the rest of a password with a space in it
        context.fail("Got more than one URL. Put the URL in quotes, and -o before the name of the world file.")
    if not find_spec("sqlalchemy"):
        raise DisambigError("Importing needs SQLAlchemy. " + install_advice("database", "sqlalchemy"))
    from spacy_disambig.importers.database.connection import find_file, read_url
    from spacy_disambig.importers.database.importer import import_world

    output = None if output == Path("-") else output
    if output and suffix_of(output) in ("csv", "tsv"):
        raise DisambigError(f"{output}: the world is JSON, and would not load by that name. End it in .json.")
    with naming_errors(output or "standard output", "written"):
        if output and (source := find_file(read_url(url))):
            files = (Path(f"{source.resolve()}{suffix}") for suffix in _SQLITE_SUFFIXES)
            refuse_to_overwrite(output, *(file for file in files if file.is_file()))
        with open_output(output) as stream:
            world = import_world(url, schema or (), values or ())
            stream.write(encode_line(_format_world(world)))
    _report(world["entities"], bool(values))


def _format_world(world: Json) -> str:
    """One entity a line, so that a diff of two imports shows what changed in the database."""
    entities, sections = world["entities"], {key: item for key, item in world.items() if key != "entities"}
    opening = json.dumps(sections | {"entities": {}}, ensure_ascii=False).removesuffix("}}")
    lines = (f"  {json.dumps({key: entity}, ensure_ascii=False)[1:-1]}" for key, entity in entities.items())
    return opening + "\n" + ",\n".join(lines) + "\n}}"


def _report(entities: Json, has_values: bool) -> None:
    counts = Counter(entity["type"] for entity in entities.values())
    if counts.keys() <= {"database", "schema"}:
        warnings.warn("found no tables. Is this the right database?", stacklevel=1)
    kinds = ("schema", "table", "view", "column", "function", *(["value"] if has_values else []))
    parts = (counted(counts[kind], kind) for kind in kinds)
    typer.echo(f"Imported {', '.join(parts)}", err=True)
