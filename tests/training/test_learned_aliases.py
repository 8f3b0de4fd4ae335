"""Training learns a user's words: from logs, from spaCy's Examples, and never from generated dialogues."""

import json
import pickle
import re
import shutil
from itertools import islice

import pytest
import spacy
from conftest import ROOT, outcome, say
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train

from spacy_disambig import Dialogue, DisambigError, WorldKB, build
from spacy_disambig.linking.weights import preset
from spacy_disambig.training.generator.dialogues import generate_dialogues
from spacy_disambig.training.reader import labelled_log

DEPOT = ROOT / "tests/worlds/loading_bay.json"
FIXTURE = ROOT / "tests/fixtures/learned_v1.json"
LABEL = re.compile(r"\[(.+?)\|(.*?)\]")

# A dialogue on each line, with " / " between its turns.
TALK = """\
bring [the beast|forklift] round to [the yard|yard]
is [the beast|forklift] charged?
who parked [the beast|forklift] there?
hand me [the red zapper|scanner_red]
[the red zapper|scanner_red] is flat again
I need [the blue zapper|scanner_blue]
charge [the blue zapper|scanner_blue] tonight
switch on [the mummy maker|wrapper]
[the mummy maker|wrapper] has jammed
print [the shipdoc|manifest]
order [twenty zippies|ties]
fetch [some zippies|ties]
ask [Dilly|odile] about it
[Big Bertha|baler] needs emptying
stop [Big Bertha|baler]
call [Tomas|tomas] / tell [the rascal|tomas] to hurry
where is [Tomas|tomas]? / page [the rascal|tomas]
start [the donkey|reach_truck]
check [the rig|reach_truck]
check [the rig|wrapper]
clean [the rig|baler]
empty [the monster|baler]
did you see the monster in that film?
the monster scared my son
move [that thing|baler]
take [the second one|scanner_blue]
wash [the reach truck|reach_truck]
ask [Odile|odile] for [the manifest|manifest]
"""


def turn_of(marked, **more):
    gold, text = [], marked
    while found := LABEL.search(text):
        text = text[: found.start()] + found[1] + text[found.end() :]
        meaning = {"entities": found[2].split()} if found[2] else {"status": "unknown"}
        gold.append({"start": found.start(), "end": found.start() + len(found[1]), **meaning})
    return {"text": text, "gold": gold, **more}


def turns_of(talk):
    return [turn_of(said, dialogue=n) for n, line in enumerate(talk.splitlines()) for said in line.split(" / ")]


def write_log(path, turns):
    path.write_text("".join(json.dumps(turn) + "\n" for turn in turns))
    return path


def train_on(path, world=DEPOT, **settings):
    overrides = {"paths.world": str(world), "paths.train": str(path), "paths.dev": str(path)}
    overrides |= {"training.max_steps": 61, "training.eval_frequency": 60} | settings
    return train(init_nlp(spacy.util.load_config(ROOT / "configs/train.cfg", overrides)))[0]


def learn(tmp_path, turns, nlp=None, partial=False):
    """The words alone, which is quicker."""
    nlp, corpus = nlp or build(DEPOT), labelled_log(write_log(tmp_path / "log.jsonl", turns), partial)
    nlp.initialize(lambda: corpus(nlp))
    return nlp


def aliases_of(nlp):
    return {(alias.text, alias.entity) for alias in Dialogue(nlp).kb.learned_aliases}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    turns = turns_of(TALK)
    assert sum(len(turn["gold"]) for turn in turns) == 30
    return train_on(write_log(tmp_path_factory.mktemp("logs") / "log.jsonl", turns))


@pytest.fixture(scope="module")
def saved(trained, tmp_path_factory):
    trained.to_disk(folder := tmp_path_factory.mktemp("trained"))
    return folder


@pytest.fixture(scope="module")
def untrained():
    return build(DEPOT)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("refuel the beast", ["forklift"]),
        ("The beast won't start.", ["forklift"]),
        ("start beast", ["forklift"]),
        ("drive the yellow beast to the cold store", ["forklift", "cold_store"]),
        ("has anyone seen the blue zapper?", ["scanner_blue"]),
        ("get me the zapper", ["?scanner_blue scanner_red"]),
        ("charge both zappers", ["scanner_blue scanner_red"]),
        ("unplug the mummy maker and clean it", ["wrapper", "wrapper"]),
        ("give Dilly the shipdoc", ["odile", "manifest"]),
        ("email SHIPDOC to Tomas", ["manifest", "tomas"]),
        ("give Tomas three zippies", ["tomas", "ties"]),
        ("is big bertha full?", ["baler"]),
        ("park the donkey", ["?reach_truck"]),  # an everyday word, with one label
        ("oil the rig", ["?baler reach_truck wrapper"]),
    ],
)
def test_thirty_labels_teach_jargon_for_other_sentences(trained, untrained, text, expected):
    assert outcome(trained(text)) == expected != outcome(untrained(text))


