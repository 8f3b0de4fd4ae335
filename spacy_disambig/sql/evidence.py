"""The evidence about a name in a plainly worded question. A table that the question names favours its own columns,
where in SQL it would rule the others out: "the names of the pilots" may be kept in `staff`.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.linking.match import Term
from spacy_disambig.sql.statement import Naming, Statement, Wording
from spacy_disambig.sql.tokens import Token
from spacy_disambig.world.catalog import RELATIONS
from spacy_disambig.world.identifiers import spell, stem
from spacy_disambig.world.world import World

FEATURES = (
    *("name_unsaid", "head_unsaid", "label_unsaid", "rest_said", "derived_word", "similar_word", "inflected_name"),
    *("asked_for", "named_elsewhere", "used_as_verb", "used_as_operator", "used_as_value"),
    *("used_as_adjective", "dated_event", "event_table", "aggregated_column"),
    *("counted_table", "owning_table", "own_table_attached", "other_table_named", "fellow_columns", "foreign_key"),
)
_REACH = 12  # namings on each side that count as evidence
_USUAL_GAP = 0.25  # by which a synonym's cosine falls short of 1


def weigh(naming: Naming, statement: Statement, world: World) -> dict[int, list[Term]]:
    """By row. It reads the other names as they stand, so those that are settled count for more."""
    scene = _Scene(naming, statement, world)
    shared = list(scene.use())
    is_operator = any(term.feature == "used_as_operator" for term in shared)
    return {
        row: [
            *shared,
            *(term for measure in _MEASURES for term in measure(row, naming.wordings.get(row, Wording()), scene)),
        ]
        for row in naming.matches
        if not is_operator or naming.wordings.get(row, Wording()).is_whole  # "the number of" is no phone number
    }


def _with_qualifiers(namings: Iterable[Naming]) -> list[Naming]:
    return [part for naming in namings for part in (naming.qualifier, naming) if part and part.matches]


class _Scene:
    def __init__(self, naming: Naming, statement: Statement, world: World) -> None:
        self.naming = naming
        self.tokens = statement.tokens
        self.world = world
        self.catalog = world.catalog
        self.words = world.language.catalog_words
        i = statement.namings.index(naming)
        before = (*statement.namings[max(i - _REACH, 0) : i], naming)
        self.earlier = _with_qualifiers(before)[:-1]
        self.later = _with_qualifiers(statement.namings[i + 1 : i + 1 + _REACH])
        self.before, self.after = self.tokens.at(naming.first - 1), self.tokens.at(naming.last + 1)

    def use(self) -> Iterator[Term]:
        """How the words are used, whichever entity they name."""
        token, naming = self.tokens[self.naming.first], self.naming
        if any(map(self.is_in_value, range(naming.first, naming.last + 1))):
            yield Term("used_as_value", 1, "part of a value")
        if naming.first == naming.last and self.is_operator(token):
            yield Term("used_as_operator", 1, f'"{token.text}" says what to do with the data')
        elif naming.first == naming.last and self.is_verb(token):
            yield Term("used_as_verb", 1, f'"{token.text}" is a verb here')
        elif self.is_asked_for():
            yield Term("asked_for", 1, "it is what the turn asks for")

    def is_asked_for(self) -> bool:
        """Only "what is the average", "list their" or other names of the same list come before it."""
        first = self.naming.first
        named = {i for other in self.earlier for i in range(other.first, other.last + 1)}
        opening = self.words["commands"] | self.words["glue"] | self.words["aggregating"]
        for i in range(first - 1, max(first - 2 * _REACH, -1), -1):
            token = self.tokens[i]
            if token.word in (".", "?"):
                break
            is_clause = token.lex.role in (Role.LINK, Role.RELATIVE) and i > 0
            if is_clause or not (i in named or token.lex.role or token.word in opening or token.word == ","):
                return False
        return True

    def is_in_value(self, i: int) -> bool:
        """ "Hotel", in "the Grand Hotel"."""

        def is_capital(j: int) -> bool:
            token = self.tokens.at(j)
            opens = j == 0 or self.tokens.at(j - 1).word in (".", "?")
            return token.is_word and token.text[0].isupper() and not opens and not token.possessive_end

        before = self.tokens.at(i - 1)
        follows_name = i == self.naming.first and is_capital(i - 1) and not before.text.isupper()
        is_quoted = self.tokens[i].kind == "name" and not self.tokens[i].word
        return is_quoted or (is_capital(i) and not self.tokens[i].text.isupper() and follows_name)

    def is_operator(self, token: Token) -> bool:
        is_counting = token.word in self.words["counting"] and self.link(self.after) == "of"
        is_arranging = token.lex.root in self.words["arranging"] and (
            self.after.word in self.words["by"]
            or self.before.word in self.words["directions"]
            or self.link(self.before) == "in"
        )
        describes = (
            token.word in self.words["aggregating"] and self.after.is_word and self.link(self.after) in (None, "of")
        )
        return is_counting or is_arranging or describes

    def is_verb(self, token: Token) -> bool:
        tags = token.lex.tags
        follows_subject = self.before.lex.role in (Role.RELATIVE, Role.SUBJECT, Role.NOT) and Pos.VERB in tags[:1]
        return (
            tags[:1] == Pos.VERB and (Pos.PAST in tags or Pos.GERUND in tags or Pos.NOUN not in tags)
        ) or follows_subject

    def link(self, token: Token) -> str | None:
        return self.world.language.links.get(token.word)

    def tables_of(self, naming: Naming) -> list[int]:
        return self.catalog.of_kind(naming.rows, *RELATIONS)

    @cached_property
    def named(self) -> set[int]:
        return {table for other in (*self.earlier, *self.later) for table in self.tables_of(other)}

    @cached_property
    def named_outright(self) -> set[int]:
        others = (*self.earlier, *self.later)
        return {row for other in others for row, wording in other.wordings.items() if wording.is_whole}

    @cached_property
    def joined(self) -> set[int | None]:
        return {other for table in self.named for other in self.world.joined_to(table)}

    @cached_property
    def attached(self) -> set[int]:
        """The table in "the name and age of each *singer*", "the *singer's* name" and "*singers* whose age ..."."""
        last = self.naming
        for other in self.later:
            between = self.tokens[last.last + 1 : other.first]
            if self.tables_of(other):
                links = [self.link(token) or token.word for token in between if token.lex.role == Role.LINK]
                if len(between) <= 5 and len(links) == 1 and links[0] in ("of", "apart", "in", "from"):
                    return set(self.tables_of(other)) if not self.owner else self.owner
                break
            if len(between) > 4 or any(token.lex.role in (Role.LINK, Role.RELATIVE, Role.BE) for token in between):
                break
            last = other
        tables = (self.tables_of(other) for other in reversed(self.earlier))
        return set(next(filter(None, tables), ()))

    @cached_property
    def owner(self) -> set[int]:
        is_beside = bool(self.earlier) and self.earlier[-1].last + 1 == self.naming.first
        return set(self.tables_of(self.earlier[-1])) if is_beside else set()

    @cached_property
    def fellows(self) -> list[set[int | None]]:
        """For each other name of a column, the tables that it may be in."""
        others = (other for other in (*self.earlier, *self.later) if other.matches.keys() != self.naming.matches.keys())
        columns = (self.catalog.of_kind(other.rows, "column") for other in others if not self.tables_of(other))
        return [set(map(self.catalog.parent, rows)) for rows in columns if rows]

    @cached_property
    def stems(self) -> set[str]:
        language, naming = self.world.language, self.naming
        around = (
            self.tokens[max(naming.first - 2 * _REACH, 0) : naming.first] + self.tokens[naming.last + 1 :][: 2 * _REACH]
        )
        return {stem(key, language) for token in around if token.is_word for key in spell(token.text, language).keys}

    @cached_property
    def is_participle(self) -> bool:
        return self.naming.first == self.naming.last and Pos.PAST in self.tokens[self.naming.first].lex.tags

    @cached_property
    def is_about_time(self) -> bool:
        """ "*When* was it shipped?", "shipped *before* May"."""
        return not self.words["timing"].isdisjoint((self.tokens[0].word, self.after.word))

    @cached_property
    def is_adjective(self) -> bool:
        lex = self.tokens[self.naming.last].lex
        return (lex.ordinal or lex.tags[:1] == Pos.ADJECTIVE) and self.after.is_word and not self.after.lex.role

    @cached_property
    def is_counted(self) -> bool:
        before = [token.word for token in self.tokens[max(self.naming.first - 2, 0) : self.naming.first]]
        return not self.words["counting"].isdisjoint(before) or not self.words["quantifying"].isdisjoint(before[-1:])


def _wording(row: int, wording: Wording, scene: _Scene) -> Iterator[Term]:
    if wording.way == "derived":
        yield Term("derived_word", 1, "a derived word")
    elif wording.way == "similar":
        yield Term("similar_word", (1 - wording.likeness) / _USUAL_GAP, "a word of like meaning")
    rivals = scene.naming.matches if wording.way == "derived" else [row]  # "the writers who have written"
    if not wording.is_whole and not scene.named_outright.isdisjoint(rivals):
        yield Term("named_elsewhere", 1 + scene.is_participle, "other words of the turn name it better")
    if not wording.unsaid:
        if wording.is_inflected and scene.catalog.kinds[row] not in RELATIONS:  # "each singer" is a row of Singers
            yield Term("inflected_name", 1, "not quite as it is written")
        return
    language = scene.world.language
    yield Term("name_unsaid", wording.unsaid_share, f'"{" ".join(wording.unsaid)}" was not said')
    if wording.is_headless and scene.words["labels"].issuperset(wording.unsaid):
        yield Term("label_unsaid", 1, "only says what its values stand for")
    elif wording.is_headless:
        yield Term("head_unsaid", 1, "the main word of its name was not said")
    if said := [key for key in wording.unsaid if stem(key, language) in scene.stems]:
        yield Term("rest_said", len(said) / len(wording.unsaid), f'"{" ".join(said)}" is elsewhere in the turn')
    if wording.is_headless and scene.is_adjective:
        yield Term("used_as_adjective", 1, f'it describes "{scene.after.text}"')
    if scene.is_participle and scene.is_about_time and scene.words["times"].issuperset(wording.unsaid):
        yield Term("dated_event", 1, "the turn is about when that happened")


def _as_table(row: int, wording: Wording, scene: _Scene) -> Iterator[Term]:
    if scene.catalog.kinds[row] in RELATIONS:
        if scene.is_counted:
            yield Term("counted_table", 1, "its rows are counted or picked")
        if scene.is_participle and not wording.unsaid and row not in scene.named_outright:
            yield Term("event_table", 1, "its rows record what the verb says")
        if any(row in tables for tables in scene.fellows):
            yield Term("owning_table", 1, "a column of it is named")


def _as_column(row: int, wording: Wording, scene: _Scene) -> Iterator[Term]:
    catalog = scene.catalog
    table = catalog.parent(row)
    if catalog.kinds[row] != "column" or table is None:
        return
    name = catalog.name(table)
    if scene.named and table not in scene.named and table not in scene.joined:
        yield Term("other_table_named", 1, f"its table, {name}, is not joined to one that is named")
    if table in scene.attached:
        # "The id of the doctor" has all of `doctor_id`.
        is_completed = wording.unsaid and any(set(wording.unsaid) <= set(n.keys) for n in catalog.spellings[table])
        yield Term("own_table_attached", 2 if is_completed else 1, f"it is said of {name}")
    if scene.before.word in scene.words["aggregating"] and scene.before.word not in scene.words["counting"]:
        yield Term("aggregated_column", 1, f'"{scene.before.text}" is said of values')
    if shares := [1 / len(tables) for tables in scene.fellows if table in tables]:
        yield Term("fellow_columns", min(sum(shares), 1), f"other columns of {name} are named")
    if scene.world.entities[row].related:
        yield Term("foreign_key", 1, "it only points to another table")


_MEASURES: tuple[Callable[[int, Wording, _Scene], Iterator[Term]], ...] = (_wording, _as_table, _as_column)
