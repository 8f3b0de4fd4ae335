"""A table's rows once they are scored, best first. The best come one by one; far down, a row may be many entities."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

import numpy as np

from spacy_disambig.linking.match import Match, Term
from spacy_disambig.linking.table.groups import members, row_for
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.world.block import Block

LISTED = 100  # the best so many are listed one by one

_SCORE, _SIZE = attrgetter("score"), attrgetter("size")


@dataclass(slots=True)
class Scored:
    index: int  # in the world; of its first entity, if it is several
    match: Match
    terms: tuple[Term, ...]
    size: int
    _row: Row
    score: float = 0.0
    probability: float = 0.0  # of each of its entities

    @property
    def mass(self) -> float:
        """The probability of all its entities together."""
        return self.probability * self.size

    def strength(self, feature: str) -> float:
        return sum([term.strength for term in self.terms if term.feature == feature])


def _scored(row: Row, score: float = 0.0, probability: float = 0.0) -> Scored:
    index, size = (row.index, 1) if row._group is None else (row._group.first, row._group.size)
    return Scored(index, row.match, row.terms, size, row, score, probability)


def unscored(table: Table) -> list[Scored]:
    return list(map(_scored, table._rows))


def count(items: Sequence[Scored]) -> int:
    return sum(map(_SIZE, items))


def is_one_by_one(items: Sequence[Scored]) -> bool:
    return sum(map(_SIZE, items)) == len(items)


def indexes_in_order(items: Sequence[Scored]) -> list[int]:
    """Every entity: best first, and equals in the world's order. That order has no part in any choice."""
    items = sorted(items, key=lambda item: (-item.score, item.index)) if len(items) > 1 else items
    if is_one_by_one(items):
        return [item.index for item in items]
    levels = (Table([item._row for item in equals])._array() for _, equals in groupby(items, _SCORE))
    indexes: list[int] = np.concatenate(list(map(np.sort, levels))).tolist()
    return indexes


def listed(ranked: list[Scored], most: int = LISTED) -> list[Scored]:
    """The same ranking, with its first so many entities one by one, in the order of their scores and ids."""
    if is_one_by_one(ranked):
        return ranked
    found: list[Scored] = []
    for _, equals in groupby(ranked, _SCORE):
        items = list(equals)
        found += _list_equals(items, most - len(found)) if len(found) < most else items
    return list(_set_twins_apart(found))


def _rows_for(item: Scored, bits: int) -> Row:
    row = item._row
    assert row._group is not None
    return row_for(row.world, row._group.part(bits), row.match, row.terms)


def _list_equals(equals: list[Scored], most: int) -> list[Scored]:
    grouped: dict[Block, int] = defaultdict(int)
    for item in equals:
        if (group := item._row._group) is not None:
            grouped[group.block] |= group.bits
    # Only those up to a block's `most`th member can be among the first.
    ends = {block: np.flatnonzero(block.flags(bits))[:most].item(-1) + 1 for block, bits in grouped.items()}
    found = []
    for item in equals:
        if (group := item._row._group) is None:
            found.append(item)
            continue
        early = group.bits & ((1 << ends[group.block]) - 1)
        rows = members(_rows_for(item, early)) if early else []
        rows += [_rows_for(item, group.bits ^ early)] if early != group.bits else []
        found += (_scored(row, item.score, item.probability) for row in rows)
    ids = equals[0]._row.world.ids
    return sorted(found, key=lambda item: ids[item.index])


def _set_twins_apart(ranked: list[Scored]) -> Iterator[Scored]:
    """The policy asks which look like the best one, so each group must do so wholly or not at all."""
    best, blocks = ranked[0].index, ranked[0]._row.world.blocks
    for item in ranked:
        group = item._row._group
        twins = 0 if group is None else group.bits & blocks.twins_of(best, group.block)
        if group is None or twins in (0, group.bits):
            yield item
        else:
            yield from (
                _scored(_rows_for(item, bits), item.score, item.probability) for bits in (twins, group.bits ^ twins)
            )
