"""Run the cases in tests/cases through the real pipeline.

A file starts with the name of its world, and its language unless that is English.
Each further line is `text => outcome`, with context as JSON after the text.
Mentions are separated by ";" and written as `outcome` in conftest.py writes them; "-" is no mention. An indented line
is the next turn of the same dialogue.
"""

import json
import random
from functools import cache
from pathlib import Path

import pytest
import spacy
from conftest import ROOT, TOWN_LOG, outcome, read_jsonl

from spacy_disambig import Dialogue, build


def read_dialogues():
    dialogues = []
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        world, *lines = path.read_text(encoding="utf-8").splitlines()
        for line in lines:
            if line.strip() and not line.startswith("#"):
                said, _, expected = line.rpartition(" => ")
                text, brace, context = said.strip().partition(" {")
                mentions = [] if expected == "-" else [mention.strip() for mention in expected.split(";")]
                if not line.startswith(" "):
                    dialogues.append(pytest.param(world, [], id=f"{path.stem}: {text}"))
                dialogues[-1].values[1].append((text, json.loads(brace + context or "{}"), mentions))
    return dialogues


@cache
def pipeline(world, shuffled):
    path, _, language = world.partition(" ")
    data = json.loads((ROOT / path).read_text(encoding="utf-8"))
    entities = list(data["entities"].items())
    if shuffled:
        random.Random(0).shuffle(entities)
    return build(data | {"entities": dict(entities)}, spacy.blank(language or "en"))


@pytest.mark.parametrize("shuffled", [False, True], ids=["as written", "shuffled"])
@pytest.mark.parametrize(("world", "turns"), read_dialogues())
def test_case(world, turns, shuffled):
    chat = Dialogue(pipeline(world, shuffled))
    for text, context, expected in turns:
        assert outcome(chat(text, **context)) == expected, text


@pytest.mark.parametrize("name", ["town", "parsed_town"])
def test_the_bundled_log_meets_its_labels(name, request):
    nlp, chats = request.getfixturevalue(name), {}
    for turn in read_jsonl(TOWN_LOG):
        chat = chats.setdefault(turn["dialogue"], Dialogue(nlp))
        mentions = chat(turn["text"], speaker=turn["speaker"], **turn.get("context", {}))._.mentions
        expected = [(gold.get("status", "resolved"), set(gold["entities"])) for gold in turn["gold"]]
        assert [(mention.status, set(mention.entities)) for mention in mentions] == expected, turn["text"]
