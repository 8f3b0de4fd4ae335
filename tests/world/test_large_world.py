"""A large world is saved with its index, which is only a cache of its author's data."""

import json
import pickle
import shutil

import pytest
import spacy
from spacy.vocab import Vocab

import spacy_disambig
from benchmarks.worlds import make_log, make_world
from spacy_disambig import Dialogue, DisambigError, WorldError, WorldKB
from spacy_disambig.world import index, saving
from spacy_disambig.world.reading import validation
from spacy_disambig.world.world import LARGE

WORLD = make_world(LARGE + 200) | {
    "cues": {"room": ["enter"]},
    "facts": [{"id": "f1", "subject": "quartermaster", "text": "He is away."}],
    "notes": "the author's own",
}


def decisions(nlp):
    chat = Dialogue(nlp)
    texts = ["take the vorpal sword", "take the glass lute", "take owned_sword", "take Berengar's sword", "vorpl sword"]
    turns = [*make_log(WORLD, 40), *({"text": text} for text in texts)]
    return [chat(turn["text"], **turn.get("context", {}))._.mentions for turn in turns]


def forbid_building(monkeypatch):
    build = index.Index.build

    def only_empty(self, entities, make_profile):
        assert not entities, "the index was built again"
        build(self, entities, make_profile)

    monkeypatch.setattr(index.Index, "build", only_empty)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    nlp, folder = spacy_disambig.build(WORLD), tmp_path_factory.mktemp("large")
    nlp.to_disk(folder)
    return folder, decisions(nlp)


@pytest.fixture
def copy(saved, tmp_path):
    return shutil.copytree(saved[0], tmp_path / "copy") / "disambig_matcher"


def test_loading_uses_the_index_and_changes_no_decision(saved, monkeypatch):
    forbid_building(monkeypatch)
    nlp = spacy.load(saved[0])
    assert decisions(nlp) == saved[1]
    assert Dialogue(nlp).kb.world.data == WORLD
    copied = pickle.loads(pickle.dumps(Dialogue(nlp).kb))
    assert decisions(spacy_disambig.build(copied)) == saved[1]


def test_the_saved_data_is_the_world_as_written(copy):
    assert json.loads((copy / "world.json").read_text()) == {"version": 1, "lang": "en", "world": WORLD}


@pytest.mark.parametrize(
    "damage", [None, lambda data: b"", lambda data: data[:-999], lambda data: data[:-9999] + bytes(99) + data[-9900:]]
)
def test_a_missing_or_damaged_index_is_built_again(saved, copy, damage):
    path = copy / "index.npz"
    path.unlink() if damage is None else path.write_bytes(damage(path.read_bytes()))
    assert decisions(spacy.load(copy.parent)) == saved[1]


def test_the_index_of_another_release_is_not_used(saved, monkeypatch):
    monkeypatch.setattr(saving, "_fingerprint_of_code", lambda: b"another release")
    monkeypatch.setattr(index.Index, "restore", None)
    assert decisions(spacy.load(saved[0])) == saved[1]


def test_saved_data_that_was_edited_counts_over_the_index(copy):
    path = copy / "world.json"
    path.write_text(path.read_text().replace("vorpal sword", "frosty sword"))
    assert Dialogue(spacy.load(copy.parent))("take the frosty sword")._.mentions[0].entities == ("vorpal_sword",)


def test_changes_to_a_loaded_world_are_saved(copy, monkeypatch):
    nlp = spacy.load(copy.parent)
    kb = Dialogue(nlp).kb
    kb.remove("vorpal_sword")
    kb.remove("quartermaster")
    kb.add("lute_1", display="glass lute", location="crypt")
    kb.add("vorpal_sword", display="vorpal sword", location="armoury")
    kb.rename("room_0", "Grey Cellar")
    kb.move("sword_1", "armoury")
    kb.add_fact("f2", "lute_1", "It is out of tune.")
    expected, data = decisions(nlp), kb.world.data
    assert expected == decisions(spacy_disambig.build(data))
    nlp.to_disk(copy.parent)
    forbid_building(monkeypatch)
    again = spacy.load(copy.parent)
    assert decisions(again) == expected
    assert json.dumps(Dialogue(again).kb.world.data) == json.dumps(data)
    assert [fact["id"] for fact in data["facts"]] == ["f2"]


def test_damaged_bytes_are_reported(saved):
    data = Dialogue(spacy.load(saved[0])).kb.to_bytes()
    with pytest.raises(DisambigError, match="damaged"):
        WorldKB(Vocab()).from_bytes(data[: len(data) // 2])


def test_a_world_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(validation, "MOST_ENTITIES", 2)
    with pytest.raises(WorldError, match="3 entities are more than a world can hold, 2"):
        WorldKB(Vocab(), {"a": {}, "b": {}, "c": {}})
    kb = WorldKB(Vocab(), {"a": {}, "b": {}})
    with pytest.raises(WorldError, match="more than a world can hold"):
        kb.add("c")
    assert len(kb) == 2


def test_a_file_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(validation, "LARGEST_FILE", 10)
    (tmp_path / "huge.json").write_text("this is not even JSON")
    with pytest.raises(WorldError, match=r"huge\.json: 21 bytes are more than a world file can hold"):
        spacy_disambig.build(tmp_path / "huge.json")


def test_a_misspelt_id_gets_a_suggestion(saved):
    with pytest.raises(WorldError, match='Did you mean "vorpal_sword"'):
        Dialogue(spacy.load(saved[0])).kb.get("vorpla_sword")


def test_a_scope_may_hold_thousands():
    world = {f"coin_{n}": {"display": "coin", "location": "bag"} for n in range(LARGE + 1)}
    world |= {"bag": {"location": "vault"}, "key_1": {"display": "key", "part_of": "bag"}, "key_2": {"display": "key"}}
    chat = Dialogue(spacy_disambig.build(world))
    assert chat("take the key", scope=["vault"])._.mentions[0].entities == ("key_1",)
    assert len(chat("take the coins")._.mentions[0].entities) == LARGE + 1
    assert len(chat("take a coin")._.mentions[0].entities) == 1
    assert chat("take the coin")._.mentions[0].status == "resolved"
