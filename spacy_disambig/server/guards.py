"""The checks that come before a route. They are plain ASGI, which costs a request next to nothing."""

import logging
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spacy_disambig.errors import DisambigError
from spacy_disambig.server.access import Access
from spacy_disambig.server.answers import refusal
from spacy_disambig.service.refusals import Refusal

HEALTH = "/healthz"
_OPEN = frozenset({"/", HEALTH, "/openapi.json"})  # they hold nothing of the world

_log = logging.getLogger("uvicorn.error")


@dataclass
class SiteGuard:
    """Keeps out other sites' pages. It stands outside CORS, which only tells a browser what it may read."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"] != HEALTH:  # a load balancer's probe may use any name
            headers = Headers(scope=scope)
            try:
                self.access.check_host(host := headers.get("host", ""))
                self.access.check_origin(headers.get("origin"), host)
            except Refusal as error:
                return await refusal(error)(scope, receive, send)
        await self.app(scope, receive, send)


@dataclass
class RequestGuard:
    """Checks the token and the size, and answers every error. It stands inside CORS, so a page can read its answers."""

    app: ASGIApp
    access: Access
    largest_body: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, size = Headers(scope=scope), 0

        async def counted() -> Message:  # a body that comes in chunks states no length
            nonlocal size
            message = await receive()
            self._check_size(size := size + len(message.get("body", b"")))
            return message

        try:
            if scope["path"] not in _OPEN:
                self.access.check_token(headers.get("authorization", ""))
            self._check_size(int(headers.get("content-length", 0)))
            await self.app(scope, counted, send)
        except DisambigError as error:
            await refusal(error)(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception:
            _log.exception("%s %r failed", scope["method"], scope["path"])
            failure = Refusal(None, "The server failed, and nothing was changed. Its log has the cause.", "internal")
            await refusal(failure)(scope, receive, send)

    def _check_size(self, size: int) -> None:
        if size > self.largest_body:
            raise Refusal("body", f"larger than {self.largest_body:,} bytes. See --max-body.", "too_large")
