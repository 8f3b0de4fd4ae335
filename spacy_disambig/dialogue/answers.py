"""Apply a turn to the speaker's open question, as a reply or as the request said again."""

from dataclasses import dataclass, field, replace

from spacy_disambig.dialogue.catalog_replies import Pick, read_catalog_reply, turn_page
from spacy_disambig.dialogue.exchange import outcome_of, pages_of, settle
from spacy_disambig.dialogue.listing import stand_ins_for_reply
from spacy_disambig.dialogue.replies.indirect import decide_by_lead, read_indirectly
from spacy_disambig.dialogue.replies.intent import find_reply
from spacy_disambig.dialogue.replies.negation import ends_in_no, refuses
from spacy_disambig.dialogue.replies.question import OpenQuestion, Reply
from spacy_disambig.dialogue.resolver import Resolver
from spacy_disambig.dialogue.state import Exchange, Slot
from spacy_disambig.dialogue.statements import bind_again, resolve_request
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import split_words
from spacy_disambig.linking.match import Fit, Span, Term
from spacy_disambig.linking.model import Ranking, Scored, add_up
from spacy_disambig.linking.policy import Decision
from spacy_disambig.linking.reading.turn import Setting
from spacy_disambig.linking.table.groups import headcount, keep_rows
from spacy_disambig.linking.table.listing import LISTED, unfold
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.phrase import Phrase
from spacy_disambig.types import Mention, Option
from spacy_disambig.world.postings import MANY


@dataclass(frozen=True, slots=True)
class Settled:
    mentions: list[Mention]  # of this turn, that answer or correct
    exchange: Exchange  # the earlier request, as it now stands
    rest: list[Slot] = field(default_factory=list)  # what else this turn asks for: "the red one, and open the door"


