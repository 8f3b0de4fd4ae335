"""Constraints and features change nothing in place, and their order decides nothing."""

import random

import pytest
from conftest import ROOT, TOWN, TOWN_LOG, outcome, read_jsonl, say

from spacy_disambig import Dialogue, build
from spacy_disambig.linking import registry
from spacy_disambig.linking.match import Code


def play_town():
    nlp, chats, results = build(TOWN), {}, []
    for turn in read_jsonl(TOWN_LOG):
        chat = chats.setdefault(turn["dialogue"], Dialogue(nlp))
        doc = chat(turn["text"], turn.get("speaker"), **turn.get("context", {}))
        results.append((doc._.mentions, doc._.pending_question, doc._.completed_request))
    return results


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_registration_changes_no_result(seed, registries):
    expected = play_town()
    for table in registries:
        entries = random.Random(seed).sample(list(table.items()), len(table))
        table.clear()
        table.update(entries)
    registry.forget_selections()
    assert play_town() == expected


@pytest.mark.parametrize("names", [("rusted", "spare"), ("spare", "rusted")])
def test_a_row_that_two_constraints_rule_out_gets_one_reason(names, registries):
    for name in names:

        def rule_out(table, span, situation, name=name):
            return table.mask(lambda row: True, Code(name, f"is {name}"))

        rule_out.__name__ = name
        registry.constraint()(rule_out)
    [mention] = say(build({"bolt": {"display": "bolt"}}), "take the bolt")._.mentions
    assert (mention.status, mention.candidates[0].reasons) == ("unknown", ("ruled out: is rusted",))


def test_a_row_that_is_ruled_out_stays_with_its_code(registries):
    codes = {}

    @registry.feature("unused")
    def note_codes(table, span, situation):
        codes.update((row.id, row.match.conflict.name) for row in table.ruled_out().first())

    flags = {colour: {"display": "flag", "attributes": {"color": colour}} for colour in ("red", "blue", "green")}
    assert outcome(say(build(flags), "raise the red flag", scope=["red", "blue"])) == ["red"]
    assert codes == {"blue": "not_its", "green": "not_in_scope"}


def test_a_cached_table_is_not_changed_by_what_follows_it():
    nlp = build(ROOT / "tests/worlds/fair.json")
    before = say(nlp, "the sailor")._.mentions
    for text in ("the sailor with glasses", "the second sailor from the left", "all the sailors but the old one"):
        assert say(nlp, text)._.mentions != before
    assert say(nlp, "the sailor")._.mentions == before


@pytest.mark.parametrize("decorator", [registry.constraint, registry.feature])
def test_a_decorator_without_its_brackets_is_an_error(decorator):
    with pytest.raises(TypeError, match="@"):
        decorator(lambda table, span, situation: None)


def test_a_name_is_registered_once(registries):
    def recent(table, span, situation):
        return None

    with pytest.raises(ValueError, match='"recent" is registered already'):
        registry.feature("again")(recent)
