"""Phrases that fit nothing are reported, so that a caller can say "you see no coffin"."""

import csv
import json

import pytest
import spacy
from conftest import ROOT, TOWN, TOWN_LOG, read_jsonl, say
from spacy.tokens import Doc, DocBin

from spacy_disambig import Dialogue, Unlinked, build

COFFIN = Unlinked(16, 30, "the old coffin", "coffin", ("old",))
COMMAND = "put the rope in the old coffin"


def unlinked(nlp, turns):
    chat = Dialogue(nlp)
    return [phrase.text for phrase in [chat(turn, "osric") for turn in turns.split(" >> ")][-1]._.unlinked]


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("open coffin", ["coffin"]),
        ("buy 30 bananas", ["30 bananas"]),
        ("go to platform 9", ["platform 9"]),
        ("x coffin", ["coffin"]),
        ("light candelabra", ["candelabra"]),
        ("defenestrate the astronaut", ["the astronaut"]),
        ("give Gregor coffin", ["coffin"]),
        ("take my coffin", ["coffin"]),
        ("take Zanthor's hat", ["Zanthor's hat"]),
        ("is the coffin open?", ["the coffin"]),
        ("drink a cup of tea", ["a cup of tea"]),
        ("order a couple of bananas", ["a couple of bananas"]),
        ("take the purple one", ["the purple one"]),
        ("do you sell the Zorbo QX-40B?", ["the Zorbo QX-40B"]),
        ("the coffin", ["the coffin"]),
        ("Zanthor, open the coffin", ["Zanthor", "the coffin"]),
        ("Ada is late.", ["Ada"]),
        ("We bought a coffin in New York.", ["New York"]),
        ("We walked for a long while and we saw a coffin. " * 3 + "Do you sell umbrellas?", ["umbrellas"]),
        ("find the smith >> the woman, and open the coffin", ["the coffin"]),
    ],
)
def test_what_fits_nothing_is_listed(town, turns, expected):
    assert unlinked(town, turns) == expected


@pytest.mark.parametrize(
    "turns",
    [
        *("take the rope", "pull the blue lever", "take the rope, not the flour", "find the smith who shoes horses"),
        *("open it", "take that thing", "let me drink", "jump", "go north", "how long is it?", "We bought a coffin."),
        *(
            "wait five minutes",
            "83",
            "9 MW",
            "back off by 30 yards",
            "Round 9",
            "yes",
            "the second",
            "good morning",
            "never mind",
            "Haha, nice",
            "Ooh",
        ),
        *("find the smith >> the second", "find the smith >> no idea", "find Gregor >> no, I meant Elena, not Gregor"),
    ],
)
def test_what_is_not_listed(town, turns):
    assert unlinked(town, turns) == []


def test_heads_and_modifiers_are_as_written(town):
    (phrase,) = say(town, "buy a Fire-proof x-ray machine")._.unlinked
    assert (phrase.head, phrase.modifiers) == ("machine", ("Fire-proof", "x-ray"))


def test_none_overlaps_a_mention_or_another(town):
    said = [turn["text"].replace("the ", "the coffin of Zanthor's ", 1) for turn in read_jsonl(TOWN_LOG)]
    for doc in town.pipe([*said, " ".join(said)]):
        for phrase in doc._.unlinked:
            others = [other for other in (*doc._.mentions, *doc._.unlinked) if other != phrase]
            assert doc.text[phrase.start : phrase.end] == phrase.text
            assert all(other.end <= phrase.start or phrase.end <= other.start for other in others)


def test_spanish():
    nlp = build(ROOT / "tests/worlds/cripta.json", lang="es")
    (phrase,) = say(nlp, "coge el viejo paraguas rojo")._.unlinked
    assert (phrase.text, phrase.head, phrase.modifiers) == ("el viejo paraguas rojo", "paraguas", ("viejo", "rojo"))
    assert unlinked(nlp, "Ayer vi a Zanthor en un teatro.") == ["Zanthor"]
    assert not any(unlinked(nlp, text) for text in ("sí", "el segundo", "buenos días", "espera cinco minutos"))


def test_a_catalog():
    nlp = build(ROOT / "corpus/catalog/world.json")
    assert unlinked(nlp, "show the rainfall") == ["the rainfall"]
    for text in ("how many rows are there?", "SELECT upper(name) FROM Branches AS Shops", "from Books as B2 show B2"):
        assert unlinked(nlp, text) == []


def test_they_survive_storage_and_processes(town):
    doc, vocab = town(COMMAND), spacy.blank("en").vocab
    copies = [
        *DocBin().from_bytes(DocBin(store_user_data=True, docs=[doc]).to_bytes()).get_docs(vocab),
        Doc(vocab).from_json(json.loads(json.dumps(doc.to_json(underscore=["disambig_record"])))),
        *town.pipe([COMMAND], n_process=2),
    ]
    assert [copy._.unlinked for copy in copies] == [(COFFIN,)] * 3


def test_each_output_of_annotate(cli, tmp_path):
    turns = [{"text": COMMAND}, {"text": "hello", "mentions": [], "unlinked": "my own"}]
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, turns)))
    assert "[the old coffin] unlinked" in cli("annotate", TOWN, "log.jsonl")[1]
    for source, output in (("log", "once.jsonl"), ("once", "twice.jsonl"), ("log", "rows.csv")):
        cli("annotate", TOWN, f"{source}.jsonl", "-o", output)
    first, second = read_jsonl(tmp_path / "once.jsonl")
    assert first["unlinked"] == [COFFIN.to_dict()]
    assert (second["unlinked"], second["original_unlinked"]) == ([], "my own")
    assert read_jsonl(tmp_path / "twice.jsonl") == [first, second]
    rows = csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines())
    assert [(row["mention"], row["status"]) for row in rows] == [("the rope", "resolved")]
