"""Words that are too common to retrieve by still tell products apart."""

import pytest
from conftest import outcome, say

from benchmarks.products import catalog_of, make_products, make_titles
from spacy_disambig import Dialogue, build
from spacy_disambig.linking.scan import seeds, shortlist

PRODUCTS = 600
FEW = 8  # entities; with more than this counted as common, the catalog's brands, nouns, sizes and colours all are


def links(nlp, titles):
    return [outcome(say(nlp, title["text"])) for title in titles]


@pytest.fixture
def crowded(monkeypatch):
    monkeypatch.setattr(seeds, "_COMMON", FEW)
    return build(dict(catalog_of(make_products(PRODUCTS))))


@pytest.fixture(scope="module")
def titles():
    return make_titles(PRODUCTS, 150)


@pytest.mark.parametrize("large", [0, shortlist.LARGE])
def test_titles_are_linked_where_nearly_every_word_is_common(crowded, titles, large, monkeypatch):
    monkeypatch.setattr(shortlist, "LARGE", large)
    found = list(zip(links(crowded, titles), titles, strict=True))
    sold = [said == title["gold"][0]["entities"] for said, title in found if title["gold"]]
    unsold = [all(link[0] in "?!" for link in said) for said, title in found if not title["gold"]]
    assert sum(sold) >= 0.97 * len(sold)
    assert sum(unsold) >= 0.9 * len(unsold)


def test_common_words_alone_find_what_has_them_all_within_the_scope(monkeypatch):
    monkeypatch.setattr(seeds, "_COMMON", 2)
    world = {
        f"{brand}_{kind}_{litres}".lower(): {"display": f"{brand} Garden {kind}, {litres} L"}
        for brand in ("Orvan", "Kelmar", "Tessock")
        for kind in ("Bucket", "Sprayer", "Barrel")
        for litres in (5, 10, 20)
    }
    nlp, title = build(world), "Kelmar 10L Sprayer Garden Free Shipping"
    assert outcome(say(nlp, title)) == ["kelmar_sprayer_10"]
    assert outcome(say(nlp, title, scope=["kelmar_sprayer_10", "orvan_bucket_5"])) == ["kelmar_sprayer_10"]
    assert "kelmar_sprayer_10" not in "".join(outcome(say(nlp, title, scope=["kelmar_sprayer_5", "orvan_bucket_5"])))
    chat = Dialogue(nlp)
    assert chat.kb.search("sprayer kelmar 20 l")[0].id == "kelmar_sprayer_20"
    chat.kb.rename("orvan_barrel_5", "Kelmar Garden Sprayer, 10 L")
    chat.kb.remove("kelmar_sprayer_10")
    assert outcome(chat(title)) == ["orvan_barrel_5"]


def test_a_title_as_it_is_listed_keeps_its_tier():
    nlp = build({size: {"display": f"Orvan Meadow Plant Pot, {size} L, Green"} for size in "25"})
    [mention] = say(nlp, "Orvan Meadow Plant Pot, 5 L, Green")._.mentions
    assert (mention.status, mention.entities, mention.candidates[0].match) == ("resolved", ("5",), "display_name")
