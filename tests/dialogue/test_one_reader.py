"""Positions and refusals mean the same in a question about things and in one about tables."""

import random

import pytest
from conftest import ROOT, effort, outcome, with_world

from spacy_disambig import Dialogue, build

COLOURS = ["red", "green", "blue", "yellow", "white"]
ORDINALS = ["first", "second", "third", "fourth", "fifth"]
PICKING = ["{a}", "sorry, I meant {a}", "no, {a}", "not {b}, {a}", "{a}, not {b}", "{b}, no wait, {a}", "not sure, {a}"]
REFUSING = ["not {a}", "never {a}", "anything but {a}", "I don't want {a}", "I don't think it's {a}", "hardly {a}"]
NARROWING = ["don't use {a}", "{a} is wrong", "{a} isn't it", "{a} is not right", "I can't use {a}", "{a} won't do"]
UNCLEAR = ["isn't it {a}?", "{a}? No.", "{a}, that's wrong", "{a} isn't wrong", "{a}, not {a}"]


def ask(nlp, request, colours, reply):
    """The status of the reply, what it leaves, and whether a question remains."""
    chat = Dialogue(nlp, policy="strict")
    chat(request)
    doc = chat(reply, pending={"options": [f"{colour}.it" for colour in colours]})
    return [(mention.status, set(mention.entities)) for mention in doc._.mentions], doc._.pending_question is not None


@pytest.mark.parametrize("seed", range(effort(8, 2)))
def test_things_and_tables_agree(spares, seed):
    rng = random.Random(seed)
    colours = rng.sample(COLOURS, rng.randint(3, 5))
    things = with_world(spares[0], {f"{colour}.it": {"display": f"{colour} crate"} for colour in colours})
    catalog = {colour: {"type": "schema"} for colour in colours}
    catalog |= {f"{colour}.it": {"type": "table", "display": "crates", "part_of": colour} for colour in colours}
    tables = with_world(spares[1], catalog)

    for template in PICKING + REFUSING + NARROWING + UNCLEAR:
        a, b = rng.sample(range(len(colours)), 2)
        others = {f"{colour}.it" for colour in colours if colour != colours[a]}
        expected = [("ambiguous", others)], True
        if template in PICKING:
            expected = [("resolved", {f"{colours[a]}.it"})], False
        elif template in UNCLEAR:
            expected = [("unknown", set())], True
        for names in (range(1, 6), [f"the {ordinal} one" for ordinal in ORDINALS], colours):
            reply = template.format(a=names[a], b=names[b])
            assert ask(things, "open the crate", colours, reply) == expected, reply
            assert ask(tables, "list crates", colours, reply) == expected, reply


@pytest.fixture(scope="module")
def library():
    return build(ROOT / "corpus/catalog/world.json", policy="strict")


def last_outcome(nlp, *turns):
    chat = Dialogue(nlp)
    return [text.replace("Library.", "") for text in [outcome(chat(turn)) for turn in turns][-1]]


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["pull lever", "no red"], "!"),
        (["pull lever", "-1"], "!"),
        (["pull lever", "red", "no white"], "white_lever"),
        (["pull lever", "Not red. Not white."], "green_lever"),
        (["pull lever", "nothing but red"], "red_lever"),
        (["call the guard", "not the one without a beard"], "guard_dunstan"),
    ],
)
def test_denials_about_things(town, turns, expected):
    assert last_outcome(town, *turns) == [expected]


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["list Members", "no Main"], "!"),
        (["list Members", "2 isn't good"], "!"),
        (["list Members", "not Main.Members, [Archive].[Members]"], "Archive.Members"),
        (["list Members", "Main.Members or [Archive].[Members]"], "?Archive.Members Main.Members"),
        (["list Members", "not Reports.Members (view)"], "?Archive.Members Main.Members"),
        (["list Members", "Main is the wrong one"], "?Archive.Members Reports.Members"),
        (["list Members", "a table", "Main is wrong"], "?Archive.Members"),
        (["list Members", "a table", "Main is wrong", "yes"], "Archive.Members"),
        (["list Boks", "that's not it", "yes"], "Main.Books"),
        (["list Boks", "not Authors"], "?Main.Books"),
        (["explain fine", "not fine(integer, numeric)"], "?Loans.fine(date) Loans.fine(integer)"),
    ],
)
def test_denials_about_a_catalog(library, turns, expected):
    assert last_outcome(library, *turns) == [expected]


@pytest.mark.parametrize("schema", ["not_null", "wait_list", "cancel_log", "all_time", "never mind"])
def test_a_word_inside_an_identifier_is_only_part_of_a_name(spares, schema):
    world = {name: {"type": "schema"} for name in (schema, "live")}
    world |= {f"{name}.jobs": {"type": "table", "part_of": name} for name in world}
    nlp, written = with_world(spares[0], world), f'"{schema}"' if " " in schema else schema
    assert last_outcome(nlp, "drop table jobs", written) == [f"{schema}.jobs"]
    assert last_outcome(nlp, "drop table jobs", f"not {written}") == ["live.jobs"]
