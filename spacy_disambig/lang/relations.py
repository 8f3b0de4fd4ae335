"""The words for relations, and how their kinds bear on each other. en.relations.toml explains the tables."""

from collections.abc import Mapping
from functools import cache, cached_property

from spacy_disambig.resources import read_toml
from spacy_disambig.types import Json

Path = tuple[str, ...]  # kinds of relation, to be followed one after the other
Paths = Mapping[str, list[Path]]  # by the kind that they amount to


@cache
def _shared_rules() -> Json:
    """A parent's parent is a grandparent in any language, so only English says so."""
    table: Json = read_toml(__package__, "en.relations.toml")["relations"]
    return table


class RelationWords:
    def __init__(self, data: Json) -> None:
        table = self._table = data.get("relations", {})
        self.collective, self.speakers, self.altering, self.idle, self.bodily, self.bodies = (
            frozenset(table.get(key, "").split())
            for key in ("collective", "speakers", "altering", "idle", "bodily", "bodies")
        )
        self.comparatives = {
            word: root for root, words in table.get("comparatives", {}).items() for word in words.split()
        }
        self.nouns = [  # each with its kind, and the pronoun of those that it can be said of
            (noun.replace("_", " "), kind, pronoun)
            for key, pronoun in (("nouns", ""), ("he", "he"), ("she", "she"))
            for kind, nouns in table.get(key, {}).items()
            for noun in nouns.split()
        ]

    def _rules(self, name: str) -> dict[str, list[str]]:
        return {key: text.split() for key, text in (_shared_rules()[name] | self._table.get(name, {})).items()}

    def _paths(self, name: str) -> Paths:
        return {kind: [tuple(path.split(".")) for path in paths] for kind, paths in self._rules(name).items()}

    @cached_property
    def inverses(self) -> Mapping[str, list[str]]:
        return self._rules("inverses")

    @cached_property
    def implied_by(self) -> Mapping[str, list[str]]:
        """For each kind, those that make it hold when they are written on the other side."""
        found: dict[str, list[str]] = {}
        for written, kinds in self.inverses.items():
            for kind in kinds:
                found.setdefault(kind, []).append(written)
        return found

    @cached_property
    def derived(self) -> Paths:
        return self._paths("derived")

    @cached_property
    def near(self) -> Paths:
        return self._paths("near")

    @cached_property
    def presumed(self) -> Paths:
        return self._paths("presumed")

    @cached_property
    def sorts(self) -> Mapping[str, list[str]]:
        return self._rules("sorts")
