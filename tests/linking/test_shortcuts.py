"""The quick ways give what the plain ways give."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import effort

from spacy_disambig import Dialogue, build
from spacy_disambig.linking.learned import bundled_network
from spacy_disambig.linking.scan import shortlist

PRINTERS = {
    "laser": {"display": "Orvan Laser Printer QLT4400BX"},
    "duplex": {"display": "Orvan Duplex Printer QLT4400DX"},
    "photo": {"display": "Orvan Photo Printer RPM4400BX"},
    "toner": {"display": "Orvan Toner TN4400"},
    "tray": {"display": "Orvan Paper Tray PT4400"},
}
TURNS = ("Is the Orvan QLT4400BXW in stock?", "Orvan Photo Printer RPM4400BXE", "the orvan toner", "I need a PT-4400")


@pytest.mark.parametrize("name", ["reference", "reading"])
def test_a_network_scores_as_its_thinc_model_does(name):
    network, rng = bundled_network(name), random.Random(0)
    names = [*network.columns, "never_met"]
    rows = [(), *(tuple(rng.choices(names, k=size)) for size in range(1, 120))]  # some come twice
    expected = network.model.predict(network.encode(rows))[:, 0]
    assert [network.score(row) for row in rows] == pytest.approx(expected.tolist(), abs=0.0051)


def test_small_and_large_worlds_shortlist_alike(monkeypatch):
    def mentions():
        nlp = build(PRINTERS)
        return [Dialogue(nlp)(text)._.mentions for text in TURNS]

    small = mentions()
    monkeypatch.setattr(shortlist, "LARGE", 0)
    assert all(small)
    assert mentions() == small


def test_a_longer_code_scores_alike_in_every_process():
    program = (
        "import json, sys; from spacy_disambig import Dialogue, build; world, turns = json.loads(sys.argv[1]);"
        "nlp = build(world); print([m.to_dict() for text in turns for m in Dialogue(nlp)(text)._.mentions])"
    )
    command, root = [sys.executable, "-c", program, json.dumps([PRINTERS, TURNS])], Path(__file__).parents[2]
    outputs = {
        subprocess.check_output(command, cwd=root, env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in effort("123", "12")
    }
    assert len(outputs) == 1
    assert b"QLT4400BXW" in outputs.pop()
