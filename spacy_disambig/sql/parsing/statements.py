"""Whole scripts: queries and writes, definitions, and what they do to the meaning of later names."""

import re
from collections.abc import Iterator, Set

from spacy_disambig.sql import keywords
from spacy_disambig.sql.dialects import Dialect
from spacy_disambig.sql.parsing.cursor import NotParsedError
from spacy_disambig.sql.parsing.lexer import read_sql
from spacy_disambig.sql.parsing.queries import QueriesAndWrites
from spacy_disambig.sql.parsing.tree import Change, Reference, Scope, Script, Source

_OPENING = re.compile(r"[\s\ufeff]*(--|/\*|[(;]|[A-Za-z]{1,12}\b)")
_RELATIONS = ("table", "view", "materialized view", "foreign table")
_EXPLAINING = ("analyze", "analyse", "verbose", "query plan")
_PRIVILEGES = ("all", "select", "insert", "update", "delete", "truncate", "references", "usage", "execute", "create")
# Their names stay as they are typed. After the second sort, any name may have a new meaning.
_UTILITIES = ("comment on", "pragma", "vacuum", "reindex", "refresh materialized view", "lock table", "deallocate")
_OPAQUE = ("attach database", "detach database", "discard all", "discard temp")
_TEMPORARY = [
    f"{one} {two}" for one in ("create", "replace", "into", "local", "global") for two in ("temp", "temporary")
]
_PATH_SETTINGS = ("search_path", "schema", "role", "session authorization", "authorization", "all")


def parse(text: str, dialect: Dialect, changes: Set[tuple[str, Change]] = frozenset()) -> Script | None:
    """None unless the text opens with a whole statement. `changes` are those of earlier scripts."""
    opening = _OPENING.match(text)
    if not opening or (opening[1].isalpha() and opening[1].lower() not in keywords.VERBS):
        return None
    return _Parser(read_sql(text, dialect), dialect, changes).read()


class _OpaqueError(NotParsedError):
    """It is SQL, but there is no telling where it ends or what it does."""