class Answering:
    def __init__(self, chunked: Chunked, resolver: Resolver, setting: Setting) -> None:
        self.chunked = chunked
        self.resolver = resolver
        self.setting = setting
        self.world = resolver.world
        self.spans = resolver.situation.spans
        self._slots: list[Slot] | None = None
        self._stand_ins: dict[tuple[tuple[str, ...], tuple[Option, ...]], list[Fit]] = {}

    def slots(self) -> list[Slot]:
        """The turn read as a request of its own. That feeds the history, so it happens once at the most."""
        if self._slots is None:
            self._slots = resolve_request(self.chunked, self.resolver)
        return self._slots

    def answer(self, exchange: Exchange) -> Settled | None:
        if not exchange.asking:
            return None
        # People do answer the next question before it is asked.
        asked = exchange.slots[exchange.latest]
        if self.world.catalog.has_all(asked.pool):
            pages = pages_of(asked.mention, self.world)
            if page := turn_page(self.chunked.words, exchange.page, pages, self.world.language):
                return Settled([], replace(exchange, page=page))
        reply = self.read_reply(asked.mention.options, asked.pool, exchange.verb, exchange.text)
        if not (asked.many or self.world.catalog.has_all(asked.pool)):
            offer = self.offer(asked.mention.options, asked.pool, exchange.verb)
            reply = read_indirectly(reply, self.chunked, self.spans, offer)
        is_elsewhere = reply is None or (exchange.is_statement and not self.is_among(reply, asked))
        for i, slot in enumerate(exchange.slots) if is_elsewhere else ():
            if slot.mention.options and (i > exchange.latest or (slot.is_bound and i != exchange.latest)):
                early = self.read_reply((), slot.pool, exchange.verb, exchange.text)
                if early is not None and early.explained and self.is_among(early, slot):
                    return self.apply(early, exchange, i)
        if reply is not None:
            return self.apply(reply, exchange, exchange.latest)
        return None if self.world.catalog.has_all(asked.pool) else self.restate(exchange)

    def is_among(self, reply: Reply, slot: Slot) -> bool:
        return any(self.world.entities[fit.row].id in slot.pool for fit in reply.fits)

    def offer(self, options: tuple[Option, ...], pool: tuple[str, ...], verb: str) -> OpenQuestion:
        world = self.world
        if len(pool) <= MANY or world.catalog.has_all(pool):
            return OpenQuestion(options, pool, verb, world, self.setting)
        if (fits := self._stand_ins.get((pool, options))) is None:
            fits = self._stand_ins[pool, options] = stand_ins_for_reply(
                pool, options, self.chunked.words, world, self.setting
            )
        groups = {fit.row: fit.group for fit in fits if fit.group is not None}
        return OpenQuestion(options, [world.ids[fit.row] for fit in fits], verb, world, self.setting, groups)

    def read_reply(self, options: tuple[Option, ...], pool: tuple[str, ...], verb: str, request: str) -> Reply | None:
        offer = self.offer(options, pool, verb)
        if self.world.catalog.has_all(pool):
            return read_catalog_reply(self.chunked, self.spans, offer, request)
        return find_reply(self.chunked, self.spans, offer)

    def apply(self, reply: Reply, exchange: Exchange, index: int) -> Settled:
        slot = exchange.slots[index]
        self.resolver.history.tick()
        mention = self.write(reply, slot)
        # What was not offered leaves the question standing.
        if mention.status != "unknown" or not any(entity in self.world.rows for entity in slot.pool):
            answered = self.record(exchange, index, mention, reply.options if isinstance(reply, Pick) else ())
            if slot.written is not None:  # the statement has the last word: a column must be in one of its tables
                mention = replace(mention, **outcome_of(answered.slots[answered.latest].mention))
            is_refused = mention.status == "unknown" and any(entity in self.world.rows for entity in slot.pool)
            mention = replace(mention, question=None, options=()) if is_refused else mention
            exchange = exchange if is_refused else answered
        # Before the reply, only a command counts: a bare phrase there is a first thought, which the reply takes back.
        others = [
            found
            for found in self.spans
            if (clause := found.phrase.clause).words[0].start >= mention.end
            or (clause.imperative and clause.words[-1].start < mention.start)
        ]
        return Settled([mention], exchange, self.resolver.resolve_all(others) if others else [])

    def record(self, exchange: Exchange, index: int, mention: Mention, picked: tuple[Option, ...] = ()) -> Exchange:
        slot, history = exchange.slots[index], self.resolver.history
        exchange = settle(exchange, index, mention, self.world)
        if exchange.is_statement:
            exchange = bind_again(exchange, slot, picked, self.resolver)
            mention = exchange.slots[exchange.latest].mention
        if mention.status == "resolved":
            history.add(mention.entities, slot.noun, focus=True)
            history.unlinked.clear()
            # A name that was not offered stands in for this once.
            is_stand_in = slot.written is not None and not set(mention.entities) <= set(slot.rivals)
            if mention.basis == "answer" and not is_stand_in and slot.mention.status != "unknown":
                history.remember(slot.key, mention.entities, slot.mention.text)
        return exchange

    def write(self, reply: Reply, slot: Slot) -> Mention:
        words, writer, asked = reply.words, self.resolver.writer, slot.mention
        content = [word for word in words if word.lex.role in ("", Role.PROFORM)] or words
        head = next((word for word in content if word.lex.role == Role.PROFORM), content[-1])
        said = [word for word in content if word.end <= head.end]
        span = Span(Phrase(self.chunked.clauses[0]), words[0].start, words[-1].end, said, head, reply.fits)
        if headcount(reply.fits) < (slot.count or 1):
            return writer.write(span, [], Decision("unknown"))
        scored = [Scored(fit, [Term("reply", 1, "was offered"), *fit.terms]) for fit in reply.fits]
        ranked = add_up(scored, self.world, self.resolver.tuning.weights)
        self.resolver.rankings.append(Ranking(span, ranked, len(slot.pool) <= MANY))
        mention = writer.write(span, ranked, self.decide(reply, ranked, slot), slot.noun)
        # Where nothing was ruled out, the numbers stay the same.
        if mention.status == "ambiguous" and asked.options and set(mention.entities) == set(asked.entities):
            return replace(mention, question=asked.question, options=asked.options, ambiguity=asked.ambiguity)
        return mention

    def decide(self, reply: Reply, ranked: list[Scored], slot: Slot) -> Decision:
        if reply.is_graded:
            return decide_by_lead(reply, ranked, self.resolver.tuning)
        if not any(item.fit.terms for item in ranked):
            return Decision("ambiguous", ranked)
        wanted, policy = slot.count or 1, self.resolver.tuning.policy
        ranked = unfold(ranked, wanted + 1, self.world) if wanted >= LISTED else ranked
        left = headcount(item.fit for item in ranked)
        is_the_set = slot.many and not slot.count and left < len(slot.mention.entities) and not reply.any
        if reply.many or is_the_set or left == wanted:
            return Decision("resolved", ranked, "answer")
        are_identical = len({self.world.appearance(item.fit.row) for item in ranked}) == 1
        if reply.any or policy == "guess" or (are_identical and policy != "strict"):
            return Decision("resolved", ranked[:wanted], "any")
        return Decision("ambiguous", ranked)

    def restate(self, exchange: Exchange) -> Settled | None:
        """The request again, with a better phrase. Even in a new request, a phrase that fits an option means that."""
        named = [found for found in self.spans if found.fits and not found.rejected]
        pool = set(self.world.rows_of(exchange.slots[exchange.latest].mention.entities if named else ()))
        offered = (found for found in named if keep_rows(found.fits, pool))
        span = min(offered, key=lambda found: headcount(found.fits), default=None)
        if span is None or span.many:
            return None
        span.fits = keep_rows(span.fits, pool)
        mentions = [slot.mention for slot in self.slots()]
        answer = next((mention for mention in mentions if mention.start == span.start), None)
        others = [mention for mention in mentions if mention is not answer]
        if answer is None or not self.says_nothing_new(exchange, mentions, others):
            return None
        index = exchange.latest
        for mention in others:  # it may settle the later questions too
            for i, slot in enumerate(exchange.slots):
                if i != index and slot.mention.options and set(mention.entities) <= set(slot.mention.entities):
                    exchange = self.record(exchange, i, replace(mention, basis="answer"))
        answer = replace(answer, basis="answer") if answer.status == "resolved" else answer
        return Settled([answer, *others], self.record(exchange, index, answer))

    def says_nothing_new(self, exchange: Exchange, mentions: list[Mention], others: list[Mention]) -> bool:
        """With another verb, other things or a "don't", it is a request of its own."""
        language = self.world.language
        earlier = {entity for slot in exchange.slots for entity in slot.mention.entities}
        earlier |= {self.setting.speaker or "", self.setting.addressee or ""}
        if not all(mention.status == "resolved" and earlier.issuperset(mention.entities) for mention in others):
            return False
        said = {word.lex.root for word in split_words(exchange.text, language)}
        said |= language.replies["wishing"] | language.replies["choosing"]
        outside = [word for word in self.chunked.words if not any(m.start <= word.start < m.end for m in mentions)]
        added = [word for word in outside if word.lex.root not in said]
        if refuses(added, language) or ends_in_no(self.chunked.words, language):
            return False
        return not exchange.text or all(
            word.lex.root in said for word in outside if word.lex.role in ("", Role.QUESTION)
        )
