"""A word that an affix denies does not name the product that has it, however the name is found."""

import pytest
from conftest import outcome, say

from spacy_disambig import build

WORLD = {
    "glove": {"display": "Ridge Waterproof Glove"},
    "parka": {"display": "Storm Parka", "attributes": {"color": "navy", "size": "L"}},
    "cookies": {"display": "Pellam Sugar Cookies"},
    "loaf": {"display": "Pellam Gluten-Free Loaf"},
    "gum": {"display": "Zorvex Caffeine Gum ZX-20"},
    "cider": {"display": "Harrowby Non-Alcoholic Cider"},
    "creamer": {"display": "Lumora Non-Dairy Creamer"},
    "mat": {"display": "Tern Non-Slip Mat"},
    "pan": {"display": "Kestrel Nonstick Pan"},
}


@pytest.fixture(scope="module")
def shop():
    return build(WORLD)


@pytest.mark.parametrize(
    "phrase",
    [
        "the Ridge non-waterproof glove",
        "the non-navy Storm Parka in L",
        "the non navy Storm Parka in L",
        "the Pellam sugar-free cookies",
        "the Pellam Sugar-Free Cookies",
        "the caffeine-free ZX-20",
        "the alcoholic Harrowby cider",
        "the Lumora dairy creamer",
    ],
)
def test_the_opposite_of_a_product_is_unknown(shop, phrase):
    assert outcome(say(shop, f"I want {phrase}")) == ["!"]


def test_the_reason_quotes_the_affix(shop):
    [mention] = say(shop, "I want the Pellam sugar-free cookies")._.mentions
    assert mention.candidates[0].reasons == ('ruled out: "sugar-free" is not true of it',)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I want the non-alcoholic Harrowby cider", "cider"),
        ("I want the Harrowby cider", "cider"),
        ("I want the Lumora nondairy creamer", "creamer"),
        ("I want the Lumora dairy-free creamer", "creamer"),
        ("I want the Lumora dairy free creamer", "creamer"),
        ("I want the no dairy Lumora creamer", "creamer"),
        ("I want the non-stick Kestrel pan", "pan"),
        ("are the Pellam cookies sugar-free", "cookies"),
        ("is the ZX-20 caffeine-free?", "gum"),
        ("is the Harrowby cider alcoholic", "cider"),
        ("does the Tern mat slip", "mat"),
    ],
)
def test_the_same_lack_or_a_question_about_it_finds_the_product(shop, text, expected):
    assert [mention.entities for mention in say(shop, text)._.mentions] == [(expected,)]
