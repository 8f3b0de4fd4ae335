"""Indirect replies: "the one made with pork", "not the one from the 80s", "it has a dragon in it".

A name, a place in the list or a recorded trait picks outright. Any other words are weighed against the descriptions,
with every option left in the running, and a weak lead asks again.
"""

import math
from dataclasses import replace

from spacy_disambig.dialogue.replies.claims import read_claims
from spacy_disambig.dialogue.replies.clues import weigh
from spacy_disambig.dialogue.replies.question import OpenQuestion, Reply
from spacy_disambig.dialogue.replies.reader import last_thought, without_padding
from spacy_disambig.dialogue.replies.remarks import Bearing, describing_parts
from spacy_disambig.lang.flags import Role
from spacy_disambig.linking.match import Fit, Span, Term
from spacy_disambig.linking.model import Scored
from spacy_disambig.linking.policy import WORTH_ASKING, Decision, Tuning
from spacy_disambig.linking.table.groups import headcount, is_crowd, spread
from spacy_disambig.mentions.chunker import Chunked

_EXACT = ("rare_word", "period", "date_order")  # the clues that are so or not so, which strict may count
_MOST_WEIGHED = 1000  # of a crowd, one by one


def read_indirectly(direct: Reply | None, chunked: Chunked, spans: list[Span], question: OpenQuestion) -> Reply | None:
    """`direct` is what the turn picks as a name or a choice. It stands where nothing is left to weigh."""
    if (direct is not None and _is_settled(direct, question)) or not _has_bags(question):
        return direct
    parts = list(describing_parts(direct, chunked, spans, question))
    words = last_thought([word for part, _ in parts for word in part], question)
    claims = read_claims(words, question)
    if not claims:
        return direct if words or not question.is_documented else None
    fits = (
        [replace(fit) for fit in direct.fits]
        if direct and direct.by_record
        else list(map(question.fit, question.rows()))
    )
    fits = spread(fits) if headcount(fits) <= _MOST_WEIGHED else fits
    crowded = is_crowd(fits)
    for claim in claims:
        for i, term in weigh(claim, chunked.text, [fit.row for fit in fits], question.world):
            if not crowded or term.feature == "rare_word":  # the only clue that holds for all of a group
                fits[i].terms += (term,)
    if direct and not direct.fits and not question.is_documented and not any(map(_exact_clues, fits)):
        return direct  # it asks for what was not offered
    _weigh_crowd(fits)
    reply = Reply(fits, explained={word.start for claim in claims for word in claim.telling}, is_graded=True)
    reply.may_be_a_remark = all(bearing < Bearing.SURELY for _, bearing in parts)
    reply.words = without_padding(words, reply, question)
    return reply


def _is_settled(direct: Reply, question: OpenQuestion) -> bool:
    if direct.many and question.is_documented and not direct.by_record:
        return not any(
            word.lex.role in (Role.LINK, Role.THEIR) for word in direct.words
        )  # "one from their second album"
    return direct.many or direct.any or (direct.by_record and len(direct.fits) < 2)


def _has_bags(question: OpenQuestion) -> bool:
    """Whether there are descriptions, dates or vectors to hold a reply against."""
    world = question.world
    is_described = any(world.entities[row].description for row in question.rows())
    return is_described or world.meanings is not None or any(bag.year for bag in question.bags)


def _exact_clues(fit: Fit) -> set[str]:
    return {term.reason for term in fit.terms if term.feature in _EXACT}


def _weigh_crowd(fits: list[Fit]) -> None:
    clues = [len(_exact_clues(fit)) for fit in fits]
    fewer = {count: headcount(fit for fit, own in zip(fits, clues, strict=True) if own < count) for count in set(clues)}
    for fit, count in zip(fits, clues, strict=True):
        if (behind := fewer[count]) > 1:
            fit.terms += (Term("crowd", math.log(behind), f"stands out from {behind:,} others"),)


def decide_by_lead(reply: Reply, ranked: list[Scored], tuning: Tuning) -> Decision:
    if reply.may_be_a_remark:
        return Decision("ambiguous", ranked)
    clues = [_exact_clues(item.fit) for item in ranked]
    if tuning.policy == "strict":  # only one that has every clue that any has
        left = [item for item, own in zip(ranked, clues, strict=True) if not any(own < other for other in clues)]
        return Decision("resolved", left, "answer") if len(left) == 1 else Decision("ambiguous", left)
    best = ranked[0]
    if not any(term.feature not in ("untold", "answers") for item in ranked for term in item.fit.terms):
        return Decision("ambiguous", ranked)
    if len(ranked) == 1 or (best.score > ranked[1].score and tuning.is_sure_of([best], ranked)):
        return Decision("resolved", [best], "answer")
    if tuning.policy == "guess":
        return Decision("resolved", [best], "any")
    floor = ranked[1].probability * WORTH_ASKING if any(clues) else 0
    return Decision("ambiguous", [item for item in ranked if item.probability >= floor])
