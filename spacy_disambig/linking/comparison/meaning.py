"""Evidence from vectors: "who fits hooves" is nearer to "a man who shoes horses" than to "she forges swords".

No cosine tells a right answer from a thing that is not there, so meaning only compares candidates. It takes from
those that are further and adds to none, and so can't turn ordinary prose into a link.
"""

from collections.abc import Sequence

from spacy_disambig.world.world import World

# Cosines between a noun that the world lacks and one that it has.
SAME = 0.8  # may be linked
NEAR = 0.6  # worth asking about
FAR = 0.3  # worth asking about, if it is in scope and something else that was said is true of it
FAR_GUESSES_ASKED = 4  # options worth asking about, with no vectors to go on

_UNIT = 0.1  # of cosine
_MOST_UNITS = 3.0  # however much nearer one is, the words must do the rest
MOST_COMPARED = 2000  # entities; descriptions have no index
RELATED = 0.3  # the cosine below which a clause is about none of them


def cosines_with(text: str, rows: Sequence[int], world: World) -> list[float]:
    """All zeros, where there are no vectors or too many entities."""
    if world.meanings is None or len(rows) > MOST_COMPARED:
        return [0.0] * len(rows)
    return world.meanings.similarity(text, rows)


def nearness(cosines: Sequence[float]) -> list[float]:
    """In units of evidence: 0 for the nearest, and less for the others."""
    best = max(cosines, default=0)
    return [max((cosine - best) / _UNIT, -_MOST_UNITS) for cosine in cosines]
