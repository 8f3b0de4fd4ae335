"""Open the port, and run an app on it."""

import socket

import uvicorn
from starlette.types import ASGIApp

from spacy_disambig.errors import DisambigError

_BACKLOG = 2048
_KEEP_ALIVE = 120  # seconds; longer than clients keep an idle connection, or they would send into a closing one
_LAST_REQUESTS = 5  # seconds that a stopping server gives them


def listen(host: str, port: int) -> socket.socket:
    """Connections wait from now on, so a game may start its server and call it at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        opened = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, TypeError) as error:  # the second is for a name that can't be encoded
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise DisambigError(f"Can't listen on {host}, port {port}: {cause}. Try another --port or --host.") from None
    # asyncio turns off Nagle's delay, of 40 ms an answer, only on a socket that is marked as TCP.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, opened.detach())


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: ASGIApp, listener: socket.socket, logs_requests: bool = False) -> None:
    config = uvicorn.Config(
        app,
        ws="none",
        lifespan="off",
        log_level="info" if logs_requests else "warning",
        access_log=logs_requests,
        proxy_headers=False,
        server_header=False,
        backlog=_BACKLOG,
        timeout_keep_alive=_KEEP_ALIVE,
        timeout_graceful_shutdown=_LAST_REQUESTS,
    )
    uvicorn.Server(config).run([listener])
