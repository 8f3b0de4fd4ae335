"""Questions and prompt labels about states and about what is carried, and that each label leads back."""

import json
from functools import cache

import pytest
from conftest import ROOT, outcome, say

from spacy_disambig import Dialogue, Names, build

VERBS = {"station": "check", "nave": "mira"}
QUESTIONS = [
    ("station", "airlock", "Do you mean the open airlock or the closed one?"),
    ("station", "locker", "Do you mean the locked locker or the unlocked one?"),
    ("station", "flare", "Do you mean the lit flare or the unlit one?"),
    ("station", "lamp", "Do you mean the lamp that is on or the one that is off?"),
    ("station", "mutant", "Do you mean the living mutant or the dead one?"),
    ("station", "cell", "Do you mean the charged cell or the uncharged one?"),
    ("station", "probe", "Do you mean the calibrated probe or the one that is not calibrated?"),
    ("station", "drone", "Do you mean the broken drone or the unbroken one?"),
    ("station", "guard", "Do you mean the sleeping guard or the one that is awake?"),
    ("station", "helmet", "Do you mean the helmet that is worn or the one that is not worn?"),
    ("station", "medkit", "Do you mean the medkit you are carrying or the medkit in the dock?"),
    ("station", "keycard", "Do you mean Mott's keycard, the keycard in the lab or the mutant's keycard?"),
    ("station", "ration", "Do you mean the ration priced at 3 or the ration priced at 8?"),
    ("station", "light", "Do you mean the light in the dock, the light in the lab or the light in the living room?"),
    ("nave", "puerta", "¿Te refieres a la puerta abierta o a la cerrada?"),
    ("nave", "caja", "¿Te refieres a la caja cerrada con llave o a la desbloqueada?"),
    ("nave", "luz", "¿Te refieres a la luz encendida o a la apagada?"),
    ("nave", "mutante", "¿Te refieres al mutante vivo o al muerto?"),
    ("nave", "botella", "¿Te refieres a la botella llena o a la vacía?"),
    ("nave", "sonda", "¿Te refieres a la sonda calibrada o a la no calibrada?"),
    ("nave", "botas", "¿Te refieres a las botas secas o a las botas mojadas?"),
    ("nave", "poción", "¿Te refieres a la poción que llevas o a la poción del puente?"),
    ("nave", "tarjeta", "¿Te refieres a la tarjeta de Mott o a la tarjeta de la bodega?"),
]


@cache
def pipeline(world):
    data = json.loads((ROOT / f"tests/worlds/{world}.json").read_text(encoding="utf-8"))
    return build(data, lang="es" if world == "nave" else "en")


def labels(entities, speaker=None, text="inspect the flask"):
    return [option.label for option in Dialogue(build(entities))(text, speaker)._.pending_question.options]


@pytest.mark.parametrize(("world", "noun", "question"), QUESTIONS)
def test_each_label_picks_its_option_and_the_request_then_names_it(world, noun, question):
    nlp, text = pipeline(world), f"{VERBS[world]} {noun}"
    asked = Dialogue(nlp)(text, "vega")._.pending_question
    assert asked.text == question
    for option in asked.options:
        chat = Dialogue(nlp)
        chat(text, "vega")
        doc = chat(option.label, "vega")
        assert outcome(doc) == list(option.entities)
        assert outcome(Dialogue(nlp)(doc._.completed_request.filled, "vega")) == list(option.entities)


@pytest.mark.parametrize(("world", "noun", "_"), QUESTIONS)
def test_a_label_for_a_prompt_leads_back(world, noun, _):
    nlp, verb = pipeline(world), VERBS[world]
    ids = list(say(nlp, f"{verb} {noun}")._.mentions[0].entities)
    for entity, label in zip(ids, Names(nlp).to_names(ids), strict=True):
        assert outcome(say(nlp, f"{verb} {label}")) == [entity]


def test_labels_for_prompts():
    written = Names(pipeline("station")).to_names(["flare_unlit", "lamp_off", "mutant_alive", "medkit_held"])
    assert written == ["unlit flare", "lamp that is off", "living mutant", "Vega's medkit"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"lid": "yes"}, {"lid": "no"}, ["the flask with lid", "the flask without lid"]),
        ({"is_relic": True}, {"is_relic": False}, ["the relic flask", "the non-relic one"]),
        ({"unblessed": True}, {"unblessed": False}, ["the unblessed flask", "the blessed one"]),
        ({"state": "ajar"}, {"state": "shut"}, ["the open flask", "the shut flask"]),
        ({"quantity": 12}, {"quantity": 3}, ["the flask (1)", "the flask (2)"]),
        ({"price": "$4"}, {"price": "$9"}, ["the flask priced at $4", "the flask priced at $9"]),
        ({"price": 4, "damage": 1}, {"price": 9, "damage": 2}, ["the flask (damage 1)", "the flask (damage 2)"]),
    ],
)
def test_no_value_is_taken_for_a_name(first, second, expected):
    assert (
        labels({"e1": {"display": "flask", "attributes": first}, "e2": {"display": "flask", "attributes": second}})
        == expected
    )


def test_what_is_carried_is_told_from_what_is_owned():
    world = {
        "mott": {"display": "Mott", "type": "person"},
        "e1": {"display": "flask", "location": "mott"},
        "e2": {"display": "flask", "location": "cellar", "part_of": "mott"},
    }
    assert labels(world) == ["the flask that Mott is carrying", "the flask in the cellar"]
    assert labels(world, "mott") == ["the flask you are carrying", "the flask in the cellar"]


def test_many_are_asked_about_by_their_state():
    world = {f"e{i}": {"display": "flask", "attributes": {"full": i % 2 == 0, "serial": i}} for i in range(12)}
    assert labels(world) == ["the full one", "the empty one"]
