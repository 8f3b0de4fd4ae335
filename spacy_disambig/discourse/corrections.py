"""Take back part of the last request: "I meant Elena, not Gregor", "no, the other one"."""

from dataclasses import replace

from spacy_disambig.discourse.answers import Answering, Settled
from spacy_disambig.discourse.replies.offer import Reply
from spacy_disambig.discourse.state import Exchange, Slot
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.matching.fit import Fit, Term
from spacy_disambig.types import Mention, Replaced
from spacy_disambig.world.world import World

_LONGEST_CORRECTION = 20  # words


def correct(answering: Answering, exchange: Exchange) -> Settled | None:
    words = [word for word in answering.chunked.words if not is_mark(word)]
    if not words or len(words) > _LONGEST_CORRECTION:
        return None
    world, replies = answering.world, answering.world.language.replies
    rejected = {world.entities[fit.row].id for found in answering.references if found.rejected for fit in found.fits}
    order = sorted(range(len(exchange.slots)), key=lambda i: (i != exchange.latest, -i))
    named = [i for i in order if not rejected.isdisjoint(exchange.slots[i].mention.entities)]
    is_explicit = bool(named) or any(clause.verb in replies["correcting"] for clause in answering.chunked.clauses)
    objects = words[0].lex.form in replies["objecting"] or words[0].lex.role == "not"
    if not _is_only_a_phrase(answering):
        return None
    if not (is_explicit or objects):
        # Straight after a guess, a bare "the rusty one" needs no "no". "And the rusty one" adds to the request.
        follows_on = any(word.lex.form in replies["adding"] for word in words) or "?" in answering.chunked.text
        is_prompt = exchange.is_fresh and not follows_on
        order = [i for i in order if is_prompt and exchange.slots[i].mention.basis in ("context", "memory")]
    for i in named or order:
        if mention := _pick_rival(answering, exchange.slots[i], words):
            answering.resolver.history.tick()
            return _replace(answering, exchange, i, mention, [])
    if not (is_explicit or objects):
        return None
    mentions = [slot.mention for slot in answering.slots()]
    new = [
        mention
        for mention in mentions
        if not {answering.setting.speaker, answering.setting.addressee} & set(mention.entities)
    ]
    if len(new) != 1 or any(set(slot.mention.entities) == set(new[0].entities) for slot in exchange.slots):
        return None
    likeness = {i: _likeness(exchange.slots[i], new[0], world) for i in named or order}
    index = max(likeness, key=likeness.__getitem__)
    if not (is_explicit or likeness[index] > 1):
        return None  # "No, Elena" may only be calling her
    mention = replace(new[0], basis="answer") if new[0].status == "resolved" else new[0]
    return _replace(answering, exchange, index, mention, [other for other in mentions if other is not new[0]])


def _is_only_a_phrase(answering: Answering) -> bool:
    """ "No, take the rope" is a new command, and "I mean, Elena is late" is a remark."""
    replies, words = answering.world.language.replies, answering.chunked.words
    framing = {"", *replies["correcting"], *replies["objecting"], *replies["wishing"]}
    if any(word.lex.role == "relative" for word in words):  # "the one who shoes horses" has a verb of its own
        return answering.chunked.verb in framing or not answering.chunked.clauses[0].imperative
    meant = max((word.start for word in words if word.lex.root in framing), default=-1)
    tells = any(word.lex.role in ("be", "auxiliary", "question") and word.start > meant for word in words)
    return not tells and all(clause.verb in framing for clause in answering.chunked.clauses)


def _pick_rival(answering: Answering, slot: Slot, words: list[Word]) -> Mention | None:
    """Read the turn as a reply to the question that could have been asked."""
    world, current = answering.world, slot.mention.entities
    others = [entity for entity in slot.rivals if entity not in current and entity in world.rows]
    if slot.mention.status != "resolved" or not others or slot.many:
        return None
    reply = answering.read_reply(slot.offered, slot.rivals, "")
    roles = {word.lex.role for word in words}
    if reply is None and roles >= {"not", "demonstrative"}:  # "not that one"
        reply = Reply([Fit(world.rows[entity], "reply") for entity in others], words=words)
    if reply is None:
        return None
    reply.fits = [fit for fit in reply.fits if reply.many or world.entities[fit.row].id in others]
    for fit in reply.fits if roles & {"other", "not"} else ():
        fit.terms = fit.terms or (Term("answers", 1, "not the one that was taken back"),)
    if not any(fit.terms for fit in reply.fits):
        return None
    return answering.write(reply, replace(slot, mention=replace(slot.mention, entities=slot.rivals, options=())))


def _likeness(slot: Slot, mention: Mention, world: World) -> int:
    """How well the new mention could replace the old: 2 for a shared noun, 1 for the same sort of thing."""
    old, new = (
        [world.profiles[world.rows[e]] for e in side if e in world.rows]
        for side in (slot.mention.entities, mention.entities)
    )
    if slot.mention.status == "unknown":
        return 2
    return max(
        (2 if a.heads & b.heads else int(a.person == b.person and a.kinds == b.kinds) for a in old for b in new),
        default=0,
    )


def _replace(answering: Answering, exchange: Exchange, index: int, mention: Mention, others: list[Mention]) -> Settled:
    slot = exchange.slots[index]
    old = slot.mention
    taken_back = old.entities if old.status == "resolved" else ()
    answering.resolver.history.take_back(taken_back, exchange.time)
    mention = replace(mention, replaces=Replaced(exchange.turn, old.start, old.end, old.text, taken_back))
    # "The piano" does not come to mean the stool; "the smith" does come to mean Elena.
    key = slot.key if set(mention.entities) <= set(slot.rivals) else ""
    slots = list(exchange.slots)
    slots[index] = replace(
        slot,
        key=key,
        rivals=tuple(dict.fromkeys((*slot.rivals, *mention.entities))),
        mention=replace(old, qualifiers=()),
    )
    exchange = answering.record(replace(exchange, slots=tuple(slots)), index, mention)
    return sorted([*others, mention], key=lambda found: found.start), exchange
