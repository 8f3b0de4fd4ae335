"""The indexed world. An entity is a row number here; ids appear only at the edges."""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from itertools import chain
from threading import RLock
from typing import Any

from spacy_disambig.errors import WorldError
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import content_words, is_mark, name_key, split_words
from spacy_disambig.semantic.meanings import Meanings
from spacy_disambig.types import Json, Tier
from spacy_disambig.world.accounts import Accounts
from spacy_disambig.world.catalog import Catalog
from spacy_disambig.world.entity import Entity
from spacy_disambig.world.passages import passages_about
from spacy_disambig.world.profile import PLACE_LABEL, Name, Profile, add_attribute, add_name, build_profile
from spacy_disambig.world.reading import WorldSource, naming_lines, read_world
from spacy_disambig.world.validation import validate
from spacy_disambig.world.vocabulary import Vocabulary, is_code

Cue = tuple[str, ...]  # the roots of a cue's words
Index = dict[str, set[int]]

_NO_ROWS: frozenset[int] = frozenset()
_CACHED_SCOPES = 256


def plain_copy(data: Any, source: str) -> Any:
    try:
        return json.loads(json.dumps(data))
    except (TypeError, ValueError) as error:
        raise WorldError([f"{source}: {error}. Use only what JSON can hold."]) from None


