"""Turn an alignment into evidence. Each term is about a sort of piece and how it fares, and has a fitted weight."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from jellyfish import damerau_levenshtein_distance as distance

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.pieces import Piece, Sort
from spacy_disambig.linking.explanations import Quoted
from spacy_disambig.linking.match import Term
from spacy_disambig.linking.scan.alignment import Alignment, Way
from spacy_disambig.linking.scan.seeds import RARE_CODE
from spacy_disambig.linking.scan.stretches import Stretch
from spacy_disambig.mentions.phrase import POINTING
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
    "worlds_word": "others have {}",
    "explains_fewer": "a rival explains more",
    "rival_explains_all": "a rival explains every word",
    "rival_is_whole": "the words are all of a rival's name",
    "goes_with_it": "the words name what it is for, which a rival is",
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
_NOT_EXACT = (*_INEXACT.values(), "word_sounds_like", "said_aside", "sign_unsaid")
_MISMATCHES = frozenset(f"{how}_{what}" for how in ("extra", "other") for what in ("name", "word", "number", "amount"))
_IN_A_TITLE = 0.4
_SHORTEST_MODEL = 3  # digits; and it has no more letters than that
_NEAR = 0.35  # the share of a code's characters that may differ in a near one


def explained(alignment: Alignment, stretch: Stretch, window: range) -> list[int]:
    """The content pieces that are of its names or traits."""
    return [i for i in window if alignment.bits[i] and stretch.pieces[i].sort != Sort.GLUE]


def is_one_trait(bits: list[int], spelt: Spelt) -> bool:
    return any(all(own & trait for own in bits) for trait in spelt.traits)


def measure(
    alignments: Sequence[Alignment], own: Sequence[list[int]], stretch: Stretch, window: range
) -> list[list[Term]]:
    """For each candidate, with the pieces that are its `own`.

    What a rival explains, or has another number for, counts against the rest too.
    """
    counted = sorted({i for i in window if stretch.is_firm[i]}.union(*own))
    most = max(len(found) for found in own)
    leaders = [alignment for alignment, found in zip(alignments, own, strict=True) if len(found) == most]
    figures = [i for i in counted if stretch.pieces[i].sort in (Sort.NUMBER, Sort.CODE)]
    numbers = (i for i in figures if stretch.pieces[i].sort == Sort.NUMBER)
    telling = {i for i in numbers if any(_takes_a_numbers_place(one, i, window) for one in leaders)}
    rare = [i for i in figures if stretch.seeds[i].rarity > RARE_CODE]
    shared = _Shared(counted, telling, rare, _is_commanded(stretch, window))
    sheets = [_Sheet(alignment, stretch, window, shared).fill(most) for alignment in alignments]
    features = [{term.feature for term in sheet} for sheet in sheets]
    exact = [its for its in features if "all_explained" in its and its.isdisjoint(_NOT_EXACT)]
    is_any_whole = any("whole_name" in its for its in exact)
    for sheet, its in zip(sheets, features, strict=True):
        if exact and its not in exact:
            sheet.append(Term("rival_explains_all", 1))
        if is_any_whole and "whole_name" not in its:
            sheet.append(Term("rival_is_whole", 1))
    parts = [_is_for_what_is_said(*pair, stretch) for pair in zip(alignments, own, strict=True)]
    if any(len(found) == most and not is_part for found, is_part in zip(own, parts, strict=True)):
        for sheet in compress(sheets, parts):
            sheet.append(Term("goes_with_it", 1))
    return sheets


def _is_for_what_is_said(alignment: Alignment, own: list[int], stretch: Stretch) -> bool:
    """ "The KX-2106" is the kettle rather than the "Filter for KX-2106", unless "filter" is said too."""
    profile = alignment.spelt.profile
    if not profile.landmarks or profile.person:
        return False
    said = {word.key for i in own for word in stretch.pieces[i].words}
    is_landmark = not said.isdisjoint(profile.landmarks) or any(stretch.pieces[i].key in profile.landmarks for i in own)
    return is_landmark and said.isdisjoint(profile.heads) and said.isdisjoint(profile.kinds)


def _beside(alignment: Alignment, i: int, window: range) -> int:
    """The pieces of its names that stand where this one does: beside a neighbour that is said."""
    before = alignment.bits[i - 1] if i - 1 in window else 0
    after = alignment.bits[i + 1] if i + 1 in window else 0
    beside = 0
    for name in alignment.spelt.names:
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


class _Shared(NamedTuple):
    """What is the same for all the candidates. Pieces are given by their positions."""

    counted: list[int]
    telling: set[int]  # numbers that stand where a leader has another
    rare: list[int]  # codes and numbers that few entities have
    is_commanded: bool


class _Sheet:
    def __init__(self, alignment: Alignment, stretch: Stretch, window: range, shared: _Shared) -> None:
        self.alignment, self.stretch, self.window = alignment, stretch, window
        self.counted, self.telling, rare, self.is_commanded = shared
        self.spelt, self.said = alignment.spelt, alignment.said_in(window)
        self.has_code = any(alignment.ways[i] == Way.SAME and _is_a_code(alignment, stretch, i) for i in rare)
        self.is_title = stretch.is_title
        self.sums: dict[str, float] = defaultdict(float)
        self.words: dict[str, list[str]] = defaultdict(list)

    def note(self, name: str, i: int, strength: float = 1.0) -> None:
        self.sums[name] += strength
        self.words[name].append(self.stretch.texts[i])

    def fill(self, most: int) -> list[Term]:
        pieces, seeds, ways = self.stretch.pieces, self.stretch.seeds, self.alignment.ways
        titles = self.stretch.world.language.titles
        own, seen = [], set()
        for i in self.counted:
            piece, way, rarity = pieces[i], ways[i], seeds[i].rarity
            is_repeat = piece.key in seen
            seen.add(piece.key)
            if self.alignment.bits[i]:
                own.append(i)
                if not is_repeat:
                    self.note_said(i, way, rarity)
            elif way == Way.ASIDE:
                self.note("said_aside", i, rarity)
            elif not is_repeat:
                self.note_extra(i)
        # Each further piece of a sort tells less than the one before.
        terms = [
            Term(name, math.log2(1 + amount) * self.share_of(name), (Quoted(self.words[name]),))
            for name, amount in self.sums.items()
        ]
        is_whole = any(name and name & self.said == name for name in self.spelt.names)
        is_explained = all(ways[i] or pieces[i].closed in titles for i in self.counted)
        wholes = {
            "scanned": 1.0,
            "own_code": self.has_code,
            "own_id": any(pieces[i].key == self.spelt.id for i in own if pieces[i].sort == Sort.CODE),
            "all_explained": is_explained,
            "all_of_several": is_explained and any(pieces[i].is_marked for i in own) and math.log2(len(own)),
            "whole_name": is_whole,
            "sign_unsaid": bool(self.said << 1 & self.spelt.signs & ~self.said),
            "explains_fewer": math.log2(1 + most - len(own)),
            **self.of_use(own, is_whole),
        }
        return terms + [Term(name, float(value)) for name, value in wholes.items() if value]

    def share_of(self, name: str) -> float:
        """Two shops' titles for one product differ in many words and figures, but seldom in its model number."""
        return _IN_A_TITLE if self.is_title and name in _MISMATCHES else 1

    def is_respelt(self, piece: Piece) -> bool:
        word = piece.word
        same = self.stretch.world.language.synonyms.get(word.key, ())
        return self.spelt.words_as_written.isdisjoint((word.key, word.lex.root, *same))

    def note_said(self, i: int, way: str, rarity: float) -> None:
        piece = self.stretch.pieces[i]
        is_word = piece.sort == Sort.WORD
        is_a_name = is_word and piece.is_marked and not self.is_title and way != Way.SOUND
        self.note("rare_said" if is_a_name else _SAID[piece.sort], i, rarity)
        if way == Way.SAME and not piece.is_marked and self.is_respelt(piece):
            self.note("respelt", i)
        elif way != Way.SAME:
            self.note("word_sounds_like" if is_word and way == Way.SOUND else _INEXACT[way], i)
        if way in (Way.SOUND, Way.TYPO, Way.NICKNAME) and not (self.is_commanded or self.is_title):
            self.note("slip_in_talk", i)

    def note_extra(self, i: int) -> None:
        piece, seed, language = self.stretch.pieces[i], self.stretch.seeds[i], self.stretch.world.language
        if piece.sort == Sort.CODE:
            unsaid = [code for bit, code in self.spelt.codes if not bit & self.said]
            self.note("other_code" if unsaid and not self.has_code else "extra_code", i)
            if any(distance(code, piece.key) <= max(1, _NEAR * len(piece.key)) for code in unsaid):
                self.note("near_code", i)
        elif piece.sort == Sort.NUMBER:
            units = [own.unit for bit, own in self.spelt.numbers if not bit & self.said]
            if piece.unit and piece.unit in units:
                self.note("other_amount", i)
            elif not piece.unit and (i in self.telling or _takes_a_numbers_place(self.alignment, i, self.window)):
                self.note("other_number", i)
            else:
                self.note("extra_number", i)
        elif (contrasts := language.contrasts.get(piece.word.key)) and self.has_unsaid_value(contrasts):
            self.note("other_value", i)
        elif piece.word.lex.form not in language.titles:
            sort = "name" if piece.sort == Sort.RARE or (piece.is_marked and not self.is_title) else "word"
            self.note(f"other_{sort}" if _beside(self.alignment, i, self.window) & ~self.said else f"extra_{sort}", i)
            if seed.keys:
                self.note("worlds_word", i, seed.rarity)

    def has_unsaid_value(self, contrasts: set[str]) -> bool:
        by_word = self.stretch.world.language.contrasts
        words = self.spelt.by_key.items()
        return any(not bits & self.said and not contrasts.isdisjoint(by_word.get(key, ())) for key, bits in words)

    def of_use(self, own: list[int], is_whole: bool) -> dict[str, float]:
        """How far the words look like a name at all."""
        pieces, bits = self.stretch.pieces, self.alignment.bits
        phrase = next(filter(None, (self.stretch.phrases[i] for i in own)), None)
        is_everyday = not any(pieces[i].is_marked for i in own)
        is_lone = len(own) == 1 and pieces[own[0]].sort != Sort.CODE and not is_whole
        is_brand = bool(own) and bool(bits[own[0]] & 1) and is_one_trait([bits[i] for i in own], self.spelt)
        is_noun = phrase is not None and (phrase.determiner in (*POINTING, Role.MY) or phrase.comparison is not None)
        return {
            "everyday": is_everyday / max(len(own), 1),
            "everyday_in_prose": is_everyday and phrase is not None and phrase.clause.prose,
            "at_hand": self.stretch.manner.is_at_hand,
            "in_a_title": self.is_title,
            # What is plainly a name means the same in any sentence.
            "terse": self.stretch.manner.is_terse and (is_everyday or len(own) == 1) and not self.has_code,
            "lone_word": is_lone and not (is_noun and is_brand),
            "trait_as_noun": is_noun and is_brand and len(self.counted) == len(own),
        }
