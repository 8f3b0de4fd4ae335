import json
import os

import pytest
import spacy
from batch_helpers import Run, mixed_log, questions_then_answers, write_log
from conftest import TOWN, effort, load_model, read_jsonl
from spacy.language import Language
from spacy.tokens import DocBin

from spacy_disambig import Dialogue, build
from spacy_disambig.batch import annotate, processes, scheduler, store
from spacy_disambig.batch.formats import FORMATS
from spacy_disambig.batch.log import Line
from spacy_disambig.batch.run import Renderer, run_here
from spacy_disambig.batch.tasks import do_task

HUGE_DIALOGUE = [
    json.dumps({"dialogue": "d", "text": text}) for text in ("pay the smith", "the woman", "thank her") * 40
]


@pytest.fixture
def output(cli, tmp_path):
    def run(*options, name="out.jsonl"):
        return *cli("annotate", TOWN, "log.jsonl", "-o", name, *options), (tmp_path / name).read_bytes()

    return run


@pytest.fixture
def cramped(monkeypatch):
    """Limits so low that a short log meets them all."""
    monkeypatch.setattr(scheduler, "_TASK_WEIGHT", 4_000)
    monkeypatch.setattr(scheduler, "_AHEAD_WEIGHT", 10_000)
    monkeypatch.setattr(scheduler, "_STEP", 7)
    monkeypatch.setattr(store, "_MOST_IN_MEMORY", 2)
    monkeypatch.setattr(annotate, "_MOST_WORDS_KEPT", 0)


def as_lines(texts):
    return (Line(number, text, json.loads(text)) for number, text in enumerate(texts, 1))


@pytest.mark.parametrize("name", effort(["out.jsonl", "out.csv", "out.spacy", "out.jsonl.gz"], ["out.jsonl"]))
def test_neither_workers_nor_limits_change_a_byte(output, tmp_path, request, name):
    write_log(tmp_path, mixed_log())
    expected = output(name=name)
    assert expected[0] == 1 and "3 bad lines" in expected[1]
    assert output("--workers", 2, name=name) == expected
    request.getfixturevalue("cramped")
    assert output(name=name) == expected
    assert output("--workers", 3, name=name) == expected


@pytest.mark.parametrize("lines", [HUGE_DIALOGUE, HUGE_DIALOGUE[:1], []], ids=["one dialogue", "one turn", "empty"])
def test_a_log_with_nothing_to_share(output, tmp_path, cramped, lines):
    write_log(tmp_path, lines)
    assert output("--workers", 2) == output()
    assert len(read_jsonl(tmp_path / "out.jsonl")) == len(lines)


@pytest.mark.slow
def test_spawned_workers_with_another_hash_seed_agree(output, tmp_path, monkeypatch):
    write_log(tmp_path, mixed_log())
    monkeypatch.setattr(processes, "_START_METHOD", "spawn")
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    assert output("--workers", 2) == output()


@pytest.mark.parametrize("name", ["out.jsonl", "out.spacy"])
@pytest.mark.slow
def test_workers_agree_with_a_model(output, tmp_path, request, name):
    load_model()
    write_log(tmp_path, mixed_log(2))
    expected = output("--model", "en_core_web_sm", name=name)
    request.getfixturevalue("cramped")
    assert output("--model", "en_core_web_sm", "--workers", 2, name=name) == expected


@pytest.mark.parametrize("workers", [1, 2])
def test_idle_dialogues_come_back_from_disk(output, tmp_path, cramped, workers):
    write_log(tmp_path, questions_then_answers(30))
    output("--workers", workers)
    assert [turn["completed_request"]["filled"] for turn in read_jsonl(tmp_path / "out.jsonl")[30:]] == [
        "pay Elena"
    ] * 30


