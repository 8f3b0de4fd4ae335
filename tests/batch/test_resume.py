"""A run that was stopped goes on where it was, and writes the bytes of one that never stopped."""

import json
import os
import signal
import sqlite3
from contextlib import closing
from functools import partial
from importlib import import_module

import pytest
from batch_helpers import Run, mixed_log, questions_then_answers, write_log
from conftest import TOWN

from spacy_disambig.batch import journal, run, scheduler, store

pytestmark = pytest.mark.filterwarnings("ignore:.*unfinished")

annotate = import_module("spacy_disambig.cli.annotate")  # the package has a function of that name

WORLD = {"fore": {"display": "fore hatch"}, "aft": {"display": "aft hatch"}}
SAID = ("open the hatch", "the aft one", "close it")
JOURNAL = ".out.jsonl.resume"


def take_small_steps(change):
    change(run, "_CHUNK_LINES", 7)
    change(journal, "_MOST_TURNS", 10)
    change(scheduler, "_TASK_WEIGHT", 4_000)
    change(scheduler, "_STEP", 3)
    change(store, "_MOST_IN_MEMORY", 2)


def stop_after(count, stop, change):
    """Once that many turns have been handed on to the output."""
    tally = annotate._tally

    def stopping(chunks, counts):
        for chunk in tally(chunks, counts):
            yield chunk
            if counts["turns"] >= count:
                stop()

    change(annotate, "_tally", stopping)


def press_ctrl_c():
    raise KeyboardInterrupt


@pytest.fixture
def interrupted(cli, monkeypatch):
    take_small_steps(monkeypatch.setattr)

    def start(count, *args):
        with monkeypatch.context() as patch, pytest.warns(UserWarning, match="with --resume"):
            stop_after(count, press_ctrl_c, patch.setattr)
            assert cli("annotate", *args)[0] != 0

    return start


@pytest.fixture
def args(tmp_path):
    """Dialogues that follow one another, that are interleaved, and one that goes right through."""
    turns = [(name, text) for name in range(5) for text in SAID] + [(name, text) for text in SAID for name in "abcdefg"]
    lines = [
        json.dumps({"dialogue": name, "text": text})
        for at, turn in enumerate(turns)
        for name, text in (turn, ("long", SAID[at % 3]))
    ]
    write_log(tmp_path, ["bad", *lines, '{"text": "open the fore hatch"}'])
    (tmp_path / "world.json").write_text(json.dumps(WORLD))
    return ["world.json", "log.jsonl", "-o", "out.jsonl"]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [("out.jsonl", 1, 1), ("out.jsonl", 2, 1), ("out.jsonl.gz", 1, 2), ("out.csv", 2, 2), ("out.spacy", 1, 1)],
)
def test_twice_interrupted_gives_the_same_bytes(cli, tmp_path, interrupted, args, name, before, after):
    args[-1] = name
    status, printed = cli("annotate", *args)
    expected = (tmp_path / name).read_bytes()
    (tmp_path / name).unlink()
    interrupted(20, *args, "--workers", before)
    interrupted(45, *args, "--workers", before, "--resume")
    assert not (tmp_path / name).exists()
    resumed = cli("annotate", *args, "--workers", after, "--resume")
    news, _, rest = resumed[1].partition("\n")
    assert (resumed[0], rest) == (status, printed) and 45 <= int(news.split()[-2]) < 60
    assert (tmp_path / name).read_bytes() == expected
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log.jsonl", name, "world.json"]


def test_finished_turns_are_not_done_again(cli, interrupted, args, monkeypatch):
    interrupted(60, *args)
    done, render = [], run.Renderer.__call__
    monkeypatch.setattr(run.Renderer, "__call__", lambda *given: done.extend(given[1]) or render(*given))
    cli("annotate", *args, "--resume")
    assert [line.number for line in done] == list(range(64, 75))


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def prepare_to_die(count):
    take_small_steps(setattr)
    stop_after(count, die, setattr)


