"""What was offered, and how a reply's words bear on it. They go through the same test as a phrase's modifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_mark, name_key
from spacy_disambig.linking.comparison.words import Said, apply_modifiers
from spacy_disambig.linking.match import Fit, Term
from spacy_disambig.linking.reading.turn import Setting
from spacy_disambig.linking.retrieval.typos import corrected_readings
from spacy_disambig.linking.table.groups import keep_rows, row_set
from spacy_disambig.mentions.chunker import LONGEST_PHRASE
from spacy_disambig.types import Option
from spacy_disambig.world.bags import BagOfWords
from spacy_disambig.world.block import Group
from spacy_disambig.world.world import World

_LONGEST_NAME = 3  # words; a longer reply is a description, in which a strange name or a number rules nothing out
_DOCUMENTED = 20  # words of description, on average


@dataclass(slots=True)
class Reply:
    fits: list[Fit]  # none where it asks for something that was not offered; no terms where it picks nothing yet
    many: bool = False  # all of them are meant
    any: bool = False  # any of them will do
    words: list[Word] = field(default_factory=list)
    explained: set[int] = field(default_factory=set)  # the offsets of the words that are true of some option
    by_record: bool = True  # a position, a name or a recorded trait picks them, rather than words of a description
    is_graded: bool = False  # every option that it leaves open is among the fits, with the evidence for it
    may_be_a_remark: bool = False


@dataclass(frozen=True)
class OpenQuestion:
    options: Sequence[Option]
    pool: Sequence[str]  # every entity in question, which may be more than the options list
    verb: str  # of the request; a reply may say it again
    world: World
    setting: Setting
    groups: Mapping[int, Group] = field(default_factory=dict)  # for a crowd, the pool holds only stand-ins for these

    def fit(self, row: int, terms: tuple[Term, ...] = (), whole: bool = False) -> Fit:
        return Fit(row, "reply", whole=whole, terms=terms, group=self.groups.get(row))

    def has_any(self, fits: list[Fit]) -> bool:
        rows = self.rows()
        return bool(keep_rows(fits, row_set(list(map(self.fit, rows))) if self.groups else set(rows)))

    def rows(self, entities: Sequence[str] | None = None) -> list[int]:
        """The pool, or these of its entities, less any that have left the world."""
        pool, rows = set(self.pool), self.world.rows
        return [
            rows[entity]
            for entity in (self.pool if entities is None else entities)
            if entity in pool and entity in rows
        ]

    @cached_property
    def bags(self) -> list[BagOfWords]:
        return [self.world.bags.of(self.world.entities[row]) for row in self.rows()]

    @cached_property
    def is_documented(self) -> bool:
        """So much is written about the options that a reply may be about anything."""
        lengths = [len((self.world.entities[row].description or "").split()) for row in self.rows()]
        return sum(lengths) > _DOCUMENTED * len(lengths)

    @cached_property
    def kinds(self) -> set[str]:
        """The words for what all of the options are."""
        kinds = [self.world.profiles[row].kinds for row in self.rows()]
        return set.intersection(*kinds) if kinds else set()

    def pick(self, how: str, entities: Sequence[str] | None = None) -> list[Fit]:
        return [self.fit(row, (Term("answers", 1, f"picked by {how}"),)) for row in self.rows(entities)]

    def says(self, kind: str, words: Sequence[Word]) -> bool:
        return says(kind, words, self.world.language)

    def is_framing(self, word: Word) -> bool:
        replies = self.world.language.replies
        is_verb = word.lex.root in (self.verb, *replies["framing"], *replies["choosing"])
        return is_verb or any(word.lex.form in replies[kind] for kind in ("objecting", "agreeing", "any"))

    def content(self, words: Sequence[Word]) -> list[Word]:
        """The words that may say something about an option. A function word counts where one has it as a name."""
        is_chance = self.is_documented and len(words) > 1  # titles end in "you" and "me" too
        rows = set() if is_chance else set(self.rows())

        def is_name(word: Word) -> bool:
            return not is_mark(word) and any(
                word.key in self.world.profiles[row].heads for row in self.world.having(word.key) & rows
            )

        return [word for word in words if not word.lex.role or is_name(word)]

    def try_words(self, words: list[Word]) -> list[Fit]:
        """How the words fit each entity of the pool."""
        is_name = len(words) <= _LONGEST_NAME
        words = next(iter(corrected_readings(words, self.world, prose=not is_name)), words)
        fits = [self.fit(row, whole=name_key(words) in self.world.profiles[row].names) for row in self.rows()]
        for start in range(0, len(words), LONGEST_PHRASE):
            said = Said(words[start : start + LONGEST_PHRASE], self.world, is_name)
            for fit in fits:
                apply_modifiers(fit, said)
        framing = {word.text for word in words if self.is_framing(word)}
        for fit in fits:
            fit.described = tuple(text for text in fit.described if text not in framing)
        return fits


def says(kind: str, words: Sequence[Word], language: Language) -> bool:
    """Whether the words hold one of the language's phrases of this kind."""
    said = f" {' '.join(word.lex.form for word in words)} "
    return any(f" {phrase} " in said for phrase in language.replies[kind])


def explains(fit: Fit, word: Word) -> bool:
    return word.text in fit.described or any(word.text in text.split() for text in fit.matched)


def words_explained(fit: Fit) -> int:
    return sum(len(text.split()) for text in fit.matched) + len(fit.described)


def best_explained(fits: list[Fit]) -> list[Fit]:
    """Those that the most words are true of; then by what is on record, by a whole name, and by the very word."""

    def merit(fit: Fit) -> tuple[int, int, bool, int]:
        return words_explained(fit), -len(fit.described), fit.whole, -fit.loose

    best = max(map(merit, fits), default=None)
    return [fit for fit in fits if merit(fit) == best]
