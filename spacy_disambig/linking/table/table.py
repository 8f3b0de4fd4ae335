"""A span's candidates. A table is never changed, and a row that is ruled out stays in it with a code that says why.

Its rows are reached through functions of one row, as in `table.any(lambda row: row.is_place)`. That leaves the table
free to put a question once to a whole group of entities: see groups.py.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import islice
from operator import attrgetter, itemgetter
from typing import Any, Generic, TypeVar

import numpy as np

from spacy_disambig.linking.match import BLANK, Code, Match, Term
from spacy_disambig.linking.table.groups import align, evaluate, members, row_for, size_of
from spacy_disambig.linking.table.row import Row
from spacy_disambig.world import keys
from spacy_disambig.world.block import Group
from spacy_disambig.world.postings import MANY, Array
from spacy_disambig.world.world import World

Value = TypeVar("Value")
Other = TypeVar("Other")
Key = TypeVar("Key", bound=Hashable)
Test = Callable[[Row], object]
RuledOut = tuple[tuple[Row, Code], ...]

_MOST_CACHED = 500  # rows
_MATCH, _ID, _VALUE = attrgetter("match"), attrgetter("id"), itemgetter(1)


class Column(Generic[Value]):
    """A value for some of a table's rows. Two columns may be added, and a row then has the values of both."""

    __slots__ = ("_cells",)

    def __init__(self, cells: list[tuple[Row, Value]]) -> None:
        self._cells = cells

    def __bool__(self) -> bool:
        return bool(self._cells)

    def __add__(self, other: "Column[Value]") -> "Column[Value]":
        return Column(self._cells + other._cells)

    @property
    def values(self) -> Iterator[Value]:
        """Each value comes at least once."""
        return map(_VALUE, self._cells)

    def rows_with(self, value: Value) -> "Table":
        return Table([row for row, own in self._cells if own == value])

    def map(self, function: Callable[[Value], Other | None]) -> "Column[Other]":
        """The function of each value, where that is not None, false or 0."""
        return Column([(row, new) for row, value in self._cells if (new := function(value))])


Mask = Column[Code]  # the rows to rule out, each with its code
NOTHING: Column[Any] = Column([])


