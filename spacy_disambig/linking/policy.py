"""Decide, from the ranking, whether to link, to ask or to say that nothing fits."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from spacy_disambig.linking.evidence.ordinary import DOUBTS
from spacy_disambig.linking.model import Network, may_be_no_reference
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.listing import LISTED, Scored, count, listed
from spacy_disambig.linking.weights import Weights
from spacy_disambig.types import Basis, Policy, Status
from spacy_disambig.world.world import World

DEFAULT_THRESHOLD = 0.8
WORTH_ASKING = 0.2  # an option's probability, as a share of the best one's


@dataclass(slots=True)
class Tuning:
    weights: Weights
    policy: Policy
    threshold: float
    network: Network | None = None  # scores in place of the weights

    def is_sure_of(self, best: list[Scored], ranked: list[Scored]) -> bool:
        """Whether to link these, the first of the ranking, without asking."""
        if self.policy == "guess":
            return True
        if self.weights.lead is None:
            return sum([item.mass for item in best]) >= self.threshold
        rival = max(ranked[len(best)].score, 0) if len(ranked) > len(best) else 0
        return best[-1].score - rival >= self.weights.lead


@dataclass(slots=True)
class Decision:
    status: Status
    chosen: list[Scored] = field(default_factory=list)  # the referents, or the options to ask about
    basis: Basis | None = None
    suggested: Sequence[Scored] = ()  # what an unknown phrase may be a typo for


def decide(span: Span, ranked: list[Scored], world: World, tuning: Tuning) -> Decision | None:
    """None where the words turn out to be no reference at all."""
    if not ranked:
        return None
    is_heard = span.phrase.is_scanned and ranked[0].match.needs_asking and tuning.policy == "balanced"
    if ranked[0].score < 0 and sum(item.mass for item in ranked) < (0 if is_heard else 0.5):
        return None if any(may_be_no_reference(item) or item.match.guess for item in ranked) else Decision("unknown")
    if tuning.policy == "strict":
        return _decide_strictly(span, ranked)
    # A doubt that the words refer at all is the same for every candidate, so it says nothing of who is in a set.
    shared = [term for term in ranked[0].terms if term.feature in DOUBTS]
    floor = sum(tuning.weights.weigh(shared)) if shared and not tuning.network else 0
    members = [item for item in ranked if item.score >= floor] or ranked[:1]
    if ranked[0].match.needs_asking and tuning.policy != "guess" and not ranked[0].strength("remembered"):
        floor = ranked[0].probability * WORTH_ASKING
        return Decision("ambiguous", [item for item in ranked if item.probability >= floor])
    if span.many and not span.uncertain_set:
        return (
            Decision("resolved", members, _basis(span, members, count(members)))
            if tuning.is_sure_of(members, ranked)
            else Decision("ambiguous", members)
        )
    wanted = _number_wanted(span, ranked)
    if wanted >= LISTED:
        ranked = listed(ranked, wanted + 1)
    twins = _twins(ranked, world) if len(ranked) > 1 else ranked
    if len(twins) > wanted and tuning.is_sure_of(twins, ranked):
        return Decision("resolved", twins[:wanted], "any")
    best = ranked[:wanted]
    if tuning.policy == "guess" or (tuning.is_sure_of(best, ranked) and _is_clear_cut(ranked, wanted)):
        return Decision("resolved", best, _basis(span, ranked, wanted))
    floor = ranked[min(wanted, len(ranked) - 1) if wanted > 1 else 0].probability * WORTH_ASKING
    options = [item for item in ranked if item.probability >= floor]
    if len(options) == 1 and len(members) > 1 and ranked[1].probability > 1 - sum(item.mass for item in ranked):
        options = [item for item in members if item.probability >= ranked[1].probability * WORTH_ASKING]
    if len(options) > wanted and len({world.appearance(item.index) for item in options}) == 1:
        return Decision("resolved", options[:wanted], "any")  # no answer could tell them apart
    return Decision("ambiguous", options)


def _decide_strictly(span: Span, ranked: list[Scored]) -> Decision:
    """Count what the words and the scope leave. The scores only order the question."""
    fitting = [item for item in ranked if not item.match.is_inherited]
    if any(item.match.tier == "typo" for item in fitting):
        return Decision("unknown", suggested=fitting)
    if answered := [item for item in fitting if item.strength("remembered") and not span.many]:
        return Decision("resolved", answered, "memory")
    all_words_fit = not any(item.match.unexplained for item in fitting)
    is_settled = (span.many and not span.uncertain_set) or count(fitting) == 1
    return (
        Decision("resolved", fitting, _basis(span, fitting, count(fitting)))
        if is_settled and all_words_fit
        else Decision("ambiguous", fitting)
    )


def _basis(span: Span, ranked: list[Scored], wanted: int) -> Basis:
    if ranked[0].strength("remembered"):
        return "memory"
    return "words" if count(ranked) == wanted and not span.phrase.pronoun else "context"


def _number_wanted(span: Span, ranked: list[Scored]) -> int:
    if not span.many:
        return 1
    wanted = span.phrase.number
    if wanted is None:  # "the lamps in the tower", with two towers: those of the likelier one
        best = ranked[0].index
        groups = (rows for qualifier in span.qualifiers for rows in qualifier.holds.values() if best in rows)
        wanted = min(map(len, groups), default=1)
    return max(1, min(wanted, count(ranked)))


def _is_clear_cut(ranked: list[Scored], wanted: int) -> bool:
    """Equal scores never pick a referent, however low the threshold."""
    return len(ranked) == wanted or ranked[wanted - 1].score > ranked[wanted].score


def _twins(ranked: list[Scored], world: World) -> list[Scored]:
    """The best candidate, with those as likely that no words could tell from it."""
    best, looks = ranked[0], world.appearance(ranked[0].index)
    return [item for item in ranked if item.score == best.score and world.appearance(item.index) == looks]
