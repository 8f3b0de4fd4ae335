"""What the dialogue adds to a relation: who "her" is in "her brother", and which smith's daughter is likelier meant."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from spacy_disambig.dialogue.replies.question import OpenQuestion, Picked, Reply
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.match import NOT_MEANT, Match
from spacy_disambig.linking.policy import Decision
from spacy_disambig.linking.reading.holders import is_relation, keep_holding
from spacy_disambig.linking.reading.relation_phrases import find_relation
from spacy_disambig.linking.retrieval.lookup import in_scope
from spacy_disambig.linking.retrieval.relatives import Fit, Related, find_relatives, is_relative
from spacy_disambig.linking.span import Span, Waiting
from spacy_disambig.linking.table.listing import Scored
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.world.postings import MANY
from spacy_disambig.world.reach import Link

if TYPE_CHECKING:
    from spacy_disambig.dialogue.resolver import Resolver

_LEAST = 1e-9  # a probability, for an owner that is not listed


def finish_reading(waiting: Waiting, resolver: "Resolver") -> list[Span]:
    """The spans that waited for an owner. If it is in doubt, those who have the relation may settle it."""
    owner, _, decision = _try(resolver.find_in_history(waiting.owner), resolver)
    chosen = decision.chosen[:MANY] if decision else []
    rows = frozenset(item.index for item in chosen)
    table = owner.table.where(lambda row: row.is_among(rows)) if rows else EMPTY
    is_partial = decision is not None and (
        decision.basis == "any" or len(rows) < sum(item.size for item in decision.chosen)
    )
    if decision is not None and table and (is_partial or _may_be_none(decision, resolver)):
        table = table.amended(_to_ask)
    return waiting.finish(owner.with_table(table))


def with_owners_weighed(span: Span, resolver: "Resolver") -> Span:
    """A relative is as likely as its owner. With no owner said, that is what was mentioned last."""
    if not span.qualifiers:
        return _of_the_last(span, resolver)
    owner = span.qualifiers[-1]
    if not (owner.holds and owner.table and any(map(is_relative, span.table.matches))):
        return span
    left = span.table.indexes() if len(owner.holds) > 1 else None
    holds = {holder: rows for holder, rows in owner.holds.items() if left is None or not left.isdisjoint(rows)}
    owner = with_owners_weighed(keep_holding(owner, frozenset(holds), resolver.situation), resolver)
    _, ranked, decision = _try(owner, resolver)
    if decision is None:  # "a farmer's daughter" may be nobody's in the world
        return span if owner.phrase.pronoun else span.with_table(span.table.dismissed(NOT_MEANT))
    is_unsure = not owner.phrase.pronoun and _may_be_none(decision, resolver)
    ranked = [] if owner.many else ranked

    def weigh(row: Row) -> Match:
        match, origin = row.match, row.match.origin
        if len(ranked) > 1 and isinstance(origin, Related):
            own = next((item.probability for item in ranked if row.is_among(holds.get(item.index, ()))), _LEAST)
            match = match._replace(origin=origin._replace(doubt=math.log(ranked[0].probability / max(own, _LEAST))))
        return _to_ask(match) if is_unsure else match

    return span.with_table(span.table.compared(weigh))


def _of_the_last(span: Span, resolver: "Resolver") -> Span:
    """ "Tell me about the guild. Who is *the leader*?" """
    phrase, world, history = span.phrase, resolver.world, resolver.history
    if phrase.determiner != Role.DEFINITE or phrase.clause.prose or phrase.owner or span.absorbed or span.of_another:
        return span
    if span.is_missing or span.many or any(match.name or is_relative(match) for match in span.table.matches):
        return span
    said = find_relation(phrase, span.start, world) if history.antecedents else None
    after = resolver.situation.around(phrase.start, phrase.end, 1)[1] if said else []
    if said is None or said.before or said.after or said.noun[0].key in world.language.relations.bodily:
        return span
    if phrase.comparison or phrase.other or any(word.lex.role in (Role.LINK, Role.RELATIVE) for word in after):
        return span
    lately = [entity for antecedent in history.since(history.time - 1) for entity in antecedent.entities]
    head = said.head(resolver.situation.text, world)
    table = find_relatives(world, set(world.rows_of(lately[-MANY:])), said.sense, head.text).table
    table = table.where(lambda row: row.match.origin == Related(head.text, Fit.SURE))
    if not (table := in_scope(table, resolver.situation)):
        return span
    if span.table:  # those that the noun fits by itself stay as rivals
        head, table = span.head or head, table.plus(span.table)
    return Span(replace(phrase, words=[head]), span.start, head.end, [head], head, table, many=head.lex.plural)


def with_relatives(question: OpenQuestion, resolver: "Resolver") -> OpenQuestion | None:
    """The reply "Rupert's father" picks him, or what he holds, and never Rupert. None where it picks no option."""
    if not resolver.world.relations.exist:
        return question
    spans = [read for span in resolver.situation.spans for read in _finished(span, resolver) if read.names_something]
    picks = [(span, _picked(span, question)) for span in spans if is_relation(span)]
    if picks and picks[0][0] is spans[0] and not (picks[0][1] or spans[0].rejected):
        return None

    def identify(words: list[Word]) -> Reply | None:
        content = [
            word for word in question.content(words) if not (question.is_padding(word) or question.is_framing(word))
        ]
        for span, picked in picks if content else ():
            if picked and all(span.start <= word.start < span.end for word in content):
                return Reply(picked.afresh(Match("reply", origin=Picked("a relation"))), many=span.many)
        return question.identify(words)

    return replace(question, identify=identify) if picks else question


def _finished(span: Span, resolver: "Resolver") -> list[Span]:
    if span.waiting is None:
        return [span]
    return [read for first in finish_reading(span.waiting, resolver) for read in _finished(first, resolver)]


def _picked(span: Span, question: OpenQuestion) -> Table:
    ids, pool = span.table.ids(), question.pool
    picked = pool.where(lambda row: row.has_id_among(ids))
    is_owner = span.head is not None and span.head.possessive
    return picked or (pool.where(lambda row: row.leads_to(Link.HOLDERS, ids)) if is_owner else EMPTY)


def _try(span: Span, resolver: "Resolver") -> tuple[Span, list[Scored], Decision | None]:
    """As `Resolver.judge`, but it leaves no trace: the owner gets its turn later, as a qualifier."""
    rankings, emptied = len(resolver.rankings), len(resolver.emptied)
    judged = resolver.judge(span)
    del resolver.rankings[rankings:], resolver.emptied[emptied:]
    return judged


def _may_be_none(decision: Decision, resolver: "Resolver") -> bool:
    """Even all its options together are not likely enough to link."""
    is_likely = len(decision.chosen) > 1 and sum(item.mass for item in decision.chosen) >= resolver.tuning.threshold
    return decision.status != "resolved" and not is_likely


def _to_ask(match: Match) -> Match:
    return match._replace(needs_asking=True)
