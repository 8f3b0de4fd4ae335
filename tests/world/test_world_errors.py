import json

import pytest
from conftest import outcome

from spacy_disambig import WorldError, build

BROKEN = """{"entities": {
  "guests": {"aliases": ["guests"]},
  "wedding_guests": {"parent_concept": "guest"},
  "lamp": {"display": "lamp"},
  "lamp": {"display": "lantern", "prior": 0, "pronoun": "her"},
  "box": {"location": "crate", "aliasses": ["chest"], "adjectives": {"size": "big"}, "type": "a", "type": "b"},
  "crate": {"part_of": "box", "attributes": {"size": {"cm": 3}}},
  "idea": {"parent_concept": "idea", "desc": "thin"},
  "rope": "a rope"
 },
 "cues": {"guest": ["visit"]},
 "facts": [{"id": "f1", "subject": "lamb"}, {"id": "f1", "subject": "box"}, {"text": "Nobody knows."}],
 "fact": []
}"""


def problems(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(WorldError) as caught:
        build(path)
    assert all(problem.startswith(f"{path}:") for problem in caught.value.problems)
    return [problem.removeprefix(f"{path}:").strip() for problem in caught.value.problems]


def test_every_problem_is_reported_at_once(tmp_path):
    found = dict(problem.split(": ", 2)[1:] for problem in problems(tmp_path / "w.json", BROKEN))
    expected = {
        "wedding_guests.parent_concept": 'no entity "guest". Did you mean "guests"?',
        "lamp": "duplicate key",
        "lamp.prior": "expected a number above 0",
        "lamp.pronoun": 'Did you mean "he"?',
        "box.aliasses": 'Did you mean "aliases"?',
        "box.adjectives": "expected a list of texts, found an object",
        "box.type": "duplicate key",
        "box.location": "cycle: box -> crate -> box",
        "crate.attributes": '"size" holds an object',
        "idea.parent_concept": "cycle: idea -> idea",
        "idea.desc": 'Did you mean "description"?',
        "rope": "expected an object",
        "cues.guest": 'Did you mean "guests"?',
        "facts[0].subject": 'Did you mean "lamp"?',
        "facts[1].id": "duplicate id",
        "facts[2].id": "missing",
        "facts[2].subject": "missing",
        "fact": 'Did you mean "facts"?',
    }
    assert found.keys() == expected.keys()
    assert {place: text for place, text in found.items() if expected[place] not in text} == {}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": {},\n "b": {} "c": {}}', "2: not valid JSON at column 10"),
        ("  ", "the file is empty"),
        ("[1]", "1: expected an entity, found the number 1"),
        ("[" * 100_000, "nested too deeply"),
        ('{"entites": {"a": {}}}', 'Did you mean "entities"?'),
        ('{"a": {"display": "\\ud83d"}}', "half of a character"),
        ('{"é": {},\n'.encode() + b'"\xe9": {}}', "2: not text in a known encoding"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_unreadable_files(tmp_path, content, message):
    (problem,) = problems(tmp_path / "w.json", content)
    assert message in problem


def test_costly_advice_is_bounded():
    first, second = ("".join(chr(0x4E00 + n * step % 150) for n in range(15_000)) for step in (7, 11))
    cycles = {f"ring_{n}": {"location": f"ring_{n ^ 1}"} for n in range(400)}
    with pytest.raises(WorldError) as caught:
        build({first: {}, "hat": {"part_of": second}} | cycles)
    assert caught.value.problems[0].endswith("Add it, or remove the reference.") and len(caught.value.problems) == 51


def test_a_missing_file(tmp_path):
    with pytest.raises(WorldError, match=r"nowhere\.json: can't be read"):
        build(tmp_path / "nowhere.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_world_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = json.dumps({"c1": {"display": "Café Noël"}}, ensure_ascii=False, indent=1).replace("\n", "\r\n")
    (tmp_path / "w.json").write_bytes(text.encode(encoding))
    assert outcome(build(tmp_path / "w.json")("go to cafe noel")) == ["c1"]


def test_harmless_liberties_are_accepted():
    world = {7: {"display": "inn"}, "l1": {"aliases": "lamp", "location": 7, "description": None, "hit_points": 3}}
    assert outcome(build(world)("take the lamp in the inn")) == ["l1"]


def test_a_thing_inside_itself_is_a_warning():
    with pytest.warns(UserWarning, match=r"b1\.location"):
        assert outcome(build({"b1": {"display": "ball", "location": "b1"}})("take ball")) == ["b1"]
