"""A fork answers as a world built from its records would, and leaves its base and the other forks alone."""

import gc
import json
import pickle
import random
import tracemalloc

import numpy as np
import pytest
import spacy
from conftest import ROOT, effort, outcome, with_world

from benchmarks.worlds import make_world
from spacy_disambig import Dialogue, DisambigError, LearnedAlias, Names, WorldError, WorldKB, build
from spacy_disambig.world import forks, postings, store
from spacy_disambig.world import world as world_module

ISLAND = {
    "entities": {
        "cove": {"display": "cove", "type": "place"},
        "hut": {"display": "hut", "type": "room", "location": "cove"},
        "chest": {"display": "sea chest", "location": "hut", "attributes": {"open": True, "color": "black"}},
        "sack": {"display": "sack", "location": "cove"},
        "compass": {"display": "compass", "location": "chest"},
        "marta": {"display": "Marta", "type": "person", "pronoun": "she", "relations": {"brother": "nilo"}},
        "nilo": {"display": "Nilo", "type": "person", "pronoun": "he", "location": "hut"},
        "net": {"display": "net", "part_of": "nilo"},
    },
    "cues": {"compass": ["navigate"]},
    "facts": [
        {"id": "points", "subject": "compass", "text": "It points south."},
        {"id": "sings", "subject": "marta", "text": "She sings."},
    ],
}


@pytest.fixture
def nlp(spares):
    return with_world(spares[0], ISLAND)


@pytest.fixture
def base(nlp):
    return Dialogue(nlp).kb


def restored(fork):
    return fork.base.fork(json.loads(json.dumps(fork.changes())))


def test_each_player_talks_to_their_own_world(nlp, base):
    one, two = base.fork(), base.fork()
    one.add("oar_1", display="oar", location="hut")
    two.add("oar_2", display="oar", location="cove")
    two.remove("net")
    for _ in range(2):
        assert outcome(Dialogue(nlp, kb=one)("take the oar and the net")) == ["oar_1", "net"]
        assert outcome(Dialogue(nlp, kb=two)("take the oar and the net")) == ["oar_2"]
        assert outcome(Dialogue(nlp)("take the oar and the net")) == ["net"]
    assert [[found.id for found in kb.search("oar")] for kb in (one, two, base)] == [["oar_1"], ["oar_2"], []]
    assert (len(one), len(two), len(base)) == (9, 8, 8) and one.base is base and base.base is None


def test_a_dialogue_is_restored_on_its_fork(nlp, base):
    fork = base.fork()
    fork.add("red_sack", display="red sack")
    fork.update("sack", display="blue sack")
    chat = Dialogue(nlp, kb=fork, scope=["red_sack", "sack"])
    assert chat.kb is fork and outcome(chat("take the sack")) == ["?red_sack sack"]
    again = Dialogue.from_dict(nlp, chat.to_dict(), kb=restored(fork))
    assert again.resolve("the red one").filled == "take the red sack"
    unpickled = pickle.loads(pickle.dumps(chat))
    assert outcome(unpickled("the blue one")) == ["sack"] and unpickled.kb.base is Dialogue(unpickled.nlp).kb


def test_a_fork_in_a_pipeline_with_other_components():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    fork = Dialogue(build(ISLAND, nlp)).kb.fork()
    fork.add("oar_1", display="oar")
    assert outcome(Dialogue(nlp, kb=fork)("take the oar")) == ["oar_1"] and outcome(nlp("take the oar")) == []


def test_a_character_is_asked_about_a_forks_facts(nlp, base):
    fork = base.fork()
    fork.add_fact("torn", "net", "It is torn.")
    fork.remove("compass")
    for kb in (fork, restored(fork)):
        answer = Dialogue(nlp, kb=kb).ask("What about the net?", {"torn": 1, "points": 1})
        assert [fact.text for fact in answer.facts] == ["It is torn."]
    with pytest.raises(DisambigError, match='no fact "torn"'):
        Dialogue(nlp).ask("What about the net?", {"torn": 1})


