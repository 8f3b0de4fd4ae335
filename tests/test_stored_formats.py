"""What users stored with a release must open in every later one. Never rewrite a fixture: add one for a new version."""

import json
import shutil
from contextlib import closing

import pytest
import spacy
from conftest import ROOT, TOWN, outcome, read_jsonl, say
from spacy.tokens import Doc, DocBin

from spacy_disambig import (
    Command,
    Dialogue,
    DisambigError,
    Mention,
    Preferences,
    Question,
    Request,
    Unlinked,
    WorldKB,
    build,
)
from spacy_disambig.resources import parse_toml
from spacy_disambig.service import store
from spacy_disambig.service.service import Service
from spacy_disambig.service.turns import AnswerFormat

FIXTURES = ROOT / "tests/fixtures"
SECOND = FIXTURES / "release_2"  # from write_fixtures.py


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


def stored(name):
    return json.loads((SECOND / name).read_text(encoding="utf-8"))


def lost(before, after, place=""):
    """The places of what was stored and did not come back. Keys may be added, and a version may rise."""
    if isinstance(before, dict) and isinstance(after, dict):
        parts = [(key, before[key], after.get(key, ...)) for key in before if key != "version"]
    elif isinstance(before, list) and isinstance(after, list) and len(before) <= len(after):
        parts = [(index, item, after[index]) for index, item in enumerate(before)]
    else:
        return [] if before == after else [place]
    return [found for key, old, new in parts for found in lost(old, new, f"{place}/{key}")]


@pytest.fixture(scope="module")
def boatyard():
    return load_pipeline(SECOND / "pipeline")


@pytest.mark.parametrize("source", ["file", "pipeline", "bytes"])
def test_a_world_keeps_its_relations_stacks_states_and_verbs(boatyard, source):
    if source == "bytes":
        nlp = build(WorldKB(boatyard.vocab).from_bytes((SECOND / "kb.bin").read_bytes()))
    else:
        nlp = build(SECOND / "world.json") if source == "file" else boatyard
    kb = Dialogue(nlp).kb
    assert {key: kb.get(key) for key in kb.get_entity_strings()} == stored("world.json")["entities"]
    for text, entity in (("call Ravi's mother", "oda"), ("jemmy the crate", "blue_crate"), ("take 3 rivets", "rivets")):
        assert outcome(say(nlp, text)) == [entity]
    learned = [] if source == "file" else stored("pipeline/disambig_matcher/learned.json")["aliases"]
    assert lost(learned, [alias.to_dict() for alias in kb.learned_aliases]) == []


def test_a_pipeline_keeps_its_learned_words_its_span_groups_and_every_weight(boatyard):
    doc = boatyard("fetch the grumbler")
    assert [span.kb_id_ for span in doc.spans["links"]] == ["winch"]
    assert list(boatyard.get_pipe_config("disambig_phrases")["spans"]) == ["ents", "parts"]
    written = parse_toml((SECOND / "pipeline/disambig_ranker/weights.toml").read_text(encoding="utf-8"))
    assert lost(written, parse_toml(boatyard.get_pipe("disambig_ranker").weights.to_toml())) == []


def test_a_state_keeps_its_speakers_commands_and_what_was_taught(boatyard):
    chat = Dialogue.from_dict(boatyard, state := stored("dialogue.json"))
    assert lost(state, chat.to_dict()) == []
    assert outcome(chat("call the welder", "oda")) == ["ravi"]


def test_an_imported_catalog_and_a_statement_that_awaits_an_answer():
    nlp = build(SECOND / "catalog.json", policy="strict")
    chat = Dialogue.from_dict(nlp, state := stored("statement.json"))
    assert lost(state, chat.to_dict()) == []
    request = chat.resolve("masts")
    assert request.filled == 'select "masts"."name" from "main"."hulls", "main"."masts"; vacuum'
    assert [part.text for part in request.unread] == ["vacuum"]
    assert [part.text for part in chat.resolve("delete from spares").unread] == ["spares"]  # the temporary table
    assert "main.hulls.timber='larch'" in outcome(say(nlp, "count hulls of larch"))


def test_a_doc_as_json(boatyard):
    doc = Doc(boatyard.vocab).from_json(stored("doc.json"))
    assert [(one.entities, one.role, one.quantity) for one in doc._.mentions] == [
        (("ravi",), "to", None),
        (("rivets",), "object", 3),
    ]
    assert (doc._.commands[0].verb, doc._.unlinked[0].text) == ("give", "the tuba")


def test_an_annotated_log_with_commands_and_unread_parts(cli):
    turns = read_jsonl(SECOND / "annotated.jsonl")
    lists = {"mentions": Mention, "commands": Command, "unlinked": Unlinked}
    results = [(kind, one) for key, kind in lists.items() for turn in turns for one in turn[key]]
    for key, kind in (("pending_question", Question), ("completed_request", Request)):
        results += [(kind, turn[key]) for turn in turns if key in turn]
    assert len({kind for kind, _ in results}) == 5 and turns[-1]["completed_request"]["unread"]
    assert [lost(one, kind.from_dict(one).to_dict()) for kind, one in results] == [[]] * len(results)
    assert cli("report", SECOND / "annotated.jsonl", "-o", "report.html") == (0, "report.html: 9 turns\n")


def test_labels_from_the_report(cli):
    scores = json.loads(cli("evaluate", SECOND / "world.json", SECOND / "labels.jsonl", "--json", "--no-trade")[1])
    assert (scores["cases"], scores["accuracy"]) == (3, 1)  # the half-reviewed turn's other link is no stray


def test_a_forks_changes(boatyard):
    fork = Dialogue(boatyard).kb.fork(changes := stored("changes.json"))
    assert lost(changes, fork.changes()) == []
    assert fork.contents("kit") == ["rivets", "mallet"] and "red_crate" not in fork


def test_a_servers_store(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "KEY_LIFETIME", float("inf"))
    with closing(store.Store(shutil.copytree(SECOND / "store", tmp_path / "store"))) as opened:
        service = Service(build(SECOND / "world.json"), opened)

        def take_turn(text, key):
            return json.loads(service.take_turn("kit", "d", {"text": text}, AnswerFormat(), key))

        assert service.world(store.SHARED).get("winch")["location"] == "kit"
        assert lost(stored("changes.json"), service.world("oda").changes()) == []
        assert take_turn("paint the crate", "first")["pending_question"]
        assert json.loads(service.save_dialogue("kit", "d"))["turns"] == 1  # so that was the stored answer
        assert take_turn("the blue one", "second")["completed_request"]["filled"] == "paint the blue crate"
