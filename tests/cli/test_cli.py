import gzip
import io
import json
import os
import re
import signal
import sys
from importlib.metadata import version

import pytest
import typer
from batch_helpers import Run
from conftest import TOWN, TOWN_LOG, read_jsonl, run_python

from spacy_disambig import Mention
from spacy_disambig.cli import app


@pytest.fixture
def annotate(cli, tmp_path):
    def run(log, *options, world=TOWN):
        (tmp_path / "log.jsonl").write_bytes(log if isinstance(log, bytes) else "\n".join(log).encode())
        status, printed = cli("annotate", world, "log.jsonl", "-o", "out.jsonl", *options)
        return status, printed, read_jsonl(tmp_path / "out.jsonl")

    return run


def links(turns):
    return [[mention["entities"] for mention in turn["mentions"]] for turn in turns]


def test_annotate_adds_mentions_and_counts_them(annotate, tmp_path):
    line = '{"n": 1.10, "text": "give Gregor the key and the blue lever", "id": "007"}'
    status, printed, (turn,) = annotate([line])
    assert (status, printed) == (0, "1 turn: 1 resolved, 1 ambiguous, 1 unknown\n")
    assert (tmp_path / "out.jsonl").read_text().startswith(line[:-1])
    assert [Mention.from_dict(mention).to_dict() for mention in turn["mentions"]] == turn["mentions"]


def test_annotating_the_output_again_changes_nothing(annotate, tmp_path):
    first = annotate(TOWN_LOG.read_bytes())
    assert annotate((tmp_path / "out.jsonl").read_bytes()) == first


def test_interleaved_dialogues_keep_their_own_context(annotate):
    turns = [
        {"dialogue": "a", "text": "hello", "context": {"location": "foundry"}},
        {"dialogue": 2, "text": "hello", "context": {"location": "fountain"}},
        {"text": "hello", "context": {"location": "fountain"}},
        *({"dialogue": dialogue, "text": "find the smith"} for dialogue in ("a", 2.0, None)),
    ]
    assert links(annotate(map(json.dumps, turns))[2])[3:] == [[["gregor"]], [["elena"]], [["gregor", "elena"]]]


def test_bad_lines_are_named_and_kept(annotate):
    bad = {
        '{"text": "cut': "not valid JSON",
        "[1]": "expected an object",
        '{"txt": "hi"}': 'Rename "txt" to "text"',
        '{"text": 5}': "text: expected text",
        '{"text": "hi", "dialogue": []}': "dialogue: expected text",
        '{"text": "hi", "context": "inn"}': "context: expected an object",
        '{"text": "hi", "context": {"locaton": "mill"}}': 'Did you mean "location"?',
        '{"text": "hi", "context": {"scope": ["mil"]}}': 'Did you mean "mill"?',
        '{"text": "hi", "context": {"policy": "wild"}}': "context.policy",
        '{"text": "hi", "context": {"pending": ["will"]}}': "context.pending",
    }
    status, printed, (*failed, last) = annotate(["", *bad, '{"text": "take rope"}'])
    assert status == 1 and printed.endswith("10 bad lines\n") and links([last]) == [[["rope"]]]
    for number, (turn, (line, message)) in enumerate(zip(failed, bad.items(), strict=True), 2):
        error = turn.pop("error")
        assert error.startswith(f"log.jsonl:{number}: ") and message in error and error in printed
        assert turn.pop("mentions") == []
        assert turn == {"raw": line} or turn == json.loads(line)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_log_reads_the_same_however_it_was_saved(annotate, encoding, newline):
    text = newline.join(['{"text": "ask Noémie…"}', "", '{"text": "take rope"}', ""])
    status, _, turns = annotate(text.encode(encoding))
    assert (status, turns[0]["text"], links(turns)) == (0, "ask Noémie…", [[["noemie"]], [["rope"]]])


def test_half_a_character_passes_through(annotate):
    _, _, (turn,) = annotate(['{"text": "\\ud83d take rope", "mentions": []}'])
    assert turn["text"] == "\ud83d take rope" and turn["mentions"][0]["start"] == 7


def test_without_an_output_the_result_is_shown_and_text_stays_text(cli, tmp_path):
    (tmp_path / "log").write_text(json.dumps({"speaker": "\x1b[2Jann", "text": "take the rope"}))
    status, printed = cli("annotate", TOWN, "log")
    assert status == 0 and "ann: take the rope\n    [the rope] -> rope" in printed and "\x1b" not in printed