def test_unseen_words_are_not_kept(monkeypatch):
    monkeypatch.setattr(annotate, "_MOST_WORDS_KEPT", 50)
    nlp = build(TOWN)
    lines = as_lines(json.dumps({"text": f"take the rope, zq{number}x"}) for number in range(700))
    packed = [[turn[0] for turn in chunk] for chunk in run_here(Renderer(nlp, FORMATS["spacy"]), lines, lambda: False)]
    assert "zq0x" in nlp.vocab.strings and "zq699x" not in nlp.vocab.strings
    *_, last = DocBin().from_bytes(b"".join(FORMATS["spacy"].join(packed))).get_docs(spacy.blank("en").vocab)
    assert last.text == "take the rope, zq699x" and last.spans["mentions"][0].kb_id_ == "rope"


class Counting:
    def __init__(self):
        self.batches = []

    def __call__(self, doc):
        self.batches.append(1)
        return doc

    def pipe(self, docs, batch_size):
        for batch in spacy.util.minibatch(docs, batch_size):
            self.batches.append(len(batch))
            yield from batch


@Language.factory("counting")
def make_counting(nlp, name):
    return Counting()


def test_upstream_components_run_in_batches_and_ours_turn_by_turn():
    nlp = spacy.blank("en")
    counting = nlp.add_pipe("counting")
    results = list(annotate.annotate_lines(build(TOWN, nlp), as_lines(HUGE_DIALOGUE), "log"))
    assert counting.batches == [len(HUGE_DIALOGUE)]
    chat = Dialogue(nlp)
    expected = [[mention.to_dict() for mention in chat(json.loads(line)["text"])._.mentions] for line in HUGE_DIALOGUE]
    assert [result.mentions for result in results] == expected


class LastInFirstOut:
    """Two workers in this process, which do the task that they were given last. The worst order for the scheduler."""

    size = 2

    def __init__(self, renderer):
        self.renderer, self.tasks, self.most_at_once = renderer, [], 0

    def submit(self, task):
        self.tasks.append(task)
        self.most_at_once = max(self.most_at_once, len(self.tasks))

    def collect(self, wait):
        return [do_task(self.renderer, self.tasks.pop())] if wait else []


def test_the_scheduler_reads_ahead_only_so_far(town, cramped):
    lines, written = questions_then_answers(200), []

    def read():
        for line in as_lines(lines):
            assert line.number - len(written) < 100
            yield line

    workers = LastInFirstOut(Renderer(town, FORMATS["jsonl"]))
    for chunk in scheduler.run_on(workers, read(), lambda: False):
        written += [json.loads(turn[0]) for turn in chunk]
    assert [turn["dialogue"] for turn in written] == [*range(200)] * 2 and workers.most_at_once == 2
    assert all(turn["completed_request"] for turn in written[200:])


@pytest.mark.skipif(processes._START_METHOD != "fork", reason="the count is taken by a patch that workers inherit")
def test_each_worker_loads_the_pipeline_once(output, tmp_path, cramped, monkeypatch):
    def counted(*args, **options):
        with (tmp_path / "loads").open("a") as loads:
            print(os.getpid(), file=loads)
        return build(*args, **options)

    monkeypatch.setattr("spacy_disambig.cli.options.build", counted)
    write_log(tmp_path, mixed_log())
    output("--workers", 2)
    loads = (tmp_path / "loads").read_text().split()
    assert len(loads) == len(set(loads)) == 2


def test_a_broken_world_is_reported_once(cli, tmp_path):
    write_log(tmp_path, [])
    (tmp_path / "world.json").write_text('{"a": {"part_of": "b"}, "c": {"prior": "high"}}')
    status, printed = cli("annotate", "world.json", "log.jsonl", "-o", "out", "--workers", 2)
    assert (status, printed) == cli("annotate", "world.json", "log.jsonl", "-o", "out")
    assert status == 1 and not (tmp_path / "out").exists()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_pipe_gets_each_answer_at_once(workers):
    with Run("-", "-o", "-", "--workers", workers) as run:

        def say(text):
            run.say(json.dumps({"dialogue": "d", "text": text}))
            return json.loads(run.stdout.readline())

        label = say("pay the smith")["pending_question"]["options"][1]["label"]
        assert say(label)["completed_request"]["filled"] == "pay Elena" and run.finish()[0] == 0
