"""Each route, as a game would call it."""

import json
from dataclasses import fields

import pytest
from conftest import TOWN, TOWN_LOG, load_model, read_jsonl
from serving import STATION, links, serving, turn

from spacy_disambig import Answer, Belief, build
from spacy_disambig.types import Argument, Candidate, Command, Mention, Option, Question, Replaced, Request, Unlinked


@pytest.fixture
def client():
    with serving() as client:
        yield client


def test_both_ways_to_take_a_turn_give_what_annotate_does(cli, tmp_path):
    cli("annotate", TOWN, TOWN_LOG, "-o", "out.jsonl")
    states = {}
    with serving(world=TOWN) as client:
        for number, (line, expected) in enumerate(
            zip(read_jsonl(TOWN_LOG), read_jsonl(tmp_path / "out.jsonl"), strict=True)
        ):
            dialogue = line.get("dialogue", number)
            answer = client.post("/v1/resolve", json=line | {"state": states.get(dialogue)}).json()
            states[dialogue] = answer.pop("state")
            assert answer == expected == client.post(f"/v1/dialogues/{dialogue}/turns", json=line).json()


def test_a_dialogue_is_saved_restored_and_ended(client):
    assert turn(client, "take the keycard")["pending_question"]
    saved = client.get("/v1/dialogues/d").json()
    assert links(turn(client, "the red one")) == [["red_card"]]
    assert client.put("/v1/dialogues/d", json=saved).status_code == 204
    assert turn(client, "the blue one")["completed_request"]["filled"] == "take the blue keycard"
    assert client.delete("/v1/dialogues/d").status_code == 204
    assert client.get("/v1/dialogues/d").status_code == 404
    assert ["blue_card"] not in links(turn(client, "drop it"))


@pytest.mark.parametrize(("unit", "encoding", "width"), [("utf16", "utf-16-le", 2), ("utf8", "utf-8", 1)])
def test_every_offset_is_in_the_unit_asked_for(client, unit, encoding, width):
    def cut(text, span):
        return text.encode(encoding)[span["start"] * width : span["end"] * width].decode(encoding)

    text = "🚀🚀 olé! take the wrench in the locker, then eat the unicorn"
    answer = turn(client, text, offsets=unit)
    (mention,), (unlinked,) = answer["mentions"], answer["unlinked"]
    assert [cut(text, span) for span in (mention, *mention["qualifiers"])] == [mention["text"], "the locker"]
    assert cut(text, unlinked) == cut(text, answer["commands"][-1]["arguments"][0]) == "the unicorn"
    turn(client, first := "🚀🚀🚀. take the red keycard", offsets=unit)
    answer = turn(client, "no, the blue one 🚀", offsets=unit)
    assert cut(first, answer["mentions"][0]["replaces"]) == "the red keycard"
    request = answer["completed_request"]
    assert cut(first, request["mentions"][0]) == cut(first, request["commands"][0]["arguments"][0]) == "the red keycard"


def test_what_was_not_checked_has_its_offsets_in_that_unit_too():
    with serving(world={"crates": {"type": "table"}, "size": {"type": "column", "part_of": "crates"}}) as client:
        text = "select '🚀' from crates; vacuum crates"
        (unread,) = turn(client, text, offsets="utf16")["completed_request"]["unread"]
        assert (unread["start"], unread["text"]) == (text.index("vacuum") + 1, "vacuum crates")


def test_the_document_has_every_field_of_a_result(client):
    described = client.get("/openapi.json").json()["components"]["schemas"]
    for result in (
        Answer,
        Argument,
        Belief,
        Candidate,
        Command,
        Mention,
        Option,
        Question,
        Replaced,
        Request,
        Unlinked,
    ):
        schema = described["CompletedRequest" if result is Request else result.__name__]
        assert {field.name for field in fields(result)} <= schema["properties"].keys(), result


def test_half_an_emoji_keeps_its_place(client):
    body = rb'{"text": "\ud83d. take the wrench", "speaker": "\ud83d"}'
    assert client.post("/v1/dialogues/d/turns?offsets=utf16", content=body).json()["mentions"][0]["start"] == 8


def test_a_compact_answer_is_short_but_cuts_no_link():
    with serving(world={f"bolt_{n}": {"display": "bolt", "location": f"bay {n}"} for n in range(30)}) as client:
        full, short = (turn(client, "take the bolt", name, compact=name == "b") for name in "ab")
        assert short["pending_question"]["text"] == full["pending_question"]["text"]
        assert "text" not in short and len(json.dumps(short)) < len(json.dumps(full)) / 3
        assert len(turn(client, "take all the bolts", compact=True)["mentions"][0]["entities"]) == 30


def test_a_misplaced_key_is_pointed_out(client):
    answer = turn(client, "look", line={"scope": ["galley"], "Context": {}, "mood": "glum"})
    assert answer["mood"] == "glum" and [warning.split('"')[1] for warning in answer["warnings"]] == [
        "scope",
        "Context",
    ]


