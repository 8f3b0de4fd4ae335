"""Write a reference and the decision about it as the Mention that users see."""

from collections.abc import Mapping
from dataclasses import dataclass

from spacy_disambig.dialogue.listing import rows_in_order
from spacy_disambig.dialogue.questions import with_question, with_suggestions
from spacy_disambig.lang.shape import split_segments
from spacy_disambig.linking.match import Fit, Reference
from spacy_disambig.linking.model import Scored
from spacy_disambig.linking.policy import Decision
from spacy_disambig.linking.table.groups import first_by_id, is_crowd
from spacy_disambig.linking.weights import Weights
from spacy_disambig.types import Candidate, Mention
from spacy_disambig.world.world import World

_CANDIDATES_SHOWN = 10  # more only where more are linked or asked about
_MOST_CANDIDATES = 100


@dataclass(slots=True)
class Writer:
    text: str
    world: World
    weights: Weights
    preferred: Mapping[str, int]  # how often each entity was the answer in other dialogues

    def write(self, reference: Reference, ranked: list[Scored], decision: Decision, noun: str = "") -> Mention:
        rows, ids = rows_in_order(decision.chosen), self.world.ids
        if decision.status == "ambiguous" and self.preferred:
            rows.sort(key=lambda row: -self.preferred.get(ids[row], 0))
        head, modifiers = self.read_syntax(reference)
        mention = Mention(
            start=reference.start,
            end=reference.end,
            text=self.text[reference.start : reference.end],
            head=head,
            modifiers=modifiers,
            status=decision.status,
            entities=tuple([ids[row] for row in rows]),
            candidates=self.candidates(ranked, decision) if ranked else self.near_misses(reference.misses),
            basis=decision.basis,
        )
        if decision.suggested:
            return with_suggestions(mention, rows_in_order(decision.suggested), self.world)
        if decision.status != "ambiguous":
            return mention
        by_group = reference.many and bool(reference.qualifiers) and not reference.phrase.number
        return with_question(mention, rows, self.world, noun, by_group)

    def near_misses(self, misses: list[Fit]) -> tuple[Candidate, ...]:
        ids = self.world.ids
        if is_crowd(misses):
            kinds = {(fit.role, fit.unexplained) for fit in misses}
            alike = ([fit for fit in misses if (fit.role, fit.unexplained) == kind] for kind in kinds)
            misses = [fit for fits in alike for fit in first_by_id(fits, _CANDIDATES_SHOWN, self.world)]
        shown = sorted(misses, key=lambda fit: (fit.role, fit.unexplained, ids[fit.row]))[:_CANDIDATES_SHOWN]
        return tuple(Candidate(ids[fit.row], 0.0, fit.tier, (f"ruled out: {fit.conflict}",)) for fit in shown)

    def candidates(self, ranked: list[Scored], decision: Decision) -> tuple[Candidate, ...]:
        ids, chosen = self.world.ids, {item.fit.row for item in decision.chosen}
        shown = ranked[: min(max(_CANDIDATES_SHOWN, len(chosen)), _MOST_CANDIDATES)]
        if len(shown) > 1:
            shown.sort(key=lambda item: (-item.score, item.fit.row not in chosen, item.fit.row))
        return tuple(
            Candidate(ids[item.fit.row], round_down(item.probability), item.fit.tier, item.reasons(self.weights))
            for item in shown
        )

    def read_syntax(self, reference: Reference) -> tuple[str, tuple[str, ...]]:
        """The head and modifiers as they were written. Hyphenated words stay whole."""
        head_word = reference.head
        is_alone = not (reference.attributes or reference.phrase.comparison) and reference.words in ([], [head_word])
        if head_word is not None and is_alone:
            is_own_text = head_word.possessive or not reference.words
            return (head_word.text if is_own_text else self.text[head_word.start : head_word.end]), ()
        segments = split_segments(reference.words, self.world.language)
        spans: list[tuple[int, int]] = []
        for word in (word for tie, segment in segments if tie in ("", "of", "the", "and") for word in segment):
            start = spans.pop()[0] if spans and word.joined and self.text[word.start - 1] in "-‐‑" else word.start
            spans.append((start, word.end))
        if reference.phrase.comparison is not None:
            spans.append((reference.phrase.comparison[0].start, reference.phrase.comparison[0].end))
        noun = reference.head or (reference.phrase.comparison[0] if reference.phrase.comparison else None)
        assert noun is not None
        head = next((span for span in spans if span[0] <= noun.start < span[1]), None)
        modifiers = tuple(self.text[slice(*span)] for span in sorted(spans + reference.attributes) if span != head)
        return noun.text if head is None or noun.possessive else self.text[slice(*head)], modifiers


def round_down(probability: float) -> float:
    """So that the sum never passes 1."""
    return int(probability * 1e6) / 1e6
