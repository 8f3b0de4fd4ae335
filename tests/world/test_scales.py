"""A world says which way its numbers run, and which colours are dark."""

import json

import pytest
import spacy
from conftest import outcome

from spacy_disambig import build

UPWARDS = {"low": "bottom", "high": "top"}


def crates(attribute, **sections):
    entities = {f"c{n}": {"display": "crate", "attributes": {attribute: n}} for n in (1, 2, 3, 4)}
    return {"entities": entities, **sections}


@pytest.mark.parametrize(
    ("world", "text", "expected"),
    [
        (crates("row"), "the second crate from the bottom", "c3"),
        (crates("row", axes={"row": UPWARDS}), "the second crate from the bottom", "c2"),
        (crates("row", axes={"y": UPWARDS}), "the second crate from the bottom", "c3"),
        (crates("y", axes={"y": UPWARDS}), "the first crate from the top", "c4"),
        (crates("y", axes={"y": UPWARDS}), "the topmost crate", "c4"),
        (crates("Shelf_No", axes={"shelf no": UPWARDS}), "the third crate from the top", "c2"),
        (crates("bay", axes={"bay": {"high": ["stern", "back"]}}), "the second crate from the stern", "c3"),
        (crates("bay", axes={"bay": {"high": ["stern", "back"]}}), "the first crate from the rear", "c4"),
        (crates("y"), "the second crate from the bottom", "?c1 c2 c3 c4"),
        (crates("y", axes={"y": UPWARDS}), "the second crate from the left", "?c1 c2 c3 c4"),
        ({f"c{n}": {"display": f"crate {n}"} for n in (1, 2, 3)}, "the first crate from the right", "?c1 c2 c3"),
    ],
)
def test_counting_needs_an_axis(world, text, expected):
    [mention] = (doc := build(world)(f"take {text}"))._.mentions
    assert (outcome(doc), mention.text) == ([expected], text)


def test_a_world_has_shades_of_its_own():
    horses = {shade: {"display": "horse", "attributes": {"coat": shade}} for shade in ("dark", "light")}
    own = build({"entities": horses, "shades": {"dark": ["bay", "chestnut"], "light": "palomino"}})
    assert outcome(own("saddle the horse with the chestnut coat")) == ["dark"]
    assert outcome(build(horses)("saddle the horse with the chestnut coat")) == ["?dark light"]
    assert outcome(build(horses)("saddle the horse with the black coat")) == ["dark"]


def test_they_are_saved_with_the_pipeline(tmp_path):
    build(crates("y", axes={"y": UPWARDS})).to_disk(tmp_path)
    assert outcome(spacy.load(tmp_path)("take the second crate from the top")) == ["c3"]


@pytest.mark.parametrize("own", [["hatchet"], "x", {"row": {"min": 0}}, {"row": {"low": 1}}, 3])
@pytest.mark.parametrize("name", ["axes", "shades"])
def test_a_section_of_another_shape_is_the_authors_own(name, own, cli, tmp_path):
    world = crates("row", **{name: own})
    nlp = build(world)
    assert outcome(nlp("take the second crate from the bottom")) == ["c3"]
    assert nlp.get_pipe("disambig_matcher").kb.world.data[name] == own
    (tmp_path / "world.json").write_text(json.dumps(world))
    assert name in (printed := cli("check", "world.json")[1]) and "another shape" in printed
