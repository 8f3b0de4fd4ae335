"""All that a world has besides its entities: cues, facts, scales, verbs, and its author's own sections."""

import json
from collections.abc import Mapping
from typing import Any

from spacy_disambig.lang.language import Language
from spacy_disambig.types import Json
from spacy_disambig.world.entity import Fact
from spacy_disambig.world.reading.fields import read_checked_fact, read_texts
from spacy_disambig.world.reading.terms import Terms
from spacy_disambig.world.records import to_json
from spacy_disambig.world.scales import read_axes, read_shades
from spacy_disambig.world.verbs import read_verbs


class Sections:
    def __init__(self, data: Mapping[str, Any], language: Language, terms: Terms, source: str) -> None:
        """`data` has passed validation."""
        written = self._written = json.loads(to_json({key: data[key] for key in data if key != "entities"}, source))
        self.cues = {key: read_texts(words) for key, words in (written.get("cues") or {}).items()}
        self.axes = read_axes(written.get("axes"), language)
        self.shades = read_shades(written.get("shades"), language)
        self.verbs = read_verbs(written.get("verbs"), terms)
        self.facts: dict[str, Fact] = {}
        self._facts_about: dict[str, list[str]] = {}
        self._written_facts: dict[str, Json] = {}
        for fields in written.get("facts") or ():
            self.put_fact(fields)

    def as_written(self) -> Json:
        has_facts = self._written_facts or self._written.get("facts")
        return dict(self._written) | ({"facts": list(self._written_facts.values())} if has_facts else {})

    def put_fact(self, fields: Json) -> None:
        fact = read_checked_fact(fields)
        self.facts[fact.id], self._written_facts[fact.id] = fact, fields
        self._facts_about.setdefault(fact.subject, []).append(fact.id)

    def drop_facts(self, subject: str) -> list[str]:
        """Returns their ids."""
        dropped = self._facts_about.pop(subject, [])
        for fact in dropped:
            del self.facts[fact], self._written_facts[fact]
        return dropped

    def drop_cues(self, key: str) -> None:
        del self.cues[key], self._written["cues"][key]
