"""Questions about a catalog, stopping at the first doubt, remembered answers and preferences."""

import io
import json
import pickle

import pytest
from conftest import ROOT, outcome, with_world

from spacy_disambig import AmbiguousReference, Dialogue, DisambigError, Preferences, UnknownReference, build

LIBRARY = ROOT / "corpus/catalog/world.json"


@pytest.fixture(scope="module")
def library():
    return build(LIBRARY, policy="strict")


def tenants(count):
    world = {f"tenant{i}": {"type": "schema"} for i in range(1, count + 1)}
    return world | {f"{schema}.invoices": {"type": "table", "part_of": schema} for schema in world}


def labels(doc):
    return [option.label for option in doc._.pending_question.options]


@pytest.mark.parametrize(
    ("text", "kind", "options"),
    [
        ("describe Loans", "type", ["Loans (database)", "Library.Loans (schema)", "Main.Loans (table)"]),
        ("list Members", "path", ["Main.Members (table)", "Archive.Members (table)", "Reports.Members (view)"]),
        ("select name from Authors, Branches", "column", ["Authors.name (column)", "Branches.name (column)"]),
        ("select name from Authors a, Authors b", "column", ["a.name (column)", "b.name (column)"]),
        ("from Books as Authors show Authors", "alias", ["Books (table)", "Authors (table)"]),
        ("select x.id from Books x, Authors x", "alias", ["Books.id (column)", "Authors.id (column)"]),
        ("select fine(3) from Books", "function", ["fine(integer) (function)", "fine(date) (function)"]),
    ],
)
def test_a_question_names_its_kind_and_numbers_its_options(library, text, kind, options):
    doc = Dialogue(library)(text)
    (mention,) = [mention for mention in doc._.mentions if mention.status == "ambiguous"]
    first, *listed, last = doc._.pending_question.text.splitlines()
    assert mention.to_dict()["ambiguity"] == doc._.pending_question.ambiguity == kind
    assert first.startswith(f'Ambiguous {kind}: "{mention.text}"')
    assert listed == [f"{number}. {label}" for number, label in enumerate(options, 1)]
    assert last.startswith("Type a number")


@pytest.mark.parametrize("count", [25, 130])
def test_a_long_list_is_paged_and_never_cut(spares, count):
    chat = Dialogue(with_world(spares[0], tenants(count)), policy="strict")
    questions = [chat("list invoices")._.pending_question]
    questions += [chat("more")._.pending_question for _ in range(questions[0].pages - 1)]
    listed = [line for question in questions for line in question.text.splitlines() if line[0].isdigit()]
    assert listed == [f"{i}. tenant{i}.invoices (table)" for i in range(1, count + 1)]
    assert [chat(text)._.pending_question.page for text in ("more", "page 3", "back")] == [1, 3, 2]
    chat = Dialogue.from_dict(chat.nlp, json.loads(json.dumps(chat.to_dict())))
    assert chat.resolve(str(count)).filled == f'list "tenant{count}"."invoices"'


def test_resolve_stops_at_each_doubt_in_turn(library):
    chat = Dialogue(library)
    with pytest.raises(AmbiguousReference) as stopped:
        chat.resolve("select name from Members, Branches")
    assert stopped.value.question.about == "Members"
    assert str(pickle.loads(pickle.dumps(stopped.value))) == stopped.value.question.text
    for useless in ("7", "hmm"):
        with pytest.raises(AmbiguousReference, match="Ambiguous path"):
            chat.resolve(useless)
    with pytest.raises(AmbiguousReference, match="Ambiguous column"):
        chat.resolve("Archive")
    assert chat.resolve("Branches").filled.startswith('select "Library"."Main"."Branches"."name" from')


def test_a_table_that_lacks_the_column_finishes_nothing(library):
    chat = Dialogue(library)
    chat("select city from Members")
    with pytest.raises(UnknownReference, match='"city"'):
        chat.resolve("Archive.Members")


def test_a_typo_stops_with_a_suggestion(library):
    with pytest.raises(UnknownReference, match=r"Did you mean Books \(table\)\?"):
        Dialogue(library).resolve("delete from Boks")


