"""One world in several languages."""

import copy
import json
import re

import pytest
import spacy
import yaml
from conftest import ROOT, TOWN, outcome, say

from spacy_disambig import Dialogue, WorldError, build
from spacy_disambig.world import store

NL = ROOT / "corpus/dutch/nl.toml"
WORLD = {
    "entities": {
        "hall": {"display": "hall", "type": "place"},
        "pie": {"display": "pie", "aliases": ["tart"], "location": "hall"},
        "b1": {"display": "button", "adjectives": ["color:red", "rusty"]},
        "b2": {"display": "button", "attributes": {"color": "yellow", "price": 3}},
        "gregor": {"display": "Gregor", "type": "person", "aliases": ["smith"], "description": "He shoes horses."},
        "coin": {"display": "mark", "subtype": "currency"},
        "stamp": {"display": "mark"},
        "rope": {"display": "rope"},
    },
    "cues": {"currency": ["pay"]},
    "facts": [{"id": "f1", "subject": "gregor", "text": "Gregor is away."}],
}
DUTCH = {
    "entities": {
        "hall": "zaal",
        "pie": {"display": "taart", "aliases": ["gebak"]},
        "b1": {"display": "knop", "adjectives": ["roestige"]},
        "b2": {"display": "knop"},
        "gregor": {"aliases": ["smid"]},
        "coin": {"display": "mark"},
        "stamp": {"display": "mark"},
        "torch": {"display": "fakkel"},
    },
    "terms": {"currency": "munt"},
    "cues": {"currency": ["betaal"]},
    "facts": {"f1": "Gregor is weg."},
}
INLINE = WORLD | {"translations": {"nl": DUTCH}}
ROWS = [{"id": key, **({"display": row} if isinstance(row, str) else row)} for key, row in DUTCH["entities"].items()]
TABLES = {
    "items": "ID;Display;Aliases;Adjectives;Location\nhall;zaal\npie;taart;gebak;;hall\nb1;knop;;roestige\nb2;knop\n"
    "gregor;;smid\ncoin;mark\nstamp;mark\n",
    "terms": "Term,Translation\ncurrency,munt\n",
    "cues": "subtype,cues\ncurrency,betaal\n",
    "facts": "id,text\nf1,Gregor is weg.\n",
}
LINES = [{"id": "f1", "text": "Gregor is weg."}, *ROWS, {"terms": DUTCH["terms"]}, {"cues": DUTCH["cues"]}]
LAYOUTS = {  # the path of the world, and the files
    "inline": ("w.json", {"w.json": INLINE}),
    "inline yaml": ("w.yaml", {"w.yaml": yaml.safe_dump(INLINE)}),
    "beside": ("w.json", {"w.json": WORLD, "w.nl.json": DUTCH, "w.es.json": "not opened"}),
    "beside, as lines": ("w.json", {"w.json": WORLD, "w.nl.jsonl": "".join(json.dumps(row) + "\n" for row in LINES)}),
    "in a folder": ("w", {"w/all.json": WORLD, "w/all.nl.yaml": yaml.safe_dump(DUTCH | {"entities": ROWS})}),
    "a folder's section": ("w", {"w/all.json": WORLD, "w/more.json": {"translations": {"nl": DUTCH}}}),
    "tables": ("w", {"w/all.json": WORLD} | {f"w/translations/nl/{name}.csv": text for name, text in TABLES.items()}),
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def assert_dutch(nlp):
    expected = {
        "pak het gebak in de zaal": ["pie"],
        "druk op de gele knop": ["b2"],
        "druk op de rode knop": ["b1"],
        "druk op de roestige knop": ["b1"],
        "waar is de smid?": ["gregor"],
        "waar is Gregor?": ["gregor"],
        "betaal de mark": ["coin"],
        "pak de munt": ["coin"],
        "pak de rope": ["rope"],  # it has no translation
        "pak de smith": [],
        "pak de pie": [],
    }
    assert {text: outcome(say(nlp, text)) for text in expected} == expected
    assert Dialogue(nlp).kb.world.facts["f1"].text == "Gregor is weg."


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_serves_both_languages(layout, tmp_path):
    path, files = LAYOUTS[layout]
    write(tmp_path, files)
    assert_dutch(build(tmp_path / path, lang=NL))
    english = build(tmp_path / path)
    assert len(Dialogue(english).kb) == len(WORLD["entities"])
    assert (outcome(say(english, "take the tart")), outcome(say(english, "take the gebak"))) == (["pie"], [])


def test_the_callers_data_is_left_alone():
    given = copy.deepcopy(INLINE)
    Dialogue(build(given, lang=NL)).kb.rename("pie", "vlaai")
    assert given == INLINE


def test_a_file_that_only_looks_like_a_translation_holds_entities(tmp_path):
    names = ("items.json", "items.new.json", "sales.eu.json")
    write(tmp_path, {name: {name: {"display": "thing"}} for name in names})
    assert len(Dialogue(build(tmp_path)).kb) == 3


@pytest.mark.parametrize("large", [5000, 2])
def test_edits_are_in_the_pipelines_language_and_are_saved(large, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "LARGE", large)
    monkeypatch.setattr("spacy_disambig.pipeline.saved_world.LARGE", large)
    nlp = build(INLINE, lang=NL)
    nlp.to_disk(tmp_path / "before")
    assert_dutch(spacy.load(tmp_path / "before"))
    kb = Dialogue(nlp).kb
    kb.move("gregor", "hall")
    kb.rename("pie", "vlaai")
    kb.update("b2", attributes={"color": "green"})
    assert kb.get("gregor")["aliases"] == ["smid"]
    nlp.to_disk(tmp_path / "after")
    for edited in (nlp, spacy.load(tmp_path / "after")):
        Dialogue(edited).kb.add("torch", display="torch", adjectives=["color:blue"])
        texts = (
            "zoek de smid in de zaal",
            "pak de vlaai",
            "pak de taart",
            "pak de groene knop",
            "pak de blauwe fakkel",
        )
        assert [outcome(say(edited, text)) for text in texts] == [["gregor"], ["pie"], [], ["b2"], ["torch"]]


def test_a_translation_changes_words_only():
    own = {
        "b2": {"location": "hall", "attributes": {"Color": "gouden", "price": 9}},
        "b1": {"adjectives": "color:roze"},
    }
    kb = Dialogue(build(WORLD | {"translations": {"nl": own}}, lang=NL)).kb
    assert kb.get("b2") == {"display": "button", "attributes": {"price": 3, "Color": "gouden"}}
    assert kb.get("b1")["adjectives"] == ["color:roze"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "w.nl.yaml",
            "hall: zaal\npie:\n  dispaly: taart",
            'w.nl.yaml:2: pie.dispaly: unknown field. Did you mean "dis',
        ),
        ("w.nl.json", '{"pie": {"aliases": {}}}', "w.nl.json:1: pie.aliases: expected a list of texts"),
        ("w.nl.json", '{"pie": {"grammatical_gender": "x"}}', '"x" is not a grammatical gender'),
        ("w.nl.json", '{"entities": {}, "term": {}}', 'term: unknown section. Did you mean "terms"?'),
        ("w.nl.json", '{"pie": "a", "pie": "b"}', "pie: duplicate key"),
        ("w.nl.json", '{"pie": ', "w.nl.json:1: "),
        ("w.nl.csv", "id,display\npie,taart\npie,vlaai", 'w.nl.csv:3: pie: translated into "nl" twice, first at'),
        ("w.nl.csv", "id,display\n,taart", 'w.nl.csv:2: this has no "id"'),
        ("w.json", '{"entities": {}, "translations": {"Dutch": {}}}', "translations.Dutch: not the code of a language"),
        ("w.json", '{"pie": {}, "translations": {"nl": {"pie": "taart"}}}', 'Put the entities under "entities"'),
    ],
)
def test_a_broken_translation_names_the_place(name, text, message, tmp_path):
    write(tmp_path, {"w.json": WORLD} | {name: text})
    with pytest.raises(WorldError, match=re.escape(message)):
        build(tmp_path / "w.json", lang=NL)


