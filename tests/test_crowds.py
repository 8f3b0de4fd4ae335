"""A crowd is matched and ranked by stand-ins. The outcome must be that of looking at every member."""

import json
import random
import sys
from dataclasses import replace

import pytest

import spacy_disambig
from benchmarks.worlds import make_log, make_world
from spacy_disambig import Dialogue
from spacy_disambig.world import postings

COLOURS = ("red", "blue", "green")


def armoury(size=900, seed=0):
    """Swords that differ in every way that the resolver can notice, and places and people for them."""
    rng = random.Random(seed)
    world = {
        "north": {"display": "Northmark", "type": "region"},
        "south": {"display": "Southmark", "type": "region"},
        "crypt": {"display": "crypt", "type": "room", "location": "north"},
        "anvil": {"display": "anvil", "location": "hall_3"},
        "feast": {"display": "harvest feast"},
        "gregor": {"display": "Gregor", "type": "person", "pronoun": "he", "location": "hall_1"},
        "vorpal": {"display": "vorpal sword", "aliases": ["sword"], "location": "crypt"},
        "blade": {"display": "blade"},
        "box": {"display": "box", "location": "crypt"},
    }
    for n in range(40):
        display = f"{rng.choice(('great', 'dim', 'east'))} hall"
        world[f"hall_{n}"] = {"display": display, "type": "room", "location": rng.choice(("north", "south"))}
        world[f"guard_{n}"] = {
            "display": f"{rng.choice(('Maren', 'Osric'))} {rng.choice(('Ashby', 'Pike', 'Tolliver'))}",
            "type": "person",
            "pronoun": rng.choice(("he", "she")),
            "ambiguous_aliases": ["guard"],
            "location": f"hall_{rng.randrange(40)}",
            "attributes": {"beard": rng.random() < 0.5, "hair": rng.choice(("black", "grey"))},
        }
    for n in range(size):
        fields = {"display": rng.choice(("sword", "iron sword", "wooden sword", "Sword of Dawn", "sword rack"))}
        fields |= rng.choice(
            [{"location": f"hall_{rng.randrange(40)}"}] * 6
            + [{"part_of": f"guard_{rng.randrange(30)}"}, {"location": "old shed"}, {}, {"part_of": "gregor"}]
        )
        extras = {
            "ambiguous_aliases": (0.6, ["sword"]),
            "adjectives": (0.4, [rng.choice(("rusty", "long", "small"))]),
            "attributes": (0.4, {"color": rng.choice(COLOURS), "price": rng.randrange(1, 90), "jewel": n % 2 == 0}),
            "description": (0.1, rng.choice(("Lost in a wager.", "It slew a dragon."))),
            "prior": (0.1, rng.choice((0.5, 3))),
            "cues": (0.03, ["sharpen"]),
            "subtype": (0.05, "relic"),
            "parent_concept": (0.3, "blade"),
            "related": (0.03, [rng.choice(("gregor", "the war"))]),
            "event": (0.02, ["feast"]),
        }
        world[f"s_{rng.randrange(10**6)}"] = fields | {
            key: value for key, (share, value) in extras.items() if rng.random() < share
        }
    return {"entities": world, "cues": {"relic": ["pray"]}}


DIALOGUES = [
    *("take the sword", "take a sword", "take the iron sword", "take the vorpal sword", "take the purple sword"),
    *("take the rusty red sword", "take the grumpy sword", "take the swrod", "take the crypt sword", "take the blade"),
    *("take the sword in the crypt", "take the sword in the hall", "take the sword in the dim hall"),
    *("take the sword in Northmark", "take the sword in the old shed", "take the sword in the box", "the shed sword"),
    *("take the sword near the anvil", "take the sword near the guard", "take the sword at the feast"),
    *("take Gregor's sword", "take the guard's sword", "take my sword", "ask the guard with a sword", "Gregor's relic"),
    *("take the sword with a jewel", "take the sword without a jewel", "take the sword that is not in the hall"),
    *("take the cheapest sword", "take the biggest red sword", "take the sword that slew a dragon", "take sword 12"),
    *(
        "sharpen the sword",
        "pray with the sword",
        "the sword from the wager",
        "take the Sword of Dawn",
        "the war sword",
    ),
    *("take the swords", "take all the iron swords", "take three swords", "take 150 swords", "take both swords"),
    *("take all the swords except the iron ones", "take all the swords except in the hall", "the swords in the hall"),
    *("take the red one", "take the one in Southmark", "take everything in Northmark", "drop all", "the Northmark one"),
    *("take the sword and drop it", "go to the crypt and take the sword", "take the red and blue swords"),
    *("ask the bearded guard", "ask Maren", "ask Maren Pike about her sword", "the guard with grey hair in the hall"),
    *("take the sword | the one in the crypt", "take the sword | the iron one | the red one | the cheapest | any"),
    *("take the sword | the second", "take the sword | both", "take the sword | all of them", "take the sword | mine"),
    *("take the sword | not the iron one", "take the sword | take the vorpal sword", "take the sword | hmm | vorpal"),
    *("take the sword | the one that slew a dragon", "take the sword | the one here", "take the sword | ask Gregor"),
    *("take the vorpal sword | take the sword | take the other sword", "take the vorpal sword | no, the wooden one"),
    *("ask Gregor | take the sword | take his sword", "take the vorpal sword | take the other one"),
]
CONTEXTS = [
    {},
    {"location": "crypt"},
    {"location": "hall_3", "speaker": "gregor"},
    {"scope": ["north"], "recent": ["the war"]},
    {"scope": ["crypt"]},
    {"policy": "guess", "known": ["vorpal"], "recent": ["hall_2", "relic"]},
    {"policy": "strict"},
]


def set_crowd(monkeypatch, size):
    for name, module in list(sys.modules.items()):
        if (
            name.startswith("spacy_disambig.")
            and name != "spacy_disambig.prompts.namesakes"
            and hasattr(module, "CROWD")
        ):
            monkeypatch.setattr(module, "CROWD", size)


def outcome(mention):
    """Two stand-ins may give their reasons in other words, so those are left out."""
    candidates = [(candidate.id, round(candidate.probability, 4), candidate.match) for candidate in mention.candidates]
    return replace(mention, candidates=candidates, qualifiers=list(map(outcome, mention.qualifiers)))


def talk(nlp, dialogue, context):
    chat = Dialogue(nlp)
    return [list(map(outcome, chat(text, **context)._.mentions)) for text in dialogue.split(" | ")]


@pytest.fixture(scope="module")
def pipelines():
    return spacy_disambig.build(armoury(300)), spacy_disambig.build(armoury(300))


@pytest.mark.parametrize("dialogue", DIALOGUES)
def test_stand_ins_decide_as_every_member_would(pipelines, monkeypatch, dialogue):
    for context in CONTEXTS:
        set_crowd(monkeypatch, 24)
        by_stand_ins = talk(pipelines[0], dialogue, context)
        set_crowd(monkeypatch, 10**9)
        assert by_stand_ins == talk(pipelines[1], dialogue, context), context
