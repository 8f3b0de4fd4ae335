"""Read a reply about a catalog: "2", "CRM.Customers", "table Sales in Public schema", "the view", "in CRM", "more"."""

from functools import cached_property
from itertools import pairwise

from spacy_disambig.dialogue.replies.intent import find_reply
from spacy_disambig.dialogue.replies.positions import read_positions
from spacy_disambig.dialogue.replies.question import OpenQuestion, Picked, Reply
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Lexeme, Word, is_mark
from spacy_disambig.linking.match import Match
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.sql.calls import with_signature
from spacy_disambig.sql.denials import denies_all, find_denials, find_lacks
from spacy_disambig.sql.names import closest, find_path, only
from spacy_disambig.sql.qualifiers import held_by, holding, kind_at, of_said_kind
from spacy_disambig.sql.reader import read_statement
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.sql.tokens import Token, Tokens, read_tokens
from spacy_disambig.types import Option
from spacy_disambig.world.catalog import RELATIONS
from spacy_disambig.world.identifiers import Level

_PADDING = (
    Role.DEFINITE,
    Role.INDEFINITE,
    Role.DEMONSTRATIVE,
    Role.PROFORM,
    Role.FILLER,
    Role.SUBJECT,
    Role.BE,
    Role.AUXILIARY,
    Role.PRONOUN,
)
_LONGEST_REPLY = 40  # words
_OPENING, _CLOSING = '"“`[', '"”`])'


def _is_new_statement(text: str, question: OpenQuestion) -> bool:
    """ "Count CRM.Customers" is a request of its own, though it names an option."""
    statement = read_statement(text, question.world, question.setting.scope)
    replies = question.world.language.replies
    is_framed = statement.verb in ("", *replies["framing"], *replies["choosing"], *replies["objecting"])
    return bool(statement.namings) and (
        statement.is_sql or not is_framed or (len(statement.namings) > 1 and bool(statement.verb))
    )


def read_catalog_reply(chunked: Chunked, spans: list[Span], question: OpenQuestion) -> Reply | None:
    """None where it is no reply. It has no fits where it picks nothing on offer."""
    words = [word for word in chunked.words if not is_mark(word)]
    reader = _Reader(chunked.text, words, question)
    if reply := reader.read() if 0 < len(words) <= _LONGEST_REPLY else None:
        opening = _mark(chunked.text, words[0].start - 1, _OPENING)
        closing = _mark(chunked.text, words[-1].end, _CLOSING)
        reply.words, reply.explained = opening + words + closing, {word.start for word in words}
    elif not _is_new_statement(chunked.text, question) and (reply := find_reply(chunked, spans, question)):
        # "1 or 2" is no licence to choose, and a place in SQL has room for one name.
        reply.any, reply.many = False, reply.many and not reader.request.is_sql
    return reply


def _mark(text: str, i: int, marks: str) -> list[Word]:
    """A quote or bracket that belongs in the mention, as in `[CRM].[Customers]`."""
    is_there = 0 <= i < len(text) and text[i] in marks
    return [Word(text[i], i, i + 1, Lexeme(text[i], text[i], text[i], Role.PAUSE))] if is_there else []