def findings(cli, *args):
    return json.loads(cli("check", *args, "--json")[1])["findings"]


def test_check_reports_gaps_and_strays(cli, tmp_path):
    entities = DUTCH["entities"] | {"pye": "vlaai", "b2": {"display": "knop", "type": "ding"}, "b1": {}}
    write(tmp_path, {"w.json": WORLD, "w.nl.json": {"entities": entities, "facts": {"f2": "Nee."}}})
    found = [
        one for one in findings(cli, "w.json", "--lang", NL) if one["kind"] in ("untranslated", "stray_translation")
    ]
    assert {
        (one["file"], one["place"], one["message"].removesuffix(' no translation into "nl".')) for one in found
    } == {
        ("w.json", "rope", '"rope" has'),
        ("w.nl.json", "gregor", "Its description has"),
        ("w.nl.json", "b1", "Its display has"),
        ("w.json", "facts[0]", 'The fact "f1" has'),
        ("w.json", "cues.currency", "These cues have"),
        ("w.json", "b1", 'The word "rusty", which 1 entity uses, has'),
        ("w.json", "b2", 'The word "price", which 1 entity uses, has'),
        ("w.json", "coin", 'The word "currency", which 1 entity uses, has'),
        ("w.nl.json", "translations.nl.pye", 'The world has no entity "pye", so this is not used.'),
        ("w.nl.json", "translations.nl.torch", 'The world has no entity "torch", so this is not used.'),
        ("w.nl.json", "translations.nl.facts.f2", 'The world has no fact "f2", so this is not used.'),
        ("w.nl.json", "translations.nl.b2", "A translation can't change type, so the world's is used."),
    }
    assert 'rope: "rope" has no translation into "nl"' in cli("check", "w.json")[1]


