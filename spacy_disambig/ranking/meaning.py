"""Evidence from vectors: "who shoes horses" is nearer to "a farrier" than to "a swordsmith".

No cosine tells a right answer from a thing that is not there, so meaning only ever compares candidates that the
words allow. It adds nothing to what they have between them, and so can't turn ordinary prose into a link.
"""

from collections.abc import Sequence

from spacy_disambig.world.world import World

_UNIT = 0.1  # of cosine
_MOST_UNITS = 3.0  # however much nearer one is, the words must do the rest
_MOST_CANDIDATES = 200


def nearness(text: str, rows: Sequence[int], world: World) -> list[float]:
    """How near each entity is in meaning, in units of evidence: 0 for the nearest, and less for the others."""
    if world.meanings is None or not text or not 1 < len(rows) <= _MOST_CANDIDATES:
        return [0.0] * len(rows)
    cosines = world.meanings.similarity(text, rows)
    return [max((cosine - max(cosines)) / _UNIT, -_MOST_UNITS) for cosine in cosines]
