"""Let all that a word may refer back to compete: entities, sets, phrases that are not in the world, and nothing.

In "Elena bought a horse. It kicked her", "it" is no entity, however lately one was named. Only a disagreement rules a
candidate out. The `antecedent` network scores the rest against "nothing"; scripts/fit_antecedents.py rebuilds it.
"""

from typing import NamedTuple

from spacy_disambig.linking.history import Antecedent, Outsider
from spacy_disambig.linking.learned import Observations, bundled_network
from spacy_disambig.linking.span import Span


class Rival(NamedTuple):
    """An entity, several as one set, or a phrase that is not in the world, which has no rows."""

    rows: tuple[int, ...]
    last: Antecedent | Outsider | None  # None for someone who is only present
    doubt: float  # see `disagreement`
    observations: Observations


def score_rivals(span: Span, anaphor: Observations, rivals: list[Rival]) -> list[float]:
    """In log-odds against "nothing"."""
    score = bundled_network("antecedent").score
    return [score(anaphor + rival.observations) for rival in rivals]
