"""In a large table one row stands for a group. The outcome must be that of a row for every entity."""

import json
import random
import sys
from dataclasses import replace

import pytest
from conftest import effort, with_world

import spacy_disambig
from benchmarks.worlds import make_log, make_world
from spacy_disambig import Dialogue
from spacy_disambig.linking.match import Code
from spacy_disambig.linking.registry import constraint, feature
from spacy_disambig.world import postings
from spacy_disambig.world.reach import Link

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


def group_above(monkeypatch, size):
    for name, module in list(sys.modules.items()):
        if (
            name.startswith("spacy_disambig.")
            and name != "spacy_disambig.prompts.namesakes"
            and hasattr(module, "MANY")
        ):
            monkeypatch.setattr(module, "MANY", size)


def outcome(mention):
    candidates = [(one.id, round(one.probability, 4), one.match, one.reasons) for one in mention.candidates]
    return replace(mention, candidates=candidates, qualifiers=list(map(outcome, mention.qualifiers)))


def talk(nlp, dialogue, context):
    chat = Dialogue(nlp)
    return [list(map(outcome, chat(text, **context)._.mentions)) for text in dialogue.split(" | ")]


@pytest.fixture(scope="module")
def pipelines():
    return spacy_disambig.build(armoury(300)), spacy_disambig.build(armoury(300))


@pytest.mark.parametrize("dialogue", DIALOGUES)
def test_groups_decide_as_their_members_would(pipelines, monkeypatch, dialogue):
    for context in effort(CONTEXTS, [{}, CONTEXTS[1 + DIALOGUES.index(dialogue) % 6]]):
        group_above(monkeypatch, 24)
        grouped = talk(pipelines[0], dialogue, context)
        group_above(monkeypatch, 10**9)
        assert grouped == talk(pipelines[1], dialogue, context), context


NEW_FEATURES = {
    "an_attribute": lambda row: row.profile.flags.get("jewel"),
    "a_number": lambda row: row.profile.measures.get("price", 0) / 30,
    "a_whole_set": lambda row: len(row.profile.name_words),
    "the_record": lambda row: row.entity.subtype == "relic",
    "the_id": lambda row: row.id.endswith("7"),
    "a_holder": lambda row: row.leads_to(Link.HOLDERS, {"north"}),
}


@pytest.mark.parametrize("as_constraint", [False, True])
@pytest.mark.parametrize("name", effort(NEW_FEATURES, ["an_attribute", "the_id"]))
def test_a_new_function_need_not_know_of_groups(name, as_constraint, monkeypatch, registries):
    turns = ["take the sword", "take the iron sword in the hall", "take the red one"]
    nlp = spacy_disambig.build(armoury(300))
    before = [talk(nlp, turn, {}) for turn in turns]
    if as_constraint:
        test = NEW_FEATURES[name]
        constraint()(lambda table, span, situation: table.mask(test, Code("new", "is ruled out")))
    else:
        feature("new", weight=1.5)(lambda table, span, situation: table.column(NEW_FEATURES[name]))
    results = []
    for size in (24, 10**9):
        group_above(monkeypatch, size)
        results.append([talk(with_world(nlp, armoury(300)), turn, {}) for turn in turns])
    assert results[0] == results[1] != before


def test_a_generated_log_is_resolved_as_without_groups(monkeypatch):
    world = make_world(1500)

    def resolve_log():
        nlp = spacy_disambig.build(world)
        chats = {f"d{number}": Dialogue(nlp) for number in range(3)}
        turns = make_log(world, effort(150, 40), dialogues=3)
        docs = (chats[turn["dialogue"]](turn["text"], **turn.get("context", {})) for turn in turns)
        return [list(map(outcome, doc._.mentions)) for doc in docs]

    group_above(monkeypatch, 24)
    grouped = resolve_log()
    group_above(monkeypatch, 10**9)
    assert grouped == resolve_log()


