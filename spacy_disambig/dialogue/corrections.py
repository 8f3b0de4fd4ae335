"""Take back part of the last request: "I meant Elena, not Gregor", "no, the other one"."""

from dataclasses import replace
from functools import cache
from operator import methodcaller

from spacy_disambig.dialogue.answers import Answering, Settled
from spacy_disambig.dialogue.replies.negation import is_doubt
from spacy_disambig.dialogue.replies.question import Reply, is_picked, picking_the_rest, says
from spacy_disambig.dialogue.state import Exchange, Slot
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.mentions.counts import is_cardinal
from spacy_disambig.types import Mention, Replaced
from spacy_disambig.world.keys import HEAD, KIND_WORD, WORD
from spacy_disambig.world.world import World

_LONGEST_CORRECTION = 20  # words
_LONGEST_BARE_PHRASE = 8


def correct(answering: Answering, exchange: Exchange) -> Settled | None:
    if not _is_only_a_phrase(answering):
        return None
    words = [word for word in answering.chunked.words if not is_mark(word)]
    if not words or len(words) > _LONGEST_CORRECTION:
        return None
    world, replies, slots = answering.world, answering.world.language.replies, exchange.slots
    if words[0].lex.role == Role.NOT and is_doubt(words[1:], world.language):
        return None
    rejected = {entity for found in answering.spans if found.rejected for entity in found.table.ids()}
    order = sorted(range(len(slots)), key=lambda i: (i != exchange.latest, -i))
    named = [i for i in order if not rejected.isdisjoint(slots[i].mention.entities)]
    is_explicit = bool(named) or any(clause.verb in replies["correcting"] for clause in answering.chunked.clauses)
    objects = is_explicit or words[0].lex.form in replies["objecting"] or words[0].lex.role == Role.NOT
    amends = objects or world.language.commands.retractions.longest(enumerate(word.lex.form for word in words))
    if amends and (recounted := _correct_count(answering, exchange, words)):
        return recounted
    if not objects:
        # Straight after a guess, a bare "the rusty one" needs no "no". "And the rusty one" adds to the request.
        follows_on = (
            "?" in answering.chunked.text or len(words) > _LONGEST_BARE_PHRASE or says("adding", words, world.language)
        )
        follows_on = follows_on or any(frame.direction for frame in answering.chunked.frames)  # "north" goes north
        guesses = [i for i in order if slots[i].mention.basis in ("context", "memory")]
        pools = [(i, slots[i].rivals) for i in guesses if exchange.is_fresh and not follows_on]
        return _correct_from_pools(answering, exchange, pools, words)
    order = named or order
    pools = [(i, slots[i].rivals) for i in order] + [(i, _namesakes(slots[i], answering)) for i in order]
    if not is_explicit and (called := _people_called(answering)):
        pools = [(i, pool) for i, pool in pools if not called.isdisjoint(pool)]
    return _correct_from_pools(answering, exchange, pools, words) or _correct_by_name(
        answering, exchange, order, is_explicit or exchange.asking
    )


def _correct_count(answering: Answering, exchange: Exchange, words: list[Word]) -> Settled | None:
    """ "No, three" and "make that three arrows", after "drop two arrows"."""
    numbers = [word for word in words if is_cardinal(word) and word.lex.role != Role.PROFORM]
    counted = [i for i, slot in enumerate(exchange.slots) if slot.mention.quantity is not None]
    if len(numbers) != 1 or len(counted) != 1 or exchange.asking or any(word.lex.role == Role.NOT for word in words):
        return None
    (number,), slot = numbers, exchange.slots[counted[0]]
    span = next((span for span in answering.spans if span.start <= number.start < span.end), None)
    if span is None or slot.mention.status != "resolved" or len(slot.mention.entities) != 1:
        return None
    is_alone = span.end == number.end and not slot.offered  # after a question, it may be an option's number
    if not (is_alone or (span.phrase.count is not None and span.table.ids() == set(slot.mention.entities))):
        return None
    text, head = answering.chunked.text[number.start : span.end], (span.head or number).text
    said = replace(slot.mention, start=number.start, end=span.end, text=text, head=head, modifiers=(), qualifiers=())
    answering.resolver.history.tick()
    return _replace(answering, exchange, counted[0], replace(said, quantity=number.lex.number, basis="answer"), [])


def _people_called(answering: Answering) -> set[str]:
    """Those who are named as themselves and not as owners: "sorry, Tom" does not ask for Tom's mug."""
    spans = (span for span in answering.spans if span.head and not span.head.possessive)
    people = (
        span.table.where(lambda row: row.match.whole and row.profile.person)
        for span in spans
        if span.phrase.link not in ("of", "from")
    )
    return {entity for table in people for entity in table.ids()}


def _is_only_a_phrase(answering: Answering) -> bool:
    """ "No, take the rope" is a new command, and "I mean, Elena is late" is a remark."""
    words = answering.chunked.words
    framing = _framing_verbs(answering.world.language)
    if Role.RELATIVE in [word.lex.role for word in words]:  # "the one who shoes horses" has a verb of its own
        return answering.chunked.verb in framing or not answering.chunked.clauses[0].imperative
    if not framing.issuperset([clause.verb for clause in answering.chunked.clauses]):
        return False
    meant = max((word.start for word in words if word.lex.root in framing), default=-1)
    return not any(word.lex.role in (Role.BE, Role.AUXILIARY, Role.QUESTION) and word.start > meant for word in words)


