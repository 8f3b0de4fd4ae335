"""`check`: what it finds, what it leaves alone, and that its mends work."""

import json
from copy import deepcopy

import pytest
from conftest import ROOT, TOWN, TOWN_LOG, with_world
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_disambig.authoring.check import check_world
from spacy_disambig.authoring.probe import Probe

ROOMS = {"hall": {"display": "hall", "type": "room"}, "attic": {"display": "attic", "type": "room"}}


def findings_in(nlp, world):
    return json.loads(json.dumps([finding.to_dict() for finding in check_world(Probe(with_world(nlp, world)))]))


def mended(world, finding):
    """Applies the edits as the manual describes them."""
    world = deepcopy(world if "entities" in world else {"entities": world})
    for edit in finding["edits"]:
        *outer, field = edit["path"]
        holder = world
        for step in outer:
            holder = holder[step] if isinstance(step, int) else holder.setdefault(step, {})
        if field in ("display", "name", "location", "object"):
            holder[field] = edit["new"]
        else:
            texts = [text for text in holder.get(field, []) if text != edit["old"]]
            holder[field] = texts + ([] if edit["new"] is None else [edit["new"]])
    return world


def is_among(finding, findings):
    return any(
        (other["kind"], other["place"], other["phrase"]) == (finding["kind"], finding["place"], finding["phrase"])
        for other in findings
    )


# What is wrong -> the world, and the gravest finding's level, kind and place.
FAULTS = {
    "a primary alias twice": (
        {"a": {"display": "Ada", "primary_aliases": ["the boss"]}, "b": {"display": "Bo", "primary_aliases": ["Boss"]}},
        "error shared_primary a.primary_aliases",
    ),
    "a function word for a name": ({"e1": {"display": "if"}}, "error common_word e1.display"),
    "a function word for an alias": (
        {"e1": {"display": "lamp", "aliases": ["because"]}},
        "warning common_word e1.aliases",
    ),
    "a verb for a name": ({"e1": {"display": "Wander", "type": "horse"}}, "note common_word e1.display"),
    "a name with no words": ({"e1": {"display": "lamp", "aliases": ["???"]}}, "warning unheard e1.aliases"),
    "all its words are a rival's": (
        {"k1": {"display": "key"}, "k2": {"display": "key", "adjectives": ["bent"]}},
        "warning unreachable k1",
    ),
    "a rival always wins": (
        {"k1": {"aliases": ["key"]}, "k2": {"display": "bent key", "primary_aliases": ["key"]}},
        "error unreachable k1",
    ),
    "options that read the same": (
        {"p1": {"display": "Renee", "type": "person"}, "p2": {"display": "Renée", "type": "person"}},
        "warning same_options p1",
    ),
    "one person twice": (
        {"brede": {"display": "Brede"}, "brede_village": {"display": "Brede"}},
        "warning duplicate brede",
    ),
    "two rooms alike": (
        {"r1": {"display": "cell"}, "r2": {"display": "cell"}, "cot": {"location": "r1"}},
        "warning duplicate r1",
    ),
    "a display name that means something else": (
        {
            "b1": {"display": "ball", "adjectives": ["red"]},
            "b2": {"display": "golden orb", "primary_aliases": ["ball"], "prior": 9},
        },
        "warning shadowed b1.display",
    ),
    "a shared noun taken by one": (
        {"s1": {"display": "Fan", "type": "sensor"}, "f1": {"display": "Turbo", "ambiguous_aliases": ["fan"]}},
        "warning shadowed s1.display",
    ),
    "a name in common": (
        {"a": {"display": "Ada", "aliases": ["cook"]}, "b": {"display": "Bo", "aliases": ["cook"]}},
        "note collision a.aliases",
    ),
    "identical things": ({f"coin_{n}": {"display": "Gold Coin"} for n in range(10)}, "note identical coin_0"),
    "a misspelt place": (ROOMS | {"lamp": {"location": "atic"}}, "warning dangling lamp.location"),
    "a name for an id": (
        {"r1": {"display": "Long Gallery"}, "lamp": {"related": ["long gallery"]}},
        "warning dangling lamp.related",
    ),
    "a place that is gone": (
        ROOMS | {"cot": {"location": "attic"}, "rug": {"location": "hall"}, "lamp": {"location": "wine_cellar"}},
        "warning dangling lamp.location",
    ),
    "a misspelt object": (
        {"entities": ROOMS, "facts": [{"id": "f", "subject": "hall", "object": "attick"}]},
        "warning dangling facts[0].object",
    ),
    "cues for nothing": ({"entities": ROOMS, "cues": {"weapon": ["swing"]}}, "warning dangling cues.weapon"),
}


