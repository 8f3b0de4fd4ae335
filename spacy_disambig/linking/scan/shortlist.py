"""Retrieve the few entities that share the most with some pieces. Rare pieces count for most."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter

import numpy as np

from spacy_disambig.lang.pieces import Piece, closed_runs
from spacy_disambig.linking.scan.seeds import NO_SEED, Posting, Seed, rows_having, seed_of, seeds_of_runs
from spacy_disambig.linking.setting import Scope
from spacy_disambig.world.block import as_array
from spacy_disambig.world.postings import MANY, Array
from spacy_disambig.world.reach import matches
from spacy_disambig.world.world import LARGE, World

Ranked = Iterator[tuple[int, float]]  # entities, each with the weight of what it shares, the greatest first

_RUNNERS_UP = 6
_FEW_ROWS = 60  # up to so many are added up more quickly without NumPy
_FAR_BEHIND = 1.5  # in weight, behind a leader whose model number is said
_WORTH_SORTING = 0.6  # of the leader's weight, where all that is shared is common


def shortlist(seeds: Sequence[Seed], runs: Iterable[str], world: World, scope: Scope) -> list[int]:
    """All that share the most, and a few that come close. None where too many share it to tell."""
    best: list[int] = []
    totals: list[float] = []
    tied, least = 0, 0.0
    for row, total in islice(by_overlap(seeds, runs, world, scope), MANY + 1):
        if len(best) == tied + _RUNNERS_UP or total < least:
            # Equals stand or fall together, so that the order of the world decides nothing.
            return best[: len(best) - totals.count(total)]
        if not best and [seed for seed in seeds if row in seed.owners]:
            least = total - _FAR_BEHIND
        best.append(row)
        totals.append(total)
        tied += total == totals[0]
    return best if tied <= MANY else []


def by_overlap(seeds: Sequence[Seed], runs: Iterable[str], world: World, scope: Scope) -> Ranked:
    """Rare pieces retrieve, and common ones add to that. All the world is weighed only where it may hold a better."""
    found = [*{id(seed): seed for seed in seeds if seed.keys}.values(), *seeds_of_runs(runs, world)]
    if not found:
        return iter(())
    common = [seed.common for seed in found if seed.common]
    if not common and sum([len(seed.rows) for seed in found]) <= _FEW_ROWS:
        return _rank_few(found, scope)
    rows, totals = _add_rare(found, world)
    for weight, having in common:
        totals[matches(rows, having).positions] += weight
    ranked = _in_order(rows, totals, scope)
    if not _may_single_out(common, world):
        return ranked
    best = next(ranked, None)
    if best and best[1] > sum(posting.weight for posting in common):
        return chain([best], ranked)
    return _weigh_all(common, rows, totals, world, scope)


def _rank_few(seeds: list[Seed], scope: Scope) -> Ranked:
    totals: dict[int, float] = {}
    for seed in seeds:
        for row, weight in zip(seed.rows.tolist(), seed.weights.tolist(), strict=False):
            totals[row] = totals.get(row, 0.0) + weight
    ranked = [(row, round(totals[row] * 1e6) / 1e6) for row in sorted(totals) if scope is None or row in scope]
    ranked.sort(key=itemgetter(1), reverse=True)
    return iter(ranked)


def _add_rare(seeds: list[Seed], world: World) -> tuple[Array, Array]:
    rows, weights = np.concatenate([seed.rows for seed in seeds]), np.concatenate([seed.weights for seed in seeds])
    if not len(rows):
        return rows, weights
    if len(world.ids) <= LARGE:  # a total for every entity is quicker than sorting the rows
        totals = np.bincount(rows, weights)
        rows = totals.nonzero()[0]
        return rows, totals[rows]
    rows, positions = np.unique(rows, return_inverse=True)
    return rows, np.bincount(positions, weights)


def _may_single_out(common: list[Posting], world: World) -> bool:
    """Few would have them all by chance: a brand, a series, a noun and a size, but not "iron sword"."""
    size = len(world.rows)
    return len(common) > 2 and size * math.prod([len(posting.rows) / size for posting in common]) <= MANY


def _weigh_all(common: list[Posting], rows: Array, totals: Array, world: World, scope: Scope) -> Ranked:
    """The `totals` of these `rows` are known already."""
    everyone = np.zeros(len(world.ids))
    for weight, having in common:
        np.add.at(everyone, having, weight)
    everyone[rows] = totals
    within = None if scope is None else np.sort(as_array(scope))
    totals = everyone if within is None else everyone[within]
    close = np.flatnonzero(totals > _WORTH_SORTING * totals.max(initial=0))
    return _in_order(close if within is None else within[close], totals[close], None)


def _in_order(rows: Array, totals: Array, scope: Scope) -> Ranked:
    totals = totals.round(6)
    order = (-totals).argsort(kind="stable")
    ranked = zip(rows[order].data, totals[order].data, strict=True)
    return ranked if scope is None else (item for item in ranked if item[0] in scope)


def add_up(pieces: Sequence[Piece], world: World) -> bool:
    """Whether they say more together than apart: two are one entity's, or they spell a word or an amount of one."""
    seen = set[int]()
    for piece in pieces:
        seed = seed_of(piece, world)
        if seed.common or (seed.keys and piece.unit) or not seen.isdisjoint(seed.rows.data):
            return True
        seen.update(seed.rows.data)
    return bool(seeds_of_runs(closed_runs(pieces), world))


def having_rarest(seeds: Sequence[Seed], world: World, scope: Scope, most: int) -> list[int]:
    """The first so many that have the rarest piece, for when even that is too common to retrieve by."""
    keys = max((seed for seed in seeds if seed.keys), key=lambda seed: seed.rarity, default=NO_SEED).keys
    rows = (row for key in keys[:1] for row in rows_having(key, world).data)
    return list(islice((row for row in rows if scope is None or row in scope), most))
