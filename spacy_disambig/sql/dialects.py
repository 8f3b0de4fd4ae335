"""A database's own rules for identifiers. `import` records which database it was, in the world's section `sql`."""

import string
from dataclasses import dataclass, replace
from typing import Any

from spacy_disambig.sql import keywords
from spacy_disambig.world.world import World

_ASCII_LOWER_CASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_LONGEST_IN_POSTGRESQL = 63  # bytes; it ignores the rest of a name
_SQLITE_SCHEMA = "main"


@dataclass(frozen=True, slots=True)
class Dialect:
    name: str  # postgresql or sqlite; nothing where it is not known
    reserved: frozenset[str]  # never a name without quotes
    constants: frozenset[str]  # keywords that stand in a column's place
    system_columns: frozenset[str]  # what a name means where no column has it
    functions: frozenset[str]  # those that are built in
    search_path: tuple[str, ...] | None = None  # the ids of schemas

    @property
    def is_postgresql(self) -> bool:
        return self.name == "postgresql"

    @property
    def is_sqlite(self) -> bool:
        return self.name == "sqlite"

    def key(self, name: str, is_quoted: bool = True) -> str:
        """Equal for names that the database takes for the same. A catalog's own names count as quoted."""
        if self.is_postgresql:
            folded = name if is_quoted else name.translate(_ASCII_LOWER_CASE)
            return folded.encode(errors="replace")[:_LONGEST_IN_POSTGRESQL].decode(errors="ignore")
        return name.translate(_ASCII_LOWER_CASE) if self.is_sqlite else name.casefold()

    def is_system_table(self, *keys: str) -> bool:
        prefixes = ("sqlite_", "pragma_") if self.is_sqlite else ("pg_",) if self.is_postgresql else ()
        holder = keys[-2] if len(keys) > 1 else None
        return holder in keywords.SYSTEM_SCHEMAS or (keys[-1].startswith(prefixes) and (not holder or self.is_sqlite))


_POSTGRESQL = Dialect(
    "postgresql",
    keywords.RESERVED_IN_POSTGRESQL,
    keywords.CONSTANTS_IN_POSTGRESQL,
    keywords.COLUMNS_IN_POSTGRESQL,
    keywords.FUNCTIONS,
)
_SQLITE = Dialect(
    "sqlite", keywords.RESERVED_IN_SQLITE, keywords.CONSTANTS_IN_SQLITE, keywords.COLUMNS_IN_SQLITE, keywords.FUNCTIONS
)
_UNKNOWN = Dialect(
    "",
    (_POSTGRESQL.reserved & _SQLITE.reserved) | keywords.JOIN_MANNERS,
    _POSTGRESQL.constants,
    keywords.BUILT_IN,
    keywords.FUNCTIONS,
)


def dialect_of(world: World) -> Dialect:
    dialect: Dialect | None = world.memo.get("dialect")
    return dialect or world.memo.keep("dialect", _read_dialect(world))


def _read_dialect(world: World) -> Dialect:
    """A section of another shape is the author's own."""
    section = world.sections().get("sql")
    section = section if isinstance(section, dict) else {}
    dialect = next((known for known in (_POSTGRESQL, _SQLITE) if known.name == section.get("dialect")), None)
    if dialect is None:
        return replace(_SQLITE, search_path=(_SQLITE_SCHEMA,)) if _is_sqlite_import(world) else _UNKNOWN
    functions = dialect.functions.union(_texts(section.get("built_in")) or ())
    return replace(dialect, functions=functions, search_path=_texts(section.get("search_path")))


def _texts(value: Any) -> tuple[str, ...] | None:
    return tuple(value) if isinstance(value, list) and all(isinstance(item, str) for item in value) else None


def _is_sqlite_import(world: World) -> bool:
    """An import from before dialects were recorded has the one schema `main`, and nothing above it."""
    catalog = world.catalog
    holders = catalog.of_kind(catalog.kinds, "database", "schema")
    return [(world.ids[row], world.entities[row].display) for row in holders] == [(_SQLITE_SCHEMA, _SQLITE_SCHEMA)]
