"""Write a sample of each stored format, and the public surface, with today's code.

    python tests/write_fixtures.py tests/fixtures/release_2

Run it for the release that is being prepared, and never for one that is out. It needs Chromium.
"""

import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from playwright.sync_api import sync_playwright
from public_surface import public_surface

from spacy_disambig import Dialogue, build
from spacy_disambig.importers.database.importer import import_world
from spacy_disambig.service.service import Service
from spacy_disambig.service.store import SHARED, Store
from spacy_disambig.service.turns import AnswerFormat
from spacy_disambig.training.reader import labelled_log

BOATYARD = {
    "entities": {
        "slip": {"display": "slipway", "type": "place"},
        "oda": {"display": "Oda", "type": "person", "pronoun": "she", "relations": {"son": "ravi"}},
        "ravi": {"display": "Ravi", "type": "person", "pronoun": "he", "location": "slip"},
        "kit": {"display": "Kit", "type": "person"},
        "red_crate": {"display": "red crate", "location": "slip", "attributes": {"open": True}},
        "blue_crate": {"display": "blue crate", "location": "slip", "attributes": {"open": False}},
        "rivets": {"display": "rivet", "quantity": 40, "location": "kit"},
        "winch": {"display": "winch", "location": "slip", "sprite": "winch.png"},
    },
    "verbs": {"jemmy": {"object": {"open": False}}},
}
LESSONS = [{"text": "oil the grumbler", "gold": [{"start": 4, "end": 16, "entities": ["winch"]}]}] * 3
# Between them, the two dialogues fill every part of a state.
TALK = [
    ("oda", "Ravi is a welder. A heron watched him."),
    ("oda", "Do you want the red crate or the blue crate?"),
    ("kit", "go north"),
    ("kit", "give Ravi three rivets and the tuba"),
    ("ravi", "paint the crate"),
    ("ravi", "the red one"),
    ("ravi", "no, the blue one"),
    ("ravi", "Oda saw a gull. Do you like the winch or the red crate?"),
]
TABLES = """
CREATE TABLE hulls (id int, name text, timber text); CREATE TABLE masts (id int, name text, hull_id int);
INSERT INTO hulls VALUES (1, 'Petrel', 'larch');
"""
STATEMENTS = [
    "create temp table spares (id int); select id from hulls",
    "select name from hull, masts; vacuum",
    "yes",
]
CHANGES = [
    {"op": "put", "id": "mallet", "record": {"display": "mallet", "location": "kit"}},
    {"op": "patch", "id": "rivets", "record": {"quantity": 37}},
    {"op": "delete", "id": "red_crate"},
]


def write_json(path, value):
    path.write_text(json.dumps(value) + "\n", encoding="utf-8")


def write_log(path, turns):
    path.write_text("".join(json.dumps(turn) + "\n" for turn in turns), encoding="utf-8")
    return path


def command(*args):
    subprocess.run([sys.executable, "-m", "spacy_disambig", *map(str, args)], check=True)


def write_pipeline(folder, scratch):
    nlp = build(BOATYARD, spans=["ents", "parts"], spans_key="links")
    lessons = labelled_log(write_log(scratch / "lessons.jsonl", LESSONS))
    nlp.initialize(lambda: lessons(nlp))
    nlp.to_disk(folder / "pipeline", exclude=["vocab", "tokenizer"])  # those are spaCy's own, and large
    (folder / "kb.bin").write_bytes(Dialogue(nlp).kb.to_bytes())
    return nlp


def write_dialogue(folder, nlp):
    chat = Dialogue(nlp, location="slip", in_view=["winch", "red_crate", "blue_crate"])
    docs = [chat(text, speaker) for speaker, text in TALK]
    write_json(folder / "dialogue.json", chat.to_dict())
    write_json(folder / "doc.json", docs[3].to_json(underscore=["disambig_record"]))


def write_catalog(folder, scratch):
    with closing(sqlite3.connect(scratch / "yard.db")) as connection:
        connection.executescript(TABLES)
    write_json(folder / "catalog.json", world := import_world(f"sqlite:///{scratch}/yard.db", values=["timber"]))
    chat = Dialogue(build(world, policy="strict"))
    for text in STATEMENTS:
        chat(text)
    write_json(folder / "statement.json", chat.to_dict())


def write_fork_and_store(folder):
    with closing(Store(folder / "store")) as store:
        service = Service(build(BOATYARD), store)
        service.change(SHARED, "patch", "winch", {"location": "kit"})
        service.put_fork("kit", None)
        service.take_turn("kit", "d", {"text": "paint the crate"}, AnswerFormat(), "first")
        service.put_fork("oda", None)
        service.apply("oda", {"changes": CHANGES})
        write_json(folder / "changes.json", service.world("oda").changes())


def write_logs(folder, scratch):
    write_json(folder / "world.json", BOATYARD)
    world = json.loads((folder / "catalog.json").read_text(encoding="utf-8"))
    write_json(scratch / "both.json", world | BOATYARD | {"entities": world["entities"] | BOATYARD["entities"]})
    turns = [{"dialogue": "yard", "speaker": speaker, "text": text} for speaker, text in TALK]
    statement = {"text": "select id from hulls; vacuum"}
    log = write_log(scratch / "log.jsonl", [*turns, statement])
    command("annotate", scratch / "both.json", log, "-o", folder / "annotated.jsonl")


def write_labels(folder, scratch):
    """As a reviewer does: one turn is confirmed whole, and in the other only the first phrase."""
    given = {"gold": [{"entities": ["rivets"], "verb": "take", "role": "object", "quantity": 2}]}
    turns = [{"text": "oil the winch"}, {"text": "give Oda the winch"}, {"text": "take two rivets"} | given]
    command("annotate", folder / "world.json", write_log(scratch / "log.jsonl", turns), "-o", scratch / "out.jsonl")
    command("report", scratch / "out.jsonl", "-o", scratch / "report.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((scratch / "report.html").as_uri())
        with page.expect_download() as started:
            for key in ("ArrowRight", "y", "y", "d"):
                page.keyboard.press(key)
        started.value.save_as(folder / "labels.jsonl")


def main(folder):
    folder.mkdir(exist_ok=True)
    shutil.rmtree(folder / "store", ignore_errors=True)
    (folder / "surface.txt").write_text("".join(f"{line}\n" for line in public_surface()), encoding="utf-8")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_dialogue(folder, write_pipeline(folder, scratch))
        write_catalog(folder, scratch)
        write_fork_and_store(folder)
        write_logs(folder, scratch)
        write_labels(folder, scratch)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
