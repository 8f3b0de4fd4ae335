"""What a mention holds: its syntax, tiers, probabilities and reasons."""

import math
import re
from dataclasses import FrozenInstanceError

import pytest
from conftest import TOWN, outcome, say

from spacy_disambig import DisambigError, build


def only(nlp, text, **context):
    (mention,) = say(nlp, text, **context)._.mentions
    return mention


@pytest.mark.parametrize(
    ("text", "phrase", "head", "modifiers"),
    [
        ("take the big rusty key now", "the big rusty key", "key", ("big", "rusty")),
        ("PULL RED LEVER", "RED LEVER", "LEVER", ("RED",)),
        ("light lamp", "lamp", "lamp", ()),
        ("take the sack of flour", "the sack of flour", "sack", ("flour",)),
        ("open sluice 2", "sluice 2", "sluice", ("2",)),
        ("ask the red-haired guard", "the red-haired guard", "guard", ("red-haired",)),
        ("ask the guard with a beard", "the guard with a beard", "guard", ("with a beard",)),
        ("buy the most expensive sword", "the most expensive sword", "sword", ("most expensive",)),
        ("pull the green one", "the green one", "one", ("green",)),
    ],
)
def test_head_and_modifiers(town, text, phrase, head, modifiers):
    mention = only(town, text)
    assert (mention.text, mention.head, mention.modifiers) == (phrase, head, modifiers)
    assert text[mention.start : mention.end] == phrase


def test_qualifiers_are_nested_mentions(town):
    key = only(town, "take the key in the box in the castle")
    (box,) = key.qualifiers
    (castle,) = box.qualifiers
    assert [mention.entities for mention in (key, box, castle)] == [("brass_key",), ("strongbox",), ("castle",)]
    assert (box.text, key.head, key.modifiers) == ("the box in the castle", "key", ())


def test_a_qualifier_is_settled_by_what_it_qualifies(town):
    (owner,) = only(town, "take the smith's heavy hammer").qualifiers
    assert owner.entities == ("gregor",)


TIERED = {
    "obj_1": {
        "display": "Royal Harbour Crane",
        "primary_aliases": ["old bess"],
        "qualified_aliases": ["dock hoist"],
        "ambiguous_aliases": ["hoist", "old bess"],
    },
    "obj_2": {"aliases": ["jenny", "mill winch", "winch"]},
    "obj_3": {"aliases": ["winch"]},
    "guests": {"aliases": ["guests"]},
    "lodgers": {"aliases": ["guests"]},
    "key": {"display": "brass key"},
    "spare": {"display": "iron key"},
}


@pytest.mark.parametrize(
    ("text", "tiers"),
    [
        ("obj_1", ["exact_id"]),
        ("lodgers", ["exact_id"]),
        ("old bess", ["primary_alias"]),
        ("dock hoist", ["qualified_alias"]),
        ("royal harbour crane", ["display_name"]),
        ("the hoist", ["ambiguous_alias"]),
        ("harbour crane", ["partial_name"]),
        ("the hoits", ["typo"]),
        ("Jenny", ["primary_alias"]),
        ("mill winch", ["qualified_alias"]),
        ("the winch", ["ambiguous_alias", "ambiguous_alias"]),
        ("guests", ["ambiguous_alias", "ambiguous_alias"]),
        ("key", ["partial_name", "partial_name"]),
    ],
)
def test_each_entity_is_a_candidate_once_at_its_best_tier(text, tiers):
    assert [candidate.match for candidate in only(build(TIERED), text).candidates] == tiers


def test_better_tiers_rank_higher():
    fields = ["ambiguous_aliases", "display", "qualified_aliases", "primary_aliases"]
    mention = only(build({f"e_{field}": {field: "bell"} for field in fields}), "ring the bell")
    assert [candidate.id for candidate in mention.candidates] == [f"e_{field}" for field in reversed(fields)]


def test_reasons_are_the_terms_of_the_score(town):
    first, second = only(town, "Where is the blacksmith?", location="forge_quarter", known=["elena"]).candidates
    scores = [sum(float(re.search(r"\(([-+][\d.]+)\)$", reason)[1]) for reason in c.reasons) for c in (first, second)]
    assert math.log(first.probability / second.probability) == pytest.approx(scores[0] - scores[1], abs=0.15)
    assert any("Forge Quarter" in reason for reason in first.reasons + second.reasons)


def test_a_word_not_on_record_lowers_confidence(town):
    plain, grumpy = (only(town, text).candidates[0] for text in ("ask the baker", "ask the grumpy baker"))
    assert grumpy.probability < plain.probability
    assert any("grumpy" in reason for reason in grumpy.reasons)


def test_near_misses_say_why_they_were_ruled_out(town):
    mention = only(town, "pull the blue lever")
    assert {candidate.id for candidate in mention.candidates} == {"red_lever", "green_lever", "white_lever"}
    assert mention.candidates[0].reasons == ('ruled out: "blue" is not its colour',)


@pytest.mark.parametrize(
    ("text", "context", "basis"),
    [("find Gregor", {}, "words"), ("find the smith", {"known": ["elena"]}, "context"), ("eat apple", {}, "any")],
)
def test_basis(town, text, context, basis):
    assert only(town, text, **context).basis == basis


def test_the_prior_counts():
    nlp = build({"a1": {"display": "Sam", "prior": 1}, "b1": {"display": "Sam", "prior": 20}})
    assert outcome(nlp("call Sam")) == ["b1"]


@pytest.mark.parametrize("rivals", [1, 3000])
@pytest.mark.parametrize("context", [{"location": "hall"}, {"known": ["mine"]}, {"recent": ["mine"]}])
def test_the_one_in_the_room_wins_against_any_crowd(rivals, context):
    world = {f"s{i}": {"display": "sword", "location": f"room{i}"} for i in range(rivals)}
    nlp = build(world | {"mine": {"display": "sword", "location": "hall"}})
    assert outcome(say(nlp, "take the sword", **context)) == ["mine"]


@pytest.mark.parametrize(("threshold", "expected"), [(0.5, ["elena"]), (0.99, ["?elena gregor"])])
def test_the_threshold_decides_when_to_ask(threshold, expected):
    assert outcome(say(build(TOWN, threshold=threshold), "find the smith", known=["elena"])) == expected


def test_a_tie_is_asked_about_at_any_threshold():
    assert outcome(build(TOWN, threshold=0)("find the smith")) == ["?elena gregor"]


@pytest.mark.parametrize(
    ("settings", "message"), [({"policy": "strick"}, 'Did you mean "strict"'), ({"threshold": 80}, "from 0 to 1")]
)
def test_bad_settings(settings, message):
    with pytest.raises(DisambigError, match=message):
        build(TOWN, **settings)


def test_mentions_are_frozen(town):
    with pytest.raises(FrozenInstanceError):
        only(town, "find Gregor").status = "unknown"
