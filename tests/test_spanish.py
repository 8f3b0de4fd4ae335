"""Spanish, beyond the phrases in tests/cases: the town's log, wording, and the other commands."""

import pytest
import spacy
from conftest import ROOT, TOWN, read_jsonl

from spacy_disambig import Dialogue, build


@pytest.fixture(scope="module")
def villa():
    return build(TOWN, spacy.blank("es"))


def test_the_towns_log_meets_its_labels(villa):
    turns, chats, missed = read_jsonl(ROOT / "corpus/town/log.es.jsonl"), {}, []
    for turn in turns:
        chat = chats.setdefault(turn["dialogue"], Dialogue(villa))
        mentions = chat(turn["text"], speaker=turn["speaker"], **turn.get("context", {}))._.mentions
        expected = [(gold.get("status", "resolved"), set(gold["entities"])) for gold in turn["gold"]]
        if [(mention.status, set(mention.entities)) for mention in mentions] != expected:
            missed.append(turn["text"])
    assert len(turns) >= 100 and len(missed) <= 0.05 * len(turns), missed
