"""Queries on a world. An entity is a row number here; ids appear only at the edges."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain, islice

from spacy_disambig.caching import Memo
from spacy_disambig.lang.words import content_words, is_mark, split_words
from spacy_disambig.types import Tier
from spacy_disambig.world import keys
from spacy_disambig.world.block import as_array
from spacy_disambig.world.profile import Name
from spacy_disambig.world.reach import Link, contents
from spacy_disambig.world.spellings import Spelt
from spacy_disambig.world.store import LARGE as LARGE
from spacy_disambig.world.store import EntityStore

Cue = tuple[str, ...]  # the roots of a cue's words

_CACHED_LARGE = 5000  # objects of a few kilobytes
_CACHED_WORDS = 30_000
_CACHED_SCOPES = 256
_CACHED_ROWS = 20_000


class World(EntityStore):
    def _connect(self) -> None:
        super()._connect()
        self._by_name, self._by_word = map(self.index.postings.table, (keys.NAME, keys.WORD))
        self.promises: Memo[int] = Memo(_CACHED_WORDS)  # see linking/scan/starts.py
        self._holders: Memo[tuple[str, ...]] = Memo(_CACHED_ROWS)
        self._scopes: Memo[frozenset[int]] = Memo(_CACHED_SCOPES)
        self._cues: Memo[dict[Cue, str]] = Memo(_CACHED_ROWS)
        self._appearances: Memo[Hashable] = Memo(_CACHED_LARGE)
        self._spelt: Memo[Spelt] = Memo(_CACHED_LARGE)
        self._descriptions: Memo[frozenset[str]] = Memo(_CACHED_ROWS)

    def _forget(self, row: int) -> None:
        super()._forget(row)
        self.promises.clear()
        self._holders.clear()
        self._appearances.clear()
        self._cues.pop(row, None)
        self._spelt.pop(row, None)
        self._descriptions.pop(row, None)

    def _change_keys(self, row: int, old: Mapping[str, int], new: Mapping[str, int]) -> set[str]:
        changed = super()._change_keys(row, old, new)
        if not old or not new or any(key[0] in (keys.LOCATED, keys.PART) for key in changed):
            self._scopes.clear()
        return changed

    def joined_to(self, table: int) -> set[int | None]:
        """The tables that a foreign key leads to from this one, or from which one leads here."""
        columns = [self.entities[row] for row in self.catalog.members(table)]
        ends = {self.rows[other] for column in columns for other in column.related if other in self.rows}
        ends.update(*(self._associated[column.id] for column in columns))
        return {self.catalog.parent(row) for row in self.catalog.of_kind(ends, "column")}

    @property
    def has_links(self) -> bool:
        """Whether any entity has a place, an owner or an association."""
        fields = self.vocabulary.fields
        return "location" in fields or "part_of" in fields or "associations" in fields

    def is_pointed_to(self, entity_id: str) -> bool:
        """Whether another entity has it as a place, an owner or an association."""
        return bool(self._located[entity_id] or self._parts[entity_id] or self._associated[entity_id])

    def label_of(self, id_or_label: str) -> str:
        return self.entities[self.rows[id_or_label]].label if id_or_label in self.rows else id_or_label

    def named(self, key: str) -> Set[int]:
        """The entities that have this whole name."""
        return self._by_name[key]

    def having(self, word: str) -> Set[int]:
        """The entities that have this word in a name, kind or trait."""
        return self._by_word[word]

    def words_for(self, id_or_label: str) -> Set[str]:
        """The words in an entity's names, or in a free label."""
        if id_or_label in self.rows:
            return self.profiles[self.rows[id_or_label]].name_words
        return {word.key for word in content_words(id_or_label, self.language)}

    def attributes_with(self, value: str) -> Set[str]:
        return self.index.attributes_by_value.get(value, {}).keys()

    def tier(self, row: int, key: str, name: Name) -> Tier:
        """A plain alias is ambiguous if it is shared, qualified if it narrows a shared noun, and else primary."""
        if name.tier is not None:
            return name.tier
        if len(self.named(key)) > 1 or (key == name.head and self.is_shared_word(row, key)):
            return "ambiguous_alias"
        return "qualified_alias" if key != name.head and self.is_shared_word(row, name.head) else "primary_alias"

    def is_shared_word(self, row: int, word: str) -> bool:
        return self.vocabulary.heads.get(word, 0) > (word in self.profiles[row].heads)

    def holders(self, row: int) -> tuple[str, ...]:
        """The places and owners around an entity, nearest first: ids, or free labels."""
        if (known := self._holders.get(row)) is not None:
            return known
        found: dict[str, None] = {}
        waiting = [row]
        for current in waiting:
            entity = self.entities[current]
            for holder in (entity.location, entity.part_of):
                if holder is not None and holder not in found:
                    found[holder] = None
                    if holder in self.rows:
                        waiting.append(self.rows[holder])
        return self._holders.keep(row, tuple(found))

    def follow(self, row: int, link: str) -> Sequence[str]:
        """The ids and free labels that a `Link` leads to from an entity."""
        if link == Link.HOLDERS:
            return self.holders(row)
        entity = self.entities[row]
        match link:
            case Link.ASSOCIATES:
                return entity.associations
            case Link.PLACE:
                return () if (place := self.place_of(row)) is None else (place,)
            case Link.ITSELF:
                return (entity.id,)
            case Link.EVENTS:
                return entity.event
            case Link.HOLDERS_OF_PARTS:
                return () if entity.part_of is None else self.holders(row)
            case Link.NEAREST_HOLDERS:
                ends = [entity.location, entity.part_of]
            case Link.AROUND:
                nearest = entity.location or entity.part_of
                ends = [nearest]
                while nearest in self.rows:
                    entity = self.entities[self.rows[nearest]]
                    ends.append(nearest := entity.location or entity.part_of)
            case _:
                ends = [{Link.LOCATION: entity.location, Link.OWNER: entity.part_of}[link]]
        return [end for end in ends if end is not None]

    def place_of(self, row: int) -> str | None:
        """Where it is. A part with no place of its own is wherever its owner is."""
        entity = self.entities[row]
        while entity.location is None and entity.part_of is not None:
            entity = self.entities[self.rows[entity.part_of]]
        return entity.location

    def inside(self, holders: Iterable[str]) -> set[int]:
        """Everything that is located in, or part of, any of these, however deep."""
        holders = list(holders)
        rows = set(islice(self.walk_inside(holders), LARGE + 1))
        if len(rows) > LARGE:
            nodes = as_array(list(map(self.index.node, holders)))
            rows = set(contents(nodes, self.index, len(self.ids)).tolist())
        return rows

    def walk_inside(self, holders: Iterable[str]) -> Iterator[int]:
        """Like `inside`, one row at a time, for a caller that may stop early."""
        found: set[int] = set()
        waiting = list(holders)
        for holder in waiting:
            for row in chain(self._located[holder], self._parts[holder]):
                if row not in found:
                    found.add(row)
                    waiting.append(self.ids[row])
                    yield row

    def right_inside(self, holder: str) -> set[int]:
        """What is located in it, and its parts that have no location of their own."""
        return {row for row in self._parts[holder] if self.entities[row].location is None}.union(self._located[holder])

    def scope(self, ids: tuple[str, ...], in_view: tuple[str, ...] = ()) -> frozenset[int]:
        """The rows of `ids` with their contents, and of `in_view` without theirs."""
        rows = self._scopes.get((ids, in_view))
        if rows is None:
            rows = self._scopes.keep((ids, in_view), frozenset(self.inside(ids).union(self.rows_of(ids + in_view))))
        return rows

    def appearance(self, row: int) -> Hashable:
        """Equal for things that no words tell apart."""
        if row not in self._appearances:
            looks = keys.appearance_of(self.entities[row], self.profiles[row], row in self.catalog.kinds)
            self._appearances.keep(row, (looks, self.description(row)))
        return self._appearances[row]

    def children(self, row: int) -> Set[int]:
        return self._children[self.ids[row]]

    def holds_things(self, id_or_label: str) -> bool:
        return bool(self._located[id_or_label])

    def is_place(self, row: int) -> bool:
        entity = self.entities[row]
        return self.language.is_place_type(entity.type) or self.holds_things(entity.id)

    def is_of_sort(self, row: int, sort: str) -> bool:
        """Whether its type or the noun of its label is of one of the language's sorts, such as "door"."""
        (types, nouns), entity, profile = self.language.actions.sorts[sort], self.entities[row], self.profiles[row]
        if entity.type in types or entity.subtype in types or not nouns.isdisjoint(profile.kinds):
            return True
        return not (profile.person or nouns.isdisjoint(profile.heads & profile.label_words))

    def is_owner(self, row: int) -> bool:
        return self.profiles[row].person or bool(self._parts[self.ids[row]])

    def cues(self, row: int) -> dict[Cue, str]:
        """The words that favour an entity, each with the form in which its author wrote it."""
        if row not in self._cues:
            entity = self.entities[row]
            shared = (
                text for key in (entity.id, entity.type, entity.subtype) for text in self.kind_cues.get(key or "", ())
            )
            cues = {
                tuple(word.lex.root for word in split_words(text, self.language) if not is_mark(word)): text
                for text in (*entity.cues, *shared)
            }
            self._cues.keep(row, cues)
        return self._cues[row]

    def spelt(self, row: int) -> Spelt:
        return self._spelt.get(row) or self._spelt.keep(
            row, Spelt(self.entities[row], self.profiles[row], self.language)
        )

    def description(self, row: int) -> frozenset[str]:
        """The roots of the content words in an entity's description."""
        if row not in self._descriptions:
            self._descriptions.keep(row, frozenset(keys.roots_of(self.entities[row].description or "", self.language)))
        return self._descriptions[row]
