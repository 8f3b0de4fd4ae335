"""A language from a user's file: Dutch, which spaCy has, and Esperanto, which it lacks."""

import json
import pickle
import re
import shutil
from importlib.resources import files

import pytest
import spacy
from conftest import ROOT, TOWN, outcome, read_jsonl, run_python, say

from spacy_disambig import Dialogue, DisambigError, build
from spacy_disambig.lang.language import bundled_languages

DUTCH = ROOT / "corpus/dutch"
ESPERANTO = ROOT / "tests/fixtures/language_v1.toml"
HEADER = 'version = 1\ncode = "eo"\n'
BUTTONS = {
    "red": {"display": "butono", "adjectives": ["color:red"], "location": "cellar"},
    "yellow": {"display": "butono", "adjectives": ["color:yellow"]},
    "cellar": {"display": "kelo", "type": "place"},
    "lamp": {"display": "lampo"},
}


@pytest.fixture(scope="module")
def dutch():
    return build(DUTCH / "world.json", lang=DUTCH / "nl.toml")


@pytest.fixture(scope="module")
def esperanto():
    return build(BUTTONS, lang=ESPERANTO)


def written(tmp_path, text, name="own.toml"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("pak de lantaarn", ["lamp"]),
        ("pak de lantarn", ["lamp"]),
        ("pak de kamp", []),  # in the word list, so no typo
        ("druk op de gele knop", ["yellow_button"]),
        ("druk op de groene knop", ["!"]),
        ("druk op beide knoppen", ["red_button yellow_button"]),
        ("pak alle sleutels", ["key_1 key_2"]),
        ("pak de sleutel in de keuken", ["key_1"]),
        ("pak de sleutel | die in de kelder", ["key_2"]),
        ("pak de sleutel | de eerste", ["key_1"]),
        ("druk op de rode knop | nee, de gele", ["yellow_button"]),
        ("waar is de lamp? | pak hem", ["lamp"]),
        ("take the lantern", []),
    ],
)
def test_dutch(dutch, turns, expected):
    assert outcome(list(map(Dialogue(dutch), turns.split(" | ")))[-1]) == expected


def test_a_language_that_spacy_lacks(dutch, esperanto):
    assert (dutch.lang, esperanto.lang) == ("nl", "xx")
    chat = Dialogue(esperanto)
    assert chat("kie estas la butono?")._.pending_question.text == "Ĉu la ruĝa butono aŭ la flava butono?"
    assert outcome(chat("la dua")) == ["yellow"]
    assert outcome(say(esperanto, "kie estas la RUGA butono?")) == ["red"]
    assert outcome(say(esperanto, "premu ĉiujn butonojn")) == ["red yellow"]
    assert outcome(say(esperanto, "kie estas la butono interne de la kelo")) == ["red"]
    assert outcome(say(esperanto, "kie estas la verda butono?")) == ["!"]


def test_a_small_file_can_use_the_grammar_of_spanish(tmp_path):
    italian = """version = 1
        code = "it"
        roles.definite = "il la i le"
        links = { of = "di", in = "in" }
        contrasts.colour = ["rosso rossa", "giallo gialla", "verde"]
        questions = { choose = "Intendi {options}?", last_separator = " o ", definite = "[il|la|i|le] {name}" }
        [grammar]
        head_first = true
        contractions = { nella = "in la" }
        gender = { masculine = "il i", feminine = "la le", feminine_endings = "a" }
        readings = [{ words = "ecco", not_earlier = "definite", role = "filler" }]
    """
    world = {
        "red": {"display": "leva rossa", "location": "cellar"},
        "yellow": {"display": "leva gialla"},
        "cellar": {"display": "cantina"},
    }
    nlp = build(world, lang=written(tmp_path, italian))
    assert say(nlp, "tira la leva")._.pending_question.text == "Intendi la leva rossa o la leva gialla?"
    texts = ("tira la leva gialla", "tira la leva nella cantina", "tira la leva verde")
    assert [outcome(say(nlp, text)) for text in texts] == [["yellow"], ["red"], ["!"]]


