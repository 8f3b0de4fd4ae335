"""The routes under /v1. Each is `async`, which keeps it on the event loop: threads would only add to a turn's cost."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import FastAPI, Header, Path, Query, Request, Response
from pydantic import BaseModel

from spacy_disambig.server import schemas
from spacy_disambig.server.answers import answer
from spacy_disambig.service import lookups
from spacy_disambig.service.offsets import Unit
from spacy_disambig.service.reading import LONGEST_NAME, LONGEST_TEXT, MOST_LISTED, check_keys, read_json
from spacy_disambig.service.service import Service
from spacy_disambig.service.store import SHARED
from spacy_disambig.service.turns import AnswerFormat
from spacy_disambig.types import Json

_MOST_FOUND = 100
_NO_CONTENT = 204
_REFUSED: dict[int | str, Json] = {
    "default": {"model": schemas.Problem, "description": "Refused. Nothing was changed."},
}

# An empty name is refused, or a player with none would change the shared world.
Fork = Annotated[
    str | None, Query(min_length=1, max_length=LONGEST_NAME, description="A named fork, in place of the shared world.")
]
Name = Annotated[str, Path(max_length=LONGEST_NAME)]
Offsets = Annotated[Unit, Query(description="What offsets count. JavaScript, C# and Java need utf16.")]
Compact = Annotated[bool, Query(description="Leave out your own line, the candidates and their reasons.")]
Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=LONGEST_NAME,
        description="A request that is sent again with the same key gets the same answer, and is not taken twice.",
    ),
]
Limit = Annotated[int, Query(ge=1, le=MOST_LISTED)]


def _route(
    app: FastAPI,
    where: str,
    gives: type[BaseModel] | None,
    takes: type[BaseModel] | None = None,
    needs_body: bool = True,
) -> Callable[[Any], Any]:
    method, path = where.split()
    return app.api_route(
        f"/v1{path}",
        methods=[method],
        response_model=gives,
        status_code=200 if gives else _NO_CONTENT,
        responses=_REFUSED,
        openapi_extra=schemas.body(takes, needs_body) if takes else None,
    )


async def _body(request: Request) -> Json:
    """Whatever its content type, which game engines and curl often get wrong."""
    _check_query(request)
    return read_json(await request.body())


def _check_query(request: Request) -> None:
    """With "fork" misspelt, a request would go to the shared world."""
    if request.scope["query_string"]:
        known = [field.alias for field in request.scope["route"].dependant.query_params]
        check_keys(request.query_params, known, "parameter")


def _done() -> Response:
    return Response(status_code=_NO_CONTENT)


def add_turns(app: FastAPI, service: Service) -> None:
    @_route(app, "POST /resolve", schemas.AnnotatedTurnWithState, schemas.TurnWithState)
    async def resolve(
        request: Request, fork: Fork = None, offsets: Offsets = "codepoints", compact: Compact = False
    ) -> Response:
        """Take a turn and keep nothing. Send the answer's `state` with the next turn."""
        return answer(service.resolve(fork or SHARED, await _body(request), AnswerFormat(offsets, compact)))

    @_route(app, "POST /dialogues/{id}/turns", schemas.AnnotatedTurn, schemas.Turn)
    async def take_turn(
        request: Request,
        id: Name,
        fork: Fork = None,
        offsets: Offsets = "codepoints",
        compact: Compact = False,
        key: Key = None,
    ) -> Response:
        """Take a dialogue's next turn. The first turn begins the dialogue."""
        return answer(service.take_turn(fork or SHARED, id, await _body(request), AnswerFormat(offsets, compact), key))

    @_route(app, "POST /ask", schemas.AnswerWithState, schemas.AskRequestWithState)
    async def ask(request: Request, fork: Fork = None) -> Response:
        """Put a question to a character who believes these facts, and keep nothing."""
        return answer(service.ask(fork or SHARED, await _body(request)))

    @_route(app, "POST /dialogues/{id}/ask", schemas.Answer, schemas.AskRequest)
    async def ask_in_dialogue(request: Request, id: Name, fork: Fork = None, key: Key = None) -> Response:
        """Put a question to a character, as a dialogue's next turn."""
        return answer(service.ask_in(fork or SHARED, id, await _body(request), key))

    @_route(app, "GET /dialogues/{id}", schemas.DialogueState)
    async def save_dialogue(request: Request, id: Name, fork: Fork = None) -> Response:
        """Its state, for a saved game."""
        _check_query(request)
        return answer(service.save_dialogue(fork or SHARED, id))

    @_route(app, "PUT /dialogues/{id}", None, schemas.DialogueState)
    async def restore_dialogue(request: Request, id: Name, fork: Fork = None) -> Response:
        """Go on from a saved state."""
        service.set_dialogue(fork or SHARED, id, await _body(request))
        return _done()

    @_route(app, "DELETE /dialogues/{id}", None)
    async def end_dialogue(request: Request, id: Name, fork: Fork = None) -> Response:
        """Forget it, if it exists."""
        _check_query(request)
        service.set_dialogue(fork or SHARED, id, None)
        return _done()


