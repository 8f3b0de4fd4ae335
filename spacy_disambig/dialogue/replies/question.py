"""What was offered, and how a reply's words bear on it. They go through the same test as a phrase's modifiers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_mark, name_key
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.comparison.words import compare_words
from spacy_disambig.linking.match import Match
from spacy_disambig.linking.retrieval.typos import corrected_readings
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Claim
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.phrase import LONGEST_PHRASE
from spacy_disambig.types import Option
from spacy_disambig.world.bags import BagOfWords
from spacy_disambig.world.world import World

OFFERED = Match("reply")

_SAMPLE = 200  # entities, which show how much is written about the options
_LONGEST_NAME = 3  # words; a longer reply is a description, in which a strange name or a number rules nothing out
_DOCUMENTED = 20  # words of description, on average
_PADDING = (
    *(Role.DEFINITE, Role.INDEFINITE, Role.DEMONSTRATIVE, Role.PROFORM, Role.FILLER),
    *(Role.SUBJECT, Role.BE, Role.AUXILIARY, Role.PRONOUN),
)


class Picked(NamedTuple):
    """The `origin` of an option that a reply picks outright: in what way, or else by which of its words."""

    how: str = ""
    words: tuple[str, ...] = ()


@dataclass(slots=True)
class Reply:
    table: Table  # empty where it asks for something that was not offered. A row need not be picked: see `is_picked`
    many: bool = False  # all of them are meant
    any: bool = False  # any of them will do
    words: list[Word] = field(default_factory=list)
    explained: set[int] = field(default_factory=set)  # the offsets of the words that are true of some option
    by_record: bool = True  # a position, a name or a recorded trait picks them, rather than words of a description
    claims: tuple[Claim, ...] = ()  # where it only describes. The table then has every option that it leaves open
    may_be_a_remark: bool = False  # so it links nothing
    is_exact: bool = False  # a value or a range picks them, so no description is weighed
    refuses: bool = False  # it turns some options down
    options: tuple[Option, ...] = ()  # two may be one column, reached through two aliases, which no table would show


@dataclass(frozen=True)
class OpenQuestion:
    options: Sequence[Option]
    pool: Table  # every entity in question, which may be more than the options list
    request: str  # the turn that prompted the question
    verb: str  # of the request; a reply may say it again
    setting: Setting
    is_asked: bool = True  # a correction answers a question that only could have been
    is_numbered: bool = False  # the options were shown with numbers, so a position comes before any name
    identify: Callable[[list[Word]], Reply | None] = lambda words: None  # reads words as exact identifiers

    @property
    def world(self) -> World:
        return self.setting.world

    def has_any(self, table: Table) -> bool:
        return table.any(lambda row: row.is_among(self._indexes))

    @lazy
    def _indexes(self) -> frozenset[int]:
        return self.pool.indexes()

    @lazy
    def sample(self) -> list[Row]:
        return self.pool.first(_SAMPLE)

    @lazy
    def bags(self) -> list[BagOfWords]:
        return [self.world.bags.of(row.entity) for row in self.sample]

    @lazy
    def is_documented(self) -> bool:
        """So much is written about the options that a reply may be about anything."""
        lengths = [len((row.entity.description or "").split()) for row in self.sample]
        return sum(lengths) > _DOCUMENTED * len(lengths)

    @lazy
    def kinds(self) -> set[str]:
        """The words for what all of the options are."""
        return {kind for row in self.sample[:1] for kind in row.profile.kinds if self._are_all(kind)}

    def _are_all(self, kind: str) -> bool:
        return self.pool.all(lambda row: kind in row.profile.kinds)

    def pick(self, how: str, entities: Sequence[str] | None = None) -> Table:
        """The pool, or these of its entities."""
        wanted = frozenset(self.world.rows_of(entities or ()))
        table = self.pool if entities is None else self.pool.where(lambda row: row.is_among(wanted))
        return table.afresh(Match("reply", origin=Picked(how)))

    def choose(self, how: str, options: Sequence[Option]) -> Reply:
        entities = [entity for option in options for entity in option.entities]
        return Reply(self.pick(how, entities), options=tuple(options) if len(options) == 1 else ())

    def says(self, kind: str, words: Sequence[Word]) -> bool:
        return says(kind, words, self.world.language)

    def is_framing(self, word: Word) -> bool:
        replies = self.world.language.replies
        is_verb = word.lex.root in (self.verb, *replies["framing"], *replies["choosing"])
        return is_verb or any(word.lex.form in replies[kind] for kind in ("objecting", "agreeing", "any"))

    def is_padding(self, word: Word) -> bool:
        """Whether the word says nothing of which is meant. "One" is a number too, so look for positions first."""
        return word.lex.role in _PADDING or self.is_framing(word)

    def content(self, words: Sequence[Word]) -> list[Word]:
        """The words that may say something about an option. A function word counts where one has it as a name."""
        is_chance = self.is_documented and len(words) > 1  # titles end in "you" and "me" too

        def is_name(word: Word) -> bool:
            is_known = word.key in self.world.vocabulary.heads and not (is_chance or is_mark(word))
            return is_known and self.pool.any(lambda row: word.key in row.profile.heads)

        return [word for word in words if not word.lex.role or is_name(word)]

    def try_words(self, words: list[Word]) -> Table:
        """The pool, with how the words fit each entity. Those that they contradict are not yet ruled out."""
        is_name = len(words) <= _LONGEST_NAME
        words = next(iter(corrected_readings(words, self.world, prose=not is_name)), words)
        key, framing = name_key(words), {word.text for word in words if self.is_framing(word)}
        starts = range(0, len(words), LONGEST_PHRASE)
        parts = [Said(words[start : start + LONGEST_PHRASE], self.world, is_name) for start in starts]

        def compare(row: Row) -> Match:
            match = Match("reply", whole=key in row.profile.names)
            for said in parts:
                match = compare_words(row, said, match)
            return match._replace(described=tuple([text for text in match.described if text not in framing]))

        return self.pool.compared(compare)


def says(kind: str, words: Sequence[Word], language: Language) -> bool:
    """Whether the words hold one of the language's phrases of this kind."""
    said = f" {' '.join(word.lex.form for word in words)} "
    return any(f" {phrase} " in said for phrase in language.replies[kind])


def is_picked(match: Match) -> bool:
    """Whether the reply picks this option: outright, or by words of its description."""
    return bool(match.origin or match.described)


def picking_the_rest(table: Table, how: str) -> Table:
    """The table with every row picked. `how` is the reason for those that were not picked already."""
    return table.compared(lambda row: row.match if is_picked(row.match) else row.match._replace(origin=Picked(how)))


def explains(match: Match, word: Word) -> bool:
    return word.text in match.described or any(word.text in text.split() for text in match.matched)


def words_explained(match: Match) -> int:
    return sum(len(text.split()) for text in match.matched) + len(match.described)


def best_explained(table: Table) -> Table:
    """The rows that the most words are true of. Ties go by recorded traits, a whole name, and then exact words."""

    def merit(match: Match) -> tuple[int, int, bool, int]:
        return words_explained(match), -len(match.described), match.whole, -match.loose

    best = max(map(merit, table.matches), default=None)
    return table.where(lambda row: merit(row.match) == best)
