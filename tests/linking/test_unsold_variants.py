"""A colour, size or number that a shop does not sell is not linked to one that it does."""

import pytest
from conftest import outcome, say

from spacy_disambig import Dialogue, build


def listed(title, price, **attributes):
    return {"display": title, "attributes": {"price": price, **attributes}}


WORLD = {
    "smock_m": listed("Ridge Smock", 90, color="navy", size="M"),
    "smock_l": listed("Ridge Smock", 90, color="navy", size="L"),
    "smock_red": listed("Ridge Smock", 90, color="red", size="M"),
    "tote": listed("Harbour Canvas Tote", 30, colour="Beige"),
    "lamp": listed("Lumo Desk Lamp LX-410", 45, color="black"),
    "mug_blue": listed("Camp Mug", 8, color="blue"),
    "mug_teal": listed("Camp Mug", 8, color="teal"),
    "throw": listed("Wool Throw", 60, color="Daybreak"),
    "boot_8": listed("Fell Walker Boot", 120, size=8),
    "boot_9": listed("Fell Walker Boot", 120, size=9),
    "clog": listed("Garden Clog", 20, size="7"),
    "oil": {"display": "olive oil"},
    "ada": {"display": "Ada Green", "type": "person"},
}


@pytest.fixture(scope="module")
def shop():
    return build(WORLD)


@pytest.mark.parametrize(
    "phrase",
    [
        "the green Ridge Smock in M",
        "the yellow smock",
        "the teal smock",
        "the Ridge Smock in green",
        "the red Harbour Canvas Tote",
        "the Harbour Canvas Tote in black",
        "the LX-410 in red",
        "the lamp in navy",
        "the Lumo Desk Lamp in light blue",
        "the Fell Walker Boot in size 11",
        "the Fell Walker Boot size 11",
        "the smock size XL",
        "the size 8.5 boot",
        "the Garden Clog in size 5",
        "the red Ridge Smock in L",
        "the red smock in size L",
        "the smock in red in L",
        "the red smock, size L",
    ],
)
def test_what_is_not_sold_is_unknown(shop, phrase):
    assert outcome(say(shop, f"I want {phrase}")) == ["!"]


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("the blue smock in L", "smock_l"),
        ("the Ridge Smock in blue", "?smock_l smock_m"),
        ("the brown tote", "tote"),
        ("the blue mug", "mug_blue"),
        ("the green mug", "mug_teal"),
        ("the pink Wool Throw", "throw"),  # nothing says what colour Daybreak is
        ("the Lumo Desk Lamp in black", "lamp"),
        ("the Fell Walker Boot in size 9", "boot_9"),
        ("the boot size 9", "boot_9"),
        ("the navy smock size L", "smock_l"),
        ("the Garden Clog in size 7", "clog"),
    ],
)
def test_what_may_pass_for_it_is_linked(shop, phrase, expected):
    assert outcome(say(shop, f"I want {phrase}")) == [expected]


@pytest.mark.parametrize("colour", ["red", "teal"])
def test_a_colour_that_opens_the_turn_is_no_verb(shop, colour):
    assert outcome(say(shop, f"{colour} Ridge Smock, size L")) == ["!"]


def test_a_long_title_in_scope_does_not_shed_its_colour():
    nlp = build({"cords": listed("Marlow Relaxed Fit Corduroy Trousers - Indigo", 55, color="indigo")} | WORLD)
    text = "I think the {} Marlow Relaxed Fit Corduroy Trousers were fine"
    red, blue = (outcome(say(nlp, text.format(colour), scope=["cords"])) for colour in ("red", "blue"))
    assert "cords" not in red and blue == ["cords"]


@pytest.mark.parametrize("size", ["9s", "9.5.1", "9b", "٩", "9" * 30])
def test_an_odd_size_is_never_the_other_one(shop, size):
    assert "boot_8" not in outcome(say(shop, f"I want the Fell Walker Boot in size {size}"))


def test_a_size_to_swap_for_is_not_the_products(shop):
    assert outcome(say(shop, "swap the Garden Clog for a size 8")) == ["clog"]


def test_a_size_chart_is_no_size(shop):
    assert outcome(say(shop, "where is the boot size chart")) == []


def test_a_size_before_its_noun_is_no_noun():
    nlp = build({"queen": listed("queen", 4, color="red"), "bed": listed("bed", 300, size="queen")})
    assert outcome(say(nlp, "I want the blue queen size bed")) == ["bed"]


def test_a_hue_in_a_name_is_no_colour(shop):
    assert outcome(say(shop, "take the yellow olive oil")) == ["oil"]


def test_a_persons_clothes_are_not_on_record(shop):
    assert outcome(say(shop, "call Ada Green in red"))[0] == "ada"


def test_a_reply_may_give_the_plain_colour(shop):
    chat = Dialogue(shop)
    replies = [outcome(chat(text)) for text in ("I want the Ridge Smock", "green", "blue", "L")]
    assert replies[1:] == [["!"], ["?smock_l smock_m"], ["smock_l"]]


def test_hues_and_numbered_sizes_in_a_large_table():
    colours = ("navy", "red", "beige")
    world = {f"{colours[n % 3]}_{n % 4}_{n}": listed("smock", 9, color=colours[n % 3], size=n % 4) for n in range(600)}
    nlp = build(world)
    [mention] = say(nlp, "take all the blue smocks in size 2")._.mentions
    assert set(mention.entities) == {key for key in world if key.startswith("navy_2")}
    assert outcome(say(nlp, "take the green smock")) == outcome(say(nlp, "take the smock in size 7")) == ["!"]


def test_spanish_hues():
    nlp = build({"abrigo": listed("abrigo", 90, color="granate")}, lang="es")
    assert [outcome(say(nlp, f"quiero el abrigo {colour}")) for colour in ("rojo", "verde")] == [["abrigo"], ["!"]]


@pytest.mark.parametrize("phrase", ["a pair of Fell Walker boots", "the Fell Walker boots"])
def test_a_pair_is_one_product_though_its_title_is_singular(shop, phrase):
    assert say(shop, f"I want {phrase}")._.pending_question.text == "Which size: 8 or 9?"


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("two navy smocks", "?smock_l smock_m"),
        ("two navy smocks in L", "smock_l"),
        ("the two mugs", "mug_blue mug_teal"),
    ],
)
def test_an_order_for_two_is_not_one_of_each(shop, phrase, expected):
    doc = say(shop, f"I want {phrase}")
    assert (outcome(doc), doc._.mentions[0].quantity) == ([expected], 2)


@pytest.mark.parametrize(
    "reply", ["the teal one and the tote", "the second, and a tote too", "I'll take 2 and the tote"]
)
def test_a_reply_that_adds_an_item_still_answers(shop, reply):
    chat = Dialogue(shop)
    assert [option.id for option in chat("I want the mug")._.pending_question.options] == ["mug_blue", "mug_teal"]
    doc = chat(reply)
    assert outcome(doc) == ["mug_teal", "tote"]
    assert doc._.completed_request.mentions[0].entities == ("mug_teal",)
