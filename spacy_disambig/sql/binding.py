"""Bind columns and aliases to the tables that a statement names, as a database would.

In `FROM Orders o JOIN Stores s`, `region` is in doubt only if both have one; other tables don't count.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from spacy_disambig.linking.match import Code
from spacy_disambig.sql.layout import Block, Place
from spacy_disambig.sql.names import Matches, closest, find_path, only, suggest_for_path
from spacy_disambig.sql.statement import Naming, Output, Statement
from spacy_disambig.sql.tokens import Part, Token
from spacy_disambig.world.catalog import RELATIONS, Catalog
from spacy_disambig.world.identifiers import Level

NOT_NAMED = Code("not_named", "is in no table that the statement names")
_SEE_OUTPUTS = ("order", "group", "having", "")  # clauses; plain words have none


class Target(NamedTuple):
    """An entity, as the statement reaches it. A table that is joined to itself is reached twice."""

    row: int
    alias: str = ""  # of its table, as written
    is_alias: bool = False  # the alias stands for the entity itself
    is_bare: bool = False  # SQL allows no qualifier here


@dataclass(slots=True)
class Binding:
    targets: list[Target]
    collides: bool = False  # an alias is also the name of something else
    misses: list[int] = field(default_factory=list)
    why: Code | None = None
    suggestions: list[int] = field(default_factory=list)


def _name(alias: Token | None) -> str:
    return alias.parts[0].key if alias else ""


class Binder:
    """It reads each naming's matches as they stand, so tables are settled first, and an answer changes the result."""

    def __init__(self, statement: Statement, catalog: Catalog) -> None:
        self.statement = statement
        self.catalog = catalog
        self.aliases = {_name(naming.alias) for naming in statement.namings if naming.alias}
        self.aliases.update(_name(output.alias) for output in statement.outputs)
        self.blocks: dict[Block, list[Naming]] = {}
        for naming in statement.namings:
            self.blocks.setdefault(naming.place.block, []).append(naming)
        self.bound: dict[Naming, list[Target]] = {}
        self.answered: set[Naming] = set()
        self._sources: dict[Block, list[Naming]] = {}

    def is_dependent(self, naming: Naming) -> bool:
        """Whether its meaning hangs on the statement's tables."""
        if naming.place.expects == "table" or naming.is_value:
            return False
        if self.statement.is_soft:
            return not self.tables(naming)
        if self.uses_alias(naming) or naming.tail == "*":
            return True
        rows = list(naming.matches) if naming.place.expects else naming.rows
        is_for_column = not rows or (bool(naming.place.expects) and not naming.tail and not naming.is_qualified)
        is_lost_column = is_for_column and self.statement.is_sql and not naming.is_called and not naming.kind
        return is_lost_column or bool(self.catalog.of_kind(rows or naming.suggestions, "column"))

    def uses_alias(self, naming: Naming) -> bool:
        is_plain = naming.alias is None and not (naming.kind or naming.qualifier or naming.is_called)
        is_used = len(naming.parts) == 2 or (len(naming.parts) == 1 and is_plain)
        return is_used and naming.parts[0].key in self.aliases and naming.place.expects != "table"

    def bind(self, naming: Naming) -> Binding | None:
        """None where it names what the catalog knows nothing of, such as a subquery's column."""
        if not self.is_dependent(naming) or self.statement.is_soft:
            return self.as_said(naming)
        if len(naming.parts) + bool(naming.tail) == 2 and self.is_opaque_prefix(naming):
            return None
        if self.uses_alias(naming) and (binding := self.through_alias(naming)):
            return binding
        binding = self.in_tables(naming)
        if outputs := self.outputs_called(naming):
            return self.with_outputs(naming, binding, outputs)
        if binding and not binding.targets and not naming.matches and self.uses_alias(naming):
            return None
        return binding and self.selected(naming, binding)

    def as_said(self, naming: Naming) -> Binding:
        rows = list(naming.matches) if self.statement.is_soft else naming.rows
        return Binding(list(map(Target, rows)), False, naming.misses, naming.why, naming.suggestions)

    def take_answer(self, naming: Naming, rows: list[int], is_offered: bool, ambiguity: str | None) -> None:
        """A name that was not offered replaces the one in the text."""
        self.answered.add(naming)
        if self.uses_alias(naming) and is_offered and ambiguity != "alias" and len(naming.parts) > 1:
            naming.parts = (naming.parts[0], *(naming.parts[1]._replace(text=self.catalog.name(r)) for r in rows[:1]))
        if not (self.uses_alias(naming) and is_offered):
            naming.qualifier = naming.qualifier if naming.matches.keys() >= set(rows) else None
            naming.matches = dict.fromkeys(rows, Level.SPELLING)
            naming.parts = naming.parts if is_offered else naming.parts[-1:]

    def settle(self, naming: Naming, targets: list[Target]) -> None:
        """Note what a naming has turned out to mean."""
        self.bound[naming] = targets
        if not self.uses_alias(naming) and targets:
            naming.matches = {target.row: naming.matches.get(target.row, Level.SPELLING) for target in targets}
        if self.catalog.of_kind(naming.matches, *RELATIONS):
            self._sources.clear()

    def add_source(self, start: int, tables: Matches) -> None:
        """Tables that the statement refers to without a name."""
        before = [naming for naming in self.statement.namings if naming.start < start] or self.statement.namings[:1]
        for place in (naming.place for naming in before[-1:]):
            self.blocks[place.block].append(Naming(0, 0, start, start, (Part(""),), [], Place(place.block), tables))
        self._sources.clear()

    def alias_of(self, naming: Naming, table: int) -> str:
        """The alias through which `o.*` or `Orders.*` reaches its table."""
        sources = (source for _, sources in self.visible(naming) for source in sources if table in source.rows)
        aliases = [source.alias for source in sources if source.alias]
        own = [alias for alias in aliases if _name(alias) == naming.parts[0].key]
        return next((alias.text for alias in own or aliases), "")

    def tables(self, naming: Naming) -> list[int]:
        return self.catalog.of_kind(naming.rows, *RELATIONS)

    def sources(self, block: Block) -> list[Naming]:
        if block not in self._sources:
            self._sources[block] = [
                naming
                for naming in self.blocks.get(block, ())
                if self.tables(naming)
                and not (self.catalog.of_kind(naming.rows, "column") or self.uses_alias(naming))
                and not (self.statement.is_sql and naming.tail)
            ]
        return self._sources[block]

    def visible(self, naming: Naming) -> Iterator[tuple[Block, list[Naming]]]:
        """The tables that it can see, query by query from its own outwards."""
        place = naming.place
        sources = [source for source in self.sources(place.block) if source is not naming]
        if place.expects == "own column":
            sources = self.changed(sources, naming)
        elif place.clause == "on" or place.expects == "shared column":
            joined = [source for source in sources if source.place.chain == place.chain and source.start < naming.start]
            sources = joined or sources
        block: Block | None = place.block
        while block is not None:
            yield block, sources
            block = block.parent
            sources = self.sources(block) if block else []

    def changed(self, sources: list[Naming], naming: Naming) -> list[Naming]:
        """The tables that the statement changes. MySQL has `UPDATE a JOIN b ON ... SET`, where either may be."""
        is_update = self.statement.tokens[0].word == "update" and naming.place.clause == "set"
        return [source for source in sources if source.start < naming.start] if is_update else sources[:1]

    def is_opaque_prefix(self, naming: Naming) -> bool:
        prefix, blocks = naming.parts[0].key, [block for block, _ in self.visible(naming)]
        is_proposed_row = prefix == "excluded" and self.statement.is_sql  # of INSERT ... ON CONFLICT
        return is_proposed_row or any(
            source.name == prefix and source.place.block in blocks for source in self.statement.opaque
        )

    def may_be_opaque(self, naming: Naming, block: Block) -> bool:
        name = naming.parts[-1].key
        is_lost = any(other.place.expects == "table" and not other.matches for other in self.blocks.get(block, ()))
        is_bare = len(naming.parts) == 1 and naming.place.expects != "own column"
        return is_lost or (
            is_bare
            and any(
                source.place.block is block and (source.words is None or name in source.words)
                for source in self.statement.opaque
            )
        )

    def columns_of(self, source: Naming, matches: Matches) -> dict[Target, Level]:
        alias = source.alias.text if source.alias else ""
        rows = (row for table in self.tables(source) for row in sorted(self.catalog.members(table) & matches.keys()))
        return {Target(row, alias): matches[row] for row in rows}

    def through_alias(self, naming: Naming) -> Binding | None:
        """`o` and `o.total`. Whatever else is called `o` is a rival."""
        prefix = naming.parts[0].key
        levels = ([s for s in sources if _name(s.alias) == prefix] for _, sources in self.visible(naming))
        aliased = next(filter(None, levels), [])
        if not aliased:
            return None
        if len(naming.parts) == 1:
            targets = [Target(row, s.alias.text, True) for s in aliased if s.alias for row in self.tables(s)]
            if self.statement.is_sql and not naming.tail and self.catalog.of_kind(naming.rows, "column"):
                return None  # SQL has no use for a table here
        else:
            matches = find_path(naming.parts[1:], self.catalog)
            if self.statement.is_spelt_exactly:
                matches = {row: level for row, level in matches.items() if level <= Level.SPELLING}
            targets = [target for source in aliased for target in _closest(self.columns_of(source, matches))]
        is_own_name = all(source.parts[-1].key == prefix for source in aliased)
        rivals = [] if is_own_name else [target for target in self.rivals(naming) if target not in targets]
        if len(aliased) > 1:  # the alias itself would not say which
            targets = [Target(target.row) for target in targets]
        targets = list(dict.fromkeys(targets + rivals))
        members = {row for source in aliased for table in self.tables(source) for row in self.catalog.members(table)}
        suggestions = [] if targets else [r for r in suggest_for_path(naming.parts[1:], self.catalog) if r in members]
        return Binding(targets, len(aliased) > 1 or bool(rivals), suggestions=suggestions)

    def rivals(self, naming: Naming) -> list[Target]:
        rows = [row for row in naming.rows if naming.matches[row] <= Level.SPELLING]
        if len(naming.parts) == 1 and self.catalog.of_kind(rows, "column"):
            binding = self.in_tables(naming)
            return binding.targets if binding else []
        return list(map(Target, rows))

    def in_tables(self, naming: Naming) -> Binding | None:
        columns = only(naming.matches, self.catalog.of_kind(naming.matches, "column"))
        others = {Target(row): level for row, level in naming.matches.items() if row not in columns}
        tables: set[int] = set()
        levels = list(self.visible(naming))
        # `Orders.id` passes over `Orders o`, if any Orders goes by its own name.
        plain = [source for _, sources in levels for source in sources if not source.alias]
        skips_aliased = len(naming.parts) > 1 and any(self.columns_of(source, columns) for source in plain)
        for block, sources in levels:
            tables.update(table for source in sources for table in self.tables(source))
            found = self.join_columns(naming, [s for s in sources if not (skips_aliased and s.alias)], columns)
            if self.may_be_opaque(naming, block) and len(found) < 2:
                return None
            if found:
                return Binding(_closest(found if naming.place.expects else found | others))
        if naming.tail:
            named = [Target(row) for row in naming.rows if row in tables]
            return Binding(named) if named else self.as_said(naming)
        if not tables and not naming.is_qualified:
            tables = self.implied_tables(naming)
            if inside := {Target(row): level for row, level in columns.items() if self.catalog.parent(row) in tables}:
                return Binding(_closest(inside | others))
        if not tables or (naming.is_qualified and not self.statement.is_sql and not self.has_namesake(naming, tables)):
            return self.as_said(naming)
        if self.statement.is_sql:  # `SELECT author FROM Books` is not about the table Authors
            whole_rows = (target.row for target, level in others.items() if level <= Level.SPELLING)
            others = {Target(row, is_bare=True): Level.SPELLING for row in whole_rows if row in tables}
        if others:
            return Binding(_closest(others))
        alike = [*naming.suggestions, *suggest_for_path(naming.parts[-1:], self.catalog)]
        suggestions = [row for row in dict.fromkeys(alike) if self.catalog.parent(row) in tables]
        misses = list(closest(columns)) or naming.misses or naming.rows
        return Binding([], False, misses, naming.why or NOT_NAMED, suggestions)

    def has_namesake(self, naming: Naming, tables: set[int]) -> bool:
        """After "from CRM.Customers", `Customers.segment` is no column of some other Customers."""
        return len(naming.parts) > 1 and not tables.isdisjoint(find_path(naming.parts[:-1], self.catalog))

    def implied_tables(self, naming: Naming) -> set[int]:
        """ "Show Orders.total by region" names Orders too."""
        qualified = (other for other in self.blocks[naming.place.block] if other.is_qualified)
        columns = (row for other in qualified for row in self.catalog.of_kind(other.rows, "column"))
        return {table for row in columns if (table := self.catalog.parent(row)) is not None}

    def join_columns(self, naming: Naming, sources: list[Naming], columns: Matches) -> dict[Target, Level]:
        """The columns of these tables that have the name. USING and NATURAL make one of two."""
        found: dict[Target, Level] = {}
        for _, chain in groupby(sources, lambda source: source.place.chain):
            left: dict[Target, Level] = {}
            for source in chain:
                right = self.columns_of(source, columns)
                if left and right and len(naming.parts) == 1 and self.merges(source, naming, sources):
                    kept = right if "right" in source.place.manner and len(left) == 1 else left
                    left = {target._replace(is_bare=len(kept) == 1): level for target, level in kept.items()}
                else:
                    left |= right
            found |= left
        is_bare = naming.place.expects == "shared column" or (naming.place.expects == "own column" and len(sources) < 2)
        return {target._replace(is_bare=True): level for target, level in found.items()} if is_bare else found

    def merges(self, source: Naming, naming: Naming, sources: list[Naming]) -> bool:
        end = next((other.start for other in sources if other.start > source.start), len(self.statement.text))
        return "natural" in source.place.manner or any(
            other.place.expects == "shared column"
            and source.start < other.start < end
            and other.parts[-1].key == naming.parts[-1].key
            for other in self.blocks[source.place.block]
        )

    def outputs_called(self, naming: Naming) -> list[Output]:
        """The expressions that go by this name, where the statement may refer to them."""
        place, name = naming.place, naming.parts[0].key
        if len(naming.parts) > 1 or naming.alias or place.clause not in _SEE_OUTPUTS:
            return []
        beside = [other for other in self.blocks[place.block] if other is not naming]
        given = [
            Output(other.alias, other.place, [other]) for other in beside if other.alias and not self.tables(other)
        ]
        return [
            output
            for output in (*given, *self.statement.outputs)
            if _name(output.alias) == name and output.place.block is place.block and output.alias.end <= naming.start
        ]

    def with_outputs(self, naming: Naming, binding: Binding | None, outputs: list[Output]) -> Binding | None:
        """`total AS region ... ORDER BY region` may mean either. With no rival, the alias is left as it is."""
        own = {
            target.row: Target(target.row, output.alias.text, True)
            for output in outputs
            for part in output.made_of[-1:]
            for target in self.bound.get(part, ())
        }
        is_spelt = min(naming.matches.values(), default=Level.PART) <= Level.SPELLING
        rivals = [target for target in binding.targets if target.row not in own] if binding and is_spelt else []
        if len(outputs) > 1 and len(own) > 1:
            return Binding([*map(Target, own), *rivals], collides=True)
        return Binding([*own.values(), *rivals], collides=True) if rivals and own else None

    def selected(self, naming: Naming, binding: Binding) -> Binding:
        """`SELECT o.region ... ORDER BY region` sorts by what was selected, whichever other tables have a region."""
        if naming.place.clause != "order" or len(naming.parts) > 1 or not naming.is_item:
            return binding
        beside = self.blocks[naming.place.block]
        items = (other for other in beside if other.is_item and other.place.clause == "select" and not other.alias)
        chosen = {target[:2]: target for item in items for target in self.bound.get(item, ())}
        kept = {target: naming.matches[target.row] for target in chosen.values() if target.row in naming.matches}
        rivals = (naming.matches[target.row] for target in binding.targets if target.row in naming.matches)
        is_as_close = bool(kept) and min(kept.values()) <= min(rivals, default=Level.PART)
        return Binding(_closest(kept)) if is_as_close else binding


def _closest(levels: dict[Target, Level]) -> list[Target]:
    best = min(levels.values(), default=None)
    return [target for target, level in levels.items() if level == best]
