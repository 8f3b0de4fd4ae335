"""Add up the evidence and turn it into probabilities. A candidate's reasons are the terms of its sum."""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from spacy_disambig.linking.evidence import ordinary
from spacy_disambig.linking.evidence.context import EVIDENCE, applicable_evidence
from spacy_disambig.linking.evidence.hints import HINTS
from spacy_disambig.linking.match import Fit, Span, Term
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.table.context import divide_by_context
from spacy_disambig.linking.table.groups import is_crowd
from spacy_disambig.linking.table.listing import LISTED, one_for_each_group, unfold, weigh_priors
from spacy_disambig.linking.weights import Weights
from spacy_disambig.sql import evidence as catalog
from spacy_disambig.types import TIERS
from spacy_disambig.world.world import World

_FROM_DISCOURSE = (  # these arrive on the Fit
    *("participant", "called", "spoke_last", "spoke_lately", "replying", "addressed", "spoken_of", "nickname"),
    *("person", "scoped", "focus", "distance", "disagrees", "same_pronoun", "listening", "only_present"),
    *("overtaken", "moved_on", "answers"),
)
_FROM_REPLIES = ("rare_word", "stressed_word", "near_spelling", "word_pair", "untold")
_FROM_DATES = ("period", "near_date", "date_order")
FEATURES = (
    *TIERS,
    *ordinary.FEATURES,
    *(evidence.name for evidence in EVIDENCE),
    *_FROM_DISCOURSE,
    *HINTS,
    *catalog.FEATURES,
    *_FROM_REPLIES,
    *_FROM_DATES,
    "meaning",
    "generic",
    "specific",
    "crowd",
)
# A model of any architecture: from each candidate's evidence, by the features' names, to its score in log-odds.
Network = Callable[[Sequence[Mapping[str, float]]], Sequence[float]]


def feature_names() -> tuple[str, ...]:
    return FEATURES


_DOUBTS = frozenset((*ordinary.FEATURES, "no_noun", "overtaken", "moved_on", "only_present", "owner_absent"))
_SINGLING = frozenset((*(evidence.name for evidence in EVIDENCE if evidence.singles_out), *HINTS, "generic"))
_SUPPORT = ("recent", "topic", "linked", "cue", "known", "here")  # what can make a concept's name mean its child


@dataclass(slots=True)
class Scored:
    fit: Fit
    terms: list[Term] = field(default_factory=list)
    score: float = 0.0
    probability: float = 0.0

    @property
    def mass(self) -> float:
        """Its probability, with that of all those that it stands in for."""
        return self.probability if self.fit.group is None else self.probability * self.fit.count

    def like(self, fit: Fit) -> "Scored":
        return Scored(fit, self.terms, self.score, self.probability)

    def strength(self, feature: str) -> float:
        return sum([term.strength for term in self.terms if term.feature == feature])

    @property
    def may_be_ordinary(self) -> bool:
        return not _DOUBTS.isdisjoint([term.feature for term in self.terms])

    def reasons(self, weights: Weights) -> tuple[str, ...]:
        weight, shape = weights.by_feature, "+.1f" if weights.graded else "+.0f"
        values = [(reason, weight[feature] * strength) for feature, strength, reason in self.terms]
        return tuple([f"{reason} ({format(value, shape)})" for reason, value in values if value])


class Ranking(NamedTuple):
    """The candidates for one phrase as they were scored, whether or not it became a mention. Training reads these."""

    span: Span
    ranked: list[Scored]
    teaches: bool = True  # under strict, labels say what the words allow, not what was likely


def rank(span: Span, situation: Situation, weights: Weights) -> list[Scored]:
    """Best first, equals in the order of their ids. The probability that is left over is that of "none of these".

    Empty where the words can only be ordinary ones.
    """
    if crowded := is_crowd(span.fits):
        span = replace(span, fits=divide_by_context(span, situation))
    scored = _gather(span, situation)
    if len(scored) > 1:
        rivals, scored = scored, _weigh_specificity(scored, situation)
        _weigh_crowd(scored)
        if crowded and not span.phrase.pronoun:
            scored = weigh_priors(scored, rivals, situation.world)
    return add_up(scored, situation.world, weights) if scored else []


