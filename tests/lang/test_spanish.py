"""Spanish, beyond the phrases in the case files: the town's log, wording, and the other commands."""

import pytest
import spacy
from conftest import ROOT, TOWN, outcome, read_jsonl, say
from hypothesis import given
from hypothesis import strategies as st

from spacy_disambig import Dialogue, Names, build
from spacy_disambig.lang.language import load_language
from spacy_disambig.lang.words import lexeme

CRYPT = ROOT / "tests/worlds/cripta.json"


@pytest.fixture(scope="module")
def villa():
    return build(TOWN, spacy.blank("es"))


@pytest.fixture(scope="module")
def crypt():
    return build(CRYPT, lang="es")


def test_the_towns_log_meets_its_labels(villa):
    turns, chats, missed = read_jsonl(ROOT / "corpus/town/log.es.jsonl"), {}, []
    for turn in turns:
        chat = chats.setdefault(turn["dialogue"], Dialogue(villa))
        mentions = chat(turn["text"], speaker=turn["speaker"], **turn.get("context", {}))._.mentions
        expected = [(gold.get("status", "resolved"), set(gold["entities"])) for gold in turn["gold"]]
        if [(mention.status, set(mention.entities)) for mention in mentions] != expected:
            missed.append(turn["text"])
    assert len(turns) >= 100 and len(missed) <= 0.05 * len(turns), missed


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("pulsa el botón", "¿Te refieres al botón rojo, al botón azul o al botón amarillo?"),
        ("bebe la poción", "¿Te refieres a la poción verde o a la poción morada?"),
        ("coge el hacha", "¿Te refieres al hacha élfica o al hacha pesada?"),
        ("coge el bastón", "¿Te refieres al bastón de Bruno Ordóñez o al bastón de Inés?"),
        ("habla con el mago", "¿Te refieres a Bruno Ordóñez de la Torre del Alba o a Oto del vestíbulo?"),
    ],
)
def test_a_question_agrees_and_its_options_are_understood(crypt, text, question):
    asked = say(crypt, text)._.pending_question
    assert asked.text == question
    for option in asked.options:
        chat = Dialogue(crypt)
        chat(text)
        assert outcome(chat(option.label)) == list(option.entities)


@pytest.mark.parametrize(
    ("noun", "fields", "labels"),
    [
        ("botas", [{"adjectives": ["marrón"]}, {"adjectives": ["negro"]}], ["las botas marrones", "las botas negras"]),
        ("mapa", [{"adjectives": ["vieja"]}, {"adjectives": ["seda"]}], ["el mapa viejo", "el mapa de seda"]),
        ("llave", [{"location": "patio"}, {"location": "aula"}], ["la llave del patio", "la llave del aula"]),
        (
            "cometa",
            [{"adjectives": [colour], "grammatical_gender": "feminine"} for colour in ("rojo", "blanco")],
            ["la cometa roja", "la cometa blanca"],
        ),
    ],
)
def test_labels_follow_their_noun(noun, fields, labels):
    nlp = build({f"e{i}": {"display": noun, **own} for i, own in enumerate(fields)}, lang="es")
    assert [option.label for option in say(nlp, f"coge {noun}")._.pending_question.options] == labels


def test_many_are_asked_about_without_their_noun():
    swords = {
        f"s{i}": {"display": "espada", "adjectives": [("rojo", "marrón")[i % 2]], "attributes": {"peso": i}}
        for i in range(20)
    }
    chat = Dialogue(build(swords, lang="es"))
    assert chat("coge la espada")._.pending_question.text == "¿Te refieres a la roja o a la marrón?"
    assert chat("la más pesada")._.mentions[0].entities == ("s19",)


@pytest.mark.parametrize(
    ("turns", "filled"),
    [
        (["pregunta al mago", "Oto"], "pregunta a Oto"),
        (["tira del botón", "el rojo"], "tira del botón rojo"),
        (["coge el bastón y rómpelo", "el de Inés"], "coge el bastón de Inés y rompe el bastón de Inés"),
    ],
)
def test_a_completed_request_is_spanish(crypt, turns, filled):
    chat = Dialogue(crypt)
    assert [chat(turn) for turn in turns][-1]._.completed_request.filled == filled


