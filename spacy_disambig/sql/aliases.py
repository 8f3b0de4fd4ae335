"""Read the names that a statement itself gives: to tables, to expressions, and to queries that the catalog lacks."""

from collections.abc import Set

from spacy_disambig.sql.keywords import RESERVED
from spacy_disambig.sql.names import find_path
from spacy_disambig.sql.statement import Opaque, Output
from spacy_disambig.sql.surroundings import Surroundings
from spacy_disambig.sql.tokens import Token
from spacy_disambig.world.catalog import Catalog

_MOST_OPERANDS = 6  # of an expression that are kept with its alias


class Aliases:
    def __init__(self, around: Surroundings, catalog: Catalog, given: Set[str]) -> None:
        self.around = around
        self.tokens, self.layout, self.statement = around.tokens, around.layout, around.statement
        self.catalog = catalog
        self.given = set(given)
        self.prefixes = {token.parts[0].key for token in self.tokens if len(token.parts) > 1}
        self.queries: dict[str, frozenset[str] | None] = {}  # those of WITH, with their words
        self.opening = {end: start for start, end in self.layout.closing.items()}

    def read_alias(self, last: int) -> Token | None:
        """The alias that follows this token, with or without "as"."""
        i = last + 1
        while i < last + 3 and self.tokens.at(i).word in self.around.words["aliasing"]:
            i += 1
        token, is_explicit = self.tokens.at(i), i > last + 1
        name = token.parts[0].key if len(token.parts) == 1 else ""
        if not name or (self.tokens.at(i + 1).word == "(" and not self.layout.is_sql):
            return None
        if self.layout.is_sql and token.word in RESERVED:
            return None
        if is_explicit:
            after = self.tokens.at(i + 1)  # "as a view" and "as well as" give no alias
            is_wording = token.lex.role and (len(name) > 1 or (after.is_word and not self.around.is_plain_word(i + 1)))
            is_alias = self.layout.is_sql or name in self.prefixes or not is_wording
        else:
            is_alias = self.is_implicit_alias(i, name)
        if not is_alias:
            return None
        self.around.taken.update(range(last + 1, i + 1))
        if self.layout.places[i].is_in_call:  # CAST(total AS text)
            return None
        self.given.add(name)
        return token

    def is_implicit_alias(self, i: int, name: str) -> bool:
        token, after, place = self.tokens[i], self.tokens.at(i + 1), self.layout.places[i]
        if not self.layout.is_sql:
            return name in self.prefixes and not find_path(token.parts, self.catalog)
        if place.clause not in ("select", "from", "target") or place.is_nested:
            return False
        ends_item = after.word in ("", ",", ")", ";", *RESERVED) and (after.kind == "mark" or after.is_word)
        ends_item |= after.word == "(" and place.clause == "from" and self.tokens[i - 1].word == ")"
        is_plain = self.around.is_plain_word(i) and len(name) > 1
        return (name in self.prefixes and place.clause != "select") or (ends_item and not is_plain)

    def read_output(self, last: int) -> None:
        if alias := self.read_alias(last):
            first = self.opening.get(last, last)
            inside = [naming for naming in self.statement.namings[-_MOST_OPERANDS:] if naming.first > first]
            self.statement.outputs.append(Output(alias, self.layout.places[last + 1], inside))

    def read_opaque(self, i: int) -> bool:
        """Note a source of rows that the catalog lacks. True where this token needs no more reading."""
        token, place, after = self.tokens[i], self.layout.places[i], self.tokens.at(i + 1)
        name = token.parts[0].key if len(token.parts) == 1 else ""
        if name and place.clause == "with" and not place.is_nested and token.word not in RESERVED:
            return self.read_with_query(i, name)
        if place.expects != "table" or token.word in RESERVED:
            return False
        if token.word == "(" and after.word in ("select", "with", "values"):
            last, words = self.layout.closing[i], self.words_within(i)
        elif token.parts and after.word == "(" and place.clause == "from":
            last, words = self.layout.closing[i + 1], None
        elif name in self.queries:
            last, words = i, self.queries[name]
        else:
            return False
        alias = self.read_alias(last)
        if alias and (opening := self.tokens.index(alias, last) + 1) in self.layout.closing:  # `t(a, b)`
            self.around.taken.update(range(last + 1, self.layout.closing[opening] + 1))
            words = None
        name = alias.parts[0].key if alias else name
        self.statement.opaque.append(Opaque(place, token.start, name, words))
        return last == i

    def read_with_query(self, i: int, name: str) -> bool:
        last = self.layout.closing.get(i + 1, i)  # past the names of its columns
        if self.tokens.at(last + 1).word != "as":
            return False
        opening = next((j for j in range(last + 2, last + 5) if j in self.layout.closing), None)
        self.queries[name] = self.words_within(opening) if opening is not None and last == i else None
        self.around.taken.update(range(i, last + 2))
        return True

    def words_within(self, opening: int) -> frozenset[str] | None:
        words: set[str] = set()
        for i in range(opening, self.layout.closing[opening]):
            token = self.tokens[i]
            if token.text.endswith("*") and (token.parts or self.tokens[i - 1].word in ("select", "distinct", ",")):
                return None
            words.update(part.text.casefold() for part in token.parts[-1:])
        return frozenset(words)
