"""Find where in a stretch a name stands, and make the table of the entities that it may be."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.pieces import Piece, Sort
from spacy_disambig.linking.match import NOT_TRUE, Code, HeadMatch, Match, Term
from spacy_disambig.linking.scan.alignment import Alignment, Way
from spacy_disambig.linking.scan.shortlist import shortlist
from spacy_disambig.linking.scan.stretches import Stretch
from spacy_disambig.linking.scan.terms import CONFLICTS, explained, is_one_trait, measure
from spacy_disambig.linking.scan.windows import best_run, best_window, is_listed
from spacy_disambig.linking.setting import Scope
from spacy_disambig.linking.table.table import Table
from spacy_disambig.linking.weights import Weights
from spacy_disambig.types import Tier

_FAR_BEHIND = Code("far_behind", "another fits the name far better", is_near_miss=False)
MARGIN = 4.0  # in score; no context makes up for more
_SHORT_OF_EXACT = (
    "rival_explains_all",
    "rival_is_whole",
    "part_of_code",
    "short_form",
    "clipped",
    "said_aside",
    "words_dropped",
)
_CONTRADICTIONS: tuple[str, ...] = ("other_amount", "other_number", "other_value")
_CLOSE = 1.4  # four to one


class Scanned(NamedTuple):
    """The `origin` of a match that the scan made."""

    terms: tuple[Term, ...]
    is_exact: bool  # it explains every word, and no rival does so better

    @property
    def is_contradicted(self) -> bool:
        return any(term.feature in CONFLICTS for term in self.terms)

    @property
    def differs(self) -> bool:
        features = {term.feature for term in self.terms}
        lacks_both = features >= {"extra_name", "extra_code"} and "own_code" not in features
        return self.is_contradicted or "other_name" in features or lacks_both

    @property
    def is_near_miss(self) -> bool:
        return self.is_contradicted or any(term.feature in ("in_a_title", "extra_code") for term in self.terms)


class Candidate(NamedTuple):
    score: float
    alignment: Alignment
    terms: list[Term]
    tier: Tier


@dataclass
class Name:
    """A place in the turn that may be a name, with its candidates, the best first."""

    stretch: Stretch
    window: range
    candidates: list[Candidate]

    @property
    def pieces(self) -> Sequence[Piece]:
        return self.stretch.pieces[self.window.start : self.window.stop]

    @property
    def start(self) -> int:
        return self.stretch.pieces[self.window.start].start

    @property
    def end(self) -> int:
        return self.stretch.pieces[self.window.stop - 1].end

    @property
    def score(self) -> float:
        return self.candidates[0].score

    @lazy
    def _positions(self) -> list[int]:
        return explained(self.candidates[0].alignment, self.stretch, self.window)

    @lazy
    def own(self) -> list[Piece]:
        """Those that the best candidate explains."""
        return [self.stretch.pieces[i] for i in self._positions]

    @property
    def explained(self) -> list[Piece]:
        """The same without verbs."""
        return [self.stretch.pieces[i] for i in self._positions if self.stretch.is_firm[i]]

    @lazy
    def is_plain(self) -> bool:
        """It rests on everyday words and bare numbers, spelt as the world spells them."""
        is_respelt = self.has("respelt") and any(piece.sort != Sort.NUMBER for piece in self.own)
        return not (any(piece.is_marked for piece in self.own) or is_respelt or self.has("clipped"))

    @property
    def is_unbroken(self) -> bool:
        """No verb, comma or function word stands in it, unless the best candidate's name has that too."""
        stretch, bits = self.stretch, self.candidates[0].alignment.bits
        has_comma = any(piece.after == Role.COMMA for piece in self.pieces[1:])
        return not has_comma and all(stretch.is_firm[i] or bits[i] for i in self.window)

    @property
    def is_within_one_name(self) -> bool:
        """All that the best candidate explains is from one of its names."""
        alignment = self.candidates[0].alignment
        own = [alignment.bits[i] for i in self._positions]
        return any(all(bits & name for bits in own) for name in alignment.spelt.names)

    @property
    def is_only_traits(self) -> bool:
        """None of its words is from a name, or all are one value that the entity has: its town, its brand."""
        alignment = self.candidates[0].alignment
        own = [alignment.bits[i] for i in self._positions]
        return not self.has("whole_name") and (
            is_one_trait(own, alignment.spelt) or not any(bits & alignment.spelt.named for bits in own)
        )

    def has(self, feature: str) -> bool:
        return feature in self._features

    @lazy
    def _features(self) -> set[str]:
        return {term.feature for term in self.candidates[0].terms}

    @lazy
    def leaders(self) -> frozenset[int]:
        return frozenset(one.alignment.index for one in self.candidates if one.score > self.score - _CLOSE)

    @property
    def is_contradicted(self) -> bool:
        return not CONFLICTS.isdisjoint(self._features)

    def table(self) -> Table:
        world, matches = self.stretch.world, {one.alignment.index: self._match(one) for one in self.candidates}
        # Where the best is contradicted, the words name one that the world lacks, rather than a worse one.
        least = self.score - (0 if matches[self.candidates[0].alignment.index].conflict else MARGIN)
        behind = {one.alignment.index for one in self.candidates if one.score < least}
        table = Table.of_matches(world, matches)
        table = table.without(table.mask(lambda row: row.is_among(behind), _FAR_BEHIND))
        return table.without(table.column(lambda row: row.match.conflict))

    @property
    def is_misheard(self) -> bool:
        """A command or a small scope has words that only sound like a name. To ask about that costs little."""
        is_expected = self.has("at_hand") or not self.has("slip_in_talk")
        is_whole = not self.has("word_sounds_like") or (self.has("whole_name") and len(self.window) > 1)
        return is_expected and is_whole and self.has("all_explained") and self.is_a_guess

    @property
    def is_a_guess(self) -> bool:
        return self._is_a_guess(self.candidates[0])

    @property
    def has_coined_word(self) -> bool:
        """One that is in no dictionary, spelt as its name has it."""
        ways, pieces = self.candidates[0].alignment.ways, self.stretch.pieces
        return any(ways[i] == Way.SAME and pieces[i].is_coined for i in self._positions)

    def _is_a_guess(self, candidate: Candidate) -> bool:
        """It rests on a sound alone."""
        return set(candidate.alignment.ways[self.window.start : self.window.stop]) - {Way.NONE} == {Way.SOUND}

    def _may_be_another_brands(self, candidate: Candidate, features: Set[str]) -> bool:
        """A title opens with a word that it lacks, and has only everyday words and amounts in common with it.

        That matters only where it would be linked.
        """
        is_a_shops = self.stretch.is_title and self.stretch.has_figure
        opens_otherwise = is_a_shops and not candidate.alignment.ways[self.window.start]
        return opens_otherwise and candidate.score > 0 and features.isdisjoint(("code_said", "rare_said"))

    def _match(self, candidate: Candidate) -> Match:
        features = {term.feature for term in candidate.terms}
        is_exact = "all_explained" in features and features.isdisjoint(_SHORT_OF_EXACT)
        contradictions = _CONTRADICTIONS
        if self.stretch.is_title:  # shops differ in such details, so they decide only where no model number does
            is_by_details = self.stretch.has_figure and "code_said" not in features
            contradictions = ("other_amount", "other_value") if is_by_details else ()
        contradicting = (term.details[0][:1] for term in candidate.terms if term.feature in contradictions)
        return Match(
            candidate.tier,
            HeadMatch.NOUN,
            conflict=next((NOT_TRUE.about(*words) for words in contradicting), None),
            needs_asking=self._is_a_guess(candidate) or self._may_be_another_brands(candidate, features),
            origin=Scanned(tuple(candidate.terms), is_exact),
        )


