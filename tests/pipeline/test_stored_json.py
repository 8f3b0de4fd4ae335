"""Saving loses nothing that JSON can hold, though srsly's fast reader and writer would."""

import json

import pytest
from conftest import ROOT

from spacy_disambig import Dialogue, build
from spacy_disambig.pipeline.storage import pack

AWKWARD = {
    "floats": [0.1 + 0.2, 1e-20, 5e-324, 1.7976931348623157e308, -0.0],
    "integers": [2**64, -(10**30)],
    "texts": ["a/b", "\\/", "\ud800", "\U0001f600", "\x00"],
}


def test_an_entitys_own_fields_come_back_exactly():
    saved = build({"lamp": {"extra": AWKWARD}}).to_bytes()
    assert ascii(Dialogue(build({}).from_bytes(saved)).kb.get("lamp")["extra"]) == ascii(AWKWARD)


@pytest.mark.parametrize("kind", AWKWARD)
def test_headers_are_written_exactly(kind):
    assert ascii(json.loads(pack({kind: AWKWARD[kind]}))[kind]) == ascii(AWKWARD[kind])


def test_a_language_of_ones_own_keeps_its_order():
    nlp = build({}, lang=ROOT / "corpus/dutch/nl.toml")
    loaded = Dialogue(build({}).from_bytes(nlp.to_bytes(exclude=["vocab", "tokenizer", "meta.json"]))).kb
    assert loaded.world.language.definition == Dialogue(nlp).kb.world.language.definition
