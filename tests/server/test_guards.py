"""What the server refuses, and how it says so."""

import json
import socket
import sys

import pytest
import schemathesis
from conftest import ROOT, TOWN, effort, run_python
from hypothesis import HealthCheck, Phase, given, settings
from serving import TOKEN, serving, turn

from spacy_disambig.service.turns import Turns

BAD = [
    ("POST /v1/resolve", b"", 400, "body"),
    ("POST /v1/resolve", b'{"text": "a", "n": 1e999}', 400, "body"),
    ("POST /v1/resolve", b"[" * 100_000, 413, "body"),
    ("POST /v1/resolve", b'{"text": "a", "n": %s}' % (b"[" * 150 + b"]" * 150), 413, "body"),
    ("POST /v1/resolve", b" " * 4_000_001, 413, "body"),
    ("POST /v1/resolve", {"Text": "look"}, 422, "text"),
    ("POST /v1/resolve", {"text": "a" * 10_001}, 413, "text"),
    ("POST /v1/resolve", {"text": "a", "context": {"recent": ["mop"] * 5000}}, 413, "context.recent"),
    ("POST /v1/resolve", {"text": "a", "speaker": []}, 422, "speaker"),
    ("POST /v1/resolve", {"text": "a", "context": {"scope": ["galey"]}}, 422, "context.scope"),
    ("POST /v1/resolve", {"text": "a", "state": {"version": 1}}, 422, "state"),
    ("POST /v1/resolve?offsets=bytes", {"text": "a"}, 422, "offsets"),
    ("POST /v1/resolve?frok=ann", {"text": "a"}, 422, "frok"),
    ("PUT /v1/dialogues/d", {"version": 1, "history": {"traces": [0] * 1001}}, 413, "state"),
    ("PATCH /v1/entities/wrench?fork=", {}, 422, "fork"),
    ("PATCH /v1/entities/wrench", {"part_of": "nothing"}, 422, "part_of"),
    ("POST /v1/changes", {"changes": [{}] * 1001}, 413, "changes"),
    ("POST /v1/changes", {"changes": [{"op": "delete", "id": "mop"}]}, 422, "changes[0].id"),
    ("POST /v1/ask", {"text": "a", "beliefs": {"bent": 2}}, 422, "beliefs.bent"),
    ("POST /v1/names", {"value": "a", "markers": ["age"]}, 422, "markers"),
    ("GET /v1/search", b"", 422, "q"),
    ("GET /v1/resolve", b"", 405, None),
    ("GET /docs", b"", 404, None),
]


def test_bad_requests_are_refused_by_their_field():
    with serving() as client:
        for route, body, status, field in BAD:
            response = client.request(*route.split(), content=body if isinstance(body, bytes) else json.dumps(body))
            assert (response.status_code, response.json()["field"]) == (status, field), response.text
        assert client.post("/v1/resolve", content=iter([b" " * 3_000_000] * 2)).status_code == 413
        for encoding in ("utf-8-sig", "utf-16", "cp1252"):
            assert client.post("/v1/resolve", content='{"text": "olé"}'.encode(encoding)).json()["text"] == "olé"


def test_a_damaged_state_does_not_replace_a_sound_one():
    with serving() as client:
        turn(client, "take the keycard")
        state = client.get("/v1/dialogues/d").json()
        state["exchanges"][""]["slots"][0]["mention"]["options"][0]["entities"] = []
        assert client.put("/v1/dialogues/d", json=state).json()["field"] == "state"
        assert turn(client, "the red one")["completed_request"]["filled"] == "take the red keycard"


def test_a_fault_of_ours_shows_no_traceback(monkeypatch):
    monkeypatch.setattr(Turns, "take", lambda *_: (ROOT / "missing").read_text())
    with serving() as client:
        answer = turn(client, "look")
    assert answer["code"] == "internal" and "missing" not in answer["error"]


def test_hosts_and_origins():
    game = "http://localhost:5173"
    with serving(hosts=["Game.test"], origins=[f"{game}/"]) as client:
        for host, status in (
            ("localhost:8000", 200),
            ("[::1]:1", 200),
            ("game.test", 200),
            ("localhost.other.test", 403),
        ):
            assert client.get("/v1/forks", headers={"Host": host}).status_code == status
        for origin in ("http://other.test", "null", "http://127.0.0.1:9"):
            response = client.delete("/v1/entities/wrench", headers={"Origin": origin})
            assert response.json()["field"] == "Origin" and "access-control-allow-origin" not in response.headers
        assert client.get("/v1/entities/wrench", headers={"Origin": "http://127.0.0.1:8000"}).is_success
        asked = {
            "Origin": game,
            "Access-Control-Request-Method": "PATCH",
            "Access-Control-Request-Headers": "idempotency-key",
        }
        for response in (
            client.options("/v1/entities/a", headers=asked),
            client.get("/v1/entities/a", headers={"Origin": game}),
        ):
            assert response.headers["access-control-allow-origin"] == game


def test_a_token_guards_all_that_holds_the_world():
    with serving(token=TOKEN) as client:
        for header, status in (("", 401), (f"Bearer {TOKEN}x", 401), (TOKEN, 401), (f"Bearer {TOKEN}", 200)):
            assert client.get("/v1/entities", headers={"Authorization": header}).status_code == status
        for route in ("/", "/healthz", "/openapi.json"):
            assert client.get(route).is_success and "keycard" not in client.get(route).text


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--host", ""], "needs a token"),
        (["--token", "short"], "at least 16"),
        (["--allow-origin", "*"], "give one origin"),
        (["--port", "0", "--data", TOWN], "can't hold the store"),
    ],
)
def test_bad_options(cli, monkeypatch, options, problem):
    monkeypatch.delenv("SPACY_DISAMBIG_TOKEN", raising=False)
    status, printed = cli("serve", "no such world", *options)
    assert status == 1 and problem in printed


def test_a_port_that_is_taken(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, printed = cli("serve", TOWN, "--port", taken.getsockname()[1])
    assert status == 1 and "another --port" in printed


def test_the_extra_is_needed_only_to_serve(cli, monkeypatch):
    code = "import sys, spacy_disambig.cli; print({'fastapi', 'starlette', 'uvicorn'} & set(sys.modules))"
    assert run_python("-c", code).stdout == "set()\n"
    monkeypatch.setitem(sys.modules, "fastapi", None)
    status, printed = cli("serve", TOWN)
    assert status == 1 and "[server]" in printed and "\n" not in printed


def test_schemathesis_finds_no_failure_and_no_answer_outside_the_document():
    from schemathesis.specs.openapi import checks

    wanted = [
        schemathesis.checks.not_a_server_error,
        checks.content_type_conformance,
        checks.response_schema_conformance,
    ]
    with serving(hosts=["testserver"]) as client:
        operations = [
            found.ok() for found in schemathesis.openapi.from_asgi("/openapi.json", client.app).get_all_operations()
        ]
        assert len(operations) == 21
        for operation in operations:
            valid, invalid = (operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

            @given(valid if operation.path == "/healthz" else valid | invalid)
            @settings(max_examples=effort(12, 4), phases=[Phase.generate], suppress_health_check=list(HealthCheck))
            def check(case):
                case.call_and_validate(checks=wanted)

            check()
