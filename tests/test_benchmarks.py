"""The benchmark's generated data and its scoring. Nothing here is timed."""

import json
from collections import Counter

import pytest

from benchmarks import catalog
from benchmarks.products import catalog_of, make_products, make_titles
from benchmarks.worlds import make_armouries, write_log


def test_a_catalog_begins_with_every_smaller_one():
    small, large = (list(catalog_of(make_products(size))) for size in (300, 2000))
    assert (len(small), len(large)) == (300, 2000)
    assert large[:300] == small
    assert small != list(catalog_of(make_products(300, seed=1)))


def test_no_two_products_share_a_title_or_a_model_number():
    products = list(make_products(5000))
    models = [one.model.replace("-", "") for one in products if one.model]
    assert len(set(models)) == len(models)
    assert len({(one.brand, one.series, one.kind, one.size, one.colour) for one in products}) == len(products)


def test_titles_are_seeded_and_noisy_and_some_have_no_product():
    titles, products = make_titles(500, 200), dict(catalog_of(make_products(500)))
    assert titles == make_titles(500, 200)
    sold = [(title["text"], products[title["gold"][0]["entities"][0]]["display"]) for title in titles if title["gold"]]
    assert 160 < len(sold) < 190
    assert sum(said == listed for said, listed in sold) < 5


def test_each_sword_has_a_room_of_its_own():
    rooms = Counter(fields["location"] for _, fields in make_armouries(50) if "location" in fields)
    assert list(rooms.values()) == [1] * 50


def test_a_rival_gets_the_threshold_that_serves_it_best():
    found = [("a", 0.9), ("x", 0.8), ("b", 0.7), ("c", 0.6), ("y", 0.5), ("d", 0.4), ("z", 0.4)]
    assert catalog.best_threshold(found, [{"a"}, set(), {"b"}, {"c"}, {"e"}, {"d"}, set()]) == 0.6
    assert catalog.best_threshold(found[1:2], [set()]) > 1


def test_a_second_link_is_wrong_and_no_link_is_not():
    result = catalog.Result([{"a"}, {"b", "x"}, set(), set(), {"y"}], [{"a"}, {"b"}, {"c"}, set(), set()], 0, 0)
    assert (result.accuracy, result.wrong) == (2 / 5, 2 / 3)


def test_the_generated_part_compares_all_three_at_both_sizes():
    rows = catalog.measure(300, small=100, titles=40)
    assert [row.what.split(",")[0] for row in rows[:6]] == [
        f"40 titles among {size}: {name}"
        for size in (100, 300)
        for name in ("spacy_disambig", "character TF-IDF", "rapidfuzz")
    ]
    assert all(float(row.measured.split()[0]) > 0.7 for row in rows[:6])
    assert rows[-1].met


def test_a_real_log_keeps_all_three_within_its_scopes(tmp_path):
    shops = {"north": {"type": "shop"}, "south": {"type": "shop"}}
    hoses = {f"{shop}_hose": {"display": "Pellow Garden Hose GH-2210", "part_of": shop} for shop in shops}
    world = tmp_path / "world.json"
    world.write_text(json.dumps({"entities": shops | hoses}))
    turns = (
        {"text": "Pellow GH2210 Hose", "context": {"scope": [shop]}, "gold": [{"entities": [f"{shop}_hose"]}]}
        for shop in shops
    )
    rows = catalog.measure_log(world, write_log(tmp_path / "log.jsonl", turns))
    assert [row.measured[:11] for row in rows] == ["1.000 right"] * 3


@pytest.mark.parametrize(
    ("lines", "message"),
    [('{"text": "a hose"}\n', ':1: a title needs "text", and "gold"'), ("\nhose\n", ":2: not JSON"), ("", "no titles")],
)
def test_a_log_without_labelled_titles_is_refused(tmp_path, lines, message):
    (log := tmp_path / "log.jsonl").write_text(lines)
    with pytest.raises(SystemExit, match=message):
        catalog.measure_log(tmp_path / "world.json", log)
