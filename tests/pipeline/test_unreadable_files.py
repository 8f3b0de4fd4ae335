"""Python's parsers refuse some files with errors of their own. The user is still told which file it was."""

import errno
from pathlib import Path

import pytest
from spacy.vocab import Vocab

from spacy_disambig import DisambigError, Preferences, WorldKB
from spacy_disambig.linking.weights import load_weights

BEYOND_THE_PARSER = pytest.mark.parametrize("value", ["[" * 100_000, "9" * 5000], ids=["deep", "huge"])


@BEYOND_THE_PARSER
def test_preferences(value, tmp_path):
    (path := tmp_path / "ann.json").write_text(f'{{"version": 1, "chosen": {{"rake": {value}}}}}')
    with pytest.raises(DisambigError, match=r"ann\.json: these preferences are not JSON"):
        Preferences(path)


@BEYOND_THE_PARSER
@pytest.mark.parametrize("name", ["world.json", "learned.json"])
def test_a_saved_world(name, value, tmp_path):
    (kb := WorldKB(Vocab(), {"rake": {}})).to_disk(tmp_path)
    (tmp_path / name).write_text(f'{{"version": {value}}}')
    with pytest.raises(DisambigError, match=rf"{name}: .* damaged"):
        kb.from_disk(tmp_path)


@BEYOND_THE_PARSER
def test_a_language_file(value, tmp_path):
    (path := tmp_path / "nl.toml").write_text(f"version = {value}")
    with pytest.raises(DisambigError, match=r"nl\.toml: not valid TOML"):
        WorldKB(Vocab(), {}, path)


@BEYOND_THE_PARSER
def test_a_weights_file(value, tmp_path):
    (path := tmp_path / "mine.toml").write_text(f"typo = {value}\n")
    with pytest.raises(DisambigError, match=r"mine\.toml: not valid TOML"):
        load_weights(path)


def test_saving_preferences_keeps_the_files_permissions(tmp_path):
    (path := tmp_path / "ann.json").touch()
    path.chmod(0o664)
    Preferences(path).add(["rake"])
    assert path.stat().st_mode & 0o777 == 0o664 and Preferences(path).chosen == {"rake": 1}


def test_a_failed_save_of_preferences_leaves_only_the_old_file(tmp_path, monkeypatch):
    (preferences := Preferences(path := tmp_path / "ann.json")).add(["rake"])

    def replace(*paths):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(DisambigError, match="No space"):
        preferences.add(["hoe"])
    assert list(tmp_path.iterdir()) == [path] and Preferences(path).chosen == {"rake": 1}
