"""A turn's cost grows with its length and no faster, whatever it repeats."""

from functools import cache

import pytest
import spacy
from conftest import outcome
from counting import lines_run, outgrowing

from spacy_disambig import Dialogue, build
from spacy_disambig.pipeline.tokens import blank_pipeline


def forge(key, red, blue, box, father):
    return {
        "red_key": {"display": red, "attributes": {"weight_kg": 2}, "location": "box", "ambiguous_aliases": [key]},
        "blue_key": {"display": blue, "attributes": {"weight_kg": 5}, "part_of": "ada", "ambiguous_aliases": [key]},
        "box": {"display": box, "attributes": {"open": True}},
        "ada": {"display": "Ada", "type": "person", "pronoun": "she", "relations": {father: "bo"}},
        "bo": {"display": "Bo", "type": "person"},
    }


WORLDS = {
    "en": forge("key", "red key", "blue key", "box", "father"),
    "es": forge("llave", "llave roja", "llave azul", "caja", "padre"),
}
REQUESTS = {"en": "take the key", "es": "coge la llave"}
# Where there is a bar, the first part is repeated and then the second.
RUNS = {
    "en": [
        *(
            "key, ",
            "and ",
            "of the box ",
            "Bo's Bo's ",
            '"Bo" ',
            "1,",
            "a-",
            "take it. ",
            "Bo ran, ",
            "the one in the box, ",
        ),
        *("go north then ", "open the box and ", "Ada's father, ", "she is the father, ", "Bo |her ", "take one, "),
        *("the key under 3 kg. ", "under 3 kg ", "I mean the box, ", ", |box, "),
    ],
    "es": ["(Bo) ", "cógela. ", "la roja y ", "de la caja ", "y |caja abierta, ", "menos de 3 kg "],
}
SIZE = 70


@cache
def pipeline(language):
    return build(WORLDS[language], lang=language)


@pytest.mark.parametrize(("language", "run"), [(language, run) for language, runs in RUNS.items() for run in runs])
def test_no_step_goes_over_the_turn_for_each_of_its_parts(language, run):
    def converse(times):
        chat = Dialogue(pipeline(language))
        chat(REQUESTS[language])  # so that the long turn is tried as a reply too
        chat("".join(part * times for part in run.split("|")) + REQUESTS[language])
        chat("1")

    converse(2)
    assert outgrowing(lines_run(converse, SIZE), lines_run(converse, 2 * SIZE), SIZE) == {}


def watch_tokenizer(nlp):
    """The lengths of the texts that it searches for a suffix."""
    searched, search = [], nlp.tokenizer.suffix_search
    nlp.tokenizer.suffix_search = lambda text: searched.append(len(text)) or search(text)
    return searched


@pytest.mark.parametrize("language", WORLDS)
@pytest.mark.parametrize("marks", ["!", "?!", '"', ")", "'s", "\N{GRINNING FACE}", ":)"])
def test_thousands_of_marks(language, marks):
    nlp = build(WORLDS[language], spacy.blank(language))
    text, searched = f"{REQUESTS[language]}, {marks * 3000}.  Bo", watch_tokenizer(nlp)
    doc = Dialogue(nlp)(text)
    assert sum(searched) < 40 * len(text)
    assert doc.text == text and doc._.mentions[0].entities == ("red_key", "blue_key")
    assert [span.text for span in doc.spans["mentions"]] == [mention.text for mention in doc._.mentions]


def test_thousands_of_marks_without_a_dialogue(tmp_path):
    pipeline("en").to_disk(tmp_path)
    nlp, text = spacy.load(tmp_path), "open the box" + "!" * 4000
    searched = watch_tokenizer(nlp)
    assert [(mention.text, mention.entities) for mention in nlp(text)._.mentions] == [("the box", ("box",))]
    assert sum(searched) < 40 * len(text)


def test_ordinary_text_keeps_spacys_tokens():
    text = "Don't open the box (see https://example.org/keys?colour=red&size=2)!!! " * 9
    tokens = [token.text for token in spacy.blank("en")(text)]
    assert [token.text for token in pipeline("en")(text)] == tokens
    assert [token.text for token in Dialogue(pipeline("en"))(text)] == tokens


@pytest.mark.parametrize("code", ["en", "ro", "zh"])  # Romanian has no bundled file, and Chinese has its own tokenizer
def test_a_blank_pipeline_is_spacys_but_for_long_runs(code):
    ours, stock = blank_pipeline(code), spacy.blank(code)
    assert len(ours("a" + "!" * 300)) == (301 if code == "zh" else 1) and len(stock("a" + "!" * 300)) == 301
    if code != "zh":
        stock.tokenizer.token_match = ours.tokenizer.token_match
    assert ours.config == stock.config
    assert ours.tokenizer.to_bytes(exclude=["vocab"]) == stock.tokenizer.to_bytes(exclude=["vocab"])


def test_a_number_too_large_for_a_float():
    assert outcome(Dialogue(pipeline("en"))("open the box under two " + "hundred " * 400 + "kg"))[0] == "box"


def test_every_sentence_of_a_long_turn_keeps_its_range():
    doc = Dialogue(pipeline("en"))("Take the key under 3 kg. Drop the key over 3 kg. " * 40)
    assert outcome(doc) == ["red_key", "blue_key"] * 40


@pytest.mark.parametrize(
    ("language", "reply", "filled"),
    [("en", "the red one", "take the red key"), ("es", "la roja", "coge la llave roja")],
)
def test_a_long_request_is_filled_whole(language, reply, filled):
    chat = Dialogue(pipeline(language))
    chat(f"{REQUESTS[language]}. " * 50)
    assert chat(reply)._.completed_request.filled == f"{filled}. " * 50
