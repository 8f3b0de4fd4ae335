"""Other tools' files become worlds, and are named for what they are where a world is expected."""

import json
import warnings
from copy import deepcopy

import pytest
import spacy
import yaml
from conftest import outcome, say
from spacy.kb import InMemoryLookupKB

from spacy_disambig import Dialogue, DisambigError, WorldError, build, convert_file, convert_kb

PATTERNS = [
    {"label": "GPE", "pattern": "Port Vesk"},
    {
        "label": "ORG",
        "id": "tc",
        "pattern": [{"lower": "the", "op": "?"}, {"LOWER": "tide"}, {"ORTH": "-"}, {"LOWER": "co"}],
    },
    {"label": "ORG", "id": "tc", "pattern": "Tide Company"},
    {"label": "FISH", "pattern": [{"LOWER": "smoked", "OP": "{0,1}"}, {"LEMMA": {"IN": ["eel", "cod"]}}]},
    {"label": "CODE", "pattern": [{"LOWER": "dock"}, {"IS_DIGIT": True}]},
    {"label": "CODE", "pattern": [{"LOWER": {"NOT_IN": ["eel"]}}]},
    {"label": "SHIP", "id": "port_vesk", "pattern": [{"TEXT": {"FUZZY": "Gull"}}]},
]
LOREBOOK = {
    "entries": {
        "0": {"uid": 0, "key": ["Odra", "the regent"], "comment": "Regent Odra", "content": "{{char}} fears her."},
        "1": {
            "uid": 1,
            "key": ["spire, tower", "/sp[iy]re/i"],
            "comment": "[Place] spire",
            "content": "",
            "selective": True,
            "keysecondary": ["climb"],
        },
        "2": {"uid": 2, "key": ["spire"], "content": "", "selective": True, "selectiveLogic": 2, "keysecondary": ["x"]},
        "3": {"uid": 3, "key": ["moat"], "comment": "Moat", "content": "", "disable": True},
        "4": {"uid": 4, "key": [], "comment": "Style", "content": "Be brief.", "constant": True},
    }
}
CARD = {
    "spec": "chara_card_v2",
    "data": {
        "name": "Ysolde",
        "description": "{{char}} is a scout.",
        "character_book": {"entries": [{"keys": ["ford"], "content": "Wet.", "enabled": True}]},
    },
}
NLU = """version: "3.1"
nlu:
- intent: order
  examples: |
    - a [flat white](drink) for [Sam](customer)
    - one [short black]{"entity": "drink", "value": "espresso"} and a [big](cup_size:large) one
    - a [brew][{"entity": "drink", "value": "tea"}, {"entity": "other"}]
- synonym: 1.10
  examples:
  - text: house blend
- lookup: drink
  examples: |
    - Espresso
    - flat white
    - house blend
    mocha
- regex: table
  examples: |
    - '[0-9](a)'
"""
OLD_NLU = {
    "rasa_nlu_data": {
        "entity_synonyms": [{"value": "NYC", "synonyms": ["big apple"]}],
        "lookup_tables": [{"name": "city", "elements": ["Lima"]}],
        "common_examples": [
            {"text": "to gotham", "entities": [{"start": 3, "end": 9, "value": "NYC", "entity": "city"}]}
        ],
    }
}
TYPES = [
    {"name": "LIST_OF_ROOMS", "values": [{"id": "1", "name": {"value": "lounge", "synonyms": ["front room"]}}]},
    {
        "name": "DeviceType",
        "values": [{"id": "1", "name": {"value": "fan"}}, {"id": None, "name": {"value": "heater"}}],
    },
    {"name": "Target", "values": ["heater"]},
    {"name": "Songs", "valueSupplier": {"type": "CatalogValueSupplier"}},
]
ALEXA = {"interactionModel": {"languageModel": {"intents": [], "types": TYPES}}}
DBT = """version: 2
models:
  - name: voyages
    description: '{{ doc("voyages") }} One row a trip.'
    config: {alias: fct_voyages, materialized: view}
    columns:
      - name: ship_id
        data_type: int
        data_tests:
          - not_null
          - relationships: {arguments: {to: "source('fleet', 'ships')", field: id}}
          - relationships: {to: "ref('elsewhere')", field: id}
  - name: crew
    columns: [{name: name}, {name: rank}]
    versions: [{v: 1}, {v: 2, columns: [{include: all, exclude: [rank]}, {name: grade}]}]
  - {name: scratch, config: {materialized: ephemeral}}
sources:
  - name: fleet
    database: raw
    tables: [{name: ships, identifier: tbl_ships, columns: [{name: id}]}]
  - {name: ports, schema: "{{ var('s') }}", tables: [{name: berths}]}
"""
FILES = {
    "patterns.jsonl": "".join(json.dumps(pattern) + "\n" for pattern in PATTERNS),
    "lore.json": json.dumps(LOREBOOK),
    "card.json": json.dumps(CARD),
    "nlu.yml": NLU,
    "nlu.json": json.dumps(OLD_NLU),
    "en-US.json": json.dumps(ALEXA),
    "schema.yml": DBT,
}