def test_tagged_names_lead_back_to_the_forks_own_entities(base, monkeypatch):
    monkeypatch.setattr(forks, "_MOST_COPIES", 1)  # so that both use the same rows
    players = {name: base.fork() for name in ("a", "b")}
    for name, fork in players.items():
        fork.apply([{"op": "put", "id": f"{name}_{n}", "record": {"display": "coconut"}} for n in range(2)])
    for name, fork in [*players.items()] * 2:
        label = Names(fork).to_names(f"{name}_1")
        assert label.startswith("coconut #") and Names(fork).to_ids(label) == f"{name}_1"
        assert Names(base).to_ids(label) == label


def test_two_forks_can_be_used_inside_each_other(base, monkeypatch):
    monkeypatch.setattr(forks, "_MOST_COPIES", 1)
    one, two = base.fork(), base.fork()
    one.add("oar_1")
    with one.locked() as world:
        two.add("oar_2")
        assert "oar_1" in world.rows and "oar_2" not in world.rows and "oar_1" not in two


def test_the_bases_changes_reach_all_that_a_fork_has_not_changed(base):
    fork = base.fork()
    fork.move("sack", "hut")
    fork.remove("net")
    saved = fork.changes()
    base.update("sack", display="flour sack")
    base.update("net", display="drift net")
    base.rename("nilo", "Old Nilo")
    base.add("raft")
    base.remove("compass")
    for kb in (fork, base.fork(saved)):
        assert kb.get("sack") == {"display": "sack", "location": "hut"} and kb.get("nilo")["display"] == "Old Nilo"
        assert "raft" in kb and "net" not in kb and "compass" not in kb
        assert kb.changes() == saved


def test_where_the_base_later_disagrees_the_fork_holds(base):
    fork = base.fork()
    fork.apply(
        [
            {"op": "patch", "id": "sack", "record": {"location": "chest"}},
            {"op": "patch", "id": "compass", "record": {"part_of": "marta", "location": None}},
            {"op": "patch", "id": "net", "record": {"display": "torn net"}},
            {"op": "delete", "id": "nilo"},
        ]
    )
    base.move("chest", "sack")
    base.remove("marta")
    base.remove("net")
    base.add("pipe", location="nilo")
    for kb in (fork, restored(fork)):
        assert kb.get("sack")["location"] == "chest" and "location" not in kb.get("chest")
        assert kb.get("compass")["part_of"] == "marta" and kb.get("net")["display"] == "torn net"
        assert kb.get("pipe") == {"location": "hut"}
        assert kb.get("marta")["display"] == "Marta"  # the fork changed her, when it removed her brother
    other = base.fork()
    other.update("compass", part_of="nilo")
    base.remove("nilo")
    assert "part_of" not in other.get("compass") and "part_of" not in restored(other).get("compass")


def test_a_fork_follows_its_base_into_another_world(base):
    fork = base.fork()
    fork.add("oar_1", part_of="nilo")
    base.from_bytes(WorldKB(base.vocab, {"reef": {}}).to_bytes())
    assert fork.get_entity_strings() == ["reef", "oar_1"]


def test_learned_aliases_are_the_bases(nlp, base):
    fork = base.fork()
    fork.remove("net")
    base.world.learned.put([LearnedAlias("zorb", "compass", 9), LearnedAlias("snarl", "net", 9)])
    assert [alias.text for alias in fork.learned_aliases] == ["zorb"] and len(base.learned_aliases) == 2
    assert outcome(Dialogue(nlp, kb=fork)("take the zorb")) == ["compass"]
    base.forget_alias("zorb")
    assert fork.learned_aliases == []


def test_vectors_follow_the_fork():
    nlp = spacy.blank("en")
    for word, vector in {"net": [1, 0, 0], "mesh": [0.9, 0.1, 0], "oar": [0, 0, 1], "paddle": [0, 0.1, 0.9]}.items():
        nlp.vocab.set_vector(word, np.array(vector, "f"))
    base = Dialogue(build(ISLAND, nlp)).kb
    fork = base.fork()
    fork.apply([{"op": "delete", "id": "net"}, {"op": "put", "id": "oar", "record": {}}])
    with fork.locked() as world:
        assert [word for word, _ in world.meanings.nearest_words("paddle")] == ["oar"]
        assert "net" not in dict(world.meanings.nearest_words("mesh"))
    assert [word for word, _ in base.world.meanings.nearest_words("mesh")] == ["net"]


