"""Step through tokens, and note the names that they hold."""

from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from typing import TypeVar

from spacy_disambig.sql.dialects import Dialect
from spacy_disambig.sql.keywords import NO_ALIASES
from spacy_disambig.sql.parsing.lexer import Token
from spacy_disambig.sql.parsing.tree import Change, Job, Queries, Reference, Scope, Script

T = TypeVar("T")

_DEEPEST = 80  # expressions and queries within each other; each takes several frames of the stack
_LONGEST_PATH = 8
_TO_NAMES: tuple[Change, ...] = ("temporary", "made", "altered")


class NotParsedError(Exception):
    """The statement is unfinished, in plain words, or beyond the grammar."""


class Cursor:
    def __init__(self, tokens: list[Token], dialect: Dialect, changes: Set[tuple[str, Change]]) -> None:
        self.tokens = tokens
        self.dialect = dialect
        self.i = 0
        self.depth = 0
        self.scope = Scope()
        self.queries: Queries | None = None
        self.earlier = changes
        self.script = Script(tuple(token.word for token in tokens[:4]))
        self.references = self.script.references

    def peek(self, step: int = 0) -> Token:
        return self.tokens[min(self.i + step, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.peek()
        if token.kind in ("end", "error"):
            raise NotParsedError
        self.i += 1
        return token

    def sees(self, words: str, step: int = 0) -> bool:
        return all(self.peek(step + n).word == word for n, word in enumerate(words.split()))

    def accept(self, *choices: str) -> str:
        """Pass the first of these runs of words that comes next, and return it."""
        word = self.peek().word
        for words in choices if word else ():
            if words.startswith(word) and self.sees(words):
                self.i += words.count(" ") + 1
                return words
        return ""

    def expect(self, *choices: str) -> str:
        if not (found := self.accept(*choices)):
            raise NotParsedError
        return found

    def at_end(self) -> bool:
        return self.peek().kind == "end" or self.sees(";")

    def is_name(self, step: int = 0) -> bool:
        token = self.peek(step)
        return token.kind == "quoted" or (token.kind == "word" and token.word not in self.dialect.reserved)

    def name(self) -> Token:
        if not self.is_name():
            raise NotParsedError
        return self.take()

    def label(self) -> Token:
        """After a dot or AS, even a keyword is a name."""
        if self.peek().kind not in ("word", "quoted"):
            raise NotParsedError
        return self.take()

    def path(self) -> tuple[Token, ...]:
        names = [self.name()]
        while self.sees(".") and not self.sees(". *") and len(names) < _LONGEST_PATH:
            self.i += 1
            names.append(self.label())
        return tuple(names)

    def alias(self) -> Token | None:
        if self.accept("as"):
            return self.label()
        is_clause = self.peek().word in NO_ALIASES or (self.sees("minus") and not self.dialect.name)
        return self.take() if self.is_name() and not is_clause else None

    def listed(self, read: Callable[[], T]) -> list[T]:
        items = [read()]
        while self.accept(","):
            items.append(read())
        return items

    def bracketed(self, read: Callable[[], T]) -> list[T]:
        """A list in brackets."""
        self.expect("(")
        items = self.listed(read)
        self.expect(")")
        return items

    def skip(self) -> None:
        """Pass one token, or all that it opens."""
        depth = 0
        while depth := depth + {"(": 1, ")": -1}.get(self.take().word, 0):
            if depth < 0:
                raise NotParsedError

    def skip_to(self, *words: str) -> None:
        while not self.at_end() and self.peek().word not in words:
            self.skip()

    def note_unread(self, first: int) -> None:
        """From that token up to here."""
        if self.i > first:
            self.script.unread.append((self.tokens[first].start, self.tokens[self.i - 1].end))

    def refer(self, job: Job, names: tuple[Token, ...]) -> Reference:
        reference = Reference(job, names, self.scope, names[0].start, names[-1].end)
        if job in ("table", "function", "schema"):
            asked: list[tuple[str, Change]] = [("", "path"), *((names[-1].key, change) for change in _TO_NAMES)]
            reference.changes = frozenset(one[1] for one in asked if one in self.earlier or one in self.script.changes)
        self.references.append(reference)
        return reference

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        """Also counts how deeply the statement nests."""
        before = self.scope, self.queries
        self.scope, self.depth = scope, self.depth + 1
        if self.depth > _DEEPEST:
            raise NotParsedError
        yield
        (self.scope, self.queries), self.depth = before, self.depth - 1

    @contextmanager
    def bare(self, applies: bool = True, jobs: tuple[Job, ...] = ("column", "star")) -> Iterator[None]:
        """The names that are read meanwhile get no qualifier."""
        first = len(self.references)
        yield
        for reference in self.references[first:] if applies else ():
            reference.is_bare |= reference.job in jobs
