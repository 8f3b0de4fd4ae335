"""Every constraint and every feature is registered here, by a decorator, and only this module calls them.

Each is a function of a table, its span and the situation, and changes none of them. A constraint returns a mask of the
rows to rule out, with a code. A feature returns a column, whose values the model weighs. All the constraints of a stage
see the same table, and so do all the features, so the order in which they are registered decides nothing.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from enum import IntEnum, auto
from functools import cache
from inspect import signature
from typing import Any, Final, NamedTuple, TypeVar

from spacy_disambig.linking.match import Term
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import NOTHING, Column, Mask, Table

Find = Callable[[Table, Span, Any], Mask | None]
# A value in a feature's column is its strength, or a tuple of the strength and the details for its reason.
Measure = Callable[[Table, Span, Any], Column[Any] | None]
Function = TypeVar("Function", bound=Callable[..., Any])

_new = tuple.__new__  # twice as quick as calling a NamedTuple


class Stage(IntEnum):
    """When a constraint is applied. One that compares rows with each other comes after those that it builds on.

    Up to COUNT there is only a `Setting`, since the matcher keeps no history. Up to COVERAGE the span has only its
    words and head, and the setting only its scope, since those results are cached.
    """

    SCOPE = auto()  # before the words are compared
    WORDS = auto()  # after each comparison
    COVERAGE = auto()  # among those left: which explain the most words
    PHRASE = auto()  # before its qualifiers are attached
    QUALIFIED = auto()  # after them
    NAME = auto()  # among those left: which are called just that
    DEGREE = auto()  # among those: "the biggest"
    SET = auto()  # how far a plural reaches
    COUNT = auto()  # and what it leaves out
    CONTEXT = auto()  # in the whole `Situation`
    SALIENCE = auto()  # among those left: "the other one"


class Kind:
    """Flags for the kinds of span that a feature is about."""

    PHRASE: Final = 1
    PRONOUN: Final = 2
    PARTICIPANT: Final = 4  # "I", and "you" where the addressee is given
    REPLY: Final = 8
    IDENTIFIER: Final = 16  # a name in a statement about a database
    LISTENER: Final = 32  # any other "you"
    SCANNED: Final = 64  # a name that the scan found
    NAMED: Final = PHRASE | IDENTIFIER | SCANNED
    THIRD_PERSON: Final = NAMED | PRONOUN
    ANY: Final = THIRD_PERSON | PARTICIPANT | LISTENER | REPLY


class Needs:
    """Flags for what a feature needs in order to say anything. Without it, it is not called, which saves time."""

    RIVALS: Final = 1
    LOCATION: Final = 2
    HISTORY: Final = 4
    HISTORY_OR_TOPICS: Final = 8
    VECTORS: Final = 16
    GUESSES: Final = 32  # a candidate whose noun is only guessed at
    # In the world.
    CUES: Final = 64
    CONCEPTS: Final = 128
    RELATIONS: Final = 256


class Constraint(NamedTuple):
    find: Find
    stages: tuple[Stage, ...]


class Feature(NamedTuple):
    measure: Measure
    reason: str | Callable[..., str]  # a template for a value's details, or a function of its strength and details
    kinds: int
    needs: int
    singles_out: bool  # it picks a few from many, so it grows with their number
    doubts: bool  # it says that the words may be no reference at all
    reads_terms: bool  # it is measured after the others, whose values are then in `row.terms`
    weight: float  # until weights.toml has one for it


CONSTRAINTS: dict[str, Constraint] = {}
FEATURES: dict[str, Feature] = {}


def constraint(*stages: Stage) -> Callable[[Function], Function]:
    """By default it is applied at `Stage.CONTEXT`."""
    if not all(isinstance(stage, Stage) for stage in stages):
        raise TypeError("Write @constraint() with its brackets, and only stages between them.")

    def register(find: Function) -> Function:
        _add(CONSTRAINTS, find.__name__, Constraint(find, stages or (Stage.CONTEXT,)))
        return find

    return register


def feature(
    reason: str | Callable[..., str],
    kinds: int = Kind.THIRD_PERSON,
    needs: int = 0,
    *,
    singles_out: bool = False,
    doubts: bool | Set[str] = False,
    reads_terms: bool = False,
    weight: float = 0.0,
    levels: Sequence[str] | Mapping[str, str] = (),
) -> Callable[[Function], Function]:
    """Its name is the function's. With `levels`, each has a weight, and the values are `Term`s that say which.

    Levels that come with reasons of their own are given as a dict, and a row may have a list of them.
    `doubts` may be the names of some levels.
    """
    if callable(reason) and "table" in signature(reason).parameters:
        raise TypeError('Give a feature its reason: @feature("the speaker has it").')

    def register(measure: Function) -> Function:
        for name in levels or [measure.__name__]:
            own = levels[name] if isinstance(levels, Mapping) else reason
            is_doubt = doubts if isinstance(doubts, bool) else name in doubts
            _add(FEATURES, name, Feature(measure, own, kinds, needs, singles_out, is_doubt, reads_terms, weight))
        return measure

    return register


def _add(registry: dict[str, Any], name: str, entry: object) -> None:
    if name in registry:
        raise ValueError(f'"{name}" is registered already. Give the function another name.')
    registry[name] = entry
    forget_selections()


def feature_names() -> tuple[str, ...]:
    """The model's columns."""
    return "crowd", *sorted(FEATURES.keys() - {"crowd"})


