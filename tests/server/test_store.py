"""Nothing that was acknowledged is lost, or done twice."""

import json
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest
from conftest import ROOT
from serving import STATION, links, server_process, serving, turn

from spacy_disambig import DisambigError
from spacy_disambig.service import service, store, worlds


def test_a_killed_server_has_every_turn_and_change_that_it_acknowledged(tmp_path):
    (world := tmp_path / "world.json").write_text(json.dumps(STATION))
    turns, changes = [], []
    with (
        server_process(world, "--data", tmp_path / "data") as (url, process),
        httpx.Client(base_url=url, timeout=300) as http,
    ):

        def play(number):
            with suppress(httpx.TransportError):
                turn(http, "take the wrench", key=f"k{number}")
                turns.append(number)
                http.put(f"/v1/entities/bolt_{number}", json={"display": "bolt"}).raise_for_status()
                changes.append(number)
                if len(changes) >= 30:
                    process.kill()

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(play, range(60)))
    with serving(tmp_path / "data") as client:
        assert client.get("/v1/dialogues/d").json()["turns"] >= len(turns) >= 30
        assert all(client.get(f"/v1/entities/bolt_{number}").is_success for number in changes)
        for number in range(60):
            turn(client, "take the wrench", key=f"k{number}")
        assert client.get("/v1/dialogues/d").json()["turns"] == 60


def test_a_key_belongs_to_one_request_and_lasts_a_day(monkeypatch):
    with serving() as client:
        turn(client, "take the keycard")
        first = turn(client, "the red one", key="2")
        assert first["completed_request"] and turn(client, "the red one", key="2") == first
        assert turn(client, "the blue one", key="2")["code"] == "conflict"
        assert "mentions" in turn(client, "the blue one", "other", key="2")
        assert [
            client.delete("/v1/entities/wrench", headers={"Idempotency-Key": key}).status_code for key in "aab"
        ] == [204, 204, 404]
        later = time.time() + store.KEY_LIFETIME + 1
        monkeypatch.setattr(store.time, "time", lambda: later)
        assert "mentions" in turn(client, "the blue one", key="2")


def test_the_world_is_the_same_after_a_restart(tmp_path):
    with serving(tmp_path) as client:
        client.put("/v1/entities/mop", json={"display": "mop"})
        for gone in ("locker", "wrench", "mop"):
            client.delete(f"/v1/entities/{gone}")
        for added in ("crate", "mop", "wrench"):
            client.put(f"/v1/entities/{added}", json={"display": added, "location": "galley"})
        client.patch("/v1/entities/red_card", json={"location": "crate"})
        before = client.get("/v1/entities").json()
    with serving(tmp_path) as client:
        assert client.get("/v1/entities").json() == before
        assert "mentions" in turn(client, "look", line={"context": {"scope": ["locker"]}})


def test_idle_dialogues_and_forks_leave_memory_and_come_back(monkeypatch):
    monkeypatch.setattr(service, "_MOST_IN_MEMORY", 2)
    monkeypatch.setattr(worlds, "_MOST_IN_MEMORY", 2)
    with serving() as client:
        for name in "abcde":
            client.put(f"/v1/forks/{name}")
            client.put(f"/v1/entities/card_{name}?fork={name}", json={"display": "green keycard"})
            turn(client, "take the keycard", fork=name)
        for name in "abcde":
            assert links(turn(client, "the green one", fork=name)["completed_request"]) == [[f"card_{name}"]]


@pytest.mark.parametrize("query", [{}, {"fork": "ann"}])
def test_what_the_disk_refuses_has_not_happened(tmp_path, query):
    with serving(tmp_path) as client:
        client.put("/v1/forks/ann")
        turn(client, "take the keycard", **query)
        client.store._run("PRAGMA max_page_count = 1")  # as full as it is now
        refused = client.patch("/v1/entities/wrench", json={"location": "bridge", "lore": "x" * 20_000}, params=query)
        assert refused.status_code == 503 and "full" in refused.text and str(tmp_path) not in refused.text
        assert client.get("/v1/entities/wrench", params=query).json()["location"] == "locker"
        assert turn(client, "the red one", key="k", line={"pad": "x" * 20_000}, **query)["code"] == "unavailable"
        client.store._run("PRAGMA max_page_count = 1000")
        assert turn(client, "the blue one", **query)["mentions"][0]["basis"] == "answer"


def test_a_store_of_version_1_opens_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "KEY_LIFETIME", float("inf"))
    with serving(shutil.copytree(ROOT / "tests/fixtures/store_v1", tmp_path / "data")) as client:
        assert client.get("/v1/entities/locker").status_code == 404
        assert client.get("/v1/entities/wrench").json()["location"] == "galley"
        assert turn(client, "take the keycard", key="first", fork="ann")["pending_question"]
        assert client.get("/v1/dialogues/d?fork=ann").json()["turns"] == 1
        assert links(turn(client, "the green one", fork="ann")["completed_request"]) == [["green_card"]]


@pytest.mark.parametrize(
    ("pragma", "problem"), [("user_version = 2", "Upgrade"), ("application_id = 7", "another program")]
)
def test_a_store_that_is_not_ours_to_read_is_left_alone(tmp_path, pragma, problem):
    store.Store(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / store.FILE)) as database:
        database.execute(f"PRAGMA {pragma}")
    before = (tmp_path / store.FILE).read_bytes()
    with pytest.raises(DisambigError, match=problem):
        store.Store(tmp_path)
    assert (tmp_path / store.FILE).read_bytes() == before


def test_two_servers_cannot_share_a_store(tmp_path):
    store.Store(tmp_path).close()
    with closing(store.Store(tmp_path)), pytest.raises(DisambigError, match="another server"):
        store.Store(tmp_path)
