"""Queries, and the statements that write rows. Each clause gets the scope that SQL gives it."""

from dataclasses import replace

from spacy_disambig.sql.keywords import JOIN_MANNERS
from spacy_disambig.sql.parsing.cursor import NotParsedError
from spacy_disambig.sql.parsing.expressions import Expressions
from spacy_disambig.sql.parsing.lexer import Token
from spacy_disambig.sql.parsing.tree import Change, Item, Join, Node, Queries, Query, Reference, Scope, Source

_MOST_SOURCES = 100  # in one statement's FROM; each join is a level of recursion
_ON_CONFLICT = ("or replace", "or ignore", "or abort", "or fail", "or rollback")
_LOCKS = ("for update", "for no key update", "for share", "for key share")
_WRITING = ("insert", "replace", "update", "delete", "merge")


class QueriesAndWrites(Expressions):
    def query(self) -> Query:
        with self.within(self.scope):
            if self.accept("with"):
                self.named_queries()
            if self.peek().word in _WRITING:
                return self.write()
            query = self.select()
            while self.accept("union", "intersect", "except"):
                self.accept("all", "distinct")
                self.select()
                query = replace(query, is_combined=True)
            self.ending(query)
        return query

    def named_queries(self) -> None:
        """In SQLite, and with RECURSIVE, each sees them all. Otherwise it sees only the earlier ones."""
        sees_all = bool(self.accept("recursive")) or self.dialect.is_sqlite
        named: dict[str, Source] = {}
        if sees_all:
            self.queries = Queries(named, self.queries)
        while not named or self.accept(","):
            name = self.name()
            renamed = tuple(self.bracketed(self.name)) if self.sees("(") else ()
            self.expect("as")
            self.accept("materialized", "not materialized")
            named[name.key] = Source(query=self.subquery(), renamed=renamed)
            if not sees_all:
                self.queries = Queries({name.key: named[name.key]}, self.queries)

    def subquery(self) -> Query:
        """One whose columns another query reads."""
        self.expect("(")
        query = self.query()
        self.expect(")")
        for item in query.items:
            if item.column and not item.alias:
                item.column.is_exported = True
        return query

    def select(self) -> Query:
        if self.accept("("):
            query = self.query()
            self.expect(")")
            return query
        query = Query(Scope([], self.scope))
        verb = self.expect("select", "values", "table")
        if verb == "values":
            self.listed(self.brackets)
            query.is_open = True
        elif verb == "table":
            query.scope.nodes.append(Source(self.table(self.queries)))
            query.items.append(Item(is_star=True))
        else:
            self.clauses(query)
        return query

    def clauses(self, query: Query) -> None:
        outer, with_aliases = self.scope, replace(query.scope, query=query)
        if self.accept("distinct on"):
            with self.within(with_aliases):
                _note_items(self.bracketed(self.expression), query)
        self.accept("distinct", "all")
        self.items(query)
        if self.accept("into"):
            change: Change = "temporary" if self.accept("temp", "temporary") else "made"
            self.accept("unlogged")
            self.accept("table")
            created = self.new_name()
        else:
            created = None
        if self.accept("from"):
            self.sources(with_aliases if self.dialect.is_sqlite else query.scope, outer)
        with self.within(with_aliases if not self.dialect.is_postgresql else query.scope):
            if self.accept("where"):
                self.expression()
        with self.within(with_aliases):
            if self.accept("group by"):
                self.accept("all", "distinct")
                _note_items(self.listed(self.grouping))
            if self.accept("having"):
                self.expression()
            if self.accept("window"):
                self.listed(lambda: (self.name(), self.expect("as"), self.window()))
        if created:
            self.script.changes.add((created.key, change))

    def grouping(self) -> Reference | None:
        self.accept("grouping sets")
        return self.expression()

    def items(self, query: Query) -> None:
        with self.within(query.scope):
            query.items += self.listed(self.item)
        query.aliases.update(item.alias.key for item in query.items if item.alias)

    def item(self) -> Item:
        if self.accept("*"):
            return Item(is_star=True)
        first, before = self.i, len(self.references)
        column = self.expression()
        tokens, alias = self.tokens[first : self.i], self.alias()
        if column:
            column.is_item = True
            return Item(alias, column, column.job == "star")
        if alias:
            return Item(alias)
        for reference in self.references[before:] if self.dialect.is_sqlite else ():
            reference.is_frozen = True
        return Item(is_star=tokens[-1].word == "*", words=frozenset(token.key or token.text for token in tokens))

    def ending(self, query: Query) -> None:
        if self.accept("order by"):
            own = Scope([], self.scope) if query.is_combined else query.scope
            with self.within(replace(own, query=query)):
                _note_items(self.sort_keys(), query)
        while word := self.accept("limit all", "limit", "offset", "fetch first", "fetch next", *_LOCKS):
            if word in _LOCKS:
                if self.accept("of"):
                    self.listed(self.name)
                self.accept("nowait", "skip locked")
            elif word != "limit all":
                if self.peek().word not in ("row", "rows"):
                    self.listed(self.expression)
                self.accept("row", "rows")
                self.accept("only", "with ties")

    def new_name(self) -> Token:
        """Of something that the statement makes. Only its schema is in the catalog."""
        *holders, name = self.path()
        if holders and holders[-1].key not in ("temp", "pg_temp"):
            self.refer("schema", tuple(holders))
        elif holders:
            self.script.changes.add((name.key, "temporary"))
        return name

    def table(self, queries: Queries | None = None) -> Reference:
        if not self.dialect.is_sqlite and self.is_name(1):
            self.accept("only")
        table = self.refer("table", self.path())
        table.queries = queries
        self.accept("*")
        return table

    def sources(self, scope: Scope, outer: Scope) -> None:
        """A comma binds as tightly as a join in SQLite, and more loosely elsewhere."""
        first = len(scope.nodes)
        while len(scope.nodes) == first or self.accept(","):
            scope.nodes.append(self.joins(scope, scope.nodes[:], outer))
            if len(scope.nodes) > _MOST_SOURCES:
                raise NotParsedError

    def joins(self, scope: Scope, before: list[Node], outer: Scope) -> Node:
        node = self.source(scope, before, outer)
        for _ in range(_MOST_SOURCES):
            manner = set()
            while self.peek().word in JOIN_MANNERS:
                manner.add(self.take().word)
            if not (self.accept("join") or (self.dialect.is_sqlite and self.accept(","))):
                if manner:
                    break
                return node
            node = Join(node, self.source(scope, [*before, node], outer), frozenset(manner))
            if self.sees("using"):
                self.shared_columns(node)
            elif not self.sees("on conflict") and self.accept("on"):
                with self.within(scope if self.dialect.is_sqlite else Scope([node], outer)):
                    self.expression()
        raise NotParsedError

    def shared_columns(self, join: Join) -> None:
        self.expect("using")
        with self.within(Scope([join.left])), self.bare():
            join.shared = frozenset(column.names[0].key for column in self.bracketed(self.own_column))

    def own_column(self) -> Reference:
        return self.refer("column", (self.name(),))

    def source(self, scope: Scope, before: list[Node], outer: Scope) -> Node:
        is_lateral = (
            (self.sees("lateral (") or self.is_name(1)) and not self.dialect.is_sqlite and self.accept("lateral")
        )
        beside, source = Scope(before, outer), Source()
        if self.sees("("):
            step = next(step for step in range(len(self.tokens)) if not self.sees("(", step))
            with self.within(beside if is_lateral else outer):
                if self.sees_query(step):
                    source.query = self.subquery()
                else:
                    source.join = self.join_in_brackets(scope, before, outer)
        elif self.sees_call():
            with self.within(beside):
                self.call(names := self.path())
            self.accept("with ordinality")
            source.alias = names[-1]
        else:
            source.table = self.table(self.queries)
        alias = None if self.sees("as (") and self.accept("as") else self.alias()
        if source.join and not alias:
            return source.join
        source.alias = alias or source.alias
        if self.sees("(") and not self.dialect.is_sqlite:
            source.renamed = tuple(self.bracketed(self.defined_column))
        self.hints()
        return source

    def sees_call(self, step: int = 0) -> bool:
        step += 1
        while self.sees(".", step):
            step += 2
        return self.sees("(", step)

    def join_in_brackets(self, scope: Scope, before: list[Node], outer: Scope) -> Node:
        """SQLite makes a subquery of it, through which not every qualifier reaches."""
        self.expect("(")
        own = Scope([], outer) if self.dialect.is_sqlite else scope
        node = self.joins(own, before, outer)
        self.expect(")")
        if self.dialect.is_sqlite:
            own.nodes.append(node)
            for source in sources_in([node]):
                source.is_bare = True
        return node

    def defined_column(self) -> Token:
        name = self.name()
        self.skip_to(",", ")")
        return name

    def hints(self) -> None:
        if self.accept("indexed by", "not indexed") == "indexed by":
            self.name()
        if self.accept("tablesample"):
            self.path()
            self.brackets()
            if self.accept("repeatable"):
                self.brackets()

    def write(self) -> Query:
        verb, outer = self.expect(*_WRITING), self.scope
        self.accept(*_ON_CONFLICT)
        if verb != "update":
            self.expect("from" if verb == "delete" else "into")
        is_insert = verb in ("insert", "replace")
        target = Source(self.table())
        target.alias = self.alias() if self.sees("as") or not is_insert else None
        self.hints()
        query = Query(Scope([target], outer))
        if is_insert:
            self.insert(target, outer)
        elif verb == "merge":
            self.merge(target, query.scope, outer)
        else:
            if verb == "update":
                self.assignments(target, query.scope)
            if self.accept("from" if verb == "update" else "using"):
                self.sources(query.scope, outer)
            self.condition(query.scope)
        if self.accept("returning"):
            if self.dialect.is_sqlite:
                query = Query(Scope([Source(target.table, is_bare=True)], outer))
            self.items(query)
        if self.dialect.is_sqlite:
            self.ending(query)
        return query

    def condition(self, scope: Scope) -> None:
        if self.accept("where current of"):
            self.name()
        elif self.accept("where"):
            with self.within(scope):
                self.expression()

    def own_columns(self, target: Source) -> None:
        """One, or some in brackets."""
        with self.within(Scope([target])), self.bare():
            _ = self.bracketed(self.own_column) if self.sees("(") else self.own_column()

    def assignments(self, target: Source, scope: Scope) -> None:
        def assignment() -> None:
            self.own_columns(target)
            while self.accept("["):
                self.subscript()
            self.expect("=")
            self.expression()

        self.expect("set")
        with self.within(scope):
            self.listed(assignment)

    def insert(self, target: Source, outer: Scope) -> None:
        if self.sees("(") and not (self.sees_query(1) or self.sees("( (")):
            self.own_columns(target)
        self.accept("overriding system value", "overriding user value")
        if not self.accept("default values"):
            self.query()
        excluded = Token("word", "excluded", 0, 0, "excluded", "excluded", "excluded")
        scope = Scope([target, Source(join=Source(target.table), alias=excluded, is_hidden=True)], outer)
        while self.accept("on conflict"):
            with self.bare():
                if self.accept("on constraint"):
                    self.name()
                elif self.sees("("):
                    self.index_keys(target)
                    self.condition(scope)
                if self.expect("do nothing", "do update") == "do update":
                    self.assignments(target, scope)
                    self.condition(scope)

    def index_keys(self, target: Source) -> None:
        def key() -> None:
            self.expression()
            self.skip_to(",", ")")

        with self.within(Scope([target])), self.bare():
            self.bracketed(key)

    def merge(self, target: Source, both: Scope, outer: Scope) -> None:
        self.expect("using")
        source = self.joins(both, [], outer)
        both.nodes.append(source)
        self.expect("on")
        with self.within(both):
            self.expression()
        while case := self.accept("when matched", "when not matched"):
            with self.within(both if case == "when matched" else Scope([source], outer)):
                if self.accept("and"):
                    self.expression()
                action = self.expect("then update", "then insert", "then delete", "then do nothing")
                if action == "then update":
                    self.assignments(target, both)
                elif action == "then insert":
                    self.insert(target, outer)


def _note_items(columns: list[Reference | None], sorts: Query | None = None) -> None:
    for column in filter(None, columns):
        column.is_item, column.sorts = True, sorts


def sources_in(nodes: list[Node]) -> list[Source]:
    """From left to right."""
    found, waiting = [], nodes[::-1]
    while waiting:
        if isinstance(node := waiting.pop(), Join):
            waiting += node.right, node.left
        else:
            found.append(node)
    return found