@cache
def registered() -> frozenset[str]:
    """The features' names, as a key that is quick to hash."""
    return frozenset(FEATURES)


def forget_selections() -> None:
    """Call it after changing CONSTRAINTS or FEATURES directly."""
    registered.cache_clear()
    _constraints_at.cache_clear()
    _features_for.cache_clear()


@cache
def _constraints_at(stage: Stage) -> list[Find]:
    return [entry.find for entry in CONSTRAINTS.values() if stage in entry.stages]


@cache
def _features_for(kind: int, at_hand: int, reads_terms: bool) -> list[tuple[str, Measure]]:
    return list(
        {
            entry.measure: (name, entry.measure)
            for name, entry in FEATURES.items()
            if entry.kinds & kind and entry.needs & at_hand == entry.needs and entry.reads_terms == reads_terms
        }.values()
    )


def constrain(span: Span, setting: Setting, *stages: Stage) -> Span:
    """The span, with the rows ruled out that the constraints of these stages mask."""
    if not span.table._rows or (span.phrase.chosen and span.phrase.entity):
        return span  # there is nothing to rule out, or the caller has said what it is
    for stage in stages:
        table, ruled_out = span.table, NOTHING
        for find in _constraints_at(stage) if table._rows else ():
            if (mask := find(table, span, setting)) is not None and mask._cells:
                ruled_out += mask
        if ruled_out is not NOTHING:
            span = span.with_table(table.without(ruled_out))
    return span


def measure(span: Span, situation: Setting, kind: int, at_hand: int) -> Table:
    """The span's table, with each row's evidence in its `terms`. `at_hand` is the `Needs` that are met."""
    table = _measure(_features_for(kind, at_hand, False), span.table, span, situation)
    return _measure(last, table, span, situation) if (last := _features_for(kind, at_hand, True)) else table


def measure_some(names: Iterable[str], span: Span, situation: Setting, kind: int, at_hand: int) -> Table:
    """The same for these features alone."""
    wanted = set(names)
    features = [entry for entry in _features_for(kind, at_hand, False) if entry[0] in wanted]
    return _measure(features, span.table, span, situation)


def _measure(features: list[tuple[str, Measure]], table: Table, span: Span, situation: Setting) -> Table:
    terms: list[tuple[Row, Term]] = []
    for name, measure in features:
        if (column := measure(table, span, situation)) is not None:
            for row, value in column._cells:
                if type(value) is tuple:
                    value = _new(Term, (name, value[0], value[1:]))
                elif type(value) is list:
                    terms += [(row, term) for term in value]
                    continue
                elif type(value) is not Term:
                    value = _new(Term, (name, float(value), ()))
                terms.append((row, value))
    return table.with_terms(terms) if terms else table
