"""Rank entities for any text, taking all of it for one name. Unlike a turn, it is never found to be no reference."""

import math
from collections.abc import Set
from itertools import islice

from spacy_disambig.lang.pieces import read_pieces
from spacy_disambig.lang.words import split_words
from spacy_disambig.linking.explanations import reasons_for
from spacy_disambig.linking.scan.alignment import Alignment
from spacy_disambig.linking.scan.shortlist import by_overlap, having_rarest
from spacy_disambig.linking.scan.stretches import LONGEST, Manner, Stretch, looks_like_a_title
from spacy_disambig.linking.scan.terms import compare, find_explained
from spacy_disambig.linking.weights import preset
from spacy_disambig.types import Candidate
from spacy_disambig.world.world import World

_SPARE = 30  # more are compared than are wanted, since the comparison reorders them


def search(text: str, world: World, most: int, among: Set[int] | None) -> list[Candidate]:
    pieces = read_pieces(split_words(text, world.language), text, world.language)[:LONGEST]
    stretch = Stretch(pieces, None, world, Manner(is_listing=looks_like_a_title(pieces)))
    ranked = islice(by_overlap(stretch.seeds, stretch.closed_runs, world, among), most + _SPARE)
    indexes = [index for index, _ in ranked] or having_rarest(stretch.seeds, world, among, most + _SPARE)
    window = range(len(pieces))
    found = compare(find_explained([Alignment(stretch, index) for index in indexes], stretch, window), stretch, window)
    top = max([0.0, *(candidate.score for candidate in found)])
    total = math.fsum([math.exp(-top), *(math.exp(candidate.score - top) for candidate in found)])
    return [
        Candidate(
            world.ids[one.alignment.index],
            int(1e6 * math.exp(one.score - top) / total) / 1e6,
            one.tier,
            reasons_for(one.terms, preset()),
        )
        for one in found[:most]
    ]
