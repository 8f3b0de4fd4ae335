"""What becomes of the spans that an earlier component marks."""

import pytest
import spacy
from conftest import load_model, outcome, say
from spacy.tokens import Span

from spacy_disambig import Dialogue, build

HARBOUR = {
    "ida": {"display": "Ida Voss", "type": "person", "pronoun": "she", "aliases": ["pilot"]},
    "tom": {"display": "Tom Reed", "type": "person", "pronoun": "he", "aliases": ["pilot"]},
    "idas_oar": {"display": "oar", "part_of": "ida"},
    "toms_oar": {"display": "oar", "part_of": "tom"},
    "north": {"display": "north quay", "type": "place"},
    "south": {"display": "south quay", "type": "place"},
    "north_crane": {"display": "crane", "location": "north"},
    "south_crane": {"display": "crane", "location": "south", "adjectives": ["blue"]},
    "tug": {"display": "Patience", "type": "boat"},
}
NICKNAMES = {"Skipper": "ida", "Windy End": "north", "NQ-7": "north_crane", "old faithful": "tug", "Nobody": "Q5"}
NICKNAMES |= {"Number One": "tom", "⚓": "tug", "NQ++": "north_crane", "Rusty Jib": "south_crane"}


def with_ruler(factory="entity_ruler", **options):
    nlp = spacy.blank("en")
    patterns = [{"label": "THING", "pattern": words, "id": key} for words, key in NICKNAMES.items()]
    nlp.add_pipe(factory).add_patterns(patterns)
    return build(HARBOUR, nlp, **options)


@pytest.fixture(scope="module", params=["ents", "group"])
def ruled(request):
    return with_ruler() if request.param == "ents" else with_ruler("span_ruler", spans=["ruler"])


def marked(text, *spans):
    nlp = build(HARBOUR, spans=["mine"])
    doc = nlp.make_doc(text)
    doc.spans["mine"] = [Span(doc, start, end, "THING", kb_id=kb_id) for start, end, kb_id in spans]
    return nlp(doc)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ask Skipper", ["ida"]),
        ("moor old faithful and start NQ-7", ["tug", "north_crane"]),
        ("take Skipper's oar", ["idas_oar"]),
        ("start the crane at Windy End", ["north_crane"]),
        ("ask Skipper for her oar", ["ida", "idas_oar"]),
        ("ask Nobody", []),
        ("call the pilot Skipper", ["ida"]),
        ("give crane Skipper", ["?north_crane south_crane", "ida"]),
        ("moor the ⚓ now", ["tug"]),
        ("start the big Rusty Jib", ["south_crane"]),
        ("start the red Rusty Jib", ["!"]),
    ],
)
def test_a_span_with_an_id_is_that_entity(ruled, text, expected):
    assert outcome(ruled(text)) == expected


def test_it_is_a_span_of_the_result(ruled):
    doc = ruled("please moor old faithful now")
    [span] = doc.spans["mentions"]
    assert (span.text, span.kb_id_) == ("old faithful", "tug")


def test_it_answers_a_question_and_is_remembered(ruled):
    chat = Dialogue(ruled)
    assert outcome(chat("call the pilot")) == ["?ida tom"]
    assert outcome(chat("Skipper")) == ["ida"]
    assert outcome(chat("thank her")) == ["ida"]


@pytest.mark.parametrize(
    ("asking", "reply", "expected"),
    [
        ("call the pilot", "anyone but Skipper", "tom"),
        ("call the pilot", "not Skipper", "tom"),
        ("call the pilot", "Skipper and Number One", "ida tom"),
        ("call the pilot", "Number One", "tom"),
        ("take the oar", "Skipper's", "idas_oar"),
        ("start the crane", "the one at Windy End", "north_crane"),
    ],
)
def test_a_reply_goes_by_the_id(ruled, asking, reply, expected):
    chat = Dialogue(ruled)
    chat(asking)
    assert outcome(doc := chat(reply)) == [expected] and doc._.completed_request


def test_its_signs_are_part_of_the_mention(ruled):
    assert [mention.text for mention in ruled("start NQ++ now")._.mentions] == ["NQ++"]


def test_a_word_before_it_overrules_it():
    levers = {colour: {"display": f"{colour} lever"} for colour in ("red", "blue")}
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "THING", "pattern": "lever", "id": "red"}])
    assert [outcome(build(levers, nlp)("pull the blue lever")), outcome(nlp("pull the lever"))] == [["blue"], ["red"]]


def test_an_owner_need_not_be_in_scope(ruled):
    assert outcome(say(ruled, "take Skipper's oar", scope=["idas_oar", "toms_oar"])) == ["idas_oar"]


def test_it_does_not_get_past_the_scope(ruled):
    assert outcome(say(ruled, "start NQ-7", scope=["south"])) == ["!"]


def test_no_group_is_read_unless_it_is_named():
    assert outcome(with_ruler("span_ruler")("ask Skipper")) == outcome(with_ruler(spans=[])("ask Skipper")) == []


def test_an_id_settles_what_the_words_leave_open():
    assert outcome(marked("start the crane")) == ["?north_crane south_crane"]
    assert outcome(marked("start the crane", (1, 3, "south_crane"))) == ["south_crane"]


@pytest.mark.parametrize("order", [1, -1])
def test_of_overlapping_spans_the_longer_link_wins(order):
    spans = [(2, 3, "north"), (2, 4, "north_crane"), (3, 4, "")][::order]
    assert outcome(marked("start the big rig", *spans)) == ["north_crane"]


def test_a_span_without_an_id_vouches_for_an_everyday_word():
    text = "we waited a long time, and it took patience to round the headland"
    assert outcome(marked(text)) == []
    assert outcome(marked(text, (9, 10, ""))) == ["tug"]


@pytest.mark.parametrize("span", [(0, 7, ""), (2, 5, ""), (5, 6, ""), (3, 4, "")])
def test_a_poor_span_loses_to_the_chunker(span):
    assert outcome(marked("start the crane on the south quay", span)) == ["south_crane"]


def test_a_span_that_takes_in_the_verb_loses_too():
    [mention] = marked("grease red crane", (0, 3, ""))._.mentions
    assert mention.text == "red crane"


def test_a_recogniser_can_stand_before_the_matcher():
    doc = build(HARBOUR, load_model())("Tom Reed left two oars with Ida Voss in Lisbon today.")
    assert doc.ents and [found for found in outcome(doc) if found in HARBOUR] == ["tom", "ida"]
