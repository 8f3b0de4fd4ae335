"""Questions as data, completed requests, corrections and saved state."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import TOWN_LOG, outcome, read_jsonl, with_world
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_disambig import Dialogue, DisambigError, Option, Replaced, build


def talk(nlp, *texts, **context):
    chat = Dialogue(nlp, **context)
    return [chat(text) for text in texts][-1]


def test_a_question_is_words_and_data(town):
    doc = town("Where is the blacksmith?")
    question = doc._.pending_question
    assert question.text == "Do you mean Gregor in the Forge Quarter or Elena in the West Market?"
    assert question.options == (
        Option("Gregor in the Forge Quarter", ("gregor",)),
        Option("Elena in the West Market", ("elena",)),
    )
    assert (question.about, question.options[0].id) == ("the blacksmith", "gregor")
    assert (doc._.mentions[0].question, doc._.mentions[0].options) == (question.text, question.options)


@pytest.mark.parametrize(
    ("first", "second", "question"),
    [
        ({"display": "oil lamp"}, {"display": "gas lamp"}, "the oil lamp or the gas lamp"),
        ({"adjectives": ["old", "red"]}, {"adjectives": ["old", "color:blue"]}, "the red lamp or the blue lamp"),
        ({"part_of": "ann"}, {"part_of": "bo"}, "Ann's lamp or Bo's lamp"),
        ({"location": "hall"}, {"location": "back_yard"}, "the lamp in the hall or the lamp in the back yard"),
        ({"attributes": {"shade": True}}, {}, "the lamp with shade or the lamp without shade"),
        ({"type": "light"}, {"type": "ornament"}, "the lamp (light) or the lamp (ornament)"),
        ({"description": "A dented lamp."}, {"description": "A shiny lamp."}, "the lamp (dented) or the lamp (shiny)"),
    ],
)
def test_questions_are_worded_by_what_differs(first, second, question):
    people = {name.lower(): {"display": name, "type": "person"} for name in ("Ann", "Bo")}
    nlp = build({"l1": {"display": "lamp"} | first, "l2": {"display": "lamp"} | second} | people)
    assert nlp("take the lamp")._.pending_question.text == f"Do you mean {question}?"


def test_identical_things_are_one_option():
    nlp = build({"a1": {"display": "red ball"}, "a2": {"display": "red ball"}, "b1": {"display": "blue ball"}})
    assert [option.entities for option in nlp("take ball")._.pending_question.options] == [("a1", "a2"), ("b1",)]
    (mention,) = talk(nlp, "take ball", "red")._.mentions
    assert (mention.entities, mention.basis) == (("a1",), "any")


def test_a_crowd_is_asked_about_by_what_splits_it_best():
    colours, rooms = ("red", "green", "blue", "white"), ("hall", "cellar")
    world = {f"{c}_{r}": {"display": "box", "adjectives": [c], "location": r} for c in colours for r in rooms}
    chat = Dialogue(build(world))
    assert (
        chat("open the box")._.pending_question.text
        == "Do you mean the red one, the green one, the blue one or the white one?"
    )
    assert chat("the second")._.pending_question.text == "Do you mean the box in the hall or the box in the cellar?"
    assert outcome(chat("cellar")) == ["green_cellar"]


def test_a_crowd_that_nothing_splits_can_still_be_answered():
    names = ["Ada", "Bea", "Cyd", "Dov", "Eli", "Fay", "Gus", "Hob"]
    chat = Dialogue(build({name.lower(): {"display": name, "ambiguous_aliases": ["sailor"]} for name in names}))
    assert "There are 8" in chat("call the sailor")._.pending_question.text
    assert outcome(chat("Hob")) == ["hob"]


def test_a_plural_is_asked_about_by_place():
    rooms = {"r1": {"display": "east bedroom", "type": "room"}, "r2": {"display": "west bedroom", "type": "room"}}
    lamps = {
        f"{kind}_{room}": {"display": f"{kind} lamp", "location": room} for kind in ("desk", "bed") for room in rooms
    }
    chat = Dialogue(build(rooms | lamps))
    assert len(chat("dim the lamps in the bedroom")._.pending_question.options) == 2
    assert outcome(chat("west")) == ["bed_r2 desk_r2"]


things = st.fixed_dictionaries(
    {
        "display": st.sampled_from(
            ["cup", "Cup", "cups", "big cup", "the cup", "2", "Both", "take that", "Never Mind", "Zoë", "?"]
        )
    },
    optional={
        "adjectives": st.lists(st.sampled_from(["red", "big", "first", "color:red", "not"]), max_size=2),
        "location": st.sampled_from(["hall_1", "hall_2", "yard", "ann_1"]),
        "part_of": st.sampled_from(["ann_1", "ann_2"]),
        "type": st.sampled_from(["prize", "vessel"]),
        "attributes": st.dictionaries(
            st.sampled_from(["lid", "price", "on", "state"]), st.sampled_from([True, False, 1, "low", "shut", "no"])
        ),
        "description": st.sampled_from(["Chipped.", "Chipped and old.", "Old."]),
        "related": st.just(["yard"]),
    },
)


@given(st.lists(things, min_size=2, max_size=9))
def test_each_label_is_different_and_picks_its_option(spares, entities):
    world = {f"thing_{i}": entity | {"ambiguous_aliases": ["gadget"]} for i, entity in enumerate(entities)}
    world |= {key: {"display": "hall"} for key in ("hall_1", "hall_2")}
    world |= {key: {"display": "Ann", "type": "person"} for key in ("ann_1", "ann_2")}
    chat = Dialogue(with_world(spares[0], world))
    doc = chat("take the gadget")
    question, state = doc._.pending_question, chat.to_dict()
    if question is None:
        assert doc._.mentions[0].basis == "any"
        return
    assert len({option.label.lower() for option in question.options}) == len(question.options) > 1
    for option in question.options:
        (mention,) = Dialogue.from_dict(chat.nlp, state)(option.label)._.mentions
        assert mention.entities and set(mention.entities) <= set(option.entities)
        assert mention.status == "resolved" or set(mention.entities) == set(option.entities)


def test_several_ambiguities_are_asked_in_order_and_the_request_comes_back(town):
    chat = Dialogue(town)
    docs = [chat(text) for text in ("give the key and the rope to the smith", "rusty", "the woman")]
    assert [doc._.pending_question and doc._.pending_question.about for doc in docs] == ["the key", "the smith", None]
    assert [doc._.completed_request is None for doc in docs] == [True, True, False]
    request = docs[-1]._.completed_request
    assert request.filled == "give the iron key and the coil of rope to Elena"
    assert [(request.text[m.start : m.end], m.entities, m.basis) for m in request.mentions] == [
        ("the key", ("iron_key",), "answer"),
        ("the rope", ("rope",), "words"),
        ("the smith", ("elena",), "answer"),
    ]
    restored = Doc(town.vocab).from_bytes(docs[-1].to_bytes())
    assert restored._.completed_request == request


@pytest.mark.parametrize(
    ("turns", "filled"),
    [
        (["take the key and put it in the box", "brass"], "take the brass key and put the brass key in the strongbox"),
        (["ask the smith for his hammer", "Gregor"], "ask Gregor for the heavy hammer"),
        (["give the key to the smith", "give the brass key to Elena"], "give the brass key to Elena"),
        (["pull lever", "pull the second one"], "pull the green lever"),
        (["ring the bell", "both"], "ring the chapel bell and the fog bell"),
        (["give the rope to Osric", "no, I meant the flour"], "give the sack of flour to Osric"),
        (["give the rope to Osric", "sorry, I meant Wren"], "give the coil of rope to Wren"),
        (["pull the blue lever", "oops, the red lever"], "pull the red lever"),
        (["pull lever", "the red one and take the rope"], "pull the red lever"),
        (["pull lever", "I meant the rope"], "pull the coil of rope"),
    ],
)
def test_the_filled_request(town, turns, filled):
    assert talk(town, *turns)._.completed_request.filled == filled


@pytest.mark.parametrize(
    "turns",
    [
        ["pull lever", "kick the red lever"],
        ["put the key in the box", "put the iron key in the fountain"],
        ["find the smith", "Elena is away, I fear."],
        ["Where is the smith?", "Is Elena tall?"],
        ["take the rope", "no, take the lantern"],
        ["take the rope", "I mean, Elena is late."],
        ["find the smith in the market", "And Gregor?"],
    ],
)
def test_a_new_request_completes_and_corrects_nothing(town, turns):
    doc = talk(town, *turns)
    assert doc._.mentions and doc._.completed_request is None and doc._.pending_question is None
    assert all(mention.replaces is None for mention in doc._.mentions)


def test_every_member_of_the_speakers_own_set_is_filled_in():
    keys = {f"{colour}_1": {"display": f"{colour} key", "part_of": "ann"} for colour in ("red", "blue")}
    chat = Dialogue(
        build({"ann": {"type": "person"}, "b1": {"display": "oak box"}, "b2": {"display": "tin box"}} | keys)
    )
    chat("put my keys in the box", "ann")
    assert chat("oak", "ann")._.completed_request.filled == "put the red key and the blue key in the oak box"


def test_the_callers_own_question_completes_its_request(town):
    pending = {"options": ["elena", "gregor"], "original_query": "give the rope to the smith"}
    assert Dialogue(town)("1", pending=pending)._.completed_request.filled == "give the coil of rope to Elena"


def test_a_correction_says_what_it_replaces(town):
    (mention,) = talk(town, "hello", "show the rope to the smith", "no, the other one", location="foundry")._.mentions
    assert (mention.entities, mention.replaces) == (("elena",), Replaced(1, 17, 26, "the smith", ("gregor",)))


def test_an_answer_is_remembered(town):
    assert talk(town, "find the smith", "Elena", "pay the smith")._.mentions[0].basis == "memory"


def play(nlp, turns, between=lambda chat: chat):
    chat, results = Dialogue(nlp), []
    for turn in turns:
        chat = between(chat)
        doc = chat(turn["text"], turn["speaker"], **turn.get("context", {}))
        results.append((doc._.mentions, doc._.pending_question, doc._.completed_request))
    return results


def through_json(chat):
    return Dialogue.from_dict(chat.nlp, json.loads(json.dumps(chat.to_dict())))


@given(st.lists(st.sampled_from(read_jsonl(TOWN_LOG)), max_size=8))
def test_saving_between_turns_changes_nothing(town, turns):
    assert play(town, turns, through_json) == play(town, turns)


def test_dialogues_in_threads_never_touch(town):
    log = read_jsonl(TOWN_LOG)
    scripts = [log[start:] + log[:start] for start in range(0, 24, 3)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda turns: play(town, turns), scripts)) == [play(town, turns) for turns in scripts]


def test_history_is_bounded(town):
    chat, sizes = Dialogue(town), []
    for turn in range(400):
        chat("give the rope to Gregor", speaker=f"speaker {turn}")
        sizes.append(
            len(chat.to_dict()["history"]["traces"]) + len(chat.to_dict()["exchanges"]) if turn % 199 == 1 else 0
        )
    assert 0 < sizes[200] == sizes[399]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda state: state | {"version": 3}, "has version 3"),
        (lambda state: json.dumps(state), "expected an object"),
        (lambda state: {}, "version: missing"),
        (lambda state: {"version": 1}, "context: field required"),
        (lambda state: state | {"history": {"time": "noon"}}, "history.time"),
        (lambda state: state | {"context": {"scope": {}}}, "context.scope"),
        (lambda state: state | {"exchanges": {"": state["exchanges"][""] | {"latest": 9}}}, "no such slot"),
    ],
)
def test_a_state_that_cannot_be_used(town, damage, message):
    chat = Dialogue(town)
    chat("find the smith")
    with pytest.raises(DisambigError, match=message):
        Dialogue.from_dict(town, damage(chat.to_dict()))


def test_a_refused_turn_leaves_the_dialogue_as_it_was(town):
    chat = Dialogue(town)
    chat("find the smith")
    for context, message in (({"locaton": "mill"}, '"location"'), ({"scope": ["mil"]}, '"mill"')):
        with pytest.raises(DisambigError, match=f"Did you mean {message}"):
            chat("take the rope", **context)
    assert outcome(chat("2")) == ["elena"]


@pytest.mark.parametrize("text", ["Thanks, rusty one.", "The person left early.", "Who are the old people?"])
def test_in_talk_of_other_things_a_phrase_with_no_real_noun_links_nothing(town, text):
    chat = Dialogue(town)
    for _ in range(15):
        chat("The weather ruined the picnic and the concert.")
    assert outcome(chat("I met Gregor.")) == ["gregor"]
    assert outcome(chat(text)) == []


MUGS = {"mug_1": {"display": "red mug"}, "mug_2": {"display": "blue mug"}}


@pytest.mark.parametrize(
    ("reply", "filled"),
    [
        ("don't take the red mug", None),
        ("do not take the red mug", None),
        ("I can't take the red mug", None),
        ("it can't be the red one", None),
        ("the red one isn't it", None),
        ("the red mug is not the one I want", None),
        ("the red one? No.", None),
        ("the red one is broken", None),
        ("not sure about the red one", None),
        ("I don't think it's the red one", "take the blue mug"),
        ("no, take the red mug", "take the red mug"),
        ("could you take the red mug", "take the red mug"),
    ],
)
def test_a_refusal_never_completes_the_request(reply, filled):
    chat = Dialogue(build(MUGS))
    chat("take the mug")
    request = chat(reply)._.completed_request
    assert (request and request.filled) == filled


def test_a_filled_request_keeps_the_number_that_the_question_gave():
    chat = Dialogue(build({"p_1": {"display": "🔥 potion"}, "p_2": {"display": "💧 potion"}}))
    second = chat("drink the potion")._.pending_question.options[1].label
    assert chat("the second")._.completed_request.filled == f"drink {second}"


def test_a_crowd_is_not_split_by_capitals():
    colours = ["Red", "red", "blue", "Blue"]
    world = {
        f"box_{i}": {"display": "box", "location": f"shelf {i}", "attributes": {"paint": colours[i % 4]}}
        for i in range(12)
    }
    options = Dialogue(build(world))("open the box")._.pending_question.options
    assert [len(option.entities) for option in options] == [6, 6]


@pytest.mark.parametrize(("between", "linked"), [([], ["mug_1"]), (["Lovely weather today."], [])])
def test_in_loose_talk_a_yes_confirms_only_what_was_just_asked(between, linked):
    people = {name: {"display": name.title(), "type": "person"} for name in ("ida", "otto", "vera")}
    chat = Dialogue(build(MUGS | people), policy="strict")
    for speaker in people:
        chat("Hello.", speaker)
    assert len(chat("take the chipped red mug", "ida")._.pending_question.options) == 1
    for text in between:
        chat(text, "otto")
    assert outcome(chat("yeah", "ida")) == linked
