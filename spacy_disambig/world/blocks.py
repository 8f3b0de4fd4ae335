"""A cache of the blocks used lately. Each is made on first use, and kept in step with the world."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Sequence, Set

import numpy as np

from spacy_disambig.world import keys
from spacy_disambig.world.block import Block, Group, as_array
from spacy_disambig.world.index import Index
from spacy_disambig.world.postings import Array
from spacy_disambig.world.reach import Reach, contents

_MOST_BLOCKS = 32
_MOST_MEMBERS = 1_500_000  # of all the blocks together
_MIXER = np.int64(0x2545F4914F6CDD1D)


def _merge(parts: Sequence[Array]) -> Array:
    """The sorted union. `np.unique` hashes in recent versions, which is far slower for sorted parts."""
    rows = np.sort(np.concatenate(parts), kind="stable")
    return np.delete(rows, np.flatnonzero(rows[1:] == rows[:-1]))


class Blocks:
    def __init__(self, ids: Sequence[str], index: Index) -> None:
        self._ids, self._index = ids, index
        # Each block with the keys that decide its members; None where any change may alter them.
        self._kept: dict[Hashable, tuple[Block, Set[str] | None]] = {}

    def having(self, wanted: Set[str]) -> Group:
        """The entities that have any of these keys."""
        wanted = frozenset(wanted)
        return self._find(wanted, wanted, lambda: self._union(wanted))

    def having_or_inside(self, wanted: Set[str]) -> Group:
        """The entities that have any of these keys, and all that is inside them."""

        def find_rows() -> Array:
            rows = self._union(wanted)
            return _merge([rows, contents(rows, self._index, len(self._ids))])

        return self._find(("or inside", frozenset(wanted)), None, find_rows)

    def inside(self, holders: Array) -> Group:
        return self._find(("inside", holders.tobytes()), None, lambda: contents(holders, self._index, len(self._ids)))

    def of(self, rows: Collection[int]) -> Group:
        members = np.sort(as_array(rows)).astype(np.int32)
        return self._find(members.tobytes(), frozenset(), lambda: members)

    def _union(self, wanted: Set[str]) -> Array:
        return _merge([self._index.postings.rows(key) for key in wanted])

    def _find(self, name: Hashable, depends_on: Set[str] | None, find_rows: Callable[[], Array]) -> Group:
        kept = self._kept.pop(name, None)
        if kept is None:
            rows = find_rows().astype(np.int32, copy=False)
            kept = Block(rows, self._order_by_id(rows), self._index), depends_on
            while self._kept and (
                len(self._kept) >= _MOST_BLOCKS or sum(len(old.rows) for old, _ in self._kept.values()) > _MOST_MEMBERS
            ):
                del self._kept[next(iter(self._kept))]
        block = self._kept.setdefault(name, kept)[0]
        return Group(block, block.everyone, len(block.rows))

    def _order_by_id(self, rows: Array) -> Array:
        ids, ranks = self._ids, self._index.id_ranks
        ranked = int(rows.searchsorted(len(ranks)))  # the others were added since the build
        if len(rows) - ranked > ranked // 16:
            names = [ids[row] for row in rows.tolist()]
            return np.array(sorted(range(len(rows)), key=names.__getitem__), np.int64)
        order = ranks[rows[:ranked]].argsort()
        added = sorted((ids[rows.item(position)], position) for position in range(ranked, len(rows)))
        places = [bisect_left(order.data, name, key=lambda position: ids[rows.item(position)]) for name, _ in added]
        return np.insert(order, places, [position for _, position in added]) if added else order

    def note_change(self, row: int, changed_keys: Set[str], holders: Collection[int]) -> None:
        """Drop what a change to this row outdates. `holders` are the rows that it has left or entered."""
        columns = self._index.columns
        is_only_moved = all(key[0] in (keys.LOCATED, keys.PART) for key in changed_keys)
        bears_on_others = not is_only_moved or columns["things"][row] or columns["parts"][row] or not changed_keys
        for name, (block, depends_on) in list(self._kept.items()):
            if depends_on is None or not depends_on.isdisjoint(changed_keys):
                del self._kept[name]
            else:
                is_member = row in block
                links = bool(is_member or bears_on_others or any(holder in block for holder in holders))
                block.forget(changed_keys, links, priors=is_member)

    def forget_row(self, row: int) -> None:
        """Drop the blocks that have a freed row, since another entity may get its number."""
        self._kept = {name: kept for name, kept in self._kept.items() if row not in kept[0]}

    def twins_of(self, row: int, block: Block) -> int:
        """The members that no words tell from this entity."""

        def compute() -> list[int]:
            alike = np.flatnonzero(self._index.columns["look"][block.rows] == self._index.columns["look"][row])
            appearances = self.appearances(np.append(block.rows[alike], row))
            return [block.bits(alike[appearances[:-1] == appearances[-1]])]

        return sum(block.remembered(("twins", row), compute) if row in block else compute())

    def appearances(self, rows: Array) -> Array:
        """A number for each row, which is the same only where `World.appearance` is."""
        columns = self._index.columns
        mixed: Array = (columns["look"][rows] * _MIXER + columns["location"][rows]) * _MIXER + columns["part_of"][rows]
        positions, nodes = Reach(rows, self._index).associates
        scrambled = (nodes + 1) * _MIXER
        np.add.at(mixed, positions, (scrambled ^ (scrambled >> 29)) * _MIXER)
        return mixed
