"""The databases, schemas, tables, columns and functions of a world, indexed as identifiers.

A type alone makes no catalog: a world has one where a column is part of a table, or a table of a schema, which is not
so of an inn's furniture.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from spacy_disambig.caching import Memo
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.stems import stem_of_key
from spacy_disambig.lang.words import lexeme
from spacy_disambig.world.entity import Entity
from spacy_disambig.world.identifiers import Level, Spelling, closeness, spell, value_key

DEPTHS = {"database": 0, "schema": 1, "table": 2, "view": 2, "function": 2, "column": 3, "value": 4}
RELATIONS = ("table", "view")

_SIGNATURE = re.compile(r"([^(]+)\((.*)\)")
_ARGUMENT = re.compile(r"(?:[^,(]|\([^)]*\)?)+")
_CACHED_SCOPES = 256


def kind_of_word(text: str, language: Language) -> str | None:
    kinds = language.catalog_kinds
    return kinds.get(text.lower()) or kinds.get(" ".join(spell(text, language).keys))


def kind_of_type(text: str, language: Language) -> str | None:
    """A value is of the catalog too, though "value" is no word for a kind: "the value of Orders"."""
    return "value" if text == "value" else kind_of_word(text, language)


class _NameIndex:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.spellings: dict[int, tuple[Spelling, ...]] = {}
        self.by_name: dict[str, set[int]] = {}
        self.by_word: dict[str, set[int]] = {}
        self.by_opening: dict[str, set[int]] = {}
        self.by_stem: dict[str, set[str]] = {}  # words are never taken out: one that no row has finds nothing

    def add(self, row: int, texts: Iterable[str]) -> None:
        names = self.spellings[row] = tuple(spell(text, self.language) for text in texts)
        for rows in self._postings(row):
            rows.add(row)
        for key in (key for name in names for key in name.keys):
            self.by_stem.setdefault(stem_of_key(key, self.language), set()).add(key)

    def remove(self, row: int) -> None:
        for rows in self._postings(row):
            rows.discard(row)
        del self.spellings[row]

    def _postings(self, row: int) -> Iterator[set[int]]:
        for name in self.spellings[row]:
            yield from (self.by_name.setdefault(key, set()) for key in _name_keys(name))
            yield from (self.by_word.setdefault(key, set()) for key in name.keys)
            yield self.by_opening.setdefault(name.closed[:2], set())


class Catalog:
    """No row is read until a turn asks about the catalog, and no name until one is looked up."""

    def __init__(self, entities: Sequence[Entity], rows: Mapping[str, int], language: Language) -> None:
        self._entities = entities
        self._rows = rows
        self.language = language
        self._unread: set[int] = set()
        self._unspelt: set[int] = set()
        self._types: dict[int, str] = {}
        self._kinds: dict[int, str] | None = None
        self._name_index = _NameIndex(language)
        self._values: dict[str, list[int]] | None = None
        self._members: dict[str, set[int]] = {}
        self._scopes: Memo[bool] = Memo(_CACHED_SCOPES)

    def index(self, row: int, change: int) -> None:
        """Enter a row (1), or take it out (-1)."""
        if change > 0:
            self._unread.add(row)
        elif row in self._types:
            del self._types[row]
            self._members[self._entities[row].part_of or ""].remove(row)
            if row in self._unspelt:
                self._unspelt.remove(row)
            else:
                self._name_index.remove(row)
            self._forget_kinds()
        else:
            self._unread.discard(row)

    def _forget_kinds(self) -> None:
        self._kinds = self._values = None
        self._scopes.clear()

    def _catch_up(self) -> None:
        rows, self._unread = sorted(self._unread), set()
        for row in rows:
            entity = self._entities[row]
            if kind := kind_of_type(entity.type or "", self.language):
                self._types[row] = kind
                self._members.setdefault(entity.part_of or "", set()).add(row)
                self._unspelt.add(row)
                self._forget_kinds()

    @property
    def _typed(self) -> dict[int, str]:
        if self._unread:
            self._catch_up()
        return self._types

    @property
    def _names(self) -> _NameIndex:
        if self._unread:
            self._catch_up()
        while self._unspelt:
            row = self._unspelt.pop()
            self._name_index.add(row, () if self._types[row] == "value" else self._all_names(row))
        return self._name_index

    def _all_names(self, row: int) -> Iterable[str]:
        entity = self._entities[row]
        aliases = (*entity.primary_aliases, *entity.qualified_aliases, *entity.aliases, *entity.ambiguous_aliases)
        return dict.fromkeys(filter(None, (self.name(row), entity.name, *aliases)))

    @property
    def _value_index(self) -> dict[str, list[int]]:
        kinds = self.kinds
        if self._values is None:
            self._values = {}
            for row in self.of_kind(kinds, "value"):
                for key in set(map(value_key, self._all_names(row))) - {""}:
                    self._values.setdefault(key, []).append(row)
        return self._values

    @property
    def has_values(self) -> bool:
        return bool(self._value_index)

    def values(self, key: str) -> Sequence[int]:
        """The values with this `value_key`. They are not identifiers, so no other lookup finds them."""
        return self._value_index.get(key, ())

    def column_of_value(self, row: int) -> int | None:
        return self.parent(row) if self._typed[row] == "value" else None

    @property
    def spellings(self) -> Mapping[int, tuple[Spelling, ...]]:
        return self._names.spellings

    @property
    def kinds(self) -> dict[int, str]:
        """The kind of each row that is in the catalog. A row may come before its holder, so this waits to be asked."""
        if self._unread:
            self._catch_up()
        if self._kinds is None:
            nested = {end for row in self._typed if (up := self.parent(row)) is not None for end in (row, up)}
            self._kinds = {
                row: kind
                for row, kind in self._typed.items()
                if row in nested or (nested and kind != "value" and self._entities[row].location is None)
            }
        return self._kinds

    def is_within(self, scope: Set[int] | None) -> bool:
        """Whether anything in the catalog can be meant."""
        if scope is None or not self.kinds:
            return bool(self.kinds)
        key = frozenset(scope)
        if key not in self._scopes:
            self._scopes.keep(key, not self.kinds.keys().isdisjoint(key))
        return self._scopes[key]

    def has_all(self, entities: Iterable[str]) -> bool:
        if not self.kinds:
            return False
        rows = [self._rows[entity] for entity in entities if entity in self._rows]
        return bool(rows) and all(row in self.kinds for row in rows)

    def of_kind(self, rows: Iterable[int], *kinds: str) -> list[int]:
        kind_of = self.kinds
        return [row for row in rows if kind_of.get(row) in kinds]

    def parent(self, row: int) -> int | None:
        holder, typed = self._rows.get(self._entities[row].part_of or ""), self._typed
        if holder is None or holder not in typed:
            return None
        kinds = typed[holder], typed[row]
        if kinds[1] == "value":
            return holder if kinds[0] == "column" else None
        # Namespaces may nest, and so may the fields of a record.
        is_nested = kinds[0] == kinds[1] and kinds[0] in ("schema", "column")
        return holder if is_nested or DEPTHS[kinds[0]] < DEPTHS[kinds[1]] else None

    def path(self, row: int) -> list[int]:
        """The row and all that holds it, outermost first."""
        rows = [row]
        while (holder := self.parent(rows[0])) is not None:
            rows.insert(0, holder)
        return rows

    def members(self, row: int) -> Set[int]:
        return self._members.get(self._entities[row].id, frozenset()) if row in self._typed else frozenset()

    def name(self, row: int) -> str:
        """The row's name as the database spells it."""
        entity = self._entities[row]
        is_unnamed = entity.label == entity.id.replace("_", " ") and not (entity.display or entity.name)
        label = entity.id.removeprefix(f"{entity.part_of}.") if is_unnamed else entity.label
        called = _SIGNATURE.fullmatch(label) if self._typed[row] == "function" else None
        return called[1] if called else label

    def signature(self, row: int) -> tuple[str, ...] | None:
        """The types of a function's arguments, if they are on record."""
        entity = self._entities[row]
        written = (found[2] for text in (entity.label, entity.id) if (found := _SIGNATURE.fullmatch(text)))
        given = entity.attributes.get("signature")
        text = next(written, None) if given is None else ",".join(map(str, given))
        if text is None or self._typed[row] != "function":
            return None
        return tuple(filter(None, map(str.strip, _ARGUMENT.findall(text))))

    def is_imported_function(self, row: int) -> bool:
        return {"optional_arguments", "variadic"} <= self._entities[row].attributes.keys()

    def takes(self, row: int, count: int) -> bool:
        """Whether a function can be called with so many arguments."""
        signature, attributes = self.signature(row), self._entities[row].attributes
        if signature is None:
            return True
        optional = sum(value for value in attributes.get("optional_arguments", ()) if not isinstance(value, str))
        return len(signature) - optional <= count and (count <= len(signature) or any(attributes.get("variadic", ())))

    def named(self, said: Spelling, is_quoted: bool = False) -> dict[int, Level]:
        """The rows of which this is a whole name."""
        by_name, kinds = self._names.by_name, self.kinds
        rows = {row for key in _name_keys(said) for row in by_name.get(key, ()) if row in kinds}
        if not rows:
            return {}
        levels = ((row, self.level(row, said, is_quoted)) for row in sorted(rows))
        return {row: level for row, level in levels if level is not None}

    def level(self, row: int, said: Spelling, is_quoted: bool = False) -> Level | None:
        levels = (closeness(said, is_quoted, name) for name in self.spellings[row])
        return min((level for level in levels if level is not None), default=None)

    def having(self, key: str) -> set[int]:
        """The rows that have this word in a name."""
        kinds = self.kinds
        return {row for row in self._names.by_word.get(key, ()) if row in kinds}

    def words_like(self, stem: str) -> Set[str]:
        return self._names.by_stem.get(stem, frozenset())

    def is_clipped(self, key: str) -> bool:
        """A word of some name that is no ordinary word, and so may be short for one: "num", "dest"."""
        return key in self._names.by_word and lexeme(key, self.language).tags in ("", Pos.UNKNOWN)

    def content_of(self, name: Spelling) -> tuple[list[str], str]:
        """Its words but for "of" and the like, and the main one: "date", in both `birth_date` and `date_of_birth`."""
        lexemes = [lexeme(key, self.language) for key in name.keys]
        content = [key for key, lex in zip(name.keys, lexemes, strict=True) if lex.role in ("", Role.MODAL)]
        link = next((i for i, lex in enumerate(lexemes) if i and lex.role == Role.LINK), len(lexemes))
        nouns = [i for i in range(link) if Pos.PAST not in lexemes[i].tags and lexemes[i].number is None]
        return content, name.keys[nouns[-1] if nouns else 0] if name.keys else ""

    def opening_like(self, said: Spelling) -> Iterator[int]:
        return (row for row in self._names.by_opening.get(said.closed[:2], ()) if row in self.kinds)

    def closed_up(self, letters: str) -> list[int]:
        """The rows with a name that is these letters, in lower case or with its words run together."""
        rows = self._names.by_name.get(letters)
        return [row for row in rows if row in self.kinds] if rows else []


def _name_keys(name: Spelling) -> set[str]:
    return {name.text.casefold(), name.closed, name.singular} - {""}
