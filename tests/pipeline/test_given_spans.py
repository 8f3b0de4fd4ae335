"""The caller's spans come in by `spans`, and the mentions go out by `spans_key`."""

import json

import pytest
import spacy
from conftest import TOWN
from spacy.tokens import DocBin, Span

from spacy_disambig import Dialogue, DisambigError, build

TEXT = "give the rope to Elena"


def given(nlp, doc):
    return nlp(doc, disable=["disambig_matcher", "disambig_ranker"])._.disambig_hints.given


def test_entities_are_read_by_default():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": "Elena", "id": "elena"}])
    assert given(build(TOWN, nlp), TEXT) == ((17, 22, "PERSON", ("elena",)),)


def test_a_parse_and_entities_arrive_together(parsed_town):
    doc = parsed_town("We met the baker in Paris.", disable=["disambig_matcher", "disambig_ranker"])
    assert doc._.disambig_hints.verbs == {3} and doc._.disambig_hints.given == ((20, 25, "GPE", ()),)


def test_only_the_named_groups_are_read_and_the_setting_is_saved(tmp_path):
    build(TOWN, spans=["mine", "absent", "again"]).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    doc = nlp.make_doc(TEXT)
    doc.ents = doc.spans["other"] = [Span(doc, 4, 5, "PERSON")]
    doc.spans["mine"] = [Span(doc, 1, 3, "THING", kb_id="Q1", span_id="rope"), doc[2:3], doc[0:0]]
    doc.spans["again"] = [doc[2:3]]
    assert given(nlp, doc) == ((5, 13, "THING", ("Q1", "rope")), (9, 13, "", ()))


def test_earlier_mentions_are_not_read_back(town):
    nlp = build(TOWN, spans=["mentions"], spans_key="again")
    assert given(nlp, town(TEXT)) == ()
    doc = town(TEXT)
    doc.spans["mentions"] = [Span(doc, 2, 3, "THING")]
    assert given(nlp, doc) == ((9, 13, "THING", ()),)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"spans": "ents"}, "spans: expected a list"),
        ({"spans": None}, "spans: expected a list"),
        ({"spans": ["ents", 3]}, "spans: .* found the number 3"),
        ({"spans": ["mentions"]}, "Choose another `spans_key`"),
        ({"spans_key": ""}, "spans_key: expected the name"),
        ({"spans_key": None}, "spans_key: expected the name"),
    ],
)
def test_bad_settings_leave_the_pipeline_as_it_was(settings, message):
    nlp = spacy.blank("en")
    with pytest.raises(DisambigError, match=message):
        build(TOWN, nlp, **settings)
    assert nlp.pipe_names == []


@pytest.mark.parametrize("spans", ["ents", [""], [1]])
def test_bad_settings_in_a_config(spans):
    with pytest.raises(ValueError, match="spans"):
        spacy.blank("en").add_pipe("disambig_phrases", config={"spans": spans})


def test_the_mentions_go_where_spans_key_says(cli, tmp_path):
    nlp = build(TOWN, spans_key="links")
    for doc in (nlp(TEXT), Dialogue(nlp)(TEXT)):
        assert list(doc.spans) == ["links"] and doc.spans["links"][0]._.candidates[0].id == "rope"
    nlp.to_disk(tmp_path / "saved")
    (tmp_path / "log.jsonl").write_text(f"{json.dumps({'text': TEXT})}\n{{broken\n")
    cli("annotate", "saved", "log.jsonl", "-o", "out.spacy")
    docs = DocBin().from_disk(tmp_path / "out.spacy").get_docs(nlp.vocab)
    assert [{key: len(group) for key, group in doc.spans.items()} for doc in docs] == [{"links": 2}, {"links": 0}]
