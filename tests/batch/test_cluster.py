"""`--scheduler`, on a real Dask cluster of two processes that listens on loopback only."""

import os
import socket
import sys

import pytest
from batch_helpers import Run, mixed_log, questions_then_answers, wait_until, write_log
from conftest import TOWN, load_model, read_jsonl, run_python

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


@pytest.mark.parametrize(
    "options", [["-o", "out.jsonl"], ["-o", "out.spacy"], ["-o", "out.csv", "--weights", "points"]]
)
@pytest.mark.slow
def test_many_files_give_the_same_bytes(cli, tmp_path, client, options):
    lines = mixed_log()
    (tmp_path / "logs").mkdir()
    for part in range(3):
        (tmp_path / f"logs/{part}.jsonl").write_text("\n".join(lines[part * 50 : (part + 1) * 50]))
    args = ["annotate", TOWN, "logs", "--join-files", *options]
    expected = cli(*args), (tmp_path / options[1]).read_bytes()
    (tmp_path / options[1]).unlink()
    assert (cli(*args, "--scheduler", client.scheduler.address), (tmp_path / options[1]).read_bytes()) == expected
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert not any("disambig" in name for names in plugins.values() for name in names)


@pytest.mark.slow
def test_a_model_is_sent_with_the_pipeline(cli, tmp_path, client):
    load_model()
    args = ["annotate", TOWN, write_log(tmp_path, mixed_log(1)), "--model", "en_core_web_sm", "-o", "-"]
    assert cli(*args, "--scheduler", client.scheduler.address)[1].split("\n") == cli(*args)[1].split("\n")


@pytest.mark.slow
def test_a_worker_is_killed_while_it_holds_a_task(tmp_path, client):
    lines = questions_then_answers(20)
    workers = {address: psutil.Process(pid) for address, pid in client.run(os.getpid).items()}
    with Run("-", "-o", tmp_path / "out", "--scheduler", client.scheduler.address) as run:
        try:
            run.say(*lines[:20], "bad")
            assert "stdin:21" in run.stderr.readline()  # so the questions have been asked
            for worker in workers.values():
                worker.suspend()  # so that none can finish its task before it is killed
            run.say(*lines[20:])
            busy = wait_until(lambda: [address for address, tasks in client.processing().items() if tasks])
            workers.pop(busy[0]).kill()
        finally:
            for worker in workers.values():
                worker.resume()
        assert run.finish()[1].endswith("40 turns: 20 resolved, 20 ambiguous, 0 unknown; 1 bad line\n")
    answers = read_jsonl(tmp_path / "out")[21:]
    assert [(turn["dialogue"], turn["completed_request"]["filled"]) for turn in answers] == [
        (number, "pay Elena") for number in range(20)
    ]


def test_a_cluster_with_no_worker_is_given_up(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_disambig.batch.cluster._PATIENCE", 1)
    log = write_log(tmp_path, questions_then_answers(1))
    with local_cluster(0) as cluster:
        status, printed = cli("annotate", TOWN, log, "-o", "out", "--scheduler", cluster.scheduler_address)
    assert status == 1 and "has had no worker" in printed and list(tmp_path.iterdir()) == [log]


def test_a_scheduler_that_stops_ends_the_run(tmp_path):
    log = write_log(tmp_path, questions_then_answers(1))
    with local_cluster(0) as cluster:
        run = Run(log, "-o", tmp_path / "out", "--scheduler", cluster.scheduler_address)
        wait_until(lambda: cluster.scheduler.tasks)
    with run:
        status, printed = run.finish()
    assert status == 1 and "the run is unfinished" in printed and "Traceback" not in printed
    assert list(tmp_path.iterdir()) == [log]


def test_a_killed_run_leaves_nothing_on_the_scheduler(tmp_path):
    log = write_log(tmp_path, questions_then_answers(1))
    with local_cluster(0) as cluster:
        scheduler = cluster.scheduler

        def ours():
            return [name for name in (*scheduler.plugins, *scheduler.worker_plugins) if "disambig" in name]

        with Run(log, "-o", tmp_path / "out", "--scheduler", cluster.scheduler_address):
            wait_until(lambda: scheduler.tasks)
            distributed.Client(cluster, set_as_default=False).close()  # another's leaving changes nothing
            wait_until(lambda: len(scheduler.clients) <= 2)
            assert len(ours()) == 2
        wait_until(lambda: not ours())


def test_the_scheduler_need_not_have_this_package():
    from spacy_disambig.batch.cluster import _cleaner

    sent = distributed.protocol.pickle.dumps(_cleaner("client", "plugin"))
    load = f"import pickle, sys; sys.modules['spacy_disambig'] = None; print(type(pickle.loads({sent!r})).__name__)"
    assert run_python("-c", load).stdout == "Cleaner\n"


def test_an_address_with_no_scheduler(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_disambig.batch.cluster._TIMEOUT", 1)
    args = ["annotate", TOWN, write_log(tmp_path, []), "--scheduler"]
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # and it never listens
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        assert "no Dask scheduler answers" in cli(*args, address)[1]
        assert "Leave out --workers" in cli(*args, address, "--workers", 2)[1]
        monkeypatch.delitem(sys.modules, "spacy_disambig.batch.cluster")
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "[dask]" in cli(*args, address)[1]
