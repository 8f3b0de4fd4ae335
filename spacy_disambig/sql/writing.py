"""Write an entity's name: in full and quoted for a database, or as briefly as is clear for a person."""

import re
from collections.abc import Sequence

from spacy_disambig.sql.binding import Target
from spacy_disambig.sql.names import closest, find_path
from spacy_disambig.sql.tokens import Part
from spacy_disambig.types import QUOTE_STYLES
from spacy_disambig.world.catalog import Catalog
from spacy_disambig.world.world import World

_QUOTES = dict(zip(QUOTE_STYLES, [('"', '"'), ("`", "`"), ("[", "]")], strict=True))
_PLAIN = re.compile(r"[^\W\d]\w*")


def quote(name: str, style: str = "double") -> str:
    opening, closing = _QUOTES[style]
    return opening + name.replace(closing, closing * 2) + closing


def qualified_name(target: Target, catalog: Catalog, style: str, is_called: bool = False) -> str:
    """A table that has an alias can be reached only through it."""
    if target.is_alias:
        return target.alias
    if (column := catalog.column_of_value(target.row)) is not None:
        value = _literal(catalog.name(target.row))
        return value if target.is_bare else f"{qualified_name(Target(column), catalog, style)} = {value}"
    names = [quote(catalog.name(row), style) for row in catalog.path(target.row)]
    if target.is_bare or target.alias:
        names = [names[-1]] if target.is_bare else [target.alias, names[-1]]
    return ".".join(names) + ("" if is_called else _arguments(target.row, catalog))


def _literal(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def _arguments(row: int, catalog: Catalog) -> str:
    signature = catalog.signature(row)
    return "" if signature is None else f"({', '.join(signature)})"


def shortest_name(row: int, catalog: Catalog, least: int = 1) -> str:
    """The shortest end of its path that nothing else has. A database may share all of its path with a table."""
    if (column := catalog.column_of_value(row)) is not None:
        return f"{shortest_name(column, catalog)} = {_literal(catalog.name(row))}"
    names = [catalog.name(holder) for holder in catalog.path(row)]
    plain = [Part(name, not _PLAIN.fullmatch(name)) for name in names]
    # Quotes tell `Orders` from `orders`.
    endings = [
        parts[-length:]
        for parts in (plain, [Part(name, True) for name in names])
        for length in range(least, len(names) + 1)
    ]
    parts = next((parts for parts in endings if _is_unique(parts, row, catalog)), plain)
    return ".".join(quote(part.text) if part.is_quoted else part.text for part in parts) + _arguments(row, catalog)


def _is_unique(parts: Sequence[Part], row: int, catalog: Catalog) -> bool:
    signature = catalog.signature(row)
    rivals = (other for other in closest(find_path(parts, catalog)) if other != row)
    return all(signature is not None and catalog.signature(other) != signature for other in rivals)


def name_target(target: Target, catalog: Catalog, lost: str = "") -> str:
    if target.alias and not target.is_alias:
        name = catalog.name(target.row)
        return f"{target.alias}.{name if _PLAIN.fullmatch(name) else quote(name)}"
    # "Nothing fits leads. Did you mean leads?" would tell nobody that it is off the search path.
    name = shortest_name(target.row, catalog)
    return shortest_name(target.row, catalog, 2) if name.partition("(")[0] == lost else name


def label_targets(targets: Sequence[Target], world: World, lost: str = "") -> list[str]:
    """An alias is shown only where the entity alone would not tell two options apart. `lost` fitted nothing."""
    rows = [target.row for target in targets]
    is_repeated = len(set(rows)) < len(rows)
    return [_label(target if is_repeated else Target(target.row), world, lost) for target in targets]


def _label(target: Target, world: World, lost: str) -> str:
    label: str | None = world.memo.get(key := (_label, target, lost))
    if label is None:
        name = " ".join(name_target(target, world.catalog, lost).splitlines())
        kind = (world.entities[target.row].kinds[0] or "").replace("_", " ").lower()
        label = world.memo.keep(key, world.language.catalog_questions["label"].format(name=name, kind=kind))
    return label