def test_check_sends_its_mends_to_the_translation(cli, tmp_path):
    shared = {key: {"display": key, "primary_aliases": ["ding"]} for key in ("pie", "rope")}
    write(tmp_path, {"w.json": WORLD, "w.nl.json": shared})
    found = next(one for one in findings(cli, "w.json", "--lang", NL) if one["kind"] == "shared_primary")
    assert found["file"] == "w.nl.json" and found["edits"][0]["path"][:3] == ["translations", "nl", "entities"]


def test_check_notes_a_world_with_no_translation(cli, tmp_path):
    write(tmp_path, {"w.json": WORLD})
    assert 'The world has no translation into "nl"' in cli("check", "w.json", "--lang", NL)[1]


@pytest.mark.filterwarnings("ignore:.*anchors")
@pytest.mark.parametrize("layout", [layout for layout in LAYOUTS if layout != "beside"])
@pytest.mark.parametrize("output", ["same", "out.yml"])
def test_migrate_keeps_and_sorts_a_translation(layout, output, cli, tmp_path):
    path, files = LAYOUTS[layout]
    write(tmp_path, files)
    first, second = (f"{step}{path}" if output == "same" else f"{step}{output}" for step in "12")
    assert cli("migrate", path, "-o", first)[0] == cli("migrate", first, "-o", second, "--lang", NL)[0] == 0
    nlp = build(tmp_path / second, lang=NL)
    assert_dutch(nlp)
    assert Dialogue(nlp).kb.get("pie")["primary_aliases"] == ["gebak"]
    assert Dialogue(build(tmp_path / second)).kb.get("pie")["primary_aliases"] == ["tart"]


def test_the_town_is_whole_in_spanish(cli):
    assert [one for one in findings(cli, TOWN) if one["kind"] in ("untranslated", "stray_translation")] == []


def test_spanish_has_words_for_semantic_adjectives_and_types():
    world = {
        "a": {"display": "llave", "adjectives": ["color:yellow"], "attributes": {"price": 1}},
        "b": {"display": "llave", "attributes": {"Material": "Iron", "price": 5}},
        "c": {"display": "Dardo", "type": "weapon"},
        "d": {"display": "cable", "attributes": {"conexión": "red"}},
        "e": {"display": "cable", "adjectives": ["color:red"]},
    }
    nlp = build(world, spacy.blank("es"))
    texts = ("la llave amarilla", "la llave de hierro", "la llave más cara", "el arma", "el cable rojo")
    assert [outcome(say(nlp, f"coge {text}")) for text in texts] == [["a"], ["b"], ["b"], ["c"], ["e"]]


def test_a_stated_gender_chooses_the_article():
    world = {"entities": {"a": {"display": "red comet"}, "b": {"display": "big comet"}}}
    spanish = {"a": {"display": "cometa azul", "grammatical_gender": "f"}, "b": "cometa verde"}
    question = say(build(world | {"translations": {"es": spanish}}, lang="es"), "mira cometa")._.pending_question
    assert [option.label for option in question.options] == ["la cometa azul", "el cometa verde"]
