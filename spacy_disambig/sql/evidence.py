"""The evidence about a name in a plainly worded question. A table that the question names favours its own columns,
where in SQL it would rule the others out: "the names of the pilots" may be kept in `staff`.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.stems import stem_of_key
from spacy_disambig.linking.match import Code
from spacy_disambig.linking.registry import Kind, constraint, feature
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Column, Mask, Table
from spacy_disambig.sql.scene import Scene

Values = Mapping[int, Any] | None  # by row, for those that the evidence is about
Measure = Callable[[Scene], Values]

_USUAL_GAP = 0.25  # by which a synonym's cosine falls short of 1
_OPERATOR = Code("operator", "the word says what to do with the data", is_near_miss=False)


def _evidence(reason: str, weight: float = 0.0) -> Callable[[Measure], Measure]:
    """Register a feature of plain questions. They all need the scene, and nothing else."""

    def register(measure: Measure) -> Measure:
        @wraps(measure)
        def column(table: Table, span: Span, situation: Situation) -> Column[Any] | None:
            values = measure(span.scene) if span.scene else None
            return table.column(lambda row: values.get(row.index)) if values else None

        feature(reason, Kind.IDENTIFIER, weight=weight)(column)
        return measure

    return register


def _each(rows: Iterable[int], value: object = 1) -> Values:
    return dict.fromkeys(rows, value)


@constraint()
def operator(table: Table, span: Span, situation: Situation) -> Mask | None:
    """ "The number of" is no phone number."""
    scene: Scene | None = span.scene
    if scene is None or not scene.is_operator:
        return None
    return table.mask(lambda row: row.index in scene.loose, _OPERATOR)


# How the words are used, whichever entity they name.


@_evidence("part of a value", weight=-8.0)
def used_as_value(scene: Scene) -> Values:
    return _each(scene.wordings) if scene.is_value else None


@_evidence('"{}" says what to do with the data', weight=-6.0)
def used_as_operator(scene: Scene) -> Values:
    return _each(scene.wordings, (1, scene.token.text)) if scene.is_operator else None


@_evidence('"{}" is a verb here')
def used_as_verb(scene: Scene) -> Values:
    return _each(scene.wordings, (1, scene.token.text)) if scene.is_verb else None


@_evidence("it is what the turn asks for")
def asked_for(scene: Scene) -> Values:
    return _each(scene.wordings) if scene.is_asked_for else None


# How they fit its name.


@_evidence("in a plain question, even a whole name may be just a word", weight=-1.0)
def plainly_worded(scene: Scene) -> Values:
    return _each(scene.wordings.keys() - scene.loose)


@_evidence("a derived word")
def derived_word(scene: Scene) -> Values:
    return {row: 1 for row, wording in scene.loose.items() if wording.way == "derived"}


@_evidence("a word of like meaning")
def similar_word(scene: Scene) -> Values:
    return {row: (1 - one.likeness) / _USUAL_GAP for row, one in scene.loose.items() if one.way == "similar"}


@_evidence("other words of the turn name it better")
def named_elsewhere(scene: Scene) -> Values:
    """A derived word yields to a name for any of its rivals: "the writers who have written"."""
    if not scene.loose or scene.named_outright.isdisjoint(scene.wordings):
        return None
    rows = (row for row, wording in scene.loose.items() if wording.way == "derived" or row in scene.named_outright)
    return _each(rows, 1 + scene.is_participle)


@_evidence("not quite as it is written")
def inflected_name(scene: Scene) -> Values:
    """Not for a table: "each pilot" is a row of Pilots."""
    return {
        row: 1 for row, one in scene.wordings.items() if one.is_inflected and not (one.unsaid or row in scene.tables)
    }


@_evidence('"{}" was not said')
def name_unsaid(scene: Scene) -> Values:
    return {row: (wording.unsaid_share, " ".join(wording.unsaid)) for row, wording in scene.partial.items()}


@_evidence("only says what its values stand for")
def label_unsaid(scene: Scene) -> Values:
    return {row: 1 for row, one in scene.headless.items() if scene.words["labels"].issuperset(one.unsaid)}


@_evidence("the main word of its name was not said")
def head_unsaid(scene: Scene) -> Values:
    return {row: 1 for row, one in scene.headless.items() if not scene.words["labels"].issuperset(one.unsaid)}


@_evidence('"{}" is elsewhere in the turn')
def rest_said(scene: Scene) -> Values:
    values = {}
    for row, wording in scene.partial.items():
        if said := [key for key in wording.unsaid if stem_of_key(key, scene.world.language) in scene.stems]:
            values[row] = len(said) / len(wording.unsaid), " ".join(said)
    return values


@_evidence('it describes "{}"', weight=-3.5)
def used_as_adjective(scene: Scene) -> Values:
    return _each(scene.headless, (1, scene.after.text)) if scene.headless and scene.is_adjective else None


@_evidence('it only says which "{}"', weight=-1.5)
def before_a_noun(scene: Scene) -> Values:
    """ "The *birth* city" is no `date_of_birth`."""
    lex = scene.after.lex
    is_noun = scene.after.is_word and not lex.role and lex.tags[:1] == Pos.NOUN and lex.key not in scene.words["labels"]
    return _each(scene.partial.keys() - scene.tables, (1, scene.after.text)) if is_noun else None


@_evidence('"{}" says which, and is not in its name', weight=-4.0)
def other_modifier(scene: Scene) -> Values:
    """ "The *work* address" is no `home_address`, least of all where "work" begins another column's name."""
    if not scene.partial or (modifier := scene.modifier) is None:
        return None
    catalog, language = scene.catalog, scene.world.language
    said = stem_of_key(modifier.lex.key, language)

    def is_its_own(row: int) -> bool:
        keys = (key for holder in catalog.path(row)[-2:] for name in catalog.spellings[holder] for key in name.keys)
        return scene.columns.get(row) in scene.owner or any(stem_of_key(key, language) == said for key in keys)

    rows = scene.partial.keys() - scene.headless - scene.tables
    return {row: (1 + scene.follows_column, modifier.text) for row in rows if not is_its_own(row)}


