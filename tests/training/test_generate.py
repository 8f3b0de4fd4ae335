import json
import os
from itertools import islice

import pytest
from conftest import ROOT, TOWN, read_jsonl, run_python

from spacy_disambig.lang.language import load_language
from spacy_disambig.training.generator.dialogues import generate_dialogues
from spacy_disambig.training.gold import read_gold
from spacy_disambig.world.world import World

YARD = {
    "shed": {"display": "shed", "type": "place"},
    "barn": {"display": "barn", "type": "place"},
    "pond": {"display": "pond", "type": "place"},
    "pail_1": {"display": "pail", "location": "shed", "adjectives": ["dented"], "attributes": {"color": "red"}},
    "pail_2": {"display": "pail", "location": "shed", "adjectives": ["dented"], "attributes": {"color": "crimson"}},
    "pail_3": {"display": "pail", "location": "barn", "attributes": {"color": "blue"}},
    "nail_1": {"display": "nail"},
    "nail_2": {"display": "nail"},
    "ida": {"display": "Ida", "pronoun": "she", "cues": ["describe", "tell"]},
    "sign": {"display": "sign {0} {}"},
}


def labelled(world, count=600):
    """Each label, with its phrase, its turn and the dialogue so far."""
    world = World.load(world, load_language("en"))
    for dialogue in islice(generate_dialogues(world), count):
        for i, turn in enumerate(dialogue.turns):
            for label in read_gold(turn, world):
                yield label, turn["text"][label.start : label.end].lower(), dialogue.turns[: i + 1]


@pytest.fixture(scope="module")
def yard():
    return list(labelled(YARD))


def test_with_no_context_each_phrase_has_its_true_label(yard):
    found = {
        (phrase.removeprefix("the "), label.status, " ".join(label.entities))
        for label, phrase, turns in yard
        if len(turns) == 1 and "context" not in turns[0]
    }
    # Nothing for "the red pail", "the dented pail" or "the pail in the shed", which two fit, nor for the twin nails.
    assert {entry for entry in found if entry[1] != "unknown"} == {
        *((name, "resolved", name) for name in ("shed", "barn", "pond", "ida", "sign")),
        ("sign {0} {}", "resolved", "sign"),
        ("pail", "ambiguous", "pail_1 pail_2 pail_3"),
        ("blue pail", "resolved", "pail_3"),
        ("pail in the barn", "resolved", "pail_3"),
        ("all the pails", "resolved", "pail_1 pail_2 pail_3"),
        ("all the nails", "resolved", "nail_1 nail_2"),
        ("both nails", "resolved", "nail_1 nail_2"),
    }
    absent = {phrase for phrase, status, _ in found if status == "unknown"}
    assert "pail in the pond" in absent
    assert absent & {"green pail", "yellow pail", "white pail", "black pail"}
    # The nails have no colour or place on record, so nothing contradicts them.
    assert not [phrase for phrase in absent if {"nail", "scarlet", "azure", "shed", "barn"} & set(phrase.split())]


def test_context_settles_a_noun_only_where_it_singles_one_out(yard):
    unscoped = [(label, turns) for label, _, turns in yard if "scope" not in turns[0].get("context", {})]
    placed = {
        (turns[0]["context"]["location"], *label.entities) for label, turns in unscoped if label.kind == "location"
    }
    assert placed == {("barn", "pail_3")}


def test_labels_keep_to_the_scope(yard):
    world = World.load(YARD, load_language("en"))
    scoped = [(label, scope) for label, _, turns in yard if (scope := turns[0].get("context", {}).get("scope"))]
    assert scoped
    assert all(world.rows[entity] in world.scope(tuple(scope)) for label, scope in scoped for entity in label.entities)


def test_no_sentence_holds_a_cue(yard):
    assert not [turns for _, _, turns in yard if {"describe", "tell"} & set(turns[-1]["text"].lower().split())]


def test_the_town_gives_every_kind_and_the_resolver_mostly_agrees(cli):
    assert cli("generate", TOWN, "-o", "log.jsonl", "-n", 400)[0] == 0
    scores = json.loads(cli("evaluate", TOWN, "log.jsonl", "--json", "--no-trade")[1])
    assert set(scores["kinds"]) >= {
        *("name", "part of a name", "shared name", "modifier", "qualifier", "set", "pronoun"),
        *("reply", "memory", "location", "recency", "concept", "absent"),
    }
    assert scores["accuracy"] > 0.95


def test_a_catalog_is_labelled_as_its_questions_are_read(cli):
    world = ROOT / "corpus/catalog/world.json"
    cli("generate", world, "-o", "log.jsonl", "-n", 100)
    scores = json.loads(cli("evaluate", world, "log.jsonl", "--json", "--no-trade")[1])
    assert scores["kinds"]["qualifier"]["cases"] > 10 and scores["wrong"] < 0.03


def test_a_seed_gives_the_same_log_in_any_process(cli, tmp_path):
    options = ("generate", TOWN, "-n", 150, "--seed")
    for seed in (1, 2):
        cli(*options, seed, "-o", seed)
    other = run_python("-m", "spacy_disambig", *options, 1, env=os.environ | {"PYTHONHASHSEED": "random"})
    assert other.stdout == (tmp_path / "1").read_text() != (tmp_path / "2").read_text()


def test_train_and_dev_share_no_dialogue_even_across_seeds(cli, tmp_path):
    def dialogues(name):
        found = {}
        for turn in read_jsonl(tmp_path / name):
            found.setdefault(turn["dialogue"], []).append(turn["text"])
        return [tuple(texts) for texts in found.values()]

    for seed in (1, 2):
        cli("generate", TOWN, "-o", f"train{seed}", "--dev", f"dev{seed}", "-n", 300, "--seed", seed)
    assert len(dialogues("train1")) + len(dialogues("dev1")) == 300
    assert 30 < len(dialogues("dev1")) < 100
    assert {*dialogues("train1"), *dialogues("train2")}.isdisjoint(dialogues("dev1") + dialogues("dev2"))


def test_a_small_world_gives_what_it_can(cli, tmp_path):
    (tmp_path / "world.json").write_text('{"lamp": {}}')
    status, printed = cli("generate", "world.json", "-o", "log.jsonl", "-n", 100_000)
    assert status == 0
    assert "gives only about" in printed
    assert {
        entity for turn in read_jsonl(tmp_path / "log.jsonl") for g in turn["gold"] for entity in g["entities"]
    } == {"lamp"}


@pytest.mark.parametrize(
    ("world", "options", "complaint"),
    [
        ({}, [], "nothing in this world can be named"),
        (YARD, ["--dev", "log.jsonl"], "the same file"),
        (YARD, ["--dev", "world.json"], "would overwrite"),
        (YARD, ["--dev", "dev.jsonl", "-n", 1], "too few different dialogues"),
        (YARD, ["--dev", "nowhere/dev.jsonl", "-n", 50], "nowhere/dev.jsonl: can't be written"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_written(cli, tmp_path, world, options, complaint):
    (tmp_path / "world.json").write_text(json.dumps(world))
    status, printed = cli("generate", "world.json", "-o", "log.jsonl", *options)
    assert status == 1
    assert complaint in printed
    assert [path.name for path in tmp_path.iterdir()] == ["world.json"]