def test_a_killed_run(cli, tmp_path):
    lines = mixed_log(1)
    log, out = write_log(tmp_path, lines), tmp_path / "out.jsonl"
    cli("annotate", TOWN, log, "-o", "expected")
    with Run(log, "-o", out, "--workers", 2, prepare=partial(prepare_to_die, len(lines) // 2)) as killed:
        assert killed.wait() == -signal.SIGKILL
    assert "carrying on after" in cli("annotate", TOWN, log, "-o", out, "--resume")[1]
    assert out.read_bytes() == (tmp_path / "expected").read_bytes() and not list(tmp_path.glob(".*"))


def test_changed_inputs_and_settings_are_refused_and_lose_nothing(cli, tmp_path, interrupted, args):
    interrupted(20, *args)

    def refusal(*more):
        status, printed = cli("annotate", *args, *more, "--resume")
        assert status == 1 and not (tmp_path / "out.jsonl").exists()
        return printed.partition("have changed: ")[2].partition(". Leave out --resume")[0]

    assert refusal("--policy", "strict", "--one-dialogue") == "--one-dialogue, --policy"
    assert refusal("--output-format", "csv") == "--output-format"
    assert refusal("--column", "speaker=dialogue") == "--column"
    assert refusal("log.jsonl") == "the list of logs"
    for path in (tmp_path / "log.jsonl", tmp_path / "world.json"):
        text = path.read_text()
        path.write_text(text.replace("fore", "main"))
        assert refusal() == path.name
        path.write_text(text)
    assert "carrying on after 21 turns" in cli("annotate", *args, "--resume")[1]


def test_progress_from_another_release_is_refused(cli, interrupted, args, monkeypatch):
    """It holds pickles, so it is no stored format: only the code that wrote it reads it."""
    interrupted(20, *args)
    monkeypatch.setattr(annotate, "fingerprint_code", lambda: "another release")
    assert "have changed: the installed spacy_disambig or spaCy" in cli("annotate", *args, "--resume")[1]


def test_without_the_option_a_run_starts_again(cli, tmp_path, interrupted, args):
    assert "nothing to resume" in cli("annotate", *args, "--resume")[1]
    interrupted(20, *args)
    write_log(tmp_path, questions_then_answers(1))
    with pytest.warns(UserWarning, match="Without --resume, it starts again"):
        assert cli("annotate", *args)[1].startswith("2 turns")


@pytest.mark.parametrize("damage", ["the whole", "a block", "a link"])
def test_progress_that_cant_be_trusted_is_refused(cli, tmp_path, interrupted, args, damage):
    interrupted(20, *args)
    path = tmp_path / JOURNAL
    if damage == "a block":
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("UPDATE blocks SET turns = substr(turns, 1, 50)")
    elif damage == "a link":
        path.symlink_to(path.rename(tmp_path / "elsewhere"))
    else:
        path.write_bytes(b"noise" * 1000)
    printed = cli("annotate", *args, "--resume")[1]
    assert f"{JOURNAL}: " in printed and "Leave out --resume" in printed and not (tmp_path / "out.jsonl").exists()
    assert "73 turns" in cli("annotate", *args)[1]


def test_a_run_that_is_still_going_is_not_resumed(cli, tmp_path, args):
    with journal.open_journal(tmp_path / "out.jsonl", {}, resumes=False):
        assert "another run is still writing it" in cli("annotate", *args, "--resume")[1]
        assert (tmp_path / JOURNAL).exists()


def test_a_pipe_cant_be_resumed(cli, args):
    assert "--resume needs files" in cli("annotate", *args[:2], "-o", "-", "--resume")[1]
    assert "--resume needs files" in cli("annotate", args[0], "-", *args[2:], "--resume")[1]


def test_a_log_that_must_be_mended_leaves_no_progress(cli, tmp_path, interrupted, args):
    (tmp_path / "cut.json").write_text('[{"text": "a"}, {"text"')
    assert "cut.json:1: not valid JSON" in cli("annotate", *args, "cut.json")[1]
    assert not list(tmp_path.glob(".*"))


def test_bad_headers_are_all_found_before_the_work_starts(cli, tmp_path, args):
    (tmp_path / "y.json").write_text('[{"body": "hi"}]')
    (tmp_path / "z.csv").write_text("who,line\nIda,hi")
    status, printed = cli("annotate", *args[:2], "y.json", "z.csv", "-o", "-")
    assert status == 1 and [line.split(":")[0] for line in printed.splitlines()] == ["y.json", "z.csv"]
