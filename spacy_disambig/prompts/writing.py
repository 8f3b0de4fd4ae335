"""One call's work: find the ids in a value, and then put their labels in their places."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from spacy_disambig.lang.language import Language
from spacy_disambig.prompts.ids import UUID_SHAPE, Id, is_ordinary, replace_chunks, spellings, stands_for
from spacy_disambig.prompts.sources import Named, Source, look_up
from spacy_disambig.world.world import World


@dataclass(slots=True)
class Writer:
    source: Source
    world: World | None
    language: Language
    pattern: re.Pattern[str] | None
    placeholder: str | None
    found: dict[Named, None] = field(default_factory=dict)
    unknown: dict[str, str] = field(default_factory=dict)  # each with the place where it first stands
    labels: Mapping[Id, str] = field(default_factory=dict)
    _answers: dict[Id, Named | None] = field(default_factory=dict)  # so that a source is asked once

    def note(self, value: Id, place: str) -> Id:
        """All the ids must be known before any is labelled, since a later one may be a namesake."""
        self.write(value, place)
        return value

    def write(self, value: Id, place: str) -> Any:
        is_markup = hasattr(value, "__html__")  # Jinja won't escape it again, so what is put into it must be escaped

        def replace(candidate: Id, in_prose: bool = True) -> str | None:
            label = self._label(candidate, place, in_prose)
            return html.escape(label) if label and is_markup else label

        new = replace(value, in_prose=False)
        if new is None and isinstance(value, str):
            new = replace_chunks(value[:], replace)
        if new is None or new == value:
            return value
        return type(value)(new) if is_markup else new

    def _label(self, candidate: Id, place: str, in_prose: bool) -> str | None:
        text = str(candidate)
        if (in_prose and is_ordinary(text, self.language)) or not self._fits_pattern(candidate):
            return None
        if candidate not in self._answers:
            self._answers[candidate] = look_up(candidate, self.source, self.world)
        named = self._answers[candidate]
        if named is None:
            if not self._is_surely_an_id(text):
                return None
            self.unknown.setdefault(text, place)
            return self.placeholder
        if in_prose and not stands_for(text, named.name, self.language):
            return None
        self.found[named] = None
        return self.labels.get(named.id, text)

    def _fits_pattern(self, candidate: Id) -> bool:
        return self.pattern is None or any(self.pattern.fullmatch(str(form)) for form in spellings(candidate))

    def _is_surely_an_id(self, text: str) -> bool:
        """Without a pattern, nothing says that "hit_points" is an id rather than the name of a field."""
        return bool(self.pattern or UUID_SHAPE.fullmatch(text) or (self.world and text in self.world.removed))
