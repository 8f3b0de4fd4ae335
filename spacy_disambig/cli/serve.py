"""`spacy-disambig serve`."""

from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from spacy_disambig.batch.collector import collecting_seldom
from spacy_disambig.cli.options import PipelineOptions, WorldArgument
from spacy_disambig.errors import DisambigError, install_advice
from spacy_disambig.server.access import TOKEN_VARIABLE, Access
from spacy_disambig.service.reading import LARGEST_BODY
from spacy_disambig.service.service import Service
from spacy_disambig.service.store import Store

_LIBRARIES = ("fastapi", "uvicorn")
_MEGABYTE = 1_000_000


def serve(
    world: WorldArgument,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="8000 by default; 0 takes a free one.")
    ] = 8000,
    data: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Keep dialogues and changes here, for the next start.")
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but this machine's own needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(metavar="TEXT", envvar=TOKEN_VARIABLE, help="What callers must send as a bearer token."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="ORIGIN", help="A site whose pages may call it, as http://localhost:5173."),
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A further name by which it may be called.")
    ] = None,
    max_body: Annotated[
        int, typer.Option(metavar="MB", min=1, help="The largest request, and so the largest save.")
    ] = LARGEST_BODY // _MEGABYTE,
    log_requests: Annotated[bool, typer.Option("--log-requests", help="Print a line for each request.")] = False,
    *,
    pipeline: PipelineOptions,
) -> None:
    """Answer over HTTP, for a game or an assistant in any language. Needs the server extra.

    Example: spacy-disambig serve corpus/lighthouse/world.json --data saves
    """
    if not all(map(find_spec, _LIBRARIES)):
        raise DisambigError(f"serve needs FastAPI and uvicorn. {install_advice('server', *_LIBRARIES)}")
    access = Access.of(host, token, allow_host or (), allow_origin or ())
    if data is not None and world.is_dir() and data.resolve().is_relative_to(world.resolve()):
        raise DisambigError(f"--data {data}: it is inside the world's folder. Choose another.")

    from spacy_disambig.server.app import make_app
    from spacy_disambig.server.listening import listen, run, url_of

    # A port or a store that is taken shows before a large world has loaded.
    with listen(host, port) as listener, closing(Store(data)) as store:
        app = make_app(Service(pipeline.load(world), store), access, max_body * _MEGABYTE)
        typer.echo(f"Serving at {url_of(listener)}")
        if data is None:
            typer.echo("Dialogues and changes last until it stops. To keep them, pass --data.", err=True)
        with collecting_seldom():
            run(app, listener, log_requests)
