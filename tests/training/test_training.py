"""`spacy train` on labelled logs."""

import json
import random

import pytest
import spacy
from conftest import ROOT, TOWN, TOWN_LOG, outcome, read_jsonl, run_python, say
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train

from spacy_disambig import Dialogue, DisambigError, build
from spacy_disambig.linking.weights import preset

CONFIG = ROOT / "configs/train.cfg"
BRIEFLY = {"training.max_steps": 81, "training.eval_frequency": 80}
PLACES = {"gregor": "forge_quarter", "elena": "west_market"}


def known_beats_near(count, seed=0, slips=()):
    """In this game, "the smith" is the one that the listener knows, not the one that is near."""
    rng, turns = random.Random(seed), []
    for number in range(count):
        known, near = rng.sample(sorted(PLACES), 2)
        context = {"known": [known], "location": PLACES[near]}
        gold = [{"entities": [near if number in slips else known]}]
        turns.append({"text": rng.choice(["find the smith", "call the blacksmith"]), "context": context, "gold": gold})
    return turns


def write_log(path, turns):
    path.write_text("".join(json.dumps(turn) + "\n" for turn in turns))
    return str(path)


def train_on(tmp_path, turns, dev=None, **settings):
    paths = {"world": str(TOWN), "train": write_log(tmp_path / "train.jsonl", turns)}
    paths["dev"] = write_log(tmp_path / "dev.jsonl", dev or turns[:3])
    overrides = {f"paths.{name}": path for name, path in paths.items()}
    return train(init_nlp(spacy.util.load_config(CONFIG, overrides | BRIEFLY | settings)))[0]


def share_right(nlp, turns):
    best = (say(nlp, turn["text"], **turn["context"])._.mentions[0].entities[0] for turn in turns)
    return sum(entity == turn["gold"][0]["entities"][0] for entity, turn in zip(best, turns, strict=True)) / len(turns)


def weights_of(nlp):
    return nlp.get_pipe("disambig_ranker").weights


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train_on(tmp_path_factory.mktemp("logs"), known_beats_near(50))


def test_fifty_turns_help_and_leave_the_rest_alone(trained, town):
    unseen = known_beats_near(10, seed=1)
    assert (share_right(town, unseen), share_right(trained, unseen)) == (0, 1)
    for feature in ("cue", "pronoun", "primary_alias", "ordinary_part"):  # nothing in the log bears on these
        assert weights_of(trained)[feature] == pytest.approx(preset()[feature], abs=0.01)


def test_training_on_what_it_already_gets_right_changes_no_decision(tmp_path, town):
    turns = read_jsonl(TOWN_LOG)
    trained, chats = train_on(tmp_path, turns), {}
    assert weights_of(trained) != preset()
    for turn in turns:
        pair = chats.setdefault(turn["dialogue"], (Dialogue(town), Dialogue(trained)))
        before, after = (outcome(chat(turn["text"], turn["speaker"], **turn.get("context", {}))) for chat in pair)
        assert before == after, turn["text"]


def test_it_learns_that_a_match_may_be_nothing(tmp_path, town):
    slips = ["take the rpoe", "take the sowrd", "ring the bel", "take the hammre"]
    trained = train_on(tmp_path, [{"text": text, "gold": []} for text in slips * 10])
    assert outcome(town("take the lanten")) != ["!"] == outcome(trained("take the lanten"))
    assert outcome(trained("take the lantern")) == outcome(town("take the lantern"))


def test_a_partly_labelled_log_says_nothing_about_its_other_phrases(tmp_path):
    turns = [{"text": "give the rope to Gregor", "gold": [{"entities": ["gregor"]}]}] * 30
    whole, partly = (train_on(tmp_path, turns, **{"labels.partial": partial}) for partial in (False, True))
    sure = [nlp("take the rope")._.mentions[0].candidates[0].probability for nlp in (whole, partly)]
    assert 1 - sure[0] > 10 * (1 - sure[1])


def test_the_dialogues_that_calibrate_are_not_fitted_to(tmp_path, trained):
    clean = weights_of(trained)
    noisy = weights_of(train_on(tmp_path, known_beats_near(50, slips=range(4, 50, 5))))
    assert noisy["known"] == pytest.approx(clean["known"], abs=0.01)
    assert noisy.temperature > clean.temperature * 1.1


def test_a_reply_is_learnt_from_in_its_dialogue(tmp_path):
    ask = {"text": "take the key", "gold": [{"status": "ambiguous", "entities": ["brass_key", "iron_key"]}]}
    reply = {"text": "the first", "gold": [{"entities": ["iron_key"]}]}  # never the one that was picked
    turns = [turn | {"dialogue": number} for number in range(20) for turn in (ask, reply)]
    assert weights_of(train_on(tmp_path, turns))["answers"] < preset()["answers"] - 1


def test_training_from_points_stays_in_points(tmp_path):
    weights = weights_of(train_on(tmp_path, known_beats_near(50), **{"paths.weights": "points"}))
    assert (weights.lead, round(weights["primary_alias"])) == (20, 90)
    assert weights["known"] - weights["same_place"] > 20


def test_the_command_needs_no_code_of_ours(tmp_path):
    log = write_log(tmp_path / "log.jsonl", known_beats_near(10))
    paths = ["--paths.world", TOWN, "--paths.train", log, "--paths.dev", log]
    done = run_python("-m", "spacy", "train", CONFIG, "--output", tmp_path, *paths, "--training.max_steps", 51)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads((tmp_path / "model-best/meta.json").read_text())["performance"]["disambig_accuracy"] == 1
    assert weights_of(build(TOWN, weights=tmp_path / "model-best/disambig_ranker/weights.toml")) != preset()


@pytest.mark.parametrize(
    ("turn", "message"),
    [
        ({"text": "find Gregor"}, "train.jsonl: nothing to learn from"),
        ({"text": "find Gregor", "gold": [{"entities": ["greg"]}]}, 'train.jsonl:1: .*Did you mean "gregor"'),
        ({"text": "find Gregor", "context": {"scope": ["moon"]}, "gold": []}, "train.jsonl:1: context.scope"),
    ],
)
def test_a_log_that_cannot_be_learnt_from(tmp_path, turn, message):
    with pytest.raises(DisambigError, match=message):
        train_on(tmp_path, [turn])


def test_other_components_can_learn_beside_it():
    nlp = build(TOWN)
    nlp.add_pipe("textcat", first=True)
    examples = [Example.from_dict(nlp.make_doc("find Gregor"), {"cats": {"order": 1, "chat": 0}})]
    losses = nlp.update(examples, sgd=nlp.initialize(lambda: examples))
    assert losses["textcat"] > 0 and weights_of(nlp) == preset()
