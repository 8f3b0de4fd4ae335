"""`spacy-disambig example`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from spacy_disambig.batch.output import naming_errors
from spacy_disambig.errors import DisambigError
from spacy_disambig.files.streams import files_in

_PACKAGE = Path(__file__).parents[1]
_EXAMPLE = ("corpus", "configs", "project.yml", "scripts/annotate_folder.py")


def example(folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to put the files.")]) -> None:
    """Copy the example worlds, logs, configs and game to a folder, in which the examples in the docs then work.

    Example: spacy-disambig example demo
    """
    copies = {folder / name: content for name, content in _example_files().items()}
    with naming_errors(folder, "written"):
        for path, content in copies.items():
            if path.exists() and (path.is_dir() or path.read_bytes() != content):
                raise DisambigError(f"{path}: exists already, and is not the example's. Choose another folder.")
        for path in [path for path in copies if not path.exists()]:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(copies[path])
    typer.echo(f"Copied {len(copies)} files. Now try:\n  cd {shlex.quote(str(folder))}", err=True)
    typer.echo("  spacy-disambig annotate corpus/town/world.json corpus/town/log.jsonl", err=True)
    typer.echo("  spacy-disambig chat corpus/town/world.json --location castle", err=True)
    typer.echo("  python corpus/lighthouse/play.py", err=True)
    typer.echo("  spacy-disambig serve corpus/lighthouse/world.json", err=True)


def _example_files() -> dict[Path, bytes]:
    """setup.py puts them into a wheel. A clone has them beside the package."""
    root = _PACKAGE / "example" if (_PACKAGE / "example").is_dir() else _PACKAGE.parent
    paths = (path for name in _EXAMPLE for path in (files_in(root / name) if (root / name).is_dir() else [root / name]))
    with naming_errors(root, "read"):
        return {path.relative_to(root): path.read_bytes() for path in paths if path.suffix != ".pyc"}
