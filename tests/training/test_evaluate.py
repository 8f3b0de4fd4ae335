import json
from functools import cache

import pytest
from conftest import TOWN, TOWN_LOG, read_jsonl

from spacy_disambig.cli.options import PipelineOptions


def turn(text, *labels, **fields):
    gold = [{"entities": label.split()} if isinstance(label, str) else label for label in labels]
    return {"text": text, "gold": gold} | fields


RIGHT = turn("find Elena", "elena")
NEEDLESS = turn("find the smith", "elena")
# The listener knows Elena, so the guess is fairly sure, and wrong.
RASH = turn("find the smith", "gregor", context={"known": ["elena"]})
WRONG = turn("find Elena", "gregor")

load_once = cache(PipelineOptions.load)


@pytest.fixture(autouse=True)
def _build_each_pipeline_once(monkeypatch):
    monkeypatch.setattr(PipelineOptions, "load", load_once)


@pytest.fixture
def evaluate(cli, tmp_path):
    """Returns the JSON and the tables."""

    def run(turns, *options):
        (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, turns)))
        status, printed = cli("evaluate", TOWN, "log.jsonl", "-o", "scores.json", *options)
        assert status == 0, printed
        return json.loads((tmp_path / "scores.json").read_text()), printed

    return run


def test_each_way_to_miss_is_told_apart(evaluate):
    misread = turn("pull the red lever", {"entities": ["red_lever"], "head": "red"})
    absent = turn("pull the blue lever", {"status": "unknown"})
    turns = [RIGHT, NEEDLESS, RASH, turn("find the wizard", "wren"), turn("find Osric"), misread, absent]
    scores, printed = evaluate([*turns, turn("find the smith", "osric"), {"text": "find Wren"}])
    assert [(miss["line"], miss["verdict"]) for miss in scores["misses"]] == [
        *((3, "wrong link"), (5, "stray link"), (4, "missed")),
        *((8, "wrong question"), (2, "needless question"), (6, "misread")),
    ]
    assert [scores[name] for name in ("cases", "accuracy", "asked", "wrong", "missed")] == [
        8,
        2 / 8,
        2 / 8,
        2 / 4,
        1 / 8,
    ]
    assert (scores["top_1"], scores["top_3"]) == (2 / 6, 4 / 6)
    assert scores["kinds"]["absent"]["accuracy"] == 1
    assert sum(kind["cases"] for kind in scores["kinds"].values()) == 8
    assert ":3, wrong link: find the smith" in printed
    assert "the listener knows of it" in printed


def test_calibration_compares_probabilities_with_what_came_true(evaluate):
    honest, _ = evaluate([NEEDLESS, turn("find the smith", "gregor")])
    (only,) = honest["calibration"]
    assert (only["guesses"], only["right"]) == (2, 0.5)
    assert honest["ece"] == pytest.approx(abs(only["probability"] - 0.5))
    assert evaluate([WRONG])[0]["ece"] > 0.9


def test_partial_labels_excuse_other_links(evaluate):
    turns = [turn("Gregor met Elena", "elena")]
    assert evaluate(turns)[0]["wrong"] == 0.5
    assert evaluate(turns, "--partial")[0]["wrong"] == 0


def test_the_trade_is_what_a_run_at_each_threshold_does(evaluate, cli, tmp_path):
    # Once the first turn is asked about, the second is a reply, and the third follows from that.
    story = [RASH, turn("Gregor", "gregor"), turn("pay the smith", "gregor"), turn("is she busy?", "elena")]
    turns = [*read_jsonl(TOWN_LOG), *(said | {"dialogue": "story"} for said in story)]
    trade = evaluate(turns)[0]["trade"]
    assert len({row["asked"] for row in trade}) > 2
    # Those between the ends are the ones that it works out without a run.
    for row in trade[1:-1:2]:
        alone, _ = evaluate(turns, "--threshold", row["threshold"], "--no-trade")
        assert alone["trade"] == [row]
        cli("annotate", TOWN, "log.jsonl", "-o", "out.jsonl", "--threshold", row["threshold"])
        statuses = [mention["status"] for line in read_jsonl(tmp_path / "out.jsonl") for mention in line["mentions"]]
        assert statuses.count("resolved") == row["links"]
        assert statuses.count("ambiguous") == round(row["asked"] * row["cases"])


def test_the_threshold_found_keeps_to_the_error_rate(evaluate):
    turns = [RIGHT] * 30 + [RASH] * 10
    scores, printed = evaluate(turns, "--max-wrong", 0.1, "--threshold", 0.5)
    advice = scores["advice"]
    assert (scores["wrong"], advice["finding"]) == (0.25, "reached")
    assert f"use --threshold {advice['threshold']}" in printed
    again, _ = evaluate(turns, "--threshold", advice["threshold"], "--no-trade")
    assert (again["wrong"], again["asked"]) == (0, 0.25)


@pytest.mark.parametrize(
    ("turns", "finding", "said"),
    [
        ([RIGHT] * 5, "too few links", "It takes 25 if none is wrong"),
        ([turn("good morning")], "too few links", "Too few links"),
        ([RIGHT, WRONG] * 15, "not reached", "No threshold keeps"),
    ],
)
def test_no_threshold_is_advised_without_grounds(evaluate, turns, finding, said):
    scores, printed = evaluate(turns, "--max-wrong", 0.1)
    assert scores["advice"]["finding"] == finding
    assert said in printed
    assert "use --threshold" not in printed


def test_weights_that_ask_by_a_lead_are_judged_by_it(evaluate):
    scores, printed = evaluate([RASH], "--weights", "points")
    assert (scores["threshold"], scores["wrong"]) == (None, 1)
    assert "by the weights' lead" in printed
    assert scores["trade"][-1] == evaluate([RASH], "--weights", "points", "--threshold", 0.99)[0]["trade"][-1]


def test_json_can_be_printed(evaluate):
    scores, printed = evaluate([RIGHT, WRONG], "--json", "--policy", "strict")
    assert json.loads(printed) == scores


@pytest.mark.parametrize(
    ("line", "options", "complaint"),
    [
        ({"text": "find Elena"}, [], "no turn has labels"),
        (turn("find Elena", "elna"), [], 'log.jsonl:1: gold[0]: no entity "elna"'),
        (RIGHT | {"context": {"scope": ["mil"]}}, [], "log.jsonl:1: context.scope"),
        (RIGHT, ["--max-wrong", 2], "write 0.02"),
        (RIGHT, ["--max-wrong", 0.1, "--policy", "guess"], "Use --policy balanced"),
        (RIGHT, ["-o", "log.jsonl"], "would overwrite"),
    ],
)
def test_bad_input_is_explained(cli, tmp_path, line, options, complaint):
    (tmp_path / "log.jsonl").write_text(json.dumps(line))
    status, printed = cli("evaluate", TOWN, "log.jsonl", *options)
    assert status == 1
    assert complaint in printed
