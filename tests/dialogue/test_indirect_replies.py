"""What the lines of cases/indirect_replies.txt can't show: policies, crowds, and a world that changes."""

import json

from conftest import ROOT, outcome

from spacy_disambig import Dialogue, build
from spacy_disambig.pipeline.matcher import find_kb

LIBRARY = json.loads((ROOT / "tests/worlds/library.json").read_text())["entities"]
DISHES = {"options": ["ember_stew", "moon_cups"]}


def test_strict_links_only_what_has_every_clue():
    nlp = build(LIBRARY, policy="strict")
    assert outcome(Dialogue(nlp)("the one made with paprika", pending=DISHES)) == ["ember_stew"]
    mixed = "the one with pork, onions, paprika and coconut"
    assert outcome(Dialogue(nlp)(mixed, pending=DISHES)) == ["?ember_stew moon_cups"]
    assert outcome(Dialogue(build(LIBRARY))(mixed, pending=DISHES)) == ["ember_stew"]


def test_a_described_option_completes_the_request():
    chat = Dialogue(build(LIBRARY))
    assert chat("bring me the book")._.pending_question
    assert outcome(chat("not the one about farming")) == ["?cold_orbit salt_road"]
    assert chat("the newer one")._.completed_request.filled == "bring me Cold Orbit"


def test_dates_come_from_attributes_too():
    world = {
        "port": {"name": "port", "attributes": {"vintage": 1963}},
        "claret": {"name": "claret", "attributes": {"vintage": 2005}},
    }
    doc = Dialogue(build(world))("the one from the sixties", pending={"options": ["port", "claret"]})
    assert outcome(doc) == ["port"]


def test_a_changed_world_ranks_as_if_it_were_built_so():
    def candidates(nlp):
        return Dialogue(nlp)("the one cooked with pork", pending=DISHES)._.mentions[0].candidates

    nlp = build(LIBRARY)
    before = candidates(nlp)
    find_kb(nlp).add("pie", name="pie", description="Pork in pastry.")
    find_kb(nlp).update("ember_stew", description=LIBRARY["moon_cups"]["description"])
    find_kb(nlp).update("moon_cups", description=LIBRARY["ember_stew"]["description"])
    after = candidates(nlp)
    assert (before[0].id, after[0].id) == ("ember_stew", "moon_cups")
    assert after[0].probability < before[0].probability  # pork is no longer so rare
    assert after == candidates(build(find_kb(nlp).world.data))


def test_a_common_word_counts_for_less_in_a_large_world():
    crowd = {f"dish_{i}": {"name": f"dish {i}", "description": "Made with rice."} for i in range(2500)}
    doc = Dialogue(build(LIBRARY | crowd))("the one with rice and pork", pending=DISHES)
    assert outcome(doc) == ["ember_stew"]
