"""A component serves the pipeline that it is in, wherever it came from."""

import pickle

import pytest
import spacy
from conftest import outcome

from spacy_disambig import Dialogue, DisambigError, build

NAMES = ("disambig_phrases", "disambig_matcher", "disambig_ranker")
PORT = {"harbour": {}, "mill": {}}
ZOO = {
    "z": {"display": "zebra"},
    "swing": {"display": "swing and slide"},  # one phrase only to a chunker that has this world's names
    "red": {"display": "red parrot"},
    "blue": {"display": "blue parrot"},
}


@pytest.mark.parametrize("sourced", [NAMES[:1], NAMES[2:], NAMES[::2]], ids=["phrases", "ranker", "both"])
def test_sourced_components_use_the_world_beside_them(sourced):
    port, nlp = build(PORT), spacy.blank("en")
    for name in NAMES:
        nlp.add_pipe(name, source=port if name in sourced else None)
    nlp.get_pipe("disambig_matcher").initialize(world=ZOO)
    for say in (nlp, Dialogue(nlp)):
        assert outcome(say("take the zebra to the swing and slide")) == ["z", "swing"]
    assert outcome(port("go to the mill")) == ["mill"]


def test_a_config_can_source_them(tmp_path):
    build(PORT, policy="guess").to_disk(tmp_path)
    config = spacy.blank("en").config
    config["nlp"]["pipeline"] = list(NAMES)
    config["components"] = {name: {"source": str(tmp_path)} for name in NAMES} | {NAMES[1]: {"factory": NAMES[1]}}
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    nlp.get_pipe("disambig_matcher").initialize(world=ZOO)
    assert outcome(nlp("take the zebra to the swing and slide")) == ["z", "swing"]
    assert not nlp("feed the parrot")._.is_ambiguous  # the policy came with the ranker


@pytest.fixture(scope="module")
def two_sets():
    nlp = build(PORT, spans_key="places")
    for name in NAMES:
        nlp.add_pipe(name, name=f"zoo_{name}")
    nlp.get_pipe("zoo_disambig_matcher").initialize(world=ZOO)
    return nlp


def links(doc):
    return {key: [span.kb_id_ for span in group if span.kb_id_] for key, group in doc.spans.items()}


def test_each_set_has_its_own_world_and_spans(two_sets, tmp_path):
    two_sets.to_disk(tmp_path)
    texts = ["the zebra ran to the mill", "find the harbour"]
    expected = [{"places": ["mill"], "mentions": ["z"]}, {"places": ["harbour"], "mentions": []}]
    for nlp in (two_sets, spacy.load(tmp_path)):
        assert [links(nlp(text)) for text in texts] == list(map(links, nlp.pipe(texts))) == expected


def test_a_dialogue_belongs_to_the_last_set(two_sets):
    chat = Dialogue(two_sets)
    assert "z" in chat.kb
    assert links(chat("the parrot flew to the mill"))["places"] == ["mill"]
    assert outcome(chat("the second one"))[0] in ("red", "blue")


def test_disabling_the_last_set_hands_dialogues_to_the_first(two_sets):
    with two_sets.select_pipes(enable=NAMES):
        chat = Dialogue(two_sets)
        chat("go to the mill")
        assert "mill" in chat.kb and links(chat("burn it")) == {"places": ["mill"]}


@pytest.mark.parametrize("missing", NAMES)
def test_a_disabled_component_is_reported(missing):
    nlp = build(PORT)
    chat = Dialogue(nlp)
    chat("go to the mill")
    with nlp.select_pipes(disable=missing), pytest.raises(DisambigError, match="in that order"):
        chat("go to the mill")


def test_a_half_annotated_doc_does_not_take_the_world_along():
    nlp = build(ZOO)
    doc = nlp("take the zebra", disable=["disambig_ranker"])
    assert b"parrot" not in pickle.dumps(doc.user_data)
    assert outcome(nlp.get_pipe("disambig_ranker")(doc.copy())) == ["z"]
    assert outcome(nlp(pickle.loads(pickle.dumps(doc)))) == ["z"]
