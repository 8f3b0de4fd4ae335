"""What users stored with a release must open in every later one. Never rewrite a fixture: add one for a new version."""

import json
import shutil

import pytest
import spacy
from conftest import ROOT, TOWN, outcome, read_jsonl, say
from spacy.tokens import DocBin

from spacy_disambig import Dialogue, DisambigError, Mention, Preferences, Question, Request, build

FIXTURES = ROOT / "tests/fixtures"


def load_pipeline(folder=FIXTURES / "pipeline_v1"):
    return spacy.load(folder, exclude=["vocab", "tokenizer"])  # those are spaCy's own, and large


@pytest.fixture(scope="module")
def saved():
    return load_pipeline()


def test_a_pipeline_keeps_its_world(saved):
    kb = Dialogue(saved).kb
    assert len(kb) == 4 and kb.get("brass_lamp")["sprite"] == "lamp_01.png"
    assert outcome(say(saved, "auction the lamp")) == ["tin_lamp"]
    assert Dialogue(saved).ask("what about the brass lamp?", {"lit": 1}).facts[0].text == "It still burns."


def test_a_pipeline_keeps_its_weights_and_settings(saved):
    best = say(saved, "take the lamp", known=["tin_lamp"])._.mentions[0].candidates[0]
    assert "the listener knows of it (+4.5)" in best.reasons
    assert saved.get_pipe("disambig_ranker").cfg["threshold"] == 0.85


@pytest.mark.parametrize("part", ["disambig_matcher/world.json", "disambig_ranker/weights.toml"])
def test_a_pipeline_from_a_later_version_is_refused(part, tmp_path):
    folder = shutil.copytree(FIXTURES / "pipeline_v1", tmp_path / "later")
    text = (folder / part).read_text().replace('"version": 1', '"version": 99').replace("version = 1", "version = 99")
    (folder / part).write_text(text)
    with pytest.raises(DisambigError, match="Upgrade"):
        load_pipeline(folder)


def test_a_dialogue_state(town):
    state = json.loads((FIXTURES / "dialogue_v1.json").read_text())
    doc = Dialogue.from_dict(town, state)("the woman", "player")
    assert doc._.completed_request.filled == "give the iron key to Elena"


def test_a_file_of_weights():
    nlp = build(TOWN, weights=FIXTURES / "weights_v1.toml")
    best = say(nlp, "find the smith", recent=["elena"])._.mentions[0].candidates[0]
    assert best.reasons == ('ambiguous alias "smith" (+30)', "mentioned recently (+30)")


def test_preferences(saved, tmp_path):
    preferences = Preferences(shutil.copy(FIXTURES / "preferences_v1.json", tmp_path))
    doc = Dialogue(saved, preferences=preferences)("light the lamp")
    assert doc._.mentions[0].entities == ("tin_lamp", "brass_lamp")


def test_annotated_docs(saved):
    asked, answered, qualified = DocBin().from_disk(FIXTURES / "docs_v1.spacy").get_docs(saved.vocab)
    assert [option.id for option in asked._.pending_question.options] == ["brass_lamp", "tin_lamp"]
    assert answered._.completed_request.filled == "light the tin lamp"
    assert qualified._.mentions[0].qualifiers[0].entities == ("shed",)
    assert qualified.spans["mentions"][0].kb_id_ == "brass_lamp"
    assert asked._.unlinked == ()


def test_an_annotated_log(cli, tmp_path):
    turns = read_jsonl(FIXTURES / "annotated_v1.jsonl")
    assert all(Mention.from_dict(mention).to_dict() == mention for turn in turns for mention in turn["mentions"])
    assert Question.from_dict(turns[0]["pending_question"]).about == "the lamp"
    assert Request.from_dict(turns[1]["completed_request"]).filled == "light the tin lamp"
    cli("report", FIXTURES / "annotated_v1.jsonl", "-o", tmp_path / "report.html")
    assert "brass_lamp" in (tmp_path / "report.html").read_text(encoding="utf-8")