def add_entities(app: FastAPI, service: Service) -> None:
    @_route(app, "GET /entities", schemas.EntityPage)
    async def list_entities(
        request: Request,
        fork: Fork = None,
        holder: Annotated[str | None, Query(alias="in", description="Only what is in this, or held by it.")] = None,
        nested: Annotated[bool, Query(description="With `in`, also what is in those.")] = False,
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Limit = MOST_LISTED,
    ) -> Response:
        """Entities with their records, in the world's order."""
        _check_query(request)
        return answer(lookups.list_entities(service.world(fork or SHARED), holder, nested, offset, limit))

    @_route(app, "GET /entities/{id:path}", schemas.EntityRecord)
    async def get_entity(request: Request, id: str, fork: Fork = None) -> Response:
        """Its fields, your own included."""
        _check_query(request)
        return answer(lookups.get_entity(service.world(fork or SHARED), id))

    @_route(app, "PUT /entities/{id:path}", schemas.EntityRecord, schemas.EntityRecord)
    async def put_entity(request: Request, id: str, fork: Fork = None, key: Key = None) -> Response:
        """Add it, or replace all its fields."""
        return answer(service.change(fork or SHARED, "put", id, await _body(request), key))

    @_route(app, "PATCH /entities/{id:path}", schemas.EntityRecord, schemas.EntityRecord)
    async def patch_entity(request: Request, id: str, fork: Fork = None, key: Key = None) -> Response:
        """A JSON merge patch: objects merge key by key, and null removes a key."""
        return answer(service.change(fork or SHARED, "patch", id, await _body(request), key))

    @_route(app, "DELETE /entities/{id:path}", None)
    async def delete_entity(request: Request, id: str, fork: Fork = None, key: Key = None) -> Response:
        """Remove it. What it held is left in its place."""
        _check_query(request)
        service.change(fork or SHARED, "delete", id, None, key)
        return _done()

    @_route(app, "POST /changes", schemas.BatchResult, schemas.Batch)
    async def apply_changes(request: Request, fork: Fork = None, key: Key = None) -> Response:
        """Make these changes in order: all of them, or none."""
        return answer(service.apply(fork or SHARED, await _body(request), key))


def add_names(app: FastAPI, service: Service) -> None:
    @_route(app, "GET /search", schemas.SearchResults)
    async def search(
        request: Request,
        q: Annotated[str, Query(max_length=LONGEST_TEXT, description="A name, or part of one, however it is spelt.")],
        k: Annotated[int, Query(ge=1, le=_MOST_FOUND)] = lookups.FOUND,
        type: Annotated[str | None, Query(description="Only entities of this type or subtype.")] = None,
        fork: Fork = None,
    ) -> Response:
        """The entities whose names are most like a text, the best first."""
        _check_query(request)
        return answer(lookups.search(service.world(fork or SHARED), q, k, type))

    @_route(app, "POST /names", schemas.NamesResponse, schemas.NamesRequest)
    async def to_names(request: Request, fork: Fork = None) -> Response:
        """Put names for the ids in a prompt."""
        fields = await _body(request)
        return answer(lookups.to_names(service.world(fork or SHARED), fields))

    @_route(app, "POST /ids", schemas.IdsResponse, schemas.IdsRequest)
    async def to_ids(request: Request, fork: Fork = None) -> Response:
        """Put ids for the names in a model's reply."""
        fields = await _body(request)
        return answer(lookups.to_ids(service.world(fork or SHARED), fields))


def add_forks(app: FastAPI, service: Service) -> None:
    @_route(app, "GET /forks", schemas.ForkPage)
    async def list_forks(
        request: Request,
        after: Annotated[str, Query(description="The last name of the page before.")] = "",
        limit: Limit = MOST_LISTED,
    ) -> Response:
        """Their names, in order."""
        _check_query(request)
        return answer({"forks": service.forks(after, limit)})

    @_route(app, "GET /forks/{name}", schemas.SavedFork)
    async def save_fork(request: Request, name: Name) -> Response:
        """All that it has changed, for a saved game."""
        _check_query(request)
        return answer(service.world(name).changes())

    @_route(app, "PUT /forks/{name}", None, schemas.SavedFork, needs_body=False)
    async def put_fork(request: Request, name: Name) -> Response:
        """Make it, unless it is there. A body replaces its changes, and {} clears them; its dialogues go on."""
        _check_query(request)
        data = await request.body()
        service.put_fork(name, read_json(data) if data else None)
        return _done()

    @_route(app, "DELETE /forks/{name}", None)
    async def delete_fork(request: Request, name: Name) -> Response:
        """Forget it, with its dialogues."""
        _check_query(request)
        service.drop_fork(name)
        return _done()
