"""`check` takes time in proportion to the world, and shows how far it has come."""

import json
import random
import sys
from difflib import get_close_matches
from itertools import product

import pytest
from conftest import with_world

from spacy_disambig.authoring import near_ids, probe
from spacy_disambig.authoring.check import check_world
from spacy_disambig.authoring.near_ids import NearIds
from spacy_disambig.authoring.probe import Probe
from spacy_disambig.dialogue import listing
from spacy_disambig.linking.comparison.names import HeadedPhrase


def word(seed):
    rng = random.Random(seed)
    return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(4))


def findings(nlp, world):
    return check_world(Probe(with_world(nlp, world)))


def calls_of(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **more: calls.append(args) or function(*args, **more))
    return calls


@pytest.mark.parametrize("suffix", [str, word], ids=["numbered", "named"])
def test_a_free_label_is_compared_with_few_ids(spares, monkeypatch, suffix):
    world = {f"crate_{suffix(n)}": {"location": f"wharf_{suffix(n + 1000)}"} for n in range(200)}
    world["oar"] = {"location": f"crtae_{suffix(170)}"}
    calls = calls_of(monkeypatch, near_ids, "get_close_matches")
    [slip] = [finding for finding in findings(spares[0], world) if finding.kind == "dangling"]
    assert slip.mend.text == f'Write "crate_{suffix(170)}".'
    assert len(calls) == 201 and max(len(ids) for _, ids in calls) <= 12


def test_the_shortlist_finds_what_comparing_every_id_finds():
    rng = random.Random(0)
    ids = [f"{rng.choice(['npc', 'old_town', 'item'])}_{word(n)}" for n in range(400)]
    index = NearIds(ids)
    for meant in rng.sample(ids, 40):
        at = rng.randrange(len(meant) - 1)
        for label in (meant[:at] + meant[at + 1 :], meant[:at] + meant[at + 1] + meant[at] + meant[at + 2 :]):
            assert index.to(label)[:1] == get_close_matches(label, ids, 1, 0.85)


def test_every_broken_relation_gets_its_suggestion(spares):
    world = {f"{word(n)}_jr": {"relations": {"father": f"{word(n)}_snr"}} for n in range(60)}
    world |= {f"{word(n)}_sr": {"pronoun": "he"} for n in range(60)}
    mends = [finding.mend.text for finding in findings(spares[0], world) if finding.kind == "dangling"]
    assert mends == [f'Write "{word(n)}_sr".' for n in range(60)]


@pytest.mark.parametrize("link", ["part_of", "location"])
def test_deeper_namesakes_take_no_more_turns(spares, monkeypatch, link):
    def turns(depth):
        calls.clear()
        world = {f"d{n}": {"display": "doll", link: f"d{n - 1}" if n else None} for n in range(depth)}
        assert "unreachable" in [finding.kind for finding in findings(spares[0], world)]
        return {text for _, text, *_ in calls if not any(map(str.isdigit, text))}  # those try a mend

    calls = calls_of(monkeypatch, Probe, "_resolve")
    assert turns(12) == turns(36)


def test_namesakes_are_not_each_listed_for_the_others(spares, monkeypatch):
    monkeypatch.setattr(listing, "MOST_LISTED", 5)  # as in a world with thousands
    world = {f"cot{n}": {"display": "cot", "location": f"cell{n}"} for n in range(150)}
    world |= {f"cell{n}": {"display": "cell"} for n in range(150)}
    listed, things_among = [], Probe.things_among

    def listing_them(self, ids):
        listed.extend(ids := list(ids))
        return things_among(self, ids)

    monkeypatch.setattr(Probe, "things_among", listing_them)
    lost = [finding for finding in findings(spares[0], world) if finding.kind in ("unreachable", "same_options")]
    assert len({key for finding in lost for key in finding.entities}) == 150
    assert len(listed) < 20 * len(world)


def test_a_title_is_compared_only_with_those_that_have_its_words(spares, monkeypatch):
    variants = product(("Fell", "Moor", "Tarn"), ("Grey", "Green", "Brown"), range(36, 44))
    world = {
        f"{line}-{colour}-{size}": {
            "display": f"Quillon {line} Leather Walking Boots - {colour} - Size {size}",
            "type": "boots",
            "attributes": {"color": colour, "size": str(size)},
        }
        for line, colour, size in variants
    }
    world["Fell-Grey-36"]["aliases"] = [world["Fell-Grey-37"]["display"]]
    world["laces"] = {
        "display": "Quillon Walking Boots Laces",
        "aliases": ["Not for Leather Walking Boots or Quillon Tarn"],
    }
    compared = calls_of(monkeypatch, HeadedPhrase, "compare")
    quick, work = findings(spares[0], world), len(compared)
    monkeypatch.setattr(probe, "_LONG", 99)
    assert quick and quick == findings(spares[0], world)
    assert work * 5 < len(compared) - work


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_only(cli, tmp_path, monkeypatch, is_terminal):
    world = {"a": {"display": "cup", "location": "shelf"}, "b": {"display": "cup", "location": "shelf"}}
    (tmp_path / "world.json").write_text(json.dumps(world))
    (tmp_path / "log.jsonl").write_text('{"text": "take the cup"}')
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    printed = cli("check", "world.json", "--log", "log.jsonl")[1]
    steps = ("Replaying the log", "References", "Saying names", "Singling out", "Identical things")
    assert [step in printed for step in steps] == [is_terminal] * len(steps)
