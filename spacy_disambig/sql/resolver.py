"""Resolve a statement about a catalog: its tables first, and then the columns and aliases that hang on them.

Each name goes through the same ranker and policy as any phrase. Every answer binds the statement afresh.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import cast

from spacy_disambig.dialogue.exchange import outcome_of
from spacy_disambig.dialogue.participants import Discourse
from spacy_disambig.dialogue.resolver import Resolver
from spacy_disambig.dialogue.state import Exchange, Slot
from spacy_disambig.linking.comparison.further import hold_against
from spacy_disambig.linking.history import History
from spacy_disambig.linking.match import NOT_MEANT
from spacy_disambig.linking.policy import Decision
from spacy_disambig.linking.reading.turn import read_turn
from spacy_disambig.linking.registry import Kind, Stage, constrain
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.listing import Scored
from spacy_disambig.mentions.chunker import Chunked, find_phrases
from spacy_disambig.sql.binding import Binder, Binding, Target
from spacy_disambig.sql.dialects import dialect_of
from spacy_disambig.sql.leftovers import write_unread
from spacy_disambig.sql.lookup import Lookup
from spacy_disambig.sql.names import Matches
from spacy_disambig.sql.parsing.tree import Change
from spacy_disambig.sql.qualifiers import held_by, holding
from spacy_disambig.sql.questions import offer_targets
from spacy_disambig.sql.requests import read_request
from spacy_disambig.sql.scene import Scene
from spacy_disambig.sql.scopes import ExactBinder
from spacy_disambig.sql.spans import holder_key, make_span, name_key_of
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.sql.writing import label_targets, qualified_name
from spacy_disambig.types import Mention, Option
from spacy_disambig.world.catalog import RELATIONS
from spacy_disambig.world.identifiers import Level
from spacy_disambig.world.world import World


def resolve_request(chunked: Chunked, resolver: Resolver) -> list[Slot] | None:
    """None where no catalog is in reach."""
    situation = resolver.situation
    time = resolver.history.time + 1
    changes = _changes_before(time, resolver.history)
    read = read_request(chunked, situation.spans, situation.world, situation.scope, situation.is_strict, changes)
    if read is None:
        return None
    statement, others = read
    resolver.is_formal = statement.is_sql or (bool(statement.namings) and not statement.is_soft)
    slots = _Statement(statement, resolver, {}).resolve(others)
    resolver.unread = write_unread(statement)
    _note_changes(statement, slots, time, resolver.history)
    return slots


def _changes_before(time: int, history: History) -> set[tuple[str, Change]]:
    return {(name, cast(Change, change)) for name, change, since in history.definitions if since < time}


def _note_changes(statement: Statement, slots: list[Slot], time: int, history: History) -> None:
    """Once it is finished it may be run, and a temporary table then hides its namesake from later statements."""
    if statement.script and statement.script.changes and all(slot.mention.status == "resolved" for slot in slots):
        new = statement.script.changes - _changes_before(time + 1, history)
        history.definitions += tuple((name, change, time) for name, change in sorted(new))


def bind_again(exchange: Exchange, asked: Slot, picked: tuple[Option, ...], resolver: Resolver) -> Exchange:
    """After an answer about the exchange's latest slot, which was `asked` before it."""
    world, before = resolver.world, resolver.situation
    chunked, spans = read_turn(find_phrases(exchange.text, world.vocabulary, world.language), before)
    changes = _changes_before(exchange.time, resolver.history)
    read = read_request(chunked, spans, world, before.scope, before.is_strict, changes)
    slots = _note_answer(exchange, asked, picked)
    if asked.is_bound:
        slots = _note_table(slots, slots[exchange.latest].mention, world)
    situation = Discourse(before, before.context, before.history.copy(), chunked, spans)
    again = Resolver(situation, resolver.adapter, resolver.tuning, resolver.writer.preferred)
    earlier = {slot.mention.start: slot for slot in slots if slot.written is not None}
    others = [slot for slot in slots if slot.written is None]
    if read is not None:
        # The caller's own spans are not at hand any more, but their mentions are.
        linked = [slot.mention for slot in others]
        namings = read[0].namings
        read[0].namings = [n for n in namings if not any(m.start <= n.start < m.end for m in linked)]
        slots = _Statement(read[0], again, earlier).resolve([], others)
        exchange = replace(exchange, unread=write_unread(read[0]))
        _note_changes(read[0], slots, exchange.time, resolver.history)
    latest = next((i for i, slot in enumerate(slots) if slot.mention.start == asked.mention.start), None)
    return exchange if latest is None else replace(exchange, slots=tuple(slots), latest=latest)