@pytest.mark.parametrize(
    "text",
    [
        "that exam was a beast",
        "you are the beast",
        "turn on beast mode",
        "open the beast cage",
        "the beasts of the field",
        "my beast of a cold is back",
        "they rig every vote",
        "my mummy called",
        "a big day",
        "find the rascal",  # labelled only where he had come up
        "feed the monster",  # more often nothing
        "move that thing",
    ],
)
def test_ordinary_talk_stays_as_it_was(trained, untrained, text):
    assert outcome(trained(text)) == outcome(untrained(text))


def test_other_words_and_the_scope_still_count(trained):
    assert outcome(trained("take the green zapper")) == ["!"]
    assert outcome(say(trained, "refuel the beast", scope=["cold_store"])) == ["!"]
    assert "forklift" not in outcome(trained("slay the ancient beast"))


def test_only_the_new_words_are_learned_and_the_reasons_say_so(trained):
    texts = {text for text, _ in aliases_of(trained)}
    assert texts == {"beast", "zapper", "mummy maker", "shipdoc", "zippies", "Dilly", "Big Bertha", "donkey", "rig"}
    assert trained("refuel the beast")._.mentions[0].candidates[0].reasons == ('learned alias "beast" (+2.0)',)
    assert "beast" not in json.dumps(Dialogue(trained).kb.get("forklift"))


def test_labels_without_offsets(tmp_path):
    turns = [
        {"text": "give Tomas the shipdoc", "gold": [{"entities": ["manifest"]}, {"entities": ["tomas"]}]},
        {"text": "put the wodget on the flimbar", "gold": [{"entities": ["ties"]}]},  # which of the two?
        {"text": "put the snurl on the grobble", "gold": [{"entities": ["baler"], "head": "grobble"}]},
    ]
    assert aliases_of(learn(tmp_path, turns)) == {("shipdoc", "manifest"), ("grobble", "baler")}


def test_a_word_that_the_world_needs_is_not_learned(tmp_path):
    turns = turns_of("start [the truck|forklift]\nstop [the truck|forklift]\npark [the truck|reach_truck]")
    assert aliases_of(learn(tmp_path, turns)) == set()


def test_words_can_be_learned_without_weights(tmp_path):
    log = write_log(tmp_path / "log.jsonl", turns_of(TALK))
    nlp = train_on(log, **{"training.optimizer.learn_rate": 0.0})
    assert nlp.get_pipe("disambig_ranker").weights == preset() and ("shipdoc", "manifest") in aliases_of(nlp)


def test_a_learned_alias_gives_no_hidden_thing_away(tmp_path):
    nlp = learn(tmp_path, turns_of("print [the shipdoc|manifest]"))
    assert outcome(nlp("take the shipdoc")) == ["manifest"]
    Dialogue(nlp).kb.set_attribute("manifest", "hidden", True)
    assert outcome(nlp("take the shipdoc")) == outcome(nlp("take the manifest")) != ["manifest"]


def test_spanish(tmp_path):
    world = {"grua": {"display": "grúa del puerto"}, "barca": {"display": "barca"}}
    nlp = learn(tmp_path, turns_of("mueve [la jirafa|grua]\narranca [la jirafa|grua]"), build(world, lang="es"))
    assert outcome(nlp("revisa la jirafa")) == ["grua"]
    assert outcome(nlp("vimos una jirafa")) == []


def test_labels_move_the_doubt_about_everyday_words(tmp_path, untrained):
    said = ["I saw a {} today", "there was a {} outside", "he once owned a {}", "she wants a {} for her birthday"]
    turns = [
        turn_of(text.replace("a {}", f"[a {noun}|{entity}]"))
        for noun, entity in (("truck", "reach_truck"), ("tie", "ties"), ("wrapper", "wrapper"))
        for text in said * 3
    ]
    nlp = train_on(write_log(tmp_path / "log.jsonl", turns))
    assert nlp.get_pipe("disambig_ranker").weights["indefinite"] > preset()["indefinite"] + 0.3
    assert outcome(untrained("my uncle bought a truck")) == []
    assert nlp("my uncle bought a truck")._.mentions[0].entities == ("reach_truck",)


