"""Apply a turn to the speaker's open question, as a reply or as the request said again."""

from dataclasses import dataclass, field, replace

from spacy_disambig.dialogue.exchange import outcome_of, settle
from spacy_disambig.dialogue.relations import with_relatives
from spacy_disambig.dialogue.replies.indirect import decide_by_lead
from spacy_disambig.dialogue.replies.intent import LONGEST_REPLY, is_addition
from spacy_disambig.dialogue.replies.linked import with_links
from spacy_disambig.dialogue.replies.negation import refuses, takes_back
from spacy_disambig.dialogue.replies.question import OFFERED, OpenQuestion, Reply, is_picked
from spacy_disambig.dialogue.resolver import Resolver
from spacy_disambig.dialogue.state import Exchange, Slot
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import split_words
from spacy_disambig.linking.comparison.further import hold_against
from spacy_disambig.linking.match import Code, Match
from spacy_disambig.linking.policy import Decision
from spacy_disambig.linking.registry import Kind, Stage, constrain
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.listing import LISTED, Scored, count, listed
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.offsets import covering
from spacy_disambig.mentions.phrase import Frame, Phrase
from spacy_disambig.types import Mention, Option

_NOT_PICKED = Code("not_picked", "the reply does not pick it", is_near_miss=False)
_NOT_OFFERED = Code("not_offered", "was not among the options", is_near_miss=False)


@dataclass(frozen=True, slots=True)
class Settled:
    mentions: list[Mention]  # of this turn, that answer or correct
    exchange: Exchange  # the earlier request, as it now stands
    rest: list[Slot] = field(default_factory=list)  # what else this turn asks for: "the red one, and open the door"


def _picks(reply: Reply | None) -> bool:
    return reply is not None and any(match.origin and not match.conflict for match in reply.table.matches)


