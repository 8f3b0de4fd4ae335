"""A name is found however it is said, and a near one is not."""

import json
import random

import pytest
import spacy
from conftest import outcome, say, with_world

from spacy_disambig import Dialogue, DisambigError, build


def product(title, kind, **attributes):
    return {"display": title, "type": kind, "attributes": {"brand": title.split()[0], **attributes}}


def person(name, **fields):
    return {"display": name, "type": "person", **fields}


CHANDLERY = {
    "PMP-0041": product("Torvane Bilge Pump BP-450 12V", "pump"),
    "PMP-0042": product("Torvane Bilge Pump BP-450X 24V", "pump"),
    "PMP-0043": product("Torvane Deck Wash Pump DW900", "pump"),
    "oil_1": product("Kelpline Teak Oil 1L", "oil"),
    "oil_5": product("Kelpline Teak Oil 5L", "oil"),
    "plotter": product("Navrix SeaView II Chartplotter 64GB", "chartplotter"),
    "plotter_3": product("Navrix SeaView III Chartplotter 128GB", "chartplotter"),
    "radio": product("Zephra Handheld Radio R7", "radio"),
    "radio_plus": product("Zephra Handheld Radio R7+", "radio"),
    "winch": product("Hallam WT 640 Sheet Winch", "winch"),
    "horn": product("Brasswick Harbour Fog Horn", "horn"),
    **{
        f"smock_{colour[0]}{size}": product(
            f"Ombray Offshore Smock - {colour} / {size}", "smock", color=colour, size=size
        )
        for colour in ("Red", "Yellow")
        for size in ("M", "L", "XL")
    },
    "hpa": {"display": "Harbour Pilots Association Ltd", "type": "organisation"},
    "tide": {"display": "Trust for Inshore Diving Education", "aliases": ["TIDE"], "type": "organisation"},
    "margaret": person("Margaret Oyelaran"),
    "philippa": person("Philippa Kostas"),
    "walter": person("Walter Brannock"),
    "grant": person("Grant Ashdown"),
    "wren": person("Wren"),
    "wren_2": person("Wren 🌱"),
    "berth": {"display": "Berth 305", "type": "place"},
    "port": {"display": "横浜港", "type": "place"},
    "shanty": {"display": "Ro$ewater", "type": "song"},
    "ballad": {"display": "Not Again", "type": "song"},
    "kraken": {"display": "Kraken", "type": "monster"},
    "knife": {"display": "rigging knife"},
}


@pytest.fixture(scope="module")
def chandlery():
    return build(CHANDLERY)


def linked(doc):
    return [found for found in outcome(doc) if found != "!"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("do you stock the dw 900", "PMP-0043"),
        ("my DW-900 impeller has seized", "PMP-0043"),
        ("the torvane bp450x please", "PMP-0042"),
        ("Torvane DW900 High Pressure Marine Washdown Kit", "PMP-0043"),
        ("my WT 640 handle has snapped", "winch"),
        ("is the Hallam any good?", "winch"),
        ("reorder pmp-0041", "PMP-0041"),
        ("I want the five litre Kelpline oil", "oil_5"),
        ("kelpline teak oil 1 l", "oil_1"),
        ("show me the seaview 3", "plotter_3"),
        ("show me the Navrix sea view two", "plotter"),
        ("the 128 gig Navrix", "plotter_3"),
        ("how much is the Zephra R7+", "radio_plus"),
        ("how much is the Zephra R7", "radio"),
        ("the brasswick harbor horn", "horn"),
        ("Ombray smock, yellow, size XL", "smock_YXL"),
        ("an extra large red Ombray smock", "smock_RXL"),
        ("is the Torvane any good", "?PMP-0041 PMP-0042 PMP-0043"),
        ("has the HPA replied?", "hpa"),
        ("write to TIDE", "tide"),
        ("call Peggy Oyelaran", "margaret"),
        ("call Filipa Kostas", "philippa"),
        ("call Filipa", "?philippa"),
        ("Mr. Brannock rang", "walter"),
        ("Grant promised me a refund", "grant"),
        ("thank Wren 🌱", "wren_2"),
        ("go to berth three oh five", "berth"),
        ("明日は横浜港に着きます", "port"),
        ("play not again", "ballad"),
    ],
)
def test_it_is_found(chandlery, text, expected):
    assert outcome(chandlery(text)) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "do you stock the DW901",
        "Torvane Bilge Pump BP-750 12V",
        "the 3 litre Kelpline oil",
        "show me the seaview four",
        "a green Ombray smock",
        "Mrs. Brannock rang",
        "call Peggy Lindgren",
        "ping @wren_77",
        "we missed the tide again",
        "pass me the bread knife",
        "明日は神戸港に着きます",
        "they came back with a bucket of kraken blood and poured it over the side",
        "we had fog in the harbour all week",
    ],
)
def test_a_near_name_is_not_linked(chandlery, text):
    assert linked(chandlery(text)) == []


