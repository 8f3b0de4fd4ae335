"""The ranker's thinc model is what scores, whatever its architecture."""

import copy
import json
import pickle
import random
import shutil

import numpy as np
import pytest
import spacy
from conftest import ROOT, TOWN, outcome, read_jsonl, say
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Linear, Model

from spacy_disambig import DisambigError, build
from spacy_disambig.linking.model import feature_names
from spacy_disambig.pipeline import network
from spacy_disambig.training.reader import labelled_log

FIXTURE = ROOT / "tests/fixtures/own_model_v1"
# thinc's own layers, so that another process needs no code to load it.
MLP = {
    "@layers": "chain.v1",
    "*": {"hidden": {"@layers": "Relu.v1", "nO": 8}, "output": {"@layers": "Linear.v1"}},
}
PLACES = {"gregor": "forge_quarter", "elena": "west_market"}
KNOWN_BUT_FAR = {"known": ["gregor"], "location": "west_market"}


def with_model(model):
    nlp = build(TOWN)
    nlp.replace_pipe("disambig_ranker", "disambig_ranker", config={"model": model})
    return nlp


def chances(nlp):
    doc = nlp.make_doc("find the smith")
    doc._.disambig_context = KNOWN_BUT_FAR
    return {candidate.id: candidate.probability for candidate in nlp(doc)._.mentions[0].candidates}


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """In this game, "the smith" is the one that the listener knows. The default weights say the one that is near."""
    rng, path, turns = random.Random(0), tmp_path_factory.mktemp("logs") / "log.jsonl", []
    for _ in range(40):
        known, near = rng.sample(sorted(PLACES), 2)
        context = {"known": [known], "location": PLACES[near]}
        turns.append({"text": "find the smith", "context": context, "gold": [{"entities": [known]}]})
    path.write_text("\n".join(map(json.dumps, turns)))
    return path


def train_with(log, **components):
    paths = {"paths.world": str(TOWN), "paths.train": str(log), "paths.dev": str(log)}
    briefly = {"training.max_steps": 41, "training.eval_frequency": 40}
    config = spacy.util.load_config(ROOT / "configs/train.cfg", paths | briefly)
    for name, settings in components.items():
        config["components"][name] = settings
        if "source" in settings:
            config["initialize"]["components"].pop(name, None)
    return train(init_nlp(config))[0]


@pytest.fixture(scope="module")
def trained(log):
    return train_with(log, disambig_ranker={"factory": "disambig_ranker", "model": MLP})


def test_spacy_train_fits_it_and_it_decides(trained, town):
    assert chances(town)["gregor"] < 0.5 and chances(trained)["gregor"] > 0.9
    assert outcome(say(trained, "find the smith", **KNOWN_BUT_FAR)) == ["gregor"]
    assert trained.get_pipe("disambig_ranker").weights == town.get_pipe("disambig_ranker").weights


def test_update_and_score_go_by_the_probabilities_of_run_time(log):
    spacy.util.fix_random_seed(0)
    nlp = with_model(MLP)
    examples = list(labelled_log(log)(nlp))  # before it is initialized
    optimizer, ranker = nlp.initialize(lambda: examples), nlp.get_pipe("disambig_ranker")
    optimizer.learn_rate, before = 0.02, ranker.score(examples)["disambig_likelihood"]
    losses = [nlp.update(examples, sgd=optimizer)["disambig_ranker"] for _ in range(5)]
    assert losses[-1] < losses[0] and ranker.score(examples)["disambig_likelihood"] > before
    log.with_name("one.jsonl").write_text(
        json.dumps({"text": "find the smith", "context": KNOWN_BUT_FAR, "gold": [{"entities": ["gregor"]}]})
    )
    scores = ranker.score(labelled_log(log.with_name("one.jsonl"))(nlp))
    assert scores["disambig_likelihood"] == pytest.approx(chances(nlp)["gregor"], abs=0.002)


def through_disk(nlp, folder):
    nlp.to_disk(folder)
    return spacy.load(folder)


@pytest.mark.parametrize(
    "trip",
    [
        through_disk,
        lambda nlp, _: with_model(MLP).from_bytes(nlp.to_bytes()),
        lambda nlp, _: pickle.loads(pickle.dumps(nlp)),
        lambda nlp, _: copy.deepcopy(nlp),
    ],
    ids=["to_disk", "to_bytes", "pickle", "deepcopy"],
)
def test_it_survives(trained, trip, tmp_path):
    assert chances(trip(trained, tmp_path)) == chances(trained)


def test_workers_score_with_it(trained, log, cli, tmp_path):
    trained.to_disk(tmp_path / "saved")
    assert cli("annotate", "saved", log, "-o", "out.jsonl", "--workers", 2)[0] == 0
    turns = read_jsonl(tmp_path / "out.jsonl")
    assert len(turns) == 40
    assert all(turn["mentions"][0]["entities"] == turn["gold"][0]["entities"] for turn in turns)


