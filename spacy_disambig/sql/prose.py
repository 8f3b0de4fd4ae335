"""Find the tables and columns in a question that was written with no eye on their names.

"When was each parcel's shipment?" is about `parcels` and `date_shipped`. All that the words may mean is kept, with
how they fit it, and the ranker weighs that against "none of these". The strict policy never reads this way.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.stems import stem_of_key
from spacy_disambig.lang.typos import IN_PROSE
from spacy_disambig.linking.reading.choice import Reading, best_readings
from spacy_disambig.linking.setting import Scope
from spacy_disambig.sql.layout import Block, Place
from spacy_disambig.sql.qualifiers import held_by, holding
from spacy_disambig.sql.statement import Naming, Statement, Wording
from spacy_disambig.sql.tokens import Part, Token, Tokens
from spacy_disambig.world.catalog import RELATIONS
from spacy_disambig.world.identifiers import Level, Spelling, identifier_words, spell
from spacy_disambig.world.world import World

_LONGEST_NAME = 6  # tokens
_SHORTEST_CLIPPING = 3  # letters
DETERMINERS = (Role.DEFINITE, Role.INDEFINITE, Role.ALL)
_CONTENT = ("", Role.MODAL)  # the roles of words that count in a name
_LEAST_SIMILARITY = 0.6


class _WordMatches(NamedTuple):
    """A word of the question: the words of names that it may stand for, each with how, and the rows that have them."""

    ways: dict[str, str]  # "" where it is the very word; else derived, typo or similar
    rows: set[int]
    cosines: dict[str, float]  # of the similar ones


class _TokenMatches(NamedTuple):
    """What a token may mean, whatever stands around it."""

    words: list[_WordMatches]
    wordings: dict[int, Wording]  # as a name by itself
    may_bound_name: bool  # a longer name may begin or end with it


_NO_MATCHES = _TokenMatches([], {}, False)


def find_readings(text: str, tokens: Tokens, world: World, scope: Scope) -> list[Reading[Naming]]:
    """Every run of words that may be a name. They may overlap."""
    return _Reader(text, tokens, world, scope).read()


def read_prose(text: str, tokens: Tokens, readings: list[Reading[Naming]], world: World) -> Statement:
    """The division of the words into names that covers them in the fewest and the most whole."""
    statement = Statement(text, tokens, is_soft=True, namings=best_readings(readings))
    taken = {i for naming in statement.namings for i in range(naming.first, naming.last + 1)}
    statement.unread = [token for i, token in enumerate(tokens) if i not in taken]
    for table, column in list(pairwise(statement.namings)):
        if _attach_table(table, column, world):
            statement.namings.remove(table)
    return statement


def _attach_table(table: Naming, column: Naming, world: World) -> bool:
    """ "Author name" and "the author's name" are one mention, where that table has a column of just that name."""
    tables, columns = ([row for row, wording in side.wordings.items() if wording.is_whole] for side in (table, column))
    inside = held_by(columns, world.catalog.of_kind(tables, *RELATIONS), world)
    if not inside or table.last + 1 != column.first or table.qualifier:
        return False
    table.narrow(holding(tables, inside, world))
    column.narrow(inside)
    column.qualifier, column.start = table, table.start
    return True


class _Reader:
    def __init__(self, text: str, tokens: Tokens, world: World, scope: Scope) -> None:
        self.text = text
        self.tokens = tokens
        self.world = world
        self.catalog = world.catalog
        self.language = world.language
        self.scope = scope
        self.place = Place(Block())
        self.said = [self.look_up(token) if token.kind == "name" else _NO_MATCHES for token in tokens]

    def look_up(self, token: Token) -> _TokenMatches:
        key = (_TokenMatches, token.text, token.lex.form, self.scope)
        found: _TokenMatches | None = self.world.memo.get(key)
        return found or self.world.memo.keep(key, self.read_token(token))

    def read_token(self, token: Token) -> _TokenMatches:
        keys, role = spell(token.text, self.language).keys, token.lex.role
        words = [self.read_word(key, token) for key in keys] if token.is_word and role in _CONTENT else []
        wordings = self.loose_names(words) if words else {}
        if not role:
            wordings |= self.whole_names(spell(token.parts[-1].text, self.language))
        return _TokenMatches(words, wordings, role in _CONTENT or all(map(self.having, keys)))

    def having(self, key: str) -> set[int]:
        rows = self.catalog.having(key)
        return rows if self.scope is None else rows.intersection(self.scope)

    def read_word(self, key: str, token: Token) -> _WordMatches:
        ways = dict.fromkeys(self.catalog.words_like(stem_of_key(key, self.language)), "derived")
        clippings = (key[:end] for end in range(_SHORTEST_CLIPPING, min(len(key) - 1, 12)))
        ways |= {word: "derived" for word in clippings if self.catalog.is_clipped(word)}
        ways = {word: way for word, way in (ways | {key: ""}).items() if self.having(word)}
        if not ways and IN_PROSE.suspects(key, token.lex.real):
            ways = dict.fromkeys(IN_PROSE.corrections(key, self.language.letters, self.having), "typo")
        cosines: dict[str, float] = {}
        if not ways and self.world.meanings is not None and Pos.NOUN in token.lex.tags:
            near = self.world.meanings.nearest_words(key)
            cosines = {word: cosine for word, cosine in near if cosine >= _LEAST_SIMILARITY}
            ways = dict.fromkeys(cosines, "similar")
        return _WordMatches(ways, set().union(*map(self.having, ways)), cosines)

    def read(self) -> list[Reading[Naming]]:
        starts = (i for i, said in enumerate(self.said) if said.may_bound_name and not self.is_request_verb(i))
        namings = [naming for i in starts for naming in self.starting_at(i)]
        return [Reading(naming.first, naming.last + 1, self.merit(naming), naming) for naming in namings]

    def merit(self, naming: Naming) -> float:
        """Two whole names beat one partial name of both their words, and lose to one whole name."""
        words = sum(len(said.words) for said in self.said[naming.first : naming.last + 1]) or 1
        is_whole = any(not wording.unsaid for wording in naming.wordings.values())
        return words * (1.5 if is_whole else 1.2) - (0.1 if is_whole else 0.2)

    def starting_at(self, first: int) -> Iterator[Naming]:
        if wordings := self.said[first].wordings:
            yield self.naming(first, first, wordings)
        for last in range(first + 1, min(first + _LONGEST_NAME, len(self.tokens))):
            token = self.tokens[last]
            if not (token.is_word or token.text == "-") or self.tokens[last - 1].possessive_end:
                return
            if self.said[last].may_bound_name and (wordings := self.read_run(first, last)):
                yield self.naming(first, last, wordings)

    def is_request_verb(self, i: int) -> bool:
        before = self.tokens.at(i - 1)
        opens = i == 0 or before.word in (".", "?", ";") or before.lex.role == Role.FILLER
        if not opens or not self.tokens.at(i + 1).is_word:
            return False
        token = self.tokens[i]
        has_object = Pos.BASE_FORM in token.lex.tags and self.tokens[i + 1].lex.role in DETERMINERS  # "name the"
        return has_object or token.word in self.language.catalog_words["commands"]

    def naming(self, first: int, last: int, wordings: dict[int, Wording]) -> Naming:
        token, end = self.tokens[first], self.tokens[last].end
        written = self.text[token.start : end]
        part = token.parts[-1] if first == last else Part(written)
        words = identifier_words(written, self.language, token.start)
        matches = {row: _level(wordings[row]) for row in sorted(wordings)}
        return Naming(first, last, token.start, end, (part,), words, self.place, matches, wordings=wordings)

    def read_run(self, first: int, last: int) -> dict[int, Wording]:
        """What several tokens name together."""
        opening, closing = self.tokens[first], self.tokens[last]
        said = spell(self.text[opening.start : closing.end], self.language)
        wordings = self.whole_names(said)
        if opening.lex.role or closing.lex.role:  # "a mount" is no amount
            spellings = self.catalog.spellings
            wordings = {row: wordings[row] for row in wordings if any(n.keys == said.keys for n in spellings[row])}
        return self.loose_run(first, last) | wordings

    def whole_names(self, said: Spelling) -> dict[int, Wording]:
        return {
            row: Wording(is_inflected=level == Level.NUMBER)
            for row, level in self.catalog.named(said).items()
            if self.scope is None or row in self.scope
        }

    def loose_run(self, first: int, last: int) -> dict[int, Wording]:
        """With "of" among the words, all of the name must be said: "date of birth" is a birth date."""
        opening, closing = self.said[first].words, self.said[last].words
        if not (opening and closing) or opening[0].rows.isdisjoint(closing[0].rows):
            return {}
        glue = [token for token in self.tokens[first : last + 1] if token.lex.role not in _CONTENT]
        if any(self.language.links.get(token.word) != "of" for token in glue) or (glue and self.names_table(last)):
            return {}
        wordings = self.loose_names([word for said in self.said[first : last + 1] for word in said.words])
        return {row: wording for row, wording in wordings.items() if not (glue and wording.unsaid)}

    def loose_names(self, said: list[_WordMatches]) -> dict[int, Wording]:
        """Some words of a name, in any order and any form."""
        wordings = {}
        for row in set.intersection(*(word.rows for word in said)):
            found = filter(None, (self.fit_words(said, name) for name in self.catalog.spellings[row]))
            if wording := min(found, key=lambda wording: (wording.unsaid_share, wording.way), default=None):
                wordings[row] = wording
        return wordings

    def names_table(self, i: int) -> bool:
        """ "The name of the author" is two things, though there be an `author_name`."""
        token = self.tokens[i]
        rows = {} if token.lex.role else self.whole_names(spell(token.text, self.language))
        return bool(self.catalog.of_kind(rows, *RELATIONS))

    def fit_words(self, said: list[_WordMatches], name: Spelling) -> Wording | None:
        content, head = self.catalog.content_of(name)
        left, ways, likeness = list(content), [""], 1.0
        for word in said:
            key = min((key for key in left if key in word.ways), key=word.ways.__getitem__, default=None)
            if key is None:
                return None
            left.remove(key)
            ways.append(word.ways[key])
            likeness = min(likeness, word.cosines.get(key, 1.0))
        return Wording(tuple(left), len(left) / len(content), head in left, max(ways), True, likeness)


def _level(wording: Wording) -> Level:
    if wording.way == "typo":
        return Level.TYPO
    return Level.NUMBER if wording.is_whole else Level.PART