def test_two_lines_are_a_language_and_ask_without_english(tmp_path):
    world = {"a": {"display": "лампа", "adjectives": ["синяя"]}, "b": {"display": "лампа", "adjectives": ["белая"]}}
    chat = Dialogue(build(world, lang=written(tmp_path, 'version = 1\ncode = "chu"')))
    assert chat("лампа")._.pending_question.text == "синяя лампа / белая лампа?"
    assert outcome(chat("белая")) == ["b"]


def test_every_command_runs_on_two_lines(cli, tmp_path):
    written(tmp_path, HEADER)
    for name in ("town", "catalog"):
        world, log = ROOT / "corpus" / name / "world.json", ROOT / "corpus" / name / "log.jsonl"
        assert cli("annotate", world, log, "-o", "out.jsonl", "--lang", "own.toml")[0] == 0
        assert any(turn["mentions"] for turn in read_jsonl(tmp_path / "out.jsonl"))
    assert "71 entities" in cli("check", TOWN, "--lang", "own.toml")[1]
    assert cli("migrate", TOWN, "-o", "sorted.json", "--lang", "own.toml")[0] == 0
    assert "Add all of [generator]" in cli("generate", TOWN, "-o", "train.jsonl", "--lang", "own.toml")[1]


def test_a_saved_pipeline_and_its_workers_need_no_outside_file(cli, tmp_path):
    shutil.copytree(DUTCH, tmp_path / "mine")
    written(tmp_path / "mine", (DUTCH / "nl.toml").read_text(encoding="utf-8").replace('"nl"', '"vls"'), "vls.toml")
    (tmp_path / "mine/world.nl.csv").rename(tmp_path / "mine/world.vls.csv")
    assert cli("build", "mine/world.json", "--lang", "mine/vls.toml", "-o", "saved")[0] == 0
    shutil.rmtree(tmp_path / "mine")
    script = "import spacy, sys; print(spacy.load(sys.argv[1])('druk op de gele knop')._.mentions[0].entities)"
    assert run_python("-c", script, tmp_path / "saved").stdout.strip() == "('yellow_button',)"
    written(tmp_path, "".join(json.dumps({"text": f"pak de {noun}"}) + "\n" for noun in ("lantaarn", "kamp")), "log")
    assert cli("annotate", "saved", "log", "-o", "out.jsonl", "--workers", 2, "--lang", "vls")[0] == 0
    assert [len(turn["mentions"]) for turn in read_jsonl(tmp_path / "out.jsonl")] == [1, 0]
    assert "has its own" in cli("annotate", "saved", "log", "--lang", ESPERANTO)[1]


def test_it_survives_pickling_and_bytes(esperanto):
    empty = spacy.util.load_model_from_config(esperanto.config)
    for copy in (pickle.loads(pickle.dumps(esperanto)), empty.from_bytes(esperanto.to_bytes())):
        assert outcome(say(copy, "kie estas la flava butono?")) == ["yellow"]


def test_a_config_can_name_the_file():
    nlp = spacy.blank("xx")
    matcher = [nlp.add_pipe(f"disambig_{name}") for name in ("phrases", "matcher", "ranker")][1]
    for use in (lambda: nlp("lampo"), lambda: matcher.initialize(world=BUTTONS)):
        with pytest.raises(DisambigError, match='"xx" is not supported'):
            use()
    matcher.initialize(world=BUTTONS, lang=str(ESPERANTO))
    assert outcome(nlp("kie estas la lampo?")) == ["lamp"]


def test_a_file_can_extend_a_bundled_language(tmp_path):
    written(tmp_path, "\n".join(["take", "rone"]), "words.txt")
    own = 'version = 1\nextends = "en"\nlexicon = "words.txt"\n[questions]\nchoose = "Arr, {options}?"'
    nlp = build(TOWN, lang=written(tmp_path, own))
    assert say(nlp, "pull the lever")._.pending_question.text.startswith("Arr, the red lever, the green lever or")
    assert outcome(say(nlp, "take apples")) == ["apple_1 apple_2 apple_3"]
    assert outcome(say(nlp, "take the ropr")) == ["rope"] and outcome(say(nlp, "take the rone")) == []


