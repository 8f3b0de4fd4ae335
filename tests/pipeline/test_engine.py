"""Every way of taking a turn gives the same results."""

import json
from io import BufferedReader, BytesIO

import pytest
import spacy
from conftest import TOWN, TOWN_LOG, outcome, read_jsonl
from spacy.language import Language

from spacy_disambig import Dialogue, build
from spacy_disambig.batch.annotate import annotate_lines
from spacy_disambig.batch.log import read_lines


@Language.component("copy_the_doc")
def copy_the_doc(doc):
    return doc.copy()


@Language.component("stand_at_the_fountain")
def stand_at_the_fountain(doc):
    doc._.disambig_context = {"location": "fountain"}
    return doc


def converse(nlp):
    chats = {}
    for turn in read_jsonl(TOWN_LOG):
        chat = chats.setdefault(turn["dialogue"], Dialogue(nlp))
        doc = chat(turn["text"], turn["speaker"], **turn.get("context", {}))
        yield [mention.to_dict() for mention in doc._.mentions]


def annotate(nlp, data):
    return list(annotate_lines(nlp, read_lines(BufferedReader(BytesIO(data))), "log"))


@pytest.mark.parametrize("place", [{"before": 0}, {"before": 1}, {"before": 2}, {"last": True}])
def test_another_component_anywhere_changes_nothing(town, place):
    nlp = build(TOWN)
    nlp.add_pipe("copy_the_doc", **place)
    annotated = [result.mentions for result in annotate(nlp, TOWN_LOG.read_bytes())]
    assert annotated == list(converse(nlp)) == list(converse(town))


def test_a_component_added_between_turns_runs():
    nlp = build(TOWN)
    chat = Dialogue(nlp)
    chat("take the rope")
    nlp.add_pipe("stand_at_the_fountain", first=True)
    assert outcome(chat("find the smith")) == ["elena"]


def test_bad_lines_keep_their_place_behind_upstream_components(town):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    turns = [{"text": 1}, {"text": "take the rope"}, {"text": "x", "context": 3}, {"text": ""}, {"text": "find Elena"}]
    data = "\n".join(map(json.dumps, turns)).encode()
    results = annotate(build(TOWN, nlp), data)
    assert [bool(result.error) for result in results] == [True, False, True, False, False]
    assert results == annotate(town, data)
