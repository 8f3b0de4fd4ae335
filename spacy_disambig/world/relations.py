"""Who is what to whom. A relation is written on one side; its inverse and what follows from it are looked up.

Every look-up starts from one entity and goes through the index, so it costs the same in a world of any size. A relation
to an id that the world lacks is indexed only under that id, and comes to life if the entity is added.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from typing import Any

from spacy_disambig.caching import Memo
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.relation_nouns import RelationSense, senses_written, words_of
from spacy_disambig.lang.relations import Path
from spacy_disambig.world.entity import Entity
from spacy_disambig.world.postings import MANY, Postings

# Keys of the index, as in keys.py. All but the last are of the entity on which the relation is written.
_TO = "@"  # and the id that it names
_KIND_TO = "&"  # and a kind or nothing, `_GAP` and that id
_PRONOUN_TO = "%"  # and the pronoun that its noun shows, `_GAP` and that id
_KIND = "^"  # and a kind; or nothing, for any
_OPENING = "`"  # and the first word of a noun that the language doesn't list
_NAMED_AS = "$"  # of the entity that is named: and a kind, or nothing
_GAP = "\t"
_NOBODY: frozenset[int] = frozenset()


def relation_keys(entity: Entity, rows: Mapping[str, int], language: Language) -> dict[str, int]:
    found: list[str] = []
    for noun, others in entity.relations:
        found += (_TO + other for other in others)
        if present := [other for other in others if other in rows and other != entity.id]:
            own, prefixes = _keys_of_noun(noun, language)
            found += (*own, *(prefix + other for prefix in prefixes for other in present))
    return dict.fromkeys(found, 0)


@lru_cache(maxsize=10_000)
def _keys_of_noun(noun: str, language: Language) -> tuple[list[str], list[str]]:
    """The keys for a noun: those that are whole, and the prefixes that an id completes."""
    senses = senses_written(noun, language)
    own = [_KIND, *(_KIND + sense.kind for sense in senses)]
    own += (_OPENING + word.key for word in words_of(noun, language)[:1] if not senses[0].is_listed)
    prefixes = [_KIND_TO + kind + _GAP for kind in ("", *(sense.kind for sense in senses))]
    return own, prefixes + [_PRONOUN_TO + sense.pronoun + _GAP for sense in senses if sense.pronoun]


def named_keys(keys: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """For the keys of an entity that name another: the key, the other's id, and the key that the other gets."""
    for key in keys:
        if key[0] == _KIND_TO:
            kind, _, other = key[1:].partition(_GAP)
            yield key, other, _NAMED_AS + kind


