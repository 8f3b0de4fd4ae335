"""Decide whether a turn answers the open question: "drop" may pick the drop cloth, but "drop rope" starts afresh."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from spacy_disambig.discourse.exchange import settle
from spacy_disambig.discourse.replies.offer import Offer, Reply
from spacy_disambig.discourse.replies.reader import read_label, read_reply
from spacy_disambig.discourse.resolver import Resolver
from spacy_disambig.discourse.state import Exchange, Slot
from spacy_disambig.lang.words import is_mark
from spacy_disambig.matching.fit import Reference, Role, Term
from spacy_disambig.matching.matcher import Setting
from spacy_disambig.phrases.chunker import Chunked
from spacy_disambig.phrases.phrase import Clause, Phrase
from spacy_disambig.ranking.policy import Decision
from spacy_disambig.ranking.scoring import Scored, add_up
from spacy_disambig.types import Mention, Option

Settled = tuple[list[Mention], Exchange]  # this turn's mentions, and the earlier request as it now stands


class Answering:
    def __init__(self, chunked: Chunked, resolver: Resolver, setting: Setting) -> None:
        self.chunked = chunked
        self.resolver = resolver
        self.setting = setting
        self.world = resolver.world
        self.references = resolver.situation.references
        self._slots: list[Slot] | None = None

    def slots(self) -> list[Slot]:
        """The turn read as a request of its own. That feeds the history, so it happens once at the most."""
        if self._slots is None:
            self._slots = self.resolver.resolve_all()
        return self._slots

    def answer(self, exchange: Exchange) -> Settled | None:
        if not exchange.asking:
            return None
        slot = exchange.slots[exchange.latest]
        reply = self.read_reply(slot.mention.options, slot.mention.entities, exchange.verb)
        if reply is None:
            return self.restate(exchange, slot)
        self.resolver.history.tick()
        mention = self.write(reply, slot)
        if mention.status == "unknown" and any(entity in self.world.rows for entity in slot.mention.entities):
            return [mention], exchange  # not one of the options, so the question stands
        return [mention], self.record(exchange, exchange.latest, mention)

    def is_failed_reply(self) -> bool:
        """ "The tall guy" and "blonde" try to answer, so the question stands. "Never mind" and "look" don't."""
        words = [word for word in self.chunked.words if not is_mark(word)]
        if self.chunked.verb or any(word.lex.role not in ("", "definite", "filler") for word in words):
            return False
        replies = self.world.language.replies
        content = [word for word in words if not word.lex.role and word.lex.form not in replies["cancelling"]]
        is_described = len(content) == 1 and content[0].lex.tags[:1] in ("a", "n") and "B" not in content[0].lex.tags
        return bool(content) and (words[0].lex.role == "definite" or is_described)

    def record(self, exchange: Exchange, index: int, mention: Mention) -> Exchange:
        slot, history = exchange.slots[index], self.resolver.history
        if mention.status == "resolved":
            history.add(mention.entities, _noun(slot), focus=True)
            history.strangers.clear()
            if mention.basis == "answer":
                history.remember(slot.key, mention.entities)
        return settle(exchange, index, mention, self.world)

    def read_reply(self, options: Sequence[Option], pool: Sequence[str], verb: str) -> Reply | None:
        offer = Offer(options, pool, verb, self.world, self.setting)
        if label := read_label(self.chunked, offer):
            return label
        reply = read_reply(self.chunked, offer)
        if reply is None:
            return None
        start, end = reply.words[0].start, reply.words[-1].end
        clauses = [clause for clause in self.chunked.clauses if any(start <= word.start < end for word in clause.words)]
        references = [reference for reference in self.references if reference.start < end and start < reference.end]
        is_new = any(self.is_own_request(clause, reply, verb) for clause in clauses)
        return None if is_new or any(self.names_another(reference, reply, pool) for reference in references) else reply

    def is_own_request(self, clause: Clause, reply: Reply, verb: str) -> bool:
        """A command, a question or a remark about oneself, rather than a description."""
        language = self.world.language
        words = [word for word in clause.words if word.lex.role not in ("filler", "and", "but") and not is_mark(word)]
        words = list(dropwhile(lambda word: word.lex.form in language.replies["objecting"], words))
        if all(word.start in reply.explained for word in words):
            return False
        opener, second_role = words[0], words[1].lex.role if len(words) > 1 else ""
        if opener.lex.role == "question":
            return second_role != "link"  # "what about the red one?"
        if clause.imperative and clause.verb not in language.replies["objecting"]:
            is_option_word = opener.start in reply.explained and second_role != "definite"  # "drop", "wash cloth"
            picks_from_list = not reply.explained and clause.verb in (verb, *language.replies["choosing"])
            return not (is_option_word or picks_from_list)
        is_personal = language.pronouns.get(opener.lex.form) in ("speaker", "addressee") and opener.lex.role != "my"
        is_framed = clause.verb in ("", *language.replies["framing"], *language.replies["choosing"]) or reply.any
        return (is_personal or opener.lex.role in ("modal", "auxiliary")) and not is_framed

    def names_another(self, reference: Reference, reply: Reply, pool: Sequence[str]) -> bool:
        """ "The red ball" is no answer about buttons, though one of them is red."""
        head, entities = reference.head, self.world.entities
        if head is None or not reference.fits or reference.rejected or head.start in reply.explained or head.lex.role:
            return False
        if any(fit.described for fit in reply.fits) or head.lex.number is not None:
            return False
        return all(fit.role <= Role.HEAD and entities[fit.row].id not in pool for fit in reference.fits)

    def write(self, reply: Reply, slot: Slot) -> Mention:
        words, resolver = reply.words, self.resolver
        content = [word for word in words if word.lex.role in ("", "proform")] or words
        head = next((word for word in content if word.lex.role == "proform"), content[-1])
        phrase = Phrase(self.chunked.clauses[0])
        modifiers = [word for word in content if word.end <= head.end]
        reference = Reference(phrase, words[0].start, words[-1].end, modifiers, head, reply.fits)
        if not reply.fits:
            return resolver.writer.write(reference, [], Decision("unknown"))
        scored = [Scored(fit, [Term("reply", 1, "was offered"), *fit.terms]) for fit in reply.fits]
        ranked = add_up(scored, self.world, resolver.preferences.weights)
        mention = resolver.writer.write(reference, ranked, self.decide(reply, ranked, slot), _noun(slot))
        is_same_question = mention.status == "ambiguous" and set(mention.entities) == set(slot.mention.entities)
        if (
            is_same_question
            and slot.mention.options
            and all(entity in self.world.rows for entity in slot.mention.entities)
        ):
            return replace(mention, question=slot.mention.question, options=slot.mention.options)
        return mention

    def decide(self, reply: Reply, ranked: list[Scored], slot: Slot) -> Decision:
        is_narrowed = len(ranked) < len(slot.mention.entities)
        if not any(item.fit.terms for item in ranked):
            return Decision("ambiguous", ranked)
        if reply.many or len(ranked) == 1 or (slot.many and is_narrowed and not reply.any):
            return Decision("resolved", ranked, "answer")
        are_identical = len({self.world.appearance(item.fit.row) for item in ranked}) == 1
        policy = self.resolver.preferences.policy
        if reply.any or policy == "guess" or (are_identical and policy != "strict"):
            return Decision("resolved", ranked[:1], "any")
        return Decision("ambiguous", ranked)

    def restate(self, exchange: Exchange, slot: Slot) -> Settled | None:
        """The request again, with a better phrase. With another verb or other things, it is a new request after all."""
        pool, entities = set(slot.mention.entities), self.world.entities
        offered = (r for r in self.references if not r.rejected and any(entities[fit.row].id in pool for fit in r.fits))
        reference = min(offered, key=lambda found: len(found.fits), default=None)
        if reference is None or reference.many:
            return None
        reference.fits = [fit for fit in reference.fits if entities[fit.row].id in pool]
        same_verb = (
            self.chunked.verb
            in (exchange.verb, "", *self.world.language.replies["wishing"], *self.world.language.replies["choosing"])
            or not exchange.verb
        )
        mentions = [found.mention for found in self.slots()]
        answer = next((mention for mention in mentions if mention.start == reference.start), None)
        if answer is None or not same_verb:
            return None
        earlier = {entity for found in exchange.slots for entity in found.mention.entities} | {
            self.setting.speaker,
            self.setting.addressee,
        }
        if not all(
            mention.status == "resolved" and earlier.issuperset(mention.entities)
            for mention in mentions
            if mention is not answer
        ):
            return None
        if answer.status == "resolved":
            mentions[mentions.index(answer)] = answer = replace(answer, basis="answer")
        for mention in mentions:  # it may settle the later questions too
            for i, other in enumerate(exchange.slots):
                is_open = other.mention.status == "ambiguous" and i != exchange.latest and mention is not answer
                if is_open and set(mention.entities) <= set(other.mention.entities):
                    exchange = replace(
                        self.record(exchange, i, replace(mention, basis="answer")), latest=exchange.latest
                    )
        return mentions, self.record(exchange, exchange.latest, answer)


def _noun(slot: Slot) -> str:
    return slot.key.rpartition(" ")[2]
