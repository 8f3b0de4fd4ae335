"""The `spacy-disambig` command."""

import atexit
import gc
import os
import signal
import sys
import warnings
from importlib.metadata import version
from typing import Annotated

import typer

from spacy_disambig.batch.display import printable
from spacy_disambig.cli.annotate import annotate
from spacy_disambig.cli.build import build
from spacy_disambig.cli.chat import chat
from spacy_disambig.cli.check import check, schema
from spacy_disambig.cli.commands import add_command
from spacy_disambig.cli.evaluate import evaluate
from spacy_disambig.cli.example import example
from spacy_disambig.cli.generate import generate
from spacy_disambig.cli.import_database import import_database
from spacy_disambig.cli.learned import learned
from spacy_disambig.cli.masking import MaskingGroup
from spacy_disambig.cli.mcp import mcp
from spacy_disambig.cli.migrate import migrate
from spacy_disambig.cli.report import report
from spacy_disambig.cli.search import search
from spacy_disambig.cli.serve import serve
from spacy_disambig.errors import DisambigError
from spacy_disambig.importers.database.passwords import mask_urls

app = typer.Typer(
    cls=MaskingGroup,
    help="Link what people say to the entities of your own world.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(example, annotate, report, build, chat, search, check, migrate, schema),
    *(evaluate, generate, learned, serve, mcp),
):
    add_command(app, command)
add_command(app, import_database, "import", context_settings={"allow_extra_args": True})


def _show_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"spacy-disambig {version('spacy-disambig')}, spaCy {version('spacy')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    pass


def _format_warning(message: Warning | str, *_: object, **__: object) -> str:
    return f"warning: {printable(str(message))}\n"


def main() -> None:
    """Exits with 1 for bad input, and with 2 for a command line that can't be read."""
    # Being asked to stop unwinds like Ctrl-C does, which removes unfinished output.
    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    warnings.formatwarning = _format_warning
    atexit.register(gc.freeze)  # or Python's last collections walk the whole world, only to free what is ending anyway
    try:
        app(prog_name="spacy-disambig")
    except DisambigError as error:
        sys.exit("\n".join(map(printable, mask_urls(str(error)).split("\n"))))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
