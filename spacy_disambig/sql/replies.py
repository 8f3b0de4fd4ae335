"""Which options a reply's identifiers pick: "CRM.Customers", "table Leads in CRM schema", "the view", "o.region"."""

import re
from dataclasses import replace
from itertools import pairwise

from spacy_disambig.caching import lazy
from spacy_disambig.dialogue.replies.negation import refuses
from spacy_disambig.dialogue.replies.question import OpenQuestion, Picked, Reply
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.linking.match import Match
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.phrase import Clause
from spacy_disambig.sql.calls import with_signature
from spacy_disambig.sql.names import closest, find_path, only
from spacy_disambig.sql.qualifiers import held_by, holding, kind_at, of_said_kind
from spacy_disambig.sql.reader import read_statement
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.sql.tokens import Token, Tokens, read_tokens
from spacy_disambig.world.catalog import RELATIONS, Catalog
from spacy_disambig.world.identifiers import Level

_LONGEST_REPLY = 40  # words
_BRACKETS = re.compile(r"(\s*)\(([^()]*)\)")


def _identifiers(text: str, catalog: Catalog) -> dict[int, range]:
    """For each offset in a name, the whole of it: with its quotes, a function's types, and a label's kind."""
    found: dict[int, range] = {}
    for token in read_tokens(text, catalog):
        end = token.end
        while token.parts and (tail := _BRACKETS.match(text, end)):
            if tail[1] and tail[2].lower() not in catalog.language.catalog_kinds:
                break
            end = tail.end()
        if token.parts and token.start not in found:
            found |= dict.fromkeys(whole := range(token.start, end), whole)
    return found


def _with_plain_identifiers(chunked: Chunked, catalog: Catalog) -> Chunked:
    """`not_null` denies nothing, and the dot of `[a].[b]` ends no sentence. Each word reaches to the next one."""
    names, clauses = _identifiers(chunked.text, catalog), list[Clause]()
    earlier: Word | None = None  # in the same identifier
    for clause in chunked.clauses:
        if not (clauses and earlier and clause.words and clause.words[0].start < earlier.end):
            clauses.append(replace(clause, words=[]))
        for word in clause.words:
            name = names.get(word.start)
            if name is None or len(name) <= len(word.text):
                clauses[-1].words.append(word)
            elif not is_mark(word):
                start = name.start
                if earlier and earlier.end == name.stop:
                    start = earlier.end = word.start
                lex = replace(word.lex, role="", form=chunked.text[name.start : name.stop])
                clauses[-1].words.append(earlier := replace(word, start=start, end=name.stop, lex=lex))
    return replace(chunked, clauses=clauses)


