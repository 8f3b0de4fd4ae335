"""`--column`, which names the columns of a world and of a log alike."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_disambig.batch.readers.layout import TURN_FIELDS
from spacy_disambig.dialogue.context import CONTEXT_KEYS
from spacy_disambig.errors import DisambigError
from spacy_disambig.world.reading.columns import is_field, is_meant_for_world, read_columns
from spacy_disambig.world.reading.gathering import WithColumns

ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FIELD=NAME",
        help="Your column or key for a world's id, display, aliases and so on (attributes=* takes all others), "
        "or for a log's text, speaker, dialogue and so on. Repeatable.",
    ),
]


def share_columns(options: list[str] | None, has_log: bool) -> tuple[list[str] | None, list[str] | None]:
    """The world's, and the log's. Both have a location: beside a log, the world's is `world.location`."""

    def is_worlds(option: str) -> bool:
        field = option.partition("=")[0].strip()
        if field in (*TURN_FIELDS, *CONTEXT_KEYS):
            return is_field(field) and not has_log
        return not has_log or is_meant_for_world(option)

    given = options or []
    return list(filter(is_worlds, given)) or None, [option for option in given if not is_worlds(option)] or None


def with_columns(world: Path, options: list[str] | None, is_saved: bool = False) -> Path | WithColumns:
    if options and is_saved:
        raise DisambigError(f"{world} is a saved pipeline, which has no columns. Leave out --column {options[0]}.")
    return WithColumns(world, read_columns(options)) if options else world