class Answering:
    def __init__(self, chunked: Chunked, resolver: Resolver) -> None:
        self.chunked = chunked
        self.resolver = resolver
        self.adapter = resolver.adapter
        self.situation = resolver.situation
        self.world = resolver.world
        self._slots: list[Slot] | None = None

    @property
    def spans(self) -> list[Span]:
        return self.situation.spans

    def slots(self) -> list[Slot]:
        """The turn read as a request of its own. That feeds the history, so it happens once at the most."""
        if self._slots is None:
            self._slots = self.adapter.resolve_request(self.chunked, self.resolver)
        return self._slots

    def answer(self, exchange: Exchange) -> Settled | None:
        if not exchange.asking:
            return None
        asked = exchange.slots[exchange.latest]
        if page := self.adapter.page_asked_for(self.chunked, asked.mention, exchange.page):
            return Settled([], replace(exchange, page=page))
        question = self.question(asked.mention.options, asked.pool, exchange.text, exchange.verb)
        reply = self.read_reply(question)
        if asked.mention.verb and not _picks(reply) and len(asked.rivals) > len(asked.pool):
            # The verb may have kept the one that is meant out of the question.
            wider = self.question(asked.mention.options, asked.rivals, exchange.text, exchange.verb)
            if reply is not None and _picks(unoffered := self.read_reply(wider)):
                question, reply = wider, unoffered
        if not asked.many:
            reply = self.adapter.read_description(reply, self.chunked, self.spans, question)
        # People do answer the next question before it is asked.
        is_elsewhere = reply is None or (exchange.is_statement and not question.has_any(reply.table))
        for i, slot in enumerate(exchange.slots) if is_elsewhere and len(self.chunked.words) <= LONGEST_REPLY else ():
            if slot.mention.options and (i > exchange.latest or (slot.is_bound and i != exchange.latest)):
                early = self.read_reply(later := self.question((), slot.pool, exchange.text, exchange.verb))
                if early is not None and early.explained and later.has_any(early.table):
                    return self.apply(early, later, exchange, i)
        if reply is not None:
            return self.apply(reply, question, exchange, exchange.latest)
        return self.restate(exchange, question) if self.adapter.may_be_restated(asked) else None

    def question(self, options: tuple[Option, ...], pool: tuple[str, ...], request: str, verb: str) -> OpenQuestion:
        table = Table.of(self.world, set(self.world.rows_of(pool)), OFFERED)
        question = OpenQuestion(options, table, request, verb, self.situation)
        return self.adapter.with_spellings(with_links(question, self.chunked), self.chunked.text)

    def read_reply(self, question: OpenQuestion) -> Reply | None:
        asked = with_relatives(question, self.resolver)
        return None if asked is None else self.adapter.read_reply(self.chunked, self.spans, asked)

    def apply(self, reply: Reply, question: OpenQuestion, exchange: Exchange, index: int) -> Settled:
        slot = exchange.slots[index]
        self.resolver.history.tick()
        mention = self.write(reply, question, slot)
        # What was not offered leaves the question standing.
        if mention.status != "unknown" or not any(entity in self.world.rows for entity in slot.pool):
            answered = self.record(exchange, index, mention, reply.options)
            if slot.written is not None:  # the statement has the last word: a column must be in one of its tables
                mention = replace(mention, **outcome_of(answered.slots[answered.latest].mention))
            is_refused = mention.status == "unknown" and any(entity in self.world.rows for entity in slot.pool)
            mention = replace(mention, question=None, options=()) if is_refused else mention
            exchange = exchange if is_refused else answered
        # Before the reply, only a command counts. A bare phrase there is something that the reply takes back.
        added = [found.start for found in self.spans if found.start >= mention.end and is_addition(found, question)]
        others = [
            found
            for found in self.spans
            if (clause := found.phrase.clause).words[0].start >= mention.end
            or (added and found.start >= added[0])
            or (clause.imperative and clause.words[-1].start < mention.start)
        ]
        return Settled([mention], exchange, self.resolver.resolve_all(others) if others else [])

    def record(self, exchange: Exchange, index: int, mention: Mention, picked: tuple[Option, ...] = ()) -> Exchange:
        slot, history = exchange.slots[index], self.resolver.history
        exchange = settle(exchange, index, mention, self.adapter)
        exchange = self.adapter.after_answer(exchange, slot, picked, self.resolver)
        if exchange.is_statement:
            mention = exchange.slots[exchange.latest].mention
        if mention.status == "resolved":
            history.add(mention.entities, slot.noun, focus=True)
            history.outsiders.clear()
            # A name that was not offered is not remembered.
            is_for_this_once = slot.written is not None and not set(mention.entities) <= set(slot.rivals)
            if mention.basis == "answer" and not is_for_this_once and slot.mention.status != "unknown":
                history.remember(slot.key, mention.entities, slot.mention.text)
        return exchange

    def write(self, reply: Reply, question: OpenQuestion, slot: Slot) -> Mention:
        words, writer, asked = reply.words, self.resolver.writer, slot.mention
        content = [word for word in words if word.lex.role in ("", Role.PROFORM)] or words
        head = next((word for word in content if word.lex.role == Role.PROFORM), content[-1])
        said = [word for word in content if word.end <= head.end]
        picked = reply.table.compared(lambda row: row.match._replace(conflict=None))  # a description may outweigh one
        table = picked.plus(question.pool.afresh(Match("reply", conflict=_NOT_PICKED)))
        span = Span(
            Phrase(self.chunked.clauses[0]), words[0].start, words[-1].end, said, head, table, claims=reply.claims
        )
        if asked.verb and asked.role:  # a reply stands where the phrase in doubt stood
            span = span._replace(frame=Frame(asked.verb, False, 0), role=asked.role)
        span = constrain(span, self.situation, Stage.WORDS)
        if span.table.size < (slot.count or 1):
            return writer.write(span, [], Decision("unknown"))
        ranked = self.resolver.rank(span, Kind.REPLY)
        mention = writer.write(span, ranked, self.decide(reply, ranked, slot), slot.noun)
        beneath = (found for found in self.spans if found.words and found.start < span.end and span.start < found.end)
        with_count = (found for found in beneath if found.phrase.count is not None)
        if not slot.many and (counted := next(with_count, None)):
            mention = replace(mention, quantity=writer.read_quantity(counted))  # "I meant three blue ones"
        # Where nothing was ruled out, the numbers stay the same.
        if mention.status == "ambiguous" and asked.options and set(mention.entities) == set(asked.entities):
            return replace(mention, question=asked.question, options=asked.options, ambiguity=asked.ambiguity)
        return mention

    def decide(self, reply: Reply, ranked: list[Scored], slot: Slot) -> Decision:
        if reply.claims:
            return decide_by_lead(reply, ranked, self.resolver.tuning)
        if reply.may_be_a_remark or not any(is_picked(item.match) for item in ranked):
            return Decision("ambiguous", ranked)
        wanted, policy = slot.count or 1, self.resolver.tuning.policy
        ranked = listed(ranked, wanted + 1) if wanted >= LISTED else ranked
        left = count(ranked)
        is_the_set = slot.many and not slot.count and left < len(slot.mention.entities) and not reply.any
        if reply.many or is_the_set or left == wanted:
            return Decision("resolved", ranked, "answer")
        are_identical = len({self.world.appearance(item.index) for item in ranked}) == 1
        if reply.any or policy == "guess" or (are_identical and policy != "strict"):
            return Decision("resolved", ranked[:wanted], "any")
        return Decision("ambiguous", ranked)

    def restate(self, exchange: Exchange, question: OpenQuestion) -> Settled | None:
        """The request again, with a better phrase. Even in a new request, a phrase that fits an option means that."""
        named = [found for found in self.spans if found.table and not found.rejected]
        pool = frozenset(self.world.rows_of(exchange.slots[exchange.latest].mention.entities if named else ()))
        offered = (found for found in named if found.table.any(lambda row: row.is_among(pool)))
        span = min(offered, key=lambda found: found.table.size, default=None)
        if span is None or span.many or takes_back(self.chunked.words, question):
            return None
        narrowed = hold_against(span, self.situation, lambda row: row.is_among(pool), _NOT_OFFERED)
        self.situation.spans = [narrowed if found is span else found for found in self.spans]
        mentions = [slot.mention for slot in self.slots()]
        answer = next((mention for mention in mentions if mention.start == span.start), None)
        others = [mention for mention in mentions if mention is not answer]
        if answer is None or not self.says_nothing_new(exchange, mentions, others):
            return None
        index = exchange.latest
        for mention in others[:LONGEST_REPLY]:  # it may settle the later questions too
            for i, slot in enumerate(exchange.slots):
                if i != index and slot.mention.options and set(mention.entities) <= set(slot.mention.entities):
                    exchange = self.record(exchange, i, replace(mention, basis="answer"))
        answer = replace(answer, basis="answer") if answer.status == "resolved" else answer
        return Settled([answer, *others], self.record(exchange, index, answer))

    def says_nothing_new(self, exchange: Exchange, mentions: list[Mention], others: list[Mention]) -> bool:
        """False if the turn has another verb, other things or a "don't", which make it a request of its own."""
        language = self.world.language
        earlier = {entity for slot in exchange.slots for entity in slot.mention.entities}
        earlier |= {self.situation.speaker or "", self.situation.addressee or ""}
        if not all(mention.status == "resolved" and earlier.issuperset(mention.entities) for mention in others):
            return False
        said = {word.lex.root for word in split_words(exchange.text, language)}
        said |= language.replies["wishing"] | language.replies["choosing"]
        is_mentioned = covering(mentions)
        outside = [word for word in self.chunked.words if not is_mentioned(word.start)]
        added = [word for word in outside if word.lex.root not in said]
        if refuses(added, language):
            return False
        content = (word for word in outside if word.lex.role in ("", Role.QUESTION))
        return not exchange.text or all(word.lex.root in said for word in content)
