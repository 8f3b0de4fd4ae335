"""Relations, where a case file can't show it: qualifiers, reasons, other languages and large worlds."""

import pytest
from conftest import ROOT, outcome, say

from spacy_disambig import Dialogue, build
from spacy_disambig.lang.language import bundled, bundled_languages, load_language
from spacy_disambig.lang.relation_nouns import nouns_of, words_of

MANOR = ROOT / "tests/worlds/manor.json"


@pytest.fixture(scope="module")
def manor():
    return build(MANOR)


def test_each_owner_is_a_qualifier_of_the_next(manor):
    chat = Dialogue(manor)
    chat("find Maud")
    (aunt,) = chat("find her father's sister")._.mentions
    (father,) = aunt.qualifiers
    (her,) = father.qualifiers
    assert [(one.text, one.entities) for one in (aunt, father, her)] == [
        ("her father's sister", ("agatha",)),
        ("her father's", ("earl",)),
        ("her", ("maud",)),
    ]
    assert aunt.head == "sister" and any('makes it their "sister"' in reason for reason in aunt.candidates[0].reasons)


def test_an_unknown_relative_keeps_its_owner(manor):
    (mention,) = manor("find the earl's brother")._.mentions
    assert mention.status == "unknown" and mention.qualifiers[0].entities == ("earl",)


def test_an_answer_about_the_owner_settles_the_relative(manor):
    chat = Dialogue(manor)
    chat("ask the gardener about his son")
    assert [mention.entities for mention in chat("Hobb")._.completed_request.mentions] == [("hobb",), ("wat",)]


def test_strict_links_only_what_is_on_record(manor):
    assert outcome(say(manor, "find the earl's wife", policy="strict")) == ["countess"]
    assert outcome(say(manor, "find Rupert's mother", policy="strict")) == ["?countess"]


def test_a_parent_of_no_known_gender_gives_way_to_one_whose_gender_is_known():
    world = {"a": {"display": "Vesk", "relations": {"child": "c"}}, "c": {"display": "Oru"}}
    chat = Dialogue(build(world))
    assert outcome(chat("find Oru's father")) == ["a"]
    chat.kb.add("b", display="Tull", pronoun="he", relations={"son": "c"})
    assert outcome(chat("find Oru's father")) == ["b"] and outcome(chat("find Oru's mother")) == ["a"]


def test_one_who_is_named_by_another_is_still_found():
    world = {
        "a": {"display": "Vesk", "pronoun": "she", "relations": {"son": "c"}},
        "b": {"display": "Vesk's sister", "type": "person"},
        "c": {"display": "Oru"},
    }
    chat = Dialogue(build(world))
    assert outcome(chat("find Vesk's sister")) == ["b"]
    chat("find Vesk")
    assert outcome(chat("find her sister")) == ["b"]


def test_english_nouns_and_a_translations_terms_serve_another_language():
    world = {
        "entities": {"a": {"display": "Vesk", "relations": {"daughter": "b", "squire": "c"}}, "b": {}, "c": {}},
        "translations": {"es": {"terms": {"squire": "escudero"}}},
    }
    nlp = build(world, lang="es")
    assert outcome(nlp("busca a la hija de Vesk")) == ["b"] and outcome(nlp("busca al escudero de Vesk")) == ["c"]


def test_a_language_file_needs_only_its_nouns(tmp_path):
    path = tmp_path / "slang.toml"
    path.write_text('version = 1\nextends = "en"\n[relations.he]\nparent = "father guvnor"\n', encoding="utf-8")
    assert outcome(build(MANOR, lang=path)("find Rupert's guvnor")) == ["earl"]


@pytest.mark.parametrize("code", bundled_languages())
def test_no_noun_is_listed_twice_and_no_rule_names_a_kind_that_is_not_there(code):
    language, english = load_language(code), bundled("en")["relations"]
    rules = language.relations
    for noun, kind, pronoun in rules.nouns:
        assert nouns_of(language).sense_of(words_of(noun, language)) == (kind, pronoun), noun
    kinds = {*english["nouns"], *english["he"], *english["she"], *rules.implied_by, *rules.derived}
    paths = [
        path for table in (rules.derived, rules.near, rules.presumed) for paths in table.values() for path in paths
    ]
    named = [
        *paths,
        *rules.sorts.values(),
        rules.near,
        rules.presumed,
        rules.inverses,
        [kind for _, kind, _ in rules.nouns],
    ]
    assert {kind for some in named for kind in some} <= kinds


@pytest.fixture(scope="module")
def army():
    world = {f"s{i}": {"display": "sentry", "pronoun": "he", "relations": {"employer": "queen"}} for i in range(600)}
    world |= {f"m{i}": {"display": f"Mother {i}", "relations": {"son": f"s{i}"}, "pronoun": "she"} for i in range(600)}
    world |= {"queen": {"display": "Ysolde", "pronoun": "she"}, "gate": {"type": "place"}, "hound": {}}
    world["s417"] |= {"location": "gate"}
    world["s533"]["relations"] |= {"wife": "queen", "pet": "hound"}
    return build(world)


def test_hundreds_of_owners(army):
    assert outcome(army("find the sentry's wife")) == ["queen"]
    assert outcome(army("find the sentry's hound")) == ["hound"]
    assert outcome(army("find the sentry's uncle")) == ["!"]
    assert outcome(say(army, "find the sentry's mother", location="gate")) == ["m417"]
    assert army("find the sentry's mother")._.mentions[0].status == "ambiguous"


def test_hundreds_of_relatives(army):
    assert len(army("find Ysolde's employees")._.mentions[0].entities) == 600
    assert outcome(say(army, "find Ysolde's employee", location="gate")) == ["s417"]
