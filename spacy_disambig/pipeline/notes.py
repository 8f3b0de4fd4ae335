"""How a Doc carries the work in progress from one component to the next."""

from typing import Any

from spacy.tokens import Doc

from spacy_disambig.pipeline.engine import Work

_KEY = "spacy_disambig.notes"


class _Notes(dict[str, Any]):
    """Serialisers see an empty dict, so the work is never part of a stored format."""

    def __init__(self, work: Work) -> None:
        self.work = work

    def __deepcopy__(self, memo: Any) -> "_Notes":
        return self  # `Doc.copy` must not copy a whole world

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, ()


def put_work(doc: Doc, work: Work) -> None:
    doc.user_data[_KEY] = _Notes(work)


def read_work(doc: Doc) -> Work:
    """A Doc with no work in progress is a new turn, outside any dialogue."""
    notes = doc.user_data.get(_KEY)
    return notes.work if isinstance(notes, _Notes) else Work()


def take_work(doc: Doc) -> Work:
    work = read_work(doc)
    doc.user_data.pop(_KEY, None)
    return work
