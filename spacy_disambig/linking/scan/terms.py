"""Turn an alignment into evidence. Each term is about a sort of piece and how it fares, and has a fitted weight."""

import math
from operator import mul
from typing import NamedTuple

from jellyfish import damerau_levenshtein_distance as distance

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.pieces import FIGURES, Piece, Sort
from spacy_disambig.linking.comparison.colours import has_unlike_colour
from spacy_disambig.linking.explanations import Quoted
from spacy_disambig.linking.match import Term
from spacy_disambig.linking.scan.alignment import Alignment, Way
from spacy_disambig.linking.scan.opposites import find_opposites
from spacy_disambig.linking.scan.seeds import RARE_CODE
from spacy_disambig.linking.scan.stretches import Stretch
from spacy_disambig.linking.weights import preset
from spacy_disambig.mentions.phrase import POINTING
from spacy_disambig.types import Tier
from spacy_disambig.world.spellings import Spelt

# The reason for each. The words that it is about go in the braces.
REASONS = {
    "scanned": "found by a scan for names",
    "code_said": "has the code {}",
    "own_code": "hardly any other has that code",
    "own_id": "that is its id",
    "rare_said": "has {}",
    "word_said": "has the words {}",
    "number_said": "has the number {}",
    "all_explained": "explains every word",
    "all_of_several": "explains several words together",
    "whole_name": "all of a name is said",
    "part_of_code": "{} is not quite its code",
    "sign_unsaid": "its name has a sign that is not said",
    "misspelt": "{} may be a typo",
    "sounds_like": "{} only sounds like it",
    "word_sounds_like": "{} is a word that only sounds like it",
    "slip_in_talk": "{} is not its spelling, in a turn that is no command",
    "short_form": "{} may be a nickname",
    "clipped": "{} may be short for a word of its name",
    "respelt": "{} is another spelling of part of its name",
    "initials": "{} are its initials",
    "said_aside": "its record has {}",
    "extra_code": "lacks the code {}",
    "other_code": "has another code than {}",
    "near_code": "has a code that is near {}, but not it",
    "extra_number": "lacks the number {}",
    "other_number": "has another number in the place of {}",
    "other_amount": "has another amount than {}",
    "other_value": "has another value than {}",
    "extra_name": "lacks the name {}",
    "other_name": "has another name in the place of {}",
    "extra_word": "lacks {}",
    "other_word": "has another word in the place of {}",
    "worlds_word": "lacks {}, which other entities have",
    "explains_fewer": "a rival explains more",
    "rival_explains_all": "a rival explains every word",
    "rival_is_whole": "the words are all of a rival's name",
    "goes_with_it": "is an accessory for the thing that is named",
    "everyday": "the words are everyday ones",
    "everyday_in_prose": "they are everyday words in prose",
    "at_hand": "is among the few in scope",
    "in_a_title": "the turn is a shop's title",
    "terse": "the turn is short",
    "lone_word": "it is only one word",
    "words_dropped": "words beside it are left out",
    "trait_as_noun": "its name begins with that, which is used as a noun",
}
DOUBTS = frozenset({"everyday", "lone_word", "sounds_like", "word_sounds_like", "short_form", "clipped", "initials"})
CONFLICTS = frozenset({"other_code", "near_code", "other_number", "other_amount"})

_SAID = {Sort.CODE: "code_said", Sort.NUMBER: "number_said", Sort.RARE: "rare_said", Sort.WORD: "word_said"}
_INEXACT = {
    Way.PART: "part_of_code",
    Way.TYPO: "misspelt",
    Way.SOUND: "sounds_like",
    Way.NICKNAME: "short_form",
    Way.CLIPPED: "clipped",
    Way.INITIALS: "initials",
}
_NOT_EXACT = frozenset({*_INEXACT.values(), "word_sounds_like", "said_aside", "sign_unsaid"})
_DEFINITE = (*POINTING, Role.MY)
_MISMATCHES = frozenset(f"{how}_{what}" for how in ("extra", "other") for what in ("name", "word", "number", "amount"))
_IN_A_TITLE = 0.4
_SHORTEST_MODEL = 3  # digits; and it has no more letters than that
_NEAR = 0.35  # the share of a code's characters that may differ in a near one


Features = dict[str, float]  # the strength of each
Note = tuple[str, Piece, float]  # a feature, a piece that it is about, and how much that adds to it
Explained = dict[Alignment, list[int]]  # for each entity, the positions of the content pieces of its names or traits