@pytest.mark.parametrize("code", bundled_languages())
def test_a_copy_of_a_bundled_file_is_a_sound_start(code, tmp_path):
    text = files("spacy_disambig.lang").joinpath(f"{code}.toml").read_text(encoding="utf-8")
    text = re.sub("(?m)^(lexicon|noun_classes) = .*", "", text)
    assert outcome(build(BUTTONS, lang=written(tmp_path, HEADER + text))("lampo")) == ["lamp"]
    copy = build(TOWN, lang=written(tmp_path, f'version = 1\nextends = "{code}"\n{text}'))
    original, log = (
        build(TOWN, lang=code),
        read_jsonl(TOWN.with_name("log.jsonl" if code == "en" else f"log.{code}.jsonl")),
    )
    assert [outcome(copy(turn["text"])) for turn in log] == [outcome(original(turn["text"])) for turn in log]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('code = "eo"', "version: missing"),
        ('version = 2\ncode = "eo"', "version: 2 is for a later version"),
        ("version = 1", "code: missing"),
        ('version = 1\ncode = "Esperanto"', "code: missing, or not two or three lower-case letters"),
        ('version = 1\nextends = "fi"', "extends: expected one of en"),
        (HEADER + "[roles", "not valid TOML"),
        (HEADER + 'lexicon = "none.txt"', "none.txt: can't be read"),
        (HEADER + '[roles]\ndefinit = "la"', 'roles.definit: unknown key. Did you mean "definite"?'),
        (HEADER + '[links]\ndefinite = "la"', "links.definite: unknown key. It belongs under [roles]."),
        (HEADER + '[links]\nlexicon = "words.txt"', "links.lexicon: unknown key. It belongs at the top"),
        (HEADER + "[roles]\ndefinite = 7", "roles.definite: expected text, found the number 7"),
        (HEADER + '[numbers]\ntens = { dudek = "20" }', "numbers.tens.dudek: expected a whole number"),
        (HEADER + '[contrasts]\ncolour = "verda flava"', "contrasts.colour: expected a list"),
        (HEADER + '[plurals]\nendings = ["j"]', "plurals.endings: expected pairs"),
        (HEADER + '[questions]\nchoose = "Ĉu {opcioj}?"', "questions.choose: unknown placeholder {opcioj}. Use {opt"),
        (HEADER + '[questions]\nchoose = "Ĉu {options?"', "questions.choose: a brace is not closed"),
        (HEADER + '[questions]\nchoose = "Kiu?"', "questions.choose: {options} is missing"),
        (HEADER + '[covers]\nligno = "kverko"', 'covers.ligno: "kverko" is in none of the [contrasts]'),
        (HEADER + '[scales]\nsize = { more = "granda" }', "scales.size.less: missing"),
    ],
)
def test_a_mistake_is_named(text, message, tmp_path):
    with pytest.raises(DisambigError, match=r"own\.toml: (?s:.*)" + re.escape(message)):
        build(BUTTONS, lang=written(tmp_path, text))


def test_a_mistake_in_the_word_list_has_its_line(tmp_path):
    written(tmp_path, "domo n\nprenu verb\n", "words.txt")
    with pytest.raises(DisambigError, match=r'words\.txt:2: expected a word, its tags .* found "prenu verb"'):
        build(BUTTONS, lang=written(tmp_path, HEADER + 'lexicon = "words.txt"'))


def test_an_unsupported_language_says_what_to_do(cli):
    status, printed = cli("chat", TOWN, "--lang", "french")
    assert status == 1 and '"french" is not supported' in printed and "a language file of your own" in printed
    with pytest.raises(DisambigError, match='The language is "eo", but the spaCy pipeline is for "en"'):
        build(BUTTONS, spacy.blank("en"), lang=ESPERANTO)