@cache
def _framing_verbs(language: Language) -> frozenset[str]:
    return frozenset({""}).union(*(language.replies[kind] for kind in ("correcting", "objecting", "wishing")))


def _namesakes(slot: Slot, answering: Answering) -> tuple[str, ...]:
    """What shares a noun with the referent: after "the cellar door", "I meant the hall" is about doors."""
    world, scope = answering.world, answering.situation.scope
    nouns = {
        noun
        for entity in slot.mention.entities
        if entity in world.rows
        for noun in world.profiles[world.rows[entity]].heads
    }
    having = (world.index.postings.read(WORD + noun) for noun in nouns)
    rows = {row for found, marks in having for row in found[marks & (HEAD | KIND_WORD) != 0].tolist()}
    return tuple(world.ids[row] for row in sorted(rows) if scope is None or row in scope)


def _correct_from_pools(
    answering: Answering, exchange: Exchange, pools: list[tuple[int, tuple[str, ...]]], words: list[Word]
) -> Settled | None:
    """Read the turn as a reply to a question that could have been asked."""
    world = answering.world
    roles = {word.lex.role for word in words}
    wants_other = bool(roles & {Role.OTHER, Role.NOT}) or says("wrong", words, world.language)
    points = (Role.DEMONSTRATIVE in roles or Role.PROFORM in roles) and len(words) <= _LONGEST_BARE_PHRASE
    for index, pool in pools:
        slot = exchange.slots[index]
        others = frozenset(world.rows_of(pool)).difference(world.rows_of(slot.mention.entities))
        if slot.mention.status != "resolved" or slot.many or not others:
            continue
        question = replace(answering.question(slot.offered, pool, exchange.text, ""), is_asked=False)
        reply = answering.read_reply(question)
        if reply is None and wants_other and points and not any(found.table for found in answering.spans):
            reply = Reply(question.pool, words=words)  # "not that one", "wrong one"
        if reply is None or (reply.table.size == len(pool) and not (wants_other or reply.many)):
            continue
        if not reply.many:
            reply.table = reply.table.where(methodcaller("is_among", others))
        if wants_other:
            reply.table = picking_the_rest(reply.table, "taking the other back")
        if any(map(is_picked, reply.table.matches)):
            answering.resolver.history.tick()
            asked = replace(slot, mention=replace(slot.mention, entities=pool, options=()))
            mention = answering.write(reply, question, asked)
            return _replace(answering, exchange, index, mention, [])
    return None


def _correct_by_name(answering: Answering, exchange: Exchange, order: list[int], is_explicit: bool) -> Settled | None:
    """The turn names one new thing, which replaces the mention that it is most like."""
    mentions = [slot.mention for slot in answering.slots()]
    speakers = {answering.situation.speaker, answering.situation.addressee}
    new = [mention for mention in mentions if speakers.isdisjoint(mention.entities)]
    if len(new) != 1 or any(set(slot.mention.entities) == set(new[0].entities) for slot in exchange.slots):
        return None
    likeness = {i: _likeness(exchange.slots[i].mention, new[0], answering.world) for i in order}
    index = max(likeness, key=likeness.__getitem__)
    if not (is_explicit or likeness[index] > 1):
        return None  # "No, Elena" may only be calling her
    mention = replace(new[0], basis="answer") if new[0].status == "resolved" else new[0]
    return _replace(answering, exchange, index, mention, [other for other in mentions if other is not new[0]])


def _likeness(old: Mention, new: Mention, world: World) -> int:
    """2 for a shared noun, 1 for the same sort of thing."""
    if old.status == "unknown":
        return 2
    olds, news = ([world.profiles[world.rows[e]] for e in side.entities[:10] if e in world.rows] for side in (old, new))
    pairs = ((a, b) for a in olds for b in news)
    return max(
        (2 if a.heads & b.heads else int((a.person, a.kinds) == (b.person, b.kinds)) for a, b in pairs), default=0
    )


def _replace(answering: Answering, exchange: Exchange, index: int, mention: Mention, others: list[Mention]) -> Settled:
    slot, slots = exchange.slots[index], list(exchange.slots)
    old = slot.mention
    taken_back = old.entities if old.status == "resolved" else ()
    answering.resolver.history.take_back(taken_back, exchange.time)
    replaced = Replaced(exchange.turn, old.start, old.end, old.text, taken_back)
    mention = replace(mention, replaces=replaced, verb=old.verb, role=old.role)
    # "The chapel" does not come to mean its bell; "the smith" does come to mean Elena.
    key = slot.key if set(mention.entities) <= set(slot.rivals) else ""
    rivals = tuple(dict.fromkeys((*slot.rivals, *mention.entities)))
    slots[index] = replace(slot, key=key, rivals=rivals, mention=replace(old, qualifiers=()))
    return Settled([mention, *others], answering.record(replace(exchange, slots=tuple(slots)), index, mention))
