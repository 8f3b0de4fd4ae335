"""Turn a crowd's scored stand-ins back into entities, as far as anyone will look."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from spacy_disambig.linking.evidence.context import lower_prior
from spacy_disambig.linking.table.groups import like
from spacy_disambig.world.block import Block, Group
from spacy_disambig.world.postings import Array
from spacy_disambig.world.world import World

if TYPE_CHECKING:
    from spacy_disambig.linking.model import Scored

LISTED = 100  # of a crowd, the best so many are ranked one by one


def _for_part(item: "Scored", group: Group, bits: int) -> "Scored":
    part = group.part(bits, stand_ins=1)
    return item.like(like(item.fit, part.first, part if part.size > 1 else None))


def one_for_each_group(scored: list["Scored"]) -> list["Scored"]:
    """Should two stand-ins differ, the better supported one speaks for the group, which can only add doubt."""
    best: dict[Group, Scored] = {}
    for item in scored:
        group = item.fit.group
        if group is not None and (group not in best or len(item.fit.terms) > len(best[group].fit.terms)):
            best[group] = item
    single = [item for item in scored if item.fit.group is None]
    return single + [
        item if group.stand_ins == 1 else _for_part(item, group, group.bits) for group, item in best.items()
    ]


def weigh_priors(scored: list["Scored"], rivals: list["Scored"], world: World) -> list["Scored"]:
    """Nothing else hangs on a prior, so groups are divided by it last, and not measured again."""
    priors = list(_by_prior(scored, world))
    highest = max(prior for _, prior in (priors if len(rivals) == len(scored) else _by_prior(rivals, world)))
    for item, prior in priors:
        terms = [term for term in item.terms if term.feature != "prior"]
        place = next(
            (i for i, term in enumerate(terms) if term.feature in ("specific", "generic", "crowd")), len(terms)
        )
        item.terms = terms[:place] + ([lower_prior(prior, highest)] if prior < highest else []) + terms[place:]
    return [item for item, _ in priors]


def _by_prior(scored: list["Scored"], world: World) -> Iterator[tuple["Scored", float]]:
    for item in one_for_each_group(scored):
        if (group := item.fit.group) is None:
            yield item, world.entities[item.fit.row].prior
        else:
            parts = ((prior, bits & group.bits) for prior, bits in group.block.by_prior())
            yield from ((_for_part(item, group, bits), prior) for prior, bits in parts if bits)


def unfold(ranked: list["Scored"], count: int, world: World) -> list["Scored"]:
    """The first `count` entities come one by one, in the order of their scores and ids; groups hold the rest."""
    unfolded: list[Scored] = []
    for _, equals in groupby(ranked, lambda item: item.score):
        items = list(equals)
        unfolded += _unfold_equals(items, count - len(unfolded), world) if len(unfolded) < count else items
    return list(_set_twins_apart(unfolded, world))


def _unfold_equals(equals: list["Scored"], count: int, world: World) -> list["Scored"]:
    members: dict[Block, int] = defaultdict(int)
    for item in equals:
        if item.fit.group is not None:
            members[item.fit.group.block] |= item.fit.group.bits
    # Only those up to a crowd's `count`th member can be among the first.
    early = {crowd: np.flatnonzero(crowd.flags(bits))[:count] for crowd, bits in members.items()}
    found = []
    for item in equals:
        if (group := item.fit.group) is None:
            found.append(item)
            continue
        end = early[group.block].item(-1) + 1
        taken = group.bits & ((1 << end) - 1)
        found += (item.like(like(item.fit, row)) for row in group.block.rows[_positions(taken)].tolist())
        if taken != group.bits:
            found.append(_for_part(item, group, group.bits ^ taken))
    return sorted(found, key=lambda item: world.ids[item.fit.row])


def _positions(bits: int) -> Array:
    packed = np.frombuffer(bits.to_bytes(math.ceil(bits.bit_length() / 8), "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little").nonzero()[0]


def _set_twins_apart(ranked: list["Scored"], world: World) -> Iterator["Scored"]:
    """The policy asks which look like the best one, so each group must do so wholly or not at all."""
    best = ranked[0].fit.row
    for item in ranked:
        group = item.fit.group
        twins = 0 if group is None else group.bits & world.blocks.twins_of(best, group.block)
        if group is None or twins in (0, group.bits):
            yield item
        else:
            yield from (_for_part(item, group, bits) for bits in (twins, group.bits ^ twins))
