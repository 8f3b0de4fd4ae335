"""Find a column's values in plain words, where `import --values` has listed them: "albums by *AC/DC*"."""

from collections.abc import Iterator
from dataclasses import replace

from spacy_disambig.lang.flags import Role
from spacy_disambig.linking.reading.choice import Reading, best_readings
from spacy_disambig.linking.setting import Scope
from spacy_disambig.sql.layout import Block, Place
from spacy_disambig.sql.qualifiers import held_by
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.sql.tokens import Part, Token
from spacy_disambig.world.catalog import RELATIONS
from spacy_disambig.world.identifiers import Level, identifier_words, value_key
from spacy_disambig.world.world import World

_LONGEST_VALUE = 24  # tokens
_LONGEST_LINK = 2  # tokens between a column and its value: "city *is not* Rome"
_QUOTES = "'\"‘“`"
_SIGNS = ("+", "#")  # C++ is not C


def add_values(statement: Statement, world: World, scope: Scope) -> None:
    """A value takes the place of the names within it, but not of a whole name that has all its words."""
    if not world.catalog.has_values:
        return
    finder = _Finder(statement, world, scope)
    found = (value for i in range(len(statement.tokens)) for value in finder.starting_at(i))
    values = best_readings([Reading(one.start, one.end, (one.end - one.start) ** 2, one) for one in found])
    # A first name and a surname may stand side by side, but the status "new" is no part of New York.
    names = {value for value in values if not world.catalog.name(value.rows[0]).islower()}
    values = [value for value in values if value in names or not finder.is_in_longer_name(value, set())]
    known = {i for naming in (*statement.namings, *values) for i in _tokens_of(naming)}
    values = [value for value in values if not finder.is_in_longer_name(value, known)]
    taken = {i for value in values for i in _tokens_of(value)}
    namings = [naming for naming in statement.namings if taken.isdisjoint(_tokens_of(naming))]
    statement.namings = sorted([*namings, *values], key=lambda naming: naming.start)
    starts = {statement.tokens[i].start for i in taken}
    statement.unread = [token for token in statement.unread if token.start not in starts]
    for i, naming in enumerate(statement.namings):
        if naming.is_value:
            finder.narrow(naming, i)


def _tokens_of(naming: Naming) -> range:
    return range(naming.first, naming.last + 1)


class _Finder:
    def __init__(self, statement: Statement, world: World, scope: Scope) -> None:
        self.statement = statement
        self.text, self.tokens = statement.text, statement.tokens
        self.world = world
        self.catalog = world.catalog
        self.words = world.language.catalog_words
        self.scope = scope
        self.place = statement.namings[0].place if statement.namings else Place(Block())
        whole = (one for one in statement.namings if min(one.matches.values(), default=Level.PART) < Level.PART)
        self.named = {i: naming for naming in whole for i in _tokens_of(naming)}

    def starting_at(self, first: int) -> Iterator[Naming]:
        start = self.tokens[first].start
        for last in range(first, min(first + _LONGEST_VALUE, len(self.tokens))):
            token = self.tokens[last]
            if token.kind == "mark" and last == first:
                return
            for end in filter(None, (token.possessive_end, token.end)) if token.kind != "mark" else ():
                rows = self.catalog.values(value_key(self.text[start:end]))
                rows = [row for row in rows if self.scope is None or row in self.scope]
                if rows and self.may_be_value(first, last, rows) and (value := self.closest(first, last, end, rows)):
                    yield value

    def may_be_value(self, first: int, last: int, rows: list[int]) -> bool:
        """ "In" and "show" are not the state IN and the genre Show, unless they are written so."""
        run = self.tokens[first : last + 1]
        if run[0].text[0] in _QUOTES:
            return first == last and not (first in self.named and run[0].kind == "name")
        if first in self.named and self.named[first].last >= last:
            return False
        is_marked = any(self.tokens.is_capital(i) and len(self.tokens[i].text) > 1 for i in range(first, last + 1))
        return is_marked or not all(map(self.is_glue, run)) or self.follows_its_column(first, rows)

    def follows_its_column(self, first: int, rows: list[int]) -> bool:
        """ "Whose status is *new*"."""
        link, column = self.tokens.at(first - 1), self.named.get(first - 2)
        is_stated = (link.lex.role == Role.BE or link.word == "=") and not self.tokens[first].lex.role
        return is_stated and column is not None and any(self.catalog.parent(row) in column.matches for row in rows)

    def is_glue(self, token: Token) -> bool:
        is_listed = any(token.word in self.words[name] for name in ("commands", "glue", "aggregating", "directions"))
        is_number = token.lex.number is not None or not any(map(str.isalpha, token.text))
        return bool(token.lex.role) or is_listed or is_number or token.text.lower() == self.statement.verb

    def closest(self, first: int, last: int, end: int, rows: list[int]) -> Naming | None:
        """Its marks count where they were typed, and so does its case."""
        start, text = self.tokens[first].start, self.text
        is_quoted = text[start] in _QUOTES
        said = text[start + 1 : end - 1] if is_quoted else text[start:end]
        spans = {}
        for row in rows:
            name = self.catalog.name(row)
            left = start + is_quoted - next((i for i, char in enumerate(name) if value_key(char)), 0) * (not is_quoted)
            if (said if is_quoted else text[max(left, 0) : left + len(name)]).casefold() == name.casefold():
                spans[row] = (start, end) if is_quoted else (left, left + len(name))
        if spans:
            start, end = max(spans.values(), key=lambda span: span[1] - span[0])
            rows = [row for row, span in spans.items() if span == (start, end)]
        if text[end : end + 1] in _SIGNS:
            return None
        exact = {self.catalog.parent(row) for row in rows if self.catalog.name(row) == said}
        rows = [row for row in rows if self.catalog.name(row) == said or self.catalog.parent(row) not in exact]
        words = identifier_words(text[start:end], self.world.language, start)
        matches = dict.fromkeys(rows, Level.SPELLING)
        return Naming(first, last, start, end, (Part(said),), words, self.place, matches, is_value=True)

    def is_in_longer_name(self, value: Naming, known: set[int]) -> bool:
        """ "New York" is not York."""
        beside = (i for i in (value.first - 1, value.last + 1) if i not in known)
        is_beside_name = any(self.tokens.is_capital(i) and not self.tokens[i].lex.role for i in beside)
        return is_beside_name and any(map(self.tokens.is_capital, _tokens_of(value)))

    def narrow(self, value: Naming, i: int) -> None:
        """By the column or the table that it is said of: "whose city is Rome", "the Rock genre"."""
        namings = self.statement.namings
        for other in (*namings[max(i - 1, 0) : i], *namings[i + 1 : i + 2]):
            is_before = other.start < value.start
            between = (
                self.tokens[other.last + 1 : value.first] if is_before else self.tokens[value.last + 1 : other.first]
            )
            links = {self.world.language.links.get(token.word, "") for token in between}
            is_column = is_before and len(between) <= _LONGEST_LINK and links <= {"", "named", "of"}
            is_column &= all(token.lex.role or token.text in "=!<>" for token in between)
            holders = self.catalog.of_kind(other.matches, "column") if is_column or not between else []
            if not between or (is_before and links == {"named"}):
                holders += self.catalog.of_kind(other.matches, *RELATIONS)
            if inside := held_by(value.matches, holders, self.world):
                value.narrow(inside)
                columns = [row for row in holders if row in map(self.catalog.parent, inside)]
                if columns and is_before:
                    other.narrow(columns)
                    value.place = replace(value.place, expects="other")
                return
