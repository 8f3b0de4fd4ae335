"""Copy the example files into the wheel, so that the repository needs only one copy. All else is in pyproject.toml."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

EXAMPLE = ("corpus", "configs", "project.yml", "scripts/annotate_folder.py")  # as in MANIFEST.in and cli/example.py


class BuildWithExample(build_py):
    def run(self):
        super().run()
        folder = Path(self.build_lib, "spacy_disambig", "example")
        shutil.rmtree(folder, ignore_errors=True)
        for name in EXAMPLE:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if Path(name).is_dir() else shutil.copyfile)(name, folder / name)


setup(cmdclass={"build_py": BuildWithExample})
