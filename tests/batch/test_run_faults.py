"""Whatever befalls a run, it ends, says so, and leaves no file that looks finished."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from batch_helpers import Run, questions_then_answers, wait_until, write_log
from conftest import TOWN, read_jsonl

from spacy_disambig.batch import processes, store
from spacy_disambig.files.streams import LONGEST_LINE

psutil = pytest.importorskip("psutil")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")


@contextmanager
def running(output):
    """A run with two workers, which has asked its questions and is waiting for the rest of its log."""
    with Run("-", "-o", output, "--workers", 2) as run:
        run.say(*questions_then_answers(20)[:20], "bad")
        assert "stdin:21" in run.stderr.readline()
        yield run, psutil.Process(run.pid).children()


def finish(run):
    return run.finish(*questions_then_answers(20)[20:])[1]


def have_ended(workers):
    try:
        return all(not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE for worker in workers)
    except psutil.NoSuchProcess:
        return False  # one went between the two looks; ask again


def test_the_others_take_over_from_a_killed_worker(tmp_path):
    with running(tmp_path / "out") as (run, workers):
        workers[1].kill()
        printed = finish(run)
    assert "killed by signal 9. The others take over" in printed and "40 turns" in printed
    assert [turn["completed_request"]["filled"] for turn in read_jsonl(tmp_path / "out")[21:]] == ["pay Elena"] * 20


def test_a_worker_killed_halfway_through_its_answer(cli, tmp_path, monkeypatch):
    write_log(tmp_path, questions_then_answers(20))
    cli("annotate", TOWN, "log.jsonl", "-o", "expected")
    serve = processes._serve

    def serve_and_die_once(pipe, *args):
        send = pipe.send

        def send_half(reply):
            if reply[0] is not None and reply[0].number == 0 and not (tmp_path / "died").exists():
                (tmp_path / "died").touch()
                os.write(pipe.fileno(), (1000).to_bytes(4, "big") + b"half")
                os.kill(os.getpid(), signal.SIGKILL)
            send(reply)

        pipe.send = send_half
        serve(pipe, *args)

    monkeypatch.setattr(processes, "_serve", serve_and_die_once)
    with pytest.warns(UserWarning, match="take over"):
        assert cli("annotate", TOWN, "log.jsonl", "-o", "out", "--workers", 2)[0] == 0
    assert (tmp_path / "out").read_bytes() == (tmp_path / "expected").read_bytes()


def test_with_every_worker_killed_the_earlier_output_stays(tmp_path):
    (tmp_path / "out").write_text("earlier")
    with running(tmp_path / "out") as (run, workers):
        for worker in workers:
            worker.kill()
        assert "the run is unfinished" in finish(run) and run.wait() == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_the_whole_group_leaves_nothing(tmp_path, stop):
    with running(tmp_path / "out") as (run, workers):
        os.killpg(run.pid, stop)
        assert run.wait() != 0 and "Traceback" not in run.stderr.read()
        assert have_ended(workers) and list(tmp_path.iterdir()) == []


def test_workers_do_not_outlive_a_killed_run(tmp_path):
    with running(tmp_path / "out") as (run, workers):
        run.kill()
        wait_until(lambda: have_ended(workers))
        assert run.stderr.read() == ""
    assert [path.suffix for path in tmp_path.iterdir()] == [".partial"]


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_closed_pipe_ends_the_run_quietly(tmp_path, workers):
    with Run(write_log(tmp_path, questions_then_answers(300)), "-o", "-", "--workers", workers) as run:
        run.stdout.readline()
        run.stdout.close()
        assert run.finish() == (1, "")


def limit_file_size():
    import resource

    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


@pytest.mark.parametrize(("name", "workers"), [("out.jsonl", "1"), ("out.csv", "2"), ("out.spacy", "1")])
def test_a_disk_that_fills_leaves_no_output(tmp_path, name, workers):
    log = write_log(tmp_path, questions_then_answers(50))
    with Run(log, "-o", tmp_path / name, "--workers", workers, prepare=limit_file_size) as run:
        assert run.finish() == (1, f"{tmp_path / name}: can't be written: File too large.\n")
    assert list(tmp_path.iterdir()) == [log]


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.slow
def test_standard_output_on_a_full_disk(tmp_path, monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with Path("/dev/full").open("wb") as full:
        log = write_log(tmp_path, questions_then_answers(1))
        args = [sys.executable, "-m", "spacy_disambig", "annotate", TOWN, log, "-o", "-"]
        done = subprocess.run(args, stdout=full, stderr=subprocess.PIPE, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (1, "stdout: can't be written: No space left on device.\n")


def test_no_room_for_idle_dialogues(cli, tmp_path, monkeypatch):
    connect = sqlite3.connect

    def connect_to_small_disk(*args, **options):
        disk = connect(*args, **options)
        disk.execute("PRAGMA max_page_count = 5")
        return disk

    monkeypatch.setattr(sqlite3, "connect", connect_to_small_disk)
    monkeypatch.setattr(store, "_MOST_IN_MEMORY", 2)
    log = write_log(tmp_path, questions_then_answers(50))
    status, printed = cli("annotate", TOWN, log, "-o", "out")
    assert status == 1 and "disk is full. Set TMPDIR" in printed and list(tmp_path.iterdir()) == [log]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_line_that_is_too_long_is_refused_and_the_rest_go_on(cli, tmp_path, workers):
    question, answer = questions_then_answers(1)
    write_log(tmp_path, [question, '{"text": "' + "rope " * (LONGEST_LINE // 4) + '"}', answer])
    status, printed = cli("annotate", TOWN, "log.jsonl", "-o", "out", "--workers", workers)
    assert status == 1 and "log.jsonl:2: the line is longer than 16,000,000 characters" in printed
    _, refused, answered = read_jsonl(tmp_path / "out")
    assert len(refused["raw"]) < 300 and answered["completed_request"]["filled"] == "pay Elena"


def test_a_row_that_is_too_long_stops_a_table(cli, tmp_path):
    (tmp_path / "log.csv").write_text("text\n" + "x" * (LONGEST_LINE + 1))
    status, printed = cli("annotate", TOWN, "log.csv", "-o", "out")
    assert status == 1 and "log.csv:2: the line is longer" in printed and not (tmp_path / "out").exists()