def test_what_was_not_checked_is_shown(cli, tmp_path):
    world = {"crates": {"type": "table"}, "size": {"type": "column", "part_of": "crates"}}
    (tmp_path / "world.json").write_text(json.dumps(world))
    (tmp_path / "log").write_text('{"text": "select * from crates; vacuum crates"}')
    assert 'not checked: "vacuum crates"' in cli("annotate", "world.json", "log")[1]
    cli("annotate", "world.json", "log", "-o", "out.jsonl")
    assert '"unchecked":"vacuum crates"' in cli("report", "out.jsonl", "-o", "-")[1]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["world.json", "log", "-o", "log"], "would overwrite the input"),
        (["world.json", "log", "-o", "link"], "would overwrite the input"),
        (["world.json", "log", "-o", "world.json"], "would overwrite the input"),
        (["world.json", "missing", "-o", "out"], "missing: can't be read"),
        (["missing", "log", "-o", "out"], "missing: can't be read"),
        (["log", "world.json", "-o", "out"], "log: this looks like a log"),
        (["world.json", "log", "-o", "no/out"], "no/out: can't be written"),
        (["world.json", "log", "-o", "."], "can't be written"),
        (["world.json", "log", "-o", "out", "--policy", "gues"], 'Did you mean "guess"?'),
        (["world.json", "log", "-o", "out", "--model", "en_nothing"], "is not installed"),
        (["world.json", "log", "-o", "out", "--model", "numpy"], "can't be loaded as a spaCy pipeline"),
        (["world.json", "log", "-o", "out.xlsx"], ".xlsx files can't be written"),
        (["world.json", "log", "-o", "out.html"], "then run report"),
        (["world.json", "log", "-o", "out", "--lang", "xx"], "not supported"),
    ],
)
def test_user_errors_change_no_file(cli, tmp_path, args, message):
    for name, content in {"world.json": '{"rope": {}}', "log": '{"text": "rope"}', "out": "earlier"}.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "link").symlink_to("log")
    before = {path: path.read_text() for path in tmp_path.iterdir()}
    status, printed = cli("annotate", *args)
    assert status == 1 and message in printed
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_output(tmp_path, stop):
    with Run("-", "-o", tmp_path / "out") as run:
        run.say('{"text": "take rope"}', "bad")
        assert "stdin:2" in run.stderr.readline()  # so it is running, and has written a turn
        os.kill(run.pid, stop)
        assert run.wait() != 0 and "Traceback" not in run.stderr.read()
    assert list(tmp_path.iterdir()) == []


def test_a_terminal_gets_a_progress_bar(cli, monkeypatch):
    monkeypatch.setattr(type(sys.stderr), "isatty", lambda _: True)
    assert "0%" in cli("annotate", TOWN, TOWN_LOG, "-o", "out")[1]


@pytest.mark.parametrize("command", typer.main.get_command(app).commands)
def test_each_command_has_an_example_that_can_be_copied(cli, command):
    (example,) = re.findall(rf"Example: spacy-disambig {command}\b(.*)\n\n", cli(command, "--help")[1])
    options = [word for word in example.split() if word.startswith("-")]
    parameters = typer.main.get_command(app).commands[command].params
    assert set(options) <= {name for parameter in parameters for name in parameter.opts}


@pytest.mark.parametrize("name", ["world.es.json", "weights.toml"])
def test_no_file_that_the_pipeline_is_made_from_is_replaced(cli, tmp_path, name):
    for file, content in {"world.json": '{"rope": {}}', "log": '{"text": "rope"}', name: "{}"}.items():
        (tmp_path / file).write_text(content)
    assert "would overwrite" in cli("annotate", "world.json", "log", "--weights", "weights.toml", "-o", name)[1]


def test_version(cli):
    assert cli("--version") == (0, f"spacy-disambig {version('spacy-disambig')}, spaCy {version('spacy')}\n")


