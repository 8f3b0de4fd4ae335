"""Find where in a stretch a name stands, and make the table of the entities that it may be."""

from collections.abc import Iterator, Sequence, Set
from operator import attrgetter
from typing import NamedTuple

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.pieces import Piece, Sort
from spacy_disambig.linking.match import NOT_TRUE, Code, HeadMatch, Match, Term
from spacy_disambig.linking.scan.alignment import Alignment, Way
from spacy_disambig.linking.scan.shortlist import shortlist
from spacy_disambig.linking.scan.stretches import Stretch
from spacy_disambig.linking.scan.terms import CONFLICTS, Candidate, compare, find_explained, is_one_trait, is_respelt
from spacy_disambig.linking.scan.windows import best_run, best_window, distinct, is_listed
from spacy_disambig.linking.setting import Scope
from spacy_disambig.linking.table.table import Table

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
_IS_MARKED, _KEYS = attrgetter("is_marked"), attrgetter("keys")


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


class Name:
    """A place in the turn that may be a name, and the entities that it may be.

    Most names lose to the chunker whichever candidate is the best, so they are scored only once an answer needs that.
    """

    def __init__(self, stretch: Stretch, window: range, alignments: list[Alignment], drops_words: bool) -> None:
        self.stretch, self.window = stretch, window
        self.drops_words = drops_words  # words beside it are left out
        self.pieces = stretch.pieces[window.start : window.stop]
        self.start, self.end = self.pieces[0].start, self.pieces[-1].end
        self._explained = find_explained(alignments, stretch, window)
        owns = list(self._explained.values())
        self._positions = owns[0] if owns.count(owns[0]) == len(owns) else self._explained[self.best]
        self.own = [stretch.pieces[i] for i in self._positions]  # those that the best candidate explains
        self.is_marked = any(map(_IS_MARKED, self.own))

    @lazy
    def candidates(self) -> list[Candidate]:
        """The best first."""
        return compare(self._explained, self.stretch, self.window, self.drops_words)

    @property
    def best(self) -> Alignment:
        return next(iter(self._explained)) if len(self._explained) == 1 else self.candidates[0].alignment

    @property
    def score(self) -> float:
        return self.candidates[0].score

    def has(self, feature: str) -> bool:
        return feature in self.candidates[0].features

    @property
    def has_verb(self) -> bool:
        """Among the pieces that it explains."""
        return not all(map(self.stretch.is_firm.__getitem__, self._positions))

    @lazy
    def is_plain(self) -> bool:
        """It rests on everyday words and bare numbers, spelt as the world spells them."""
        if self.is_marked:
            return False
        if not self._may_be_respelt():
            return True
        return not (self.has("clipped") or (self.has("respelt") and any(one.sort != Sort.NUMBER for one in self.own)))

    def _may_be_respelt(self) -> bool:
        """Or clipped, by any candidate."""
        language = self.stretch.world.language
        for alignment in self._explained:
            for i, piece in zip(self._positions, self.own, strict=False):
                if alignment.ways[i] == Way.CLIPPED or is_respelt(piece, alignment.spelt, language):
                    return True
        return False

    @property
    def is_unbroken(self) -> bool:
        """No verb, comma or function word stands in it, unless the best candidate's name has that too."""
        if len(self.pieces) == 1:
            return True
        is_firm, bits = self.stretch.is_firm, self.best.bits
        has_comma = Role.COMMA in [piece.after for piece in self.pieces[1:]]
        return not (has_comma or [i for i in self.window if not (is_firm[i] or bits[i])])

    @property
    def is_within_one_name(self) -> bool:
        """All that the best candidate explains is from one of its names."""
        best = self.best
        own = [best.bits[i] for i in self._positions]
        return any(all(map(name.__and__, own)) for name in best.spelt.names)

    @lazy
    def is_only_traits(self) -> bool:
        """None of its words is from a name, or all are one value that the entity has: its town, its brand."""
        if self.has("whole_name"):
            return False
        best = self.best
        own = [best.bits[i] for i in self._positions]
        return not any(map(best.spelt.named.__and__, own)) or is_one_trait(own, best.spelt)

    @lazy
    def leaders(self) -> frozenset[int]:
        least = self.score - _CLOSE
        return frozenset([one.alignment.index for one in self.candidates if one.score > least])

    @property
    def is_contradicted(self) -> bool:
        """Only a code or a number that the best candidate lacks can contradict it."""
        for i in self.stretch.figures:
            if i in self.window and i not in self._positions:
                return not CONFLICTS.isdisjoint(self.candidates[0].features)
        return False

    def table(self) -> Table:
        world, matches = self.stretch.world, {one.alignment.index: self._match(one) for one in self.candidates}
        # Where the best is contradicted, the words name one that the world lacks, rather than a worse one.
        least = self.score - (0 if matches[self.best.index].conflict else MARGIN)
        behind = {one.alignment.index for one in self.candidates if one.score < least}
        table = Table.of_matches(world, matches)
        table = table.without(table.mask(lambda row: row.is_among(behind), _FAR_BEHIND))
        return table.without(table.column(lambda row: row.match.conflict))

    @property
    def is_misheard(self) -> bool:
        """A command or a small scope has words that only sound like a name. To ask about that costs little."""
        if not self.is_a_guess:
            return False
        is_expected = self.has("at_hand") or not self.has("slip_in_talk")
        is_whole = not self.has("word_sounds_like") or (self.has("whole_name") and len(self.window) > 1)
        return is_expected and is_whole and self.has("all_explained")

    @property
    def is_a_guess(self) -> bool:
        return self._is_a_guess(self.best)

    @property
    def has_coined_word(self) -> bool:
        """One that is in no dictionary, spelt as its name has it."""
        pieces = self.stretch.pieces
        return any(pieces[i].is_coined and self.best.ways[i] == Way.SAME for i in self._positions)

    def _is_a_guess(self, alignment: Alignment) -> bool:
        """It rests on a sound alone."""
        ways = alignment.ways[self.window.start : self.window.stop]
        return Way.SOUND in ways and set(ways) <= {Way.NONE, Way.SOUND}

    def _may_be_another_brands(self, candidate: Candidate) -> bool:
        """A title opens with a word that it lacks, and has only everyday words and amounts in common with it.

        That matters only where it would be linked.
        """
        is_a_shops = self.stretch.is_title and self.stretch.has_figure
        opens_otherwise = is_a_shops and not candidate.alignment.ways[self.window.start]
        return (
            opens_otherwise and candidate.score > 0 and candidate.features.keys().isdisjoint(("code_said", "rare_said"))
        )

    def _match(self, candidate: Candidate) -> Match:
        features, terms = candidate.features.keys(), tuple(candidate.terms)
        is_exact = "all_explained" in features and features.isdisjoint(_SHORT_OF_EXACT)
        contradictions = _CONTRADICTIONS
        if self.stretch.is_title:  # shops differ in such details, so they decide only where no model number does
            is_by_details = self.stretch.has_figure and "code_said" not in features
            contradictions = ("other_amount", "other_value") if is_by_details else ()
        conflict = None
        if not features.isdisjoint(contradictions):
            conflict = NOT_TRUE.about(next(term.details[0][0] for term in terms if term.feature in contradictions))
        return Match(
            candidate.tier,
            HeadMatch.NOUN,
            conflict=conflict,
            needs_asking=self._is_a_guess(candidate.alignment) or self._may_be_another_brands(candidate),
            origin=Scanned(terms, is_exact),
        )