@pytest.mark.parametrize(("world", "expected"), FAULTS.values(), ids=FAULTS)
def test_each_fault_is_found_and_its_mend_removes_it(spares, world, expected):
    finding = findings_in(spares[0], world)[0]
    assert "{level} {kind} {place}".format(**finding) == expected
    assert finding["edits"]
    assert [other for other in findings_in(spares[0], mended(world, finding)) if other["level"] != "note"] == []
    assert not is_among(finding, findings_in(spares[0], mended(world, finding)))


def houses():
    for house in ("north", "south"):
        yield f"{house}_house", {"display": f"{house} house"}
        yield f"{house}_hall", {"display": "hall", "location": f"{house}_house"}
        yield f"{house}_lamp", {"display": "lamp", "location": f"{house}_hall"}


def tables():
    for table in ("orders", "invoices", "refunds"):
        yield table, {"display": table, "type": "table"}
        for column in ("id", "total"):
            yield f"{table}.{column}", {"display": column, "primary_aliases": [column], "part_of": table}


SOUND = {
    "nothing": {},
    "nouns declared shared": {name: {"display": name, "ambiguous_aliases": ["cook"]} for name in ("Ada", "Bo")},
    "free labels": {
        "lamp": {"location": "wine_cellar"},
        "room_1": {"display": "Room 1"},
        "rug": {"location": "room_12"},
    },
    "the same names in two houses": dict(houses()),
    "the same columns in three tables": dict(tables()),
}


@pytest.mark.parametrize("world", SOUND.values(), ids=SOUND)
def test_a_sound_world_has_no_findings(spares, world):
    assert findings_in(spares[0], world) == []


def test_a_collision_says_what_separates(spares):
    world = ROOMS | {f"lamp_{room}": {"display": "lamp", "location": room} for room in ROOMS}
    [finding] = findings_in(spares[0], world)
    assert 'say "lamp in the hall" or "lamp in the attic"' in finding["message"]


names = st.sampled_from(["key", "Key", "keys", "red key", "lamp", "Ada", "if", "wander", "the lamp"])
entities = st.fixed_dictionaries(
    {},
    optional={
        "display": names,
        **dict.fromkeys(("primary_aliases", "ambiguous_aliases", "aliases"), st.lists(names, max_size=2)),
        "adjectives": st.lists(st.sampled_from(["red", "bent"]), max_size=1),
        "location": st.sampled_from(["hall", "attic", "atic"]),
        "type": st.sampled_from(["person", "tool"]),
    },
)


@settings(max_examples=25)
@given(st.lists(entities, min_size=2, max_size=4))
def test_every_mend_removes_its_finding_and_checking_changes_nothing(spares, listed):
    world = ROOMS | {f"e{n}": fields for n, fields in enumerate(listed)}
    findings = findings_in(spares[0], world)
    assert spares[0].get_pipe("disambig_matcher").kb.world.data == {"entities": world}
    for finding in findings:
        assert not (finding["edits"] and is_among(finding, findings_in(spares[0], mended(world, finding))))


@pytest.fixture
def check(cli, tmp_path):
    def run(world, *options, log=None):
        (tmp_path / "world.json").write_text(world if isinstance(world, str) else json.dumps(world))
        if log is not None:
            (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, log)))
        status, printed = cli("check", "world.json", *options, *(("--log", "log.jsonl") if log is not None else ()))
        return status, json.loads(printed) if "--json" in options else printed

    return run


@pytest.mark.parametrize("world", sorted(ROOT.glob("corpus/*/world.json")), ids=lambda path: path.parent.name)
def test_the_bundled_worlds_pass(cli, world):
    status, printed = cli("check", world)
    assert status == 0 and ": 0 errors" in printed


def test_a_saved_pipeline_is_checked_like_its_world(cli):
    cli("build", TOWN, "-o", "town", "--policy", "guess")
    saved, written = (json.loads(cli("check", world, "--json")[1])["findings"] for world in ("town", TOWN))
    assert saved and saved == [finding | {"file": None, "line": None} for finding in written]
    assert cli("check", "town", "--log", TOWN_LOG, "--fail-on", "warning")[0] == 0


def test_the_exit_status_follows_the_level(check):
    warned, failed = FAULTS["a misspelt place"][0], FAULTS["a primary alias twice"][0]
    assert [check(warned)[0], check(warned, "--fail-on", "warning")[0], check(failed)[0]] == [0, 1, 1]
    assert check(warned, "--fail-on", "never")[0] == 2
    report = check(failed, "--json")[1]
    assert (report["version"], report["passed"], report["counts"]["error"]) == (1, False, 1)