def scan(stretch: Stretch, scope: Scope, weights: Weights, starts: Set[int] | None = None) -> Iterator[Name]:
    """The best name in it, with and without the words beside it that nothing explains; then those in what is left.

    Given the offsets that the scan `starts` from, a rest that has none of them and only everyday words is not scanned.
    """
    waiting = [(stretch, False)]
    while waiting:
        stretch, is_cut = waiting.pop()
        alignments = [
            Alignment(stretch, index) for index in shortlist(stretch.seeds, stretch.closed_runs, stretch.world, scope)
        ]
        if not alignments:
            continue
        _, start, stop = max(best_window(alignment, stretch) for alignment in alignments)
        wide = window = range(start, stop)
        is_title = wide and stretch.is_title and not is_listed(alignments, stretch, wide)
        if is_title:
            firm = [i for i, is_firm in enumerate(stretch.is_firm) if is_firm]
            wide = window = range(min(start, firm[0]), max(stop, firm[-1] + 1))
        name = Name(stretch, wide, candidates := compare(alignments, stretch, wide, weights, is_cut))
        if candidates:
            yield name
        # "Night Ferry two" is not Night Ferry with a word to spare.
        is_settled = candidates and (name.score > _CLOSE or name.is_contradicted or name.has("extra_code"))
        if not (is_title or is_settled):
            within = wide or range(len(stretch.pieces))
            window = range(*max(best_run(alignment, stretch, within) for alignment in alignments)[1:]) or wide
            if window != wide and (candidates := compare(alignments, stretch, window, weights, is_cut or bool(wide))):
                yield Name(stretch, window, candidates)
        sides = (
            (0, window.start, wide.start < window.start),
            (window.stop, len(stretch.pieces), window.stop < wide.stop),
        )
        for first, last, is_beside in sides if window else ():
            if any(stretch.seeds[i].keys for i in range(first, last)) and _is_open(stretch.pieces[first:last], starts):
                waiting.append((stretch.part(first, last), bool(wide) and is_beside))


def _is_open(pieces: Sequence[Piece], starts: Set[int] | None) -> bool:
    return starts is None or any(
        piece.is_marked or any(word.start in starts or Pos.RARE in word.lex.tags for word in piece.words)
        for piece in pieces
    )


def compare(
    alignments: list[Alignment], stretch: Stretch, window: range, weights: Weights, drops: bool = False
) -> list[Candidate]:
    own = {alignment: found for alignment in alignments if (found := explained(alignment, stretch, window))}
    if not own:
        return []
    scored, ids = [], stretch.world.ids
    for alignment, terms in zip(own, measure(list(own), list(own.values()), stretch, window), strict=True):
        terms += [Term("words_dropped", 1.0)] * drops
        is_slip = not {Way.TYPO, Way.SOUND}.isdisjoint(alignment.ways[window.start : window.stop])
        tier: Tier = "typo" if is_slip else "partial_name"
        scored.append(Candidate(weights[tier] + sum(weights.weigh(terms)), alignment, terms, tier))
    return sorted(scored, key=lambda candidate: (-candidate.score, ids[candidate.alignment.index]))