def test_a_state_that_is_sent_to_a_kept_dialogue_is_pointed_out(client):
    state = client.post("/v1/resolve", json={"text": "take the keycard"}).json()["state"]
    assert "warnings" not in client.post("/v1/resolve", json={"text": "the red one", "state": state}).json()
    assert "PUT it" in turn(client, "the red one", line={"state": state})["warnings"][0]


def test_health_is_told_by_either_method(client):
    assert client.get("/healthz").json() == {"status": "ok"} and client.head("/healthz").status_code == 200


def test_entities(client):
    assert client.put("/v1/entities/tools/saw", json={"display": "laser saw", "location": "locker"}).status_code == 200
    assert links(turn(client, "take the saw")) == [["tools/saw"]]
    patched = client.patch("/v1/entities/locker", json={"attributes": {"color": None}}).json()
    assert patched == client.get("/v1/entities/locker").json() and patched["attributes"] == {"open": True}
    assert client.delete("/v1/entities/locker").status_code == 204
    listed = client.get("/v1/entities?in=galley&offset=1&limit=1").json()
    assert listed["total"] == 3 and [entity["id"] for entity in listed["entities"]] == ["wrench"]
    assert [
        client.request(method, "/v1/entities/locker", json={}).status_code for method in ("GET", "PATCH", "DELETE")
    ] == [404] * 3


@pytest.mark.parametrize("query", [{}, {"fork": "ann"}])
def test_a_batch_is_whole_or_nothing(client, query):
    client.put("/v1/forks/ann")
    batch = [
        {"op": "delete", "id": "wrench", "record": None},
        {"op": "patch", "id": "locker", "record": {"part_of": "x"}},
    ]
    refused = client.post("/v1/changes", json={"changes": batch}, params=query).json()
    assert refused["field"] == "changes[1].record.part_of" and links(turn(client, "take the wrench", **query)) == [
        ["wrench"]
    ]
    assert client.post("/v1/changes", json={"changes": batch[:1]}, params=query).json() == {"applied": 1}
    assert client.get("/v1/entities/wrench", params=query).status_code == 404


def test_making_a_fork_again_loses_nothing(client):
    client.put("/v1/forks/ann")
    client.delete("/v1/entities/red_card?fork=ann")
    assert client.put("/v1/forks/ann").status_code == 204
    assert client.get("/v1/entities/red_card?fork=ann").status_code == 404
    assert client.put("/v1/forks/ann", json={}).status_code == 204
    assert client.get("/v1/entities/red_card?fork=ann").status_code == 200


def test_forks_keep_players_apart(client):
    for name in ("ann", "bo"):
        assert client.put(f"/v1/forks/{name}").status_code == 204
    client.delete("/v1/entities/red_card?fork=ann")
    client.put("/v1/entities/mop", json={"display": "mop"})
    assert links(turn(client, "take the keycard and the mop", fork="ann")) == [["blue_card"], ["mop"]]
    assert links(turn(client, "take the keycard", fork="bo")) == ["ambiguous"]
    client.put("/v1/forks/bo", json=client.get("/v1/forks/ann").json())
    assert client.get("/v1/entities/red_card?fork=bo").status_code == 404
    assert client.delete("/v1/forks/ann").status_code == 204 and client.get("/v1/forks").json() == {"forks": ["bo"]}
    assert turn(client, "look", fork="ann")["field"] == "fork"
    client.put("/v1/forks/ann")
    assert client.get("/v1/dialogues/d?fork=ann").status_code == 404
    assert ["blue_card"] not in links(turn(client, "drop it", fork="ann"))


def test_search_ask_and_names(client):
    best = client.get("/v1/search?q=red kycard&k=1").json()["candidates"]
    assert [(found["id"], found["name"]) for found in best] == [("red_card", "red keycard")]
    query = {"text": "what about the wrench?", "beliefs": {"bent": 0.9}}
    assert client.post("/v1/dialogues/d/ask", json=query).json()["facts"][0]["text"] == "It is bent."
    asked = client.post("/v1/ask", json=query | {"text": "where is the keycard?"}).json()
    assert client.post("/v1/ask", json=query | {"text": "the red one", "state": asked["state"]}).json()["entities"] == [
        "red_card"
    ]
    prompt = "npc_1 holds red_card."
    assert client.post("/v1/names", json={"value": prompt}).json()["value"] == "Ilsa holds red keycard."
    reply = client.post("/v1/ids", json={"value": {"to": "Ilsa"}, "prompt": prompt}).json()
    assert reply == {"value": {"to": "npc_1"}, "ids": ["npc_1"]}


def test_a_pipeline_with_a_model_serves_forks():
    with serving(nlp=build(STATION, nlp=load_model())) as client:
        client.put("/v1/forks/ann")
        client.delete("/v1/entities/red_card?fork=ann")
        assert links(turn(client, "take the keycard", fork="ann")) == [["blue_card"]]
