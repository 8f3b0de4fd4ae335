"""Talk about a crowd: list its members, and read a reply to a question about it (see matching/crowds.py)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.match import Fit
from spacy_disambig.linking.model import Scored
from spacy_disambig.linking.reading.turn import Setting
from spacy_disambig.linking.retrieval.typos import corrected_readings
from spacy_disambig.linking.table.groups import by_words, divide, divide_by_degree, gather, is_crowd, rows_of
from spacy_disambig.types import Mention, Option
from spacy_disambig.world import keys
from spacy_disambig.world.block import Block
from spacy_disambig.world.world import World

Split = dict[str, list[int]]  # a label -> the rows that it covers

MOST_LISTED = 200  # of the entities that a result's question is about, and of those of each option
_FIRST_TRIED = 24  # members, which rule out most ways to split a crowd
_MOST_TRIED = 500  # different places, or different things


def rows_in_order(chosen: Sequence[Scored]) -> list[int]:
    """Best first, and equals in the world's order. That order has no part in any choice."""
    chosen = sorted(chosen, key=lambda item: (-item.score, item.fit.row))
    if not is_crowd([item.fit for item in chosen]):
        return [item.fit.row for item in chosen]
    levels = (rows_of([item.fit for item in equals]) for _, equals in groupby(chosen, lambda item: item.score))
    rows: list[int] = np.concatenate(list(map(np.sort, levels))).tolist()
    return rows


def shortened(mention: Mention) -> Mention:
    """As users see it. The dialogue's state keeps the whole of a crowd, so that a reply may pick any member."""
    if mention.qualifiers:
        mention = replace(mention, qualifiers=tuple(map(shortened, mention.qualifiers)))
    # A catalog's question has an option for each name, and lists them page by page.
    if mention.status != "ambiguous" or len(mention.entities) <= MOST_LISTED or mention.ambiguity:
        return mention
    options = tuple(Option(option.label, option.entities[:MOST_LISTED]) for option in mention.options)
    listed = {*mention.entities[:MOST_LISTED], *(entity for option in options for entity in option.entities)}
    return replace(mention, entities=tuple(filter(listed.__contains__, mention.entities)), options=options)


def first_lookalikes(rows: Sequence[int], count: int, world: World) -> tuple[list[list[int]], int]:
    """The first so many groups that no words tell apart, and how many such groups there are."""
    members = np.array(rows)
    looks = world.blocks.appearances(members)
    groups: list[list[int]] = []
    is_left = np.ones(len(rows), bool)
    while len(groups) < count and is_left.any():
        is_alike = looks == looks[is_left.argmax()]
        groups.append(members[is_alike].tolist())
        is_left &= ~is_alike
    looks.sort()
    return groups, 1 + int(np.count_nonzero(looks[1:] != looks[:-1]))


def splits_of_crowd(
    rows: Sequence[int], split: Callable[[Sequence[int]], dict[str, Split]], world: World
) -> dict[str, Split]:
    """As `split(rows)`, by trying one member in each place, and one of each kind. It gives up on too many of them."""
    hopeful = [aspect for aspect, found in split(rows[:: len(rows) // _FIRST_TRIED]).items() if len(found) > 1]
    members, columns, splits = np.array(rows if hopeful else ()), world.index.columns, {}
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


def stand_ins_for_reply(
    pool: Sequence[str], options: Sequence[Option], words: list[Word], world: World, setting: Setting
) -> list[Fit]:
    """Blank fits for the pool, in groups whose members this reply can't tell apart."""
    language = world.language
    mended = [new for word in words for reading in corrected_readings([word], world, prose=False) for new in reading]

    def cuts(crowd: Block) -> Iterator[int]:
        yield from by_words(crowd, words, world)
        yield from by_words(crowd, mended, world)
        yield from (crowd.among(world.rows_of(option.entities)) for option in options)
        yield from crowd.by_key(keys.DESCRIBED)
        for holder in filter(None, (setting.location, setting.speaker, setting.addressee)):
            yield from crowd.around([holder])
        if any(word.lex.form in language.pronouns or word.lex.role in (Role.MY, Role.YOUR) for word in words):
            yield from crowd.by_shape_of_holders()
            for word in (word for word, role in language.roles.items() if role == Role.YOUR):
                yield from crowd.by_key(keys.WORD + word)

    fits = divide(gather(world.blocks.of(world.rows_of(pool))), cuts)
    for word in words:
        fits = divide_by_degree(fits, word.lex.root, world)
    return fits