def test_what_is_added_and_removed_again_leaves_no_change(nlp, base):
    fork = base.fork()
    for n in range(300):
        fork.add(f"arrow_{n}")
        fork.remove(f"arrow_{n}")
    assert fork.changes() == base.fork().changes() == {"version": 1, "entities": {}, "removed": [], "facts": []}
    assert len(fork.world.ids) < 100
    assert outcome(Dialogue(nlp, kb=fork)("take the sack", scope=["arrow_7", "sack"])) == ["sack"]


def test_a_fork_of_a_fork_is_a_snapshot(base):
    fork = base.fork()
    fork.add("oar_1")
    snapshot = fork.fork()
    fork.remove("oar_1")
    assert "oar_1" in snapshot and snapshot.base is base


def test_a_fork_saves_whole_too(base, tmp_path):
    fork = base.fork()
    fork.remove("compass")
    fork.to_disk(tmp_path)
    loaded = WorldKB(base.vocab).from_disk(tmp_path)
    assert loaded.world.data == fork.world.data and loaded.world.data["cues"] == {}
    assert base.world.data == ISLAND


def test_changes_of_the_first_version(nlp, base):
    saved = json.loads((ROOT / "tests/fixtures/changes_v1.json").read_text())
    fork = base.fork(saved)
    assert fork.changes() == saved and "chest" not in fork
    assert outcome(Dialogue(nlp, kb=fork)("take the oar and the compass in the hut")) == ["oar_1", "compass"]
    assert Dialogue(nlp, kb=fork).ask("what about the oar?", {"cracked": 1}).facts[0].text == "It is cracked."


EMPTY = {"version": 1, "entities": {}, "removed": [], "facts": []}


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ([], "A list of changes goes to apply"),
        ({}, "version: expected 1"),
        (EMPTY | {"version": 2}, "Upgrade"),
        ({"version": 1, "entities": {}}, "removed: expected a list, found nothing"),
        (EMPTY | {"entites": {}}, "entites: unknown key"),
        (EMPTY | {"entities": ["oar"]}, "entities: expected an object"),
        (EMPTY | {"entities": {"oar": 3}}, "changes: oar: expected an object"),
        (EMPTY | {"entities": {"oar": {"prior": "high"}}}, "oar.prior: expected a number"),
        (EMPTY | {"entities": {"oar": {"part_of": "oar"}}}, "cycle"),
        (EMPTY | {"removed": ["net", None]}, r"removed\[1\]: expected text"),
        (EMPTY | {"facts": [{"id": "a", "subject": "net"}, {"id": "b"}]}, r"facts\[1\].subject: missing"),
    ],
)
def test_damaged_changes_are_refused(base, saved, message):
    with pytest.raises(WorldError, match=message):
        base.fork(saved)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda nlp, base: base.changes(), "Only a fork"),
        (lambda nlp, base: build(base.fork()), r"kb=fork"),
        (lambda nlp, base: with_world(nlp, base.fork()), r"kb=fork"),
        (lambda nlp, base: base.fork().from_bytes(base.to_bytes()), "can't load"),
        (lambda nlp, base: base.fork().forget_alias("x"), "fork.base"),
        (lambda nlp, base: Dialogue(nlp, kb=ISLAND), "kb: expected a WorldKB"),
    ],
)
def test_misuse(nlp, base, misuse, message):
    with pytest.raises(DisambigError, match=message):
        misuse(nlp, base)


