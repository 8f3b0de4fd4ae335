"""List and split the entities that a question is about, where they are too many to look at one by one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from spacy_disambig.types import Mention, Option
from spacy_disambig.world.block import as_array
from spacy_disambig.world.world import World

Split = dict[str, list[int]]  # a label -> the rows that it covers

MOST_LISTED = 200  # of the entities that a result's question is about, and of those of each option
_FIRST_TRIED = 24  # members, which rule out most ways to split them
_MOST_TRIED = 500  # different places, or different things


def shortened(mention: Mention) -> Mention:
    """The mention as users see it. The dialogue's state keeps every entity, so that a reply may pick any."""
    if mention.qualifiers:
        mention = replace(mention, qualifiers=tuple(map(shortened, mention.qualifiers)))
    # A question that names its ambiguity has an option for each name, and lists them page by page.
    if mention.status != "ambiguous" or len(mention.entities) <= MOST_LISTED or mention.ambiguity:
        return mention
    options = tuple(Option(option.label, option.entities[:MOST_LISTED]) for option in mention.options)
    listed = {*mention.entities[:MOST_LISTED], *(entity for option in options for entity in option.entities)}
    entities = tuple(islice(filter(listed.__contains__, mention.entities), len(listed)))
    return replace(mention, entities=entities, options=options)


def first_lookalikes(rows: Sequence[int], count: int, world: World) -> tuple[list[list[int]], int]:
    """The first so many groups that no words tell apart, and how many such groups there are."""
    members = as_array(rows)
    looks = world.blocks.appearances(members)
    groups: list[list[int]] = []
    is_left = np.ones(len(rows), bool)
    while len(groups) < count and is_left.any():
        is_alike = looks == looks[is_left.argmax()]
        groups.append(members[is_alike].tolist())
        is_left &= ~is_alike
    looks.sort()
    return groups, 1 + int(np.count_nonzero(looks[1:] != looks[:-1]))


def splits_of_many(
    rows: Sequence[int], split: Callable[[Sequence[int]], dict[str, Split]], world: World
) -> dict[str, Split]:
    """As `split(rows)`, by trying one member in each place, and one of each kind. It gives up on too many of them."""
    hopeful = [aspect for aspect, found in split(rows[:: len(rows) // _FIRST_TRIED]).items() if len(found) > 1]
    members, columns, splits = as_array(rows if hopeful else ()), world.index.columns, {}
    for by_holder in {aspect.startswith("holder") for aspect in hopeful}:
        sorts = (
            columns["location"][members] * (len(world.ids) + 1) + columns["part_of"][members]
            if by_holder
            else columns["look"][members]
        )
        firsts = np.sort(np.unique(sorts, return_index=True)[1])
        sort_of = dict(zip(members[firsts].tolist(), sorts[firsts].tolist(), strict=True))
        for aspect, found in split(list(sort_of)).items() if len(firsts) <= _MOST_TRIED else ():
            if aspect.startswith("holder") == by_holder and len(found) > 1:
                splits[aspect] = {
                    label: members[np.isin(sorts, [sort_of[row] for row in tried])].tolist()
                    for label, tried in found.items()
                }
    return splits
