"""Evidence from vectors: "who fits hooves" is nearer to "a man who shoes horses" than to "she forges swords".

No cosine tells a right answer from a thing that is not there, so meaning only compares candidates. It takes from
those that are further and adds to none, and so can't turn ordinary prose into a link.
"""

from collections.abc import Sequence

from spacy_disambig.world.world import World

_UNIT = 0.1  # of cosine
_MOST_UNITS = 3.0  # however much nearer one is, the words must do the rest
_MOST_CANDIDATES = 2000


def cosines_with(text: str, rows: Sequence[int], world: World) -> list[float]:
    """All zeros, where there are no vectors or too many entities."""
    if world.meanings is None or len(rows) > _MOST_CANDIDATES:
        return [0.0] * len(rows)
    return world.meanings.similarity(text, rows)


def nearness(cosines: Sequence[float]) -> list[float]:
    """In units of evidence: 0 for the nearest, and less for the others."""
    best = max(cosines, default=0)
    return [max((cosine - best) / _UNIT, -_MOST_UNITS) for cosine in cosines]
