"""A world's entities and their indexes: building, copying and changing them. `World` adds the queries."""

from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

from spacy_disambig.caching import Memo
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import name_key, split_words
from spacy_disambig.semantic.copies import CopiedMeanings
from spacy_disambig.semantic.meanings import Meanings
from spacy_disambig.types import Json
from spacy_disambig.world import keys
from spacy_disambig.world.bags import Bags
from spacy_disambig.world.blocks import Blocks
from spacy_disambig.world.catalog import Catalog
from spacy_disambig.world.entity import Entity
from spacy_disambig.world.index import Index
from spacy_disambig.world.journal import Drop, Edit, Put, PutFact
from spacy_disambig.world.learned import LearnedAliases
from spacy_disambig.world.passages import passages_about
from spacy_disambig.world.profile import PLACE_LABEL, Profile, add_attribute, add_name, build_profile
from spacy_disambig.world.reading.fields import read_checked_entity, read_checked_fact
from spacy_disambig.world.reading.gathering import WorldSource, naming_lines
from spacy_disambig.world.reading.terms import Terms
from spacy_disambig.world.reading.translation import Translation
from spacy_disambig.world.reading.translation_files import read_translated
from spacy_disambig.world.reading.validation import check_file_size, validate
from spacy_disambig.world.records import Indexed, Lazy, Records, collector_paused, to_json
from spacy_disambig.world.relations import Relations
from spacy_disambig.world.sections import Sections
from spacy_disambig.world.vocabulary import is_code

Store = TypeVar("Store", bound="EntityStore")

LARGE = 5000  # entities; a larger world makes their objects on demand, and is saved with its index


