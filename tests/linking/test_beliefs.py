import json

import pytest

from spacy_disambig import Dialogue, DisambigError

BOTH_SMITHS = {"gregor_where": 0.9, "elena_where": 0.6, "elena_lock": 0.8}


def facts(answer):
    return [(fact.id, fact.confidence) for fact in answer.facts]


def test_a_character_who_knows_one_smith_answers_at_once(town):
    answer = Dialogue(town).ask("Where is the blacksmith?", {"gregor_where": 0.9, "ferry_times": 1})
    assert (answer.status, answer.entities, facts(answer)) == ("found", ("gregor",), [("gregor_where", 0.9)])
    assert answer.facts[0].text == "Gregor works across from the foundry."


def test_a_character_who_knows_both_asks_and_then_answers_the_first_question(town):
    chat = Dialogue(town, location="castle")
    asking = chat.ask("Where is the blacksmith?", BOTH_SMITHS)
    assert (asking.status, asking.entities, asking.facts) == ("requires_disambiguation", ("gregor", "elena"), ())
    assert asking.question.startswith("Do you mean") and [option.id for option in asking.options] == ["gregor", "elena"]
    answer = Dialogue.from_dict(town, chat.to_dict()).ask("the one in the market", BOTH_SMITHS)
    assert (answer.query, facts(answer)) == ("Where is the blacksmith?", [("elena_lock", 0.8), ("elena_where", 0.6)])
    assert json.loads(json.dumps(answer.to_dict()))["facts"][0]["subject"] == "elena"


@pytest.mark.parametrize("context", [{"location": "foundry"}, {"recent": ["gregor"]}])
def test_the_characters_place_and_subjects_count(town, context):
    assert facts(Dialogue(town).ask("Where is the smith?", BOTH_SMITHS, **context)) == [("gregor_where", 0.9)]


@pytest.mark.parametrize(
    ("text", "entities"),
    [("Where is Osric?", ("osric",)), ("Where is the dragon?", ()), ("When is the wedding?", ("wedding",))],
)
def test_nothing_found(town, text, entities):
    answer = Dialogue(town).ask(text, BOTH_SMITHS | {"wedding_when": 0})
    assert (answer.status, answer.entities, answer.facts) == ("not_found", entities, ())


def test_a_fact_is_about_its_object_too_and_not_about_who_is_asked(town):
    answer = Dialogue(town, addressee="gregor").ask("What do you know about the strongbox?", BOTH_SMITHS)
    assert facts(answer) == [("elena_lock", 0.8)]


def test_only_a_question_about_the_listener_gets_facts_about_them(town):
    chat = Dialogue(town, addressee="gregor")
    assert chat.ask("Have you seen the dragon?", BOTH_SMITHS).status == "not_found"
    assert facts(chat.ask("Where do you work?", BOTH_SMITHS)) == [("gregor_where", 0.9)]


def test_beliefs_hold_for_one_turn(town):
    chat = Dialogue(town)
    chat.ask("Hello.", {"gregor_where": 1})
    assert chat("Where is the smith?")._.is_ambiguous


@pytest.mark.parametrize(
    ("beliefs", "message"),
    [
        ({"gregor_were": 1}, 'Did you mean "gregor_where"'),
        ({"gregor_where": 90}, "from 0 to 1"),
        (["x"], "found a list"),
    ],
)
def test_bad_beliefs(town, beliefs, message):
    with pytest.raises(DisambigError, match=message):
        Dialogue(town).ask("Where is Gregor?", beliefs)