@_evidence("it only says how another column is given", weight=-6.0)
def label_of_column(scene: Scene) -> Values:
    """ "The city *name*" and "the *name* of the city" are the column `city`, where no table has that name."""
    return _each(scene.wordings) if scene.labels_column else None


@_evidence("the turn is about when that happened")
def dated_event(scene: Scene) -> Values:
    if not (scene.is_participle and scene.is_about_time):
        return None
    return {row: 1 for row, wording in scene.partial.items() if scene.words["times"].issuperset(wording.unsaid)}


# For a table.


@_evidence("its rows are counted or picked")
def counted_table(scene: Scene) -> Values:
    return _each(scene.tables) if scene.tables and scene.is_counted else None


@_evidence("its rows record what the verb says")
def event_table(scene: Scene) -> Values:
    return _each(scene.tables.difference(scene.partial, scene.named_outright)) if scene.is_participle else None


@_evidence("a column of it is named")
def owning_table(scene: Scene) -> Values:
    return {row: 1 for row in scene.tables for tables in scene.other_columns_tables if row in tables}


# For a column.


@_evidence("its table, {}, is not joined to one that is named")
def other_table_named(scene: Scene) -> Values:
    return {
        row: (1, scene.catalog.name(table))
        for row, table in scene.columns.items()
        if scene.named and table not in scene.named and table not in scene.joined
    }


@_evidence("it is said of {}")
def own_table_attached(scene: Scene) -> Values:
    values = {}
    for row, table in scene.columns.items():
        if table in scene.attached:
            # "The id of the pilot" has all of `pilot_id`.
            unsaid = set(scene.wordings[row].unsaid)
            is_completed = unsaid and any(unsaid.issubset(name.keys) for name in scene.catalog.spellings[table])
            values[row] = 2 if is_completed else 1, scene.catalog.name(table)
    return values


@_evidence("it is said of {}, which is not its table", weight=-2.0)
def other_table_attached(scene: Scene) -> Values:
    """ "The name of each ward" is hardly that of a doctor."""
    if not (scene.columns and scene.said_of):
        return None
    # But its rating may well be kept in a table of ratings.
    if scene.said_of.isdisjoint(scene.columns.values()) and scene.token.lex.key not in scene.words["labels"]:
        return None
    rows = (row for row, table in scene.columns.items() if table not in scene.said_of)
    return _each(rows, (1, scene.catalog.name(min(scene.said_of))))


@_evidence('"{}" is said of values')
def aggregated_column(scene: Scene) -> Values:
    is_aggregated = scene.before.word in scene.words["aggregating"] and scene.before.word not in scene.words["counting"]
    return _each(scene.columns, (1, scene.before.text)) if is_aggregated else None


@_evidence("other columns of {} are named")
def fellow_columns(scene: Scene) -> Values:
    values = {}
    for row, table in scene.columns.items():
        if shares := [1 / len(tables) for tables in scene.other_columns_tables if table in tables]:
            values[row] = min(sum(shares), 1), scene.catalog.name(table)
    return values


@_evidence("it only points to another table")
def foreign_key(scene: Scene) -> Values:
    return {row: 1 for row in scene.columns if scene.world.entities[row].related}
