"""Which turns are read as prose, and that what is kept about their words follows the world and the scope."""

import pytest
from conftest import outcome

from spacy_disambig import Dialogue, build


def depot():
    """Each schema has its own Crates. Ids are paths, with the last part as the name."""
    schemas = ["backoffice", "crates_2023", "quay_north"]
    kinds = dict.fromkeys(schemas, "schema") | {f"{schema}.crates": "table" for schema in schemas}
    kinds |= {"backoffice.porters": "table", "backoffice.porters.home_city": "column"}
    kinds |= {"backoffice.porters.rank": "column", "backoffice.porters.rank.foreman": "value"}
    kinds |= {"backoffice.weigh": "function"}
    return {
        path: {"type": kind, "display": path.rpartition(".")[2], "part_of": path.rpartition(".")[0] or None}
        for path, kind in kinds.items()
    }


def read(nlp, text, **context):
    return outcome(Dialogue(nlp)(text, **context))


@pytest.fixture(scope="module")
def nlp():
    return build(depot())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("How many crates in backoffice are there?", "backoffice.crates"),
        ("How many crates in back office are there?", "backoffice.crates"),
        ("How many crates in crates 2023 are there?", "crates_2023.crates"),
        ("How many crates in quay are there?", "quay_north.crates"),
        ("How many quay_north.crates are there?", "quay_north.crates"),
        ("describe 'backoffice'", "backoffice"),
        ("How many crates are there?", "?backoffice.crates crates_2023.crates quay_north.crates"),
    ],
)
def test_a_schema_is_taken_at_its_word_however_it_is_named(nlp, text, expected):
    assert read(nlp, text) == [expected]


def test_a_function_may_be_the_verb(nlp):
    assert read(nlp, "weigh the porters") == ["backoffice.weigh", "backoffice.porters"]
    assert read(nlp, "name the porters") == ["backoffice.porters"]


@pytest.mark.parametrize("text", ["What is the foreman city?", "What is the city of the foreman?"])
def test_a_value_may_stand_beside_part_of_a_name(nlp, text):
    assert "backoffice.porters.rank.foreman" in read(nlp, text)


def test_a_word_is_looked_up_in_each_scope(nlp):
    for schema in ("backoffice", "quay_north"):
        assert read(nlp, "How many crates are there?", scope=[schema]) == [f"{schema}.crates"]


def test_a_word_is_looked_up_again_after_a_change():
    nlp, text = build(depot()), "How many cranes are there?"
    kb = Dialogue(nlp).kb
    assert "backoffice.cranes" not in read(nlp, text)
    kb.add("backoffice.cranes", type="table", display="cranes", part_of="backoffice")
    assert read(nlp, text) == ["backoffice.cranes"]


def test_an_option_is_labelled_again_after_a_change():
    nlp = build(depot())

    def first_label():
        return Dialogue(nlp)("How many crates are there?")._.pending_question.options[0].label

    assert first_label() == "backoffice.crates (table)"
    Dialogue(nlp).kb.rename("backoffice", "office")
    assert first_label() == "office.crates (table)"