class Table:
    """Unless they say otherwise, its methods are about the rows that are not ruled out."""

    __slots__ = ("_has_groups", "_misses", "_rows", "_ruled_out", "is_missing", "only")

    def __init__(
        self, rows: Sequence[Row] = (), ruled_out: RuledOut = (), misses: Sequence[Row] = (), is_missing: bool = False
    ) -> None:
        self._rows = rows
        self._ruled_out = ruled_out
        self._misses = misses  # with their codes in their matches
        self.is_missing = is_missing  # with no rows left: the span names something that isn't there, not just nothing
        self._has_groups = False
        for row in rows:
            if row._group is not None:
                self._has_groups = True
                break
        self.only = rows[0] if len(rows) == 1 and not self._has_groups else None  # its row, if it has just one

    @classmethod
    def of(cls, world: World, indexes: Collection[int], match: Match = BLANK) -> "Table":
        if len(indexes) > MANY:
            return cls._of_group(world, world.blocks.of(indexes), match)
        return cls([Row(world, index, match) for index in indexes])

    @classmethod
    def of_matches(cls, world: World, matches: Mapping[int, Match]) -> "Table":
        return cls([Row(world, index, match) for index, match in matches.items()])

    @classmethod
    def having(cls, world: World, wanted: Collection[str]) -> "Table":
        """The entities that have any of these keys of the index."""
        found = {key: rows for key in wanted if (rows := world.index.postings.table(key[0])[key[1:]])}
        if max(map(len, found.values()), default=0) > MANY:
            return cls._of_group(world, world.blocks.having(found.keys()))
        return cls([Row(world, index) for index in set().union(*found.values())])

    @classmethod
    def having_or_inside(cls, world: World, wanted: Collection[str]) -> "Table":
        """With all that is inside those of them that hold anything."""
        own = cls.having(world, wanted)
        inside = None if own._has_groups else _few_inside(world, own.ids())
        if inside is None:
            return cls._of_group(world, world.blocks.having_or_inside(frozenset(wanted)))
        return cls([Row(world, index) for index in inside | own.indexes()])

    @classmethod
    def inside(cls, world: World, holders: "Table", labels: Sequence[str] = ()) -> "Table":
        """What is in or of these entities or free labels, however deep."""
        few = None if holders._has_groups else _few_inside(world, [*holders.ids(), *labels])
        if few is not None:
            return cls.of(world, few)
        nodes = np.concatenate([holders._array(), np.array(list(map(world.index.node, labels)), np.int64)])
        return cls._of_group(world, world.blocks.inside(nodes))

    @classmethod
    def _of_group(cls, world: World, group: Group, match: Match = BLANK) -> "Table":
        rows = [row_for(world, group, match)] if group.size else []
        return cls(members(rows[0]) if 0 < group.size <= MANY else rows)

    def _cells(self, function: Callable[[Row], Value]) -> Iterable[tuple[Row, Value]]:
        if self._has_groups:
            return evaluate(self._rows, function)
        return zip(self._rows, map(function, self._rows))  # noqa: B905 - `strict` is slow, and they are one list

    def _values(self, function: Callable[[Row], Value]) -> Iterable[Value]:
        if self._has_groups:
            return (value for _, value in evaluate(self._rows, function))
        return map(function, self._rows)

    def _with_rows(self, rows: Sequence[Row]) -> "Table":
        return Table(rows, self._ruled_out, self._misses, self.is_missing)

    def _array(self) -> Array:
        single = np.array([row.index for row in self._rows if row._group is None], np.int64)
        return np.concatenate([single, *(row._group.rows() for row in self._rows if row._group is not None)])

    # Questions.

    def __bool__(self) -> bool:
        return bool(self._rows)

    @property
    def size(self) -> int:
        return sum(map(size_of, self._rows)) if self._has_groups else len(self._rows)

    @property
    def is_light(self) -> bool:
        """It takes little enough memory to be cached."""
        return len(self._rows) + len(self._ruled_out) <= _MOST_CACHED

    @property
    def matches(self) -> Iterator[Match]:
        """Each way in which the words fit comes at least once."""
        return map(_MATCH, self._rows)

    def any(self, test: Test) -> bool:
        return any(self._values(test) if self._has_groups else map(test, self._rows))

    def all(self, test: Test) -> bool:
        return all(self._values(test))

    def distinct(self, function: Callable[[Row], Key]) -> set[Key]:
        return set(self._values(function))

    def tally(self, function: Callable[[Row], Key]) -> Counter[Key]:
        """How many candidates have each value."""
        counts: Counter[Key] = Counter()
        for row, value in self._cells(function):
            counts[value] += size_of(row)
        return counts

    def range_of(self, attribute: str) -> tuple[float, float] | None:
        """The least and the greatest value of a numeric attribute, if any candidate has it."""
        extremes = [row for row in self._rows if row._group is None]
        for row in self._rows:
            if (group := row._group) is not None:
                measured = group.block.payloads(keys.MEASURE + attribute)
                positions, order = measured.where(group.block.flags(group.bits)[measured.positions])
                ends = (positions[order.argmin()], positions[order.argmax()]) if len(order) else ()
                extremes += (Row(row.world, group.block.rows.item(position)) for position in ends)
        values = [row.profile.measures[attribute] for row in extremes if attribute in row.profile.measures]
        return (min(values), max(values)) if values else None

    def indexes(self) -> frozenset[int]:
        return frozenset(self._array().tolist() if self._has_groups else [row.index for row in self._rows])

    def ids(self) -> frozenset[str]:
        return frozenset(map(self._rows[0].world.ids.__getitem__, self.indexes()) if self._rows else ())

    def first(self, most: int | None = None, by: Callable[[Match], Any] | None = None) -> list[Row]:
        """So many rows or else all, one for each entity, in the order of their ids; before that, `by` their matches."""
        rows = [member for row in self._rows for member in members(row, most)] if self._has_groups else self._rows
        rows = sorted(rows, key=_ID)
        return (rows if by is None else sorted(rows, key=lambda row: by(row.match)))[:most]

    # Columns, which features and constraints return.

    def column(self, function: Callable[[Row], Value | None]) -> Column[Value]:
        """The function's values, where they are not None, false or 0."""
        if (row := self.only) is not None:  # the commonest table by far, so it gets the quickest way
            return Column([(row, value)]) if (value := function(row)) else NOTHING
        if self._has_groups:
            cells = [(row, value) for row, value in evaluate(self._rows, function) if value]
        else:
            cells = [(row, value) for row in self._rows if (value := function(row))]
        return Column(cells) if cells else NOTHING

    def mask(self, test: Test, code: Code) -> Mask:
        """Rule out the rows that the test is true of."""
        if self.only is not None:
            return Column([(self.only, code)]) if test(self.only) else NOTHING
        cells = [(row, code) for row, is_so in self._cells(test) if is_so]
        return Column(cells) if cells else NOTHING

    # New tables.

    def where(self, test: Test) -> "Table":
        """Some of its rows, to retrieve or to look at. Only `without` rules rows out."""
        if self._has_groups:
            return Table([row for row, is_so in evaluate(self._rows, test) if is_so])
        return Table(rows) if (rows := list(filter(test, self._rows))) else EMPTY

    def afresh(self, match: Match = BLANK) -> "Table":
        """Its candidates as those of another span, all with this match."""
        return Table([row._with(match) for row in self._rows])

    def compared(self, compare: Callable[[Row], Match]) -> "Table":
        """With a new match for each row."""
        return self._with_rows([row._with(match) for row, match in self._cells(compare)])

    def revised(self, column: Column[Value], revise: Callable[[Match, Value], Match]) -> "Table":
        """With a new match for each row that has a value in the column."""
        aligned = align(self._rows, column._cells)
        return self._with_rows([row._with(revise(row.match, found[0])) if found else row for row, found in aligned])

    def first_matching(self, compare: Callable[[Row], Match | None], most: int) -> "Table":
        """The first so many rows, by id, to which the function gives a match; with that match."""
        if self._has_groups:
            return Table(Table([row._with(match) for row, match in self._cells(compare) if match]).first(most))
        return Table(list(islice((row._with(match) for row in self.first() if (match := compare(row))), most)))

    def amended(self, amend: Callable[[Match], Match]) -> "Table":
        """With each match changed, and those of its near misses too."""
        rows = [row._with(amend(row.match)) for row in self._rows]
        misses = [row._with(amend(row.match)) for row in self._misses]
        return Table(rows, self._ruled_out, misses, self.is_missing)

    def with_terms(self, terms: list[tuple[Row, Term]]) -> "Table":
        if (row := self.only) is not None:
            return self._with_rows([Row(row.world, row.index, row.match, (*row.terms, *map(_VALUE, terms)))])
        aligned = align(self._rows, terms)
        return self._with_rows([row._with(row.match, (*row.terms, *found)) if found else row for row, found in aligned])

    def plus(self, other: "Table") -> "Table":
        """With the other's candidates too, where it lacks them."""
        if self and other:
            own = self.indexes()
            other = other.where(lambda row: not row.is_among(own))
        rows = [*self._rows, *other._rows]
        return Table(rows, self._ruled_out, self._misses, self.is_missing and not rows)

    def without(self, mask: Mask) -> "Table":
        """Of several codes for one row, the same is kept in whatever order they come."""
        kept, dropped = [], []
        for row, codes in align(self._rows, mask._cells):
            if codes:
                dropped.append((row, codes[0] if len(codes) == 1 else min(codes, key=_precedence)))
            else:
                kept.append(row)
        misses = _with_codes(cell for cell in dropped if cell[1].is_near_miss)
        return Table(kept, (*self._ruled_out, *dropped), misses or self._misses, bool(misses) and not kept)

    def dismissed(self, code: Code) -> "Table":
        """The span is no mention after all."""
        return Table((), (*self._ruled_out, *((row, code) for row in self._rows)), self._misses)

    def with_misses(self, test: Test) -> "Table":
        """With only those near misses that the test is true of. It is no less missing without the others."""
        return (
            Table(self._rows, self._ruled_out, self.misses.where(test)._rows, self.is_missing) if self._misses else self
        )

    def as_missing(self) -> "Table":
        """If no row is left, the span names something that isn't there."""
        return Table(self._rows, self._ruled_out, self._misses, not self._rows)

    # The rows that are ruled out, as a table whose matches have the codes as their `conflict`.

    def ruled_out(self, code: Code | None = None) -> "Table":
        return Table(_with_codes(cell for cell in self._ruled_out if code is None or cell[1].name == code.name))

    @property
    def misses(self) -> "Table":
        """The near misses that were ruled out last."""
        return Table(self._misses) if self._misses else EMPTY

    @property
    def nearest(self) -> "Table":
        """Its rows or, with none left, its near misses."""
        return self if self._rows else self.misses


EMPTY = Table()


def _with_codes(cells: Iterable[tuple[Row, Code]]) -> list[Row]:
    return [row if row.match.conflict is code else row._with(row.match._replace(conflict=code)) for row, code in cells]


def _precedence(code: Code) -> tuple[bool, str]:
    """What was never a candidate is no near miss either."""
    return code.is_near_miss, code.name


def _few_inside(world: World, holders: Iterable[str]) -> Set[int] | None:
    found = set(islice(world.walk_inside(holders), MANY + 1))
    return found if len(found) <= MANY else None
