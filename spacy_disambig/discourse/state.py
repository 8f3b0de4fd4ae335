"""A dialogue's state is a value: a turn takes one and yields the next. Its stored form is plain, versioned JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from spacy_disambig.ranking.history import History, Trace
from spacy_disambig.types import Json

VERSION = 1


@dataclass(slots=True)
class State:
    context: Json = field(default_factory=dict)
    history: History = field(default_factory=History)

    def to_dict(self) -> Json:
        traces = [{"entities": list(t.entities), "time": t.time, "noun": t.noun} for t in self.history.traces]
        return {"version": VERSION, "context": self.context, "time": self.history.time, "history": traces}

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "State":
        traces = [Trace(list(trace["entities"]), trace["time"], trace["noun"]) for trace in record["history"]]
        return cls(dict(record["context"]), History(record["time"], traces))
