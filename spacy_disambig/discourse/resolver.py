"""Resolve a turn's references in order, each in the light of those before it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from spacy_disambig.discourse.context import lasting_context
from spacy_disambig.discourse.questions import word_question
from spacy_disambig.discourse.state import State
from spacy_disambig.lang.shape import split_segments
from spacy_disambig.matching.fit import Reference
from spacy_disambig.phrases.chunker import Chunked
from spacy_disambig.ranking.ordinary import is_ordinary_miss
from spacy_disambig.ranking.policy import Decision, decide
from spacy_disambig.ranking.scoring import Scored, Weights, rank
from spacy_disambig.ranking.situation import Situation
from spacy_disambig.types import Candidate, Mention, Policy
from spacy_disambig.world.world import World

_CANDIDATES_SHOWN = 10  # more only where more are linked or asked about
_MOST_CANDIDATES = 100


@dataclass(frozen=True, slots=True)
class Preferences:
    weights: Weights
    policy: Policy
    threshold: float


def resolve_turn(
    chunked: Chunked, references: list[Reference], state: State, world: World, preferences: Preferences
) -> tuple[list[Mention], State]:
    """`state.context` is this turn's. The state is used up: carry on with the one returned."""
    preferences = replace(preferences, policy=state.context.get("policy", preferences.policy))
    situation = Situation(world, state.context, state.history, chunked.clauses, references)
    resolver = _Resolver(chunked.text, situation, preferences)
    mentions: list[Mention] = []
    sentence = -1
    for reference in references:
        state.history.tick(reference.phrase.clause.sentence - sentence)
        sentence = reference.phrase.clause.sentence
        mentions += resolver.resolve(reference)
    state.history.tick(1 if sentence < 0 else 0)
    return mentions, State(lasting_context(state.context), state.history)


class _Resolver:
    def __init__(self, text: str, situation: Situation, preferences: Preferences) -> None:
        self.text = text
        self.situation = situation
        self.world = situation.world
        self.preferences = preferences

    def resolve(self, reference: Reference) -> Iterator[Mention]:
        preferences = self.preferences
        if reference.phrase.other:
            self.leave_out_last_mentioned(reference)
        ranked: list[Scored] = []
        decision = (
            Decision("unknown") if reference.unknown and not is_ordinary_miss(reference, self.situation) else None
        )
        if reference.fits:
            ranked = rank(reference, self.situation, preferences.weights)
            decision = decide(reference, ranked, self.world, preferences.policy, preferences.threshold)
        if decision is not None and decision.status != "unknown":
            self.narrow_qualifiers(reference, {item.fit.row for item in decision.chosen})
        qualifiers = [mention for qualifier in reference.qualifiers for mention in self.resolve(qualifier)]
        if decision is None:
            yield from qualifiers
            return
        mention = self.describe(reference, ranked, decision, tuple(qualifiers))
        # A link that only recency made must not keep itself recent for ever.
        if decision.status == "resolved" and reference.head is not None and not ranked[0].may_be_ordinary:
            self.situation.history.add(mention.entities, "" if reference.phrase.stand_in else reference.head.key)
        yield mention

    def leave_out_last_mentioned(self, reference: Reference) -> None:
        history, entities = self.situation.history, self.world.entities
        saliences = [history.salience(entities[fit.row].id) for fit in reference.fits]
        if latest := max(saliences, default=0):
            others = [fit for fit, salience in zip(reference.fits, saliences, strict=True) if salience < latest]
            if others or len(saliences) == 1:
                reference.narrow(others, "it is the one just mentioned")

    def narrow_qualifiers(self, reference: Reference, chosen: set[int]) -> None:
        """Once the key is known, so is the box that it is in."""
        for qualifier in reference.qualifiers:
            holding = [fit for fit in qualifier.fits if not chosen.isdisjoint(qualifier.holds.get(fit.row, ()))]
            qualifier.fits = holding or qualifier.fits

    def describe(
        self, reference: Reference, ranked: list[Scored], decision: Decision, qualifiers: tuple[Mention, ...]
    ) -> Mention:
        # Equals are shown in the world's order. That order has no part in any choice.
        chosen = sorted(decision.chosen, key=_display_order)
        rows = [item.fit.row for item in chosen]
        head, modifiers = self.read_syntax(reference)
        return Mention(
            start=reference.start,
            end=reference.end,
            text=self.text[reference.start : reference.end],
            head=head,
            modifiers=modifiers,
            status=decision.status,
            entities=tuple(self.world.entities[row].id for row in rows),
            candidates=self.candidates(reference, ranked, set(rows)),
            basis=decision.basis,
            question=word_question(rows, self.world) if decision.status == "ambiguous" else None,
            qualifiers=qualifiers,
        )

    def candidates(self, reference: Reference, ranked: list[Scored], chosen: set[int]) -> tuple[Candidate, ...]:
        entities, weights = self.world.entities, self.preferences.weights
        if not ranked:
            misses = sorted(reference.misses, key=lambda fit: (fit.role, fit.unexplained, entities[fit.row].id))
            return tuple(
                Candidate(entities[fit.row].id, 0.0, fit.tier, (f"ruled out: {fit.conflict}",))
                for fit in misses[:_CANDIDATES_SHOWN]
            )
        shown = ranked[: min(max(_CANDIDATES_SHOWN, len(chosen)), _MOST_CANDIDATES)]
        shown.sort(key=lambda item: (-item.score, item.fit.row not in chosen, item.fit.row))
        return tuple(
            # Rounded down, so that the sum never passes 1.
            Candidate(
                entities[item.fit.row].id, int(item.probability * 1e6) / 1e6, item.fit.tier, item.reasons(weights)
            )
            for item in shown
        )

    def read_syntax(self, reference: Reference) -> tuple[str, tuple[str, ...]]:
        """The head and modifiers as they were written. Hyphenated words stay whole."""
        assert reference.head is not None or reference.phrase.comparison is not None
        segments = split_segments(reference.words, self.world.language)
        words = [word for tie, segment in segments if tie in ("", "of", "the", "and") for word in segment]
        spans: list[tuple[int, int]] = []
        for word in words:
            start = spans.pop()[0] if spans and word.joined and self.text[word.start - 1] in "-‐‑" else word.start
            spans.append((start, word.end))
        if reference.phrase.comparison is not None:
            spans.append((reference.phrase.comparison[0].start, reference.phrase.comparison[0].end))
        at = reference.head.start if reference.head else spans[-1][0]
        head = next((span for span in spans if span[0] <= at < span[1]), None)
        modifiers = tuple(
            self.text[start:end] for start, end in sorted(spans + reference.attributes) if (start, end) != head
        )
        if reference.head is not None and (head is None or reference.head.possessive):
            return reference.head.text, modifiers
        assert head is not None
        return self.text[head[0] : head[1]], modifiers


def _display_order(item: Scored) -> tuple[float, int]:
    return -item.score, item.fit.row
