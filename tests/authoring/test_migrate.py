"""`migrate` sorts aliases, keeps all else, and changes no decision."""

import json

import pytest
from conftest import TOWN, TOWN_LOG, effort, read_jsonl, with_world
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_disambig import Dialogue
from spacy_disambig.authoring.migrate import migrate_world
from spacy_disambig.lang.language import load_language
from spacy_disambig.world.world import World

FORGE = {
    "title": "The forge",
    "entities": {
        "p1": {"display": "Ada", "aliases": ["smith", "north smith", "Adalind"], "notes": {"é": [1.5, None]}},
        "p2": {"ambiguous_aliases": "cook", "display": "Bo", "aliases": "smith", "prior": 2},
        "red_key": {"display": "key", "aliases": ["rusty key", 7]},
        "k2": {"display": "old key", "adjectives": "old"},
    },
    "cues": {"p1": ["anvil"]},
}


def migrated(world, **options):
    return migrate_world(world, World(world, load_language("en")), **options).data


def decisions(mentions):
    """Everything but the wording of questions, which may pick another of an entity's names."""
    return [(m.start, m.end, m.status, m.entities, m.basis, m.candidates, decisions(m.qualifiers)) for m in mentions]


@pytest.fixture
def migrate(cli, tmp_path):
    def run(world, *options):
        (tmp_path / "old.json").write_text(json.dumps(world))
        status, printed = cli("migrate", "old.json", "-o", "new.json", *options)
        assert status == 0
        return json.loads((tmp_path / "new.json").read_bytes()), printed

    return run


def test_aliases_are_sorted_and_all_else_keeps_its_place(migrate):
    new, printed = migrate(FORGE)
    entities = {
        "p1": {
            "display": "Ada",
            "primary_aliases": ["Adalind"],
            "qualified_aliases": ["north smith"],
            "ambiguous_aliases": ["smith"],
            "notes": {"é": [1.5, None]},
        },
        "p2": {"ambiguous_aliases": ["cook", "smith"], "display": "Bo", "prior": 2},
        "red_key": {"display": "key", "primary_aliases": [7], "qualified_aliases": ["rusty key"]},
        "k2": FORGE["entities"]["k2"],
    }
    assert json.dumps(new) == json.dumps(FORGE | {"entities": entities})
    assert "Sorted 6 aliases: 2 primary, 2 qualified, 2 ambiguous." in printed


def test_adjectives_are_proposed_and_written_only_on_request(migrate):
    assert "red_key: rusty, red" in migrate(FORGE)[1]
    new = migrate(FORGE, "--adjectives")[0]
    assert [new["entities"][key]["adjectives"] for key in ("red_key", "k2")] == [["rusty", "red"], "old"]
    assert migrate(new, "--adjectives")[0] == new


@pytest.mark.parametrize(
    ("entity", "reason"),
    [
        ({"display": "Nightfall", "aliases": ["blade"]}, "everyday word"),
        ({"aliases": ["key", "skeleton"]}, "display name first"),
        ({"display": "tap", "aliases": ["???"]}, "no words"),
    ],
)
def test_an_alias_that_would_act_differently_stays(migrate, entity, reason):
    world = {"e1": entity, "e2": {"display": "key"}}
    new, printed = migrate(world)
    assert new == world and reason in printed


def test_the_input_is_never_replaced_and_a_broken_world_writes_nothing(cli, tmp_path):
    (tmp_path / "old.json").write_text('{"hat": {"part_of": "ada"}}')
    assert "would overwrite" in cli("migrate", "old.json", "-o", "old.json")[1]
    assert 'old.json:1: hat.part_of: no entity "ada"' in cli("migrate", "old.json", "-o", "new.json")[1]
    assert [path.name for path in tmp_path.iterdir()] == ["old.json"]


def test_the_town_and_its_log(cli, tmp_path):
    cli("migrate", TOWN, "-o", "new.json")
    for world, output in ((TOWN, "before.jsonl"), ("new.json", "after.jsonl")):
        cli("annotate", world, TOWN_LOG, "-o", output)
    assert read_jsonl(tmp_path / "before.jsonl") == read_jsonl(tmp_path / "after.jsonl")


NAMES = ["key", "keys", "the key", "red key", "blade", "Blade", "Nightfall", "Ada", "door-key", "doorkey", "key, old"]
names = st.sampled_from(NAMES)
entities = st.fixed_dictionaries(
    {"aliases": st.lists(names, max_size=3)},
    optional={
        "display": names,
        **dict.fromkeys(("primary_aliases", "qualified_aliases", "ambiguous_aliases"), st.lists(names, max_size=1)),
        "type": st.just("person"),
        "location": st.sampled_from(["hall", "attic"]),
    },
)
STORY = "It was late and the rain had not stopped for days, so we all sat and stared at the {} until dawn came."
turns = st.builds(str.format, st.sampled_from(["{}", "take the {}", "the {} in the hall", "drop it", STORY]), names)


@settings(max_examples=effort(100, 30))
@given(st.lists(entities, min_size=1, max_size=4), st.lists(turns, min_size=3, max_size=6))
def test_it_is_idempotent_and_changes_no_decision(spares, listed, texts):
    old = {f"e{n}": fields for n, fields in enumerate(listed)}
    new = migrated(old)
    assert json.dumps(migrated(new)) == json.dumps(new)
    before, after = Dialogue(with_world(spares[0], old)), Dialogue(with_world(spares[1], new))
    for text in texts:
        assert decisions(before(text)._.mentions) == decisions(after(text)._.mentions)
