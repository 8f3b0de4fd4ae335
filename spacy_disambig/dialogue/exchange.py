"""A request on its way to being settled: which question comes next, and what an answer does to the rest of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spacy_disambig.dialogue.catalog_questions import count_pages, word_page
from spacy_disambig.dialogue.labels import label_entities
from spacy_disambig.dialogue.listing import shortened
from spacy_disambig.dialogue.mentions import round_down
from spacy_disambig.dialogue.questions import MOST_OPTIONS, join_labels, with_question, word_question
from spacy_disambig.dialogue.rewriting import splice
from spacy_disambig.dialogue.state import Exchange, Slot
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import split_words
from spacy_disambig.sql.binding import Target
from spacy_disambig.sql.writing import qualified_name
from spacy_disambig.types import Mention, Option, Question, Request
from spacy_disambig.world.keys import NAME
from spacy_disambig.world.postings import MANY
from spacy_disambig.world.world import World

_MOST_NAMED = 100  # a larger set keeps the words that it was called by


def with_next_question(exchange: Exchange, world: World) -> Exchange:
    """Ask about the first mention that is still in doubt. One that may be no reference at all is not worth asking."""
    # A table's answer may settle its columns.
    for i, slot in sorted(enumerate(exchange.slots), key=lambda item: item[1].is_bound):
        if slot.mention.options and slot.rivals:
            if all(map(world.rows.__contains__, slot.pool)):
                return replace(exchange, latest=i, asking=True, page=exchange.page if i == exchange.latest else 1)
            # Some are gone. Even if one is left, it may not be the one that was meant.
            remaining = _narrowed(slot.mention, slot.mention.entities, world, settles=False)
            return with_next_question(_put(exchange, i, remaining), world)
    return replace(exchange, asking=False, page=1)


def pending_question(exchange: Exchange, world: World) -> Question | None:
    if not exchange.asking:
        return None
    mention, page = shortened(exchange.slots[exchange.latest].mention), exchange.page
    text = word_page(mention, page, world) if page > 1 else mention.question or ""
    return Question(text, mention.options, mention.text, mention.ambiguity, page, pages_of(mention, world))


def pages_of(mention: Mention, world: World) -> int:
    is_paged = world.catalog.has_all(entity for option in mention.options for entity in option.entities)
    return count_pages(mention) if is_paged else 1


def settle(exchange: Exchange, index: int, answer: Mention, world: World) -> Exchange:
    """Put an answer, whole or partial, in the place of a mention and of those that stand or fall with it."""
    asked = exchange.slots[index]
    outcome = outcome_of(answer)
    for i, slot in enumerate(exchange.slots):
        mention = slot.mention
        is_echo = i > index and slot.key in ("", asked.key) and set(mention.entities) == set(asked.mention.entities)
        # A statement's other names are bound afresh. "Copy Customers to Customers" is about two tables.
        if i == index or (is_echo and mention.entities and slot.written is None):
            qualifiers = tuple(_holding(qualifier, answer, world) for qualifier in mention.qualifiers)
            exchange = _put(exchange, i, replace(mention, qualifiers=qualifiers, **outcome))
        elif answer.status == "resolved" and mention.status == "ambiguous" and slot.written is None:
            exchange = _put(exchange, i, _owned_by(mention, asked.mention, answer, world))
    return replace(exchange, latest=index)


def outcome_of(mention: Mention) -> dict[str, Any]:
    """What became of it, apart from its words."""
    names = ("status", "entities", "candidates", "basis", "question", "options", "ambiguity")
    return {name: getattr(mention, name) for name in names}


def _put(exchange: Exchange, index: int, mention: Mention) -> Exchange:
    slots = list(exchange.slots)
    slot = slots[index]
    slots[index] = replace(slot, mention=mention, offered=mention.options or slot.mention.options or slot.offered)
    return replace(exchange, slots=tuple(slots), page=1)


def _narrowed(mention: Mention, entities: Sequence[str], world: World, settles: bool = True) -> Mention:
    allowed = set(entities)
    kept = tuple(entity for entity in mention.entities if entity in allowed and entity in world.rows)
    candidates = [candidate for candidate in mention.candidates if candidate.id in kept]
    share = (
        sum(candidate.probability for candidate in candidates) / sum(c.probability for c in mention.candidates)
        if candidates
        else 1
    )
    scaled = tuple(
        replace(candidate, probability=round_down(candidate.probability / share)) for candidate in candidates
    )
    mention = replace(mention, entities=kept, candidates=scaled, question=None, options=(), ambiguity=None)
    if not kept:
        return replace(mention, status="unknown", basis=None)
    if settles and (len(kept) == 1 or mention.status == "resolved"):
        return replace(mention, status="resolved", basis=mention.basis or "context")
    return with_question(mention, [world.rows[entity] for entity in kept], world)


def _holders(entities: Sequence[str], world: World) -> set[str]:
    return {holder for entity in entities if entity in world.rows for holder in world.holders(world.rows[entity])}


def _holding(qualifier: Mention, answer: Mention, world: World) -> Mention:
    """Once "the smith's hammer" is settled, so is the smith."""
    holders = list(_holders(answer.entities, world).intersection(qualifier.entities))
    return _narrowed(qualifier, holders, world) if holders and qualifier.status == "ambiguous" else qualifier


def _owned_by(mention: Mention, asked: Mention, answer: Mention, world: World) -> Mention:
    """In "ask the smith for his hammer", the answer about the smith settles the hammer."""
    if not any(set(qualifier.entities) == set(asked.entities) for qualifier in mention.qualifiers):
        return mention
    owned = [entity for entity in mention.entities if not _holders([entity], world).isdisjoint(answer.entities)]
    if not owned:
        return mention
    mention = _narrowed(mention, owned, world)
    return replace(mention, qualifiers=tuple(_holding(qualifier, mention, world) for qualifier in mention.qualifiers))


def offer(entities: Sequence[str], mention: Mention, world: World) -> Mention:
    """The mention as it would stand had we asked about just these entities, in this order."""
    known = [entity for entity in entities if entity in world.rows]
    if len(known) == len(entities) and world.catalog.has_all(known):
        mention = replace(mention, status="ambiguous", basis=None, entities=tuple(entities))
        return with_question(mention, [world.rows[entity] for entity in known], world)
    labels = dict(zip(known, label_entities([world.rows[entity] for entity in known], world), strict=True))
    options = tuple(Option(labels.get(entity, entity), (entity,)) for entity in entities)
    question = word_question([option.label for option in options[:MOST_OPTIONS]], len(options), world)
    return replace(
        mention, status="ambiguous", basis=None, entities=tuple(entities), question=question, options=options
    )


def completed_request(exchange: Exchange, world: World, quotes: str) -> Request | None:
    if exchange.asking or not exchange.text:
        return None
    if exchange.is_statement and any(slot.mention.status != "resolved" for slot in exchange.slots):
        return None  # nobody should run it
    written, position = "", 0
    for slot in exchange.slots:
        if (
            slot.mention.text
            and slot.mention.start >= position
            and (name := slot.written or _name(slot, world, quotes))
        ):
            before = written + exchange.text[position : slot.mention.start]
            written = (
                before + name if exchange.is_statement else splice(before, slot.mention.text, name, world.language)
            )
            position = slot.mention.end
    mentions = tuple(shortened(_without_removed(slot.mention, world)) for slot in exchange.slots if slot.mention.text)
    return Request(exchange.text, mentions, written + exchange.text[position:])


def _without_removed(mention: Mention, world: World) -> Mention:
    is_whole = all(entity in world.rows for entity in mention.entities)
    return mention if is_whole else _narrowed(mention, mention.entities, world)


def _name(slot: Slot, world: World, quotes: str) -> str:
    """What to write for a mention: enough to tell it from its rivals. Nothing where its own words should stay."""
    mention, language = slot.mention, world.language
    words = split_words(mention.text, language)
    entities = [entity for entity in mention.entities if entity in world.rows]
    if mention.status != "resolved" or not 0 < len(entities) <= _MOST_NAMED or not words:
        return ""
    points = (
        language.pronouns.get(words[0].lex.form) in ("speaker", "addressee", "there") or words[0].lex.role == Role.HERE
    )
    if points and len(words) == 1:
        return ""
    owns_next = words[-1].possessive or (
        words[-1].lex.role == Role.THEIR and words[-1].lex.form not in language.object_pronouns
    )
    # In "its region", the column's own path says whose. An owner that follows its noun can't replace "su".
    if owns_next and (world.catalog.has_all(entities) or language.grammar.head_first):
        return ""
    if world.catalog.has_all(entities):
        return ", ".join(qualified_name(Target(world.rows[entity]), world.catalog, quotes) for entity in entities)
    key = world.key_of(world.entities[world.rows[entities[0]]].label)
    rows = world.blocks.having({NAME + key}).leading(MOST_OPTIONS) if len(world.named(key)) > MANY else world.named(key)
    namesakes = sorted(world.ids[row] for row in rows)
    rivals = (*slot.rivals[:MOST_OPTIONS], *namesakes[:MOST_OPTIONS])
    # A label may be numbered by its place in the list, so keep to the order of the question.
    places = {option.entities[0]: i for i, option in enumerate(slot.offered)}
    compared = sorted((*entities, *rivals), key=lambda entity: places.get(entity, len(places)))
    distinct = {world.appearance(row): row for row in world.rows_of(compared)}
    labels = dict(zip(distinct, label_entities(list(distinct.values()), world), strict=True))
    listed = [labels[world.appearance(world.rows[entity])] for entity in entities]
    name = join_labels(listed, language.questions["separator"], language.questions["and"])
    return language.questions["possessive"].format(name=name) if owns_next else name
