"""Indirect replies: "the one with walnuts", "not the one from the 50s", "it has a dragon in it".

A name, a place in the list or a recorded trait picks outright. Any other words are weighed against the descriptions,
with every option left in the running, and a weak lead asks again.
"""

from spacy_disambig.dialogue.replies.claims import read_claims
from spacy_disambig.dialogue.replies.question import OpenQuestion, Reply
from spacy_disambig.dialogue.replies.reader import without_padding, without_retractions
from spacy_disambig.dialogue.replies.remarks import Relevance, describing_parts
from spacy_disambig.lang.flags import Role
from spacy_disambig.linking.evidence.claims import EXACT
from spacy_disambig.linking.match import Term
from spacy_disambig.linking.policy import WORTH_ASKING, Decision, Tuning
from spacy_disambig.linking.registry import Kind, Needs, measure_some
from spacy_disambig.linking.span import Claim, Span
from spacy_disambig.linking.table.listing import Scored, count
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.phrase import Phrase

_UNTELLING = ("reply", "untold", "answers")  # features that don't show that the reply's words fit an option


def read_indirectly(direct: Reply | None, chunked: Chunked, spans: list[Span], question: OpenQuestion) -> Reply | None:
    """`direct` is what the turn picks as a name or a choice. It stands where nothing is left to weigh."""
    if (direct is not None and _is_settled(direct, question)) or not _has_bags(question):
        return direct
    parts = list(describing_parts(direct, chunked, spans, question))
    words = without_retractions([word for part, _ in parts for word in part], question)
    claims = read_claims(words, question)
    if not claims:
        return direct if words or not question.is_documented else None
    table = direct.table if direct and direct.by_record else question.pool
    if direct and not (direct.table or question.is_documented or _has_exact_clue(table, claims, chunked, question)):
        return direct  # it asks for what was not offered
    reply = Reply(table, explained={word.start for claim in claims for word in claim.telling}, claims=claims)
    reply.may_be_a_remark = all(relevance < Relevance.SURELY for _, relevance in parts)
    reply.words = without_padding(words, reply, question)
    return reply


def _is_settled(direct: Reply, question: OpenQuestion) -> bool:
    if direct.many and question.is_documented and not direct.by_record:
        return not any(word.lex.role in (Role.LINK, Role.THEIR) for word in direct.words)  # "one of her first plays"
    return direct.many or direct.any or direct.is_exact or (direct.by_record and direct.table.size < 2)


def _has_bags(question: OpenQuestion) -> bool:
    """Whether there are descriptions, dates or vectors to hold a reply against."""
    is_described = question.pool.any(lambda row: row.is_described)
    return is_described or question.world.meanings is not None or any(bag.year for bag in question.bags)


def _has_exact_clue(table: Table, claims: tuple[Claim, ...], chunked: Chunked, question: OpenQuestion) -> bool:
    span = Span(Phrase(chunked.clauses[0]), 0, 0, [], None, table, claims=claims)
    measured = measure_some(EXACT, span, question.setting, Kind.REPLY, Needs.RIVALS) if table else table
    return measured.any(lambda row: row.terms)


def _exact_clues(item: Scored) -> set[Term]:
    return {term for term in item.terms if term.feature in EXACT}


def decide_by_lead(reply: Reply, ranked: list[Scored], tuning: Tuning) -> Decision:
    if reply.may_be_a_remark:
        return Decision("ambiguous", ranked)
    clues = [_exact_clues(item) for item in ranked]
    if tuning.policy == "strict":  # only one that has every clue that any has
        left = [item for item, own in zip(ranked, clues, strict=True) if not any(own < other for other in clues)]
        return Decision("resolved", left, "answer") if count(left) == 1 else Decision("ambiguous", left)
    best = ranked[0]
    if not any(term.feature not in _UNTELLING for item in ranked for term in item.terms):
        return Decision("ambiguous", ranked)
    if count(ranked) == 1 or (best.score > ranked[1].score and tuning.is_sure_of([best], ranked)):
        return Decision("resolved", [best], "answer")
    if tuning.policy == "guess":
        return Decision("resolved", [best], "any")
    floor = ranked[1].probability * WORTH_ASKING if any(clues) else 0
    return Decision("ambiguous", [item for item in ranked if item.probability >= floor])
