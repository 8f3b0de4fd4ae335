"""A sentence as a command is read from it: its tagged tokens, and the noun phrases that have been looked up."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import Protocol

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word
from spacy_disambig.mentions.phrase import Phrase
from spacy_disambig.mentions.tagging import EDGE
from spacy_disambig.mentions.tokens import Token
from spacy_disambig.world.world import World

_MOST_SKIPPED = 8  # fillers
_START = attrgetter("start")


class Noun(Protocol):
    """What is needed of a phrase that has been looked up."""

    @property
    def phrase(self) -> Phrase: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def head(self) -> Word | None: ...
    @property
    def names_something(self) -> bool: ...
    @property
    def is_named_outright(self) -> bool: ...
    @property
    def is_plural(self) -> bool: ...
    @property
    def is_person(self) -> bool: ...


def is_own_verb(form: str, world: World) -> bool:
    """One that the world lists, less its particle. It is a verb wherever a command may begin."""
    return bool(world.verbs) and any(verb.partition(" ")[0] == form for verb in world.verbs)


class Sentence:
    """`nouns` are those of the whole turn, in the order of the text. A noun is known by its place among them."""

    def __init__(self, tokens: list[Token], nouns: Sequence[Noun], world: World) -> None:
        self.tokens = tokens
        self.nouns = nouns
        self.world = world
        self.language: Language = world.language
        self.words = world.language.commands

    def token(self, i: int) -> Token:
        return self.tokens[i] if 0 <= i < len(self.tokens) else EDGE

    def after(self, i: int) -> Token:
        """The next token that is no filler."""
        for token in self.tokens[i + 1 : i + _MOST_SKIPPED]:
            if token.role != Role.FILLER:
                return token
        return EDGE

    def noun_at(self, offset: int) -> int | None:
        i = bisect_right(self.nouns, offset, key=_START) - 1
        return i if i >= 0 and offset < self.nouns[i].end else None

    def is_named(self, offset: int) -> bool:
        i = self.noun_at(offset)
        return i is not None and self.nouns[i].names_something

    def is_clitic(self, token: Token) -> bool:
        """A pronoun that may stand before its verb: "*la* abro"."""
        return token.role == Role.PRONOUN and token.form.lstrip("-") in self.language.grammar.attached