class Identifiers:
    """One turn's, for the reader in dialogue/replies, which deals with positions, padding and denials."""

    def __init__(self, chunked: Chunked, question: OpenQuestion) -> None:
        self.chunked = _with_plain_identifiers(chunked, question.world.catalog)
        self.words = [word for word in self.chunked.words if not is_mark(word)]
        self.question = question
        self.world = question.world
        self.language = question.world.language
        self.pool = sorted(question.pool.indexes())

    @lazy
    def request(self) -> Statement:
        """The statement that the question is about."""
        return read_statement(self.question.request, self.world, self.question.setting.scope)

    def is_new_statement(self) -> bool:
        """ "Count CRM.Customers" is a request of its own, though it names an option. "View Customers" is a reply."""
        statement = read_statement(self.chunked.text, self.world, self.question.setting.scope)
        replies = self.language.replies
        is_framed = statement.verb in ("", *replies["framing"], *replies["choosing"], *replies["objecting"])
        joins = len(statement.namings) > 1 and bool(statement.verb) and not refuses(self.words, self.language)
        is_request = bool(statement.namings) and (statement.is_sql or not is_framed or joins)
        return is_request and self.pick(self.words) is None

    def pick(self, words: list[Word]) -> Reply | None:
        """None unless these words of the turn are all identifiers, kinds and padding."""
        words = [word for word in words if not is_mark(word)]
        if not words or len(self.words) > _LONGEST_REPLY:
            return None
        if (linked := self.question.identify(words)) is not None:
            return linked
        text = self.chunked.text
        for other in (word for word in self.words if word not in words):
            text = text[: other.start] + " " * (other.end - other.start) + text[other.end :]
        if (picked := self.by_label(text) or self.by_alias(text)) is not None:
            return picked
        if functions := self.by_arguments(text, words):
            return self.pick_rows(functions, "its arguments")
        statement = read_statement(text, self.world, self.question.setting.scope, is_reply=True)
        rest = Tokens(token for token in statement.unread if not self.is_padding(token))
        if statement.is_sql or words[0].lex.form == self.question.verb:
            return None
        if (rows := self.by_members(statement, rest)) is not None:
            return self.pick_rows(rows, "what it holds")
        rows = self.by_kind(rest)
        return None if rows is None else self.by_names(statement, rows, bool(rest))

    def pick_rows(self, rows: list[int], how: str) -> Reply:
        return Reply(Table.of(self.world, set(rows), Match("reply", origin=Picked(how))))

    def by_label(self, text: str) -> Reply | None:
        """The path in an option's label, though it may be the end of a longer one too."""
        for same in (str, str.casefold) if "." in (path := text.strip(" .,")) else ():
            found = [option for option in self.question.options if same(option.label.rpartition(" (")[0]) == same(path)]
            if len(found) == 1:
                return self.question.choose("its label", found)
        return None

    def by_alias(self, text: str) -> Reply | None:
        """`o.region`, or just `o`, where the request has `FROM Orders o`."""
        catalog = self.world.catalog
        names = [token for token in read_tokens(text, catalog) if token.kind != "mark"]
        if len(names) != 1 or not 0 < len(names[0].parts) < 3:
            return None
        prefix, *column = names[0].parts
        alias = prefix.text.casefold()
        namings = self.request.namings
        aliased = (naming for naming in namings if naming.alias and naming.alias.parts[0].key == alias)
        tables = [row for naming in aliased for row in naming.rows]
        if not tables or find_path([prefix], catalog):  # a name that is also an alias is read as the name
            return None
        tables = holding(tables, self.pool, self.world) or tables  # an earlier answer has said which Orders
        rows = held_by(closest(find_path(column, catalog)) if column else self.pool, tables, self.world)
        offered = {self.world.entities[row].id for row in rows}
        labelled = (option for option in self.question.options if option.label.casefold().startswith(f"{alias}."))
        if options := [option for option in labelled if option.id in offered]:
            return replace(self.question.choose("its table's alias", options), options=tuple(options))
        return self.pick_rows(rows, "its table's alias")

    def by_members(self, statement: Statement, rest: Tokens) -> list[int] | None:
        """ "The one with an email column". None for "the one with date" about functions, which hold nothing."""
        namings, having = statement.namings, self.language.having_verbs
        link = next((word for word in self.words if word.lex.form in having or self.link(word) == "with"), None)
        if link is None or not namings or link.start > namings[0].start:
            return None
        rows = self.by_kind(Tokens(token for token in rest if token.end <= link.start))
        if rows is None or not any(map(self.world.catalog.members, self.pool)):
            return None
        for naming in namings:
            rows = holding(rows, naming.rows, self.world)
        return rows if all(naming.matches for naming in namings) else []

    def link(self, word: Word) -> str | None:
        return self.language.links.get(word.lex.form)

    def by_arguments(self, text: str, words: list[Word]) -> list[int]:
        """ "(numeric, integer)", and "the one with two arguments"."""
        catalog = self.world.catalog
        functions = catalog.of_kind(self.pool, "function")
        for count, noun in pairwise(words):
            if noun.key in self.language.catalog_words["arguments"] and count.lex.number is not None:
                signatures = {row: catalog.signature(row) for row in functions}
                return [row for row, own in signatures.items() if own is not None and len(own) == count.lex.number]
        return with_signature(functions, text.strip().removeprefix("(").removesuffix(")"), catalog)

    def is_padding(self, token: Token) -> bool:
        word = Word(token.text, token.start, token.end, token.lex)
        is_link = self.language.links.get(token.word) in ("in", "of", "from")
        is_spoken = token.is_word and (self.question.is_padding(word) or token.lex.role == Role.RELATIVE)
        return token.kind == "mark" or is_link or (is_spoken and not self.question.says("any", [word]))

    def by_kind(self, rest: Tokens) -> list[int] | None:
        """What is left of the pool by a kind that goes with no name: "the view", "the one in the view"."""
        if not rest:
            return self.pool
        kind = kind_at(rest, 0, self.language)
        if not kind or kind[1] != len(rest) or rest[-1].lex.plural:
            return None
        path = self.world.catalog.path
        inside = [row for row in self.pool if of_said_kind(path(row)[:-1], kind[0], self.world)]
        own = of_said_kind(self.pool, kind[0], self.world)
        return inside if self.follows_link(rest[0].start) else own or (inside if len(inside) < len(self.pool) else [])

    def follows_link(self, start: int) -> bool:
        before = [word for word in self.words if word.end <= start and word.lex.role != Role.DEFINITE]
        return any(self.link(word) in ("in", "of", "from") for word in before[-2:])

    def by_names(self, statement: Statement, rows: list[int], says_kind: bool) -> Reply | None:
        namings = statement.namings
        if not namings:
            return self.pick_rows(rows, "its kind") if says_kind else None
        if len(namings) > 1 and not all(self.follows_link(naming.start) for naming in namings[1:]):
            return None
        for naming in namings:
            rows = self.narrow(rows, naming)
        first = namings[0]
        is_holder = says_kind or self.follows_link(first.start) or len(namings) > 1
        if rows or is_holder:
            return self.pick_rows(rows, "its name or place")
        is_only = len(first.rows) == 1 and first.matches[first.rows[0]] < Level.PART
        if first.is_qualified or first.kind or (is_only and self.is_of_offered_kind(first.rows[0])):
            # It was not offered, but leaves little doubt.
            rows = [row for row in first.rows if self.is_of_offered_kind(row) or not self.request.is_sql]
            return self.pick_rows([] if self.is_other_holder(first) else rows, "its qualified name")
        return Reply(EMPTY) if self.is_other_holder(first) or not first.matches else None

    def narrow(self, rows: list[int], naming: Naming) -> list[int]:
        """A name is that of an option or, failing that, of something that holds one."""
        if naming.kind and not naming.matches and not naming.is_qualified:  # "the CRM table" is the table in CRM
            return of_said_kind(held_by(rows, naming.misses, self.world), naming.kind, self.world)
        own = [] if self.follows_link(naming.start) else list(closest(only(naming.matches, rows)))
        inside = held_by(rows, naming.rows, self.world)
        # Asked which `customer`, "Customers" is the table, and not that word again.
        return own if own and (not inside or not set(own).isdisjoint(naming.rows)) else inside

    def is_of_offered_kind(self, row: int) -> bool:
        catalog = self.world.catalog
        kind = catalog.kinds[row]
        return bool(catalog.of_kind(self.pool, *(RELATIONS if kind in RELATIONS else [kind])))

    def is_other_holder(self, naming: Naming) -> bool:
        """ "The Archive schema", to a question about tables elsewhere, picks none of them; it is no table itself."""
        path = self.world.catalog.path
        kinds = self.world.catalog.kinds
        around = {kinds[holder] for row in self.pool for holder in path(row)[:-1]} - {kinds[row] for row in self.pool}
        return bool(naming.rows) and all(kinds[row] in around for row in naming.rows)
