"""When `annotate` is a pipe that an engine holds open."""

from pathlib import Path

from spacy_disambig.batch.formats import FORMATS, Format

_STANDARD = Path("-")


def takes_operations(
    logs: list[Path], output: Path | None, form: Format, workers: int | None, scheduler: str | None
) -> bool:
    """Only in one process, since each worker has a world of its own. Anywhere else, such a line is a bad line."""
    is_alone = workers in (None, 1) and scheduler is None
    return is_alone and logs == [_STANDARD] and output == _STANDARD and form is FORMATS["jsonl"]
