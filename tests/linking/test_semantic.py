"""Vectors as evidence: from the default sentence model, and from a pipeline's own word vectors."""

import json
import os
import shutil

import numpy as np
import pytest
import spacy
from conftest import ROOT, TOWN, build_semantic, outcome, run_python, say

from spacy_disambig import Dialogue, DisambigError, build
from spacy_disambig.pipeline.matcher import find_kb
from spacy_disambig.semantic import onnx

LIBRARY = ROOT / "tests/worlds/library.json"
DISHES = {"options": ["ember_stew", "moon_cups"]}
ROOM = {"sofa": {"name": "sofa"}, "lamp": {"name": "lamp"}, "dog": {"name": "dog"}}


@pytest.fixture(scope="module")
def semantic_town():
    return build_semantic(TOWN)


@pytest.fixture(scope="module")
def library():
    return build_semantic(LIBRARY)


@pytest.fixture
def encoded(monkeypatch):
    """The texts that the sentence model is given from now on."""
    texts, encode = [], onnx.SentenceModel.encode
    monkeypatch.setattr(onnx.SentenceModel, "encode", lambda self, text: texts.append(text) or encode(self, text))
    return texts


def with_word_vectors():
    nlp = spacy.blank("en")
    meanings = {"sofa perch": [1, 0, 0, 0], "lamp": [0, 1, 0, 0], "pork meat": [0, 0, 1, 0], "coconut": [0, 0, 0, 1]}
    for words, vector in meanings.items():
        for word in words.split():
            nlp.vocab.set_vector(word, np.array(vector, np.float32))
    return nlp


def test_a_synonym_is_linked_and_a_neighbour_is_not():
    nlp = build_semantic(ROOM)
    assert outcome(nlp("move the couch")) == ["sofa"]
    assert "dog" not in outcome(nlp("feed the cat"))


def test_a_paraphrase_of_a_description_is_asked_about(semantic_town, town):
    chat = Dialogue(semantic_town)
    assert outcome(chat("find the fellow who fits hooves")) == ["?gregor"]
    assert outcome(chat("yes")) == ["gregor"]
    assert outcome(say(town, "find the fellow who fits hooves")) == []


def test_a_clause_ranks_namesakes_by_meaning(semantic_town):
    first, second = say(semantic_town, "find the smith who fits hooves")._.mentions[0].candidates
    assert (first.id, second.id) == ("gregor", "elena")
    assert first.probability > 3 * second.probability
    assert any("further in meaning" in reason for reason in second.reasons)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("find the fellow who shoes horses", ["gregor"]),
        ("find the fellow who flies airplanes", []),
        ("find the fellow who steals horses", ["?gregor"]),
        ("find the smith who flies airplanes", ["?elena gregor"]),
        ("find the smith who doesn't fit hooves", ["?elena gregor"]),
        ("I once knew a fellow who fitted hooves", []),
    ],
)
def test_meaning_makes_no_confident_wrong_link(semantic_town, text, expected):
    assert outcome(say(semantic_town, text)) == expected


@pytest.mark.parametrize(
    ("reply", "options", "expected"),
    [
        ("the one with meat", DISHES, "ember_stew"),
        ("the sweet one", DISHES, "moon_cups"),
        ("not the sweet one", DISHES, "ember_stew"),
        ("the one without eggs", DISHES, "moon_cups"),
        ("the one about an astronaut", {"options": ["salt_road", "cold_orbit"]}, "cold_orbit"),
    ],
)
def test_a_reply_is_ranked_by_meaning(library, reply, options, expected):
    first, second = Dialogue(library)(reply, pending=options)._.mentions[0].candidates
    assert first.id == expected
    assert first.probability > second.probability


@pytest.mark.parametrize("reply", ["the one my aunt likes", "I have to go", "the kitchen is on fire", "never mind"])
def test_a_reply_that_picks_nothing_is_not_linked(library, reply):
    assert all(mention.status != "resolved" for mention in Dialogue(library)(reply, pending=DISHES)._.mentions)


def test_a_fresh_process_loads_the_vectors_and_stays_offline(semantic_town, tmp_path):
    semantic_town.to_disk(tmp_path)
    script = """if True:
        import json, os, socket, sys, spacy
        from spacy_disambig.semantic.onnx import SentenceModel
        texts, encode = [], SentenceModel.encode
        SentenceModel.encode = lambda self, text: texts.append(text) or encode(self, text)
        socket.socket.connect = None
        nlp = spacy.load(sys.argv[1])
        at_load = len(texts)
        found = [(c.id, c.probability) for c in nlp(sys.argv[2])._.mentions[0].candidates]
        print(json.dumps([at_load, found, os.environ["HF_HUB_DISABLE_TELEMETRY"], os.environ["ORT_DISABLE_TELEMETRY"]]))
    """
    text = "find the smith who fits hooves"
    env = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    done = run_python("-c", script, tmp_path, text, env=env)
    assert done.returncode == 0, done.stderr
    at_load, found, *telemetry_off = json.loads(done.stdout)
    assert at_load == 2  # one shows that the model runs, and one that it is the same model
    assert found == [[c.id, c.probability] for c in semantic_town(text)._.mentions[0].candidates]
    assert telemetry_off == ["1", "1"]