def test_groups_follow_changes_to_the_world(monkeypatch):
    group_above(monkeypatch, 24)
    rng, nlp = random.Random(1), spacy_disambig.build(armoury(120))
    kb = Dialogue(nlp).kb
    probes = ["take the sword", "the sword in the dim hall", "the Northmark sword", "Gregor's sword", "the iron one"]
    probes += ["the sword in the old shed", "take the one in Southmark", "the war sword", "the biggest sword"]

    def sword():
        return rng.choice([key for key in kb.get_entity_strings() if key.startswith("s_")])

    changes = [
        lambda: kb.move(sword(), "crypt"),
        lambda: kb.move("hall_3", "crypt"),
        lambda: kb.move("gregor", "south"),
        lambda: kb.add("s_5", display="iron sword", location="crypt"),
        lambda: kb.update(sword(), prior=40),
        lambda: kb.update(sword(), adjectives=["huge"], related=["the war"]),
        lambda: kb.rename("hall_5", "dim cellar"),
        lambda: kb.remove(sword()),
        lambda: kb.remove("hall_7"),
        lambda: kb.add("old shed", type="room", location="north"),
        lambda: kb.add("the war", display="long peace"),
    ]
    for change in changes:
        change()
        fresh = spacy_disambig.build(kb.world.data)
        for probe in probes:
            assert talk(nlp, probe, {"location": "crypt"}) == talk(fresh, probe, {"location": "crypt"}), probe


def test_the_order_of_the_world_changes_no_decision(monkeypatch):
    monkeypatch.setattr("spacy_disambig.dialogue.listing.MOST_LISTED", 10_000)  # the order does decide which are shown
    world = armoury(600)
    shuffled = world | {
        "entities": dict(random.Random(0).sample(list(world["entities"].items()), len(world["entities"])))
    }
    pipelines = spacy_disambig.build(world), spacy_disambig.build(shuffled)
    for dialogue in (dialogue for dialogue in DIALOGUES[:: effort(1, 4)] if "second" not in dialogue):
        for context in ({"policy": "guess"}, {"location": "hall_3"}):
            first, second = (
                [(mention.status, set(mention.entities)) for turn in talk(nlp, dialogue, context) for mention in turn]
                for nlp in pipelines
            )
            assert first == second, dialogue


def test_a_question_about_thousands_can_be_answered_after_the_dialogue_is_saved():
    nlp = spacy_disambig.build(make_world(5000))
    chat = Dialogue(nlp)
    [asked] = chat("take the sword")._.mentions
    assert asked.status == "ambiguous" and len(asked.entities) >= postings.MANY
    resumed = Dialogue.from_dict(nlp, json.loads(json.dumps(chat.to_dict())))
    assert resumed("the one in the armoury")._.mentions[0].entities == ("armoury_sword",)


def test_a_question_about_thousands_lists_few_but_takes_any():
    world = {f"sword_{number}": {"display": "sword", "location": f"vault {number}"} for number in range(2000)}
    chat = Dialogue(spacy_disambig.build(world))
    doc = chat("take the sword")
    [asked] = doc._.mentions
    assert len(asked.entities) == 200 and "2,000" in asked.question and "sword_1999" not in asked.entities
    assert doc._.pending_question.options == asked.options
    assert chat("the one in vault 1999")._.mentions[0].entities == ("sword_1999",)
    assert len(chat("take all the swords")._.mentions[0].entities) == 2000


def test_pooled_priors_keep_their_probabilities(monkeypatch):
    world = {f"s_{rank}": {"display": "sword", "prior": 1 / rank**2} for rank in range(1, 400)}
    [[banded]] = talk(spacy_disambig.build(world), "take the sword", {"policy": "guess"})
    group_above(monkeypatch, 10**9)
    [[exact]] = talk(spacy_disambig.build(world), "take the sword", {"policy": "guess"})
    assert banded.entities == exact.entities
    assert banded.candidates[0][1] == pytest.approx(exact.candidates[0][1], abs=0.01)
