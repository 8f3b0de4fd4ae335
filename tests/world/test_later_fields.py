"""`relations`, `quantity` and `verbs`: in every form of a world, through changes, and as its author's own fields."""

import json

import pytest
import spacy
from conftest import ROOT, outcome, with_world

from spacy_disambig import Dialogue, WorldError, WorldKB, build
from spacy_disambig.world.world import LARGE

VERBS = {"pry": {"object": {"open": False}, "with": {"type": "tool", "held": True}}}
ENTITIES = {
    "7": {"display": "Ansa", "pronoun": "she"},
    "bo": {"display": "Bo", "pronoun": "he", "relations": {"daughter": "7", "friend": ["cy", "di"]}},
    "cy": {"display": "Cy"},
    "di": {"display": "Di"},
    "nails": {"display": "nail", "quantity": 12},
}
TABLE = "id,display,pronoun,{}\n7,Ansa,she\nbo,Bo,he,{}\ncy,Cy\ndi,Di\nnails,nail,,{}\n"
YAML = """
7: {display: Ansa, pronoun: she}
bo: {display: Bo, pronoun: he, relations: {daughter: 7, friend: [cy, di]}}
cy: {display: Cy}
di: {display: Di}
nails: {display: nail, quantity: 12}
"""
RECORDS = [json.dumps({"id": key, **fields}) for key, fields in ENTITIES.items()]
FORMS = {
    "json": {"w.json": json.dumps({"entities": ENTITIES, "verbs": VERBS})},
    "jsonl": {"w.jsonl": "\n".join([*RECORDS, json.dumps({"verbs": VERBS})])},
    "yaml": {"w.yaml": YAML, "verbs.yaml": "pry:\n  object: {open: false}\n  with: {type: tool, held: true}\n"},
    "a column for each noun": {
        "w.csv": TABLE.format("Relations.Daughter,relations.friend,Quantity", "7,cy | di", ",,12"),
        "verbs.csv": "Verb,Role,open,Type,held\npry,object,FALSE\npry,with,,tool,TRUE\n",
    },
    "one column": {
        "w.csv": TABLE.format("relations,quantity", '"daughter: 7; friend: cy, di"', ",12.0"),
        "a.json": json.dumps({"verbs": {"pry": {"object": {"open": False}}}}),
        "b.json": json.dumps({"verbs": {"pry": {"with": VERBS["pry"]["with"]}}}),
    },
}


def load(world, lang=None):
    return WorldKB(spacy.blank("en").vocab, world, lang)


