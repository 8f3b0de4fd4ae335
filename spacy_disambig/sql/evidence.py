"""The evidence about a name in a plainly worded question. A table that the question names favours its own columns,
where in SQL it would rule the others out: "the names of the pilots" may be kept in `staff`.
"""

from collections.abc import Callable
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
from spacy_disambig.sql.statement import Wording

Measure = Callable[[int, Wording, Scene], Any]  # the value for one entity, given how the words fit its name

_USUAL_GAP = 0.25  # by which a synonym's cosine falls short of 1
_OPERATOR = Code("operator", "the word says what to do with the data", is_near_miss=False)


def _evidence(reason: str, weight: float = 0.0) -> Callable[[Measure], Measure]:
    """Register a feature of plain questions. They all need the scene, and each looks at one entity."""

    def register(measure: Measure) -> Measure:
        @wraps(measure)
        def column(table: Table, span: Span, situation: Situation) -> Column[Any] | None:
            scene: Scene | None = span.scene
            if scene is None:
                return None
            return table.column(lambda row: measure(row.index, scene.wording(row.index), scene))

        feature(reason, Kind.IDENTIFIER, weight=weight)(column)
        return measure

    return register


@constraint()
def operator(table: Table, span: Span, situation: Situation) -> Mask | None:
    """ "The number of" is no phone number."""
    scene: Scene | None = span.scene
    if scene is None or not scene.is_operator:
        return None
    return table.mask(lambda row: not scene.wording(row.index).is_whole, _OPERATOR)


# How the words are used, whichever entity they name.


@_evidence("part of a value", weight=-8.0)
def used_as_value(row: int, wording: Wording, scene: Scene) -> bool:
    return scene.is_value


@_evidence('"{}" says what to do with the data', weight=-6.0)
def used_as_operator(row: int, wording: Wording, scene: Scene) -> tuple[float, str] | None:
    return (1, scene.token.text) if scene.is_operator else None


@_evidence('"{}" is a verb here')
def used_as_verb(row: int, wording: Wording, scene: Scene) -> tuple[float, str] | None:
    return (1, scene.token.text) if scene.is_verb else None


@_evidence("it is what the turn asks for")
def asked_for(row: int, wording: Wording, scene: Scene) -> bool:
    return scene.is_asked_for


# How they fit its name.


@_evidence("in a plain question, even a whole name may be just a word", weight=-1.0)
def plainly_worded(row: int, wording: Wording, scene: Scene) -> bool:
    return wording.is_whole


@_evidence("a derived word")
def derived_word(row: int, wording: Wording, scene: Scene) -> bool:
    return wording.way == "derived"


@_evidence("a word of like meaning")
def similar_word(row: int, wording: Wording, scene: Scene) -> float:
    return (1 - wording.likeness) / _USUAL_GAP if wording.way == "similar" else 0


@_evidence("other words of the turn name it better")
def named_elsewhere(row: int, wording: Wording, scene: Scene) -> float:
    rivals = scene.naming.matches if wording.way == "derived" else [row]  # "the writers who have written"
    return 0 if wording.is_whole or scene.named_outright.isdisjoint(rivals) else 1 + scene.is_participle


@_evidence("not quite as it is written")
def inflected_name(row: int, wording: Wording, scene: Scene) -> bool:
    """Not for a table: "each pilot" is a row of Pilots."""
    return wording.is_inflected and not wording.unsaid and not scene.is_table(row)


@_evidence('"{}" was not said')
def name_unsaid(row: int, wording: Wording, scene: Scene) -> tuple[float, str] | None:
    return (wording.unsaid_share, " ".join(wording.unsaid)) if wording.unsaid else None


@_evidence("only says what its values stand for")
def label_unsaid(row: int, wording: Wording, scene: Scene) -> bool:
    return wording.is_headless and scene.words["labels"].issuperset(wording.unsaid)


@_evidence("the main word of its name was not said")
def head_unsaid(row: int, wording: Wording, scene: Scene) -> bool:
    return wording.is_headless and not label_unsaid(row, wording, scene)


@_evidence('"{}" is elsewhere in the turn')
def rest_said(row: int, wording: Wording, scene: Scene) -> tuple[float, str] | None:
    said = [key for key in wording.unsaid if stem_of_key(key, scene.world.language) in scene.stems]
    return (len(said) / len(wording.unsaid), " ".join(said)) if said else None


@_evidence('it describes "{}"', weight=-3.5)
def used_as_adjective(row: int, wording: Wording, scene: Scene) -> tuple[float, str] | None:
    return (1, scene.after.text) if wording.is_headless and scene.is_adjective else None


