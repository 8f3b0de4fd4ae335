"""Retrieve the few entities that share the most with some pieces, by any spelling. Rare pieces count for most."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from spacy_disambig.lang.likeness import SHORTEST_CLIPPING, as_clipping, namesakes_of, sound_of
from spacy_disambig.lang.pieces import Piece, Sort, close_up, closed_runs, parts_of_code
from spacy_disambig.linking.retrieval.typos import corrected_readings
from spacy_disambig.linking.setting import Scope
from spacy_disambig.world.keys import SPELLING, WORD
from spacy_disambig.world.postings import MANY, Array
from spacy_disambig.world.spellings import INITIALS, OPENING, SOUND
from spacy_disambig.world.world import LARGE, World

_COMMONEST = 3000  # entities; a word that more of them have retrieves none
_RUNNERS_UP = 6
_CODE = 3  # times the weight of a word
_SHORT_RUN = 4  # letters
_INEXACT = 0.7  # of the weight of the very piece
_SMALLEST_WORLD = 100  # among fewer entities, a word that only one has may still be an everyday one


class Seed(NamedTuple):
    """How a piece retrieves."""

    keys: tuple[str, ...]  # its spellings that some entity has
    rarity: float  # from near 0, if all entities have it, to 1
    rows: Array
    weights: Array  # for each of the rows


_NO_SEED = Seed((), 1.0, np.zeros(0, np.int32), np.zeros(0))


def seed_of(piece: Piece, world: World) -> Seed:
    if piece.sort == Sort.GLUE:
        return _NO_SEED
    word = piece.word
    key = SPELLING, piece.key, piece.closed, piece.sort, word.text, word.capital
    seed: Seed | None = world.memo.get(key)
    if seed is None:
        seed = _seed(_own_spellings(piece), _other_spellings(piece, world), world, _ids(piece, world))
        world.memo.keep(
            key, seed := seed._replace(weights=seed.weights**2 * _CODE) if piece.sort == Sort.CODE else seed
        )
    return seed


def spellings_had(piece: Piece, world: World) -> list[str]:
    """The keys of a word's seed, without the cost of its rows. Only its own, if some entity has one of those."""
    words, count = world.vocabulary.words, world.index.postings.count

    def had(keys: Iterable[str]) -> list[str]:
        return [key for key in keys if (key in words and count(WORD + key)) or count(SPELLING + key)]

    return had(_own_spellings(piece)) or had(_other_spellings(piece, world))


def _own_spellings(piece: Piece) -> Iterable[str]:
    return dict.fromkeys((piece.key, piece.closed, piece.word.key if len(piece.words) == 1 else piece.key))


def _other_spellings(piece: Piece, world: World) -> Iterator[str]:
    word, is_named = piece.word, piece.sort == Sort.RARE or piece.word.capital
    if piece.sort == Sort.CODE:
        # The first that some entity has gives the rarity, so their order must be the same in every process.
        yield from sorted(parts_of_code(piece.key), key=lambda part: (-len(part), part))
        yield from (part.key for part in piece.words if not part.key.isalpha() and part.lex.number is None)
    elif piece.sort != Sort.NUMBER and piece.closed not in world.vocabulary.words:
        yield from [SOUND + sound_of(piece.closed)] if world.language.goes_by_sound else ()
        yield from [INITIALS + piece.closed] if piece.sort == Sort.RARE or word.text.isupper() else ()
        if clipping := as_clipping(piece, world.language):
            yield OPENING + clipping[:SHORTEST_CLIPPING]
        yield from sorted(namesakes_of(piece.closed)) if is_named and world.vocabulary.people else ()
        if not word.text.isupper():
            yield from (part.key for reading in corrected_readings([word], world, prose=False) for part in reading)


def _ids(piece: Piece, world: World) -> list[int]:
    """An id may be typed in any case."""
    if piece.sort != Sort.CODE:
        return []
    said = "-".join([word.text for word in piece.words])
    ids = (spell(text) for text in (said, said.replace("-", "_")) for spell in (str, str.upper, str.lower))
    return sorted({world.rows[found] for found in ids if found in world.rows and close_up(found) == piece.key})


def _seed(exact: Iterable[str], inexact: Iterable[str], world: World, ids: Sequence[int] = ()) -> Seed:
    postings, found, most = world.index.postings, [*map(str, ids)], 0
    shared = [(1.0, np.array(ids, np.int32))] if ids else []
    for share, keys in ((1.0, exact), (_INEXACT, inexact)):
        for key in dict.fromkeys(filter(None, keys)):
            as_word = postings.count(WORD + key) if key in world.vocabulary.words else 0
            if count := as_word + postings.count(SPELLING + key):
                found.append(key)
                most = max(most, count) if share == 1 or not most else most
                weight = share * _rarity(count, world)
                for prefix, its_count in ((WORD, as_word), (SPELLING, count - as_word)):
                    if its_count and count <= _COMMONEST:
                        shared.append((weight, postings.read(prefix + key)[0]))
    if not found:
        return _NO_SEED
    return Seed(tuple(found), _rarity(most or 1, world), *_greatest(shared))


