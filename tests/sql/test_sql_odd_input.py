"""Text of any shape and length gives a result: no traceback, and no work that grows with its square."""

import random
import re

import pytest
from conftest import ROOT
from random_sql import Writer

from spacy_disambig import Dialogue, build
from spacy_disambig.importers.database.passwords import mask_urls
from spacy_disambig.sql.dialects import dialect_of
from spacy_disambig.sql.parsing.lexer import read_sql
from spacy_disambig.sql.tokens import read_tokens


@pytest.fixture(scope="module")
def library():
    return build(ROOT / "corpus/catalog/world.json", policy="strict")


def doubling(levels):
    queries = (f"q{i + 1} as (select * from q{i} a, q{i} b)" for i in range(levels))
    return f"with q0 as (select id from Books), {', '.join(queries)} select id from q{levels}"


@pytest.mark.parametrize(
    "text",
    [
        "select " + "(" * 500 + "id" + ")" * 500 + " from Books",
        "select 1 from " + "(" * 500 + "Books",
        "select 1 from Books" + " cross join (select 1) x" * 300,
        "select 1 from Books where " + "id in (select id from Books where " * 100,
        doubling(60),
        doubling(400),
        "with recursive a as (select * from a) select x from a",
        'select "" from Books',
        "select \0 \ufffd from Books",
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_what_is_too_deep_or_unreadable_is_reported_or_asked_about(library, text):
    doc = Dialogue(library)(text)
    request = doc._.completed_request
    assert request.unread if request else any(mention.status != "resolved" for mention in doc._.mentions)


@pytest.mark.parametrize("unit", ["/* ", "/*/* */ ", "$t{}$ ", "[", '"', "ab:/:"])
def test_openings_that_never_close_are_passed_once(library, unit):
    """At this length, a search to the end from each of them would take minutes."""
    text, world = "".join(unit.format(i) for i in range(20_000)), Dialogue(library).kb.world
    assert read_sql(text, dialect_of(world))[-1].end == len(text)
    assert mask_urls(text) == text
    assert all(token.text == text[token.start : token.end] for token in read_tokens(text, world.catalog, is_sql=True))


def test_damaged_statements_keep_all_but_their_names(library):
    rng, finished = random.Random(0), 0
    tables = {"boats": "Books", "docks": "Authors", "trips": "Branches"}
    names = tables | dict.fromkeys(
        ["name", "size", "depth", "dock_id", "boat_id", "count", "Tons", "key", "date"], "id"
    )
    for seed in range(100):
        pieces = [names.get(one, one) for one in re.findall(r"\w+|\W", Writer(seed, seed % 2).write())]
        pieces[rng.randrange(len(pieces))] = rng.choice(["", "(", ")", ".", ".*", ";", " as ", *pieces])
        chat, text = Dialogue(library), "".join(pieces)
        doc = chat(text)
        for reply in ("1", "yes", "1"):
            doc = chat(reply) if doc._.pending_question else doc
        if request := doc._.completed_request:
            ends = [0, *(end for mention in request.mentions for end in (mention.start, mention.end)), len(text)]
            position = 0
            for start, end in zip(ends[::2], ends[1::2], strict=True):
                position = request.filled.index(text[start:end], position) + end - start
            finished += 1
    assert finished > 5
