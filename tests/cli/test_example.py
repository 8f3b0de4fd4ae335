"""`example` gives a newcomer the files that the docs use. .ci/wheel tries it from an installed wheel."""

from conftest import ROOT


def test_the_copies_are_whole_and_work(cli, tmp_path):
    status, printed = cli("example", "my demo")
    assert status == 0 and "cd 'my demo'" in printed
    for name in ("corpus/town/world.es.json", "configs/train.cfg", "project.yml", "scripts/annotate_folder.py"):
        assert (tmp_path / "my demo" / name).read_bytes() == (ROOT / name).read_bytes()
    status, printed = cli("annotate", "my demo/corpus/town/world.json", "my demo/corpus/town/log.jsonl")
    assert status == 0 and "elena" in printed


def test_a_changed_file_is_never_overwritten(cli, tmp_path):
    assert cli("example", "demo")[0] == cli("example", "demo")[0] == 0
    world, config = tmp_path / "demo/corpus/town/world.json", tmp_path / "demo/configs/train.cfg"
    world.write_text("{}")
    config.unlink()
    status, printed = cli("example", "demo")
    assert status == 1 and "world.json: exists already" in printed
    assert world.read_text() == "{}" and not config.exists()


def test_a_file_is_no_folder(cli, tmp_path):
    (tmp_path / "demo").write_text("mine")
    status, printed = cli("example", "demo")
    assert status == 1 and "demo: can't be written" in printed