@pytest.fixture
def convert(tmp_path, monkeypatch):
    """Gives the entities, and the warnings as one text."""
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")

    def run(name):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            return convert_file(name)["entities"], "\n".join(str(warning.message) for warning in caught)

    return run


def names(entities):
    return {key: [entity["display"], *entity.get("aliases", ())] for key, entity in entities.items()}


def test_ruler_patterns(convert):
    entities, warned = convert("patterns.jsonl")
    assert names(entities) == {
        "tc": ["tide-co", "the tide-co", "Tide Company"],
        "port_vesk": ["Gull"],
        "port_vesk_2": ["Port Vesk"],
        "eel": ["eel", "smoked eel"],
        "cod": ["cod", "smoked cod"],
    }
    assert entities["port_vesk_2"]["type"] == "place" and "patterns[4] (CODE) and 1 more" in warned
    assert outcome(build(entities)("sell the smoked cod to Tide Company")) == ["cod", "tc"]


def test_patterns_too_many_to_spell_out_are_left_out(convert, tmp_path):
    many = [{"label": "A", "pattern": [{"LOWER": {"IN": list("abcdefgh")}}] * 12}, {"label": "A", "pattern": "x"}]
    (tmp_path / "many.json").write_text(json.dumps(many))
    entities, warned = convert("many.json")
    assert list(entities) == ["x"] and "patterns[0]" in warned


def test_a_lorebook_and_a_card(convert):
    entities, warned = convert("lore.json")
    assert entities == {
        "regent_odra": {
            "display": "Regent Odra",
            "aliases": ["Odra", "the regent"],
            "description": "fears her.",
            "_entry": "0",
        },
        "spire": {"display": "spire", "aliases": ["tower"], "cues": ["climb"], "_entry": "1"},
        "spire_2": {"display": "spire", "_entry": "2"},
    }
    assert all(example in warned for example in ("/sp[iy]re/i", "switched off: Moat", "plain words: Style"))
    assert convert("card.json")[0] == {
        "ford": {"display": "ford", "description": "Wet."},
        "ysolde": {"display": "Ysolde", "type": "character", "description": "Ysolde is a scout."},
    }


def test_rasa(convert):
    entities, warned = convert("nlu.yml")
    assert names(entities) == {
        "espresso": ["espresso", "short black"],
        "large": ["large", "big"],
        "tea": ["tea", "brew"],
        "1.10": ["1.10", "house blend"],
        "flat white": ["flat white"],
    }
    assert [entity["type"] for entity in entities.values()] == ["drink", "cup size", "drink", "drink", "drink"]
    assert "or lookup: Sam." in warned and "as Rasa does: mocha." in warned
    assert outcome(build(entities)("I want a short black")) == ["espresso"]
    assert names(convert("nlu.json")[0]) == {"NYC": ["NYC", "big apple", "gotham"], "Lima": ["Lima"]}


def test_alexa(convert):
    entities, warned = convert("en-US.json")
    assert names(entities) == {"1": ["lounge", "front room"], "DeviceType.1": ["fan"], "heater": ["heater"]}
    assert [entity["type"] for entity in entities.values()] == ["rooms", "device", "device"] and "Songs" in warned
    nlp = build(entities)
    assert [outcome(say(nlp, text)) for text in ("light the front room", "read the list")] == [["1"], []]


def test_dbt(convert):
    entities, warned = convert("schema.yml")
    assert [key for key in entities if "crew" in key] == [
        *("model.crew_v1", "model.crew_v1.name", "model.crew_v1.rank"),
        *("model.crew_v2", "model.crew_v2.grade", "model.crew_v2.name"),
    ]
    assert entities["model.voyages"] == {
        "display": "fct_voyages",
        "aliases": ["voyages"],
        "type": "view",
        "description": "One row a trip.",
    }
    assert entities["model.voyages.ship_id"]["related"] == ["source.fleet.ships.id"]
    assert "part_of" not in entities["source.ports.berths"]
    assert all(example in warned for example in ("ephemeral: scratch", "Jinja: {{ var('s') }}", "lists none: berths"))
    request = Dialogue(build(entities, policy="strict")).resolve("select * from tbl_ships")
    assert [mention.entities for mention in request.mentions] == [("source.fleet.ships",)]