def written(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder if len(files) > 1 else folder / name


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike_and_is_saved(form, tmp_path):
    first = load(written(tmp_path, FORMS[form]))
    for kb in (first, load({}).from_bytes(first.to_bytes())):
        assert kb.get_entity_strings() == list(ENTITIES) and kb.world.verbs == VERBS
        assert kb.get("nails")["quantity"] == 12 == kb.world.entities[kb.world.rows["nails"]].quantity
        assert kb.relatives("7", "father") == ["bo"] and kb.relatives("bo", "friends") == ["cy", "di"]


def test_verbs_are_worded_as_the_entities_are():
    terms = {"open": "abierto", "pry": "forzar"}
    world = {"entities": {}, "verbs": {"Pry": {"object": {"open": False}}}, "translations": {"es": {"terms": terms}}}
    assert load(world, "es").world.verbs == {verb: {"object": {"abierto": False}} for verb in ("pry", "forzar")}


def test_check_finds_a_preference_for_an_attribute_that_nothing_has(cli, tmp_path):
    world = {"entities": {"crate": {"attributes": {"open": True}}}, "verbs": {"pry": {"object": {"opne": False}}}}
    printed = cli("check", written(tmp_path, {"w.json": json.dumps(world)}))[1]
    assert "w.json:1: verbs.pry.object.opne: No entity has" in printed and 'Did you mean "open"?' in printed


def test_display_is_a_verb_too():
    assert list(load({"entities": {}, "verbs": {"display": {"object": {"held": True}}}}).world.verbs) == ["display"]


def test_a_bad_row_of_verbs_is_named(tmp_path):
    with pytest.raises(WorldError, match=r"v.csv:2: verbs.pry.with.held: expected true or false, found the text"):
        load(written(tmp_path, {"v.csv": "verb,role,held\npry,with,maybe\n", "w.yaml": YAML}))


OWN = [
    {"relations": "on good terms"},
    {"relations": ["b"]},
    {"relations": {"b": {"trust": 3}}},
    {"relations": {"b": 0.5}},
    {"relations": {"b": "friend"}},
    {"relations": {"friend": "nobody"}},
    {"relation": {"friend": "b"}, "quantities": 3, "quality": 2, "quant": 1, "Quantity": 4},
    *({"quantity": value} for value in ("12", "a few", -1, True, [1], {"min": 1})),
]


@pytest.mark.parametrize("own", OWN, ids=str)
def test_another_shape_stays_the_authors_own_and_check_says_so(own, cli, tmp_path):
    world = {"a": {"display": "Ansa", **own}, "b": {"display": "Bo"}}
    kb = load({}).from_bytes(load(world).to_bytes())
    kb.remove("b")
    assert kb.get("a") == world["a"] and not kb.world.relations.exist and kb.world.entities[0].quantity is None
    status, printed = cli("check", written(tmp_path, {"w.json": json.dumps(world)}), "--json", "--fail-on", "warning")
    assert status == 0 and any(found["place"].startswith("a.") for found in json.loads(printed)["findings"])
    assert "a.quality" not in printed


@pytest.mark.parametrize("verbs", [["take"], "none", {"take": "grab"}, {"take": {"object": {"held": "no"}}}], ids=str)
def test_verbs_of_another_shape(verbs, cli, tmp_path):
    world = {"entities": {"lamp": {}}, "verbs": verbs, "verb": 1}
    kb = load(world)
    assert kb.world.verbs == {} and kb.world.data == world
    assert "verbs: It has another shape" in cli("check", written(tmp_path, {"w.json": json.dumps(world)}))[1]


def test_entities_that_are_named_like_sections_stay_entities(tmp_path):
    files = {
        "verbs.json": '{"run": {"attributes": {"regular": false}}}',
        "kit.json": '{"shades": {"display": "sunglasses"}}',
        "axes.json": '{"y": {"low": "bottom"}}',
    }
    kb = load(written(tmp_path, files))
    assert kb.get_entity_strings() == ["shades", "run"] and kb.world.axes["bottom"][0] == ("y", -1)


def test_cells_of_another_shape_stay_as_they_were(tmp_path):
    table = 'id,Quantity,Relations\na,"1,200",an old friend\nb,#N/A,\nc,3,\n'
    with pytest.warns(UserWarning, match='w.csv:2: Quantity: "1,200" is not used'):
        kb = load(written(tmp_path, {"w.csv": table}))
    assert kb.get("a") == {"id": "a", "Quantity": "1,200", "Relations": "an old friend"}
    assert kb.get("b")["Quantity"] == "#N/A" and kb.get("c")["quantity"] == 3


def test_a_fact_may_have_a_quantity_of_its_own(tmp_path):
    lines = '{"id": "a"}\n{"id": "f", "subject": "a", "quantity": 2, "relations": 1}'
    assert list(load(written(tmp_path, {"w.jsonl": lines})).world.facts) == ["f"]


def test_what_check_says_of_relations(cli, tmp_path):
    world = {
        "ansa": {"pronoun": "she", "relations": {"son": "cora", "father": "boris", "friend": "borris", "ally": "ansa"}},
        "boris": {"pronoun": "he", "relations": {"father": "ansa", "works for": "cora", "dauhgter": "cora"}},
        "cora": {"pronoun": "she", "relations": {"parent": "vek", "friend": "ansa"}},
        "vek": {},
    }
    findings = json.loads(cli("check", written(tmp_path, {"w.json": json.dumps(world)}), "--json")[1])["findings"]
    said = {(found["kind"], found["place"]): found["mend"] for found in findings}
    odd = ("ansa.son", "ansa.father", "ansa.ally", "boris.father", "boris.works for", "boris.dauhgter")
    assert said.keys() == {
        ("dangling", "ansa.relations.friend"),
        ("no_gender", "vek"),
        *(("odd_relation", place.replace(".", ".relations.")) for place in odd),
    }
    assert said["dangling", "ansa.relations.friend"] == 'Write "boris".'


@pytest.fixture
def chat(spares):
    return Dialogue(with_world(spares[0], ROOT / "tests/worlds/manor.json"))


def test_a_relation_waits_for_its_entity_and_goes_with_it(chat):
    chat.kb.update("pym", relations={"brother": ["tad", "col"]})
    assert chat.kb.relatives("pym", "brother") == ["col"]
    chat.kb.add("tad", display="Tad")
    assert outcome(chat("find Tad's siblings")) == ["col pym"]
    chat.kb.remove("col")
    assert chat.kb.get("pym")["relations"] == {"brother": ["tad"]} and chat.kb.get("jory")["relations"] == {
        "employer": "earl"
    }
    chat.kb.remove("pym")
    assert outcome(chat("find Tad's brother")) == ["!"]


def test_relations_are_added_and_removed_on_either_side(chat):
    chat.kb.add_relation("earl", "son", "col")
    assert chat.kb.get("earl")["relations"]["son"] == ["rupert", "col"]
    chat.kb.remove_relation("rupert", "father", "earl")
    assert outcome(chat("find the earl's son")) == ["col"] and outcome(chat("find Rupert's father")) == ["!"]


def test_one_attribute_or_the_quantity_changes_and_the_rest_stays(chat):
    chat.kb.update("maud", adjectives=["tall", "Hair:black"])
    chat.kb.set_attribute("maud", "Hair", "grey")
    chat.kb.set_attribute("maud", "asleep", True)
    chat.kb.set_attribute("maud", "age", None)
    chat.kb.set_quantity("letter", 2)
    maud = chat.kb.get("maud")
    assert (maud["attributes"], maud["adjectives"]) == ({"hair": "grey", "asleep": True}, ["tall"])
    assert chat.kb.get("letter") == {"display": "letter", "location": "hall", "quantity": 2}
    assert outcome(chat("find the earl's daughter with grey hair")) == ["maud"]


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("set_quantity", ("letter", -1), "letter.quantity: expected a number from 0 up, found the number -1"),
        ("set_attribute", ("maud", "hair", {}), 'maud.attributes: "hair" holds an object'),
        ("set_attribute", ("maud", 3, 1), "maud.attributes: expected a name"),
        ("add_relation", ("earl", "son", "ruperd"), 'no entity "ruperd". Did you mean "rupert"'),
        ("add_relation", ("earl", "son", "earl"), "can't be related to itself"),
        ("remove_relation", ("maud", "brother", "rupert"), "no such relation"),
        ("contents", ("hal",), 'no entity "hal". Did you mean "hall"'),
    ],
)
def test_a_bad_call_is_refused_and_changes_nothing(chat, method, arguments, message):
    before = chat.kb.world.data
    with pytest.raises(WorldError, match=message):
        getattr(chat.kb, method)(*arguments)
    assert chat.kb.world.data == before


def test_contents():
    kb = load(
        {
            "ann": {"location": "the quay"},
            "bag": {"location": "ann"},
            "coin": {"location": "bag"},
            "ring": {"part_of": "ann"},
            "boat": {"part_of": "ann", "location": "the sea"},
        }
    )
    assert kb.contents("ann") == ["bag", "ring"] and kb.contents("coin") == []
    assert kb.contents("the quay", nested=True) == ["ann", "bag", "coin", "ring"]


def test_a_large_world_keeps_its_relations_through_changes_and_its_saved_index(tmp_path):
    nlp = build({f"pebble_{i}": {"display": "pebble"} for i in range(LARGE)} | ENTITIES)
    Dialogue(nlp).kb.add_relation("cy", "mother", "7")
    Dialogue(nlp).kb.remove("di")
    nlp.to_disk(tmp_path)
    chat = Dialogue(spacy.load(tmp_path))
    assert outcome(chat("find Bo's grandchild")) == ["cy"] and outcome(chat("find Bo's friends")) == ["cy"]
    chat.kb.remove("7")
    assert outcome(chat("find Bo's grandchild")) == ["!"] and "relations" not in chat.kb.get("cy")
