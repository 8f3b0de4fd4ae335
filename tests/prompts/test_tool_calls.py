"""In a model's tool call, only the fields that hold references get ids, and doubt is reported."""

import json

import pytest

from spacy_disambig import Dialogue, DisambigError, Names, build

DECK = {
    "bridge": {"type": "room"},
    "hold": {"display": "cargo hold", "type": "room"},
    "npc_1": {"display": "Ilse Marrow", "type": "person", "pronoun": "she", "location": "bridge"},
    "npc_2": {"display": "Dov Okoro", "type": "person", "pronoun": "he", "location": "hold"},
    "c_1": {"display": "red crate", "location": "hold"},
    "c_2": {"display": "blue crate", "location": "bridge"},
    "w_1": {"display": "wrench", "part_of": "npc_2"},
    "w_2": {"display": "wrench", "location": "bridge"},
    "drone": {"display": "drone", "location": "hold"},
    "drone_2": {"display": "drone", "location": "bridge"},
    "17": {"display": "airlock"},
}


@pytest.fixture(scope="module")
def nlp():
    return build(DECK)


def read(names, value, **context):
    call = names.resolve_call({"target": value}, "target", **context)
    assert (call.arguments["target"] is None) == bool(call.doubts)
    return call.arguments["target"] or " ".join([call.doubts[0].status, *sorted(call.doubts[0].entities)])


def test_speech_is_left_alone(nlp):
    given = {"say": "Ilse Marrow, you fool!", "to": "Ilse", "steps": [{"items": ["red crate", "laser"], "n": 17}]}
    for arguments in (given, json.dumps(given)):
        call = Names(nlp).resolve_call(arguments, ["to", "items"])
        assert call.arguments == {"say": given["say"], "to": "npc_1", "steps": [{"items": ["c_1", None], "n": 17}]}
        assert [doubt.to_dict() for doubt in call.doubts] == [
            {"field": "steps[0].items[1]", "text": "laser", "status": "unknown"}
        ]
    assert given["to"] == "Ilse"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *(("npc_2", "npc_2"), (17, "17"), ("Okoro", "npc_2"), (" the red crate ", "c_1"), ("Dov's wrench", "w_1")),
        *(("the crate in the cargo hold", "c_1"), ("Ilse Marow", "npc_1")),
        *(("crate", "ambiguous c_1 c_2"), ("drone", "ambiguous drone drone_2"), ("both crates", "ambiguous c_1 c_2")),
        ("Ilse and Dov", "ambiguous npc_1 npc_2"),
        *(
            ("npc_9", "unknown"),
            ("green crate", "unknown"),
            ("Ilse's parrot", "unknown"),
            ("Ilse Vantongeren", "unknown"),
        ),
        *(("the brother of Dov", "unknown"), ("", "unknown"), (True, "unknown"), (99, "unknown")),
    ],
)
def test_a_reference(nlp, value, expected):
    assert read(Names(nlp), value) == expected


def test_a_doubt_has_its_question(nlp):
    question = Names(nlp).resolve_call({"target": "crate"}, "target").doubts[0].question
    assert "red crate" in question and "blue crate" in question


def test_a_dialogues_context_fork_and_labels_count_and_it_is_not_changed(nlp):
    fork = Dialogue(nlp).kb.fork()
    chat = Dialogue(nlp, kb=fork)
    chat("open the crate")
    names, before = Names(chat), chat.to_dict()
    label = names.to_names("w_2")
    fork.rename("w_2", "spanner")
    assert read(names, label) == "w_2" and read(names, "2") == "unknown"
    assert read(names, "crate", scope=["hold"]) == "c_1" and read(names, "npc_1", scope=["hold"]) == "unknown"
    assert read(names, "my wrench", speaker="npc_2") == "w_1"
    fork.remove("w_2")
    assert read(names, label) == "unknown" and chat.to_dict() == before


@pytest.mark.parametrize(
    ("arguments", "references", "message"),
    [("{", "to", "not valid JSON"), (3, "to", "expected an object"), ({}, [], "name the keys"), ({}, 3, "references")],
)
def test_bad_input(nlp, arguments, references, message):
    with pytest.raises(DisambigError, match=message):
        Names(nlp).resolve_call(arguments, references)


def test_it_needs_a_pipeline():
    with pytest.raises(DisambigError, match="must be a pipeline"):
        Names({"a": "Ann"}).resolve_call({}, "to")