def test_answers_are_listed_and_forgotten(library):
    chat = Dialogue(library)
    for text in ("list Members", "2", "describe Loans", "the table"):
        chat(text)
    assert chat.answers == {"Members": ("Library.Archive.Members",), "Loans": ("Library.Main.Loans",)}
    assert chat("count members")._.mentions[0].basis == "memory"
    assert Dialogue(library)("count members")._.is_ambiguous
    chat.forget("members")
    assert chat("count members")._.is_ambiguous
    assert list(chat.answers) == ["Loans"]
    with pytest.raises(DisambigError, match='Did you mean "Loans"'):
        chat.forget("Laons")
    chat.forget()
    assert chat.answers == {}


def test_remembering_can_be_switched_off(library):
    chat = Dialogue(library, remember=False)
    chat("list Members")
    assert chat.resolve("2").filled == 'list "Library"."Archive"."Members"'
    assert chat.answers == {}
    assert chat("list Members")._.is_ambiguous


def test_an_answer_does_not_reach_outside_the_scope(library):
    chat = Dialogue(library)
    chat("list Members")
    chat("Archive")
    assert outcome(chat("list Members", scope=["Library.Main"])) == ["Library.Main.Members"]


@pytest.mark.parametrize("policy", ["strict", "balanced"])
def test_preferences_reorder_and_never_choose(library, tmp_path, policy):
    for _ in range(5):
        chat = Dialogue(library, preferences=Preferences(tmp_path / "ann.json"), policy=policy)
        doc = chat("list Members")
        assert doc._.is_ambiguous
        chat("the view")
    assert labels(doc) == ["Reports.Members (view)", "Main.Members (table)", "Archive.Members (table)"]
    chat = Dialogue(library, preferences=Preferences.from_dict(chat.preferences.to_dict()))
    chat("list Members")
    assert outcome(chat("1")) == ["Library.Reports.Members"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "not JSON"), ("[]", "expected preferences"), ('{"version": 2}', "later version")],
)
def test_damaged_preferences_are_refused_and_kept(tmp_path, content, message):
    (path := tmp_path / "ann.json").write_text(content)
    with pytest.raises(DisambigError, match=rf"ann\.json.*{message}"):
        Preferences(path)
    assert path.read_text() == content


def test_context_only_orders_the_options(library):
    doc = Dialogue(library, location="Library.Archive", recent=["Library.Archive.Members"])("list Members")
    assert labels(doc)[0] == "Archive.Members (table)"
    assert len(labels(doc)) == 3


def test_the_catalog_follows_a_changing_world(spares):
    chat = Dialogue(with_world(spares[0], tenants(1)), policy="strict")
    assert outcome(chat("list invoices")) == ["tenant1.invoices"]
    chat.kb.add("old", type="schema")
    chat.kb.add("old.invoices", type="table", part_of="old")
    assert outcome(chat("list invoices")) == ["?old.invoices tenant1.invoices"]
    chat.kb.remove("tenant1.invoices")
    assert outcome(chat("count invoices")) == ["old.invoices"]


def test_strict_asks_about_a_typo_in_any_world(town):
    chat = Dialogue(town, policy="strict")
    with pytest.raises(UnknownReference, match=r'Nothing fits "Gregro" here\. Did you mean Gregor\?'):
        chat.resolve("Where is Gregro?")
    assert chat.resolve("yes").filled == "Where is Gregor?"
    assert outcome(chat("Where is the blacksmith?", location="forge_quarter")) == ["?elena gregor"]


def test_chat_pages_and_lists_and_forgets(cli, monkeypatch, tmp_path):
    (tmp_path / "world.json").write_text(json.dumps(tenants(12)))
    lines = ["/reasons", "list invoices", "more", "12", "/answers", "/forget invoices", "/quotes brackets"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([*lines, "list invoices", "tenant3"])))
    status, printed = cli("chat", "world.json", "--policy", "strict", "--preferences", "ann.json")
    assert status == 0
    for expected in (
        "page 1 of 2",
        "12. tenant12.invoices (table)",
        'Understood: list "tenant12"."invoices"',
        "  invoices: tenant12.invoices",
        "no answers are remembered",
        "1. tenant12.invoices (table)",
        "Understood: list [tenant3].[invoices]",
    ):
        assert expected in printed
        printed = printed.partition(expected)[2]
