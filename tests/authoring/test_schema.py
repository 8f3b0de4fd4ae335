"""The JSON Schema accepts the shapes that the validator accepts, and no others."""

import json
from functools import reduce

import pytest
from conftest import ROOT
from jsonschema import Draft202012Validator

from spacy_disambig import WorldError
from spacy_disambig.world.reading.fields import ENTITY_FIELDS, FACT_FIELDS
from spacy_disambig.world.reading.translation_files import read_translated
from spacy_disambig.world.reading.validation import validate

SCHEMA = json.loads((ROOT / "spacy_disambig/authoring/world.schema.json").read_text(encoding="utf-8"))
# Each text or number is also an id in the test worlds, since a schema can't follow references.
SCALARS = [None, "", "she", "She/her", " it ", "shed", 7, 0, -1, 0.5, True]
VALUES = [*SCALARS, [], [[]], [{}], {}, {"a": {}}, {"a": [[]]}]
VALUES += [*([value] for value in SCALARS), *({"a": value} for value in SCALARS), *({"a": [v]} for v in SCALARS)]
OTHERS = {key: {} for key in ("she", "She/her", " it ", "shed", "7", "0", "-1")}


def is_valid(world):
    try:
        validate(read_translated(world, "es"), "world")
    except WorldError:
        return False
    return True


def disagreements(worlds):
    return [world for world in worlds if Draft202012Validator(SCHEMA).is_valid(world) != is_valid(world)]


def test_the_command_prints_a_schema_that_describes_every_field(cli):
    status, printed = cli("schema")
    assert status == 0 and json.loads(printed) == SCHEMA
    Draft202012Validator.check_schema(SCHEMA)
    assert SCHEMA["$defs"]["entity"]["properties"].keys() == ENTITY_FIELDS.keys()
    assert SCHEMA["$defs"]["fact"]["properties"].keys() == FACT_FIELDS.keys()


@pytest.mark.parametrize("field", sorted([*ENTITY_FIELDS.keys() - {"id"}, "my_own"]))
def test_entity_fields(field):
    assert disagreements(OTHERS | {"lamp": {field: value}} for value in VALUES) == []


@pytest.mark.parametrize("field", FACT_FIELDS)
def test_fact_fields(field):
    facts = ({"id": "f", "subject": "she", field: value} for value in VALUES)
    assert disagreements({"entities": OTHERS, "facts": [fact]} for fact in facts) == []


def test_translations():
    places = [
        (),
        ("es",),
        ("Spanish",),
        ("es", "she"),
        *(("es", "she", field) for field in ("display", "aliases", "mine")),
    ]
    for section in ("entities", "cues", "facts", "terms"):
        places += [("es", section), ("es", section, "she")]
    nested = (reduce(lambda inner, key: {key: inner}, keys[::-1], value) for keys in places for value in VALUES)
    assert disagreements({"entities": OTHERS, "translations": value} for value in nested) == []


def test_whole_worlds():
    worlds = [*VALUES, {" ": {}}, {"$schema": "world.schema.json", "entities": {}}]
    worlds += [[{"id": value, "display": "lamp"}] for value in VALUES]
    worlds += [
        {"entities": {}, section: value} for section in ("entities", "cues", "facts", "mine") for value in VALUES
    ]
    assert disagreements(worlds) == []
    bundled = [json.loads(path.read_text(encoding="utf-8")) for path in ROOT.glob("corpus/*/world.json")]
    assert bundled and all(map(Draft202012Validator(SCHEMA).is_valid, bundled))
