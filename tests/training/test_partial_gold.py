"""A turn of which only some phrases have labels."""

import json

from conftest import TOWN

from spacy_disambig.pipeline.lessons import lessons_on
from spacy_disambig.training.reader import labelled_log

TEXT = "give Gregor the lantern, by gosh"
GREGOR = {"entities": ["gregor"], "start": 5, "end": 11}
GOSH = {"status": "unknown", "start": 28, "end": 32}


def write(tmp_path, *turns):
    (tmp_path / "log.jsonl").write_text("\n".join(json.dumps({"text": TEXT} | turn) for turn in turns))
    return tmp_path / "log.jsonl"


def test_only_its_labels_teach(town, tmp_path):
    log = write(tmp_path, {"partial_gold": [GREGOR]}, {"gold": [GREGOR]}, {"partial_gold": []}, {"partial_gold": 3})
    lessons = lessons_on(labelled_log(log)(town))
    assert [(len(lesson.choices), lesson.wording.is_whole) for lesson in lessons] == [(1, False), (2, True)]


def test_only_its_labels_are_judged(cli, tmp_path):
    def judged(**turn):
        scores = json.loads(cli("evaluate", TOWN, write(tmp_path, turn), "--json", "--no-trade")[1])
        return scores["cases"], scores["wrong_links"]

    assert judged(partial_gold=[GREGOR, GOSH]) == (1, 0)
    assert judged(gold=[GREGOR]) == (2, 1)
    assert judged(partial_gold=[{"status": "unknown", "start": 5, "end": 11}]) == (1, 1)
    log = write(tmp_path, {"partial_gold": [{"entities": ["gregr"]}]})
    assert 'log.jsonl:1: partial_gold[0]: no entity "gregr"' in cli("evaluate", TOWN, log)[1]
