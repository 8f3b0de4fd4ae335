"""The relations of relations.py, for blocks: which of 50,000 swords are in which of 10,000 halls."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from spacy_disambig.linking.match import Fit
from spacy_disambig.linking.retrieval.lookup import Scope
from spacy_disambig.linking.table.groups import blank_fits, gather, rows_of
from spacy_disambig.linking.table.relations import RELATIONS, are_tied, is_in, owns
from spacy_disambig.world.block import Block, is_among
from spacy_disambig.world.postings import MANY, Array
from spacy_disambig.world.reach import Pairs, Reach
from spacy_disambig.world.world import World

Holders = list[tuple[Fit | None, str]]  # see Attacher.holders_named

# Two entities are related where the first way from one and the second way from the other lead to the same node.
_IS, _HAS = [("itself", "itself")], [("itself", "holders")]
_IS_IN = [*_IS, ("holders", "itself")]
_BELONGS = [*_IS_IN, ("associates", "itself"), ("itself", "associates")]
_WAYS: dict[Callable[..., bool], list[tuple[str, str]]] = {
    are_tied: [("location", "itself"), ("itself", "location"), ("associates", "itself"), ("itself", "associates")],
    is_in: _IS_IN,
    owns: [("associates", "itself"), ("holders_of_parts", "itself")],
    RELATIONS["in"]: [*_IS_IN, ("events", "itself")],
    RELATIONS["of"]: _BELONGS,
    RELATIONS["near"]: [*_BELONGS, *_HAS, ("places", "places")],
    RELATIONS["with"]: _HAS,
    RELATIONS["is"]: _IS,
}


def nodes_of(holders: Holders, world: World) -> Array:
    labels = [world.index.node(holder) for fit, holder in holders if fit is None]
    return np.concatenate([rows_of([fit for fit, _ in holders if fit is not None]), np.array(labels, np.int64)])


def join(fits: list[Fit], holders: Holders, relation: Callable[..., bool], world: World) -> dict[int, set[int]]:
    """For each holder that the relation is true of, by its node: the rows of the fits' entities that it is true of."""
    nodes = nodes_of(holders, world)
    theirs, sides = Reach(nodes, world.index), list(_sides(fits, world))
    holds: dict[int, set[int]] = {}
    for our_way, their_way in _WAYS[relation]:
        ends: Pairs = getattr(theirs, their_way)
        arriving: dict[int, set[int]] = defaultdict(set)
        for rows, reach, group_bits in sides if len(ends.nodes) else ():
            starts: Pairs = getattr(reach, our_way)
            starts = starts.where(np.flatnonzero(is_among(starts.nodes, ends.nodes)))
            if group_bits is not None and len(starts.nodes):
                starts = starts.where(group_bits[0].flags(group_bits[1])[starts.positions])
            for row, node in zip(rows[starts.positions].tolist(), starts.nodes.tolist(), strict=True):
                arriving[node].add(row)
        if arriving:
            ends = ends.where(np.isin(ends.nodes, list(arriving)))
            for holder, node in zip(nodes[ends.positions].tolist(), ends.nodes.tolist(), strict=True):
                holds[holder] = holds[holder] | arriving[node] if holder in holds else arriving[node]
    return without_self(holds) if relation is RELATIONS["near"] else holds


def without_self(holds: dict[int, set[int]]) -> dict[int, set[int]]:
    return {holder: rows - {holder} if holder in rows else rows for holder, rows in holds.items() if rows != {holder}}


def _sides(fits: list[Fit], world: World) -> Iterator[tuple[Array, Reach, tuple[Block, int] | None]]:
    """The fits by crowd, since a crowd keeps its links: the rows, their links, and which of them count."""
    members: dict[Block, int] = defaultdict(int)
    for fit in fits:
        if fit.group is not None:
            members[fit.group.block] |= fit.group.bits
    single = {fit.row for fit in fits if fit.group is None}
    for crowd, bits in members.items():
        inside = {row for row in single if row in crowd}
        single -= inside
        yield crowd.rows, crowd.reach, (crowd, bits | crowd.among(inside))
    if single:
        rows = np.array(list(single))
        yield rows, Reach(rows, world.index), None


def everything_inside(holders: Holders, world: World, scope: Scope) -> list[Fit]:
    """Blank fits for what is in or of these, however deep."""
    if not any(fit is not None and fit.group for fit, _ in holders):
        rows = set()
        for row in world.walk_inside(holder for _, holder in holders):
            rows.add(row)
            if len(rows) > MANY:
                break
        else:
            return blank_fits(rows if scope is None else rows & scope, world)
    group = world.blocks.inside(nodes_of(holders, world))
    return gather(group if scope is None else group.part(group.block.within(scope)))
