import gc
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import spacy
from hypothesis import settings
from postgres_server import run_postgres
from spacy.lang.en import English
from spacy.lang.nl import Dutch

import spacy_disambig
from spacy_disambig.cli import main
from spacy_disambig.linking import registry
from spacy_disambig.mentions.sources import SOURCES
from spacy_disambig.semantic.onnx import DEFAULT_MODEL, load_sentence_model

ROOT = Path(__file__).resolve().parents[1]
TOWN = ROOT / "corpus/town/world.json"
TOWN_LOG = ROOT / "corpus/town/log.jsonl"

IS_THOROUGH = bool(os.environ.get("THOROUGH"))  # .ci/run sets it


def effort(thorough, quick):
    """Choose how many seeds or examples a test takes."""
    return thorough if IS_THOROUGH else quick


settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=effort(150, 40))
settings.load_profile("seeded")
gc.set_threshold(50_000)  # by default, Python spends much of a run walking the pipelines that tests share
if not IS_THOROUGH:
    # Nine tenths of a `build` go on loading spaCy's special cases for tokens, and its tokens decide no link.
    English.Defaults.tokenizer_exceptions = Dutch.Defaults.tokenizer_exceptions = {}


def pytest_runtest_setup(item):
    if not IS_THOROUGH and item.get_closest_marker("slow"):
        pytest.skip("slow: THOROUGH=1 runs it")


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def outcome(doc):
    """Each mention in short: "a b" is resolved, "?a b" ambiguous and "!" unknown."""
    marks = {"resolved": "", "ambiguous": "?", "unknown": "!"}
    return [marks[mention.status] + " ".join(sorted(mention.entities)) for mention in doc._.mentions]


def say(nlp, text, **context):
    return spacy_disambig.Dialogue(nlp, **context)(text)


def with_world(nlp, world):
    """Making a pipeline takes far longer than giving one another world, which matters to property tests."""
    nlp.get_pipe("disambig_matcher").initialize(world=world)
    return nlp


def run_python(*args, **options):
    return subprocess.run([sys.executable, *map(str, args)], capture_output=True, text=True, check=False, **options)


def make_sqlite(path, script):
    """Returns the URL of a new database, in which the script has run."""
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return f"sqlite:///{path}"


def load_model():
    if not spacy.util.is_package("en_core_web_sm") and not os.environ.get("REQUIRE_MODEL"):
        pytest.skip("needs en_core_web_sm")
    return spacy.load("en_core_web_sm")


def build_semantic(world, **options):
    """With the default sentence model, which CI must have wherever its libraries can be installed."""
    try:
        load_sentence_model(DEFAULT_MODEL)
    except spacy_disambig.DisambigError as error:
        if os.environ.get("REQUIRE_MODEL") and sys.version_info >= (3, 11):
            raise
        pytest.skip(str(error))
    return spacy_disambig.build(world, semantic=True, **options)


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, in an empty folder. Returns its exit status and all that it printed."""

    def run(*args):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["spacy-disambig", *map(str, args)])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed, code = "".join(capsys.readouterr()), stopped.value.code
        return (1, printed + code) if isinstance(code, str) else (code, printed)

    return run


@pytest.fixture
def registries():
    """Forgets the features, constraints and sources that a test registers, and restores their order."""
    tables = registry.FEATURES, registry.CONSTRAINTS, SOURCES
    saved = [dict(table) for table in tables]
    yield tables
    for table, entries in zip(tables, saved, strict=True):
        table.clear()
        table.update(entries)
    registry.forget_selections()


@pytest.fixture(scope="session")
def town():
    return spacy_disambig.build(TOWN)


@pytest.fixture(scope="session")
def postgres():
    with run_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def spares():
    return spacy_disambig.build({}), spacy_disambig.build({})


@pytest.fixture(scope="session")
def parsed_town():
    return spacy_disambig.build(TOWN, nlp=load_model())
