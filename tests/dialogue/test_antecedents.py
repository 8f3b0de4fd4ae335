import json
import pickle

import pytest
from conftest import outcome

from spacy_disambig import Dialogue, DisambigError, build

TOWN = "corpus/town/world.json"


@pytest.fixture(scope="module")
def town():
    return build(TOWN)


def linked(doc):
    return [mention.entities for mention in doc._.mentions if mention.status == "resolved"]


def restored(nlp, chat):
    return Dialogue.from_dict(nlp, json.loads(json.dumps(chat.to_dict())))


@pytest.mark.parametrize(
    ("before", "text", "expected"),
    [
        (["take the rope"], "throw it", [("rope",)]),
        (["take the rope", "take the harpoon"], "throw it", []),
        (["Osric is a poacher."], "follow the poacher", [("osric",)]),
        (["I have the ledger and the lantern."], "take the latter", [("lantern",)]),
    ],
)
def test_a_saved_dialogue_refers_back_as_the_live_one_does(town, before, text, expected):
    chat = Dialogue(town)
    for turn in before:
        chat(turn)
    copy = restored(town, chat)
    assert copy.to_dict() == chat.to_dict()
    assert linked(copy(text)) == linked(chat(text)) == expected


def test_an_earlier_state_keeps_the_noun_that_came_between(town):
    chat = Dialogue(town)
    chat("take the rope")
    state = chat.to_dict()
    history = state["history"]
    for key in ("outsiders", "count", "taught", "choices", "choices_time"):
        del history[key]
    del history["traces"][0]["use"], history["traces"][0]["is_guess"]
    history["strangers"] = {}
    assert linked(Dialogue.from_dict(town, state)("throw it")) == [("rope",)]
    history["time"] += 1
    history["strangers"] = {"it": history["time"]}
    assert linked(Dialogue.from_dict(town, state)("throw it")) == []
    history["strangers"] = {"it": "lately"}
    with pytest.raises(DisambigError, match=r"history\.strangers"):
        Dialogue.from_dict(town, state)


def test_the_state_stays_small(town):
    chat = Dialogue(town)
    for _ in range(100):
        chat("Gregor met a pedlar on the road. He showed him a kite, and it flew.")
    assert len(pickle.dumps(chat.to_dict())) < 12_000


def test_a_picked_word_is_the_object_of_its_command(town):
    chat = Dialogue(town)
    chat("You see the ledger and the lantern.")
    doc = chat("take both")
    (command,) = doc._.commands
    assert [(one.role, doc._.mentions[one.mention].text) for one in command.arguments] == [("object", "both")]


def test_a_released_weight_still_counts(town):
    def chance(nlp):
        chat = Dialogue(nlp)
        chat("take the rope")
        return chat("throw it")._.mentions[0].candidates[0].probability

    assert chance(build(TOWN, weights={"focus": 4.0, "overtaken": -3.0})) > chance(town)


@pytest.mark.parametrize("text", ["Go to sleep, honey.", "Father, wait!", "Thanks, mate."])
def test_a_form_of_address_that_stands_alone_is_no_verb(text):
    chat = Dialogue(build({name: {"name": name.title(), "type": "person"} for name in ("ines", "piet")}))
    chat("It is getting late.", speaker="ines")
    assert outcome(chat(text, speaker="piet")) == ["ines"]


def test_positions_follow_our_question_unless_another_speaker_lists_the_options(town):
    chat = Dialogue(town)
    first, second = (option.entities[0] for option in chat("take the key", speaker="player")._.mentions[0].options)
    saved = chat.to_dict()
    chat("Hurry up.", speaker="clerk")
    assert outcome(chat("the first one", speaker="player")) == [first]
    assert outcome(Dialogue.from_dict(town, saved)("Take the second one.", speaker="friend")) == [second]