@_evidence('it only says which "{}"', weight=-1.5)
def before_a_noun(row: int, wording: Wording, scene: Scene) -> tuple[float, str] | None:
    """ "The *birth* city" is no `date_of_birth`."""
    lex = scene.after.lex
    is_noun = scene.after.is_word and not lex.role and lex.tags[:1] == Pos.NOUN and lex.key not in scene.words["labels"]
    return (1, scene.after.text) if is_noun and wording.unsaid and not scene.is_table(row) else None


@_evidence('"{}" says which, and is not in its name', weight=-4.0)
def other_modifier(row: int, wording: Wording, scene: Scene) -> tuple[float, str] | None:
    """ "The *work* address" is no `home_address`, least of all where "work" begins another column's name."""
    modifier = scene.modifier
    if modifier is None or not wording.unsaid or wording.is_headless or scene.is_table(row):
        return None
    names = (name for holder in scene.catalog.path(row)[-2:] for name in scene.catalog.spellings[holder])
    stems = {stem_of_key(key, scene.world.language) for name in names for key in name.keys}
    is_its_own = stem_of_key(modifier.lex.key, scene.world.language) in stems or scene.table_of(row) in scene.owner
    return None if is_its_own else (1 + scene.follows_column, modifier.text)


@_evidence("it only says how another column is given", weight=-6.0)
def label_of_column(row: int, wording: Wording, scene: Scene) -> bool:
    """ "The city *name*" and "the *name* of the city" are the column `city`, where no table has that name."""
    return scene.labels_column


@_evidence("the turn is about when that happened")
def dated_event(row: int, wording: Wording, scene: Scene) -> bool:
    is_dated = bool(wording.unsaid) and scene.words["times"].issuperset(wording.unsaid)
    return is_dated and scene.is_participle and scene.is_about_time


# For a table.


@_evidence("its rows are counted or picked")
def counted_table(row: int, wording: Wording, scene: Scene) -> bool:
    return scene.is_counted and scene.is_table(row)


@_evidence("its rows record what the verb says")
def event_table(row: int, wording: Wording, scene: Scene) -> bool:
    return scene.is_participle and scene.is_table(row) and not wording.unsaid and row not in scene.named_outright


@_evidence("a column of it is named")
def owning_table(row: int, wording: Wording, scene: Scene) -> bool:
    return scene.is_table(row) and any(row in tables for tables in scene.other_columns_tables)


# For a column.


@_evidence("its table, {}, is not joined to one that is named")
def other_table_named(row: int, wording: Wording, scene: Scene) -> tuple[float, str] | None:
    table = scene.table_of(row)
    if table is None or not scene.named or table in scene.named or table in scene.joined:
        return None
    return 1, scene.catalog.name(table)


@_evidence("it is said of {}")
def own_table_attached(row: int, wording: Wording, scene: Scene) -> tuple[float, str] | None:
    if (table := scene.table_of(row)) is None or table not in scene.attached:
        return None
    # "The id of the pilot" has all of `pilot_id`.
    names = scene.catalog.spellings[table]
    is_completed = wording.unsaid and any(set(wording.unsaid) <= set(name.keys) for name in names)
    return 2 if is_completed else 1, scene.catalog.name(table)


@_evidence("it is said of {}, which is not its table", weight=-2.0)
def other_table_attached(row: int, wording: Wording, scene: Scene) -> tuple[float, str] | None:
    """ "The name of each ward" is hardly that of a doctor."""
    table = scene.table_of(row)
    if table is None or not scene.said_of or table in scene.said_of:
        return None
    # But its rating may well be kept in a table of ratings.
    has_own = not scene.said_of.isdisjoint(map(scene.table_of, scene.naming.matches))
    return (
        (1, scene.catalog.name(min(scene.said_of))) if has_own or scene.token.lex.key in scene.words["labels"] else None
    )


@_evidence('"{}" is said of values')
def aggregated_column(row: int, wording: Wording, scene: Scene) -> tuple[float, str] | None:
    is_aggregated = scene.before.word in scene.words["aggregating"] and scene.before.word not in scene.words["counting"]
    return (1, scene.before.text) if is_aggregated and scene.table_of(row) is not None else None


@_evidence("other columns of {} are named")
def fellow_columns(row: int, wording: Wording, scene: Scene) -> tuple[float, str] | None:
    if (table := scene.table_of(row)) is None:
        return None
    share = sum(1 / len(tables) for tables in scene.other_columns_tables if table in tables)
    return (min(share, 1), scene.catalog.name(table)) if share else None


@_evidence("it only points to another table")
def foreign_key(row: int, wording: Wording, scene: Scene) -> bool:
    return scene.table_of(row) is not None and bool(scene.world.entities[row].related)