def test_they_are_saved_apart(trained, saved, untrained):
    assert "beast" not in (saved / "disambig_matcher/world.json").read_text()
    kb = Dialogue(trained).kb
    for copy in (WorldKB(trained.vocab).from_bytes(kb.to_bytes()), pickle.loads(pickle.dumps(kb))):
        assert copy.learned_aliases == kb.learned_aliases
    assert outcome(spacy.load(saved)("refuel the beast")) == ["forklift"]


def test_the_stored_format(untrained, tmp_path):
    Dialogue(untrained).kb.to_disk(tmp_path)
    file = shutil.copy(FIXTURE, tmp_path / "learned.json")
    nlp = build(WorldKB(untrained.vocab).from_disk(tmp_path))
    assert outcome(nlp("take the beast and the shipdoc")) == ["forklift", "manifest"]
    for old, new, message in (('"version":1', '"version":2', "Upgrade"), ('"labels": 3', '"labels": "3"', "damaged")):
        file.write_text(FIXTURE.read_text().replace(old, new))
        with pytest.raises(DisambigError, match=f"learned.json: .*{message}"):
            WorldKB(untrained.vocab).from_disk(tmp_path)
    Dialogue(untrained).kb.to_disk(tmp_path)
    assert not file.exists()


def test_they_follow_edits_to_the_world(saved):
    kb = Dialogue(nlp := spacy.load(saved)).kb
    kb.rename("forklift", "counterbalance truck")
    assert outcome(nlp("refuel the beast")) == ["forklift"]
    kb.add("dog", display="guard dog", aliases=["beast"])
    assert outcome(nlp("feed the beast")) == ["dog"]
    kb.remove("manifest")
    kb.add("manifest", display="passenger list")
    assert outcome(nlp("print the shipdoc")) == []
    kb.forget_alias("Zappers", entity_id="scanner_red")
    assert {entity for text, entity in aliases_of(nlp) if text == "zapper"} == {"scanner_blue"}
    with pytest.raises(DisambigError, match='Did you mean "donkey"'):
        kb.forget_alias("donkee")
    nlp.get_pipe("disambig_matcher").initialize(world={"odile": {"display": "Odile"}})
    assert aliases_of(nlp) == {("Dilly", "odile")}


def test_the_command_lists_them(cli, saved):
    assert '0.88  "beast"  forklift  (3 alone, 0 in context, 0 against)' in cli("learned", saved)[1]
    assert json.loads(cli("learned", saved, "--json")[1].splitlines()[0])["entity"] == "forklift"
    assert "not a saved pipeline" in cli("learned", DEPOT)[1]
    assert "-o NEW" in cli("learned", saved, "--into", DEPOT)[1]


def test_an_export_changes_nothing_else(cli, saved, tmp_path):
    code, printed = cli("learned", saved, "--into", DEPOT, "-o", "new.json")
    assert code == 0 and "Added 5 aliases" in printed and '"donkey" (reach_truck)' in printed
    new = (tmp_path / "new.json").read_text()
    assert '["wrapping machine", "mummy maker"]' in new
    assert re.sub(r', "aliases": \["(?!wrap)[\w ]+"\]|, "mummy maker"', "", new) == DEPOT.read_text()
    assert outcome(build(tmp_path / "new.json")("print the shipdoc")) == ["manifest"]
    assert "Added 0 aliases" in cli("learned", saved, "--into", "new.json", "-o", "again.json")[1]


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [
        ("w.yaml", "# Papers\nmanifest:\n  display: manifest  # daily\n", "display: manifest  # daily"),
        ("w.csv", "id,display,notes\nmanifest,manifest,daily\n", "manifest,manifest,daily"),
        ("w.jsonl", '{"id":"x"}\n{"id":"manifest", "aliases":"list"}\n', '{"id":"x"}\n'),
        ("w.json", '{\n\t"manifest": {\n\t\t"aliases": [\n\t\t\t"list"\n\t\t]\n\t}\n}\n', '"list",\n\t\t\t"shipdoc"'),
    ],
)
def test_an_export_in_each_format(cli, saved, tmp_path, name, text, kept):
    (tmp_path / name).write_text(text)
    assert cli("learned", saved, "--into", name, "-o", f"new_{name}")[0] == 0
    assert kept in (tmp_path / f"new_{name}").read_text()
    assert outcome(build(tmp_path / f"new_{name}")("print the shipdoc")) == ["manifest"]


