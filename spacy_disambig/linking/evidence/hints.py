"""Evidence from words that favour some of a phrase's candidates without ruling out the rest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from spacy_disambig.lang.shape import noun_of
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.linking.comparison.attributes import (
    attribute_beside,
    is_plain_trait,
    plain_attributes,
    values_meant,
)
from spacy_disambig.linking.comparison.relations import IS_RIGHT_BY, RELATIONS
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.comparison.words import compare_words
from spacy_disambig.linking.match import BLANK
from spacy_disambig.linking.registry import Kind, Needs, feature
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.joins import join
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Column, Table
from spacy_disambig.world.reach import Link
from spacy_disambig.world.world import World

Hint = Callable[[Row], tuple[Any, ...] | None]

_LOOSE_POSITION = 0.6  # "on the right" is true of more than the rightmost
_BARE_LANDMARK = 0.4  # "on the plinth" says only that it is on something


def describing_words(span: Span) -> list[list[Word]]:
    """Its own words, and those of each remark about it."""
    return [span.words, *(inner.phrase.words for inner in span.remarks if not inner.phrase.negated)]


def first_hint(table: Table, span: Span, hints: Iterable[Hint | None]) -> Column[tuple[Any, ...]] | None:
    """For each row, the first that bears on it. What is true of them all tells none apart, and a set needs no hint."""
    telling = [] if span.many else [hint for hint in hints if hint and not table.all(hint)]
    return table.column(lambda row: next(filter(None, (hint(row) for hint in telling)), None)) if telling else None


@feature('"{}" is like "{}"', Kind.PHRASE, Needs.RIVALS, singles_out=True)
def resembles(table: Table, span: Span, situation: Situation) -> Column[tuple[Any, ...]] | None:
    """ "A white mane", where only the coat has a colour on record, and that is "light"."""
    shades = [word for words in describing_words(span) for word in words if word.key in situation.world.shades]
    return first_hint(table, span, [partial(_of_that_shade, word) for word in shades]) if shades else None


def _of_that_shade(word: Word, row: Row) -> tuple[float, str, str] | None:
    meant = sorted(values_meant(word.key, row.world)) if word.text in row.match.unrecorded else ()
    return next(
        ((1, word.text, value) for value in meant if is_plain_trait(value, row.profile, row.world.language)), None
    )


@feature('"{}" suits it best', Kind.PHRASE, Needs.RIVALS, singles_out=True)
def position(table: Table, span: Span, situation: Situation) -> Column[tuple[Any, ...]] | None:
    """Of those on the left, the furthest; of those in the middle, the one that is so both across and down."""
    said, is_position = describing_words(span), situation.language.is_position
    places = [(words, i) for words in said for i, word in enumerate(words) if is_position(word.key)]
    if not places or any(word.lex.ordinal for words in said for word in words):  # "third row, on the right"
        return None
    return first_hint(table, span, (_most_so(table, words, i, situation.world) for words, i in places))


def _most_so(table: Table, words: Sequence[Word], i: int, world: World) -> Hint | None:
    language, word = world.language, words[i]
    meant = sorted(values_meant(word.key, world))
    axes = [axis for key in meant for axis in world.axes.get(key, ())]

    def named(row: Row) -> str | None:
        return attribute_beside(words, i, row.profile, world)

    def degree(row: Row) -> float:
        profile = row.profile
        for name, sign in axes:
            if name in profile.measures:
                return sign * profile.measures[name]
        return 1 if named(row) else len({name for key in meant for name in plain_attributes(key, profile, language)})

    def is_placed(row: Row) -> bool:
        is_on_record = word.text in row.match.matched or any(name in row.profile.measures for name, _ in axes)
        return is_on_record and named(row) not in language.facing_attributes

    if not table.all(is_placed):
        return None
    best = max(table.distinct(degree))
    is_loose = bool(axes) and language.utmost.isdisjoint(other.key for other in words)
    return lambda row: (_LOOSE_POSITION if is_loose else 1, word.text) if degree(row) == best else None


@feature('"{}" is said of it, and true', Kind.PHRASE, Needs.RIVALS, singles_out=True)
def stated(table: Table, span: Span, situation: Situation) -> Column[tuple[Any, ...]] | None:
    """ "The guard has a scar" is likelier to be said of one who has, though the speaker may be wrong."""
    statements = [Said(inner.phrase.words, situation.world, False) for inner in span.remarks if inner.phrase.stated]

    def hint(row: Row) -> tuple[float, str] | None:
        match = BLANK
        for said in statements:
            match = compare_words(row, said, match)
        return (1, " ".join(match.matched)) if match.matched and not match.conflict else None

    return first_hint(table, span, [hint]) if statements else None


def _by_landmark(strength: float, label: str, words: str = "") -> str:
    return f'"{words}" may be {label}' if words else f"is right by {label}"


@feature(_by_landmark, Kind.PHRASE, Needs.RIVALS, singles_out=True)
def landmark(table: Table, span: Span, situation: Situation) -> Column[tuple[Any, ...]] | None:
    if not (span.qualifiers or span.remarks):
        return None
    world = situation.world
    near = (inner for inner in span.qualifiers if inner.phrase.link == "near" and not inner.phrase.negated)
    lost = (inner for inner in span.remarks if inner.phrase.link in ("in", "near", "with") and not inner.absorbed)
    hints = [_right_by(table, inner, world) for inner in near]
    return first_hint(
        table, span, hints + [_by_such_a_thing(inner, world) for inner in lost if not inner.phrase.negated]
    )


def _right_by(table: Table, inner: Span, world: World) -> Hint:
    """Whatever shares a room with the drum is near it, but less so than what is on it or on record as beside it."""
    tied = join(world, table, IS_RIGHT_BY, inner.table.where(lambda row: row.is_among(inner.holds.keys())))
    if not tied:
        return lambda row: None
    # Any of the landmarks will do for the reason.
    value, rows = (1, world.label_of(min(world.ids[holder] for holder in tied))), frozenset[int]().union(*tied.values())
    return lambda row: value if row.is_among(rows) else None


def _by_such_a_thing(inner: Span, world: World) -> Hint:
    """ "On the blue plinth", with no plinth on record, favours what is on something blue."""
    phrase, language = inner.phrase, world.language
    noun = None if phrase.proform or not phrase.words else noun_of(phrase.words, language)
    words = [word for word in phrase.words if word is not noun]
    if phrase.comparison is not None and not phrase.comparison[1]:
        words = [replace(phrase.comparison[0], lex=lexeme(phrase.comparison[0].lex.root, language)), *words]
    said = Said(words, world, is_name=False)
    guessed = inner.table.where(lambda row: row.match.guess).indexes()
    quote = " ".join(word.text for word in phrase.words or words or filter(None, [phrase.proform]))

    def hint(row: Row) -> tuple[float, str, str] | None:
        for other in _landmarks(row, phrase.link, bool(words)):
            match = compare_words(other, said)
            if not match.conflict and (match.matched or not words) and (not guessed or other.is_among(guessed)):
                label = "about itself" if other is row else other.entity.label
                return 1 if words or guessed else _BARE_LANDMARK, label, quote
        return None

    return hint


def _landmarks(row: Row, link: str, is_described: bool) -> Iterator[Row]:
    """The things, but not places, that an entity is on or beside. "In a red cloak" may be about the entity itself."""
    world = row.world
    if row.has_landmark:
        around = world.rows_of((*world.follow(row.index, Link.LOCATION), *row.entity.associations))
        related = join(world, Table([row]), RELATIONS[link], Table.of(world, set(around)))
        others = (Row(world, index) for index in around if index in related)
        yield from (other for other in others if not other.has_place_type)
    if is_described and (link == "with" or (link == "in" and row.profile.person)):
        yield row
