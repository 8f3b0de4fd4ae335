"""Expressions. Precedence has no bearing on what a name means, so they are just operands between operators."""

from abc import ABC, abstractmethod

from spacy_disambig.sql import keywords
from spacy_disambig.sql.parsing.cursor import Cursor, NotParsedError
from spacy_disambig.sql.parsing.lexer import Token
from spacy_disambig.sql.parsing.tree import Query, Reference

_BINARY = (
    *("and", "or", "between symmetric", "between", "not between symmetric", "not between", "similar to"),
    *("not similar to", "at time zone", "overlaps", "is not distinct from", "is distinct from"),
    *sorted(keywords.MATCHING),
    *(f"not {word}" for word in sorted(keywords.MATCHING)),
)
_TESTS = ("isnull", "notnull", "not null")
_TRUTHS = ("null", "true", "false", "unknown", "document", "normalized")
_LONG_TYPES = ("double precision", "character varying", "char varying", "bit varying")
_ZONES = ("with time zone", "without time zone")
_KEYWORD_CALLS = ("left", "right", "current_schema")
_WORDY_CALLS = ("substring", "trim", "overlay", "position")  # substring(a from 2 for 3)


class Expressions(Cursor, ABC):
    @abstractmethod
    def query(self) -> Query: ...

    def sees_query(self, step: int = 0) -> bool:
        word = self.peek(step).word
        return word in ("select", "table") or self.sees("values (", step) or (word == "with" and self.is_name(step + 1))

    def expression(self) -> Reference | None:
        """Returns the column, if it is no more than that."""
        with self.within(self.scope):
            column = self.operand()
            while self.operator():
                column = None
        return column

    def operator(self) -> bool:
        """Pass one, with what it takes."""
        if self.peek().kind == "operator" or self.accept(*_BINARY):
            self.operand()
        elif self.sees("escape") and self.peek(1).kind in ("string", "value"):
            self.i += 2
        elif self.accept("::"):
            self.type_name()
        elif self.accept("["):
            self.subscript()
        elif self.sees(".") and self.tokens[self.i - 1].word in (")", "]"):
            self.i += 1
            _ = self.accept("*") or self.label()
        elif self.accept("collate"):
            self.path()
        elif self.sees("in (") or self.sees("not in ("):
            self.expect("in", "not in")
            self.brackets()
        elif self.accept("is not", "is"):
            _ = self.operand() if self.dialect.is_sqlite else self.expect(*_TRUTHS)
        else:
            return bool(self.accept(*_TESTS))
        return True

    def operand(self) -> Reference | None:
        first = self.i
        while self.peek().kind == "operator" or self.sees("not"):
            self.i += 1
        is_alone = self.i == first
        column = self.primary()
        return column if is_alone else None

    def primary(self) -> Reference | None:
        token, is_called = self.peek(), self.peek(1).word == "("
        if token.kind in ("string", "value"):
            self.i += 1
        elif token.word == "(":
            return self.brackets()
        elif self.accept("case"):
            self.case()
        elif self.accept("cast (", "try_cast ("):
            self.expression()
            self.expect("as")
            self.skip_to(")")
            self.expect(")")
        elif is_called and self.accept("exists", "any", "all", "some", "array"):
            self.brackets()
        elif self.accept("array ["):
            self.subscript()
        elif self.accept("extract ("):
            self.take()
            self.expect("from")
            self.expression()
            self.expect(")")
        elif is_called and token.word in _KEYWORD_CALLS:
            self.call((self.take(),))
        elif token.word in self.dialect.constants:
            self.i += 1
            if is_called:
                self.skip()  # current_time(0)
        elif self.sees_typed_literal():
            self.type_name()
            self.take()
            if token.word == "interval":
                self.interval_fields()
        else:
            return self.named()
        return None

    def sees_typed_literal(self) -> bool:
        """`date '2024-01-01'`."""
        if self.dialect.is_sqlite or not self.is_name():
            return False
        is_long = any(self.sees(zone, 1) for zone in _ZONES) or any(map(self.sees, _LONG_TYPES))
        return is_long or (self.peek(1).kind == "string" and self.peek().kind == "word")

    def named(self) -> Reference | None:
        names = self.path()
        if self.sees("("):
            self.call(names)
            return None
        if self.accept(". *"):
            if self.dialect.is_sqlite and len(names) > 1:
                raise NotParsedError
            star = self.refer("star", names)
            star.end = self.tokens[self.i - 1].end
            return star
        return self.refer("column", names)

    def brackets(self) -> Reference | None:
        self.expect("(")
        columns: list[Reference | None] = []
        if self.sees_query():
            self.query()
        elif not self.sees(")"):
            columns = self.listed(self.expression)
        self.expect(")")
        return columns[0] if len(columns) == 1 else None

    def subscript(self) -> None:
        """Also the elements of an array, which may be arrays."""
        depth = 1
        while depth:
            if mark := self.accept("[", "]", ",", ":"):
                depth += (mark == "[") - (mark == "]")
            else:
                self.expression()

    def case(self) -> None:
        if not self.sees("when"):
            self.expression()
        while self.accept("when", "then", "else"):
            self.expression()
        self.expect("end")

    def type_name(self) -> None:
        word = self.peek().word
        _ = self.accept(*_LONG_TYPES) or self.path()
        if self.sees("("):
            self.skip()
        self.accept(*_ZONES)
        if word == "interval":
            self.interval_fields()

    def interval_fields(self) -> None:
        while self.accept(*keywords.INTERVAL_FIELDS) and self.accept("to"):
            pass

    def call(self, names: tuple[Token, ...]) -> None:
        word = names[0].word if len(names) == 1 else ""
        if word.startswith("xml") or word in ("normalize", "raise"):  # these have keywords for arguments
            first = self.i - 1
            self.skip()
            self.note_unread(first)
            return
        function = self.refer("function", names)
        self.expect("(")
        function.arguments = 0 if self.accept("* )", ")") else self.arguments(word)
        if self.accept("within group ( order by"):
            function.arguments += len(self.sort_keys())
            self.expect(")")
        if self.accept("filter ( where"):
            self.expression()
            self.expect(")")
        if self.sees("over (") or (self.sees("over") and self.is_name(1)):
            self.i += 1
            _ = self.window() if self.sees("(") else self.name()

    def arguments(self, function: str) -> int:
        separators = (",", "from", "for", "placing", "in") if function in _WORDY_CALLS else (",",)
        self.accept("distinct", "all")
        if function == "trim":
            self.accept("both", "leading", "trailing")
            self.accept("from")
        if function in keywords.TAKING_UNITS and self.peek().word in keywords.UNITS and not self.dialect.name:
            self.i += 1
            self.expect(",")
        count = 0
        while not count or self.accept(*separators):
            self.accept("variadic")
            if self.peek(1).word in ("=>", ":="):
                self.i += 2
            self.expression()
            count += 1
        if self.accept("order by"):
            self.sort_keys()
        self.expect(")")
        return count

    def sort_keys(self) -> list[Reference | None]:
        return self.listed(self.sort_key)

    def sort_key(self) -> Reference | None:
        column = self.expression()
        if self.accept("asc", "desc", "using") == "using":
            while self.peek().kind == "operator":
                self.i += 1
        self.accept("nulls first", "nulls last")
        return column

    def window(self) -> bool:
        self.expect("(")
        if self.is_name() and self.peek().word not in ("partition", "rows", "range", "groups"):
            self.name()
        if self.accept("partition by"):
            self.listed(self.expression)
        if self.accept("order by"):
            self.sort_keys()
        if self.accept("rows", "range", "groups"):
            self.skip_to(")")  # a frame can hold no column
        elif not self.sees(")"):
            raise NotParsedError
        return bool(self.expect(")"))