def test_a_world_that_does_not_load_has_findings_too(check):
    status, report = check({"hat": {"part_of": "adaa", "prior": 0}, "ada": {}}, "--json")
    assert status == 1
    assert [(finding["kind"], finding["place"], finding["mend"]) for finding in report["findings"]] == [
        ("invalid", "hat.prior", "The default is 1."),
        ("invalid", "hat.part_of", 'Did you mean "ada"?'),
    ]
    assert check('{"hat": ', "--json")[1]["findings"][0]["place"] == "world.json:1"


def test_its_own_location_is_a_finding(check):
    world = {"hall": {"location": "hall"}}
    [finding] = check(world, "--json")[1]["findings"]
    assert finding["place"] == "hall.location"
    assert check(mended(world, finding), "--json")[1]["findings"] == []


def test_many_findings_are_cut_short_unless_all_are_wanted(check):
    world = ROOMS | {f"lamp_{n}": {"display": f"lamp {n}", "location": f"lost_room_{n}"} for n in range(8)}
    world |= {f"rug_{n}": {"display": f"rug {n}", "location": "hall"} for n in range(9)}
    assert check(world)[1].count("mend:") == 5 and "and 3 more" in check(world)[1]
    assert check(world, "--all")[1].count("mend:") == 8


def test_names_do_not_steer_the_terminal(check):
    assert "\x1b" not in check({f"e{n}\x1b[2J": {"display": "cup\x1b[2J"} for n in (1, 2)})[1]


CUPS = {"c1": {"display": "red cup"}, "c2": {"display": "blue cup"}}


def test_a_log_adds_its_commonest_failures_with_mends_that_work(check):
    texts = ["take the cup", "take the green cup", "Wash the cup", "fill the Green cup", "drop the cup", "take it"]
    log = [{"text": text} for text in texts]
    findings = check(CUPS, "--json", log=log)[1]["findings"]
    assert [(found["kind"], found["place"], found["phrase"], found["count"]) for found in findings] == [
        ("often_unknown", "log.jsonl:2", "green cup", 2),
        ("often_ambiguous", "log.jsonl:1", "cup", 3),
    ]
    for finding in findings:
        assert not is_among(finding, check(mended(CUPS, finding), "--json", log=log)[1]["findings"])


def test_a_log_counts_its_unlinked_phrases(check):
    log = [{"text": text} for text in ["wash the kettle", "fill a Kettle", "take the red cup", "drop the spoon"]]
    (finding,) = check(CUPS, "--json", log=log)[1]["findings"]
    assert [finding[key] for key in ("kind", "phrase", "count", "line")] == ["often_unlinked", "kettle", 2, 1]
    assert not is_among(finding, check(mended(CUPS, finding), "--json", log=log)[1]["findings"])
    assert "4 turns, 3 unlinked phrases" in check(CUPS, log=log)[1]


def test_entities_that_share_no_scope_are_only_noted(check):
    world = FAULTS["a rival always wins"][0]
    apart = [{"text": "take key", "context": {"scope": [key]}} for key in world]
    together = [{"text": "take key", "context": {"scope": list(world)}}]
    assert [check(world, log=log)[0] for log in (apart, together, [*apart, {"text": "hello"}], [])] == [0, 1, 1, 1]


def test_confusions_that_scopes_prevent_take_one_line(check):
    world = FAULTS["a rival always wins"][0]
    apart = [{"text": "hello", "context": {"scope": [key]}} for key in world]
    assert check(world, log=apart)[1].startswith("note: 1 confusion that no scope in the log allows")
    assert "No scope in the log holds them together" in check(world, "--all", log=apart)[1]


def test_an_ordinary_noun_that_is_a_verb_too_is_no_finding(check):
    findings = check({"a": {"display": "sign"}, "b": {"display": "Whisper"}}, "--json")[1]["findings"]
    assert [finding["phrase"] for finding in findings] == ["Whisper"]


def test_columns_that_are_not_matched_are_noted(cli, tmp_path):
    (tmp_path / "w.csv").write_text("Props\nid,display,Colour,attributes.size\nhat,hat,red,big")
    printed = cli("check", "w.csv")[1]
    assert 'w.csv:2: No phrase is matched against "Colour".' in printed and '"attributes.colour"' in printed


def test_a_bad_log_is_named(check, cli):
    status, printed = check(CUPS, log=[{"text": "hello"}, {"txt": "take the cup"}])
    assert status == 1 and 'log.jsonl:2: no "text"' in printed
    assert cli("check", "world.json", "--log", "gone.jsonl") == (
        1,
        "gone.jsonl: can't be read: No such file or directory.",
    )
