"""`Doc.to_json` and `from_json` carry the results."""

import json

import pytest
import spacy
from spacy.tokens import Doc

from spacy_disambig import Dialogue, DisambigError


def to_json(doc):
    return json.loads(json.dumps(doc.to_json(underscore=["disambig_record"])))


def from_json(data):
    return Doc(spacy.blank("en").vocab).from_json(data)


def results(doc):
    spans = [(span.text, span.label_, span.kb_id_, span._.candidates) for span in doc.spans.get("mentions", ())]
    return doc._.mentions, doc._.pending_question, doc._.completed_request, doc._.disambig_context, spans


def test_results_survive(town):
    chat = Dialogue(town)
    docs = [chat("give the rope to the smith", known=["rope"]), chat("the woman"), town.make_doc("not annotated")]
    assert docs[0]._.pending_question and docs[1]._.completed_request
    assert [results(from_json(to_json(doc))) for doc in docs] == list(map(results, docs))


def test_editing_the_json_leaves_the_doc_alone(town):
    doc = town("take the rope")
    doc.to_json(underscore=["disambig_record"])["_"]["disambig_record"]["mentions"].clear()
    assert doc._.mentions


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ([], "expected an object"),
        ({"version": 99}, "Upgrade"),
        ({"version": "one"}, "damaged"),
        ({"mentions": [{"start": 0}]}, "damaged"),
        ({"unlinked": [{"start": 0}]}, "damaged"),
        ({"pending_question": "which?"}, "damaged"),
    ],
)
def test_a_record_that_cannot_be_read(town, record, message):
    with pytest.raises(DisambigError, match=message):
        from_json(to_json(town("take the rope")) | {"_": {"disambig_record": record}})


def test_the_record_of_a_longer_text(town):
    with pytest.raises(DisambigError, match="another text"):
        town.make_doc("hi")._.disambig_record = town("take the rope")._.disambig_record
