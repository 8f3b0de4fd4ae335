"""Look a piece up in the index, in every spelling: which entities have it, and how much that says about them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from spacy_disambig.lang.likeness import SHORTEST_CLIPPING, as_clipping, nicknames_of, sound_of
from spacy_disambig.lang.pieces import LETTERED, Piece, Sort, close_up, parts_of_code
from spacy_disambig.lang.typos import USUAL
from spacy_disambig.linking.retrieval.typos import corrected_readings
from spacy_disambig.world.keys import SPELLING, WORD
from spacy_disambig.world.postings import Array
from spacy_disambig.world.spellings import INITIALS, OPENING, SOUND
from spacy_disambig.world.world import World

RARE_CODE = 0.8  # in rarity; unlike "1080p", which many have
_COMMON = 3000  # entities; a spelling that more of them have retrieves none by itself
_CODE = 3  # times the weight of a word
_SHORT_RUN = 4  # letters
_INEXACT = 0.7  # of the weight of the very piece
_SMALLEST_WORLD = 100  # among fewer entities, a word that only one has may still be an everyday one


class Posting(NamedTuple):
    weight: float
    rows: Array  # in order


class Likeness(NamedTuple):
    """The other words that a piece may stand for. Each is empty where it can't stand for one in that way."""

    initials: str
    nicknames: frozenset[str]
    slip: str
    clipping: str
    sound: str


class Seed(NamedTuple):
    """How a piece retrieves."""

    keys: tuple[str, ...]  # its spellings that some entity has
    rarity: float  # from near 0, if all entities have it, to 1
    rows: Array  # that have a spelling which is not common
    weights: Array  # for each of the rows
    common: Posting | None = None  # the weightiest of its other spellings
    owners: Sequence[int] = ()  # of a model number that hardly any other has
    likeness: Likeness | None = None


NO_SEED = Seed((), 1.0, np.zeros(0, np.int32), np.zeros(0))


def seed_of(piece: Piece, world: World) -> Seed:
    if piece.sort == Sort.GLUE:
        return NO_SEED
    word = piece.word
    key = SPELLING, piece.key, piece.closed, piece.sort, word.text, word.capital
    seed: Seed | None = world.memo.get(key)
    if seed is None:
        seed = _seed(_own_spellings(piece), _other_spellings(piece, world), world, _ids(piece, world))
        if piece.sort == Sort.CODE:
            owners = seed.rows[seed.weights > RARE_CODE].tolist()
            seed = seed._replace(weights=seed.weights**2 * _CODE, owners=owners)
        elif seed.keys and piece.sort in LETTERED and any(likeness := _likeness(piece, world)):
            seed = seed._replace(likeness=likeness)
        world.memo.keep(key, seed)
    return seed


def _likeness(piece: Piece, world: World) -> Likeness:
    said, word, language, count = piece.closed, piece.word, world.language, world.index.postings.count
    is_rare, is_upper = piece.sort == Sort.RARE, word.text.isupper()
    sound = sound_of(said) if language.goes_by_sound and word.text.isalpha() and not is_upper else ""
    return Likeness(
        said if (is_rare or is_upper) and count(SPELLING + INITIALS + said) else "",
        nicknames_of(said) if (is_rare or word.capital) and world.vocabulary.people else frozenset(),
        said if USUAL.suspects(said, word.lex.real) and not (word.capital and is_upper) else "",
        as_clipping(piece, language),
        sound if sound and count(SPELLING + SOUND + sound) else "",
    )


def seeds_of_runs(closed_runs: Iterable[str], world: World) -> list[Seed]:
    """Of the neighbours that spell a word or a code of the world's when they are run together."""
    words, count, seeds = world.vocabulary.words, world.index.postings.count, []
    for closed in closed_runs:
        if closed in words or ((len(closed) < _SHORT_RUN or not closed.isalpha()) and count(SPELLING + closed)):
            key = SPELLING, closed
            seeds.append(world.memo.get(key) or world.memo.keep(key, _seed([closed], (), world)))
    return seeds


def is_indexed(spelling: str, world: World) -> bool:
    """Whether some entity has it. This costs less than its rows."""
    count = world.index.postings.count
    return bool((spelling in world.vocabulary.words and count(WORD + spelling)) or count(SPELLING + spelling))


def has_seed(piece: Piece, world: World) -> bool:
    """Whether some entity has a word in any spelling."""
    return any(map(is_indexed, chain(_own_spellings(piece), _other_spellings(piece, world)), repeat(world)))


def _own_spellings(piece: Piece) -> Iterable[str]:
    return dict.fromkeys((piece.key, piece.closed, piece.word.lex.key if len(piece.words) == 1 else piece.key))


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
        yield from sorted(nicknames_of(piece.closed)) if is_named and world.vocabulary.people else ()
        if not (word.lex.real or word.text.isupper()):
            yield from (part.key for reading in corrected_readings([word], world, prose=False) for part in reading)


def _ids(piece: Piece, world: World) -> list[int]:
    """An id may be typed in any case."""
    if piece.sort != Sort.CODE:
        return []
    said = "-".join([word.text for word in piece.words])
    ids = (spell(text) for text in (said, said.replace("-", "_")) for spell in (str, str.upper, str.lower))
    return sorted({world.rows[found] for found in ids if found in world.rows and close_up(found) == piece.key})


def _seed(exact: Iterable[str], inexact: Iterable[str], world: World, ids: Sequence[int] = ()) -> Seed:
    found, most = [*map(str, ids)], 0
    rare, common = [Posting(1.0, np.array(ids, np.int32))] if ids else [], list[Posting]()
    for share, keys in ((1.0, exact), (_INEXACT, dict.fromkeys(inexact))):
        for key in keys:
            if count := len(rows := rows_having(key, world)):
                found.append(key)
                most = max(most, count) if share == 1 or not most else most
                (common if count > _COMMON else rare).append(Posting(share * _rarity(count, world), rows))
    if not found:
        return NO_SEED
    return Seed(tuple(found), _rarity(most or 1, world), *_greatest(rare), max(common, key=itemgetter(0), default=None))


def rows_having(spelling: str, world: World) -> Array:
    """In order. No entity is indexed under the same text both as a word and as another spelling."""
    postings = world.index.postings
    rows = postings.rows(SPELLING + spelling)
    if spelling not in world.vocabulary.words:
        return rows
    as_word = postings.rows(WORD + spelling)
    return np.sort(np.concatenate([as_word, rows]), kind="stable") if len(rows) else as_word


def _greatest(postings: list[Posting]) -> tuple[Array, Array]:
    """Each of the rows once, and the greatest weight that it has."""
    if len(postings) == 1:
        weight, rows = postings[0]
        return rows, np.array(weight).repeat(len(rows))
    weights: dict[int, float] = {}
    for weight, rows in sorted(postings, key=itemgetter(0)):
        weights.update(dict.fromkeys(rows.tolist(), weight))
    return np.fromiter(weights, np.int32, len(weights)), np.fromiter(weights.values(), float, len(weights))


def _rarity(count: int, world: World) -> float:
    size = max(len(world.rows), _SMALLEST_WORLD)
    return math.log(1 + size / count) / math.log(1 + size)
