"""Actions, reach and `in_view`, beyond what the cases can show."""

import json
import random
import sys

import pytest
from conftest import ROOT

from spacy_disambig import Dialogue, DisambigError, build
from spacy_disambig.types import Command
from spacy_disambig.world import postings

TOMB = ROOT / "tests/worlds/tomb.json"


@pytest.fixture(scope="module")
def tomb():
    return build(TOMB)


def say(nlp, text):
    return Dialogue(nlp, location="chamber")(text, "nadia")


@pytest.mark.parametrize(
    ("text", "action", "direction"),
    [
        ("grab the chalk", "take", None),
        ("pick the chalk up", "take", None),
        ("x coffer", "examine", None),
        ("look at the coffer", "examine", None),
        ("look in the coffer", "search", None),
        ("look", "look", None),
        ("put the felt hat on", "wear", None),
        ("put the felt hat on the coffer", "put", None),
        ("i", "inventory", None),
        ("ne", "go", "northeast"),
        ("north", "go", "north"),
        ("head to the south", "go", "south"),
        ("climb down", "go", "down"),
        ("go back", "go", "back"),
        ("go to the camp", "go", None),
        ("xyzzy the coffer", "xyzzy", None),
    ],
)
def test_a_command_has_its_action(tomb, text, action, direction):
    doc = say(tomb, text)
    (command,) = doc._.commands
    assert (command.action, command.direction) == (action, direction)
    assert Command.from_dict(command.to_dict()) == command
    assert not (direction and (doc._.mentions or doc._.unlinked))


def test_actions_have_the_same_names_in_spanish():
    nlp = build(ROOT / "tests/worlds/nave.json", lang="es")
    commands = [nlp(text)._.commands[0] for text in ("ponte el casco", "pon el casco en la mesa", "sube", "ve al sur")]
    assert [(one.action, one.direction) for one in commands] == [
        ("wear", None),
        ("put", None),
        ("go", "up"),
        ("go", "south"),
    ]


def test_a_relative_is_an_argument(tomb):
    chat = Dialogue(tomb)
    for text in ("greet Omar's niece", "greet Omar and kiss his niece"):
        doc = chat(text, "nadia")
        mention = doc._.mentions[doc._.commands[-1].arguments[0].mention]
        assert (mention.entities, mention.role) == (("iris",), "object")


@pytest.mark.parametrize("text", ["take the blue amulet", "take the green amulet", "where is the green amulet?"])
def test_no_candidate_gives_away_what_is_hidden(tomb, text):
    (mention,) = say(tomb, text)._.mentions
    assert mention.status == "unknown" and "amulet_hidden" not in json.dumps(mention.to_dict())


def test_reach_follows_the_world():
    chat = Dialogue(build(TOMB))

    def take():
        return chat("take the scarab", "nadia")._.mentions[0].entities

    assert take() == ()
    chat.kb.set_attribute("coffer", "open", True)
    assert take() == ("scarab",)
    chat.kb.set_attribute("coffer", "open", False)
    assert take() == ()
    chat.kb.move("nadia", "coffer")
    assert take() == ("scarab",)


def test_in_view_is_checked_and_saved(tomb):
    with pytest.raises(DisambigError, match=r'context\.in_view: no entity "campp"\. Did you mean "camp"'):
        Dialogue(tomb, in_view=["campp"])
    with pytest.raises(DisambigError, match=r"context\.in_view: expected"):
        Dialogue(tomb, in_view={"north": "camp"})
    saved = Dialogue(tomb, scope=["chamber"], in_view=["camp"]).to_dict()
    chat = Dialogue.from_dict(tomb, json.loads(json.dumps(saved)))
    assert chat("go to the camp")._.mentions[0].entities == ("camp",)
    assert chat("go to the camp", in_view=None)._.mentions[0].status == "unknown"


def test_the_one_that_is_held_beats_any_number_in_the_room():
    pikes = {f"p_{n}": {"display": "pike", "location": "hall" if n % 2 else "yard"} for n in range(2000)}
    nlp = build({"ines": {"type": "person"}, "own_1": {"display": "pike", "location": "ines"}} | pikes)
    assert Dialogue(nlp, location="hall")("drop the pike", "ines")._.mentions[0].entities == ("own_1",)


def depot(size=700):
    rng = random.Random(0)
    world = {"hall": {"type": "room"}, "yard": {"type": "room", "attributes": {"open": False}}}
    world |= {name: {"type": "person", "location": "hall"} for name in ("ines", "bram")}
    holders = ["hall", "hall", "yard", "ines", "bram"]
    for n in range(30):
        attributes = rng.choice([{"open": False}, {"open": True}, {"hidden": True}, {}])
        world[f"h_{n}"] = {"display": rng.choice(("crate", "door")), "attributes": attributes}
        world[f"h_{n}"]["location"] = rng.choice(holders)
        holders.append(f"h_{n}")
    for n in range(size):
        world[f"l_{n}"] = {
            "display": "lamp",
            "type": rng.choice(("tool", "fixture", "sensor", "gadget")),
            rng.choice(["location"] * 4 + ["part_of"]): rng.choice(holders),
            "attributes": rng.choice([{"lit": True}, {"lit": False}, {"hidden": True}, {"worn": True}, {}]),
        }
    return world


def test_groups_give_what_single_rows_give(monkeypatch):
    verbs = ("take", "drop", "light", "turn off", "examine")
    texts = [f"{verb} {words}" for verb in verbs for words in ("the lamp", "all the lamps", "all")]

    def outcomes():
        nlp, found = build(depot()), []
        for is_changed in (False, True):
            for n in range(0, 30, 3) if is_changed else ():
                Dialogue(nlp).kb.set_attribute(f"h_{n}", "open", bool(n % 2))
            for text in (*texts, "where is the lamp?"):
                (mention,) = Dialogue(nlp, location="hall")(text, "ines")._.mentions
                found.append(
                    (text, mention.status, sorted(mention.entities), round(mention.candidates[0].probability, 4))
                )
        return found

    grouped = outcomes()
    for module in list(sys.modules.values()):
        if module.__name__.startswith("spacy_disambig") and getattr(module, "MANY", None) == 200:
            monkeypatch.setattr(module, "MANY", 10**6)
    assert postings.MANY > 200 and grouped == outcomes()
