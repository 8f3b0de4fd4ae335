"""Weights as a file that authors edit, and the points preset."""

import json
import re

import pytest
import spacy
from conftest import TOWN, TOWN_LOG, outcome, read_jsonl, say

from spacy_disambig import Dialogue, DisambigError, build
from spacy_disambig.linking.registry import FEATURES
from spacy_disambig.linking.weights import preset

SMITHS = {
    "entities": {
        "yard": {"type": "place"},
        "quay": {"type": "place"},
        "smith_1": {
            "display": "Old Tam",
            "primary_aliases": ["tammas"],
            "qualified_aliases": ["yard smith"],
            "ambiguous_aliases": ["smith"],
            "adjectives": ["tall", "grey"],
            "location": "yard",
            "cues": ["horseshoe"],
        },
        "smith_2": {"display": "Brannock Vey", "ambiguous_aliases": ["smith"], "location": "quay"},
        "guests": {"ambiguous_aliases": ["guests"]},
        "feast_guests": {"display": "feast guests", "parent_concept": "guests", "cues": ["toast"]},
    }
}


@pytest.fixture(scope="module")
def points():
    return build(SMITHS, weights="points")


def total(doc):
    """What an author gets by adding up the best candidate's reasons."""
    reasons = doc._.mentions[0].candidates[0].reasons
    return sum(int(re.search(r"\(([+-]\d+)\)$", reason)[1]) for reason in reasons)


@pytest.mark.parametrize(
    ("text", "context", "expected"),
    [
        ("find smith_1", {}, 100),
        ("find Tammas", {}, 90),
        ("find the yard smith", {}, 80),
        ("find Old Tam", {}, 70),
        ("find the smith", {}, 30),
        ("find Vey", {}, 20),
        ("find the smith", {"known": ["smith_2"]}, 30 + 25),
        ("find the smith", {"location": "quay"}, 30 + 20),
        ("find the smith", {"recent": ["smith_2"]}, 30 + 15),
        ("ask the smith for a horseshoe", {}, 30 + 20),
        ("find the tall grey smith", {}, 30 + 5 + 5),
        ("greet the guests", {}, 30 + 20),
        ("greet the guests with a toast", {}, 30 + 20 + 20),
    ],
)
def test_points_add_up(points, text, context, expected):
    assert total(say(points, text, **context)) == expected


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        ({"recent": ["smith_2"]}, "?smith_1 smith_2"),  # a lead of 15
        ({"location": "quay"}, "smith_2"),  # 20
        ({"location": "quay", "known": ["smith_1"]}, "?smith_1 smith_2"),  # 5
        ({"location": "quay", "known": ["smith_1"], "recent": ["smith_1"]}, "smith_1"),  # 20
    ],
)
def test_points_ask_when_the_lead_is_under_twenty(points, context, expected):
    assert outcome(say(points, "find the smith", **context)) == [expected]


def test_a_threshold_takes_the_place_of_the_lead():
    nlp = build(SMITHS, weights="points", threshold=0.6)
    assert outcome(say(nlp, "find the smith", recent=["smith_2"])) == ["smith_2"]


def test_points_keep_pronouns_replies_and_ordinary_words():
    chat = Dialogue(build(TOWN, weights="points"))
    turns = ["take the key", "the rusty one", "drop it", "We had no will to go on."]
    assert [outcome(chat(text)) for text in turns] == [["?brass_key iron_key"], ["iron_key"], ["iron_key"], []]


def test_points_make_no_wrong_link_in_the_bundled_log():
    nlp, chats = build(TOWN, weights="points"), {}
    for turn in read_jsonl(TOWN_LOG):
        chat = chats.setdefault(turn["dialogue"], Dialogue(nlp))
        mentions = chat(turn["text"], speaker=turn["speaker"], **turn.get("context", {}))._.mentions
        linked = {entity for mention in mentions if mention.status == "resolved" for entity in mention.entities}
        assert linked <= {entity for gold in turn["gold"] for entity in gold["entities"]}, turn["text"]


def test_each_feature_has_a_default_weight_and_no_weight_is_left_over():
    assert sorted(preset().by_feature) == sorted(FEATURES) == sorted(preset("points").by_feature)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_changes_only_what_it_lists(tmp_path, encoding):
    (tmp_path / "mine.toml").write_bytes("# café\r\nbased_on = “points”\r\nrecent = 40\r\n".encode(encoding))
    nlp = build(SMITHS, weights=tmp_path / "mine.toml")
    doc = say(nlp, "find the smith", recent=["smith_2"])
    assert (outcome(doc), total(doc)) == (["smith_2"], 70)


def test_the_weights_of_a_saved_pipeline_can_be_edited(tmp_path, points):
    points.to_disk(tmp_path)
    file = tmp_path / "disambig_ranker/weights.toml"
    assert spacy.load(tmp_path).get_pipe("disambig_ranker").weights == preset("points")
    file.write_text(file.read_text().replace("lead = 20", "lead = 10"))
    assert outcome(say(spacy.load(tmp_path), "find the smith", recent=["smith_2"])) == ["smith_2"]


def test_the_commands_take_weights(cli, tmp_path):
    (tmp_path / "log.jsonl").write_text('{"text": "find Gregor"}\n')
    cli("build", TOWN, "-o", tmp_path / "town", "--weights", "points")
    for arguments in ([TOWN, "--weights", "points"], [tmp_path / "town"]):
        cli("annotate", *arguments, tmp_path / "log.jsonl", "-o", tmp_path / "out.jsonl")
        assert "(+70)" in json.dumps(read_jsonl(tmp_path / "out.jsonl")[0]["mentions"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("knwon = 2", 'mine.toml: knwon: no such weight. Did you mean "known"?'),
        ('known = "2"\ncue = nan', "known: expected a number.*\n.*cue: expected a number"),
        ("known = 2,5", "mine.toml: not valid TOML: .*line 1"),
        ("known = 1\nknown = 2", "not valid TOML: .*line 2"),
        ("temperature = 0", "temperature: expected a number above 0"),
        ('based_on = "point"', 'based_on: expected "default" or "points"'),
        ("[weights]\nknown = 1", "weights: no such weight"),
    ],
)
def test_a_broken_file_is_explained(tmp_path, content, message):
    (tmp_path / "mine.toml").write_text(content)
    with pytest.raises(DisambigError, match=message):
        build(SMITHS, weights=tmp_path / "mine.toml")


def test_a_misspelt_preset():
    with pytest.raises(DisambigError, match='Did you mean "points"'):
        build(SMITHS, weights="pionts")