def _note_answer(exchange: Exchange, asked: Slot, picked: tuple[Option, ...]) -> list[Slot]:
    """The answer about a column holds wherever the statement has that column with those options."""
    answer = exchange.slots[exchange.latest].mention
    offered = [option for option in asked.mention.options if option.id in answer.entities]
    picked = picked or tuple(offered) or tuple(Option("", (entity,)) for entity in answer.entities)

    def is_echo(slot: Slot) -> bool:
        is_alike = slot.is_bound and bool(slot.key) and slot.key == asked.key
        return is_alike and bool(slot.mention.options) and set(slot.mention.options) == set(asked.mention.options)

    return [
        replace(slot, picked=picked, mention=replace(slot.mention, **outcome_of(answer)))
        if slot.written is not None and (i == exchange.latest or is_echo(slot))
        else slot
        for i, slot in enumerate(exchange.slots)
    ]


def _note_table(slots: list[Slot], answer: Mention, world: World) -> list[Slot]:
    """`CRM.Customers.region` also says which Customers, where just one name of the statement may be that table."""
    tables = {world.entities[world.rows[entity]].part_of for entity in answer.entities if entity in world.rows}
    holders = [i for i, slot in enumerate(slots) if not tables.isdisjoint(slot.mention.entities)]
    if len(tables) > 1 or len(holders) != 1 or (slot := slots[holders[0]]).written is None:
        return slots
    if picked := tuple(option for option in slot.mention.options if option.id in tables):
        mention = replace(slot.mention, status="resolved", entities=picked[0].entities, basis="answer")
        mention = replace(mention, question=None, options=(), ambiguity=None)
        slots[holders[0]] = replace(slot, mention=mention, picked=picked)
    return slots


