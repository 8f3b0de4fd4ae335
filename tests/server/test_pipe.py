"""`annotate - -o -`, held open as an engine holds it."""

import json
import subprocess

import pytest
from conftest import read_jsonl
from serving import COMMAND, STATION, links


@pytest.fixture(scope="module")
def pipe(tmp_path_factory):
    (world := tmp_path_factory.mktemp("pipe") / "world.json").write_text(json.dumps(STATION))
    with subprocess.Popen([*COMMAND, "annotate", world, "-", "-o", "-"], stdin=-1, stdout=-1, text=True) as process:

        def send(**line):
            print(json.dumps(line), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield send


@pytest.fixture
def send(pipe):
    yield pipe
    assert pipe(op="restore_world")["ok"] and pipe(op="configure", offsets="codepoints", compact=False)["ok"]


def test_a_game_is_changed_saved_and_restored(send):
    assert links(send(text="take the wrench", dialogue="d")) == [["wrench"]]
    assert send(op="put", id="green_card", record={"display": "green keycard", "location": "locker"})["ok"]
    assert links(send(text="drop it", dialogue="d")) == [["wrench"]]
    assert len(send(text="take the keycard", dialogue="d")["pending_question"]["options"]) == 3
    state, changes = send(op="save", dialogue="d")["state"], send(op="save_world")["changes"]
    assert send(op="delete", id="green_card")["ok"] and send(op="end", dialogue="d")["ok"]
    assert "completed_request" not in send(text="the red one", dialogue="d")
    assert send(op="restore_world", changes=changes)["ok"] and send(op="restore", dialogue="e", state=state)["ok"]
    assert links(send(text="the green one", dialogue="e")["completed_request"]) == [["green_card"]]
    assert [one["id"] for one in send(**{"op": "list", "in": "locker"})["entities"]] == ["wrench", "green_card"]
    assert send(op="search", q="green")["candidates"][0]["id"] == "green_card"


def test_a_refused_line_changes_nothing(send):
    assert (
        "changes[1].id" in send(op="apply", changes=[{"op": "delete", "id": key} for key in ("wrench", "mop")])["error"]
    )
    assert "user: unknown key" in send(op="delete", id="wrench", user="ann")["error"]
    assert 'Did you mean "patch"' in send(op="pach")["error"] and "dialogue: missing" in send(op="save")["error"]
    assert send(op="save", dialogue="half") and send(text="hi", speaker="\ud83d", dialogue="half")
    assert send(op="save", dialogue="half")["op"] == "save"
    assert links(send(op="delete", id="wrench", text="take the wrench")) == [["wrench"]]
    assert send(op="get", id="wrench")["record"]["location"] == "locker"


def test_answers_can_be_shaped(send):
    send(op="configure", offsets="utf16", compact=True)
    (mention,) = send(text="🚀. take the wrench")["mentions"]
    assert mention["start"] == 9 and "candidates" not in mention
    assert "stdin:" in send(text=7)["error"]


def test_a_log_in_a_file_holds_no_operations(cli, tmp_path):
    (tmp_path / "world.json").write_text(json.dumps(STATION))
    (tmp_path / "log.jsonl").write_text('{"text": "hi"}\n{"op": "delete", "id": "wrench"}\n{"text": "take the wrench"}')
    assert cli("annotate", "world.json", "log.jsonl", "-o", "out.jsonl")[0] == 1
    assert links(read_jsonl(tmp_path / "out.jsonl")[2]) == [["wrench"]]
