"""Write a span and the decision about it as the Mention that users see."""

from collections.abc import Mapping
from dataclasses import dataclass
from operator import attrgetter

from spacy_disambig.dialogue.adapter import Adapter
from spacy_disambig.dialogue.questions import with_suggestions
from spacy_disambig.lang.shape import split_segments
from spacy_disambig.linking.explanations import reason_for_code, reasons_for
from spacy_disambig.linking.policy import Decision, Tuning
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.listing import Scored, indexes_in_order
from spacy_disambig.linking.table.table import Table
from spacy_disambig.types import Candidate, Mention

_CANDIDATES_SHOWN = 10  # more only where more are linked or asked about
_MOST_CANDIDATES = 100
_NEARNESS = attrgetter("head", "unexplained")


@dataclass(slots=True)
class Writer:
    text: str
    adapter: Adapter
    tuning: Tuning
    preferred: Mapping[str, int]  # how often each entity was the answer in other dialogues

    def write(self, span: Span, ranked: list[Scored], decision: Decision, noun: str = "") -> Mention:
        rows, ids = indexes_in_order(decision.chosen), self.adapter.world.ids
        if decision.status == "ambiguous" and self.preferred:
            rows.sort(key=lambda row: -self.preferred.get(ids[row], 0))
        head, modifiers = self.read_syntax(span)
        is_argument = span.frame is not None and not span.absorbed
        mention = Mention(
            start=span.start,
            end=span.end,
            text=self.text[span.start : span.end],
            head=head,
            modifiers=modifiers,
            status=decision.status,
            entities=tuple([ids[row] for row in rows]),
            candidates=self.candidates(ranked, decision) if ranked else _near_misses(span.table.misses),
            basis=decision.basis,
            verb=span.verb if is_argument else None,
            role=span.role if is_argument else None,
            quantity=None if span.phrase.count is None else self.read_quantity(span),
        )
        if decision.suggested:
            return with_suggestions(mention, indexes_in_order(decision.suggested), self.adapter.world)
        if decision.status != "ambiguous":
            return mention
        by_group = span.many and bool(span.qualifiers) and not span.phrase.number
        return self.adapter.ask(mention, rows, noun, by_group)

    def read_quantity(self, span: Span) -> int | None:
        """The number of "500 grams flour" counts no things."""
        units = self.adapter.world.language.quantities.units
        return None if len(span.words) > 1 and span.words[0].lex.form in units else span.phrase.count

    def candidates(self, ranked: list[Scored], decision: Decision) -> tuple[Candidate, ...]:
        ids, chosen = self.adapter.world.ids, {item.index for item in decision.chosen}
        shown = ranked[: min(max(_CANDIDATES_SHOWN, len(chosen)), _MOST_CANDIDATES)]
        if len(shown) > 1:
            shown.sort(key=lambda item: (-item.score, item.index not in chosen, item.index))
        weights = None if self.tuning.network else self.tuning.weights
        return tuple(
            Candidate(ids[item.index], round_down(item.probability), item.match.tier, reasons_for(item.terms, weights))
            for item in shown
        )

    def read_syntax(self, span: Span) -> tuple[str, tuple[str, ...]]:
        """The head and modifiers as they were written. Hyphenated words stay whole."""
        head_word = span.head
        is_alone = not (span.attributes or span.phrase.comparison) and span.words in ([], [head_word])
        if head_word is not None and is_alone:
            is_own_text = head_word.possessive or not span.words
            return (head_word.text if is_own_text else self.text[head_word.start : head_word.end]), ()
        segments = split_segments(span.words, self.adapter.world.language)
        pieces: list[tuple[int, int]] = []
        for word in (word for tie, segment in segments if tie in ("", "of", "the", "and") for word in segment):
            start = pieces.pop()[0] if pieces and word.joined and self.text[word.start - 1] in "-‐‑" else word.start
            pieces.append((start, word.end))
        if span.phrase.comparison is not None:
            pieces.append((span.phrase.comparison[0].start, span.phrase.comparison[0].end))
        noun = span.head or (span.phrase.comparison[0] if span.phrase.comparison else None)
        assert noun is not None
        head = next((piece for piece in pieces if piece[0] <= noun.start < piece[1]), None)
        modifiers = tuple(self.text[slice(*piece)] for piece in sorted([*pieces, *span.attributes]) if piece != head)
        return noun.text if head is None or noun.possessive else self.text[slice(*head)], modifiers


def _near_misses(misses: Table) -> tuple[Candidate, ...]:
    """The nearest first."""
    rows = misses.first(_CANDIDATES_SHOWN, _NEARNESS)
    return tuple(
        Candidate(row.id, 0.0, row.match.tier, (reason_for_code(code),)) for row in rows if (code := row.match.conflict)
    )


def round_down(probability: float) -> float:
    """So that the sum never passes 1."""
    return int(probability * 1e6) / 1e6