def add_up(scored: list[Scored], world: World, weights: Weights) -> list[Scored]:
    weight = weights.by_feature
    if crowded := is_crowd([item.fit for item in scored]):
        scored = one_for_each_group(scored)
    for item in scored:
        if not weights.graded:
            item.terms = [term._replace(strength=round(term.strength)) for term in item.terms]
        item.score = round(math.fsum([weight[feature] * strength for feature, strength, _ in item.terms]), 9)
    if len(scored) > 1:
        scored.sort(key=lambda item: (-item.score, world.ids[item.fit.row]))
    counts = [item.fit.count for item in scored] if crowded else None
    # "None of these" grows with the crowd too: many poor matches are no likelier to hold the right one.
    scores = [item.score for item in scored] + [weight["crowd"] * math.log(sum(counts) if counts else len(scored))]
    top = max(scores[0], scores[-1])
    odds = [math.exp((score - top) / weights.temperature) for score in scores]
    total = math.fsum(map(mul, odds, [*counts, 1]) if counts else odds)
    for item, share in zip(scored, odds, strict=False):
        item.probability = share / total
    return unfold(scored, LISTED, world) if crowded else scored


def _gather(span: Span, situation: Situation) -> list[Scored]:
    scored = []
    for fit in span.fits:
        doubts = ordinary.doubts(fit, span, situation)
        # What no context could make a reference is no candidate.
        if not doubts or doubts[0].strength < ordinary.ORDINARY:
            scored.append(Scored(fit, [Term(fit.tier, 1, _describe_match(fit)), *fit.terms, *doubts]))
    if not scored or span.phrase.pronoun in ("speaker", "addressee"):
        return scored  # being near or talked about doesn't make someone "you"
    if len(scored) < len(span.fits):
        span = replace(span, fits=[item.fit for item in scored])
    evidence = applicable_evidence(len(scored) > 1, bool(situation.places), bool(situation.history.antecedents))
    for name, measure, _, _ in evidence:
        for i, strength, reason in measure(span, situation):
            scored[i].terms.append(Term(name, strength, reason))
    return scored


def _describe_match(fit: Fit) -> str:
    tier = fit.tier.replace("_", " ")
    if fit.name is None or fit.tier == "exact_id":
        return tier
    whose = "" if fit.concept is None else " of its concept"
    return f'typo for "{fit.name.text}"' if fit.tier == "typo" else f'{tier} "{fit.name.text}"{whose}'


def _weigh_specificity(scored: list[Scored], situation: Situation) -> list[Scored]:
    """The generic concept by default, and its child where the context supports the child more."""
    entities = situation.world.entities
    by_id = {entities[item.fit.row].id: item for item in scored}
    kept, generic, passed_over = [], {}, set()
    for item in scored:
        concept = entities[item.fit.row].parent_concept
        parent = by_id.get(concept or "")
        if parent is not None and any(item.strength(name) > parent.strength(name) for name in _SUPPORT):
            item.terms.append(Term("specific", 1, "the context points to this case of the concept"))
            passed_over.add(concept)
        elif parent is not None:
            generic[concept] = parent
            if item.fit.concept is not None:
                continue
        kept.append(item)
    for concept, parent in generic.items():
        if concept not in passed_over:
            parent.terms.append(Term("generic", 1, "the concept in general"))
    return kept


def _weigh_crowd(scored: list[Scored]) -> None:
    """Fixed bonuses drown in a crowd, so each kind of lead is also worth the log of the number that it is over."""
    if len(scored) < 3:
        return
    columns = {"tier": [-float(TIERS.index(item.fit.tier)) for item in scored]}
    for i, item in enumerate(scored):
        for feature, strength, _ in item.terms:
            if feature in _SINGLING:
                if feature not in columns:
                    columns[feature] = [0.0] * len(scored)
                columns[feature][i] += strength
    behind, counts = [1] * len(scored), [item.fit.count for item in scored]
    for column in columns.values():
        ordered = sorted(zip(column, counts, strict=True))
        below = [0, *accumulate([count for _, count in ordered])]
        ranks = {value: round(below[bisect_left(ordered, (value, 0))]) for value in set(column)}
        behind = [max(count, ranks[value]) for count, value in zip(behind, column, strict=True)]
    for item, count in zip(scored, behind, strict=True):
        if count > 1:
            item.terms.append(Term("crowd", math.log(count), f"stands out from {count:,} others"))
