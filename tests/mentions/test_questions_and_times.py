"""Words beside a name that are no part of it: a question's verb or predicate, a time, a count."""

from pathlib import Path

import pytest

from spacy_disambig import build


@pytest.fixture(scope="module")
def nlp():
    return build(Path(__file__).parents[1] / "worlds/chemist.json")


@pytest.mark.parametrize("name", ["the osprey vapora", "the Osprey Inhaler", "the vapora steam inhaler"])
@pytest.mark.parametrize(
    "frame",
    [
        "is {} safe for children",
        "is {} waterproof?",
        "is {} kosher",
        "is {} back in stock",
        "does {} ship abroad",
        "how long will {} last",
        "we have had {} two years",
        "I bought {} last month",
        "I need {} asap",
        "should I wash {} first",
    ],
)
def test_a_name_ends_before_what_is_said_of_it(nlp, frame, name):
    [mention] = nlp(frame.format(name))._.mentions
    assert (mention.text, mention.status, mention.entities) == (name, "resolved", ("QX-4410",))


@pytest.mark.parametrize("text", ["where is the wall safe", "is the wall safe in the hall", "is that the wall safe"])
def test_a_noun_that_could_be_a_predicate_stays_a_noun(text):
    nlp = build({"safe": {"display": "steel safe", "aliases": ["wall safe"]}, "wall": {"display": "wall"}})
    assert [mention.entities for mention in nlp(text)._.mentions] == [("safe",)]


@pytest.mark.parametrize("text", ["3x osprey inhaler", "3 x osprey inhaler", "osprey inhaler x3", "osprey inhaler x 3"])
def test_a_count_in_an_order_is_no_model_number(nlp, text):
    [mention] = nlp(text)._.mentions
    assert (mention.status, mention.entities, mention.quantity) == ("resolved", ("QX-4410",), 3)


@pytest.mark.parametrize("text", ["order the plover x3", "order the 20x magnifier"])
def test_it_is_a_model_where_the_world_has_such_a_model(nlp, text):
    assert not [mention for mention in nlp(text)._.mentions if mention.status == "resolved" or mention.quantity]


@pytest.mark.parametrize("typed", ["QX-4410", "qx 4410", "qx4410"])
def test_an_id_can_be_an_owner_however_it_is_typed(typed):
    parts = {f"cap_{owner[0]}": {"display": "cap", "part_of": owner} for owner in ("QX-4410", "ZR-2200")}
    nlp = build({"QX-4410": {"display": "inhaler"}, "ZR-2200": {"display": "flask"}, **parts})
    assert [mention.entities for mention in nlp(f"replace {typed}'s cap")._.mentions] == [("cap_Q",)]
