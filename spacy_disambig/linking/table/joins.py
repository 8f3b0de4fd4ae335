"""Join two tables by a relation: which of the swords are in which of the halls."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from spacy_disambig.linking.table.table import Table
from spacy_disambig.world.block import Block, as_array, is_among
from spacy_disambig.world.postings import MANY, Array
from spacy_disambig.world.reach import Link, Pairs, Reach
from spacy_disambig.world.world import World

# Pairs of links. Two entities are related where the first link from one and the second from the other meet.
Relation = tuple[tuple[str, str], ...]
Holds = dict[int, set[int]]  # the node of each holder -> the entities that are related to it


def join(world: World, table: Table, relation: Relation, holders: Table, labels: Sequence[str] = ()) -> Holds:
    """`labels` are free labels that count as holders too. Nothing is related to itself, unless the relation says so."""
    holds: Holds = {}
    free = set(map(world.index.node, labels))
    for our_link, their_link in relation:
        for holder, related in _meet(world, table, our_link, holders, their_link, free):
            if holder in related and our_link != Link.ITSELF:
                related = related - {holder}
            if related:
                holds[holder] = holds[holder] | related if holder in holds else related
    return holds


def _meet(
    world: World, table: Table, our_link: str, holders: Table, their_link: str, free: set[int]
) -> Iterable[tuple[int, set[int]]]:
    """The smaller side says which ends are worth following the larger to. `ITSELF` needs no following."""
    if their_link == Link.ITSELF and (holders.size <= MANY or table.size > MANY):
        return _follow(world, table, our_link, free.union(holders.indexes())).items()
    if our_link == Link.ITSELF and (table.size <= MANY or holders.size > MANY):
        reached = _follow(world, holders, their_link, table.indexes())
        return ((holder, {end}) for end, starts in reached.items() for holder in starts)
    if holders.size <= table.size:
        theirs = _follow(world, holders, their_link)
        ours = _follow(world, table, our_link, theirs.keys())
    else:
        ours = _follow(world, table, our_link)
        theirs = _follow(world, holders, their_link, ours.keys())
        theirs |= {node: {node} for node in free} if their_link == Link.ITSELF else {}
    return ((holder, ours[end]) for end in ours.keys() & theirs.keys() for holder in theirs[end])


def _follow(world: World, table: Table, link: str, ends: Collection[int] | None = None) -> dict[int, set[int]]:
    """Each node that the link leads to, or each of `ends`, with the entities that it leads there from."""
    starts: dict[int, set[int]] = defaultdict(set)
    if ends is not None and not ends:
        return starts
    if not table._has_groups and table.size <= MANY:
        for row in table._rows:
            for node in map(world.index.node, world.follow(row.index, link)):
                if ends is None or node in ends:
                    starts[node].add(row.index)
        return starts
    wanted = None if ends is None else as_array(ends)
    for indexes, (positions, nodes) in _follow_at_once(world, table, link, wanted):
        for index, node in zip(indexes[positions].tolist(), nodes.tolist(), strict=True):
            starts[node].add(index)
    return starts


def _follow_at_once(world: World, table: Table, link: str, ends: Array | None) -> Iterator[tuple[Array, Pairs]]:
    """Block by block, since a block keeps the links that it has followed."""

    def arriving(reach: Reach) -> Pairs:
        pairs = reach.follow(link)
        return pairs if ends is None else pairs.where(np.flatnonzero(is_among(pairs.nodes, ends)))

    grouped: dict[Block, int] = defaultdict(int)
    for row in table._rows:
        if row._group is not None:
            grouped[row._group.block] |= row._group.bits
    singles = {row.index for row in table._rows if row._group is None}
    for block, bits in grouped.items():
        inside = {index for index in singles if index in block}
        singles -= inside
        if len((pairs := arriving(block.reach)).nodes):
            yield block.rows, pairs.where(block.flags(bits | block.among(inside))[pairs.positions])
    if singles:
        yield (indexes := as_array(singles)), arriving(Reach(indexes, world.index))
