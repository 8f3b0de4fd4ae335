"""Weigh a claim against all that is written about each option.

No clue rules an option out, since a description leaves most things unsaid. Each gives every option a value, and what
counts is an option's lead over the last; or, where the claim is denied, how far it is behind the first.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from spacy_disambig.dialogue.replies.claims import Claim
from spacy_disambig.lang.lacks import lacked
from spacy_disambig.lang.periods import read_periods
from spacy_disambig.lang.stems import likeness, stem
from spacy_disambig.linking.comparison.meaning import cosines_with, nearness
from spacy_disambig.linking.match import Term
from spacy_disambig.world.bags import BagOfWords
from spacy_disambig.world.world import World

_OPENING = 15  # content words; what a description says first is what people remember
_ALIKE = 0.5
_UNDATED = 3  # years; an option with no date is as likely as one that is this far off
_MOST_COMPARED = 50  # options, for the spelling of each of their words
_SHORTEST_BAG = 20  # content words; below this, lengths are as good as equal


class Clue(NamedTuple):
    feature: str
    values: Sequence[float]  # by option
    reason: str  # for one that is ahead
    denial: str  # for one that is behind, where the claim is denied


def weigh(claim: Claim, text: str, rows: Sequence[int], world: World) -> Iterator[tuple[int, Term]]:
    """Each term, with the position of its option."""
    bags = [world.bags.of(world.entities[row]) for row in rows]
    said = text[claim.telling[0].start : claim.telling[-1].end]
    is_lacked = any(stem(word, world.language) in bag.lacks for word in claim.telling for bag in bags)
    near = [] if is_lacked else nearness(cosines_with(said, rows, world))  # to a model, "no eggs" is near "eggs"
    clues = [
        *_words(claim, bags, world),
        *_phrases(claim, bags, world),
        *_periods(claim, bags, world),
        *_order_in_time(claim, bags, world),
        Clue("meaning", near, f'nearer in meaning to "{said}"', f'further in meaning from "{said}"'),
    ]
    for feature, values, reason, denial in clues:
        base = max(values, default=0) if claim.is_denied else min(values, default=0)
        for i, value in enumerate(values):
            if value != base:
                yield i, Term(feature, abs(value - base), denial if claim.is_denied else reason)


def _words(claim: Claim, bags: list[BagOfWords], world: World) -> Iterator[Clue]:
    unfound, also_lacked = [], lacked(claim.words, world.language)  # "the one about a man with no name"
    for key, word in {stem(word, world.language): word for word in claim.telling}.items():
        lacks = [key in bag.lacks and word.start not in also_lacked for bag in bags]
        places = [[] if lack else bag.places.get(key, []) for bag, lack in zip(bags, lacks, strict=True)]
        quoted, rarity = f'"{word.text}"', world.bags.rarity(key)
        if any(lacks) and not any(places):
            unsaid = [-rarity * lack for lack in lacks]
            yield Clue(
                "rare_word", unsaid, f"another's description denies {quoted}", f"its description denies {quoted}"
            )
            continue
        has = [rarity * bool(found) for found in places]
        yield Clue("rare_word", has, f"its description has {quoted}", f"its description lacks {quoted}")
        stress = [rarity * _stress(found) for found in places]
        yield Clue("stressed_word", stress, f"{quoted} comes early or often", f"{quoted} is not stressed")
        if not any(places) and len(bags) <= _MOST_COMPARED:
            alike = [_nearest_spelling(key, bag) for bag in bags]
            yield Clue("near_spelling", alike, f"has a word like {quoted}", f"has no word like {quoted}")
        unfound += [] if any(places) else [word]
    if unfound:
        brevity = [-math.log(max(bag.length, _SHORTEST_BAG)) for bag in bags]
        yield Clue("untold", brevity, "more may be true of it than is written", "more is written about it")


def _stress(places: list[int]) -> float:
    return _OPENING / (_OPENING + places[0]) + math.log(len(places)) / 2 if places else 0


def _nearest_spelling(key: str, bag: BagOfWords) -> float:
    best = max((likeness(key, other) for other in bag.places), default=0)
    return best if best >= _ALIKE else 0


def _phrases(claim: Claim, bags: list[BagOfWords], world: World) -> Iterator[Clue]:
    for first, second in pairwise(claim.telling):
        pair = (stem(first, world.language), stem(second, world.language))
        quoted, has = f'"{first.text}" next to "{second.text}"', [pair in bag.pairs for bag in bags]
        yield Clue("word_pair", has, f"has {quoted}", f"lacks {quoted}")


def _periods(claim: Claim, bags: list[BagOfWords], world: World) -> Iterator[Clue]:
    """People misremember dates, so one that is dated near the period is ahead of one that is dated far from it."""
    for word, years in read_periods(claim.words, world.language):
        if len(years) > 1:
            within = [any(year in years for year in bag.years) for bag in bags]
            yield Clue("period", within, f'has a year in "{word.text}"', f'has no year in "{word.text}"')
        dates = (bag.year for bag in bags)
        gaps = (_UNDATED if date is None else max(years[0] - date, date - years[-1], 0) for date in dates)
        near = [-math.log1p(gap) for gap in gaps]
        yield Clue("near_date", near, f'its date suits "{word.text}" better', f'its date suits "{word.text}" less')


def _order_in_time(claim: Claim, bags: list[BagOfWords], world: World) -> Iterator[Clue]:
    replies = world.language.replies
    dates = [bag.year for bag in bags if bag.year is not None]
    is_lowered = any(word.lex.form in world.language.lowering_degrees for word in claim.words)
    for word in claim.telling if len(dates) == len(bags) else ():
        is_later = word.lex.form in replies["later"]
        if is_later or word.lex.form in replies["earlier"]:
            extreme = max(dates) if is_later != is_lowered else min(dates)
            quoted = f'"{word.text}" by its date'
            yield Clue("date_order", [date == extreme for date in dates], f"is {quoted}", f"is not {quoted}")