class World:
    def __init__(self, data: Mapping[str, Any], language: Language, source: str = "world") -> None:
        content = validate(data, source)
        # What is saved, so that the author's own fields survive.
        self.data: Json = plain_copy(data if "entities" in data else {"entities": data}, source)
        self.language = language
        self.lock = RLock()
        self.facts = {fact.id: fact for fact in content.facts}
        self.kind_cues = content.cues
        self.rows = {entity.id: row for row, entity in enumerate(content.entities)}
        # A row is never reused. Those of removed entities stay in these two lists, but in no index.
        self.entities = list(content.entities)
        self.profiles = list(map(self._build_profile, self.entities))
        self.removed: set[str] = set()
        self.vocabulary = Vocabulary()
        self.catalog = Catalog(self.entities, self.rows, language)
        self.accounts = Accounts(self.entities, self.rows, language)
        self.meanings: Meanings | None = None
        self._by_name: Index = {}
        self._by_word: Index = {}
        self._located: Index = {}
        self._parts: Index = {}
        self._children: Index = {}
        self._associated: Index = {}
        self._by_value: dict[str, Counter[str]] = defaultdict(Counter)
        self._scopes: dict[tuple[str, ...], frozenset[int]] = {}
        self._cues: dict[int, dict[Cue, str]] = {}
        self._descriptions: dict[int, frozenset[str]] = {}
        for row in range(len(self.entities)):
            self._index(row, 1)

    @classmethod
    def load(cls, source: WorldSource, language: Language) -> "World":
        data = read_world(source)
        with naming_lines(source) as name:
            return cls(data, language, name)

    def _build_profile(self, entity: Entity) -> Profile:
        profile = build_profile(entity, self.language)
        if entity.location is not None and entity.location not in self.rows:
            add_attribute(profile, PLACE_LABEL, entity.location, self.language)
        # An id in plain words names its entity, even where the author's names don't include it.
        if not is_code(entity.id) and not profile.name_words.issuperset(self.key_of(entity.id).split()):
            add_name(profile, entity.id, None, self.language)
        return profile

    def _index(self, row: int, change: int) -> None:
        """Enter a row in every index (1), or take it out of them (-1)."""
        entity, profile = self.entities[row], self.profiles[row]
        postings: tuple[tuple[Index, Iterable[str | None]], ...] = (
            (self._by_name, profile.names),
            (self._by_word, profile.words()),
            (self._located, [entity.location]),
            (self._parts, [entity.part_of]),
            (self._children, [entity.parent_concept]),
            (self._associated, set(entity.associations)),
        )
        for index, keys in postings:
            for key in filter(None, keys):
                if change > 0:
                    index.setdefault(key, set()).add(row)
                elif len(index[key]) > 1:
                    index[key].remove(row)
                else:
                    del index[key]
        for attribute, values in profile.values.items():
            for value in values:
                self._by_value[value] = self._by_value[value] + Counter({attribute: change})
        self.vocabulary.count(entity.id, profile, change)
        self.catalog.index(row, change)
        self.accounts.count(entity, change)
        self._scopes.clear()
        self._cues.pop(row, None)
        self._descriptions.pop(row, None)

    def put(self, entity: Entity) -> None:
        """Add an entity, or replace the one with its id."""
        is_new = entity.id not in self.rows
        row = self.rows.setdefault(entity.id, len(self.entities))
        if not is_new:
            self._index(row, -1)
        self.entities[row : row + 1], self.profiles[row : row + 1] = [entity], [self._build_profile(entity)]
        self._index(row, 1)
        self._embed(row)
        for other in list(self._located.get(entity.id, ())) if is_new else ():
            self.put(self.entities[other])  # its place was only a label until now

    def drop(self, entity_id: str) -> None:
        row = self.rows.pop(entity_id)
        self._index(row, -1)
        if self.meanings is not None:
            self.meanings.drop(row)

    def use_meanings(self, meanings: Meanings | None) -> None:
        """Give every entity its vectors, now and whenever it changes."""
        self.meanings = meanings
        for row in self.rows.values() if meanings is not None else ():
            self._embed(row)

    def _embed(self, row: int) -> None:
        if self.meanings is not None:
            profile = self.profiles[row]
            self.meanings.put(row, passages_about(self.entities[row]), profile.words() | profile.flags.keys())

    def referring_to(self, entity_id: str) -> set[int]:
        indexes = (self._located, self._parts, self._children, self._associated)
        return set().union(*(index.get(entity_id, ()) for index in indexes))

    def joined_to(self, table: int) -> set[int | None]:
        """The tables that a foreign key leads to from this one, or from which one leads here."""
        columns = [self.entities[row] for row in self.catalog.members(table)]
        ends = {self.rows[other] for column in columns for other in column.related if other in self.rows}
        ends.update(*(self._associated.get(column.id, ()) for column in columns))
        return {self.catalog.parent(row) for row in self.catalog.of_kind(ends, "column")}

    def key_of(self, text: str) -> str:
        return name_key(split_words(text, self.language))

    def named(self, key: str) -> Set[int]:
        """The entities that have this whole name."""
        return self._by_name.get(key, _NO_ROWS)

    def having(self, word: str) -> Set[int]:
        """The entities that have this word in a name, kind or trait."""
        return self._by_word.get(word, _NO_ROWS)

    def words_for(self, id_or_label: str) -> Set[str]:
        """The words in an entity's names, or in a free label."""
        if id_or_label in self.rows:
            return self.profiles[self.rows[id_or_label]].name_words
        return {word.key for word in content_words(id_or_label, self.language)}

    def attributes_with(self, value: str) -> Set[str]:
        return self._by_value[value].keys() if value in self._by_value else frozenset()

    def tier(self, row: int, key: str, name: Name) -> Tier:
        """A plain alias is ambiguous if it is shared, qualified if it narrows a shared noun, and else primary."""
        if name.tier is not None:
            return name.tier
        if len(self.named(key)) > 1 or (key == name.head and self.is_shared_word(row, key)):
            return "ambiguous_alias"
        return "qualified_alias" if key != name.head and self.is_shared_word(row, name.head) else "primary_alias"

    def is_shared_word(self, row: int, word: str) -> bool:
        return any(other != row and word in self.profiles[other].heads for other in self.having(word))

    def holders(self, row: int) -> list[str]:
        """The places and owners around an entity, nearest first: ids, or free labels."""
        found: dict[str, None] = {}
        waiting = [row]
        for current in waiting:
            entity = self.entities[current]
            for holder in (entity.location, entity.part_of):
                if holder is not None and holder not in found:
                    found[holder] = None
                    if holder in self.rows:
                        waiting.append(self.rows[holder])
        return list(found)

    def place_of(self, row: int) -> str | None:
        """Where it is. A part with no place of its own is wherever its owner is."""
        entity = self.entities[row]
        while entity.location is None and entity.part_of is not None:
            entity = self.entities[self.rows[entity.part_of]]
        return entity.location

    def inside(self, holders: Iterable[str]) -> set[int]:
        """Everything that is located in, or part of, any of these, however deep."""
        return set(self.walk_inside(holders))

    def walk_inside(self, holders: Iterable[str]) -> Iterator[int]:
        """The same, one at a time, for a caller that may stop early."""
        found: set[int] = set()
        waiting = list(holders)
        for holder in waiting:
            for row in chain(self._located.get(holder, ()), self._parts.get(holder, ())):
                if row not in found:
                    found.add(row)
                    waiting.append(self.entities[row].id)
                    yield row

    def scope(self, ids: tuple[str, ...]) -> frozenset[int]:
        rows = self._scopes.get(ids)
        if rows is None:
            if len(self._scopes) >= _CACHED_SCOPES:
                self._scopes.clear()
            rows = self._scopes[ids] = frozenset(self.inside(ids).union(self.rows[i] for i in ids if i in self.rows))
        return rows

    def appearance(self, row: int) -> Hashable:
        """Equal for things that no words tell apart."""
        entity, profile = self.entities[row], self.profiles[row]
        words = (profile.written, profile.names, profile.kinds, profile.adjectives, self.description(row))
        values = ((name, value) for name, values in profile.values.items() for value in values)
        facts = (values, profile.flags.items(), profile.measures.items(), entity.associations)
        return entity.label, entity.location, entity.part_of, entity.pronoun, *map(frozenset, (*words, *facts))

    def children(self, row: int) -> Set[int]:
        return self._children.get(self.entities[row].id, _NO_ROWS)

    def holds_things(self, id_or_label: str) -> bool:
        return id_or_label in self._located

    def is_place(self, row: int) -> bool:
        entity = self.entities[row]
        return (entity.type or "").lower() in self.language.place_types or self.holds_things(entity.id)

    def is_owner(self, row: int) -> bool:
        return self.profiles[row].person or self.entities[row].id in self._parts

    def cues(self, row: int) -> dict[Cue, str]:
        """The words that favour an entity, each with the form in which its author wrote it."""
        if row not in self._cues:
            entity = self.entities[row]
            shared = (
                text for key in (entity.id, entity.type, entity.subtype) for text in self.kind_cues.get(key or "", ())
            )
            self._cues[row] = {
                tuple(word.lex.root for word in split_words(text, self.language) if not is_mark(word)): text
                for text in (*entity.cues, *shared)
            }
        return self._cues[row]

    def description(self, row: int) -> frozenset[str]:
        """The roots of the content words in an entity's description."""
        if row not in self._descriptions:
            words = content_words(self.entities[row].description or "", self.language)
            self._descriptions[row] = frozenset(word.lex.root for word in words)
        return self._descriptions[row]
