"""Turn a table's evidence into scores and probabilities. With the linear model, a score is the sum of its reasons."""

import math
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter, mul
from typing import NamedTuple

from spacy_disambig.linking.match import Term
from spacy_disambig.linking.registry import FEATURES, feature_names, measure
from spacy_disambig.linking.scan.scanner import Scanned
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.listing import Scored, listed, unscored
from spacy_disambig.linking.weights import Weights

__all__ = ["Network", "Ranking", "feature_names", "may_be_no_reference", "rank", "strengths_of"]

# A model of any architecture: from each candidate's evidence, by the features' names, to its score in log-odds.
Network = Callable[[Sequence[Mapping[str, float]]], Sequence[float]]

_DIGITS = 9  # so that equal evidence gives equal scores
_TERMS, _SIZE = attrgetter("terms"), attrgetter("size")


class Ranking(NamedTuple):
    """The candidates for one span as they were scored, whether or not it became a mention. Training reads these."""

    span: Span
    ranked: list[Scored]
    teaches: bool = True  # under strict, labels say what the words allow, not what was likely


def rank(span: Span, situation: Situation, kind: int, weights: Weights, network: Network | None = None) -> list[Scored]:
    """Best first, equals in the order of their ids. The probability that is left over is that of "none of these"."""
    if not span.table:
        return []
    items = unscored(measure(span, situation, kind, situation.needs_met(span.table)))
    for item in () if weights.graded else items:
        item.terms = tuple([term._replace(strength=round(term.strength)) for term in item.terms])
    # "None of these" grows with the number of candidates: many poor matches are no likelier to hold the right one.
    size = span.table.size
    evidence = [*map(_TERMS, items), (Term("crowd", math.log(size)),)]
    scores = _add_up(evidence, weights) if network is None else _run(network, evidence, weights.temperature)
    top, is_grouped = max(scores), size > len(items)
    odds = [math.exp((score - top) / weights.temperature) for score in scores]
    total = math.fsum([odds[-1], *map(mul, odds, map(_SIZE, items))] if is_grouped else odds)
    for item, score, share in zip(items, scores, odds, strict=False):
        item.score, item.probability = score, share / total
    if len(items) > 1:
        ids = situation.world.ids
        items.sort(key=lambda item: (-item.score, ids[item.index]))
    return listed(items) if is_grouped else items


def may_be_no_reference(item: Scored) -> bool:
    is_near_miss = isinstance(origin := item.match.origin, Scanned) and origin.is_contradicted
    return not is_near_miss and bool([term for term in item.terms if FEATURES[term.feature].doubts])


def strengths_of(terms: Sequence[Term]) -> dict[str, float]:
    strengths: dict[str, float] = {}
    for name, strength, _ in terms:
        strengths[name] = strengths.get(name, 0.0) + strength
    return strengths


def _add_up(evidence: list[tuple[Term, ...]], weights: Weights) -> list[float]:
    return [round(math.fsum(weights.weigh(terms)), _DIGITS) for terms in evidence]


def _run(network: Network, evidence: list[tuple[Term, ...]], temperature: float) -> list[float]:
    """As with the sum, no evidence at all scores 0. Equal rows are sent once, so that rounding can't part them."""
    keys = [tuple(sorted(strengths_of(terms).items())) for terms in evidence]
    distinct = list(dict.fromkeys([*keys, ()]))
    scores = dict(zip(distinct, network(list(map(dict, distinct))), strict=True))
    return [round((scores[key] - scores[()]) * temperature, _DIGITS) for key in keys]
