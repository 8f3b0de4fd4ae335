"""What the cases in everyday_nouns.txt and idioms.txt can't show."""

import pytest
import spacy
from conftest import ROOT, build_semantic, outcome, say

from spacy_disambig import build
from spacy_disambig.lang.language import bundled, load_language
from spacy_disambig.lang.words import lexeme
from spacy_disambig.pipeline.matcher import find_kb

OUTPOST = ROOT / "tests/worlds/outpost.json"


@pytest.fixture(scope="module")
def station():
    return build(OUTPOST)


def test_a_guess_gives_its_reason_and_is_weaker_than_a_name(station):
    [guessed], [named] = (say(station, f"sit on the {noun}")._.mentions for noun in ("couch", "sofa"))
    assert any(reason.startswith('"couch" may mean "sofa"') for reason in guessed.candidates[0].reasons)
    assert guessed.candidates[0].probability < named.candidates[0].probability


@pytest.mark.parametrize(
    ("text", "expected"),
    [("take a quick look", []), ("give me a hand", []), ("take a ladder", ["a ladder"]), ("pet the cat", ["the cat"])],
)
def test_an_idiom_is_not_unlinked_and_a_lost_guess_is(station, text, expected):
    assert [phrase.text for phrase in say(station, text, scope=["hub"])._.unlinked] == expected


def test_a_title_that_opens_with_an_idiom_is_found():
    nlp = build({"saga": {"display": "Once Upon a Time in Orbit", "type": "movie"}})
    assert outcome(say(nlp, "Once upon a Time sounds perfect.", scope=["saga"])) in (["saga"], ["?saga"])


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("A tall, thin clerk with ink on his cuffs.", ["it"]),
        ("Vasco is a clerk.", ["it"]),
        ("The mayor's clerk.", ["it"]),
        ("A clerk hired last spring.", ["it"]),
        ("A clerk follows him everywhere.", []),
        ("The clerk is his enemy.", []),
        ("The clerk's landlord.", []),
        ("Bullies the clerk.", []),
    ],
)
def test_only_the_opening_of_a_description_says_what_it_is(description, expected):
    nlp = build({"it": {"display": "Vasco", "type": "npc", "description": description}})
    assert outcome(say(nlp, "ask the clerk", scope=["it"])) == expected


def test_a_changed_entity_has_its_new_nouns():
    nlp = build({"vasco": {"display": "Vasco", "type": "npc", "description": "A clerk."}})
    assert outcome(say(nlp, "ask the clerk")) == ["vasco"]
    find_kb(nlp).update("vasco", description="A sailor.")
    assert [outcome(say(nlp, f"ask the {noun}")) for noun in ("clerk", "sailor")] == [[], ["vasco"]]


def test_thousands_are_found_through_the_index():
    names = ("sabre", "crossbow", "sofa", "spoon")
    world = {f"e{n}": {"display": names[n % 4], "location": f"bay {n}"} for n in range(2000)}
    nlp = build(world | {"vasco": {"display": "Vasco", "type": "npc", "description": "A gambler."}})
    assert set(say(nlp, "take all weapons", scope=list(world))._.mentions[0].entities) == {
        f"e{n}" for n in range(2000) if n % 4 < 2
    }
    assert outcome(say(nlp, "ask the gambler")) == ["vasco"]
    assert outcome(say(nlp, "take the fork")) == []


def test_a_language_file_adds_nouns(tmp_path):
    path = tmp_path / "net.toml"
    path.write_text('version = 1\nextends = "en"\n[nouns.things]\ndeck = { same = "rig", kinds = "icebreaker" }\n')
    world = {"breaker": {"display": "icebreaker"}, "sofa": {"display": "sofa"}}
    nlp = build(world, lang=path)
    assert [outcome(say(nlp, f"take the {noun}")) for noun in ("rig", "couch")] == [["breaker"], ["sofa"]]
    assert outcome(say(build(world, spacy.blank("en")), "take the rig")) == []


@pytest.mark.parametrize("code", ["en", "es"])
def test_each_listed_noun_is_in_a_form_that_is_looked_up(code):
    language, lists = load_language(code), bundled(code)["nouns"]
    entries = [entry for name in ("people", "creatures", "places", "things") for entry in lists[name].items()]
    words = {word for noun, entry in entries for word in " ".join([noun, *entry.values()]).split() if "_" not in word}
    assert [word for word in sorted(words) if (lex := lexeme(word, language)).key != word and not lex.plural] == []


def test_vectors_take_no_person_for_a_thing_nor_one_sister_for_another():
    nlp = build_semantic({name: {"display": name} for name in ("lute", "spoon", "dog", "sailor")})
    for text in ("tip the musician", "take the fork", "feed the cat", "take the sailboat"):
        assert outcome(say(nlp, text, scope=["lute", "spoon", "dog", "sailor"])) == [], text


def test_vectors_take_no_state_for_its_opposite():
    nlp = build_semantic({f"box_{n}": {"display": "box", "attributes": {"sealed": bool(n)}} for n in range(2)})
    assert outcome(say(nlp, "take the unsealed box")) != ["box_1"]
