"""Answers and refusals as HTTP responses."""

from starlette.responses import Response

from spacy_disambig.errors import DisambigError
from spacy_disambig.service.refusals import Code, describe
from spacy_disambig.service.turns import encode

STATUSES: dict[Code, int] = {
    "bad_json": 400,
    "no_token": 401,
    "forbidden": 403,
    "not_found": 404,
    "wrong_method": 405,
    "conflict": 409,
    "too_large": 413,
    "invalid": 422,
    "internal": 500,
    "unavailable": 503,
}
_HEADERS = [
    (b"content-type", b"application/json; charset=utf-8"),
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
]


def answer(value: object, status: int = 200) -> Response:
    """Bytes are JSON already. FastAPI's own encoder would cost more than the turn."""
    response = Response(value if isinstance(value, bytes) else encode(value), status)
    response.raw_headers += _HEADERS
    return response


def refusal(error: DisambigError) -> Response:
    described = describe(error)
    response = answer(described, STATUSES[described["code"]])
    if described["code"] == "no_token":
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
