"""What a record says of a state, in any form and in a world of any size. cases/states.txt has the sentences."""

import pytest
from conftest import build_semantic, outcome, say

from spacy_disambig import Dialogue, build
from spacy_disambig.lang.language import load_language
from spacy_disambig.linking.comparison.states import state_of
from spacy_disambig.linking.table.groups import evaluate
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.world.world import World


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize(
    ("attributes", "name", "expected"),
    [
        ({"open": True}, "open", True),
        ({"open": True}, "closed", False),
        ({"isOpen": False}, "is_open", False),
        ({"lid_closed": "Yes"}, "open", False),
        ({"not_open": True}, "open", False),
        ({"open": 0}, "open", False),
        ({"open": "n"}, "open", False),
        ({"state": "ajar"}, "open", True),
        ({"status": "closed, not locked"}, "locked", False),
        ({"locked": True}, "open", False),
        ({"locked": True, "open": True}, "open", True),
        ({"power": "OFF"}, "on", False),
        ({"lit": True}, "on", True),
        ({"dead": "true"}, "alive", False),
        ({"visible": False}, "hidden", True),
        ({"cursed": "no"}, "cursed", False),
        ({}, "open", None),
        ({"locked": False}, "open", None),
        ({"can_open": True}, "open", None),
        ({"wifi_on": True}, "on", None),
        ({"status": "on hold"}, "on", None),
        ({"wine": "dry"}, "wet", None),
        ({"full": False, "empty": False}, "full", None),
        ({"open": 7}, "open", None),
        ({"open": ""}, "open", None),
        ({"_": True, "state": "?"}, "", None),
    ],
)
def test_state_of(language, attributes, name, expected):
    world = World({"e1": {"display": "hidden open box", "attributes": attributes}}, load_language(language))
    assert state_of(Row(world, 0), name) is expected


def hatches(count):
    forms = [{"open": True}, {"closed": "no"}, {"state": "shut"}, {}]
    return {f"e{i}": {"display": "hatch", "attributes": forms[i % 4] | {"serial": i}} for i in range(count)}


def test_a_group_is_split_only_by_its_state():
    table = Table.of(World(hatches(1000), load_language("en")), range(1000))
    assert table.tally(lambda row: state_of(row, "open")) == {True: 500, False: 250, None: 250}
    assert len(list(evaluate(table._rows, lambda row: state_of(row, "open")))) == 3


@pytest.mark.parametrize("text", ["oil the closed hatches", "oil the hatches that aren't open", "oil the shut ones"])
def test_a_large_table(text):
    assert set(say(build(hatches(1000)), text)._.mentions[0].entities) == {f"e{i}" for i in range(2, 1000, 4)}


def test_a_change_of_state_shows_at_once():
    chat = Dialogue(build({"e1": {"display": "hatch", "attributes": {"on": True}}}))
    assert outcome(chat("try the hatch that is off")) == ["!"]
    chat.kb.update("e1", attributes={"on": False})
    assert outcome(chat("try the hatch that is off")) == ["e1"]


def test_nearness_in_meaning_never_gives_the_opposite():
    nlp = build_semantic(
        {
            "e1": {"display": "chest", "attributes": {"locked": True}},
            "e2": {"display": "chest"},
            "e3": {"display": "fence", "adjectives": ["painted"]},
            "e4": {"display": "fence"},
        }
    )
    assert outcome(say(nlp, "open the unlocked chest")) == ["e2"]
    assert outcome(say(nlp, "mend the unpainted fence")) == ["e4"]


def test_a_language_file_has_states_of_its_own(tmp_path):
    path = tmp_path / "nl.toml"
    path.write_text(
        'version = 1\ncode = "nl"\n[roles]\ndefinite = "de"\n'
        '[states.true]\nopen = "geopende"\n[states.false]\nopen = "dichte gesloten"\n',
        encoding="utf-8",
    )
    doors = {key: {"display": "deur", "attributes": {"open": key == "e1", "lit": key == "e1"}} for key in ("e1", "e2")}
    nlp = build(doors, lang=path)
    assert outcome(say(nlp, "de gesloten deur")) == ["e2"]
    assert [option.label for option in say(nlp, "de deur")._.pending_question.options] == [
        "geopende deur",
        "dichte deur",
    ]