class Candidate(NamedTuple):
    score: float
    alignment: Alignment
    features: Features
    notes: list[Note]
    tier: Tier

    @property
    def terms(self) -> list[Term]:
        """Its features with the words that their reasons quote. Few names get far enough to need those."""
        words: dict[str, list[str]] = {}
        for name, piece, _ in self.notes:
            words.setdefault(name, []).append(piece.text)
        return [
            Term(name, strength, (Quoted(words[name]),) if name in words else ())
            for name, strength in self.features.items()
        ]


def find_explained(alignments: list[Alignment], stretch: Stretch, window: range) -> Explained:
    """Without the entities that explain nothing in the window."""
    content = [i for i in stretch.content if i in window]
    return {one: own for one in alignments if (own := list(filter(one.bits.__getitem__, content)))}


def is_one_trait(bits: list[int], spelt: Spelt) -> bool:
    return any(all(own & trait for own in bits) for trait in spelt.traits if trait & bits[0])


def is_respelt(piece: Piece, spelt: Spelt, language: Language) -> bool:
    """The entity has an unmarked piece only in another spelling."""
    lex, written = piece.word.lex, spelt.words_as_written
    return not (lex.key in written or lex.root in written) and written.isdisjoint(language.synonyms.get(lex.key, ()))


def compare(explained: Explained, stretch: Stretch, window: range, drops_words: bool = False) -> list[Candidate]:
    """The best first. What a rival explains, or has another number for, counts against the rest too."""
    if not explained:
        return []
    comparison = _Comparison(explained, stretch, window)
    measured = {alignment: comparison.measure(alignment, own) for alignment, own in explained.items()}
    exact = {one: its for one, (its, _) in measured.items() if "all_explained" in its and _NOT_EXACT.isdisjoint(its)}
    is_any_whole = any("whole_name" in its for its in exact.values())
    accessories = [one for one, own in explained.items() if one.spelt.profile.landmarks and _is_for(one, own, stretch)]
    if accessories and all(one in accessories for one in comparison.leaders):
        accessories = []
    candidates, weights, ids = [], preset().by_feature, stretch.world.ids
    for alignment, (features, notes) in measured.items():
        if exact and alignment not in exact:
            features["rival_explains_all"] = 1
        if is_any_whole and "whole_name" not in features:
            features["rival_is_whole"] = 1
        if alignment in accessories:
            features["goes_with_it"] = 1
        if drops_words:
            features["words_dropped"] = 1.0
        ways = alignment.ways[window.start : window.stop]
        tier: Tier = "typo" if Way.TYPO in ways or Way.SOUND in ways else "partial_name"
        score = weights[tier] + sum(map(mul, map(weights.__getitem__, features), features.values()))
        candidates.append(Candidate(score, alignment, features, notes, tier))
    if len(candidates) > 1:
        candidates.sort(key=lambda candidate: (-candidate.score, ids[candidate.alignment.index]))
    return candidates


def _is_for(alignment: Alignment, own: list[int], stretch: Stretch) -> bool:
    """ "The KX-2106" is the kettle rather than the "Filter for KX-2106", unless "filter" is said too."""
    profile = alignment.spelt.profile
    if profile.person:
        return False
    said = {word.lex.key for i in own for word in stretch.pieces[i].words}
    is_landmark = not said.isdisjoint(profile.landmarks) or any(stretch.keys[i] in profile.landmarks for i in own)
    return is_landmark and said.isdisjoint(profile.heads) and said.isdisjoint(profile.kinds)


def _beside(alignment: Alignment, i: int, window: range) -> int:
    """The pieces of its names that stand where this one does: beside a neighbour that is said."""
    before = alignment.bits[i - 1] if i - 1 in window else 0
    after = alignment.bits[i + 1] if i + 1 in window else 0
    beside = 0
    for name in alignment.spelt.names if before or after else ():
        beside |= name & ((before & name) << 1 | (after & name) >> 1)
    return beside


def _takes_a_numbers_place(alignment: Alignment, i: int, window: range) -> bool:
    displaced = 0 if alignment.ways[i] else _beside(alignment, i, window) & ~alignment.said_in(window)
    return bool(displaced) and any(bit & displaced and not own.unit for bit, own in alignment.spelt.numbers)