def scan(stretch: Stretch, scope: Scope, starts: Set[int] | None = None) -> Iterator[Name]:
    """The best name in it, with and without the words beside it that nothing explains; then those in what is left.

    Given the offsets that the scan `starts` from, a rest that has none of them and only everyday words is not scanned.
    """
    waiting = [(stretch, False)]
    while waiting:
        stretch, is_cut = waiting.pop()
        indexes = shortlist(stretch.seeds, stretch.closed_runs, stretch.world, scope)
        if not indexes:
            continue
        alignments, whole = [Alignment(stretch, index) for index in indexes], range(len(stretch.pieces))
        patterns = distinct(alignments)
        _, start, stop = max([best_window(alignment, stretch) for alignment in patterns])
        wide = window = range(start, stop)
        is_title = wide and stretch.is_title and not is_listed(patterns, stretch, wide)
        if is_title:
            firm = [i for i in whole if stretch.is_firm[i]]
            wide = window = range(min(start, firm[0]), max(stop, firm[-1] + 1))
        if name := Name(stretch, wide, alignments, is_cut) if wide else None:
            yield name
        if not is_title and len(wide) != 1:
            _, start, stop = max([best_run(alignment, stretch, wide or whole) for alignment in patterns])
            if start < stop and range(start, stop) != wide and not (name and _is_final(name)):
                window = range(start, stop)
                yield Name(stretch, window, alignments, is_cut or bool(wide))
        sides = (0, window.start, wide.start < window.start), (window.stop, len(whole), window.stop < wide.stop)
        for first, last, is_beside in sides if window else ():
            if any(map(_KEYS, stretch.seeds[first:last])) and _is_open(stretch.pieces[first:last], starts):
                waiting.append((stretch.part(first, last), is_beside and bool(wide)))


def _is_final(name: Name) -> bool:
    """No part of it is tried alone. "Night Ferry two" is not Night Ferry with a word to spare."""
    return name.score > _CLOSE or name.is_contradicted or name.has("extra_code") or name.has("other_value")


def _is_open(pieces: Sequence[Piece], starts: Set[int] | None) -> bool:
    if starts is None or any(map(_IS_MARKED, pieces)):
        return True
    return any(word.start in starts or Pos.RARE in word.lex.tags for piece in pieces for word in piece.words)
