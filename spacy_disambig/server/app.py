"""Put the app together: its routes, its guards, its errors and its OpenAPI document."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.openapi.utils import get_openapi
from fastapi.responses import HTMLResponse
from pydantic.json_schema import models_json_schema
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Match

from spacy_disambig.server import routes, schemas
from spacy_disambig.server.access import Access
from spacy_disambig.server.answers import answer, refusal
from spacy_disambig.server.guards import HEALTH, RequestGuard, SiteGuard
from spacy_disambig.server.page import render_page
from spacy_disambig.service.reading import LARGEST_BODY
from spacy_disambig.service.refusals import Refusal
from spacy_disambig.service.service import Service
from spacy_disambig.types import Json

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def make_app(service: Service, access: Access, largest_body: int = LARGEST_BODY) -> FastAPI:
    app = FastAPI(
        docs_url=None,  # FastAPI's pages load scripts from elsewhere
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,  # for the names of a generated client's methods
        exception_handlers={RequestValidationError: _refuse_parameter, HTTPException: _refuse_route},
    )
    for add in (routes.add_turns, routes.add_entities, routes.add_names, routes.add_forks):
        add(app, service)

    @app.head(HEALTH, include_in_schema=False)  # as `wget --spider` and many monitors ask
    @app.get(HEALTH, response_model=schemas.Health, openapi_extra={"security": []})
    async def health() -> Response:
        """Answers once the world has loaded. It needs no token."""
        return answer({"status": "ok"})

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        html, policy = render_page()
        return HTMLResponse(html, headers={"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff"})

    app.openapi = lambda: app.openapi_schema or _describe(app, access)  # type: ignore[method-assign]
    # The last to be added is the first to see a request.
    app.add_middleware(RequestGuard, access=access, largest_body=largest_body)
    if access.origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=sorted(access.origins), allow_methods=["*"], allow_headers=["*"]
        )
    app.add_middleware(SiteGuard, access=access)
    return app


def _describe(app: FastAPI, access: Access) -> Json:
    summary = "Links what people say to the entities of your own world, and asks when it should not guess."
    document = get_openapi(
        title="spacy-disambig", version=version("spacy-disambig"), summary=summary, routes=app.routes
    )
    models = [(model, "validation") for model in schemas.REQUESTS]
    _, bodies = models_json_schema(models, ref_template="#/components/schemas/{model}")  # type: ignore[arg-type]
    document["components"]["schemas"] |= bodies["$defs"]
    if access.token is not None:
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}]
    app.openapi_schema = document
    return document


async def _refuse_parameter(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    problem = "missing" if first["type"] == "missing" else first["msg"][:1].lower() + first["msg"][1:]
    return refusal(Refusal(str(first["loc"][-1]), f"{problem}."))


async def _refuse_route(request: Request, error: HTTPException) -> Response:
    allowed = ", ".join(
        method
        for method in _METHODS
        if any(route.matches({**request.scope, "method": method})[0] == Match.FULL for route in request.app.routes)
    )
    if not allowed:
        return refusal(Refusal(None, "There is no such route. /openapi.json lists them.", "not_found"))
    response = refusal(Refusal(None, f"This route takes {allowed}.", "wrong_method"))
    response.headers["Allow"] = allowed
    return response