def doc_of(nlp, marked, group=None):
    turn = turn_of(marked)
    doc = nlp.make_doc(turn["text"])
    spans = [doc.char_span(one["start"], one["end"], "X", one.get("entities", ["NIL"])[0]) for one in turn["gold"]]
    if group:
        doc.spans[group] = spans
    else:
        doc.ents = spans
    return doc


@pytest.mark.parametrize("group", [None, "sc"])
def test_spacys_own_examples(group):
    nlp = build(DEPOT)
    marked = ["print [the shipdoc|manifest]", *(f"take [the scanner|scanner_red] to bay {n}" for n in range(20))]
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in (doc_of(nlp, text, group) for text in marked)]
    losses = nlp.update(examples, sgd=nlp.initialize(lambda: examples))
    assert losses["disambig_ranker"] > 0 and nlp.get_pipe("disambig_ranker").weights != preset()
    assert outcome(nlp("sign the shipdoc")) == ["manifest"]
    assert 0 < nlp.evaluate(examples)["disambig_likelihood"] < 1


@pytest.mark.parametrize("reader", [{}, {"corpora.train": {"@readers": "spacy.Corpus.v1", "path": "${paths.train}"}}])
def test_spacy_files(untrained, tmp_path, reader):
    docs = [
        doc_of(untrained, text) for text in ("print [the shipdoc|manifest]", "call [Tomas|tomas]", "[Thomas|] left")
    ]
    DocBin(docs=docs).to_disk(tmp_path / "train.spacy")
    assert aliases_of(train_on(tmp_path / "train.spacy", **reader)) == {("shipdoc", "manifest")}


def test_links_that_cannot_be_used(untrained, tmp_path):
    file, good, bad = tmp_path / "x.spacy", doc_of(untrained, "[Tomas|tomas]"), doc_of(untrained, "[Dilly|odil]")
    for docs, message in (([untrained.make_doc("hello")], "has a kb_id"), ([bad], 'Did you mean "odile"')):
        DocBin(docs=docs).to_disk(file)
        with pytest.raises(DisambigError, match=f"x.spacy: nothing to learn from.*{message}"):
            list(labelled_log(file)(untrained))
    DocBin(docs=[good, bad]).to_disk(file)
    with pytest.warns(UserWarning, match='x.spacy: .*"Dilly".*no entity "odil"'):
        assert len(list(labelled_log(file)(untrained))) == 1
    with pytest.warns(UserWarning, match='no entity "odil"'):
        (nlp := build(DEPOT)).initialize(lambda: [Example(nlp.make_doc(bad.text), bad)])
    file.write_text("hello")
    with pytest.raises(DisambigError, match=r"x\.spacy: not a DocBin"):
        list(labelled_log(file)(untrained))


@pytest.mark.slow
def test_generated_dialogues_make_nothing_surer(tmp_path):
    """Taken as certain, they raise `partial_name`, which is how a name loses to a longer one that contains it."""
    world = {
        f"{model} {colour}": {"display": f"Corvo {model} {colour} {noun}", "attributes": {"colour": colour}}
        for model, noun in zip(("Lite", "Pro", "Pro Max"), ("tablet", "phone", "phone"), strict=True)
        for colour in ("black", "white")
    } | json.loads(DEPOT.read_text())["entities"]
    (path := tmp_path / "world.json").write_text(json.dumps(world))
    made = islice(generate_dialogues(Dialogue(build(world)).kb.world), 250)
    turns = [turn for dialogue in made for turn in dialogue.turns]

    def drift(turns):
        nlp = train_on(write_log(tmp_path / "log.jsonl", turns), path)
        weights = nlp.get_pipe("disambig_ranker").weights
        assert not aliases_of(nlp)
        return max(abs(weights[name] / weights.temperature - weight) for name, weight in preset().by_feature.items())

    assert drift(turns) < 0.2 < 0.5 < drift([turn | {"generated": False} for turn in turns])