class _Parser(QueriesAndWrites):
    def read(self) -> Script | None:
        script, count = self.script, 0
        while self.peek().kind != "end":
            if self.accept(";"):
                continue
            first, references, unread = self.i, len(self.references), len(script.unread)
            try:
                self.statement()
                if not self.at_end():
                    raise NotParsedError
            except (NotParsedError, RecursionError) as error:
                temporary = set(self.temporary_names(first))
                script.changes.update((name, "temporary") for name in temporary)
                if not (count or temporary or isinstance(error, _OpaqueError)):
                    return None
                del self.references[references:], script.unread[unread:]
                self.i = len(self.tokens) - 1
                self.note_unread(first)
            count += 1
        return script if count else None

    def temporary_names(self, first: int) -> Iterator[str]:
        """In what can't be parsed. To miss one would send a later statement to the permanent table."""
        for i in range(first, len(self.tokens)):
            self.i = i
            if self.accept(*_TEMPORARY):
                self.accept("table", "view")
                self.accept("if not exists")
                yield self.peek().key

    def statement(self) -> None:
        first, word = self.i, self.peek().word
        if self.accept("explain"):
            if self.sees("(") and not self.sees_query(1):
                self.skip()
            while self.accept(*_EXPLAINING):
                pass
            word = self.peek().word
        if word == "create":
            self.create(first)
        elif word == "alter":
            self.alter(first)
        elif word == "drop":
            self.drop(first)
        elif self.accept("truncate table", "truncate"):
            self.listed(self.table)
            self.accept("restart identity", "continue identity")
            self.accept("cascade", "restrict")
        elif word in keywords.TRANSACTION_VERBS or self.sees("savepoint") or self.sees("release savepoint"):
            self.transaction()
        elif self.is_utility():
            self.leave(first)
        elif word == "table" and not self.dialect.is_postgresql:
            raise NotParsedError
        else:
            self.query()

    def leave(self, first: int) -> None:
        self.skip_to()
        self.note_unread(first)

    def transaction(self) -> None:
        verb = self.take().word
        if (
            verb == "savepoint"
            or self.accept("savepoint", "to savepoint")
            or (verb == "rollback" and self.accept("to"))
        ):
            self.name()
        while self.peek().word in keywords.TRANSACTION_MODES:
            self.i += 1

    def is_utility(self) -> bool:
        """Each needs more than its verb, since "copy Orders to Archive" and "set city to Rome" are plain words."""
        word, after = self.peek().word, self.peek(1)
        if (word in ("do", "attach") and after.kind == "string") or any(map(self.sees, _OPAQUE)):
            raise _OpaqueError
        if word == "call" and self.dialect.is_postgresql and self.sees_call(1):
            raise _OpaqueError  # a procedure is in no catalog
        if word in ("set", "reset"):
            step = 2 if after.word in ("local", "session") else 1
            if any(self.sees(setting, step) for setting in _PATH_SETTINGS[: None if word == "reset" else -1]):
                self.script.changes.add(("", "path"))
                return True
            return self.dialect.is_postgresql and (word == "reset" or after.word in ("transaction", "time") or step > 1)
        if word == "copy":
            return self.is_copy()
        if word in ("grant", "revoke"):
            return after.word in _PRIVILEGES
        if word in ("analyze", "analyse", "cluster", "lock", "prepare", "declare", "execute"):
            return bool(self.dialect.name) and self.is_sql_after_verb()
        return any(map(self.sees, _UTILITIES))

    def is_copy(self) -> bool:
        step = 1
        while (token := self.peek(step)).kind != "end" and token.word != ";":
            end = self.peek(step + 1)
            if token.word in ("from", "to") and (end.kind == "string" or end.word in ("stdin", "stdout", "program")):
                return True
            step += 1
        return False

    def is_sql_after_verb(self) -> bool:
        """`analyze crm.leads`, `prepare q as ...`; but not "analyze the leads by city"."""
        step = 2
        while self.sees(".", step):
            step += 2
        return self.peek(step).word in (";", "(", "as", "cursor", "using", "in") or self.peek(step).kind == "end"

    def other_object(self, first: int) -> None:
        """What is no table or view. A name must follow, since "drop index" may be about a column."""
        word = self.take().word
        is_about_column = self.peek().word in ("from", "of", "in", "column") or self.at_end()
        if is_about_column or word not in keywords.OTHER_OBJECTS | keywords.OPAQUE_OBJECTS:
            raise NotParsedError
        is_made = self.tokens[first].word != "drop"
        if is_made and word in keywords.OPAQUE_OBJECTS | {"trigger"}:
            self.accept("table")
            self.accept("if not exists")
            if self.is_name():
                name = self.path()[-1]
                self.script.changes.add((name.key, "made"))
            if word not in ("database", "schema") or not self.at_end():
                raise _OpaqueError
        else:
            self.leave(first)

    def create(self, first: int) -> None:
        self.expect("create")
        modifiers = set()
        while self.peek().word in keywords.CREATE_MODIFIERS:
            modifiers.add(self.take().word)
        if self.accept("index"):
            return self.create_index()
        if not (kind := self.accept("table", "view")):
            return self.other_object(first)
        self.accept("if not exists")
        is_temporary = not modifiers.isdisjoint(("temp", "temporary"))
        change: tuple[str, Change] = self.new_name().key, "temporary" if is_temporary else "made"
        if self.peek().word not in ("(", "as", "partition", "with", "on", "using", "tablespace"):
            raise NotParsedError
        if "recursive" in modifiers or (kind == "table" and not self.has_query()):  # it may refer to itself
            self.script.changes.add(change)
        if self.accept("partition of"):
            self.table()
        if self.sees("("):
            self.bracketed(self.definition)
        if self.accept("inherits"):
            self.bracketed(self.table)
        self.skip_to("as")
        if self.accept("as"):
            # A view that names `main` makes its file unreadable where that is attached under another name.
            with self.bare(self.dialect.is_sqlite and kind == "view", ("table", "column", "star")):
                self.query()
            self.accept("with data", "with no data", "with check option")
            self.accept("with local check option", "with cascaded check option")
        self.script.changes.add(change)
        return None

    def has_query(self) -> bool:
        start = self.i
        self.skip_to("as")
        found, self.i = self.sees("as"), start
        return found

    def definition(self, is_new_table: bool = True) -> None:
        """Of a column or a constraint. Brackets hold the table's own columns, which a new table is about to get."""
        if self.accept("like"):
            self.table()
        while not (self.at_end() or self.peek().word in (",", ")")):
            first = self.i
            if self.accept("references"):
                with self.bare(self.dialect.is_sqlite, ("table",)):
                    target = Source(self.table())
                if self.sees("("):
                    self.own_columns(target)
                continue
            self.skip()
            if not is_new_table and any(token.name for token in self.tokens[first + 1 : self.i]):
                self.note_unread(first)

    def create_index(self) -> None:
        self.accept("concurrently")
        self.accept("if not exists")
        if not self.sees("on"):
            self.path()
        self.expect("on")
        with self.bare(self.dialect.is_sqlite, ("table",)):
            target = Source(self.table())
        if self.accept("using"):
            self.name()
        self.index_keys(target)
        if self.accept("include"):
            self.index_keys(target)
        self.skip_to("where")
        with self.bare():
            self.condition(Scope([target]))

    def relation(self, kind: str, is_optional: bool) -> Reference:
        table = self.table()
        table.kind, table.is_optional = kind.split()[-1], is_optional
        return table

    def drop(self, first: int) -> None:
        self.expect("drop")
        kind = self.accept(*_RELATIONS, "schema", "database", "function")
        if not kind:
            return self.other_object(first)
        is_optional = bool(self.accept("if exists"))
        if kind == "function":
            self.listed(self.dropped_function)
        elif kind in _RELATIONS:
            tables = self.listed(lambda: self.relation(kind, is_optional))
            if len(self.dialect.search_path or ()) > 1:  # a namesake further along may now show
                self.script.changes.update((table.names[-1].key, "made") for table in tables)
        else:
            self.listed(lambda: self.refer("schema" if kind == "schema" else "database", self.path()))
        self.accept("cascade", "restrict", "with ( force )", "( force )")
        return None

    def dropped_function(self) -> None:
        function, first = self.refer("function", self.path()), self.i
        if self.sees("("):
            self.skip()
            function.types = "".join(token.text for token in self.tokens[first + 1 : self.i - 1])

    def alter(self, first: int) -> None:
        self.expect("alter")
        if not (kind := self.accept(*_RELATIONS)):
            return self.other_object(first)
        table = self.relation(kind, bool(self.accept("if exists")))
        key = table.names[-1].key
        if self.accept("rename to"):
            self.script.changes.update([(key, "made"), (self.name().key, "made")])
        elif self.accept("set schema"):
            self.refer("schema", (self.name(),)).is_bare = True
            self.script.changes.add((key, "made"))
        else:
            target = self.alteration(Source(table))
            while self.accept(","):
                target = self.alteration(target)
            self.script.changes.add((key, "altered"))
        return None

    def alteration(self, target: Source) -> Source:
        """Returns the table as the next one sees it: with a new column, it may have any."""
        first = self.i
        if self.accept("add"):
            if self.accept("constraint"):
                self.name()
            if is_key := self.accept("primary key", "foreign key", "unique"):
                self.own_columns(target)
            elif is_key := self.accept("check"):
                self.index_keys(target)
            self.definition(is_new_table=False)
            return target if is_key else Source()
        if self.sees("constraint", 1) or not (verb := self.accept("drop", "rename", "alter")):
            self.skip_to(",")
            self.note_unread(first)
            return target
        self.accept("column")
        self.accept("if exists")
        self.own_columns(target)
        if verb == "rename":
            self.expect("to")
            self.name()
        elif verb == "drop":
            self.accept("cascade", "restrict")
        else:
            self.skip_to(",", "using")
            if self.accept("using"):
                with self.within(Scope([target])), self.bare():
                    self.expression()
        return target