def test_a_symbol_may_stand_for_a_letter(chandlery):
    assert outcome(say(chandlery, "play rosewater", scope=["shanty", "ballad"])) == ["shanty"]


def test_two_names_in_a_turn_stay_apart(chandlery):
    assert outcome(chandlery("torvane dw900 vs bp450x")) == ["PMP-0043", "PMP-0042"]


def test_the_scope_holds(chandlery):
    assert linked(say(chandlery, "the dw 900", scope=["horn"])) == []


def test_strict_takes_another_spelling_but_no_extra_word(chandlery):
    assert outcome(say(chandlery, "the five litre Kelpline oil", policy="strict")) == ["oil_5"]
    assert linked(say(chandlery, "Torvane DW900 High Pressure Kit", policy="strict")) == []


def test_an_amount_answers_a_question_and_the_name_is_remembered(chandlery):
    chat = Dialogue(chandlery)
    assert outcome(chat("I need the Kelpline oil")) == ["?oil_1 oil_5"]
    assert outcome(chat("five litres")) == ["oil_5"]
    assert outcome(chat("is it in stock?")) == ["oil_5"]


def test_the_scan_follows_changes_and_survives_saving(tmp_path):
    nlp = build(CHANDLERY)
    assert outcome(nlp("the dw 900")) == ["PMP-0043"]
    Dialogue(nlp).kb.rename("PMP-0043", "Torvane Deck Wash Pump DW950")
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        assert (linked(pipeline("the dw 900")), outcome(pipeline("the dw 950"))) == ([], ["PMP-0043"])


FRAMES = (
    *("I want the {}", "the {} arrived broken", "I'd like to return the {}", "is the {} any good?", "where is my {}"),
    *("we have had the {} for a year and it leaks", "can you tell me whether the {} comes with a case", "{}"),
)
NOUNS = ("kettle", "blender", "lamp", "drill", "heater", "saw", "mixer", "speaker", "scale", "press", "iron", "fan")
EXTRAS = ("Compact", "Cordless", "Deluxe", "Classic", "Portable", "Professional")


@pytest.mark.parametrize("seed", range(4))
def test_a_phrase_means_the_same_in_any_sentence(seed, spares):
    rng = random.Random(seed)
    brands = ["".join(rng.choice("bdkmrtvz") + rng.choice("aeiou") for _ in range(3)).title() + "x" for _ in range(6)]
    pairs = rng.sample([(brand, noun) for brand in brands for noun in NOUNS], 30)
    titles = [
        f"{brand} {rng.choice(EXTRAS)} {noun.title()} - {brand[:2].upper()}{n + 300}"
        for n, (brand, noun) in enumerate(pairs)
    ]
    nlp = with_world(spares[0], {f"p{n}": {"display": title} for n, title in enumerate(titles)})
    for n, (brand, noun) in list(enumerate(pairs))[:8]:
        for phrase in (f"{brand} {noun}", titles[n].split()[-1].lower()):
            lost = [frame for frame in FRAMES if outcome(nlp(frame.format(phrase)))[:1] != [f"p{n}"]]
            assert lost == [], phrase


def test_search_ranks_whatever_has_a_word(chandlery):
    kb = Dialogue(chandlery).kb
    found = kb.search("torvane bilge 24 volt", k=2)
    assert [candidate.id for candidate in found] == ["PMP-0042", "PMP-0041"]
    assert 1 >= found[0].probability > found[1].probability and any("24 volt" in why for why in found[0].reasons)
    assert [candidate.id for candidate in kb.search("harbour", type="horn")] == ["horn"]
    assert kb.search("zzz") == kb.search("") == []


def test_search_answers_for_a_word_that_thousands_have():
    kb = Dialogue(build({f"s{n}": {"display": "shackle"} for n in range(3100)})).kb
    assert len(kb.search("shackle", k=3)) == 3


@pytest.mark.parametrize(
    ("arguments", "message"), [({"text": 3}, "expected text"), ({"k": 0}, "k: expected"), ({"type": "oils"}, '"oils"')]
)
def test_search_refuses_bad_arguments(chandlery, arguments, message):
    with pytest.raises(DisambigError, match=message):
        Dialogue(chandlery).kb.search(**{"text": "oil"} | arguments)


def test_the_search_command(cli, tmp_path):
    (tmp_path / "shop.json").write_text(json.dumps(CHANDLERY))
    code, printed = cli("search", "shop.json", "teak", "oil", "5l", "-k", "1")
    assert not code and printed.split(None, 1)[1] == "oil_5  Kelpline Teak Oil 5L\n"
    assert json.loads(cli("search", "shop.json", "r7+", "-k", "1", "--json")[1])["id"] == "radio_plus"