def test_a_batch(base):
    base.apply(
        [
            {"op": "put", "id": 7, "record": {"display": "raft"}},
            {"op": "put", "id": "sack", "record": {"display": "sail", "part_of": "7"}},
            {"op": "patch", "id": "chest", "record": {"location": None, "attributes": {"open": None, "wet": True}}},
            {"op": "delete", "id": "compass"},
        ]
    )
    assert base.get("sack") == {"display": "sail", "part_of": "7"} and "compass" not in base
    assert base.get("chest") == {"display": "sea chest", "attributes": {"color": "black", "wet": True}}


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ({"op": "patch", "id": "sak", "record": {}}, 'changes[3]: no entity "sak". Did you mean "sack"?'),
        ({"op": "delete", "id": "compass"}, 'changes[3]: no entity "compass".'),
        ({"op": "patch", "id": "cove", "record": {"location": "hut"}}, "changes[3]: cove.location: cycle"),
        ({"op": "put", "id": "oar", "record": {"dispaly": "oar"}}, "changes[3]: oar.dispaly: unknown field"),
        ({"op": "put", "id": "oar", "record": {"made": object()}}, "changes[3]: Object of type"),
        ({"op": "put", "id": " ", "record": {}}, "changes[3]: entities: an id is empty"),
        ({"op": "put", "id": "oar"}, "changes[3].record: missing"),
        ({"op": "put", "id": "oar", "records": {}}, 'changes[3].records: unknown key. Did you mean "record"?'),
        ({"op": "patch", "id": "sack", "record": None}, "changes[3].record: expected an object"),
        ({"op": ["add"], "id": "oar"}, 'changes[3].op: expected "put", "patch" or "delete"'),
        ({"op": "delete", "id": ["sack"]}, "changes[3].id: expected text"),
        ("sack", "changes[3]: expected an object"),
    ],
)
@pytest.mark.parametrize("is_fork", [False, True])
def test_a_refused_batch_changes_nothing(base, last, message, is_fork):
    base.world.learned.put([LearnedAlias("zorb", "compass", 9)])
    kb, before = base.fork() if is_fork else base, base.to_bytes()
    first = [{"op": "delete", "id": "compass"}, {"op": "delete", "id": "nilo"}, {"op": "put", "id": "a", "record": {}}]
    with pytest.raises(WorldError) as refused:
        kb.apply([*first, last])
    assert refused.value.problems[0].startswith(message)
    assert kb.to_bytes() == before and not kb.world.removed and (not is_fork or kb.changes() == EMPTY)


IDS = ["hall", "yard", "box", "bag", "ann", "bo", "k_1", "k_2", "k_3", "k_4", "k_5"]
TURNS = [
    *("take the key", "take the red keys", "take the key in the box", "take Ann's key", "ask Bo's sister", "k_2"),
    *("open the box in the hall", "take the brass kye", "talk to her", "take everything in the bag", "the dented one"),
]


def random_record(rng, entity_id):
    names = ["key", "red key", "brass key"] if entity_id[0] == "k" else [entity_id, entity_id.title(), "key rack"]
    extras = {
        "location": rng.choice(IDS),
        "part_of": rng.choice(IDS[:6]),
        "parent_concept": rng.choice(IDS),
        "type": rng.choice(["person", "room", "tool"]),
        "related": [rng.choice(IDS)],
        "relations": {rng.choice(["sister", "friend"]): rng.choice(IDS)},
        "attributes": {"color": rng.choice(["red", "blue"]), "open": rng.random() < 0.7},
        "description": "It is dented.",
    }
    chances = {"location": 0.6, "part_of": 0.15, "parent_concept": 0.1}
    return {"display": rng.choice(names)} | {k: v for k, v in extras.items() if rng.random() < chances.get(k, 0.25)}


def change_at_random(rng, kb):
    batch = []
    for entity_id in rng.choices(IDS, k=rng.randint(1, 3)):
        op = rng.choice(["put", "put", "patch", "delete"]) if entity_id in kb else "put"
        batch.append(
            {"op": op, "id": entity_id} | ({} if op == "delete" else {"record": random_record(rng, entity_id)})
        )
    fact = (f"f{rng.randrange(4)}", rng.choice(IDS), str(rng.random())) if rng.random() < 0.2 else None

    def change(kb):
        try:
            kb.add_fact(*fact) if fact else kb.apply(batch)
        except WorldError as error:
            return error.problems[0][:11]
        return None

    return change


def answers(nlp, kb, turns):
    chat = Dialogue(nlp, kb=kb, location="hall")
    docs = [chat(text) for text in turns]
    return [(doc._.mentions, doc._.pending_question) for doc in docs], kb.search("red key"), kb.get_entity_strings()


