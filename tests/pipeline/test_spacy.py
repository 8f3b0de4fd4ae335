"""The components as spaCy users meet them."""

import copy
import json
import pickle

import pytest
import spacy
from conftest import ROOT, TOWN, load_model, outcome, run_python
from spacy.kb import KnowledgeBase
from spacy.tokens import Doc, DocBin, Span

from spacy_disambig import Dialogue, DisambigError, WorldError, WorldKB, build

TEXT = "Give the key in the box to the blacksmith"
LOAD_AND_RUN = """
import sys, spacy
doc = spacy.load(sys.argv[1])("Where is the blacksmith in the west market?")
print(doc._.mentions[0].entities[0], doc.spans["mentions"][0].kb_id_)
"""


def snapshot(doc):
    spans = [(s.text, s.label_, s.kb_id_, s._.is_ambiguous, s._.candidates) for s in doc.spans["mentions"]]
    return doc._.mentions, doc._.is_ambiguous, spans


def test_extensions(town):
    doc = town(TEXT)
    key, smith = doc.spans["mentions"]
    assert doc._.is_ambiguous
    assert (key.text, key.label_, key.kb_id_, key._.is_ambiguous) == (
        "the key in the box",
        "resolved",
        "brass_key",
        False,
    )
    assert (smith.kb_id_, smith._.is_ambiguous, smith._.candidates) == ("", True, doc._.mentions[1].candidates)
    assert (doc[:1]._.candidates, doc[:]._.candidates, doc[:]._.is_ambiguous) == ((), (), False)
    assert not town("take the rope")._.is_ambiguous
    assert town.make_doc("not annotated")._.mentions == ()


def test_context_arrives_on_the_doc(town):
    docs = [town.make_doc("find the smith") for _ in range(3)]
    docs[0]._.disambig_context = {"location": "fountain"}
    docs[1]._.disambig_context = {"known": {"gregor"}}
    assert [outcome(doc) for doc in town.pipe(docs)] == [["elena"], ["gregor"], ["?elena gregor"]]


def test_annotating_twice_changes_nothing(town):
    assert snapshot(town(town(TEXT))) == snapshot(town(TEXT))


def through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab))


@pytest.mark.parametrize(
    "trip",
    [
        through_docbin,
        lambda doc: Doc(spacy.blank("en").vocab).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: doc.copy(),
    ],
    ids=["DocBin", "to_bytes", "pickle", "copy"],
)
def test_results_survive(town, trip):
    assert snapshot(trip(town(TEXT))) == snapshot(town(TEXT))


@pytest.mark.parametrize(
    "trip",
    [lambda nlp: build({}).from_bytes(nlp.to_bytes()), lambda nlp: pickle.loads(pickle.dumps(nlp)), copy.deepcopy],
    ids=["to_bytes", "pickle", "deepcopy"],
)
def test_the_pipeline_survives(town, trip):
    assert snapshot(trip(town)(TEXT)) == snapshot(town(TEXT))


@pytest.mark.slow
def test_spawned_workers(tmp_path):
    script = tmp_path / "spawned.py"
    script.write_text(f"""
import multiprocessing, spacy_disambig
if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    nlp = spacy_disambig.build({str(TOWN)!r})
    texts = [{TEXT!r}, "take the rope"] * 3
    read = lambda doc: (doc._.mentions, [span.kb_id_ for span in doc.spans["mentions"]])
    print([read(doc) for doc in nlp.pipe(texts, n_process=2, batch_size=2)] == [read(nlp(text)) for text in texts])
""")
    done = run_python(script, timeout=120)
    assert done.stdout.strip() == "True", done.stderr


def test_load_in_a_fresh_process(town, tmp_path):
    town.to_disk(tmp_path / "town")
    done = run_python("-c", LOAD_AND_RUN, tmp_path / "town", cwd=tmp_path)
    assert done.stdout.split() == ["elena", "elena"], done.stderr


def test_settings_are_saved_and_can_be_overridden(tmp_path):
    build(TOWN, policy="guess").to_disk(tmp_path)
    assert not spacy.load(tmp_path)("find the smith")._.is_ambiguous
    override = {"components.disambig_ranker.policy": "strict"}
    assert spacy.load(tmp_path, config=override)("find the smith")._.is_ambiguous


