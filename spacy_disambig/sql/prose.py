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
_DETERMINERS = (Role.DEFINITE, Role.INDEFINITE, Role.ALL)
_LEAST_SIMILARITY = 0.6


class _WordMatches(NamedTuple):
    """A word of the question: the words of names that it may stand for, each with how, and the rows that have them."""

    ways: dict[str, str]  # "" where it is the very word; else derived, typo or similar
    rows: set[int]
    cosines: dict[str, float]  # of the similar ones


def read_prose(text: str, tokens: Tokens, world: World, scope: Scope) -> Statement:
    reader = _Reader(text, tokens, world, scope)
    statement = Statement(text, tokens, is_soft=True, namings=reader.read())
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
        self.said = [[self.read_word(key, token) for key in self.keys(token)] for token in tokens]

    def keys(self, token: Token) -> tuple[str, ...]:
        is_content = token.is_word and token.lex.role in ("", Role.MODAL)
        return spell(token.text, self.language).keys if is_content else ()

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

    def read(self) -> list[Naming]:
        """The division of the words into names that covers them in the fewest and the most whole."""
        namings = (naming for i in range(len(self.tokens)) for naming in self.starting_at(i))
        return best_readings([Reading(naming.first, naming.last + 1, self.merit(naming), naming) for naming in namings])

    def merit(self, naming: Naming) -> float:
        """Two whole names beat one partial name of both their words, and lose to one whole name."""
        words = sum(map(len, self.said[naming.first : naming.last + 1])) or 1
        is_whole = any(not wording.unsaid for wording in naming.wordings.values())
        return words * (1.5 if is_whole else 1.2) - (0.1 if is_whole else 0.2)

    def starting_at(self, i: int) -> Iterator[Naming]:
        if self.is_request_verb(i) or self.tokens[i].kind != "name":
            return
        for last in range(i, min(i + _LONGEST_NAME, len(self.tokens))):
            token = self.tokens[last]
            if last > i and (not (token.is_word or token.text == "-") or self.tokens[last - 1].possessive_end):
                return
            if token.kind == "name" and (naming := self.read_run(i, last)):
                yield naming

    def is_request_verb(self, i: int) -> bool:
        before = self.tokens.at(i - 1)
        opens = i == 0 or before.word in (".", "?", ";") or before.lex.role == Role.FILLER
        is_alone = not self.tokens.at(i + 1).is_word
        has_object = (
            Pos.BASE_FORM in self.tokens[i].lex.tags and self.tokens.at(i + 1).lex.role in _DETERMINERS
        )  # "name the"
        return opens and not is_alone and (has_object or self.tokens[i].word in self.language.catalog_words["commands"])

    def read_run(self, first: int, last: int) -> Naming | None:
        token, end = self.tokens[first], self.tokens[last].end
        part = token.parts[-1] if first == last else Part(self.text[token.start : end])
        wordings = self.whole_names(first, last, part)
        if token.is_word and self.said[first] and self.said[last]:
            wordings = self.loose_names(first, last) | wordings
        if not wordings:
            return None
        words = identifier_words(self.text[token.start : end], self.language, token.start)
        matches = {row: _level(wordings[row]) for row in sorted(wordings)}
        return Naming(first, last, token.start, end, (part,), words, self.place, matches, wordings=wordings)

    def whole_names(self, first: int, last: int, part: Part) -> dict[int, Wording]:
        said = spell(part.text, self.language)
        has_glue = bool(self.tokens[first].lex.role or self.tokens[last].lex.role)
        return {
            row: Wording(is_inflected=level == Level.NUMBER)
            for row, level in self.catalog.named(said).items()
            if self.scope is None or row in self.scope
            if not has_glue or (first < last and any(name.keys == said.keys for name in self.catalog.spellings[row]))
        }

    def loose_names(self, first: int, last: int) -> dict[int, Wording]:
        """Some words of a name, in any order and any form. "Date of birth" is a birth date, too."""
        said = [word for words in self.said[first : last + 1] for word in words]
        glue = [token for token in self.tokens[first : last + 1] if token.lex.role not in ("", Role.MODAL)]
        if any(self.language.links.get(token.word) != "of" for token in glue) or (glue and self.names_table(last)):
            return {}
        wordings = {}
        for row in set.intersection(*(word.rows for word in said)):
            found = filter(None, (self.fit_words(said, name) for name in self.catalog.spellings[row]))
            wording = min(found, key=lambda wording: (wording.unsaid_share, wording.way), default=None)
            if wording is not None and not (glue and wording.unsaid):
                wordings[row] = wording
        return wordings

    def names_table(self, i: int) -> bool:
        """ "The name of the author" is two things, though there be a `author_name`."""
        return bool(self.catalog.of_kind(self.whole_names(i, i, self.tokens[i].parts[-1]), *RELATIONS))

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