class EntityStore:
    def __init__(
        self, data: Mapping[str, Any], language: Language, source: str = "world", indexed: Indexed | None = None
    ) -> None:
        """With `indexed`, `data` holds only the other sections, and is not validated again."""
        self.language = language
        self.translation = Translation.kept_in(
            data if isinstance(data, Mapping) and "entities" in data else {}, language.code
        )
        self.terms = Terms(self.translation.terms, language)
        self.lock = RLock()
        self.revision = 0  # goes up at every change
        self.removed: MutableMapping[str, None] = {}  # the ids of removed entities and facts
        self._edits: list[Edit] = []  # of the open transaction
        self._is_copy = False
        self._is_in_order = True  # see `in_order`
        self.learned = LearnedAliases(language)
        self.is_revealed = False  # see concealment.py
        self.meanings: Meanings | None = None
        # The rows of removed entities stay in these three sequences, but in no index. Only `undo` frees a row.
        self.ids: list[str] = []
        self._profiles_by_form: Memo[Profile] = Memo()
        self.entities: list[Entity] | Lazy[Entity] = Lazy(self.ids, self._read_entity)
        self.profiles: list[Profile] | Lazy[Profile] = Lazy(self.ids, self._read_profile)
        self.rows: dict[str, int] = {}
        self.index = Index(self.rows, language)
        with collector_paused():
            self.records = self._build(data, source) if indexed is None else self._restore(indexed)
            sections = self._sections = Sections(data if "entities" in data else {}, language, self.terms, source)
        self.kind_cues, self.facts, self.verbs = sections.cues, sections.facts, sections.verbs
        self.axes, self.shades = sections.axes, sections.shades
        self._connect()

    def _connect(self) -> None:
        """Make all that is derived from the rows and the index, with empty caches."""
        language = self.language
        self.memo: Memo[Any] = Memo()  # cleared at every change
        self.freed_from: int | None = None  # the lowest row that `undo` has freed; see prompts/tags.py
        self.relations = Relations(self.entities, self.rows, self.index.postings, language, self.memo)
        self.vocabulary = self.index.vocabulary
        self._located, self._parts, self._children, self._associated = map(
            self.index.postings.table, (keys.LOCATED, keys.PART, keys.CHILD, keys.ASSOCIATED)
        )
        self.blocks = Blocks(self.ids, self.index)
        self.bags = Bags(self.entities, self.rows, language)
        self.catalog = Catalog(self.entities, self.rows, language)
        for row in self.index.postings.rows(keys.IN_CATALOG).tolist():
            self.catalog.index(row, 1)

    def copy(self: Store) -> Store:
        """A working copy, for forks. It shares the lock, the cues and all that never changes."""
        other = copy(self)
        other._is_copy, other._edits = True, []
        other.ids, other.rows, other.records = list(self.ids), self.rows.copy(), self.records.copy()
        if isinstance(self.entities, list):
            other.entities, other.profiles = list(self.entities), list(self.profiles)
        else:
            other.entities, other.profiles = Lazy(other.ids, other._read_entity), Lazy(other.ids, other._read_profile)
        other.index, other._sections = self.index.copy(other.rows), self._sections.copy()
        other.facts, other.learned, other.removed = other._sections.facts, copy(self.learned), {}
        other.meanings = None if self.meanings is None else CopiedMeanings(self.meanings)
        other._connect()
        return other

    @classmethod
    def load(cls: type[Store], source: WorldSource, language: Language) -> Store:
        if isinstance(source, str | Path):
            check_file_size(Path(source))
        with collector_paused():
            data = read_translated(source, language.code)
            with naming_lines(source) as name:
                return cls(data, language, name)

    def _build(self, data: Mapping[str, Any], source: str) -> Records:
        entities = list(map(self.terms.put_into, validate(data, source).entities))
        records = Records.join(to_json(fields, source) for fields in data.get("entities", data).values())
        self.ids += (entity.id for entity in entities)
        self.rows.update(zip(self.ids, range(len(entities)), strict=True))
        if len(entities) > LARGE:
            self.index.build(entities, self._build_profile)
        else:
            self.entities, self.profiles = list(entities), list(map(self._build_profile, entities))
            self.index.build(entities, lambda entity: self.profiles[self.rows[entity.id]])
        return records

    def _restore(self, indexed: Indexed) -> Records:
        self.ids += indexed.ids
        self.rows.update(zip(self.ids, range(len(self.ids)), strict=True))
        for row in indexed.removed:
            if self.rows.get(self.ids[row]) == row:  # else its id was used again
                del self.rows[self.ids[row]]
        self._is_in_order = not indexed.removed  # an id that was used again takes its later place
        self.in_order()
        self.index.restore(indexed.tables, indexed.arrays)
        return indexed.records

    def sections(self) -> Json:
        """The sections other than the entities, as their author wrote them."""
        written = self._sections.as_written()
        if self._is_copy and self.kind_cues:  # a copy shares the base's cues, even for entities that it removed
            written["cues"] = {key: cues for key, cues in written["cues"].items() if not self._is_orphaned(key)}
        return written

    def _is_orphaned(self, cue_key: str) -> bool:
        is_gone = cue_key in self.removed and cue_key not in self.rows
        return is_gone and not self.index.postings.count(keys.KIND + cue_key)

    def in_order(self) -> Mapping[str, int]:
        """`rows`, in the world's order. Undoing a removal leaves that entity last until this is called."""
        if not self._is_in_order:
            ordered = sorted(self.rows.items(), key=lambda item: item[1])
            self.rows.clear()
            self.rows.update(ordered)
            self._is_in_order = True
        return self.rows

    @property
    def data(self) -> Json:
        """A copy of the whole world, with its author's own fields."""
        with self.lock:
            entities = {key: self.records.fields(row) for key, row in self.in_order().items()}
            return {"entities": entities, **self.sections()}

    def _read_entity(self, row: int) -> Entity:
        return self.terms.put_into(read_checked_entity(self.ids[row], self.records.fields(row)))

    def _read_profile(self, row: int) -> Profile:
        return self._profile_of(self.entities[row])

    def _profile_of(self, entity: Entity) -> Profile:
        form = self.index.form(entity)
        return self._profiles_by_form.get(form) or self._profiles_by_form.keep(form, self._build_profile(entity))

    def _build_profile(self, entity: Entity) -> Profile:
        profile = build_profile(entity, self.language)
        if entity.location is not None and entity.location not in self.rows:
            add_attribute(profile, PLACE_LABEL, entity.location, self.language)
        # An id in plain words names its entity, though the author's names lack it. A translation has other words.
        is_name = not (is_code(entity.id) or self.translation.names(entity.id))
        if is_name and not profile.name_words.issuperset(self.key_of(entity.id).split()):
            add_name(profile, entity.id, None, self.language)
        return profile

    def _count(self, row: int, change: int) -> dict[str, int]:
        """Enter a row in every index but the postings (1), or take it out of them (-1). Returns its keys."""
        entity, profile = self.entities[row], self.profiles[row]
        self.index.count(row, entity, profile, change)
        self.catalog.index(row, change)
        self.bags.count(entity, change)
        self.revision += 1
        self._forget(row)
        return self.index.keys_of(entity, profile)

    def _forget(self, row: int) -> None:
        """Drop the cached results that a change to this row may have outdated."""
        self.memo.clear()

    def _enter(self, row: int, entity: Entity, old_keys: Mapping[str, int]) -> None:
        if row == len(self.entities) and isinstance(self.entities, list) and isinstance(self.profiles, list):
            self.entities.append(entity)
            self.profiles.append(self._profile_of(entity))
        else:
            self.entities[row], self.profiles[row] = entity, self._profile_of(entity)
        self._change_keys(row, old_keys, self._count(row, 1))
        self._embed(row)

    def _change_keys(self, row: int, old: Mapping[str, int], new: Mapping[str, int]) -> set[str]:
        changed = self.index.postings.change(row, old, new)
        self.relations.note_change(changed)
        links = (keys.LOCATED, keys.PART, keys.CHILD)
        self.blocks.note_change(row, changed, self.rows_of(key[1:] for key in changed if key[0] in links))
        return changed

    @contextmanager
    def transaction(self) -> Iterator[list[Edit]]:
        """Every change is made inside one. It gathers the edits, and undoes them all if anything is raised."""
        with self.lock:
            edits = self._edits = []
            try:
                yield edits
            except BaseException:
                self.undo(edits)
                raise
            finally:
                self._edits = []
            for edit in edits:
                if isinstance(edit, Drop):
                    self.removed.update(dict.fromkeys([edit.entity.id, *(fact.id for fact in edit.facts)]))
                    if not self._is_copy and edit.entity.id in self.kind_cues and self._is_orphaned(edit.entity.id):
                        self._sections.drop_cues(edit.entity.id)

    def put(self, entity: Entity, record: bytes) -> None:
        """Add an entity, or replace the one with its id. `record` is its fields as JSON."""
        row = self.rows.get(entity.id)
        before = None if row is None else (self.entities[row], self.records[row])
        self._put(entity, record, len(self.ids) if row is None else row)
        self._edits.append(Put(entity, record, before))

    def _put(self, entity: Entity, record: bytes, row: int) -> None:
        # Entities that point to a new one were indexed with its id as a free label, so they are indexed again.
        affected = {row} if entity.id in self.rows else self.referring_to(entity.id)
        old_keys = {other: self._count(other, -1) for other in sorted(affected)}
        self.rows[entity.id] = row
        if row == len(self.ids):
            self.ids.append(entity.id)
        self.records[row] = record
        self._enter(row, entity, old_keys.pop(row, {}))
        for other, its_keys in old_keys.items():
            self._enter(other, self.entities[other], its_keys)

    def drop(self, entity_id: str) -> None:
        """Remove an entity and the facts about it. Nothing may still point to it."""
        row, facts = self.rows[entity_id], self._sections.drop_facts(entity_id)
        self._edits.append(Drop(self.entities[row], self.records[row], row, facts, copy(self.learned)))
        self._take_out(row)
        self.learned.keep(lambda alias: alias.entity != entity_id)

    def _take_out(self, row: int) -> None:
        self._change_keys(row, self._count(row, -1), {})
        del self.rows[self.ids[row]]
        if self.meanings is not None:
            self.meanings.drop(row)

    def _take_back_last(self) -> None:
        """Undo the addition of the last row. For entities that point to it, its id is a free label again."""
        row = len(self.ids) - 1
        others = sorted(self.referring_to(self.ids[row]) - {row})
        for other in others:
            self._change_keys(other, self._count(other, -1), {})
        self._take_out(row)
        del self.entities[row], self.profiles[row], self.records[row], self.ids[row]
        self.blocks.forget_row(row)
        self.freed_from = row if self.freed_from is None else min(row, self.freed_from)
        for other in others:
            self._enter(other, self.entities[other], {})

    def put_fact(self, fields: Json) -> None:
        """Add a fact, or replace the one with its id."""
        fact_id = read_checked_fact(fields).id
        before = self._sections.drop_fact(fact_id) if fact_id in self.facts else None
        self._edits.append(PutFact(self._sections.put_fact(fields), before))

    def undo(self, edits: Sequence[Edit]) -> None:
        """Undo these edits, which must be the most recent."""
        for edit in reversed(edits):
            facts = []
            if isinstance(edit, PutFact):
                self._sections.drop_fact(edit.fact.id)
                facts = [] if edit.before is None else [edit.before]
            elif isinstance(edit, Drop):
                self._put(edit.entity, edit.record, edit.row)
                self.learned.share(edit.learned)
                facts, self._is_in_order = edit.facts, False
            elif edit.before is None:
                self._take_back_last()
            else:
                self._put(*edit.before, self.rows[edit.entity.id])
            for fact in facts:
                self._sections.put_fact(fact.fields, fact.place)

    def redo(self, edits: Iterable[Edit]) -> None:
        """Repeat on a copy the edits that its original has had since."""
        with self.transaction():
            for edit in edits:
                if isinstance(edit, Put):
                    self.put(edit.entity, edit.record)
                elif isinstance(edit, Drop):
                    self.drop(edit.entity.id)
                else:
                    self.put_fact(edit.fact.fields)

    def use_meanings(self, meanings: Meanings | None) -> None:
        """Give every entity its vectors, now and whenever it changes."""
        self.meanings = meanings
        self.memo.clear()
        for row in self.rows.values() if meanings is not None else ():
            self._embed(row)

    def _embed(self, row: int) -> None:
        if self.meanings is not None:
            profile = self.profiles[row]
            self.meanings.put(row, passages_about(self.entities[row]), profile.words() | profile.flags.keys())

    def referring_to(self, entity_id: str) -> set[int]:
        indexes = (self._located, self._parts, self._children, self._associated)
        return set(self.relations.naming(entity_id)).union(*(index[entity_id] for index in indexes))

    def rows_of(self, ids: Iterable[str]) -> list[int]:
        """Ids that the world lacks are skipped."""
        return [row for row in map(self.rows.get, ids) if row is not None]

    def key_of(self, text: str) -> str:
        return name_key(split_words(text, self.language))