def _greatest(shared: list[tuple[float, Array]]) -> tuple[Array, Array]:
    """Each of the rows once, and the greatest weight that it has."""
    if len(shared) == 1:
        weight, rows = shared[0]
        return rows, np.full(len(rows), weight)
    weights: dict[int, float] = {}
    for weight, rows in sorted(shared, key=itemgetter(0)):
        weights.update(dict.fromkeys(rows.tolist(), weight))
    return np.fromiter(weights, np.int32, len(weights)), np.fromiter(weights.values(), float, len(weights))


def _rarity(count: int, world: World) -> float:
    size = max(len(world.rows), _SMALLEST_WORLD)
    return math.log(1 + size / count) / math.log(1 + size)


def _seed_of_run(closed: str, world: World) -> Seed:
    seed: Seed | None = world.memo.get((SPELLING, closed))
    return world.memo.keep((SPELLING, closed), _seed([closed], (), world)) if seed is None else seed


def by_overlap(
    seeds: Sequence[Seed], closed_runs: Iterable[str], world: World, scope: Scope, most: int
) -> list[tuple[int, float]]:
    """So many entities, each with the weight of what it shares, the greatest first."""
    return list(islice(_rank(seeds, closed_runs, world, scope), most))


def _rank(seeds: Sequence[Seed], closed_runs: Iterable[str], world: World, scope: Scope) -> Iterator[tuple[int, float]]:
    found = [seed for seed in {id(seed): seed for seed in seeds}.values() if len(seed.rows)]
    found += (_seed_of_run(closed, world) for closed in closed_runs if _is_indexed(closed, world))
    if not found:
        return iter(())
    rows, weights = np.concatenate([seed.rows for seed in found]), np.concatenate([seed.weights for seed in found])
    if len(world.ids) <= LARGE:  # a total for every entity is quicker than sorting the rows
        totals = np.bincount(rows, weights)
        rows = totals.nonzero()[0]
        totals = totals[rows]
    else:
        rows, positions = np.unique(rows, return_inverse=True)
        totals = np.bincount(positions, weights)
    totals = totals.round(6)
    order = (-totals).argsort(kind="stable")
    ranked = zip(rows[order].data, totals[order].data, strict=True)
    return ranked if scope is None else (item for item in ranked if item[0] in scope)


def _is_indexed(closed: str, world: World) -> bool:
    is_short_or_mixed = len(closed) < _SHORT_RUN or not closed.isalpha()
    return closed in world.vocabulary.words or (is_short_or_mixed and world.index.postings.count(SPELLING + closed) > 0)


def add_up(pieces: Sequence[Piece], world: World) -> bool:
    """Whether they say more together than apart: two are one entity's, or they spell a word or an amount of one."""
    seen = set[int]()
    for piece in pieces:
        seed = seed_of(piece, world)
        if seed.keys and (piece.unit or not len(seed.rows) or not seen.isdisjoint(seed.rows.data)):
            return True
        seen.update(seed.rows.data)
    return any(_is_indexed(closed, world) for closed in closed_runs(pieces))


def shortlist(seeds: Sequence[Seed], closed_runs: Iterable[str], world: World, scope: Scope) -> list[int]:
    """All that share the most, and a few more. None where too many share it to tell."""
    best, tied = list[tuple[int, float]](), 0
    for row, total in islice(_rank(seeds, closed_runs, world, scope), MANY + 1):
        if len(best) == tied + _RUNNERS_UP:
            # Equals stand or fall together, so that the order of the world decides nothing.
            return [other for other, greater in best if greater > total]
        best.append((row, total))
        tied += total == best[0][1]
    return [row for row, _ in best] if tied <= MANY else []


def having_rarest(seeds: Sequence[Seed], world: World, scope: Scope, most: int) -> list[int]:
    """The first so many that have the rarest piece, for when even that is too common to retrieve by."""
    keys = max((seed for seed in seeds if seed.keys), key=lambda seed: seed.rarity, default=_NO_SEED).keys
    rows = (
        row
        for key in keys[:1]
        for prefix in (WORD, SPELLING)
        for row in world.index.postings.read(prefix + key)[0].data
    )
    return list(islice((row for row in rows if scope is None or row in scope), most))