def test_a_saved_one_outlives_changes_to_the_features(trained, tmp_path, monkeypatch):
    trained.to_disk(tmp_path)
    later = ("brand_new", *reversed(feature_names()))
    monkeypatch.setattr(network, "feature_names", lambda: later)
    assert chances(spacy.load(tmp_path)) == chances(trained)


def test_the_stored_format_loads():
    nlp = with_model(MLP)
    nlp.get_pipe("disambig_ranker").from_disk(FIXTURE)
    assert chances(nlp)["gregor"] > 0.9


@pytest.mark.parametrize(
    ("part", "content", "message"),
    [
        ("model.json", '{"version": 99}', "Upgrade"),
        ("model.json", "{", "damaged"),
        ("model.json", '{"version": 1, "features": 3, "temperature": 1}', "damaged"),
        ("model.json", None, "damaged"),
        ("model", "junk", "damaged"),
        ("model", None, "damaged"),
    ],
)
def test_a_saved_one_that_cannot_be_read(tmp_path, part, content, message):
    file = shutil.copytree(FIXTURE, tmp_path / "ranker") / part
    file.unlink() if content is None else file.write_text(content)
    with pytest.raises(DisambigError, match=message):
        with_model(MLP).get_pipe("disambig_ranker").from_disk(file.parent)


@pytest.mark.parametrize("model", [{"@layers": "Linear.v1"}, {"@architectures": "spacy_disambig.LinearRanker.v1"}])
def test_it_is_not_loaded_into_another_architecture(model):
    with pytest.raises(DisambigError, match="architecture"):
        with_model(model).get_pipe("disambig_ranker").from_disk(FIXTURE)


def test_a_pipeline_saved_with_only_weights_goes_on_using_them(town, tmp_path):
    nlp = with_model(MLP)
    with pytest.warns(UserWarning, match="only weights"):
        nlp.from_bytes(town.to_bytes())
        assert chances(nlp) == chances(through_disk(nlp, tmp_path)) == chances(town)


def test_saving_the_linear_model_over_it(trained, town, tmp_path):
    trained.to_disk(tmp_path)
    assert chances(through_disk(town, tmp_path)) == chances(town)


def test_the_command_line_does_not_ignore_weights(trained, log, cli, tmp_path):
    trained.to_disk(tmp_path / "saved")
    assert "Leave out --weights" in cli("annotate", "saved", log, "--weights", "points")[1]


def test_it_must_be_initialized(tmp_path):
    nlp = through_disk(with_model(MLP), tmp_path)
    with pytest.raises(DisambigError, match=r"not initialized.*nlp\.initialize"):
        say(nlp, "take the rope")
    nlp.initialize()
    say(nlp, "take the rope")


@pytest.mark.parametrize("size", [{"nI": 3}, {"nO": 2}])
def test_a_model_of_the_wrong_shape(size):
    with pytest.raises(DisambigError, match="one score"):
        with_model({"@layers": "Linear.v1", **size}).initialize()


def scoring_by(score):
    nlp = build(TOWN)
    nlp.get_pipe("disambig_ranker").model = Model("own", lambda model, rows, is_train: (score(rows), None))
    return nlp


def test_rounding_in_the_model_breaks_no_tie():
    nlp = scoring_by(lambda rows: rows.sum(axis=1) * 9 + np.arange(len(rows)) * 1e-4)
    assert outcome(say(nlp, "find the smith", policy="balanced")) == ["?elena gregor"]
    nlp.get_pipe("disambig_ranker").cfg["threshold"] = 0
    assert outcome(say(nlp, "find the smith")) == ["?elena gregor"]


def test_a_score_that_is_no_number():
    with pytest.raises(DisambigError, match="not a number"):
        say(scoring_by(lambda rows: rows[:, :1] * np.nan), "find the smith")


def test_the_linear_model_scores_the_same_through_thinc(town):
    nlp, ranker = build(TOWN), town.get_pipe("disambig_ranker")
    model = Linear(1, len(feature_names())).initialize()
    model.set_param("W", ranker.model.get_param("W"))
    nlp.get_pipe("disambig_ranker").model = model
    assert chances(nlp) == pytest.approx(chances(town), abs=0.002)


def test_changing_the_linear_models_parameters_takes_effect(town, tmp_path):
    nlp = build(TOWN)
    model = nlp.get_pipe("disambig_ranker").model
    changed = model.get_param("W").copy()
    changed[0, feature_names().index("known")] = 20
    with nlp.use_params({(model.id, "W"): changed}):
        assert chances(nlp)["gregor"] > 0.99
    assert chances(nlp) == chances(town)
    model.get_param("W")[:] = changed
    assert chances(through_disk(nlp, tmp_path))["gregor"] > 0.99


@pytest.mark.parametrize("sourced", ["disambig_phrases", "disambig_matcher", "disambig_ranker"])
def test_training_with_a_sourced_component(town, log, tmp_path, sourced):
    town.to_disk(tmp_path)
    assert chances(train_with(log, **{sourced: {"source": str(tmp_path)}}))["gregor"] > 0.5
