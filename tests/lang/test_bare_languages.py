"""spaCy's languages with no file."""

import json
import pickle
import re

import pytest
import spacy
from conftest import ROOT, TOWN, outcome, read_jsonl, run_python, say

from spacy_disambig import Dialogue, DisambigError, build
from spacy_disambig.lang.bare import warn_once

pytestmark = pytest.mark.filterwarnings("ignore:There is no grammar")


def two_rooms(first, second, noun):
    return {
        "room_1": {"display": first, "type": "place"},
        "room_2": {"display": second, "type": "place"},
        "thing_1": {"display": noun, "location": "room_1"},
        "thing_2": {"display": noun, "location": "room_2"},
    }


WORKSHOP = two_rooms("Werkstatt", "Lager", "Radio") | {
    "yard": {"display": "Innenhof", "type": "place"},
    "printer": {"display": "Gutenberg", "ambiguous_aliases": ["Drucker"], "location": "room_1"},
    "plotter": {"display": "Senefelder", "ambiguous_aliases": ["Drucker"], "location": "room_2"},
    "red": {"display": "Hebel", "adjectives": ["rot"]},
    "green": {"display": "Hebel", "adjectives": ["grün"]},
    "saw": {"display": "alte Säge"},
    "pump_1": {"display": "Pumpe 1"},
    "pump_2": {"display": "Pumpe 2"},
    "heater": {"display": "Heizung Lager"},
    "paul": {"display": "Paul Brandt", "type": "person"},
}


@pytest.fixture(scope="module")
def german():
    return build(WORKSHOP, lang="de")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kannst du Gutenberg neu starten?", ["printer"]),
        ("der Zustand des Innenhofs", ["yard"]),
        ("die Innenhofmauer", []),
        ("ich drucke morgen", []),
        ("hol mir eine Kopie der alten Säge", ["saw"]),
        ("der alte Mann", ["?saw"]),
        ("zieh den roten Hebel", ["red"]),
        ("zieh den Hebel (grün)", ["green"]),
        ("zieh den Hebel", ["?green red"]),
        ("der Himmel ist rot", []),
        ("starte Pumpe 2", ["pump_2"]),
        ("starte Pumpe 3", ["!"]),
        ("ruf Paul an", ["paul"]),
        ("ruf Paula an", ["?paul"]),
        ("der Drucker Gutenberg klemmt", ["printer"]),
        ("die Heizung im Lager", ["heater", "room_2"]),
        ("im Lager bitte das Radio leiser", ["room_2", "thing_2"]),
        ("Radio im Lager und Drucker in der Werkstatt", ["thing_2", "room_2", "printer", "room_1"]),
        ("die Radios in Lager und Werkstatt", ["?thing_1 thing_2", "room_2", "room_1"]),
        ("das Radio im Innenhof", ["?thing_1 thing_2", "yard"]),
        ("bring Gutenberg ins Lager", ["printer", "room_2"]),
        ("Radio aus. Ich bin im Lager", ["?thing_1 thing_2", "room_2"]),
        ("pump_1", ["pump_1"]),
        ("", []),
    ],
)
def test_names_and_places(german, text, expected):
    assert outcome(german(text)) == expected


def test_the_location_narrows_unless_a_place_is_named(german):
    assert outcome(say(german, "Radio aus", location="room_1")) == ["thing_1"]
    assert outcome(say(german, "Radio im Lager aus", location="room_1"))[0] == "thing_2"
    assert outcome(say(german, "Radio im Innenhof aus", location="room_1"))[0].startswith("?")


@pytest.mark.parametrize(
    ("reply", "expected"),
    [("2", "green"), ("rot", "red"), ("den grünen", "green"), ("nicht den grünen", None), ("warte 2 Minuten", None)],
)
def test_replies(german, reply, expected):
    chat = Dialogue(german)
    question = chat("zieh den Hebel")._.pending_question
    assert [(option.label, *option.entities) for option in question.options] == [
        ("Hebel (rot)", "red"),
        ("Hebel (grün)", "green"),
    ]
    assert question.text == "Hebel (rot) / Hebel (grün)?"
    doc = chat(reply)
    assert (outcome(doc)[0] if doc._.completed_request else None) == expected


