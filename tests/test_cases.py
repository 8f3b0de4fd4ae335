"""Run the cases in tests/*/cases through the real pipeline. scripts/case_files.py gives their format.

`pytest tests/test_cases.py -k linking/plurals` runs one file.
"""

import json
import random
from functools import cache

import pytest
import spacy
from conftest import TOWN_LOG, outcome, read_jsonl

from scripts.case_files import read_cases
from spacy_disambig import Dialogue, build


def describe(case):
    return f"{case.topic}: {case.heading}: {' / '.join(turn.text for turn in case.turns)}"


def as_loosely(doc, expected):
    """The outcome, in the loose form wherever the case has that."""
    found = []
    for mention, short in zip(doc._.mentions, outcome(doc), strict=True):
        best = mention.candidates[0].id if mention.status == "ambiguous" else short
        if short not in expected and f"~{best}" in expected:
            found.append(f"~{best}")
        elif short in expected or not (mention.status == "ambiguous" and "~" in expected):
            found.append(short)
    return found


@cache
def pipeline(world, language, shuffled):
    data = json.loads(world.read_text(encoding="utf-8"))
    entities = list(data["entities"].items())
    if shuffled:
        random.Random(0).shuffle(entities)
    return build(data | {"entities": dict(entities)}, spacy.blank(language))


@pytest.mark.parametrize("shuffled", [False, True], ids=["as written", "shuffled"])
@pytest.mark.parametrize("case", read_cases(), ids=describe)
def test_case(case, shuffled):
    chat = Dialogue(pipeline(case.world, case.language, shuffled))
    for text, context, expected in case.turns:
        assert as_loosely(chat(text, **context), expected) == [one for one in expected if one != "~"], text


@pytest.mark.parametrize("name", ["town", "parsed_town"])
def test_the_bundled_log_meets_its_labels(name, request):
    nlp, chats = request.getfixturevalue(name), {}
    for turn in read_jsonl(TOWN_LOG):
        chat = chats.setdefault(turn["dialogue"], Dialogue(nlp))
        mentions = chat(turn["text"], speaker=turn["speaker"], **turn.get("context", {}))._.mentions
        expected = [(gold.get("status", "resolved"), set(gold["entities"])) for gold in turn["gold"]]
        assert [(mention.status, set(mention.entities)) for mention in mentions] == expected, turn["text"]
