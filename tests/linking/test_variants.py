from conftest import outcome, say

from spacy_disambig import build


def product(title, **fields):
    return {"display": title, "type": "clothing"} | fields


def test_a_colour_that_no_case_has_is_not_the_concept():
    cases = {
        color: product(f"Hoodie - {color.title()}", parent_concept="hoodie", attributes={"color": color})
        for color in ("red", "blue")
    }
    nlp = build({"hoodie": product("Hoodie")} | cases)
    assert outcome(say(nlp, "show me the hoodie")) == ["hoodie"]
    assert outcome(say(nlp, "show me the red hoodie")) == ["red"]
    assert outcome(say(nlp, "show me the yellow hoodie")) == ["!"]


def test_a_product_with_a_plural_name_is_not_all_its_sizes():
    nlp = build({size: product(f"Fell Wool Socks - {size}", attributes={"size": size, "price": 9}) for size in "SML"})
    assert outcome(say(nlp, "order the wool socks")) == ["?L M S"]
    assert outcome(say(nlp, "show me all the wool socks")) == ["L M S"]


def test_a_number_in_a_code_says_nothing_of_an_amount():
    nlp = build({"cart": {"display": "Ondrel Hauler KT900 Cart", "attributes": {"battery": "480 Wh"}}})
    assert outcome(say(nlp, "Is the Ondrel KT900 in stock?")) == ["cart"]
    assert "cart" not in outcome(say(nlp, "Is the Ondrel ZR-480 in stock?"))
