"""Follow each page as a reader would, in a folder of its own, and check the links.

- A block that follows "Save this as `NAME`:" is written to that file.
- A `python` block is run. A comment on a line of its own is what the `print` before it shows.
- In a `console` block, each `$ ` line is run and must succeed. If lines follow it, they are its output, with `...`
  for any text and `> ` before what is typed. Probabilities are not compared, since they move with every fit.
- `sh` blocks are not run.
"""

import io
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
from conftest import ROOT, run_python

from scripts import evidence_table
from spacy_disambig.linking.registry import FEATURES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:Save this as `(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
DOCUMENTED_URL = "http://127.0.0.1:8000"


def read(path):
    return path.read_text(encoding="utf-8")


def steps(page):
    return [
        (name, kind, text) for name, kind, text in BLOCK.findall(read(page)) if name or kind in ("python", "console")
    ]


class Terminal:
    def __init__(self, cli, monkeypatch, processes):
        self.cli, self.monkeypatch, self.processes, self.url = cli, monkeypatch, processes, None

    def run(self, command, typed):
        program, *args = shlex.split(command)
        if program == "python":
            done = run_python(*args)
            return done.returncode, done.stdout + done.stderr
        if program == "curl":
            return self.curl(args)
        assert program == "spacy-disambig"
        if args[0] == "serve":
            return self.serve(args)
        self.monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return self.cli(*args)

    def serve(self, args):
        """On a free port, which then stands in for the page's."""
        command = [sys.executable, "-m", "spacy_disambig", *args, "--port", "0"]
        server = self.processes.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.processes.callback(server.kill)
        line = server.stdout.readline()
        self.url = line.split()[-1]
        return 0, line.replace(self.url, DOCUMENTED_URL)

    def curl(self, args):
        if not shutil.which("curl"):
            pytest.skip("needs curl")
        args = [arg.replace(DOCUMENTED_URL, self.url) for arg in args]
        done = subprocess.run(["curl", "-fsS", "--noproxy", "*", *args], capture_output=True, text=True, check=False)
        return done.returncode, done.stdout + done.stderr


def is_shown_by(shown, printed):
    shown, printed = (re.sub(r"\(\d+%, by", "(by", text.strip()) for text in (shown, printed))
    return re.fullmatch(".*".join(map(re.escape, re.split(r"\s*\.\.\.\s*", shown))), printed, re.DOTALL)


@pytest.mark.parametrize("page", list(filter(steps, PAGES)), ids=lambda page: page.name)
def test_examples(page, cli, tmp_path, monkeypatch, capsys, registries):
    monkeypatch.chdir(tmp_path)
    if not read(page).startswith("# How to"):  # a guide must work in an empty folder
        shutil.copytree(ROOT / "corpus", "corpus")
    names = {}
    with ExitStack() as processes:
        terminal = Terminal(cli, monkeypatch, processes)
        for name, kind, text in steps(page):
            if name:
                (tmp_path / name).write_text(text, encoding="utf-8")
            elif kind == "python":
                exec(text, names)
                assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", text, re.MULTILINE)
            else:
                for entry in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                    command, _, shown = entry.partition("\n")
                    status, printed = terminal.run(command, "".join(re.findall(r"^> (.*\n)", shown, re.MULTILINE)))
                    assert status == 0, f"{command}\n{printed}"
                    assert not shown or is_shown_by(shown, printed), f"{command}\n{printed}"


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(source, link, folder):
    path, _, anchor = link.partition("#")
    target = folder / path if path else source
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_lead_to_files_and_headings():
    pages = [*PAGES, *ROOT.glob("labelled/*.md"), *ROOT.glob("corpus/**/*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\((?!https?:)([^)]+)", BLOCK.sub("", read(page)))
    ]
    assert [f"{page.name}: {link}" for page, link in links if not leads_somewhere(page, link, page.parent)] == []


def test_the_pages_that_the_code_names_exist():
    folders = ("spacy_disambig", "scripts", "benchmarks", "configs", "corpus")
    sources = [ROOT / "project.yml", *(path for folder in folders for path in (ROOT / folder).rglob("*"))]
    texts = (path for path in sources if path.suffix in (".py", ".toml", ".yml", ".cfg", ".html", ".js", ".mjs"))
    links = [(path, link) for path in texts for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", read(path))]
    assert links
    assert [f"{path.name}: {link}" for path, link in links if not leads_somewhere(path, link, ROOT)] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in read(PAGES[0])] == []


def test_the_table_of_evidence_is_current():
    is_current = read(evidence_table.PAGE) == evidence_table.render()
    assert is_current, "docs/evidence.md is stale. Rewrite it with: python scripts/evidence_table.py"
    assert [name for name in FEATURES if f"| `{name}` |" not in read(evidence_table.PAGE)] == []
    assert evidence_table.DESCRIPTIONS.keys() <= FEATURES.keys(), "Remove these from scripts/evidence_table.py"
