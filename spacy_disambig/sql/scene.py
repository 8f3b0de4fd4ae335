"""What a plainly worded question says around one of its names. The features in evidence.py read it."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import chain
from operator import attrgetter

from spacy_disambig.caching import lazy
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.stems import stem_of_key
from spacy_disambig.sql.statement import Naming, Statement
from spacy_disambig.sql.tokens import Token
from spacy_disambig.world.catalog import RELATIONS
from spacy_disambig.world.identifiers import spell
from spacy_disambig.world.world import World

_REACH = 12  # namings on each side that count as evidence
_DETERMINERS = (Role.DEFINITE, Role.INDEFINITE, Role.ALL, Role.DEMONSTRATIVE, Role.THEIR)


def _with_qualifiers(namings: Iterable[Naming]) -> list[Naming]:
    return [part for naming in namings for part in (naming.qualifier, naming) if part and part.matches]


class Scene:
    """It reads the other names as they stand, so those that are settled count for more."""

    def __init__(self, naming: Naming, statement: Statement, world: World) -> None:
        self.naming = naming
        self.tokens = statement.tokens
        self.world = world
        self.catalog = world.catalog
        self.words = world.language.catalog_words
        i = bisect_left(statement.namings, naming.last, key=attrgetter("last"))
        before = (*statement.namings[max(i - _REACH, 0) : i], naming)
        self.earlier = _with_qualifiers(before)[:-1]
        self.later = _with_qualifiers(statement.namings[i + 1 : i + 1 + _REACH])
        self.token = self.tokens[naming.first]
        self.before, self.after = self.tokens.at(naming.first - 1), self.tokens.at(naming.last + 1)
        self.is_participle = naming.first == naming.last and Pos.PAST in self.token.lex.tags
        # Its candidates, and those of them that some features are about.
        self.wordings = {row: naming.wording(row) for row in naming.matches}
        self.loose = {row: wording for row, wording in self.wordings.items() if not wording.is_whole}
        self.partial = {row: wording for row, wording in self.loose.items() if wording.unsaid}
        self.headless = {row: wording for row, wording in self.partial.items() if wording.is_headless}
        self.tables = set(self.catalog.of_kind(naming.matches, *RELATIONS))
        tables = ((row, self.catalog.parent(row)) for row in self.catalog.of_kind(naming.matches, "column"))
        self.columns = {row: table for row, table in tables if table is not None}

    @lazy
    def is_value(self) -> bool:
        """It is quoted, or goes on from a name: "Clinic", in "the Harbour Clinic"."""
        first, token = self.naming.first, self.token
        if not token.word:
            return True
        is_in_name = self.is_capitalised(first) and self.is_capitalised(first - 1)
        return is_in_name and not (token.text.isupper() or self.before.text.isupper())

    @lazy
    def is_asked_for(self) -> bool:
        """Only "what is the average", "list their" or other names of the same list come before it."""
        if self.is_operator or self.is_verb:
            return False
        first = self.naming.first
        named = {i for other in self.earlier for i in range(other.first, other.last + 1)}
        for i in range(first - 1, max(first - 2 * _REACH, -1), -1):
            token = self.tokens[i]
            if token.word in (".", "?"):
                break
            is_clause = token.lex.role in (Role.LINK, Role.RELATIVE) and i > 0
            if is_clause or not (i in named or token.lex.role or token.word == "," or self.is_about_data(token)):
                return False
        return True

    def is_about_data(self, token: Token) -> bool:
        word, words = token.word, self.words
        return word in words["commands"] or word in words["glue"] or word in words["aggregating"]

    def is_capitalised(self, i: int) -> bool:
        token = self.tokens.at(i)
        is_upper = token.is_word and token.text[0].isupper() and not token.possessive_end
        return is_upper and i > 0 and self.tokens[i - 1].word not in (".", "?")

    @lazy
    def is_operator(self) -> bool:
        token = self.token
        is_counting = token.word in self.words["counting"] and self.link(self.after) == "of"
        is_arranging = token.lex.root in self.words["arranging"] and (
            self.after.word in self.words["by"]
            or self.before.word in self.words["directions"]
            or self.link(self.before) == "in"
        )
        describes = (
            token.word in self.words["aggregating"] and self.after.is_word and self.link(self.after) in (None, "of")
        )
        return self.naming.first == self.naming.last and (is_counting or is_arranging or describes)

    @lazy
    def is_verb(self) -> bool:
        tags = self.token.lex.tags
        if self.naming.first < self.naming.last or self.is_operator:
            return False
        follows_subject = self.before.lex.role in (Role.RELATIVE, Role.SUBJECT, Role.NOT) and Pos.VERB in tags[:1]
        return (
            tags[:1] == Pos.VERB and (Pos.PAST in tags or Pos.GERUND in tags or Pos.NOUN not in tags)
        ) or follows_subject

    def link(self, token: Token) -> str | None:
        return self.world.language.links.get(token.word)

    @lazy
    def tables_of(self) -> dict[Naming, list[int]]:
        """The tables that each other name may mean."""
        return {other: self.catalog.of_kind(other.rows, *RELATIONS) for other in (*self.earlier, *self.later)}

    @lazy
    def named(self) -> set[int]:
        return set(chain.from_iterable(self.tables_of.values()))

    @lazy
    def named_outright(self) -> set[int]:
        others = (*self.earlier, *self.later)
        return {row for other in others for row, wording in other.wordings.items() if wording.is_whole}

    @lazy
    def joined(self) -> set[int | None]:
        return {other for table in self.named for other in self.world.joined_to(table)}

    @lazy
    def attached(self) -> set[int]:
        """The table in "the name and ward of each *nurse*", "the *nurse's* name" and "*nurses* whose ward ..."."""
        last = self.naming
        for other in self.later:
            between = self.tokens[last.last + 1 : other.first]
            if self.tables_of[other]:
                links = [self.link(token) or token.word for token in between if token.lex.role == Role.LINK]
                if len(between) <= 5 and len(links) == 1 and links[0] in ("of", "apart", "in", "from"):
                    return set(self.tables_of[other]) if not self.owner else self.owner
                break
            if len(between) > 4 or any(token.lex.role in (Role.LINK, Role.RELATIVE, Role.BE) for token in between):
                break
            last = other
        earlier = [other for other in self.earlier if self.tables_of[other]]
        between = self.tokens[earlier[-1].last : self.naming.first] if earlier else []
        # A new sentence goes on about what the turn began with: "Which nurses work in a ward? List the names."
        is_new_sentence = any(token.word in (".", "?") for token in between)
        return set(self.tables_of[earlier[0 if is_new_sentence else -1]]) if earlier else set()

    @lazy
    def after_of(self) -> Naming | None:
        """The next name, where only "of the" or the like comes between."""
        if not self.later or self.link(self.after) != "of" or self.later[0].qualifier:
            return None
        between = self.tokens[self.naming.last + 2 : self.later[0].first]
        is_head = not (self.later[1:] and self.later[1].first == self.later[0].last + 1)
        return self.later[0] if is_head and all(map(self.is_determiner, between)) else None

    def is_determiner(self, token: Token) -> bool:
        return token.lex.role in _DETERMINERS or token.word in self.words["whose"]

    @lazy
    def follows_column(self) -> bool:
        """Straight after the first words of a column's name."""
        is_beside = bool(self.earlier) and self.earlier[-1].last + 1 == self.naming.first
        return is_beside and all(self.earlier[-1].wording(row).is_headless for row in self.earlier[-1].matches)

    @lazy
    def said_of(self) -> set[int]:
        """The tables in "the name of each *ward*"."""
        other = self.after_of
        return {row for row in self.tables_of[other] if other.wording(row).is_whole} if other else set()

    @lazy
    def modifier(self) -> Token | None:
        """A noun straight before it."""
        before = self.before
        is_glue = self.is_about_data(before) or before.word in self.words["counting"]
        is_noun = before.is_word and before.lex.tags[:1] == Pos.NOUN and not before.lex.role
        return before if is_noun and not (is_glue or before.possessive_end or before.lex.plural) else None

    @lazy
    def labels_column(self) -> bool:
        if self.naming.first < self.naming.last or self.token.lex.key not in self.words["labels"]:
            return False
        before = self.earlier[-1] if self.earlier else None
        gap = self.tokens[before.last + 1 : self.naming.first] if before else []
        is_owner = before and (self.modifier if not gap else len(gap) == 1 and gap[0].word in self.words["whose"])
        other = before if is_owner else self.after_of
        return other is not None and not self.catalog.of_kind(other.matches, *RELATIONS)

    @lazy
    def owner(self) -> set[int]:
        is_beside = bool(self.earlier) and self.earlier[-1].last + 1 == self.naming.first
        return set(self.tables_of[self.earlier[-1]]) if is_beside else set()

    @lazy
    def other_columns_tables(self) -> list[set[int | None]]:
        """For each other name of a column, the tables that it may be in."""
        own = self.wordings.keys()
        others = [other for other, tables in self.tables_of.items() if not tables and other.matches.keys() != own]
        columns = [self.catalog.of_kind(other.rows, "column") for other in others]
        return [set(map(self.catalog.parent, rows)) for rows in columns if rows]

    @lazy
    def stems(self) -> set[str]:
        language, naming = self.world.language, self.naming
        around = (
            self.tokens[max(naming.first - 2 * _REACH, 0) : naming.first] + self.tokens[naming.last + 1 :][: 2 * _REACH]
        )
        return {
            stem_of_key(key, language) for token in around if token.is_word for key in spell(token.text, language).keys
        }

    @lazy
    def is_about_time(self) -> bool:
        """ "*When* was it shipped?", "shipped *before* May"."""
        return not self.words["timing"].isdisjoint((self.tokens[0].word, self.after.word))

    @lazy
    def is_adjective(self) -> bool:
        lex = self.tokens[self.naming.last].lex
        return (lex.ordinal or lex.tags[:1] == Pos.ADJECTIVE) and self.after.is_word and not self.after.lex.role

    @lazy
    def is_counted(self) -> bool:
        before = [token.word for token in self.tokens[max(self.naming.first - 2, 0) : self.naming.first]]
        return not self.words["counting"].isdisjoint(before) or not self.words["quantifying"].isdisjoint(before[-1:])