class _Reader:
    def __init__(self, text: str, words: list[Word], question: OpenQuestion) -> None:
        self.text = text
        self.words = words
        self.question = question
        self.world = question.world
        self.language = question.world.language
        self.pool = sorted(question.pool.indexes())

    @cached_property
    def request(self) -> Statement:
        """The statement that the question is about."""
        return read_statement(self.question.request, self.world, self.question.setting.scope)

    def read(self) -> Reply | None:
        if options := self.by_label():
            return self.pick_options(options, "its label")
        denials = find_denials(self.text, self.words, self.question)
        if not denials:
            return self.read_choice()
        refusal = self.read_refusal(denials[0]) if len(denials) == 1 else None
        # The ordinary reader, which comes next, would overlook the others.
        are_plain = all(word.lex.role == Role.NOT or self.question.says("negating", [word]) for word in denials)
        return refusal or (None if are_plain or _is_new_statement(self.text, self.question) else Reply(EMPTY))

    def read_refusal(self, denial: Word) -> Reply | None:
        """All but what the other words pick."""
        others = [word for word in self.words if word is not denial]
        if not denies_all(denial, [word for word in others if not self.is_padding_word(word)], self.text):
            return None
        if self.question.says("hesitating", [word for word in others if word.start > denial.start][:1]):  # "not sure"
            return None
        text = self.text[: denial.start] + " " * len(denial.text) + self.text[denial.end :]
        refused = _Reader(text, others, self.question).read_choice()
        if refused is None:
            return None
        rows = refused.table.indexes()
        if not rows or self.text.rstrip().endswith("?"):  # "isn't it 2?"
            return Reply(EMPTY)
        return self.pick_rows([row for row in self.pool if row not in rows], "what it is not")

    def read_choice(self) -> Reply | None:
        if (picked := self.by_position()) is not None:
            return picked
        if (picked := self.by_alias()) is not None:
            return picked
        if functions := self.by_arguments():
            return self.pick_rows(functions, "its arguments")
        statement = read_statement(self.text, self.world, self.question.setting.scope, is_reply=True)
        rest = Tokens(token for token in statement.unread if not self.is_padding(token))
        if statement.is_sql or self.words[0].lex.form == self.question.verb:
            return None
        if (rows := self.by_members(statement, rest)) is not None:
            return self.pick_rows(rows, "what it holds")
        if find_lacks(self.words, self.language):
            return None
        rows = self.by_kind(statement, rest)
        return None if rows is None else self.by_names(statement, rows, bool(rest))

    def pick_options(self, options: list[Option], how: str) -> Reply:
        entities = list(dict.fromkeys(entity for option in options for entity in option.entities))
        return Reply(self.question.pick(how, entities), options=tuple(options))

    def pick_rows(self, rows: list[int], how: str) -> Reply:
        return Reply(Table.of(self.world, set(rows), Match("reply", origin=Picked(how))))

    def by_label(self) -> list[Option]:
        """With or without its kind. A bare name that others share is no label."""
        for same in (str, str.casefold):
            said, options = same(self.text.strip()), self.question.options
            found = [option for option in options if same(option.label) == said] or [
                option
                for option in options
                if same(option.label.rpartition(" (")[0]) == said.rstrip(".") and "." in said
            ]
            if len(found) == 1:
                return found
        return []

    def by_position(self) -> Reply | None:
        options, choosing = self.question.options, self.language.reply_positions
        said = [word for word in self.words if not self.is_padding_word(word)]
        if len(options) == 1 and not said and self.question.says("agreeing", self.words):
            return self.pick_options(list(options), "agreeing")
        is_position = all(word.lex.number is not None or word.lex.form in choosing for word in said)
        positions = read_positions(self.words, len(options), self.language) if is_position and options else None
        if not positions or len(positions) > 1:
            return None
        is_negative = any(sign == "-" and digit.isdigit() for sign, digit in pairwise(self.text))
        if is_negative or not 0 <= positions[0] < len(options):
            return Reply(EMPTY)
        return self.pick_options([options[positions[0]]], "its place in the list")

    def by_alias(self) -> Reply | None:
        """`o.region`, or just `o`, where the request has `FROM Orders o`."""
        catalog = self.world.catalog
        names = [token for token in read_tokens(self.text, catalog) if token.kind != "mark"]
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
            return self.pick_options(options, "its table's alias")
        return self.pick_rows(rows, "its table's alias")

    def by_members(self, statement: Statement, rest: Tokens) -> list[int] | None:
        """ "The one with an email column". None for "the one with date" about functions, which hold nothing."""
        catalog, language, namings = self.world.catalog, self.language, statement.namings
        has = (word for word in self.words if word.lex.form in language.having_verbs or self.link(word) == "with")
        link = next(has, None)
        if link is None or not namings or link.start > namings[0].start or not any(map(catalog.members, self.pool)):
            return None
        lacks = [word.start for word in find_lacks(self.words, language)]
        before = Tokens(t for t in rest if t.end <= link.start and t.lex.role != Role.RELATIVE and t.start not in lacks)
        rows = self.by_kind(statement, before)
        if rows is None:
            return None
        negating = (word for word in self.words if word.start >= link.start and word.end <= namings[0].start)
        is_negated = bool(lacks) != self.question.says("negating", list(negating))
        for naming in namings:
            holders = holding(rows, naming.rows, self.world)
            rows = [row for row in rows if (row in holders) != is_negated]
        return rows if all(naming.matches for naming in namings) else []

    def link(self, word: Word) -> str | None:
        return self.language.links.get(word.lex.form)

    def by_arguments(self) -> list[int]:
        """ "(numeric, integer)", and "the one with two arguments"."""
        catalog = self.world.catalog
        functions = catalog.of_kind(self.pool, "function")
        for count, noun in zip(self.words, self.words[1:], strict=False):
            if noun.key in self.language.catalog_words["arguments"] and count.lex.number is not None:
                signatures = {row: catalog.signature(row) for row in functions}
                return [row for row, own in signatures.items() if own is not None and len(own) == count.lex.number]
        return with_signature(functions, self.text.strip().removeprefix("(").removesuffix(")"), catalog)

    def is_padding_word(self, word: Word) -> bool:
        return word.lex.role in _PADDING or self.question.is_framing(word)

    def is_padding(self, token: Token) -> bool:
        word = Word(token.text, token.start, token.end, token.lex)
        is_link = self.language.links.get(token.word) in ("in", "of", "from")
        is_spoken = token.is_word and self.is_padding_word(word)
        return token.kind == "mark" or is_link or (is_spoken and not self.question.says("any", [word]))

    def by_kind(self, statement: Statement, rest: Tokens) -> list[int] | None:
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