def _is_a_code(alignment: Alignment, stretch: Stretch, i: int) -> bool:
    """Or the number of one that is written with a space: "TS 240"."""
    piece, before = stretch.pieces[i], stretch.pieces[i - 1]
    if piece.sort != Sort.NUMBER or piece.unit or not i or len(piece.key) < _SHORTEST_MODEL:
        return piece.sort == Sort.CODE
    is_beside = bool(alignment.bits[i] & (alignment.bits[i - 1] | alignment.bits[i - 1] << 1))
    return is_beside and before.sort == Sort.RARE and len(before.closed) <= _SHORTEST_MODEL


def _is_commanded(stretch: Stretch, window: range) -> bool:
    first = next(filter(None, stretch.phrases[window.start : window.stop]), None)
    return (
        first is not None
        and not first.clause.prose
        and stretch.manner.is_terse
        and (first.clause.imperative or first.start < stretch.pieces[window.start].start)
    )


class _Comparison:
    """What is the same for all the candidates in a window. Pieces are given by their positions."""

    def __init__(self, explained: Explained, stretch: Stretch, window: range) -> None:
        self.stretch, self.window, self.language = stretch, window, stretch.world.language
        self.most = max(map(len, explained.values()))
        self.leaders = [alignment for alignment, own in explained.items() if len(own) == self.most]
        self.counted = sorted(set(filter(stretch.is_firm.__getitem__, window)).union(*explained.values()))
        self.marked: set[int] = set()
        self.telling: set[int] = set()  # numbers that stand where a leader has another
        self.rare: list[int] = []  # codes and numbers that few entities have
        self.codes: list[int] = []
        self.entries: list[tuple[int, Piece, float, str]] = []  # with its rarity, and its feature if it is said
        seen = set()
        for i in self.counted:
            piece, rarity = stretch.pieces[i], stretch.seeds[i].rarity
            feature = _SAID[piece.sort]
            if piece.is_marked:
                self.marked.add(i)
                feature = "rare_said" if piece.sort == Sort.WORD and not stretch.is_title else feature
            if piece.sort in FIGURES:
                self._add_figure(i, piece, rarity)
            self.entries.append((i, piece, rarity, "" if piece.key in seen else feature))  # a repeat adds nothing
            seen.add(piece.key)

    def _add_figure(self, i: int, piece: Piece, rarity: float) -> None:
        if rarity > RARE_CODE:
            self.rare.append(i)
        if piece.sort == Sort.CODE:
            self.codes.append(i)
        elif not piece.unit and any(_takes_a_numbers_place(one, i, self.window) for one in self.leaders):
            self.telling.add(i)

    def measure(self, alignment: Alignment, own: list[int]) -> tuple[Features, list[Note]]:
        stretch, bits, ways = self.stretch, alignment.bits, alignment.ways
        said = alignment.said_in(self.window)
        has_code = bool(self.rare) and any(ways[i] == Way.SAME and _is_a_code(alignment, stretch, i) for i in self.rare)
        notes: list[Note] = []
        is_explained, opposites = True, find_opposites(alignment, stretch, own)
        for i, piece, rarity, feature in self.entries:
            way = ways[i]
            if i in opposites:
                is_explained = False
                notes.append(("other_value", opposites[i], 1.0))
            elif not way:
                is_explained = is_explained and piece.closed in self.language.titles
                if feature:
                    self._note_extra(notes, alignment, i, said, has_code)
            elif not bits[i]:
                notes.append(("said_aside", piece, rarity))
            elif feature and way == Way.SAME:
                notes.append((feature, piece, rarity))
                if not piece.is_marked and is_respelt(piece, alignment.spelt, self.language):
                    notes.append(("respelt", piece, 1.0))
            elif feature:
                self._note_inexact(notes, feature, piece, rarity, way)
        features: Features = {}
        for name, _, amount in notes:
            features[name] = features.get(name, 0.0) + amount
        for name, amount in features.items():
            features[name] = math.log2(1 + amount)  # each further piece of a sort tells less than the one before
        # Two shops' titles for one product differ in many words and figures, but seldom in its model number.
        for name in _MISMATCHES.intersection(features) if stretch.is_title else ():
            features[name] *= _IN_A_TITLE
        self._measure_whole(features, alignment, own, said, has_code, is_explained)
        self._measure_use(features, alignment, own)
        return features, notes

    def _note_inexact(self, notes: list[Note], feature: str, piece: Piece, rarity: float, way: str) -> None:
        if way == Way.SOUND and piece.sort == Sort.WORD:
            notes += ("word_said", piece, rarity), ("word_sounds_like", piece, 1.0)
        else:
            notes += (feature, piece, rarity), (_INEXACT[way], piece, 1.0)
        is_slip = way in (Way.SOUND, Way.TYPO, Way.NICKNAME)
        if is_slip and not (self.stretch.is_title or _is_commanded(self.stretch, self.window)):
            notes.append(("slip_in_talk", piece, 1.0))

    def _note_extra(self, notes: list[Note], alignment: Alignment, i: int, said: int, has_code: bool) -> None:
        piece, spelt, language = self.stretch.pieces[i], alignment.spelt, self.language
        if piece.sort == Sort.CODE:
            unsaid = [code for bit, code in spelt.codes if not bit & said]
            notes.append(("other_code" if unsaid and not has_code else "extra_code", piece, 1.0))
            if any(distance(code, piece.key) <= max(1, _NEAR * len(piece.key)) for code in unsaid):
                notes.append(("near_code", piece, 1.0))
        elif piece.unit:
            is_other = piece.unit in [own.unit for bit, own in spelt.numbers if not bit & said]
            notes.append(("other_amount" if is_other else "extra_number", piece, 1.0))
        elif piece.sort == Sort.NUMBER:
            is_other = i in self.telling or _takes_a_numbers_place(alignment, i, self.window)
            notes.append(("other_number" if is_other else "extra_number", piece, 1.0))
        elif _has_other_value(piece.word.lex.key, spelt, said, language):
            notes.append(("other_value", piece, 1.0))
        elif piece.word.lex.form not in language.titles:
            is_other = bool(_beside(alignment, i, self.window) & ~said)
            if piece.sort == Sort.RARE or (piece.is_marked and not self.stretch.is_title):
                notes.append(("other_name" if is_other else "extra_name", piece, 1.0))
            else:
                notes.append(("other_word" if is_other else "extra_word", piece, 1.0))
            if (seed := self.stretch.seeds[i]).keys:
                notes.append(("worlds_word", piece, seed.rarity))

    def _measure_whole(
        self, features: Features, alignment: Alignment, own: list[int], said: int, has_code: bool, is_explained: bool
    ) -> None:
        """How well all the words fit."""
        spelt = alignment.spelt
        features["scanned"] = 1.0
        if has_code:
            features["own_code"] = 1.0
        if self.codes and any(self.stretch.keys[i] == spelt.id and i in own for i in self.codes):
            features["own_id"] = 1.0
        if is_explained:
            features["all_explained"] = 1.0
            if len(own) > 1 and not self.marked.isdisjoint(own):
                features["all_of_several"] = math.log2(len(own))
        for name in spelt.names:
            if name and name & said == name:
                features["whole_name"] = 1.0
        if spelt.signs and said << 1 & spelt.signs & ~said:
            features["sign_unsaid"] = 1.0
        if len(own) < self.most:
            features["explains_fewer"] = math.log2(1 + self.most - len(own))

    def _measure_use(self, features: Features, alignment: Alignment, own: list[int]) -> None:
        """How far the words look like a name at all."""
        stretch, bits = self.stretch, alignment.bits
        phrase = stretch.phrases[own[0]] or next(filter(None, map(stretch.phrases.__getitem__, own)), None)
        if is_everyday := self.marked.isdisjoint(own):
            features["everyday"] = 1 / len(own)
            if phrase is not None and phrase.clause.prose:
                features["everyday_in_prose"] = 1.0
        if stretch.manner.is_at_hand:
            features["at_hand"] = 1.0
        if stretch.is_title:
            features["in_a_title"] = 1.0
        # What is plainly a name means the same in any sentence.
        if stretch.manner.is_terse and (is_everyday or len(own) == 1) and "own_code" not in features:
            features["terse"] = 1.0
        is_noun = phrase is not None and (phrase.determiner in _DEFINITE or phrase.comparison is not None)
        if is_noun and bits[own[0]] & 1 and is_one_trait([bits[i] for i in own], alignment.spelt):
            if len(self.counted) == len(own):
                features["trait_as_noun"] = 1.0
        elif len(own) == 1 and own[0] not in self.codes and "whole_name" not in features:
            features["lone_word"] = 1.0


def _has_other_value(key: str, spelt: Spelt, said: int, language: Language) -> bool:
    """It has a word that is not said, and that excludes this one: another colour."""
    if has_unlike_colour(key, spelt.profile, language):
        return True
    classes = language.contrasts.get(key, set())
    words = filter(language.contrasts.__contains__, spelt.by_key) if classes else ()
    return any(not (spelt.by_key[word] & said or classes.isdisjoint(language.contrasts[word])) for word in words)