class _Statement:
    def __init__(self, statement: Statement, resolver: Resolver, earlier: dict[int, Slot]) -> None:
        self.statement = statement
        self.resolver = resolver
        self.world = resolver.world
        self.catalog = resolver.world.catalog
        self.contested: set[Naming] = set()
        self.earlier = earlier  # by where each starts, if an answer has been given
        self.binder = (
            ExactBinder(statement, Lookup(self.world, dialect_of(self.world)), resolver.situation.scope)
            if statement.script
            else Binder(statement, self.catalog)
        )

    def resolve(self, others: list[Span], settled: list[Slot] | None = None) -> list[Slot]:
        """`others` are the turn's ordinary phrases; `settled` are the slots that those already have."""
        namings = self.statement.namings
        for naming in namings:
            self.take_answer(naming)
        bound = dict.fromkeys(filter(self.binder.is_dependent, namings))
        free = {id(span := self.span(naming, None)): (span, naming) for naming in namings if naming not in bound}
        spans = sorted([*others, *(span for span, _ in free.values())], key=lambda found: found.start)
        self.resolver.situation.spans = spans or [self.span(naming, None) for naming in bound]

        def resolve_one(span: Span) -> Iterable[Slot]:
            if id(span) in free:
                return self.resolve_naming(free[id(span)][1], span)
            return self.resolver.resolve(span)

        slots = [*(settled or ()), *self.resolver.resolve_all(spans, resolve_one)]
        self.add_sources([slot.mention for slot in slots if slot.written is None])
        slots += (slot for naming in bound for slot in self.resolve_naming(naming, None))
        return sorted(slots, key=lambda slot: slot.mention.start)

    def take_answer(self, naming: Naming) -> None:
        slot = self.earlier.get(naming.start)
        if slot is None or not slot.picked:
            return
        rows = [self.world.rows[e] for option in slot.picked for e in option.entities if e in self.world.rows]
        is_offered = set(slot.rivals).issuperset(self.world.entities[row].id for row in rows)
        self.binder.take_answer(naming, rows, is_offered, slot.mention.ambiguity)

    def add_sources(self, mentions: list[Mention]) -> None:
        """In "group it by region", the pronoun names a table."""
        for mention in mentions:
            rows = [self.world.rows[entity] for entity in mention.entities if entity in self.world.rows]
            if tables := self.catalog.of_kind(rows, *RELATIONS):
                matches: Matches = dict.fromkeys(tables, Level.SPELLING)
                self.binder.add_source(mention.start, matches)

    def span(self, naming: Naming, binding: Binding | None) -> Span:
        binding = binding or self.binder.as_said(naming)
        return make_span(naming, binding, self.resolver.situation.clauses, self.resolver.situation)

    def resolve_naming(self, naming: Naming, as_said: Span | None) -> Iterator[Slot]:
        """A name that hangs on the statement's tables has no span until it is bound."""
        is_bound = as_said is None
        binding = self.binder.bind(naming) if is_bound else self.binder.as_said(naming)
        if binding is None:
            return
        if len(binding.targets) > 1 and not is_bound:
            self.contested.add(naming)
        slot = self.earlier.get(naming.start)
        binding.targets = self.left_by_answers(binding.targets, slot)
        span = self.span(naming, binding) if as_said is None or slot else as_said
        if self.statement.is_soft and not naming.is_value:
            span = constrain(
                span._replace(scene=Scene(naming, self.statement, self.world)), self.resolver.situation, Stage.CONTEXT
            )
            left = span.table.indexes()
            binding.targets = [target for target in binding.targets if target.row in left]
        rivals = [self.world.entities[row].id for row in dict.fromkeys(t.row for t in binding.targets)]
        judged = self.judge(naming, binding, span)
        if judged is None:
            naming.matches = {}
            return
        span, ranked, decision = judged
        mention = self.write(naming, span, ranked, decision)
        if slot is not None and binding.targets and (slot.picked or not is_bound or self.is_unchanged(slot, mention)):
            mention = replace(mention, **outcome_of(slot.mention))
        targets = [t for entity in mention.entities for t in binding.targets if self.world.entities[t.row].id == entity]
        mention = self.with_options(mention, targets, binding, slot)
        self.binder.settle(naming, targets)
        if ranked:
            self.resolver.note_mention(span, mention, ranked, "")
        is_remembered = not (binding.collides or naming.is_compared_to_itself)
        yield Slot(
            self.with_qualifiers(mention, naming, [target.row for target in targets]),
            name_key_of(naming) if is_remembered else "",
            slot.rivals if slot and slot.picked else tuple(rivals) or tuple(o.entities[0] for o in mention.options),
            many=False,
            offered=slot.offered if slot else (),
            written=self.written(naming, targets) if mention.status == "resolved" else "",
            is_bound=is_bound,
            picked=slot.picked if slot else (),
        )

    def left_by_answers(self, targets: list[Target], slot: Slot | None) -> list[Target]:
        if slot is None or not slot.picked:
            return targets
        entities, labels = {option.id for option in slot.picked}, {option.label for option in slot.picked}
        rows = [target.row for target in targets if self.world.entities[target.row].id in entities]
        kept = [target for target in targets if target.row in rows]
        named = zip(kept, label_targets(kept, self.world), strict=True)
        return [target for target, label in named if label in labels or rows.count(target.row) == 1] or kept

    def is_unchanged(self, slot: Slot, mention: Mention) -> bool:
        """An unchanged mention keeps its options, so that their numbers stay the same."""
        return slot.mention.status == mention.status and set(slot.mention.entities) == set(mention.entities)

    def judge(self, naming: Naming, binding: Binding, span: Span) -> tuple[Span, list[Scored], Decision] | None:
        if not span.table:
            return None if self.statement.is_soft else (span, [], Decision("unknown"))
        # What "Customers" was said to mean also holds for `Customers.region`.
        answer = self.resolver.history.answers.get(holder_key(naming, self.world), ()) if not binding.collides else ()
        inside = held_by(span.table.indexes(), self.world.rows_of(answer), self.world) if answer else []
        if is_narrowed := 0 < len(inside) < span.table.size:
            span = hold_against(span, self.resolver.situation, lambda row: row.is_among(inside), NOT_MEANT)
        span, ranked, decision = self.resolver.judge(span, Kind.IDENTIFIER)
        is_unlikely = self.statement.is_soft and sum(item.probability for item in ranked) < 0.5
        if decision is None or decision.status == "unknown" or is_unlikely:
            return None
        is_free_choice = binding.collides or naming.is_compared_to_itself
        # That a table is named says nothing of whose value this is: "albums by Iron Maiden" is about no album's title.
        is_free_choice |= naming.is_value and decision.basis != "memory"
        if is_free_choice and len(ranked) > 1 and self.resolver.tuning.policy != "guess":
            return span, ranked, Decision("ambiguous", ranked)
        return span, ranked, replace(decision, basis="memory") if is_narrowed and decision.basis else decision

    def write(self, naming: Naming, span: Span, ranked: list[Scored], decision: Decision) -> Mention:
        mention = self.resolver.writer.write(span._replace(head=span.words[-1]), ranked, decision)
        return replace(mention, head=naming.parts[-1].text, modifiers=())

    def with_options(self, mention: Mention, targets: list[Target], binding: Binding, slot: Slot | None) -> Mention:
        if not targets:
            mention = replace(
                mention, status="unknown", entities=(), basis=None, question=None, options=(), ambiguity=None
            )
            suggested = list(map(Target, binding.suggestions))
            return offer_targets(mention, suggested, self.world) if suggested else mention
        if len(targets) > len(mention.entities) and self.resolver.tuning.policy != "guess":
            mention = replace(mention, status="ambiguous", basis=None)  # a table is joined to itself
        if mention.status == "ambiguous":
            return offer_targets(mention, targets, self.world, binding.collides)
        del targets[len(mention.entities) :]
        return mention

    def with_qualifiers(self, mention: Mention, naming: Naming, rows: list[int]) -> Mention:
        holder = naming.qualifier
        if holder is None:
            return mention
        holder.narrow(holding(holder.matches, rows, self.world) or holder.rows)
        span = self.span(holder, None)
        span, ranked, decision = self.resolver.judge(span, Kind.IDENTIFIER)
        inner = self.write(holder, span, ranked, decision or Decision("unknown"))
        return replace(mention, qualifiers=(self.with_qualifiers(inner, holder, holder.rows),))

    def is_chosen(self, naming: Naming) -> bool:
        """By the user, or from among several tables by what the user has said."""
        return naming in self.binder.answered or naming in self.contested

    def written(self, naming: Naming, targets: list[Target]) -> str:
        quotes = self.resolver.situation.context.get("quotes", "double")
        if isinstance(self.binder, ExactBinder):
            return self.binder.written(naming, targets, quotes)
        if self.statement.is_kept and not self.is_chosen(naming):
            return self.statement.text[naming.start : naming.end]
        if naming.is_value and naming.place.expects:  # its column has just been named
            targets = [target._replace(is_bare=True) for target in targets]
        if naming.tail == "*" and (alias := self.binder.alias_of(naming, targets[0].row)):
            return f"{alias}.*"
        names = ", ".join(qualified_name(target, self.catalog, quotes, naming.is_called) for target in targets)
        return names + (f".{naming.tail}" if naming.tail else "")
