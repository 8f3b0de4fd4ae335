"""Find the table, function or schema that a name in SQL means, by the database's own rules and no others.

A plural, another spelling or a name that is off the search path is only ever a suggestion.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy_disambig.linking.match import Code
from spacy_disambig.sql.calls import OTHER_ARITY, with_signature
from spacy_disambig.sql.dialects import Dialect
from spacy_disambig.sql.names import find_near, find_path, suggest_for_path
from spacy_disambig.sql.parsing.tree import Reference
from spacy_disambig.sql.qualifiers import OTHER_KIND
from spacy_disambig.sql.tokens import Part, split_quoted
from spacy_disambig.world.catalog import RELATIONS
from spacy_disambig.world.identifiers import spell
from spacy_disambig.world.world import World

_OFF_PATH = Code("off_path", "is not on the search path")


class Found(NamedTuple):
    rows: Sequence[int] = ()
    suggestions: Sequence[int] = ()
    why: Code | None = None  # the suggestions have the name, but are ruled out


class Unsure(NamedTuple):
    """The catalog can't tell, so the name stays as it was typed."""

    is_reported: bool = True


class Lookup:
    def __init__(self, world: World, dialect: Dialect) -> None:
        self.world = world
        self.catalog = world.catalog
        self.dialect = dialect

    def parts(self, reference: Reference) -> tuple[Part, ...]:
        """With no dialect, only double quotes make case count, and one pair may hold a whole path."""
        parts: list[Part] = []
        for name in reference.names:
            if self.dialect.name or name.kind != "quoted":
                parts.append(Part(name.name, name.kind == "quoted"))
            else:
                parts += (Part(part.text, name.text[0] == '"') for part in split_quoted(name.name, self.catalog))
        return tuple(parts)

    def keys_of(self, row: int) -> set[str]:
        """Where the database is not known, an author's alias may be the name that it has there."""
        if self.dialect.name:
            return {self.dialect.key(self.catalog.name(row))}
        return {self.dialect.key(name.text) for name in self.catalog.spellings[row]}

    def fits(self, part: Part, row: int) -> bool:
        if part.is_quoted and not self.dialect.name:
            return any(name.text == part.text for name in self.catalog.spellings[row])
        return self.dialect.key(*part) in self.keys_of(row)

    def ends_in(self, parts: Sequence[Part], row: int) -> bool:
        path = self.catalog.path(row)[-len(parts) :]
        return len(path) == len(parts) and all(map(self.fits, parts, path))

    def named(self, parts: Sequence[Part], *kinds: str) -> list[int]:
        rows = self.catalog.closed_up(self.dialect.key(*parts[-1]).casefold())
        return sorted(row for row in self.catalog.of_kind(rows, *kinds) if self.ends_in(parts, row))

    def alike(self, parts: Sequence[Part], *kinds: str) -> list[int]:
        """Another spelling or number of the name; or else a slip for it, or a part of it."""
        whole = self.catalog.of_kind(find_path(parts, self.catalog), *kinds)
        return whole or self.catalog.of_kind(suggest_for_path(parts, self.catalog), *kinds)

    def find(self, reference: Reference) -> Found | Unsure:
        parts = self.parts(reference)
        if reference.job == "table":
            return self.find_table(reference, parts)
        if reference.job == "function":
            return self.find_function(reference, parts)
        kinds = [reference.job] if self.dialect.name or reference.job == "database" else ["schema", "database"]
        rows = next(filter(None, (self.named(parts, kind) for kind in kinds)), [])
        if not rows and "made" in reference.changes:
            return Unsure(is_reported=False)
        return Found(rows) if rows else Found((), self.alike(parts, *kinds))

    def find_table(self, reference: Reference, parts: Sequence[Part]) -> Found | Unsure:
        changes, is_bare = reference.changes, len(parts) == 1
        rows = self.named(parts, *RELATIONS)
        is_temporary = "temporary" in changes and (is_bare or not rows)
        is_temporary |= self.dialect.is_sqlite and reference.keys[:-1] == ("temp",)
        is_system = self.dialect.is_system_table(*reference.keys) and (is_bare or not rows)
        if is_temporary or is_system or "made" in changes or (is_bare and "path" in changes):
            return Unsure()
        if not rows:
            return Found((), self.alike(parts, *RELATIONS))
        if is_bare and self.dialect.search_path is not None:
            found = self.on_path(rows)
            if found is None:
                return Unsure()
            return Found(found[:1]) if found else Found((), rows, _OFF_PATH)
        if reference.is_optional and is_bare and len(rows) == 1 and self.may_be_off_path(rows[0]):
            return Unsure()  # as typed, it may do nothing at all
        if reference.kind and not self.dialect.name:  # a known database finds the name first, and then may refuse
            fitting = self.catalog.of_kind(rows, reference.kind)
            return Found(fitting) if fitting else Found((), rows, OTHER_KIND.about(reference.kind))
        return Found(rows)

    def may_be_off_path(self, row: int) -> bool:
        """Where no search path is on record, but the catalog has the schema that PostgreSQL starts with."""
        usual = self.named([Part("public", True)], "schema")
        return bool(usual) and self.catalog.parent(row) not in usual

    def on_path(self, rows: Iterable[int]) -> list[int] | None:
        """In its order. None where a schema that was not imported comes before them."""
        found: list[int] = []
        for schema in self.dialect.search_path or ():
            if schema not in self.world.rows and not found:
                return None
            found += (row for row in rows if self.world.entities[row].part_of == schema)
        return found

    def find_function(self, reference: Reference, parts: Sequence[Part]) -> Found | Unsure:
        catalog, is_bare = self.catalog, len(parts) == 1
        rows = self.named(parts, "function")
        is_built_in = reference.keys[-1] in self.dialect.functions and reference.keys[:-1] in ((), ("pg_catalog",))
        if "made" in reference.changes or (is_bare and "path" in reference.changes and not is_built_in):
            return Unsure()
        visible = self.on_path(rows) if is_bare and self.dialect.search_path is not None else rows
        fitting = [row for row in visible or () if self.takes(reference, row)]
        # The types of its values decide between a built-in and a namesake. An author who lists one means it.
        if is_built_in and (self.dialect.name or not fitting or any(map(catalog.is_imported_function, fitting))):
            return Unsure(is_reported=bool(fitting))
        if visible is None or (visible and not fitting and reference.types is not None):
            return Unsure()
        if fitting:
            if self.dialect.search_path is not None:  # one signature hides the same further along
                fitting = sorted({catalog.signature(row): row for row in reversed(fitting)}.values())
            return Found(fitting)
        if rows:
            return Found((), (), OTHER_ARITY) if visible else Found((), rows, _OFF_PATH)
        said = spell(parts[-1].text, catalog.language)
        near = catalog.of_kind([*catalog.named(said), *find_near(said, catalog, loosely=False)], "function")
        return Found((), list(dict.fromkeys(near))) if near else Unsure()

    def takes(self, reference: Reference, row: int) -> bool:
        if reference.types is not None:
            return bool(with_signature([row], reference.types, self.catalog))
        return reference.arguments is None or self.catalog.takes(row, reference.arguments)