def test_a_mention_has_its_noun_as_head(crypt):
    (mention,) = say(crypt, "coge la pequeña llave roja")._.mentions
    assert (mention.text, mention.head, mention.modifiers) == ("la pequeña llave roja", "llave", ("pequeña", "roja"))


def test_an_attached_pronoun_is_a_mention_of_its_own(crypt):
    (_, pronoun) = say(crypt, "mira la campana y tócala")._.mentions
    assert (pronoun.text, pronoun.start, pronoun.entities) == ("la", 22, ("campana",))


def test_names_for_prompts_agree_and_come_back(villa):
    names = Names(villa)
    assert names.to_names("red_lever, white_lever") == "palanca roja, palanca blanca"
    assert names.ids_in("Tira de la palanca blanca.") == ["white_lever"]


def test_a_catalog_is_asked_about_in_spanish():
    schemas = {name: {"type": "schema", "name": name} for name in ("ventas", "archivo")}
    tables = {f"{name}.clientes": {"type": "table", "name": "clientes", "part_of": name} for name in schemas}
    chat = Dialogue(build(schemas | tables, lang="es"))
    assert chat("muestra la tabla clientes")._.pending_question.text.splitlines()[:2] == [
        'Ruta ambigua: "clientes" está en más de un lugar. ¿A cuál te refieres?',
        "1. ventas.clientes (tabla)",
    ]
    assert outcome(chat("la de archivo")) == ["archivo.clientes"]


def test_generated_dialogues_are_spanish_and_meet_their_labels(cli, crypt, tmp_path):
    assert cli("generate", CRYPT, "--lang", "es", "-n", 150, "-o", "log.jsonl")[0] == 0
    turns, chats, missed = read_jsonl(tmp_path / "log.jsonl"), {}, []
    for turn in turns:
        mentions = chats.setdefault(turn["dialogue"], Dialogue(crypt))(
            turn["text"], **turn.get("context", {})
        )._.mentions
        if [set(mention.entities) for mention in mentions] != [set(gold["entities"]) for gold in turn["gold"]]:
            missed.append(turn["text"])
    said = " ".join(turn["text"] for turn in turns)
    assert " del " in said and " de el " not in said and " a el " not in said
    assert len(missed) <= 0.02 * len(turns), missed


def test_check_suggests_phrases_that_agree(cli):
    assert 'say "poción verde" or "poción morada"' in cli("check", CRYPT, "--lang", "es", "--all")[1]


def test_a_saved_pipeline_stays_spanish(crypt, tmp_path):
    crypt.to_disk(tmp_path)
    assert outcome(say(spacy.load(tmp_path), "coge la roja y suéltala")) == ["llave_roja", "llave_roja"]


def test_the_words_of_the_language_file_are_in_the_form_that_is_looked_up():
    spanish = load_language("es")
    keys = {*spanish.contrasts, *spanish.position_nouns, *spanish.whole_places, *spanish.grammar.portions}
    keys.update(word for scale in spanish.scales for word in scale.ranks)
    assert {key: lexeme(key, spanish).key for key in keys if lexeme(key, spanish).key != key} == {}
    verbs = spanish.placing_verbs | spanish.shifting_verbs | spanish.giving_verbs | spanish.replies["framing"]
    assert [verb for verb in sorted(verbs) if lexeme(verb, spanish).verb != verb] == []


WORDS = "el la los del al de no y menos más todos dos rojo roja botón llave cógela dáselo que está a Inés ¿ ? , 2.º"


@given(st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=8).map(" ".join), max_size=3))
def test_any_run_of_words_gives_mentions_that_are_in_the_text(crypt, turns):
    chat = Dialogue(crypt)
    for text in turns:
        for mention in chat(text)._.mentions:
            assert mention.text and mention.text == text[mention.start : mention.end]


def test_an_adjective_that_leads_a_name_is_not_its_noun(villa):
    assert outcome(say(villa, "Entra en el salón.")) == ["great_hall"]
    assert outcome(say(villa, "Los grandes siempre ganan.")) == []


def test_a_preposition_before_an_amount_is_no_label():
    nlp = build({"a": {"display": "Bomba A"}, "b": {"display": "Bomba B"}}, lang="es")
    for text in ("pon la bomba al 30%", "pon la bomba a 30%"):
        assert outcome(nlp(text)) == ["?a b"]
    assert outcome(nlp("pon la bomba A al 30%")) == outcome(nlp("para la bomba a")) == ["a"]
