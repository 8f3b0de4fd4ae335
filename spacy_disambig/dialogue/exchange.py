"""A request on its way to being settled: which question comes next, and what an answer does to the rest of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spacy_disambig.dialogue.adapter import Adapter
from spacy_disambig.dialogue.listing import shortened
from spacy_disambig.dialogue.mentions import round_down
from spacy_disambig.dialogue.rewriting import splice
from spacy_disambig.dialogue.state import Exchange, Slot
from spacy_disambig.types import Mention, Question, Request
from spacy_disambig.world.world import World

_RECENT = 100  # characters


def with_next_question(exchange: Exchange, adapter: Adapter) -> Exchange:
    """Ask about the first mention that is still in doubt. One that may be no reference at all is not worth asking."""
    slots, page = list(exchange.slots), exchange.page
    # A table's answer may settle its columns.
    for i in sorted(range(len(slots)), key=lambda i: slots[i].is_bound):
        slot = slots[i]
        if slot.mention.options and slot.rivals and not all(map(adapter.world.rows.__contains__, slot.pool)):
            # Some are gone. Even if one is left, it may not be the one that was meant.
            slots[i], page = _put(slot, _narrowed(slot.mention, slot.mention.entities, adapter, settles=False)), 1
        if slots[i].mention.options and slot.rivals:
            return replace(
                exchange, slots=tuple(slots), latest=i, asking=True, page=page if i == exchange.latest else 1
            )
    return replace(exchange, slots=tuple(slots), asking=False, page=1)


def pending_question(exchange: Exchange, adapter: Adapter) -> Question | None:
    if not exchange.asking:
        return None
    mention, page = shortened(exchange.slots[exchange.latest].mention), exchange.page
    text = adapter.word_page(mention, page)
    return Question(text, mention.options, mention.text, mention.ambiguity, page, adapter.count_pages(mention))


def settle(exchange: Exchange, index: int, answer: Mention, adapter: Adapter) -> Exchange:
    """Put an answer, whole or partial, in the place of a mention and of those that stand or fall with it."""
    asked, slots = exchange.slots[index], list(exchange.slots)
    outcome, in_doubt = outcome_of(answer), set(asked.mention.entities)
    for i, slot in enumerate(exchange.slots):
        mention = slot.mention
        is_echo = i > index and slot.key in ("", asked.key) and set(mention.entities) == in_doubt
        # A statement's other names are bound afresh. "Copy Customers to Customers" is about two tables.
        if i == index or (is_echo and mention.entities and slot.written is None):
            qualifiers = tuple(_holding(qualifier, answer, adapter) for qualifier in mention.qualifiers)
            slots[i] = _put(slot, replace(mention, qualifiers=qualifiers, **outcome))
            if i == index and answer.quantity is not None:  # "I meant three arrows"
                slots[i] = _put(slots[i], replace(slots[i].mention, quantity=answer.quantity))
        elif answer.status == "resolved" and mention.status == "ambiguous" and slot.written is None:
            slots[i] = _put(slot, _owned_by(mention, in_doubt, answer, adapter))
    return replace(exchange, slots=tuple(slots), latest=index, page=1)


def outcome_of(mention: Mention) -> dict[str, Any]:
    """What became of it, apart from its words."""
    names = ("status", "entities", "candidates", "basis", "question", "options", "ambiguity")
    return {name: getattr(mention, name) for name in names}


def _put(slot: Slot, mention: Mention) -> Slot:
    return replace(slot, mention=mention, offered=mention.options or slot.mention.options or slot.offered)


def _narrowed(mention: Mention, entities: Sequence[str], adapter: Adapter, settles: bool = True) -> Mention:
    allowed = {entity for entity in entities if entity in adapter.world.rows}.intersection(mention.entities)
    kept = tuple(entity for entity in mention.entities if entity in allowed)
    candidates = [candidate for candidate in mention.candidates if candidate.id in allowed]
    left = sum(candidate.probability for candidate in candidates)  # 0, where each was too unlikely for six places
    share = left / sum(candidate.probability for candidate in mention.candidates) if left else 1
    scaled = tuple(
        replace(candidate, probability=min(round_down(candidate.probability / share), 1.0)) for candidate in candidates
    )
    mention = replace(mention, entities=kept, candidates=scaled, question=None, options=(), ambiguity=None)
    if not kept:
        return replace(mention, status="unknown", basis=None)
    if settles and (len(kept) == 1 or mention.status == "resolved"):
        return replace(mention, status="resolved", basis=mention.basis or "context")
    return adapter.ask(mention, adapter.world.rows_of(kept))


def _holders(entities: Sequence[str], world: World) -> set[str]:
    indexes = world.rows_of(entities)
    related = (other for index in indexes if world.relations.exist for other in world.relations.neighbours(index))
    return {holder for index in indexes for holder in world.holders(index)}.union(world.ids[row] for row in related)


def _holding(qualifier: Mention, answer: Mention, adapter: Adapter) -> Mention:
    """Once "the smith's hammer" is settled, so is the smith."""
    holders = list(_holders(answer.entities, adapter.world).intersection(qualifier.entities))
    return _narrowed(qualifier, holders, adapter) if holders and qualifier.status == "ambiguous" else qualifier


def _owned_by(mention: Mention, in_doubt: set[str], answer: Mention, adapter: Adapter) -> Mention:
    """In "ask the smith for his hammer", the answer about the smith settles the hammer."""
    if not any(set(qualifier.entities) == in_doubt for qualifier in mention.qualifiers):
        return mention
    owned = [entity for entity in mention.entities if not _holders([entity], adapter.world).isdisjoint(answer.entities)]
    if not owned:
        return mention
    mention = _narrowed(mention, owned, adapter)
    return replace(mention, qualifiers=tuple(_holding(qualifier, mention, adapter) for qualifier in mention.qualifiers))


def offer(entities: Sequence[str], mention: Mention, adapter: Adapter) -> Mention:
    """The mention as it would stand had we asked about just these entities, in this order."""
    return adapter.offer(replace(mention, status="ambiguous", basis=None, entities=tuple(entities)), entities)


def completed_request(exchange: Exchange, adapter: Adapter, quotes: str) -> Request | None:
    if exchange.asking or not exchange.text:
        return None
    is_statement = exchange.is_statement
    if is_statement and any(slot.mention.status != "resolved" for slot in exchange.slots):
        return None  # nobody should run it
    done, recent, position = list[str](), "", 0  # only the last words before a name can change
    for slot in exchange.slots:
        said = slot.mention
        if said.text and said.start >= position and (name := slot.written or adapter.name_for(slot, quotes)):
            before = recent + exchange.text[position : said.start]
            written = before + name if is_statement else splice(before, said.text, name, adapter.world.language)
            done.append(written[:-_RECENT])
            recent, position = written[-_RECENT:], said.end
    mentions = tuple(shortened(_without_removed(slot.mention, adapter)) for slot in exchange.slots if slot.mention.text)
    filled = "".join([*done, recent, exchange.text[position:]])
    return Request(exchange.text, mentions, filled, exchange.commands, exchange.unread)


def _without_removed(mention: Mention, adapter: Adapter) -> Mention:
    is_whole = all(entity in adapter.world.rows for entity in mention.entities)
    return mention if is_whole else _narrowed(mention, mention.entities, adapter)
