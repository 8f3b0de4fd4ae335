import json

import pytest
from conftest import TOWN_LOG, say

from spacy_disambig.errors import DisambigError
from spacy_disambig.pipeline.labels import Gold, pair_labels
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.training.gold import read_gold, read_labelled_log


def pairs(nlp, text, gold, partial=False):
    labels = read_gold({"text": text, "gold": gold}, find_kb(nlp).world)
    found = pair_labels(labels, say(nlp, text)._.mentions, partial)
    return [(label and " ".join(label.entities), mention and mention.text) for label, mention in found]


def test_the_sample_log_is_read(town):
    turns = read_labelled_log(TOWN_LOG, find_kb(town).world)
    assert turns[0].gold == (Gold("ambiguous", ("gregor", "elena")),)
    assert turns[1].gold == (Gold("resolved", ("elena",)),)


@pytest.mark.parametrize(
    ("gold", "complaint"),
    [
        ("elena", "gold: expected a list"),
        (["elena"], "gold[0]: expected an object"),
        ([{"entities": ["elena"]}, {"entities": ["gregr"]}], 'gold[1]: no entity "gregr". Did you mean "gregor"?'),
        ([{"entitys": ["elena"]}], 'Did you mean "entities"?'),
        ([{"status": "ambigous", "entities": ["elena"]}], 'Did you mean "ambiguous"?'),
        ([{"status": "unknown", "entities": ["elena"]}], "must be empty"),
        ([{}], 'no "entities"'),
        ([{"entities": ["elena"], "start": 0}], '"end" is null'),
        ([{"entities": ["elena"], "start": 0, "end": 6}], "has 5 characters"),
    ],
)
def test_a_bad_label_is_reported_by_its_line(town, tmp_path, gold, complaint):
    log = tmp_path / "log.jsonl"
    log.write_text('{"text": "hello"}\n\n' + json.dumps({"text": "Elena", "gold": gold}))
    with pytest.raises(DisambigError) as raised:
        read_labelled_log(log, find_kb(town).world)
    assert str(raised.value).startswith(f"{log}:3: ")
    assert complaint in str(raised.value)


def test_labels_without_offsets_pair_in_any_order(town):
    gold = [{"entities": ["elena"]}, {"entities": ["gregor"]}]
    assert pairs(town, "Gregor met Elena", gold) == [("elena", "Elena"), ("gregor", "Gregor")]


def test_offsets_decide_even_against_the_ids(town):
    gold = [{"entities": ["elena"], "start": 0, "end": 6}]
    assert pairs(town, "Gregor met Elena", gold) == [("elena", "Gregor"), (None, "Elena")]


def test_a_partly_labelled_turn_has_no_strays_unless_it_forbids_all_links(town):
    assert pairs(town, "Gregor met Elena", [{"entities": ["elena"]}], partial=True) == [("elena", "Elena")]
    assert pairs(town, "greet Elena", [], partial=True) == [(None, "Elena")]


def test_a_qualifier_pairs_by_offsets_but_never_passes_for_the_referent(town):
    text = "the blacksmith in the west market"
    place, smith = {"entities": ["west_market"]}, {"entities": ["elena"]}
    assert pairs(town, text, [smith]) == [("elena", text)]
    assert pairs(town, text, [place]) == [("west_market", text)]
    assert pairs(town, text, [place, smith]) == [("west_market", "the west market"), ("elena", text)]
    assert pairs(town, text, [place | {"start": 22, "end": 33}], partial=True) == [("west_market", "the west market")]


def test_a_set_may_be_labelled_whole_or_by_its_members(town):
    whole, members = [{"entities": ["gregor", "elena"]}], [{"entities": ["gregor"]}, {"entities": ["elena"]}]
    assert pairs(town, "greet Gregor and Elena", whole) == [("gregor", "Gregor"), ("elena", "Elena")]
    assert pairs(town, "greet both blacksmiths", members) == [("gregor elena", "both blacksmiths")]
