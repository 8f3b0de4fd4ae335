"""Words that the world lacks reach its own through vectors: a pipeline's, or the sentence model's."""

import numpy as np
import pytest
import spacy
from conftest import ROOT, build_semantic, outcome, say

from spacy_disambig import Dialogue, build

FAIR = ROOT / "tests/worlds/fair.json"
OUTINGS = {
    "heist": {"display": "Night Heist", "type": "movie"},
    "derby": {"display": "Harbour Derby", "type": "event", "attributes": {"venue": "Old Ground"}},
    "heron": {"display": "Grey Heron", "type": "hotel"},
    "reel": {"display": "Silent Film Society", "type": "club"},
}
# A word, the word that it is near, and their cosine. All other words are unrelated.
NEIGHBOURS = [
    ("perch", "sofa", 0.95),
    ("mascot", "dog", 0.82),
    ("barrel", "drum", 0.4),
    ("spectacles", "glasses", 0.9),
    ("film", "movie", 0.95),
    ("gala", "event", 0.4),
    ("venue", "event", 0.5),
    ("lobby", "hotel", 0.5),
]


def with_vectors(world, pruned=False):
    nlp, axes = spacy.blank("en"), iter(np.eye(2 * len(NEIGHBOURS), dtype="f"))
    known = {word: next(axes) for word in dict.fromkeys(word for _, word, _ in NEIGHBOURS)}
    near = {word: cosine * known[other] + (1 - cosine**2) ** 0.5 * next(axes) for word, other, cosine in NEIGHBOURS}
    for word, vector in (known | near).items():
        nlp.vocab.set_vector(word, vector)
    for number in range(2000 if pruned else 0):
        nlp.vocab.vectors.add(nlp.vocab.strings.add(f"rare{number}"), row=0)
    return build(world, nlp=nlp)


@pytest.fixture(scope="module")
def fair():
    return with_vectors(FAIR)


@pytest.fixture(scope="module")
def outings():
    return with_vectors(OUTINGS)


@pytest.mark.parametrize(
    ("text", "context", "expected"),
    [
        ("take the perch", {}, ["toy_sofa"]),
        ("take the black perch", {}, []),
        ("take the perch", {"scope": ["wall"]}, []),
        ("take the perches", {}, []),
        ("She slept on the perch all night.", {}, []),
        ("take the mascot", {}, ["?toy_dog"]),
        ("the mascot", {}, ["?toy_dog"]),
        ("Is this all about the mascot?", {}, []),
        ("take the red barrel", {"scope": ["stall"]}, ["?red_drum"]),
        ("take the red barrel", {}, []),
        ("take the barrel", {"scope": ["stall"]}, []),
        ("take the barrel in the toy stall", {"scope": ["stall"]}, ["stall"]),
        ("burn the red dragon", {"scope": ["stall"]}, []),
        ("the sailor with a moustache and spectacles", {}, ["bram"]),
    ],
)
def test_a_strange_word_is_linked_asked_about_or_left_by_how_near_it_is(fair, text, context, expected):
    assert outcome(say(fair, text, **context)) == expected


def test_the_reason_names_the_word_that_was_reached(fair):
    reasons = say(fair, "take the perch")._.mentions[0].candidates[0].reasons
    assert any(reason.startswith('"perch" may mean "sofa"') for reason in reasons)


def test_an_answer_about_a_guess_is_remembered(fair):
    chat = Dialogue(fair)
    chat("take the mascot")
    assert outcome(chat("yes")) == ["toy_dog"]
    assert outcome(chat("drop the mascot")) == ["toy_dog"]


def test_pruned_vectors_are_too_coarse_to_link_by():
    assert outcome(say(with_vectors(FAIR, pruned=True), "take the perch")) == ["?toy_sofa"]


@pytest.mark.parametrize(
    ("before", "text", "expected"),
    [
        ("Night Heist is on tonight.", "Who is in the film?", ["heist"]),
        ("Harbour Derby is on tonight.", "Who is in the film?", []),
        ("Harbour Derby is on tonight.", "How long is the gala?", ["?derby"]),
        ("Grey Heron has a room.", "How long is the gala?", []),
        ("Harbour Derby is on tonight.", "How long is a gala?", []),
        ("Harbour Derby is on tonight.", "Where is the venue?", []),
        ("Grey Heron has a room.", "Where is the lobby?", []),
    ],
)
def test_another_word_for_what_was_mentioned(outings, before, text, expected):
    chat = Dialogue(outings, scope=["heist", "derby", "heron"])
    chat(before)
    assert outcome(chat(text)) == expected


def test_a_far_guess_from_history_needs_a_scope(outings):
    chat = Dialogue(outings)
    chat("Harbour Derby is on tonight.")
    assert outcome(chat("How long is the gala?")) == []


def test_the_sentence_model_finds_synonyms():
    nlp = build_semantic(FAIR)
    assert outcome(say(nlp, "take the couch")) == ["toy_sofa"]
    first, second = say(nlp, "the sailor with a mustache and glasses")._.mentions[0].candidates[:2]
    assert first.id == "bram" and first.probability > 2 * second.probability
    assert outcome(say(nlp, "take the cat")) == []
    assert outcome(say(nlp, "take the umbrella")) == []


def test_talk_that_is_mostly_about_other_things_prompts_no_guess(fair):
    chat = Dialogue(fair)
    for _ in range(10):
        chat("The wind tore the roof from the barn, and the rain filled the ditch.")
    assert outcome(chat("take the mascot")) == []


def test_people_who_talk_among_themselves_prompt_no_guess(fair):
    chat = Dialogue(fair)
    for speaker in ("abel", "bram", "cole"):
        chat("Good morning.", speaker=speaker)
    assert outcome(chat("take the mascot", speaker="abel")) == []
    assert outcome(chat("take the perch", speaker="abel")) == ["toy_sofa"]
