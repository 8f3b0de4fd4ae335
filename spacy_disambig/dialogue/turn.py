"""Take one turn: an answer to the speaker's open question, a correction of their last request, or a new request."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from operator import attrgetter

from spacy_disambig.dialogue.adapter import Adapter
from spacy_disambig.dialogue.answers import Answering
from spacy_disambig.dialogue.commands import frames_beside, write_commands
from spacy_disambig.dialogue.context import check_ids, lasting_context, make_setting, merge_context
from spacy_disambig.dialogue.corrections import correct
from spacy_disambig.dialogue.exchange import completed_request, offer, pending_question, with_next_question
from spacy_disambig.dialogue.listing import shortened
from spacy_disambig.dialogue.participants import Discourse
from spacy_disambig.dialogue.picking import with_bare_picks
from spacy_disambig.dialogue.replies.intent import leaves_question_open
from spacy_disambig.dialogue.resolver import Resolver
from spacy_disambig.dialogue.state import Exchange, Slot, State
from spacy_disambig.dialogue.unlinked import find_unlinked
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import split_words
from spacy_disambig.linking.model import Ranking
from spacy_disambig.linking.policy import Tuning
from spacy_disambig.linking.reading.turn import read_turn
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.mentions.chunker import Chunked, find_phrases
from spacy_disambig.types import Command, Json, Mention, Question, Request, Unlinked
from spacy_disambig.world.world import World

_MOST_SPEAKERS = 50  # whose last requests are kept


@dataclass(slots=True)
class Matched:
    """A turn as the matcher leaves it."""

    chunked: Chunked
    spans: list[Span]
    context: Json
    setting: Setting
    preferred: Mapping[str, int]  # see Preferences


@dataclass(slots=True)
class Outcome:
    mentions: list[Mention]
    question: Question | None
    request: Request | None
    state: State
    rankings: list[Ranking]
    unlinked: list[Unlinked]
    spans: list[Span]  # with those that were never ranked, to explain a turn
    commands: tuple[Command, ...] = ()


def match_turn(
    chunked: Chunked, given: Json, speaker: str | None, state: State, world: World, preferred: Mapping[str, int]
) -> Matched:
    """`given` is the context that came with this turn, as `read_context` leaves it."""
    context = state.context
    if given:
        check_ids(given, world)
        context = merge_context(context, given)
    setting = make_setting(context, speaker, state.last_other_speaker(speaker or ""), world, state.history.coverage)
    return Matched(*read_turn(chunked, setting), context, setting, preferred)


def take_turn(turn: Matched, state: State, adapter: Adapter, tuning: Tuning) -> Outcome:
    if "policy" in turn.context:
        tuning = replace(tuning, policy=turn.context["policy"])
    speaker = adapter.speaker = turn.setting.speaker or ""
    earlier = state.exchanges.get(speaker)
    if (turn.context.get("pending") or {}).get("options"):
        earlier = _given_question(turn, earlier, state, adapter, tuning)
    resolver = _make_resolver(turn, state, adapter, tuning)
    if earlier and earlier.asking and set(resolver.history.choices) <= set(earlier.slots[earlier.latest].pool):
        resolver.history.choices = ()  # only a reply picks from the speaker's own question
    answering = Answering(turn.chunked, resolver)
    settled = (answering.answer(earlier) or correct(answering, earlier)) if earlier else None
    if not settled:
        resolver.situation.spans = with_bare_picks(turn.chunked, resolver.situation)
    slots = settled.rest if settled else answering.slots()
    mentions = (settled.mentions if settled else []) + [slot.mention for slot in slots]
    mentions.sort(key=attrgetter("start"))
    situation = resolver.situation
    frames = () if resolver.is_formal else turn.chunked.frames
    frames = frames_beside(frames, settled.mentions) if settled else frames
    commands = own = write_commands(frames, situation.spans, mentions)
    if commands and list(map(id, mentions)) != [id(slot.mention) for slot in slots]:
        own = write_commands(frames, situation.spans, [slot.mention for slot in slots])
    exchange = _start_exchange(turn.chunked, slots, own, state, adapter) if slots else None
    quotes = turn.context.get("quotes", "double")
    request = completed_request(exchange, adapter, quotes) if exchange and exchange.is_statement else None
    if resolver.unread and not settled:
        text, exchange = turn.chunked.text, exchange and replace(exchange, unread=resolver.unread)
        request = request if exchange else Request(text, (), text, own)
        request = request and replace(request, unread=resolver.unread)
    if settled:
        answered = with_next_question(settled.exchange, adapter)
        request = completed_request(answered, adapter, quotes)
        exchange = answered if answered.asking else exchange or answered
    elif earlier and earlier.asking and not slots and leaves_question_open(turn.chunked, adapter.world.language):
        exchange = with_next_question(earlier, adapter)
    resolver.end_turn()
    has_phrases = not (resolver.is_formal or (settled and not mentions))  # "next page" is a reply too
    unlinked = find_unlinked(turn.chunked, mentions, situation, bool(settled), adapter.glue) if has_phrases else []
    # A remark that names nothing drops a question, but leaves a finished request open to correction.
    kept = exchange
    if exchange is None and earlier and not earlier.asking:
        kept = replace(earlier, is_fresh=False) if earlier.is_fresh else earlier
    exchanges = _next_exchanges(state, speaker, kept, mentions, resolver)
    speakers = state.speakers if speaker in state.speakers[-1:] else (*state.speakers[-1:], speaker)
    if not turn.context.get("remember", True):
        resolver.history.answers, resolver.history.phrases = state.history.answers, state.history.phrases
    return Outcome(
        [shortened(mention) if mention.options or mention.qualifiers else mention for mention in mentions],
        pending_question(exchange, adapter) if exchange else None,
        request,
        State(lasting_context(turn.context), resolver.history, state.turns + 1, speakers, exchanges),
        resolver.rankings,
        unlinked,
        situation.spans + resolver.emptied,
        commands,
    )


def _next_exchanges(
    state: State, speaker: str, own: Exchange | None, mentions: list[Mention], resolver: Resolver
) -> dict[str, Exchange]:
    exchanges = {
        other: _after_interruption(kept, mentions, resolver) if kept.asking else kept
        for other, kept in state.exchanges.items()
        if other != speaker
    }
    if own is not None:
        exchanges[speaker] = own
    if len(exchanges) > _MOST_SPEAKERS:
        del exchanges[min(exchanges, key=lambda other: (exchanges[other].asking, exchanges[other].turn))]
    return exchanges


def _after_interruption(exchange: Exchange, mentions: list[Mention], resolver: Resolver) -> Exchange:
    """Who asked for "an inn", or said a stray "it", owes no answer once someone else has named one thing.

    In loose talk, any turn between ends a yes-or-no question, since the next "yeah" would be an answer to that turn.
    """
    asked = exchange.slots[exchange.latest].mention
    is_yes_or_no = len(asked.entities) == 1
    if not (mentions or is_yes_or_no):
        return exchange
    named = {entity for mention in mentions if mention.basis == "words" for entity in mention.entities}
    if named.issuperset(asked.entities) or len(named.intersection(asked.entities)) > 1:
        return _in_order_listed(exchange, resolver)  # the question is being put
    if is_yes_or_no:
        lapses = bool(named) or resolver.situation.is_loose_talk
    else:
        opener = split_words(asked.text, resolver.world.language)[:1] if named else []
        lapses = any(word.lex.role == Role.INDEFINITE for word in opener)
    return replace(exchange, asking=False) if lapses else exchange


def _in_order_listed(exchange: Exchange, resolver: Resolver) -> Exchange:
    """ "The second" then counts as the other speaker listed them."""
    history, slots = resolver.history, list(exchange.slots)
    slot = slots[exchange.latest]
    is_new = history.choices_time > resolver.situation.time_at_start
    if exchange.is_statement or not (is_new and history.choices and set(history.choices) <= set(slot.mention.entities)):
        return exchange
    slots[exchange.latest] = replace(slot, mention=offer(history.choices, slot.mention, resolver.adapter))
    return replace(exchange, slots=tuple(slots), page=1)


def _make_resolver(turn: Matched, state: State, adapter: Adapter, tuning: Tuning) -> Resolver:
    context = turn.context | {"policy": tuning.policy}
    situation = Discourse(turn.setting, context, state.history.copy(), turn.chunked, turn.spans)
    if not turn.context.get("remember", True):
        situation.history.answers = {}
    return Resolver(situation, adapter, tuning, turn.preferred)


def _start_exchange(
    chunked: Chunked, slots: list[Slot], commands: tuple[Command, ...], state: State, adapter: Adapter
) -> Exchange:
    time = state.history.time + 1
    exchange = Exchange(
        chunked.text, chunked.verb, state.turns, time, tuple(slots), len(slots) - 1, False, commands=commands
    )
    return with_next_question(exchange, adapter) if [slot for slot in slots if slot.mention.options] else exchange


def _given_question(turn: Matched, ours: Exchange | None, state: State, adapter: Adapter, tuning: Tuning) -> Exchange:
    """The caller says what was asked: our own question, perhaps reordered, or one about another request."""
    pending = turn.context["pending"]
    options, query = list(dict.fromkeys(pending["options"])), pending.get("original_query")
    exchange = ours if ours and query in (None, ours.text) and _slot_offering(ours, options) is not None else None
    if exchange is None:
        chunked = find_phrases(query or "", adapter.world.vocabulary, adapter.world.language)
        chunked, spans = read_turn(chunked, turn.setting)
        asked = replace(turn, chunked=chunked, spans=spans)
        resolver = _make_resolver(asked, state, adapter, tuning)
        slots = adapter.resolve_request(chunked, resolver)
        frames = () if resolver.is_formal else chunked.frames
        commands = write_commands(frames, resolver.situation.spans, [slot.mention for slot in slots])
        number, time = max(state.turns - 1, 0), state.history.time
        exchange = Exchange(chunked.text, chunked.verb, number, time, tuple(slots), 0, True, commands=commands)
    index = _slot_offering(exchange, options)
    slots = list(exchange.slots)
    if index is None:  # none of its phrases fits the options, so the answer has no place in its text
        index, end = len(slots), len(exchange.text)
        slots.append(Slot(Mention(end, end, "", "", (), "ambiguous", (), ()), "", (), False))
    slots[index] = replace(slots[index], mention=offer(options, slots[index].mention, adapter), rivals=tuple(options))
    return replace(exchange, slots=tuple(slots), latest=index, asking=True, page=1)


def _slot_offering(exchange: Exchange, options: list[str]) -> int | None:
    merits = [
        (len(set(slot.rivals).intersection(options)), slot.mention.status == "ambiguous") for slot in exchange.slots
    ]
    return merits.index(max(merits)) if merits and max(merits)[0] else None