@pytest.mark.filterwarnings("ignore:.*its own location")
@pytest.mark.parametrize("seed", range(4))
def test_a_fork_answers_as_a_world_built_from_its_records(spares, seed, monkeypatch):
    rng, nlp = random.Random(seed), spares[0]
    monkeypatch.setattr(forks, "_MOST_COPIES", 1 + seed % 2)
    if seed % 4 > 1:  # the ways of a large world
        monkeypatch.setattr(store, "LARGE", 3)
        monkeypatch.setattr(world_module, "LARGE", 3)
        monkeypatch.setattr(postings, "MANY", 2)
    base = WorldKB(nlp.vocab, {key: {"display": "key" if key[0] == "k" else key} for key in IDS[:2] + IDS[5:9]})
    players = [base.fork() for _ in range(3)]
    for _ in range(effort(50, 10)):
        kb = rng.choice([base, *players])
        others = [other for other in (base, *players) if other is not kb and kb is not base]
        before = [other.world.data for other in others]
        plain, change = WorldKB(nlp.vocab, kb.world.data), change_at_random(rng, kb)
        assert change(kb) == change(plain) and kb.world.data["entities"] == plain.world.data["entities"]
        assert [other.world.data for other in others] == before
        assert kb.world.facts == plain.world.facts
        for seen in (kb, rng.choice(players)):
            turns, data = rng.sample(TURNS, 3), seen.world.data
            assert answers(nlp, seen, turns) == answers(nlp, WorldKB(nlp.vocab, data), turns)
            assert seen is base or json.dumps(restored(seen).world.data) == json.dumps(data)


def test_memory_goes_by_the_changes(spares):
    nlp = with_world(spares[0], make_world(2000))
    base = Dialogue(nlp).kb
    thing = base.get_entity_strings()[-1]

    def play(n):
        fork = base.fork()
        fork.add(f"gift_{n}", display="gift")
        fork.move(thing, f"gift_{n}")
        assert outcome(Dialogue(nlp, kb=fork)("take the gift")) == [f"gift_{n}"]
        return fork

    players, held = list(map(play, range(20))), []
    tracemalloc.start()
    try:
        for _ in range(10):
            players += map(play, range(len(players), len(players) + 12))
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    # What a fork costs shows in every round. A table that the whole process shares, such as spaCy's strings, may
    # double in any one round, by as much as earlier tests have put into it.
    assert np.median(np.diff(held)) / 12 < 6000


def test_a_catalog_follows_the_fork(spares, monkeypatch):
    monkeypatch.setattr(forks, "_MOST_COPIES", 1)
    tables = {"shop": {"type": "schema"}, "shop.orders": {"type": "table", "part_of": "shop"}}
    nlp = with_world(spares[0], tables | {"shop.orders.total": {"type": "column", "part_of": "shop.orders"}})
    base = Dialogue(nlp).kb
    one, two = base.fork(), base.fork()
    one.add("shop.orders.tax", type="column", part_of="shop.orders")
    two.apply([{"op": "delete", "id": "shop.orders.total"}])
    two.add("shop.orders.tip", type="column", part_of="shop.orders")
    turns = [f"select {column} from orders" for column in ("total", "tax", "tip")]
    for kb in (one, two, base, one, two):
        assert answers(nlp, kb, turns) == answers(nlp, WorldKB(nlp.vocab, kb.world.data), turns)
    assert outcome(Dialogue(nlp, kb=two)(turns[2])) == ["shop.orders.tip", "shop.orders"]


def test_forks_of_a_large_world_that_was_loaded_with_its_index(spares):
    nlp, world, rng = spares[0], make_world(world_module.LARGE + 100), random.Random(0)
    base = WorldKB(nlp.vocab).from_bytes(WorldKB(nlp.vocab, world).to_bytes())
    swords = [key for key, fields in world["entities"].items() if "sword" in fields.get("display", "")]
    turns = ["take the sword", "take the singing sword", "take the swords in the hall", "take the vorpal sword"]
    before, players = answers(nlp, base, turns), [base.fork() for _ in range(10)]
    for n, fork in enumerate(players):
        fork.add(f"new_{n}", display="singing sword", location="hall")
        fork.remove(rng.choice(swords))
        answers(nlp, fork, turns)
    fork = players[0]
    assert answers(nlp, fork, turns) == answers(nlp, WorldKB(nlp.vocab, fork.world.data), turns) != before
    assert answers(nlp, WorldKB(nlp.vocab).from_bytes(fork.to_bytes()), turns) == answers(nlp, fork, turns)
    assert answers(nlp, base, turns) == before
