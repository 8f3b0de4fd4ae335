"""All that a world has besides its entities: cues, facts, scales, verbs, and its author's own sections."""

import json
from collections.abc import Mapping
from copy import copy
from typing import Any, NamedTuple

from spacy_disambig.lang.language import Language
from spacy_disambig.types import Json
from spacy_disambig.world.entity import Fact
from spacy_disambig.world.reading.fields import read_checked_fact, read_texts
from spacy_disambig.world.reading.terms import Terms
from spacy_disambig.world.records import to_json
from spacy_disambig.world.scales import read_axes, read_shades
from spacy_disambig.world.verbs import read_verbs


class WrittenFact(NamedTuple):
    place: int  # in the order of the facts
    id: str
    fields: Json


class Sections:
    def __init__(self, data: Mapping[str, Any], language: Language, terms: Terms, source: str) -> None:
        """`data` has passed validation."""
        written = self._written = json.loads(to_json({key: data[key] for key in data if key != "entities"}, source))
        self.cues = {key: read_texts(words) for key, words in (written.get("cues") or {}).items()}
        self.axes = read_axes(written.get("axes"), language)
        self.shades = read_shades(written.get("shades"), language)
        self.verbs = read_verbs(written.get("verbs"), terms)
        self.facts: dict[str, Fact] = {}
        self._facts_about: dict[str, dict[str, None]] = {}
        self._written_facts: dict[str, WrittenFact] = {}
        self._next_place = 0
        for fields in written.get("facts") or ():
            self.put_fact(fields)

    def copy(self) -> "Sections":
        """A copy with facts of its own. The rest is shared."""
        other = copy(self)
        other.facts, other._written_facts = dict(self.facts), dict(self._written_facts)
        other._facts_about = {subject: dict(facts) for subject, facts in self._facts_about.items()}
        return other

    def as_written(self) -> Json:
        facts = [fact.fields for fact in sorted(self._written_facts.values())]
        return dict(self._written) | ({"facts": facts} if facts or self._written.get("facts") else {})

    def put_fact(self, fields: Json, place: int | None = None) -> WrittenFact:
        """Add a fact at this place in the order, or by default last."""
        fact = read_checked_fact(fields)
        written = WrittenFact(self._next_place if place is None else place, fact.id, fields)
        self._next_place += 1
        self.facts[fact.id], self._written_facts[fact.id] = fact, written
        self._facts_about.setdefault(fact.subject, {})[fact.id] = None
        return written

    def drop_fact(self, fact_id: str) -> WrittenFact:
        subject = self.facts.pop(fact_id).subject
        del self._facts_about[subject][fact_id]
        if not self._facts_about[subject]:
            del self._facts_about[subject]
        return self._written_facts.pop(fact_id)

    def drop_facts(self, subject: str) -> list[WrittenFact]:
        return list(map(self.drop_fact, list(self._facts_about.get(subject, ()))))

    def drop_cues(self, key: str) -> None:
        del self.cues[key], self._written["cues"][key]
