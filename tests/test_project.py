import json
import os
import runpy
import shutil
from importlib.metadata import version

import pytest
from conftest import ROOT, TOWN, TOWN_LOG, read_jsonl, run_python
from packaging.version import Version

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
def test_all_ends_in_a_wheel_that_installs_and_loads(project):
    run_workflow(project, "all")
    assert json.loads((project / "outputs/scores/test.json").read_text())["accuracy"] > 0.9
    (wheel,) = (project / "outputs/packages").glob("*.whl")
    run(project, "-m", "pip", "install", "--no-deps", "--target", "site", wheel)
    assert run(project / "site", "-c", LOAD).strip() == "noemie"


def test_logs_annotates_a_folder(project):
    (project / "my logs/monday").mkdir(parents=True)
    shutil.copy(TOWN_LOG, project / "my logs/town.jsonl")
    (project / "my logs/monday/town.jsonl").write_text('{"text": "find the baker"}')
    run_workflow(project, "logs", "--vars.logs", "my logs")
    annotated = project / "outputs/annotated"
    assert [turn["text"] for turn in read_jsonl(annotated / "town.jsonl")] == [t["text"] for t in read_jsonl(TOWN_LOG)]
    assert read_jsonl(annotated / "monday/town.jsonl")[0]["mentions"][0]["entities"] == ["noemie"]


def test_a_bad_line_fails_the_folder_but_loses_nothing(tmp_path, monkeypatch, capsys):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/a.jsonl").write_text("oops")
    (tmp_path / "logs/b.jsonl").write_text('{"text": "find the baker"}')
    monkeypatch.setattr("sys.argv", list(map(str, ("annotate_folder.py", TOWN, tmp_path / "logs", tmp_path / "out"))))
    with pytest.raises(SystemExit, match="1"):
        runpy.run_path(str(ROOT / "scripts/annotate_folder.py"), run_name="__main__")
    assert "a.jsonl:1: not valid JSON" in capsys.readouterr().err
    assert read_jsonl(tmp_path / "out/a.jsonl")[0]["raw"] == "oops"
    assert read_jsonl(tmp_path / "out/b.jsonl")[0]["mentions"]