def test_a_users_keys_survive_beside_ours_of_the_same_name(annotate, tmp_path):
    lines = ['{"text": "take rope", "mentions": ["@bob"]}', '{"text": "hi", "error": "late"}', '{"error": "late"}']
    first = annotate(lines)[2]
    assert first[0]["original_mentions"] == ["@bob"] and links(first) == [[["rope"]], [], []]
    assert first[1]["error"] == first[2]["original_error"] == "late" and 'no "text"' in first[2]["error"]
    assert annotate((tmp_path / "out.jsonl").read_bytes())[2] == first


def test_bad_lines_are_no_flood(annotate):
    status, printed, turns = annotate(["{bad"] * 300)
    assert status == 1 and printed.count("\n") == 101 and "300 bad lines" in printed
    assert sum("error" in turn for turn in turns) == 300


def test_an_outputs_name_never_lies(cli, annotate, tmp_path):
    annotate(['{"text": "take rope"}'])
    assert cli("report", "out.jsonl", "-o", "page.html.gz")[0] == 0
    assert b"take rope" in gzip.decompress((tmp_path / "page.html.gz").read_bytes())
    assert ".xlsx files can't be written" in cli("migrate", TOWN, "-o", "world.xlsx")[1]
    with pytest.warns(UserWarning, match="written as JSON Lines"):
        cli("annotate", TOWN, "log.jsonl", "-o", "out.json")


def test_build_saves_a_pipeline_that_annotate_accepts(cli, annotate):
    for _ in range(2):  # building again replaces it
        assert cli("build", TOWN, "-o", "town", "--policy", "guess")[0] == 0
    log = ['{"text": "find the smith"}']
    assert links(annotate(log, world="town")[2]) == [[["elena"]]]
    assert links(annotate(log, "--policy", "strict", world="town")[2]) == [[["gregor", "elena"]]]


@pytest.mark.parametrize("built_before", [False, True])
def test_build_deletes_none_of_the_users_files(cli, tmp_path, built_before):
    (tmp_path / "town").mkdir()
    if built_before:
        cli("build", TOWN, "-o", "town")
    (tmp_path / "town/notes.txt").write_text("mine")
    assert cli("build", TOWN, "-o", "town")[0] == 1
    assert (tmp_path / "town/notes.txt").read_text() == "mine"


def test_a_broken_world_prints_no_traceback(tmp_path):
    (tmp_path / "w.json").write_text('{"a": {"part_of": "b"}, "c": {"prior": "high"}}')
    done = run_python("-m", "spacy_disambig", "build", "w.json", "-o", "out", cwd=tmp_path)
    assert done.returncode == 1 and [line.split(": ")[1] for line in done.stderr.splitlines()] == [
        "c.prior",
        "a.part_of",
    ]


def test_chat(cli, monkeypatch):
    lines = {
        "/why rope": "Say something first",
        "find the smith": 'ambiguous alias "smith" (+3.8)',
        "/why gregor": "[the smith] gregor is among those asked about",
        "the woman": "Understood: find Elena",
        "/why Gregor": "gregor was ruled out: the reply does not pick it",
        "take the iron key and the harp": "[the harp] unlinked",
        "/why iron_key": "iron_key was chosen",
        "/why the brass key": 'brass_key was ruled out: "iron" is not its material',
        "/why flour": "none of the turn's words is one of its own",
        "take the iron harp": "[the iron harp] unlinked",
        "/why the iron key": 'it has "iron", but no phrase',
        "/why flourr_zz9": "is not one entity",
        "/why": "Type /why and",
        "/reset": "forgotten",
        "/location the foundry": "location: foundry",
        "find the blacksmith": "nearby, in Forge Quarter",
        "/why elena": "elena was outranked by gregor\n     82%  gregor  ambiguous alias",
        "no, the other one": 'in place of "the blacksmith"',
        "/scope rope, flor": "scope: rope, flour",
        "/scope": "  location: foundry\n",
        "/known nobody": '"nobody" is not in the world',
        "/speaker Osric": "speaker: osric",
        "/policy stirct": 'Did you mean "strict"?',
        "/entities pier": "south_pier: south pier, in harbour",
        "/locaton": 'Did you mean "location"?',
        "/help": "/addressee",
    }
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join([*lines, "/quit", "take the rope"])))
    status, printed = cli("chat", TOWN)
    assert status == 0 and "take the rope" not in printed
    for line, expected in lines.items():
        position = printed.index(f"> {line}\n")
        assert expected in printed[position:].split("\n> ")[0] + "\n", line
