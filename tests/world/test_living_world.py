import pytest
import spacy
from conftest import TOWN, outcome, say, with_world
from hypothesis import given
from hypothesis import strategies as st

from spacy_disambig import Dialogue, WorldError, build


@pytest.fixture
def chat():
    return Dialogue(build(TOWN))


def test_add_change_and_move(chat):
    chat.kb.add("torch_1", display="pitch torch", location="mill")
    assert outcome(chat("take the torch in the mill")) == ["torch_1"]
    chat.kb.update("torch_1", adjectives=["red"], aliases=["brand"])
    assert outcome(chat("take the red brand")) == ["torch_1"] and outcome(chat("take the blue brand")) == ["!"]
    chat.kb.move("torch_1", "chapel")
    assert outcome(chat("take the torch in the mill")) == ["!"]
    assert outcome(chat("take the torch", scope=["chapel"])) == ["torch_1"]
    chat.kb.move("torch_1", "mill")
    assert outcome(chat("take the torch")) == ["!"]


def test_rename(chat):
    chat.kb.rename("heron_inn", "The Drowned Rat")
    assert outcome(chat("find the drowned rat")) == ["heron_inn"]
    assert outcome(chat("find the Heron and Hound")) == []
    assert "The Drowned Rat" in say(chat.nlp, "find the inn")._.pending_question.text


def test_what_a_removed_entity_held_stays_in_its_place(chat, tmp_path):
    for entity in ("strongbox", "gregor", "guests", "wedding"):
        chat.kb.remove(entity)
    assert chat.kb.get("brass_key")["location"] == "armoury"
    assert chat.kb.get("gregor_hammer") == {
        "display": "hammer",
        "type": "object",
        "adjectives": ["heavy"],
        "location": "forge_quarter",
    }
    assert chat.ask("Where is the smith?", {"gregor_where": 1, "elena_where": 1}).entities == ("elena",)
    chat.nlp.to_disk(tmp_path)
    assert outcome(spacy.load(tmp_path)("ask the smith about the guests")) == ["elena", "wedding_guests"]


def test_a_new_fact(chat):
    chat.kb.add_fact("osric_away", "osric", "Osric has gone fishing.", object="harbour")
    assert chat.ask("Where is Osric?", {"osric_away": 0.5}).facts[0].text == "Osric has gone fishing."


def test_history_that_names_a_removed_entity(chat):
    chat("take the flour")
    chat("take the rope", scope=["rope", "flour"])
    chat.kb.remove("rope")
    assert outcome(chat("drop it")) == [] and outcome(chat("take all", scope=["rope", "flour"])) == ["flour"]


def test_options_keep_their_numbers_when_one_is_removed(chat):
    chat("pull lever")
    chat.kb.remove("red_lever")
    assert outcome(chat("2")) == ["green_lever"]


def test_choosing_a_removed_option_does_not_pick_the_other(chat):
    chat("give the rope to the smith")
    chat.kb.remove("gregor")
    chat.kb.remove("rope")
    doc = chat("the first")
    assert outcome(doc) == ["!"] and doc._.pending_question.text == "Do you mean Elena?"
    request = chat("yes")._.completed_request
    assert [(mention.status, mention.entities) for mention in request.mentions] == [
        ("unknown", ()),
        ("resolved", ("elena",)),
    ]


def test_all_the_options_are_removed(chat):
    chat("find the smith")
    chat.kb.remove("gregor")
    chat.kb.remove("elena")
    doc = chat("the first")
    assert outcome(doc) == ["!"] and doc._.pending_question is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda kb: kb.add("rope"), "already"),
        (lambda kb: kb.add("oar", part_of="fery"), 'Did you mean "ferry"'),
        (lambda kb: kb.update("rope", aliasses=["line"]), 'Did you mean "aliases"'),
        (lambda kb: kb.update("rope", colour=object()), "only what JSON can hold"),
        (lambda kb: kb.move("castle", "brass_key"), "cycle"),
        (lambda kb: kb.remove("roap"), 'no entity "roap"'),
        (lambda kb: kb.add_fact("ferry_times", "ferry", "Never."), "already"),
        (lambda kb: kb.add_fact("f", "nobody", "Hm."), 'no entity "nobody"'),
    ],
)
def test_a_refused_change_changes_nothing(town, change, message):
    kb = Dialogue(town).kb
    before = kb.to_bytes()
    with pytest.raises(WorldError, match=message):
        change(kb)
    assert kb.to_bytes() == before


ids = st.sampled_from(["hall", "box", "k1", "k2"])
fields = st.fixed_dictionaries(
    {"display": st.sampled_from(["key", "red key", "box", "hall", "Key, Lord of Boxes"])},
    optional={
        "location": ids,
        "part_of": ids,
        "related": st.lists(ids, max_size=2),
        "adjectives": st.just(["color:red"]),
    },
)


@pytest.mark.filterwarnings("ignore:.*its own location")
@given(st.lists(st.tuples(ids, st.none() | fields), max_size=8))
def test_a_changed_world_behaves_like_one_built_so(spares, changes):
    nlp = with_world(spares[0], {})
    kb = Dialogue(nlp).kb
    for entity, given_fields in changes:
        try:
            if given_fields is None:
                kb.remove(entity)
            else:
                (kb.update if entity in kb else kb.add)(entity, **given_fields)
        except WorldError:
            continue
    fresh = with_world(spares[1], {entity: kb.get(entity) for entity in kb.get_entity_strings()})
    for text in ("take key", "take the red keys in the box", "take the blue key", "the box in the hall", "k1", "lord"):
        assert say(nlp, text, location="hall")._.mentions == say(fresh, text, location="hall")._.mentions
