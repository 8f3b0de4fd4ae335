"""Bind the columns of a parsed statement as its database would, and write each name so that it means the same.

A name gets a qualifier only where that is sure to lead to the same column.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from spacy_disambig.linking.setting import Scope as Reach
from spacy_disambig.sql.binding import NOT_NAMED, Binder, Binding, Target
from spacy_disambig.sql.lookup import Lookup
from spacy_disambig.sql.names import find_path, suggest_for_path
from spacy_disambig.sql.parsing.queries import sources_in
from spacy_disambig.sql.parsing.tree import Item, Join, Node, Query, Reference, Scope, Source
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.sql.tokens import Part
from spacy_disambig.sql.writing import qualified_name, quote
from spacy_disambig.world.catalog import RELATIONS
from spacy_disambig.world.identifiers import Level

_MOST_COLUMNS = 5000  # `select * from a, a` doubles them at each level
_DEEPEST = 100  # sources that are made of one another


class _Column(NamedTuple):
    keys: frozenset[str]  # its name; or, where that is unsure, all that it may be
    source: Source | None = None
    row: int | None = None  # None for one that the statement makes
    is_bare: bool = False  # no qualifier may be added: it is two that USING has made one, or its table is out of sight
    is_unsure: bool = False


class _Columns(NamedTuple):
    listed: Sequence[_Column] = ()
    is_open: bool = False  # there may be any others


_OPEN = _Columns(is_open=True)


class ExactBinder(Binder):
    def __init__(self, statement: Statement, lookup: Lookup, reach: Reach) -> None:
        super().__init__(statement, lookup.catalog)
        self.lookup = lookup
        self.dialect = lookup.dialect
        self.reach = reach
        self.namings = {naming.reference: naming for naming in statement.namings}
        self.chosen: dict[Naming, dict[Target, _Column]] = {}
        self._columns: dict[Node | Query, _Columns] = {}
        self._depth = 0

    def is_dependent(self, naming: Naming) -> bool:
        return _reference(naming).job in ("column", "star")

    def take_answer(self, naming: Naming, rows: list[int], is_offered: bool, ambiguity: str | None) -> None:
        naming.matches = dict.fromkeys(rows, Level.SPELLING)
        self.answered.add(naming)

    def settle(self, naming: Naming, targets: list[Target]) -> None:
        if targets and not self.is_dependent(naming):
            naming.matches = {target.row: Level.SPELLING for target in targets}

    # What each source has.

    def tables_of(self, source: Source) -> list[int]:
        naming = self.namings.get(source.table) if source.table else None
        return self.catalog.of_kind(naming.matches, *RELATIONS) if naming else []

    def columns(self, node: Node | Query) -> _Columns:
        if node not in self._columns:
            self._columns[node] = _OPEN  # for a query that reads itself
            if self._depth < _DEEPEST:
                self._depth += 1
                if isinstance(node, Query):
                    found = self.outputs(node)
                else:
                    found = self.joined(node) if isinstance(node, Join) else self.own_columns(node)
                self._depth -= 1
                self._columns[node] = found if len(found.listed) <= _MOST_COLUMNS else _OPEN
        return self._columns[node]

    def own_columns(self, source: Source) -> _Columns:
        table, inner = source.table, source.query or source.join
        if table and table.queries and len(table.names) == 1:
            inner = table.queries.find(table.keys[0])
        if inner:
            listed, is_open = self.columns(inner)
            is_linked = source.join is not None
            listed = [one._replace(source=source, row=one.row if is_linked else None, is_bare=True) for one in listed]
        else:
            tables = self.tables_of(source)
            rows = (row for table in tables for row in sorted(self.catalog.members(table)))
            listed = [_Column(frozenset(self.lookup.keys_of(row)), source, row, source.is_bare) for row in rows]
            is_open = not listed or table is None or not table.changes.isdisjoint(("altered", "temporary"))
            if is_open:
                listed = []
        if source.renamed:
            renamed = [_Column(frozenset([name.key]), source) for name in source.renamed]
            listed = renamed if is_open else [*renamed, *listed[len(renamed) :]]
        return _Columns(listed, is_open)

    def joined(self, join: Join) -> _Columns:
        """USING and NATURAL make one column of two, and put it first."""
        left, right = self.columns(join.left), self.columns(join.right)
        shared, is_open = join.shared, left.is_open or right.is_open
        if "natural" in join.manner:
            shared = _keys(left.listed) & _keys(right.listed)
        if not shared:
            return _Columns([*left.listed, *right.listed], is_open)
        side = right if "right" in join.manner else left
        merged = [one._replace(is_bare=True) for one in side.listed if one.keys & shared]
        rest = [one for one in chain(left.listed, right.listed) if not one.keys & shared]
        return _Columns(merged + rest, is_open)

    def outputs(self, query: Query) -> _Columns:
        parts = [self.item_columns(item, query.scope) for item in query.items]
        return _Columns([one for part in parts for one in part.listed], query.is_open or _is_open(parts))

    def item_columns(self, item: Item, scope: Scope) -> _Columns:
        if item.is_star:
            if item.words:  # (o).*
                return _OPEN
            naming = self.namings[item.column] if item.column else None
            nodes: Sequence[Node] = self.qualified(naming.parts, scope) if naming else scope.nodes
            parts = list(map(self.columns, nodes))
            return _Columns([one for part in parts for one in part.listed], not parts or _is_open(parts))
        if item.alias:
            return _Columns([_Column(frozenset([item.alias.key]))])
        if item.column is None:
            return _Columns([_Column(item.words, is_unsure=True)])
        keys, found = frozenset(item.column.keys[-1:]), self.find(self.namings[item.column])
        return _Columns([found.listed[0]._replace(keys=keys) if found and len(found.listed) == 1 else _Column(keys)])

    # What a name can see.

    def is_named(self, source: Source, parts: Sequence[Part]) -> bool:
        keys = tuple(self.dialect.key(*part) for part in parts)
        if source.alias:
            return keys == (source.alias.key,) or (self.dialect.is_sqlite and keys == ("main", source.alias.key))
        if source.table is None:
            return False
        tables = self.tables_of(source)
        is_as_typed = source.table.keys[-len(keys) :] == keys if tables else source.table.keys[-1] == keys[-1]
        return is_as_typed or any(self.lookup.ends_in(parts, table) for table in tables)

    def qualified(self, parts: Sequence[Part], scope: Scope) -> list[Source]:
        """The nearest sources that go by this name."""
        levels = ([s for s in sources_in(level.nodes) if self.is_named(s, parts)] for level in _outwards(scope))
        return next(filter(None, levels), [])

    def having(self, naming: Naming, nodes: Sequence[Node | Query]) -> _Columns:
        """The columns of these that the name fits, or that an answer about it has picked."""
        parts = list(map(self.columns, nodes))
        listed = (one for part in parts for one in part.listed)
        if naming in self.answered:
            return _Columns([one for one in listed if one.row in naming.matches])
        name, key = naming.parts[-1], self.dialect.key(*naming.parts[-1])
        found = [one for one in listed if key in one.keys and (one.row is None or self.lookup.fits(name, one.row))]
        is_open = _is_open(parts) or any(one.is_unsure for one in found)
        return _Columns([one for one in found if not one.is_unsure], is_open)

    def find(self, naming: Naming) -> _Columns | None:
        """None where the statement or the database supplies the name, and no table."""
        reference = _reference(naming)
        key, is_bare = reference.keys[-1], len(naming.parts) == 1
        if naming in self.answered and not is_bare:  # its qualifier may have been the slip
            is_bare = not self.qualified(naming.parts[:-1], reference.scope)
        for level in _outwards(reference.scope):
            if is_bare:
                nodes = [node for node in level.nodes if not (isinstance(node, Source) and node.is_hidden)]
            else:
                nodes = [source for source in sources_in(level.nodes) if self.is_named(source, naming.parts[:-1])]
            found = self.having(naming, nodes)
            if found.listed:
                return found
            if is_bare and level.query and self.is_output(key, level.query):
                return None
            if found.is_open or (is_bare and level.query and level.query.is_combined):
                return _OPEN
            if key in self.dialect.system_columns and (nodes or level.parent is None):
                return None
            if nodes and not is_bare and not self.dialect.is_sqlite:
                break
        return _Columns()

    def is_output(self, key: str, query: Query) -> bool:
        if key in query.aliases or query.is_combined:
            return key in query.aliases or key in _keys(self.columns(query).listed)
        return self.dialect.is_postgresql and any(key in item.words for item in query.items)

    def find_sorted(self, naming: Naming, query: Query) -> _Columns | None:
        """ORDER BY looks among the result's columns first."""
        if _reference(naming).keys[-1] in query.aliases:
            return None
        found = self.having(naming, [query])
        distinct = list({(one.source, one.row): one for one in found.listed}.values())
        if distinct and query.is_combined:
            return None
        if len(distinct) == 1 and distinct[0].row is not None:
            return _Columns(distinct, found.is_open or self.dialect.is_sqlite)
        inputs = self.find(naming)
        if distinct and inputs and len(inputs.listed) == 1 and len(distinct) > 1:
            return _OPEN
        if inputs and found.is_open:
            return _OPEN if len(inputs.listed) > 1 else inputs._replace(is_open=True)
        return inputs

    def bind(self, naming: Naming) -> Binding | None:
        reference = _reference(naming)
        if reference.job == "star":
            return self.bind_source(naming)
        is_sorted = reference.sorts and len(naming.parts) == 1
        found = self.find_sorted(naming, reference.sorts) if is_sorted and reference.sorts else self.find(naming)
        if found is None or (found.listed and any(one.row is None for one in found.listed)):
            return None
        if not found.listed:
            is_row = len(naming.parts) == 1 and naming not in self.answered and not self.dialect.is_sqlite
            if is_row and self.qualified(naming.parts, reference.scope):
                return None if found.is_open else self.bind_source(naming)
            if not found.is_open and (binding := self.bind_nothing(naming)):
                return binding
            self.statement.left.append((naming.start, naming.end))
            return None
        is_bare = found.is_open or self.may_be_output(naming)
        columns = [one._replace(is_bare=True) if is_bare else one for one in found.listed]
        aliases = [_alias(one.source) for one in columns if one.source and one.source.alias]
        collides = len(naming.parts) > 1 and len(aliases) > len(set(aliases))
        targets = {Target(one.row or 0, "" if collides else _alias(one.source)): one for one in columns}
        return self.choose(naming, targets, collides)

    def choose(self, naming: Naming, targets: dict[Target, _Column], collides: bool = False) -> Binding:
        self.chosen[naming] = targets
        kept = [target for target in targets if self.reach is None or target.row in self.reach]
        return Binding(kept, collides)

    def may_be_output(self, naming: Naming) -> bool:
        """Whether a query has an alias of this name. If so, only the bare name is sure to mean the same."""
        reference = _reference(naming)
        return any(level.query and reference.keys[-1] in level.query.aliases for level in _outwards(reference.scope))

    def bind_source(self, naming: Naming) -> Binding | None:
        """The `o` of `o.*`, or a whole row."""
        scope = _reference(naming).scope
        sources = self.qualified(naming.parts, scope)
        if naming in self.answered:
            sources = [s for s in _all_sources(scope) if not naming.matches.keys().isdisjoint(self.tables_of(s))]
        elif not sources:
            alike = self.lookup.alike(naming.parts, *RELATIONS)
            visible = {table for source in _all_sources(scope) for table in self.tables_of(source)}
            return Binding([], suggestions=[table for table in alike if table in visible])
        targets = {
            Target(table, _alias(source), bool(source.alias)): _Column(frozenset(), source, table)
            for source in sources
            for table in self.tables_of(source)
        }
        return self.choose(naming, targets, len(sources) > 1) if targets or not sources else None

    def bind_nothing(self, naming: Naming) -> Binding | None:
        reference, catalog = _reference(naming), self.catalog
        named = self.qualified(naming.parts[:-1], reference.scope) if len(naming.parts) > 1 else []
        visible = {one.row for source in named or _all_sources(reference.scope) for one in self.columns(source).listed}
        namesakes = catalog.of_kind(find_path(naming.parts[-1:], catalog), "column")
        alike = [row for row in namesakes if row in visible] or suggest_for_path(naming.parts[-1:], catalog)
        suggestions = [row for row in alike if row in visible and (self.reach is None or row in self.reach)]
        is_string = self.dialect.is_sqlite and reference.names[0].text[0] == '"' and len(naming.parts) == 1
        if is_string and not (suggestions or reference.is_item or reference.is_bare or naming in self.answered):
            return None  # SQLite takes it for a string
        return Binding([], False, [row for row in namesakes if row not in visible], NOT_NAMED, suggestions)

    # How it is written.

    def written(self, naming: Naming, targets: list[Target], quotes: str) -> str:
        reference, catalog, target = _reference(naming), self.catalog, targets[0]
        text, is_answered = self.statement.text, naming in self.answered
        name = quote(catalog.name(target.row), quotes)
        if not self.is_dependent(naming):
            if reference.is_frozen and not is_answered:
                return text[naming.start : naming.end]
            is_bare = (reference.is_bare and len(naming.parts) == 1) or (
                self.dialect.name and reference.job == "schema"
            )
            return name if is_bare else qualified_name(Target(target.row), catalog, quotes, naming.is_called)
        column, is_chosen = self.chosen[naming][target], is_answered or len(self.chosen[naming]) > 1
        source = column.source or Source()
        is_corrected = bool(source.table) and self.namings.get(source.table) in self.answered
        # SQLite names a subquery's column as it was typed.
        is_respelt = (
            self.dialect.is_sqlite and reference.is_exported and naming.parts[-1].text != catalog.name(target.row)
        )
        if (reference.is_frozen or is_respelt) and not (is_chosen or is_corrected):
            return text[naming.start : naming.end]
        qualifier = self.qualifier(source, quotes)
        if catalog.kinds[target.row] in RELATIONS:
            whole = qualifier if reference.job == "star" or source.alias else name
            return whole + (".*" if reference.job == "star" else "")
        is_plain = column.is_bare or reference.is_bare or self.is_shadowed(source, reference.scope)
        if len(naming.parts) > 1:
            typed = text[naming.start : reference.names[-2].end] if len(reference.names) > 1 else qualifier
            is_kept = is_plain and not is_corrected and bool(self.qualified(naming.parts[:-1], reference.scope))
            written = f"{typed if is_kept else qualifier}.{name}"
        elif is_plain and self.dialect.is_sqlite and not is_chosen:
            return text[naming.start : naming.end]  # in double quotes, a name that is out of reach would be a string
        else:
            is_needed = is_chosen and self.is_in_doubt(naming, target.row)
            written = name if is_plain and not is_needed else f"{qualifier}.{name}"
        is_renamed = reference.is_exported and not self.lookup.fits(naming.parts[-1], target.row)
        return f"{written} AS {reference.names[-1].text}" if is_renamed else written

    def is_in_doubt(self, naming: Naming, row: int) -> bool:
        """Whether the column's bare name would fit several."""
        keys, nodes = self.lookup.keys_of(row), _reference(naming).scope.nodes
        shown = (node for node in nodes if not (isinstance(node, Source) and node.is_hidden))
        return sum(not keys.isdisjoint(one.keys) for node in shown for one in self.columns(node).listed) > 1

    def qualifier(self, source: Source, quotes: str) -> str:
        """SQLite has one schema, and takes its name before a column only in some places."""
        if source.alias:
            return source.alias.text
        table = self.tables_of(source)[0]
        if self.dialect.is_sqlite:
            return quote(self.catalog.name(table), quotes)
        return qualified_name(Target(table), self.catalog, quotes)

    def is_shadowed(self, source: Source, scope: Scope) -> bool:
        """Whether its name would lead to another source from here, or be read as a keyword."""
        if source.alias and source.alias.word in ("cast", "raise", *self.dialect.constants):
            return True
        if source.alias:
            parts = [Part(source.alias.name, source.alias.kind == "quoted")]
        else:
            path = self.catalog.path(self.tables_of(source)[0])
            parts = [Part(self.catalog.name(row), True) for row in path[-1 if self.dialect.is_sqlite else 0 :]]
        return self.qualified(parts, scope) != [source]


def _reference(naming: Naming) -> Reference:
    assert naming.reference is not None
    return naming.reference


def _alias(source: Source | None) -> str:
    return source.alias.text if source and source.alias else ""


def _keys(columns: Sequence[_Column]) -> frozenset[str]:
    return frozenset(key for column in columns if not column.is_unsure for key in column.keys)


def _is_open(parts: Sequence[_Columns]) -> bool:
    return any(part.is_open for part in parts)


def _outwards(scope: Scope | None) -> Iterator[Scope]:
    while scope is not None:
        yield scope
        scope = scope.parent


def _all_sources(scope: Scope) -> list[Source]:
    return [source for level in _outwards(scope) for source in sources_in(level.nodes)]
