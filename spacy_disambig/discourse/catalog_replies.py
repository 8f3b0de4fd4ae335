"""Read a reply about a catalog: "2", "CRM.Customers", "table Sales in Public schema", "the view", "in CRM", "more"."""

from dataclasses import dataclass

from spacy_disambig.catalog.calls import with_signature
from spacy_disambig.catalog.names import closest, only
from spacy_disambig.catalog.qualifiers import held_by, kind_at, of_said_kind
from spacy_disambig.catalog.reader import read_statement
from spacy_disambig.catalog.statement import Naming, Statement
from spacy_disambig.catalog.tokens import Token, Tokens
from spacy_disambig.discourse.replies.offer import Offer, Reply
from spacy_disambig.discourse.replies.positions import read_positions
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.matching.fit import Fit, Term
from spacy_disambig.phrases.chunker import Chunked
from spacy_disambig.types import Option

_PADDING = ("definite", "indefinite", "demonstrative", "proform", "filler", "subject", "be", "auxiliary", "pronoun")
_LONGEST_REPLY = 40  # words


@dataclass(slots=True)
class Pick(Reply):
    """Two options may be one column, reached through two aliases, so the rows alone don't say what was picked."""

    options: tuple[Option, ...] = ()


def turn_page(words: list[Word], page: int, pages: int, language: Language) -> int | None:
    """The page that these words ask for, if they do."""
    said = [word for word in words if not is_mark(word) and word.lex.role not in ("filler", "definite")]
    text, phrases = " ".join(word.lex.form for word in said), language.catalog_words
    if len(said) == 2 and said[0].lex.form in phrases["page"] and said[1].lex.number is not None:
        return min(max(said[1].lex.number, 1), pages)
    step = 1 if text in phrases["next_page"] else -1 if text in phrases["previous_page"] else 0
    return (page - 1 + step) % pages + 1 if step else None


def is_new_statement(chunked: Chunked, offer: Offer) -> bool:
    """ "Count CRM.Customers" is a request of its own, though it names an option."""
    statement = read_statement(chunked.text, offer.world, offer.setting.scope)
    replies = offer.world.language.replies
    is_framed = statement.verb in ("", *replies["framing"], *replies["choosing"], *replies["objecting"])
    return bool(statement.namings) and (
        statement.is_sql or not is_framed or (len(statement.namings) > 1 and bool(statement.verb))
    )


def read_catalog_reply(chunked: Chunked, offer: Offer) -> Reply | None:
    """None where it is worded in some other way, or is no reply. It has no fits where it picks nothing on offer."""
    words = [word for word in chunked.words if not is_mark(word)]
    if not 0 < len(words) <= _LONGEST_REPLY:
        return None
    reply = _Reader(chunked.text, words, offer).read()
    if reply is not None:
        closing = [word for word in chunked.words if word.text == ")" and word.start >= words[-1].end]
        reply.words, reply.explained = words + closing, {word.start for word in words}
    return reply


class _Reader:
    def __init__(self, text: str, words: list[Word], offer: Offer) -> None:
        self.text = text
        self.words = words
        self.offer = offer
        self.world = offer.world
        self.language = offer.world.language
        self.pool = offer.rows()

    def read(self) -> Reply | None:
        if options := self.by_label():
            return self.pick_options(options, "its label")
        if (picked := self.by_position()) is not None:
            return picked
        if functions := self.by_arguments():
            return self.pick_rows(functions, "its arguments")
        statement = read_statement(self.text, self.world, self.offer.setting.scope, is_reply=True)
        rest = Tokens(token for token in statement.unread if not self.is_padding(token))
        if statement.is_sql or self.words[0].lex.form == self.offer.verb:
            return None
        rows = self.by_kind(statement, rest)
        return None if rows is None else self.by_names(statement, rows, bool(rest))

    def pick_options(self, options: list[Option], how: str) -> Pick:
        entities = list(dict.fromkeys(entity for option in options for entity in option.entities))
        return Pick(self.offer.pick(how, entities), options=tuple(options))

    def pick_rows(self, rows: list[int], how: str) -> Reply:
        return Reply([Fit(row, "reply", terms=(Term("answers", 1, f"picked by {how}"),)) for row in rows])

    def by_label(self) -> list[Option]:
        """With or without its kind. A bare name that others share is no label."""
        for same in (str, str.casefold):
            said, options = same(self.text.strip()), self.offer.options
            found = [option for option in options if same(option.label) == said] or [
                option
                for option in options
                if same(option.label.rpartition(" (")[0]) == said.rstrip(".") and "." in said
            ]
            if len(found) == 1:
                return found
        return []

    def by_position(self) -> Reply | None:
        options, choosing = self.offer.options, self.language.reply_positions
        said = [word for word in self.words if word.lex.role not in _PADDING and not self.offer.is_framing(word)]
        if len(options) == 1 and not said and self.offer.says("agreeing", self.words):
            return self.pick_options(list(options), "agreeing")
        is_position = all(word.lex.number is not None or word.lex.form in choosing for word in said)
        positions = read_positions(self.words, len(options), self.language) if is_position and options else None
        if not positions or len(positions) > 1:
            return None
        if not 0 <= positions[0] < len(options):
            return Reply([])
        return self.pick_options([options[positions[0]]], "its place in the list")

    def by_arguments(self) -> list[int]:
        """ "(numeric, integer)", and "the one with two arguments"."""
        catalog = self.world.catalog
        functions = catalog.of_kind(self.pool, "function")
        for count, noun in zip(self.words, self.words[1:], strict=False):
            if noun.key in self.language.catalog_words["arguments"] and count.lex.number is not None:
                signatures = {row: catalog.signature(row) for row in functions}
                return [row for row, own in signatures.items() if own is not None and len(own) == count.lex.number]
        return with_signature(functions, self.text.strip().removeprefix("(").removesuffix(")"), catalog)

    def is_padding(self, token: Token) -> bool:
        word = Word(token.text, token.start, token.end, token.lex)
        is_link = self.language.links.get(token.word) in ("in", "of", "from")
        is_spoken = token.lex.role in _PADDING or (token.is_word and self.offer.is_framing(word))
        return token.kind == "mark" or is_link or (is_spoken and not self.offer.says("any", [word]))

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
        before = [word for word in self.words if word.end <= start and word.lex.role != "definite"]
        return any(self.language.links.get(word.lex.form) in ("in", "of", "from") for word in before[-2:])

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
        if first.is_qualified or first.kind:  # it was not offered, but leaves little doubt
            return self.pick_rows([] if self.is_other_holder(first) else first.rows, "its qualified name")
        return Reply([]) if self.is_other_holder(first) or not first.matches else None

    def narrow(self, rows: list[int], naming: Naming) -> list[int]:
        """A name is that of an option or, failing that, of something that holds one."""
        own = [] if self.follows_link(naming.start) else list(closest(only(naming.matches, rows)))
        inside = held_by(rows, naming.rows, self.world)
        # Asked which `customer`, "Customers" is the table, and not that word again.
        return own if own and (not inside or not set(own).isdisjoint(naming.rows)) else inside

    def is_other_holder(self, naming: Naming) -> bool:
        """ "The Archive schema", to a question about tables elsewhere, picks none of them; it is no table itself."""
        path = self.world.catalog.path
        kinds = self.world.catalog.kinds
        around = {kinds[holder] for row in self.pool for holder in path(row)[:-1]} - {kinds[row] for row in self.pool}
        return bool(naming.rows) and all(kinds[row] in around for row in naming.rows)
