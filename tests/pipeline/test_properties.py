"""What must hold whatever is said."""

import json
import re

import pytest
from conftest import TOWN, outcome
from hypothesis import given
from hypothesis import strategies as st

from spacy_disambig import Dialogue, DisambigError, build
from spacy_disambig.batch.annotate import Annotator
from spacy_disambig.batch.log import Line

WORLD = json.loads(TOWN.read_text(encoding="utf-8"))
REVERSED = build(WORLD | {"entities": dict(reversed(WORLD["entities"].items()))})
GLUE = """the a all both but except not and , . ? 's - of in on by from with without to one ones other here my his it
          them that who is take put give two 2 most bigger cheapest red will everything"""
WORDS = sorted({*re.findall(r"\w+", " ".join(entity["display"] for entity in WORLD["entities"].values()))})
words = st.sampled_from(GLUE.split()) | st.sampled_from([*WORDS, *map(str.lower, WORDS), "smith", "keys", "guards"])
sentences = st.lists(words, max_size=12).map(" ".join)
noise = st.lists(words | st.text(max_size=5), max_size=10).map("".join) | st.text()
contexts = st.fixed_dictionaries(
    {}, optional={"location": st.sampled_from(["mill", "castle"]), "policy": st.sampled_from(["guess", "strict"])}
)


def check(mention, text):
    assert text[mention.start : mention.end] == mention.text != ""
    probabilities = [candidate.probability for candidate in mention.candidates]
    assert probabilities == sorted(probabilities, reverse=True) and 0 <= sum(probabilities) <= 1 + 1e-9
    ids = [candidate.id for candidate in mention.candidates]
    assert len(set(ids)) == len(ids) and set(mention.entities) <= set(ids)
    assert bool(mention.entities) == (mention.status != "unknown")
    assert bool(mention.basis) == (mention.status == "resolved")
    for qualifier in mention.qualifiers:
        assert mention.start <= qualifier.start < qualifier.end <= mention.end
        check(qualifier, text)


@given(st.lists(sentences | noise, max_size=3), contexts)
def test_any_text_gives_well_formed_mentions(town, texts, context):
    chat = Dialogue(town, **context)
    for text in texts:
        doc = chat(text)
        assert len(doc.spans["mentions"]) == len(doc._.mentions)
        for mention in doc._.mentions:
            check(mention, doc.text)


@given(sentences, contexts)
def test_the_order_of_the_world_decides_nothing(town, text, context):
    assert outcome(Dialogue(town, **context)(text)) == outcome(Dialogue(REVERSED, **context)(text))


@given(st.lists(sentences | noise, max_size=4))
def test_a_log_is_annotated_as_a_dialogue_would_be(town, texts):
    chat, lines = Dialogue(town), [Line(1, "", {"dialogue": "d", "text": text}) for text in texts]
    expected = [[mention.to_dict() for mention in chat(text)._.mentions] for text in texts]
    assert [result.mentions for result in Annotator(town).annotate(lines, {})] == expected


@given(sentences, sentences)
def test_what_was_said_in_another_dialogue_changes_nothing(town, earlier, text):
    Dialogue(town).kb.world.memo.clear()
    fresh = town(text)._.mentions
    for other in (earlier, text.upper(), text.title(), f"{text} {earlier}"):
        town(other)
    assert town(text)._.mentions == fresh


@given(sentences | noise, contexts)
def test_the_components_agree_with_a_dialogue_that_goes_around_them(town, text, context):
    direct = Dialogue(town)(text, **context)
    doc = town.make_doc(direct.text)
    doc._.disambig_context = context
    assert town(doc).user_data == direct.user_data


def test_a_turn_past_the_limit_is_refused(town):
    with pytest.raises(DisambigError, match="longer than 1,000,000 characters"):
        Dialogue(town)("rope " * 200_001)


def test_very_long_and_deeply_nested_turns(town):
    for piece in ("the key in ", "Gregor's ", "red ", "red and ", "all but ", "rope, "):
        assert town(f"take {piece * 1500} box")._.mentions