@pytest.mark.parametrize(
    ("code", "words", "text"),
    [
        ("fr", ("cave", "atelier", "lampe"), "allume la lampe de l’atelier"),
        ("pt-BR", ("sala", "cozinha", "rádio"), "liga o radio da cozinha"),
        ("ru", ("спальня", "кухня", "лампа"), "включи лампу на кухне"),
        ("hi", ("कमरा", "रसोई", "पंखा"), "रसोई का पंखा चलाओ"),
        ("ko", ("침실", "거실", "전등"), "거실의 전등을 켜"),
    ],
)
def test_other_languages(code, words, text):
    assert sorted(outcome(build(two_rooms(*words), lang=code)(text))) == ["room_2", "thing_2"]


def test_a_vowel_sign_tells_words_apart():
    nlp = build({"nail": {"display": "कील"}}, lang="hi")
    assert outcome(nlp("कील लाओ")) == ["nail"] and outcome(nlp("किला देखो")) == []


def test_it_warns_once():
    warn_once.cache_clear()
    with pytest.warns(UserWarning, match='no grammar for "de"') as caught:
        build(WORKSHOP, spacy.blank("de"))
        build(WORKSHOP, lang="de")("Radio")
    assert len(caught) == 1


@pytest.mark.parametrize("code", ["qq", "xx", "en-US", "german"])
def test_other_codes_are_refused(code):
    with pytest.raises(DisambigError, match=f'"{code}" is not supported'):
        build(WORKSHOP, lang=code)


def test_a_config_needs_no_lang_and_copies_work(german):
    nlp = spacy.blank("de")
    [nlp.add_pipe(f"disambig_{name}") for name in ("phrases", "matcher", "ranker")][1].initialize(world=WORKSHOP)
    empty = spacy.util.load_model_from_config(german.config)
    for copy in (nlp, pickle.loads(pickle.dumps(german)), empty.from_bytes(german.to_bytes())):
        assert outcome(copy("zieh den roten Hebel")) == ["red"]


def test_a_callers_span_is_linked(german):
    doc = german.make_doc("wo ist der Chef")
    doc.ents = [doc.char_span(11, 15, "PER", kb_id="paul")]
    assert outcome(german(doc)) == ["paul"]


def test_commands_saved_pipelines_and_workers(cli, tmp_path):
    (tmp_path / "w.json").write_text(json.dumps(WORKSHOP))
    (tmp_path / "log").write_text(json.dumps({"text": "zieh den roten Hebel"}) + "\n")
    assert cli("build", "w.json", "--lang", "de", "-o", "saved")[0] == 0
    assert cli("check", TOWN, "--lang", "de")[0] == 0
    for world, warnings in (("w.json", 1), ("saved", 0)):
        command = ("annotate", world, "log", "-o", "out.jsonl", "--workers", 2, "--lang", "de")
        assert run_python("-m", "spacy_disambig", *command, cwd=tmp_path).stderr.count("no grammar") == warnings
        assert read_jsonl(tmp_path / "out.jsonl")[0]["mentions"][0]["entities"] == ["red"]


def test_a_catalog_asks_in_no_language(cli, tmp_path):
    folder = ROOT / "corpus/catalog"
    assert cli("annotate", folder / "world.json", folder / "log.jsonl", "-o", "out.jsonl", "--lang", "de")[0] == 0
    asked = [mention.get("question") for turn in read_jsonl(tmp_path / "out.jsonl") for mention in turn["mentions"]]
    assert any(asked) and not re.search("Ambiguous|mean|Type a", " ".join(filter(None, asked)))
