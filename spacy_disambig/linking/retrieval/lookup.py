"""Make the table for a head and its modifiers: retrieve the entities that have the words, compare, and constrain."""

from collections.abc import Callable, Sequence

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.attributes import stems, values_meant
from spacy_disambig.linking.comparison.closeness import best_head, explains_all
from spacy_disambig.linking.comparison.names import HeadedPhrase, compare_modifiers
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.comparison.states import keys_for
from spacy_disambig.linking.constraints.words import NOT_IN_SCOPE
from spacy_disambig.linking.match import OUT_OF_SCOPE, Code, HeadMatch, Match
from spacy_disambig.linking.registry import Stage, constrain
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.phrase import Clause, Phrase
from spacy_disambig.world.keys import NAME, WORD
from spacy_disambig.world.world import World

_MOST_OUTSIDE = 10  # near misses from outside the scope
_MOST_UNGROUPED = 16  # entities in scope; so few are quicker one by one than as a group
_NO_PHRASE = Phrase(Clause(-1))
FITS_ELSEWHERE = Code("fits_elsewhere", "the words fit something outside the scope")


def look_up(words: Sequence[Word], head: Word | None, setting: Setting) -> Table:
    """With no head ("the red one"), every word is a modifier."""
    world = setting.world
    if head is not None and head.lex.role == Role.CODE:
        return look_up_id(head.text, setting)
    if head is not None and is_strange(head, world):
        return EMPTY
    key = (
        setting.scope,
        *[
            (w.text, w.lex.form, w.lex.role, w.possessive, w.joined, w.capital, w.marked_as_name, w is head)
            for w in words
        ],
    )
    table: Table | None = world.memo.get(key)
    if table is None:
        table = _look_up_words(list(words), head, Setting(world, setting.scope))
        if table.is_light:
            world.memo.keep(key, table)
    return table


def look_up_id(entity_id: str, setting: Setting) -> Table:
    index = setting.world.rows[entity_id]
    is_outside = setting.scope is not None and index not in setting.scope
    match = Match("exact_id", HeadMatch.NAME, whole=True, conflict=OUT_OF_SCOPE if is_outside else None)
    return constrain_table(Table.of(setting.world, [index], match), setting, Stage.WORDS)


def is_strange(word: Word, world: World) -> bool:
    """A content word that no entity has, nor any synonym of it."""
    lex, vocabulary = word.lex, world.vocabulary
    return not (
        lex.role or lex.key in vocabulary.words or lex.key in world.language.synonyms or lex.key in vocabulary.names
    )


def constrain_table(
    table: Table, setting: Setting, *stages: Stage, words: Sequence[Word] = (), head: Word | None = None
) -> Table:
    """For the stages that need no more of a span than its words."""
    return constrain(Span(_NO_PHRASE, 0, 0, list(words), head, table), setting, *stages).table


def in_scope(table: Table, setting: Setting) -> Table:
    return constrain_table(table, setting, Stage.SCOPE)


def _look_up_words(words: list[Word], head: Word | None, setting: Setting) -> Table:
    said, scope = Said(words, setting.world), setting.scope
    table, outside = _retrieve(said, head), EMPTY
    if not table:
        return EMPTY
    if scope is not None:  # most of the rows are outside, so they are set aside at once
        inside, outside = table.where(lambda row: row.is_among(scope)), table.where(lambda row: not row.is_among(scope))
        if inside.size <= _MOST_UNGROUPED:
            inside = Table.of(setting.world, inside.indexes())
        table = outside.dismissed(NOT_IN_SCOPE).plus(inside)
    span = constrain(Span(_NO_PHRASE, 0, 0, words, head, table), setting, Stage.SCOPE)
    phrase = None if head is None else HeadedPhrase(said, head)
    compared = span.table.compared(phrase.compare if phrase else lambda row: compare_modifiers(row, said))
    table = constrain(span.with_table(compared), setting, Stage.WORDS, Stage.COVERAGE).table
    if not outside or phrase is None or explains_all(table):
        return table
    # "The bread knife" is no name for the silver knife if there is a bread knife somewhere else.
    if (not table and table.misses) or not (fitting := _first_fitting(outside, phrase, best_head(table))):
        return table
    table = table.compared(lambda row: row.match.with_conflict(FITS_ELSEWHERE)) if table else table.plus(fitting)
    return constrain(span.with_table(table), setting, Stage.WORDS).table


def _retrieve(said: Said, head: Word | None) -> Table:
    world, synonyms = said.world, said.language.synonyms
    if head is not None:
        keys = {WORD + form for form in synonyms.get(head.key, (head.key,))}
        # A name that has the head in it adds nobody.
        keys.update([NAME + name.key for name in said.names[:1] if head.lex.role or head.key not in name.key.split()])
        return _cached(Table.having, keys, world)
    forms: set[str] = set()
    for word in (said.words[i] for i in said.content):  # "the scarred one", "with black hair", "the yard one"
        forms.update(values_meant(word.key, world), stems(word, said.language))
    keys = {WORD + form for form in forms if world.having(form)} | keys_for(said)
    return _cached(Table.having_or_inside, keys, world)


def _cached(retrieve: Callable[[World, set[str]], Table], keys: set[str], world: World) -> Table:
    """Phrases with one head share their rows, whatever their modifiers and their scope."""
    key = (retrieve, frozenset(keys))
    table: Table | None = world.memo.get(key)
    if table is None:
        table = retrieve(world, keys)
        if table.is_light:
            world.memo.keep(key, table)
    return table


def _first_fitting(outside: Table, phrase: HeadedPhrase, best_inside: HeadMatch) -> Table:
    """The first few outside the scope that every word is true of, by a head that is as good as the best inside."""
    said = phrase.said
    known, synonyms = said.world.vocabulary.words, said.language.synonyms
    if not all(said.words[i].key in known or said.words[i].key in synonyms for i in said.content):
        return EMPTY
    weakest = max(HeadMatch.NOUN, min(best_inside, HeadMatch.SECOND_NOUN))

    def fitting(row: Row) -> Match | None:
        if not phrase.may_fit(row):
            return None
        match = phrase.compare(row, stops_early=True)
        is_fitting = match.head <= weakest and not (match.conflict or match.unexplained)
        return match.with_conflict(OUT_OF_SCOPE) if is_fitting else None

    return outside.first_matching(fitting, _MOST_OUTSIDE)
