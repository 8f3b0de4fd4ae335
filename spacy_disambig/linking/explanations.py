"""Put terms and codes into words. This comes last, and nothing reads what it writes."""

from collections.abc import Sequence
from operator import itemgetter

from spacy_disambig.linking.match import Code, Term
from spacy_disambig.linking.registry import FEATURES
from spacy_disambig.linking.weights import Weights
from spacy_disambig.types import TIERS

_FIRST = frozenset(TIERS)
_LAST = itemgetter(-1)


class Quoted(tuple[str, ...]):
    """Words among a term's details, which its reason shows in quotes."""

    def __str__(self) -> str:
        return ", ".join([f'"{word}"' for word in self])


def reasons_for(terms: Sequence[Term], weights: Weights | None) -> tuple[str, ...]:
    """How it was found, then the weightiest first. A network has no weights to show."""
    if weights is None:
        return tuple(map(_reason, sorted(terms, key=lambda term: (term.feature not in _FIRST, term.feature))))
    shape = "+.1f" if weights.graded else "+.0f"
    lines = [
        (term.feature not in _FIRST, -abs(value), term.feature, f"{_reason(term)} ({value:{shape}})")
        for term, value in zip(terms, weights.weigh(terms), strict=True)
        if value
    ]
    return tuple(map(_LAST, sorted(lines)))


def reason_for_code(code: Code) -> str:
    return f"ruled out: {code.reason.format(*code.words)}"


def _reason(term: Term) -> str:
    reason = FEATURES[term.feature].reason
    return reason.format(*term.details) if isinstance(reason, str) else reason(term.strength, *term.details)
