import json
import os
import runpy
import shutil
from importlib.metadata import version

import pytest
from conftest import ROOT, TOWN, TOWN_LOG, read_jsonl, run_python
from packaging.version import Version
from workbook_helpers import save_workbook

LOAD = 'import spacy; print(*spacy.load("en_town")("find the baker")._.mentions[0].entities)'


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a project")
    shutil.copy(ROOT / "project.yml", folder)
    for name in ("configs", "corpus", "scripts"):
        shutil.copytree(ROOT / name, folder / name)
    return folder


def run(project, *args):
    """pip is given no index, so a step that needed a download would fail."""
    done = run_python(*args, cwd=project, env=os.environ | {"PIP_NO_INDEX": "1"})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_workflow(project, name, *options):
    return run(project, "-m", "spacy", "project", "run", name, ".", "--vars.dialogues", 150, *options)


@pytest.mark.skipif(Version(version("setuptools")) < Version("70.1"), reason="needs the setuptools in pyproject.toml")
@pytest.mark.slow
def test_all_ends_in_a_wheel_that_installs_and_loads(project):
    run_workflow(project, "all")
    assert json.loads((project / "outputs/scores/test.json").read_text())["accuracy"] > 0.9
    (wheel,) = (project / "outputs/packages").glob("*.whl")
    run(project, "-m", "pip", "install", "--no-deps", "--target", "site", wheel)
    assert run(project / "site", "-c", LOAD).strip() == "noemie"


@pytest.mark.slow
def test_logs_annotates_a_folder(project):
    (project / "my logs/monday").mkdir(parents=True)
    shutil.copy(TOWN_LOG, project / "my logs/town.jsonl")
    (project / "my logs/monday/town.jsonl").write_text('{"text": "find the baker"}')
    (project / "my logs/script.csv").write_text("text\nfind the baker")
    run_workflow(project, "logs", "--vars.logs", "my logs")
    annotated = project / "outputs/annotated"
    assert [turn["text"] for turn in read_jsonl(annotated / "town.jsonl")] == [t["text"] for t in read_jsonl(TOWN_LOG)]
    assert read_jsonl(annotated / "monday/town.jsonl")[0]["mentions"][0]["entities"] == ["noemie"]
    assert read_jsonl(annotated / "script.csv.jsonl")[0]["mentions"][0]["entities"] == ["noemie"]


def annotate_folder(monkeypatch, *args):
    monkeypatch.setattr("sys.argv", ["annotate_folder.py", *map(str, args)])
    with pytest.raises(SystemExit) as stopped:
        runpy.run_path(str(ROOT / "scripts/annotate_folder.py"), run_name="__main__")
    return stopped.value.code


def test_a_folder_may_hold_every_format_and_its_world(tmp_path, monkeypatch, capsys):
    logs, out = tmp_path / "logs", tmp_path / "out"
    logs.mkdir()
    texts = {
        "day.csv": "text\nlight the lamp",
        "day.txt": "Ann: light the lamp",
        "day.json": '{"messages": [{"role": "user", "content": "light the lamp"}]}',
        "day.srt": "1\n00:00:01,000 --> 00:00:02,000\nlight the lamp",
        "day.log": "10:00 <ann> light the lamp",
    }
    for name, text in (texts | {"items.csv": "id\nlamp", "notes.pdf": "", "users.json": '[{"id": 1}]'}).items():
        (logs / name).write_text(text)
    save_workbook(logs / "day.xlsx", {"Sheet": [["text"], ["light the lamp"]]})
    assert annotate_folder(monkeypatch, logs / "items.csv", logs, out) == 0
    links = {path.name: read_jsonl(path)[0]["mentions"][0]["entities"] for path in out.iterdir()}
    assert links == {f"{name}.jsonl": ["lamp"] for name in (*texts, "day.xlsx")}
    warned = capsys.readouterr().err
    assert "notes.pdf: not among the logs" in warned and 'users.json:1: no "text"' in warned
    (logs / "day.csv.jsonl").write_text('{"text": "hi"}')
    assert "would both be annotated as" in annotate_folder(monkeypatch, logs / "items.csv", logs, out)


def test_a_bad_line_fails_the_folder_but_loses_nothing(tmp_path, monkeypatch, capsys):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/a.jsonl").write_text("oops")
    (tmp_path / "logs/b.jsonl").write_text('{"text": "find the baker"}')
    assert annotate_folder(monkeypatch, TOWN, tmp_path / "logs", tmp_path / "out") == 1
    assert "a.jsonl:1: not valid JSON" in capsys.readouterr().err
    assert read_jsonl(tmp_path / "out/a.jsonl")[0]["raw"] == "oops"
    assert read_jsonl(tmp_path / "out/b.jsonl")[0]["mentions"]
