"""What is public is kept for good, so all of it is listed and explained."""

import inspect

import pytest
import typer
from conftest import ROOT
from public_surface import public_surface

import spacy_disambig
from spacy_disambig.cli import app

API = (ROOT / "docs/api.md").read_text(encoding="utf-8")
COMMANDS = list(typer.main.get_command(app).commands)
SURFACES = [ROOT / f"tests/fixtures/release_{number}/surface.txt" for number in (1, 2)]


@pytest.fixture(scope="module")
def surface():
    return set(public_surface())


@pytest.mark.parametrize("path", SURFACES, ids=lambda path: path.parent.name)
def test_nothing_of_a_release_is_gone_or_moved(surface, path):
    assert [line for line in path.read_text(encoding="utf-8").splitlines() if line not in surface] == []


def test_nothing_becomes_public_by_accident(surface):
    """If it is meant, list it with tests/write_fixtures.py."""
    assert sorted(surface.difference(SURFACES[-1].read_text(encoding="utf-8").splitlines())) == []


@pytest.mark.parametrize("name", spacy_disambig.__all__)
def test_each_name_has_docstrings_and_a_place_in_the_manual(name):
    public = getattr(spacy_disambig, name)
    members = [key for key in vars(public) if not key.startswith("_") and key not in vars(public).get("__slots__", ())]
    assert public.__doc__ and not public.__doc__.startswith(f"{name}(")  # a dataclass's stand-in
    assert [key for key in members if not inspect.getattr_static(public, key).__doc__] == []
    assert f"`{name}" in API


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_and_a_place_in_the_manual(name, cli):
    assert f"spacy-disambig {name}" in cli(name, "--help")[1].partition("Example")[2]
    assert f"| `{name}" in (ROOT / "docs/command-line.md").read_text(encoding="utf-8")