@pytest.mark.parametrize(
    ("part", "content", "message"),
    [
        ("disambig_matcher/world.json", "{", "damaged"),
        ("disambig_matcher/world.json", '{"version": 99}', "later version"),
        ("disambig_ranker/weights.toml", "{", "weights.toml: not valid TOML"),
        ("disambig_ranker/weights.toml", "", "weights.toml: holds no weights"),
        ("disambig_ranker/weights.toml", "version = 99", "later version"),
    ],
)
def test_a_saved_pipeline_that_cannot_be_read(tmp_path, part, content, message):
    build({}).to_disk(tmp_path)
    (tmp_path / part).write_text(content)
    with pytest.raises(DisambigError, match=message):
        spacy.load(tmp_path)


@pytest.mark.slow
def test_assemble_package_and_install(tmp_path):
    (tmp_path / "packages").mkdir()
    steps = [
        ["spacy", "assemble", ROOT / "configs/assemble.cfg", "town", "--paths.world", TOWN],
        ["spacy", "package", "town", "packages", "--name", "town", "--version", "1.0", "--build", "wheel"],
        ["zipfile", "-e", "packages/en_town-1.0/dist/en_town-1.0-py3-none-any.whl", "site"],
    ]
    for step in steps:
        done = run_python("-m", *step, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
    meta = json.loads((tmp_path / "packages/en_town-1.0/meta.json").read_text())
    assert any(requirement.replace("_", "-").startswith("spacy-disambig") for requirement in meta["requirements"])
    done = run_python("-c", LOAD_AND_RUN, "en_town", cwd=tmp_path / "site")
    assert done.stdout.split() == ["elena", "elena"], done.stderr


def test_existing_entities_are_left_alone(town):
    doc = town.make_doc("Ask Gregor about Paris")
    doc.ents = [Span(doc, 1, 2, "PERSON", kb_id="Q1"), Span(doc, 3, 4, "GPE")]
    assert [(e.text, e.label_, e.kb_id_) for e in town(doc).ents] == [("Gregor", "PERSON", "Q1"), ("Paris", "GPE", "")]


def test_the_stock_entity_linker_can_use_the_world(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": "X", "pattern": text} for text in ("Noemie", "the baker", "Oz")]
    )
    config = {"incl_context": False, "generate_empty_kb": {"@misc": "spacy_disambig.EmptyWorld.v1"}}
    linker = nlp.add_pipe("entity_linker", config=config)
    linker.set_kb(spacy.registry.misc.get("spacy_disambig.WorldFromFile.v1")(TOWN))
    assert isinstance(linker.kb, WorldKB) and isinstance(linker.kb, KnowledgeBase)
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        assert [ent.kb_id_ for ent in pipeline("Is Noemie the baker in Oz?").ents] == ["noemie", "noemie", "NIL"]


def test_components_out_of_order():
    nlp = spacy.blank("en")
    nlp.add_pipe("disambig_ranker")
    with pytest.raises(DisambigError, match="in that order"):
        nlp("hello")


def test_a_broken_world_leaves_the_pipeline_as_it_was():
    nlp = spacy.blank("en")
    with pytest.raises(WorldError):
        build({"a": {"part_of": "b"}}, nlp)
    assert nlp.pipe_names == []


@pytest.mark.parametrize("mistake", [lambda: build(None), lambda: build(TOWN, "en"), lambda: Dialogue(TOWN)])
def test_wrong_arguments(mistake):
    with pytest.raises(DisambigError, match=r"world|pipeline"):
        mistake()


def test_an_unsupported_language():
    with pytest.raises(DisambigError, match='"xx" is not supported'):
        build({}, spacy.blank("xx"))


@pytest.mark.parametrize("text", ["LIGHT LAMP", "pull red lever", "find the west market blacksmith", "drop rope"])
def test_a_parser_does_not_spoil_terse_commands(town, parsed_town, text):
    assert outcome(parsed_town(text)) == outcome(town(text)) != []


def test_the_parse_finds_a_verb_that_looks_like_a_name():
    world = {"guard_1": {"display": "guard"}, "watch_1": {"display": "watch"}}
    [mention] = build(world, load_model())("The guard watches to see who comes.")._.mentions
    assert (mention.text, mention.entities) == ("The guard", ("guard_1",))


def test_the_parse_settles_an_attachment(parsed_town):
    assert outcome(parsed_town("We met the baker at the harbour.")) == ["noemie", "harbour"]