@pytest.mark.parametrize(("model", "revision"), [(onnx.DEFAULT_MODEL, onnx.DEFAULT_REVISION), ("own/model", None)])
def test_a_download_is_pinned_and_sends_no_telemetry(model, revision, monkeypatch, tmp_path):
    """The hub's library is imported already, with its telemetry on, and its cache is empty."""
    hub = pytest.importorskip("huggingface_hub")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "0")
    monkeypatch.setattr(hub.constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.utils._headers.is_torch_available", lambda: True)
    requests = []

    def download(name, file, revision=None):
        requests.append((revision, "torch" in hub.utils.build_hf_headers(token=False)["user-agent"]))
        return file

    download(model, "before")
    monkeypatch.setattr(hub, "hf_hub_download", download)
    onnx._download(model, "tokenizer.json")
    assert requests == [(None, True), (revision, False)]


def test_the_cache_serves_the_pinned_revision(library):
    assert onnx._download(onnx.DEFAULT_MODEL, "tokenizer.json").parent.name == onnx.DEFAULT_REVISION


def test_a_turn_encodes_only_what_is_said(library, encoded):
    Dialogue(library)("the one with sausage", pending=DISHES)
    assert set(encoded) <= {"sausage"}


def test_vectors_follow_the_world(encoded):
    nlp = build_semantic({"ada": {"name": "Ada", "type": "person", "description": "She keeps bees. She is tall."}})
    kb, text = find_kb(nlp), "find the person who cures illness"
    assert outcome(say(nlp, text)) == []
    encoded.clear()
    kb.update("ada", description="She is a doctor who heals the sick. She is tall.")
    assert encoded == ["She is a doctor who heals the sick."]
    assert outcome(say(nlp, text)) == ["?ada"]
    kb.add("sofa", name="sofa")
    assert outcome(say(nlp, "move the couch")) == ["sofa"]
    kb.remove("sofa")
    assert outcome(say(nlp, "move the couch")) == []
    assert not any("sofa" in text or "bees" in text for text in kb.world.meanings.to_dict()["texts"])


def test_a_model_in_a_folder(library, tmp_path, cli):
    folder = tmp_path / "model"
    folder.mkdir()
    shutil.copy(onnx._download(onnx.DEFAULT_MODEL, "tokenizer.json"), folder)
    (folder / "model.onnx").symlink_to(onnx._download(onnx.DEFAULT_MODEL, "onnx/model.onnx"))
    (tmp_path / "room.json").write_text(json.dumps(ROOM))
    assert cli("build", "room.json", "-o", "saved", "--semantic-model", "model")[0] == 0
    assert outcome(spacy.load(tmp_path / "saved")("move the couch")) == ["sofa"]
    shutil.rmtree(folder)
    with pytest.raises(DisambigError, match=r"built with a sentence model.*no such folder"):
        spacy.load(tmp_path / "saved")


def test_a_folder_that_is_no_model_is_named(library, tmp_path):
    with pytest.raises(DisambigError, match=r"needs tokenizer\.json"):
        build(ROOM, semantic=tmp_path)
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("junk")
    with pytest.raises(DisambigError, match="can't be run as a sentence model"):
        build(ROOM, semantic=tmp_path)


def test_the_flag(library, cli, tmp_path):
    (tmp_path / "room.json").write_text(json.dumps(ROOM))
    (tmp_path / "log.jsonl").write_text('{"text": "move the couch"}\n')
    assert cli("annotate", "room.json", "log.jsonl", "-o", "out.jsonl", "--semantic")[0] == 0
    assert json.loads((tmp_path / "out.jsonl").read_text())["mentions"][0]["entities"] == ["sofa"]


def test_word_vectors_serve_the_same_end(tmp_path):
    world = json.loads(LIBRARY.read_text())["entities"] | {"sofa": {"name": "sofa"}}
    build(world, with_word_vectors()).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert outcome(nlp("move the perch")) == ["sofa"]
    assert outcome(Dialogue(nlp)("the one with meat", pending=DISHES)) == ["ember_stew"]
    assert outcome(Dialogue(nlp)("the one with zorblat", pending=DISHES)) == ["?ember_stew moon_cups"]
    assert outcome(build(world, with_word_vectors(), semantic=False)("move the perch")) == []


def test_the_default_imports_no_extra():
    script = """if True:
        import sys, spacy_disambig, spacy_disambig.cli
        spacy_disambig.build(sys.argv[1])("find the smith who fits hooves")
        print(sorted({"onnxruntime", "tokenizers", "huggingface_hub", "sqlalchemy"} & sys.modules.keys()))
    """
    assert run_python("-c", script, TOWN).stdout.strip() == "[]"


def test_a_missing_extra_says_what_to_install(monkeypatch, cli):
    monkeypatch.setattr(onnx, "find_spec", lambda name: None)
    code, printed = cli("build", TOWN, "-o", "saved", "--semantic")
    assert code != 0
    assert "pip install '.[semantic]'" in printed
    assert outcome(build(ROOM, with_word_vectors(), semantic=True)("move the couch")) == ["sofa"]


@pytest.mark.parametrize("value", ["", 3])
def test_a_value_that_names_no_model(value):
    with pytest.raises(DisambigError, match="semantic: expected True, False"):
        build(ROOM, semantic=value)