def test_import_lists_the_columns_that_no_words_are_matched_against(cli, tmp_path):
    (tmp_path / "p.csv").write_text("SKU,Title,Color,Finish,_note,Bin\nA1,Oak Table,brown,matt,new,7\n")
    assert 'Kept "Finish" and "Bin", which' in cli("import", "p.csv")[1]
    assert 'Kept "Bin", which' in cli("import", "p.csv", "--column", "attributes=Finish")[1]
    assert "Kept" not in cli("import", "p.csv", "--column", "attributes=*")[1]


def test_a_projects_folder(convert, cli, tmp_path):
    files = {
        "a.yml": "nlu: [{synonym: tea, examples: '- brew'}]",
        "b.yml": "nlu: [{lookup: drink, examples: '- brew'}]",
    }
    (tmp_path / "bot").mkdir()
    for name, text in (files | {"domain.yml": "entities: [drink]"}).items():
        (tmp_path / "bot" / name).write_text(text)
    assert cli("import", "bot", "-o", "bot/world.json") == (0, "Imported 1 entity from Rasa training data: drink (1)\n")
    assert names(convert("bot/world.json")[0]) == {"tea": ["tea", "brew"]}
    assert "would overwrite" in cli("import", "bot", "-o", "bot/a.yml")[1]
    assert "Import one kind at a time" in cli("import", ".")[1]


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize("name", FILES)
def test_given_as_a_world_it_names_the_command_that_converts_it(convert, cli, name):
    with pytest.raises(WorldError, match=rf"^{name}: this is .*, not a world. Convert it: ") as caught:
        build(name)
    assert cli(*str(caught.value).partition("spacy-disambig ")[2].split())[0] == 0
    assert convert("world.json") == (convert(name)[0], "")


def test_what_loaded_as_a_world_still_does(convert, tmp_path):
    (tmp_path / "ids.jsonl").write_text('{"label": "FISH", "pattern": "eel", "id": "eel"}')
    with pytest.warns(UserWarning, match="this is patterns for a spaCy ruler"):
        assert outcome(build("ids.jsonl")("take the eel")) == ["eel"]
    worlds = [
        {"entities": {"hat": {}}, "models": [{"name": "a"}]},
        {"label": {"display": "label"}, "pattern": {"display": "pattern"}},
        [{"id": "rug", "display": "rug", "type": "decor", "label": "wool", "pattern": "striped"}],
    ]
    for world, ids in zip(worlds, (["hat"], ["label", "pattern"], ["rug"]), strict=True):
        (tmp_path / "w.json").write_text(json.dumps(world))
        assert list(convert("w.json")[0]) == ids


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.json"], "nowhere.json: can't be read"),
        (["lore.json", "--column", "id=uid"], "which has no columns"),
        (["lore.json", "--schema", "a"], "--schema is for a database"),
        (["lore.json", "card.json"], "more than one file"),
        (["card.json", "-o", "card.json"], "would overwrite"),
        (["sqlite:///a.db", "--column", "id=a"], "--column is for a file"),
    ],
)
def test_wrong_commands(convert, cli, arguments, message):
    status, printed = cli("import", *arguments)
    assert status and message in printed


def places(value, at=()):
    for step, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*at, step)
        yield from places(item, (*at, step))


@pytest.mark.parametrize("data", [PATTERNS, LOREBOOK, CARD, yaml.safe_load(NLU), OLD_NLU, ALEXA, yaml.safe_load(DBT)])
def test_any_value_of_the_wrong_kind_is_read_or_reported(convert, tmp_path, data):
    for *way, last in places(data):
        for wrong in (None, 1, "x", [[]], {"x": {}}):
            holder = broken = deepcopy(data)
            for step in way:
                holder = holder[step]
            holder[last] = wrong
            (tmp_path / "broken.json").write_text(json.dumps(broken))
            try:
                assert isinstance(convert("broken.json")[0], dict)
            except DisambigError as error:
                assert str(error).startswith("broken.json")


def test_a_lookup_kb():
    kb = InMemoryLookupKB(spacy.blank("en").vocab, 1)
    kb.set_entities(["Q1", "Q2", "Q3"], [30, 10, 0], [[0]] * 3)
    kb.add_alias("Marlow", ["Q1", "Q2"], [0.5, 0.5])
    kb.add_alias("Ada Marlow", ["Q1"], [1.0])
    world = convert_kb(kb, names={"Q2": "Ben Marlow"}, descriptions={"Q2": "A pilot."})
    assert world["entities"] == {
        "Q1": {"display": "Ada Marlow", "aliases": ["Marlow"], "prior": 1.5},
        "Q2": {"display": "Ben Marlow", "aliases": ["Marlow"], "description": "A pilot.", "prior": 0.5},
        "Q3": {},
    }
    nlp = build(world)
    assert [outcome(say(nlp, text)) for text in ("ask Ben Marlow", "ask Marlow")] == [["Q2"], ["?Q1 Q2"]]
    with pytest.raises(DisambigError, match="expected an InMemoryLookupKB"):
        convert_kb({})
