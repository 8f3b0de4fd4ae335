"""A failed save leaves the last one whole, a cut file never loads as whole, and no reader sees half an edit."""

import errno
import os
import shutil
import sys
import threading

import pytest
import spacy
from conftest import ROOT, outcome, with_world

from spacy_disambig import Dialogue, DisambigError, LearnedAlias, Names, WorldError, build
from spacy_disambig.linking.weights import load_weights, parse_weights
from spacy_disambig.pipeline import saved_world

SHED = {"shed": {"type": "place"}, "rake": {"location": "shed"}, "hoe": {"location": "shed"}}


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def nlp():
    nlp = build(SHED, weights={"typo": 0.5})
    Dialogue(nlp).kb.world.learned.put([LearnedAlias("scraper", "rake", 3)])
    return nlp


@pytest.mark.parametrize(("name", "files"), [("disambig_matcher", 3), ("disambig_ranker", 1)])
def test_a_save_that_runs_out_of_room_at_any_file(name, files, tmp_path, monkeypatch):
    monkeypatch.setattr(saved_world, "LARGE", 1)  # so that it has an index too
    build({"rope": {}, "peg": {}}).get_pipe(name).to_disk(tmp_path)
    before, newer = files_in(tmp_path), build(SHED, weights={"typo": 0.5})
    Dialogue(newer).kb.world.learned.put([LearnedAlias("scraper", "rake", 3)])
    room = []

    def fsync(descriptor):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    for finished in range(files):
        room[:] = range(finished)
        with pytest.raises(OSError, match="No space"):
            newer.get_pipe(name).to_disk(tmp_path)
        assert files_in(tmp_path) == before
    room[:] = range(files)
    newer.get_pipe(name).to_disk(tmp_path)
    assert len(files_in(tmp_path)) == files and files_in(tmp_path) != before


def test_a_save_keeps_a_files_permissions_and_its_link(nlp, tmp_path):
    kb, real = Dialogue(nlp).kb, tmp_path / "real.json"
    real.touch(0o600)
    (tmp_path / "world.json").symlink_to(real)
    kb.to_disk(tmp_path)
    assert (tmp_path / "world.json").is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert b"rake" in real.read_bytes()


@pytest.mark.parametrize("name", ["disambig_matcher", "disambig_ranker"])
def test_no_part_loads_when_it_is_cut_short(nlp, spares, name, tmp_path):
    nlp.get_pipe(name).to_disk(tmp_path)
    reader, whole = spares[1].get_pipe(name), nlp.get_pipe(name).to_bytes()
    for file, data in files_in(tmp_path).items():
        for length in {*range(0, len(data) - 1, 1 + len(data) // 150), *range(len(data) - 30, len(data) - 1)}:
            (tmp_path / file).write_bytes(data[:length])
            with pytest.raises(DisambigError):
                reader.from_disk(tmp_path)
        (tmp_path / file).write_bytes(data)
    for length in range(0, len(whole) - 1, 7):
        with pytest.raises(DisambigError):
            reader.from_bytes(whole[:length])


def test_saved_weights_can_still_be_edited():
    lines = load_weights({"typo": 0.5}).to_toml().splitlines()
    edited = "\r\n".join([*(line for line in lines if not line.startswith("typo ")), "typo = 0.25"])
    assert parse_weights(edited.encode("utf-16"), "mine")["typo"] == 0.25
    with pytest.raises(DisambigError, match=r'mine: .* end is missing.*"# end"'):
        parse_weights("\n".join(lines[:12]).encode(), "mine")


def test_cut_weights_of_the_first_release_load_with_a_warning(tmp_path):
    file = shutil.copytree(ROOT / "tests/fixtures/pipeline_v1", tmp_path / "old") / "disambig_ranker/weights.toml"
    file.write_text("".join(file.read_text().splitlines(True)[:12]))
    with pytest.warns(UserWarning, match="end is missing"):
        spacy.load(tmp_path / "old", exclude=["vocab", "tokenizer"])


def test_an_edit_between_the_matcher_and_the_ranker(spares):
    nlp = with_world(spares[0], SHED)
    doc = nlp("take the rake", disable=["disambig_ranker"])
    Dialogue(nlp).kb.apply([{"op": "delete", "id": "rake"}, {"op": "put", "id": "r_2", "record": {"display": "rake"}}])
    assert outcome(nlp.get_pipe("disambig_ranker")(doc)) == ["r_2"]


def test_no_reader_sees_half_a_batch(spares):
    nlp = with_world(spares[0], SHED | {f"peg_{n}": {} for n in range(100)} | {"s_0": {"display": "spade"}})
    kb, done, mention = Dialogue(nlp).kb, threading.Event(), nlp.make_doc("spade")[:]
    fork = kb.fork()
    fork.remove("hoe")

    def replace_the_spade():
        for n in range(10**6):
            if done.wait(0.0002):
                return
            new = {"op": "put", "id": f"s_{n + 1}", "record": {"display": "spade"}}
            kb.apply([{"op": "delete", "id": f"s_{n}"}, new])

    interval, editor = sys.getswitchinterval(), threading.Thread(target=replace_the_spade)
    sys.setswitchinterval(1e-5)
    editor.start()
    try:
        for _ in range(60):
            for world, size in ((kb, 104), (fork, 103)):
                with pytest.raises(WorldError):
                    world.get("gone")
                assert len(world) == len(world.get_entity_strings()) == size
                assert len(world.get_candidates(mention)) == len(Names(world).ids_in("the spade")) == 1
                with pytest.raises(DisambigError):
                    Dialogue(nlp, kb=world, scope=["gone"])
                assert Dialogue(nlp, kb=world).ask("what about the spade?", {}).entities[0].startswith("s_")
            assert all(outcome(doc)[0].startswith("s_") for doc in nlp.pipe(["take the spade"] * 2))
    finally:
        done.set()
        editor.join()
        sys.setswitchinterval(interval)
    assert "s_0" not in kb
