"""Run each page's Python examples in order. A comment on a line of its own is what the `print` before it shows."""

import re

import pytest
from conftest import ROOT

from spacy_disambig.linking.registry import FEATURES
from spacy_disambig.types import TIERS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return "".join(re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples(page, monkeypatch, capsys, registries):
    monkeypatch.chdir(ROOT)
    exec(examples(page), {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", examples(page), re.MULTILINE)


def test_links_lead_to_files():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8"))]
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_all_evidence_is_documented():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in FEATURES if name not in TIERS and f"`{name}`" not in text] == []