class Relations:
    """Entities are given and returned as rows. `memo` is the world's, which it clears at every change."""

    def __init__(
        self,
        entities: Sequence[Entity],
        rows: Mapping[str, int],
        postings: Postings,
        language: Language,
        memo: Memo[Any],
    ) -> None:
        self._entities, self._rows, self._postings = entities, rows, postings
        self._language, self._memo = language, memo
        self._rules = language.relations
        self._to, self._kind_to, self._pronoun_to, self._kind, self._opening, self._named_as = map(
            postings.table, (_TO, _KIND_TO, _PRONOUN_TO, _KIND, _OPENING, _NAMED_AS)
        )
        self.exist = bool(postings.count(_KIND))

    def note_change(self, changed_keys: Iterable[str]) -> None:
        """Update the keys of the entities at the far end. Call it once the postings have the entity's new keys."""
        for key, other, named_as in named_keys(changed_keys):
            has_it, lacks_it = {named_as: 0}, dict[str, int]()
            old, new = (lacks_it, has_it) if self._postings.count(key) else (has_it, lacks_it)
            self._postings.change(self._rows[other], old, new)
        self.exist = bool(self._postings.count(_KIND))

    def naming(self, entity_id: str) -> Set[int]:
        """The entities whose `relations` have this id, whether or not the world does."""
        return self._to[entity_id]

    def is_written(self, kind: str) -> bool:
        return bool(self._kind[kind])

    def opens_noun(self, key: str) -> bool:
        """Whether a noun of the world's own begins with this word."""
        return bool(self._opening[key])

    def pronouns_shown(self, row: int) -> set[str]:
        """The pronouns implied by the nouns that others have for it: a daughter is a "she"."""
        entity_id = self._entities[row].id
        return {pronoun for pronoun in ("he", "she") if self._pronoun_to[pronoun + _GAP + entity_id]}

    def written(self, row: int) -> list[tuple[RelationSense, int]]:
        """The relations that the entity itself lists."""
        return [
            (sense, other)
            for noun, ids in self._entities[row].relations
            for sense in senses_written(noun, self._language)
            for other in map(self._rows.get, ids)
            if other is not None and other != row
        ]

    def neighbours(self, row: int) -> set[int]:
        """Those at the other end of a relation that is written, on either side."""
        return {other for _, other in self.written(row)}.union(self.naming(self._entities[row].id)) - {row}

    def of(self, row: int, kind: str, open_kinds: Path = ()) -> frozenset[int]:
        """Those that surely are its `kind`. `open_kinds` are being derived already, so they count only as written."""
        key = ("relatives", row, kind, open_kinds)
        found: frozenset[int] | None = self._memo.get(key)
        if found is None:
            rows = {other for sense, other in self.written(row) if sense.kind == kind}
            entity_id = self._entities[row].id
            rows.update(*(self._kind_to[other + _GAP + entity_id] for other in self._rules.implied_by.get(kind, ())))
            if kind not in open_kinds:
                rows |= self.along(row, self._rules.derived.get(kind, ()), (*open_kinds, kind))
            found = self._memo.keep(key, frozenset(rows))
        return found

    def along(self, row: int, paths: Iterable[Path], open_kinds: Path = ()) -> frozenset[int]:
        """The others at the end of any of these paths."""
        found: set[int] = set()
        for path in paths:
            reached: Set[int] = {row} if all(map(self.is_in_use, path)) else _NOBODY
            for kind in path:
                starts = reached if len(reached) <= MANY else reached & self.having([kind])
                reached = _NOBODY.union(*(self.of(start, kind, open_kinds) for start in starts)) - {row}
            found |= reached
        return frozenset(found)

    def is_in_use(self, kind: str) -> bool:
        """Whether anyone may have such a relation."""
        known: bool | None = self._memo.get(("in use", kind))
        if known is None:
            written = (other for first in self._first_steps([kind]) for other in self._written_as(first))
            known = self._memo.keep(("in use", kind), any(self._postings.count(_KIND + other) for other in written))
        return known

    def having(self, kinds: Iterable[str]) -> frozenset[int]:
        """All that may have one of these relations. It serves to thin out thousands of candidates.

        The empty kind stands for any that is written on the entity itself.
        """
        steps = self._first_steps(kinds)
        found: frozenset[int] | None = self._memo.get(("having", steps))
        if found is None:
            named = (self._named_as[other] for kind in steps for other in self._rules.implied_by.get(kind, ()))
            found = self._memo.keep(("having", steps), _NOBODY.union(*named, *(self._kind[kind] for kind in steps)))
        return found

    def everyone(self) -> frozenset[int]:
        """All that are at either end of some relation."""
        found: frozenset[int] | None = self._memo.get("related")
        return self._memo.keep("related", _NOBODY.union(self._kind[""], self._named_as[""])) if found is None else found

    def is_someones(self, row: int, kind: str) -> bool:
        """Whether a relation that is written, on either side, makes it the `kind` of another."""
        inverses = self._rules.inverses
        own = (other for sense, _ in self.written(row) for other in inverses.get(sense.kind, ()))
        return row in self._named_as[kind] or kind in own

    def _written_as(self, kind: str) -> list[str]:
        return [kind, *self._rules.implied_by.get(kind, ())]

    def _first_steps(self, kinds: Iterable[str]) -> frozenset[str]:
        """These kinds, and those with which their derivations begin."""
        steps = list(kinds)
        for kind in steps:
            steps += {path[0] for path in self._rules.derived.get(kind, ())}.difference(steps)
        return frozenset(steps)
