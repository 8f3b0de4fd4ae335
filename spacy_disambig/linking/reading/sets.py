"""Settle how many things a phrase means: one, "the biggest", "the lights", "both keys", "all but the red one"."""

from collections.abc import Set

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Scale
from spacy_disambig.linking.match import Fit, HeadMatch, Span, closest
from spacy_disambig.linking.retrieval.lookup import Scope
from spacy_disambig.linking.table.groups import (
    blank_fits,
    divide_by_degree,
    divide_by_holders,
    drop_rows,
    headcount,
    keep_rows,
    row_set,
)
from spacy_disambig.linking.table.joins import everything_inside
from spacy_disambig.world.world import World


def fill_everything(span: Span, world: World, scope: Scope, location: str | None) -> None:
    """ "Drop all" means the things in scope, or else those here. It never means the whole world, nor its people."""
    if span.open:
        here = [] if location is None else everything_inside([(None, location)], world, scope)
        span.fits, span.open, span.unknown = here or blank_fits(scope or (), world), False, True
    span.fits = [fit for fit in span.fits if _is_loose_thing(fit.row, world, span)]


def _is_loose_thing(row: int, world: World, span: Span) -> bool:
    entity = world.entities[row]
    is_fixed = world.profiles[row].person or (entity.type or "").lower() in world.language.place_types
    is_root = entity.location is None and entity.part_of is None and world.holds_things(entity.id)
    return not (is_fixed or is_root) and (entity.part_of is None or bool(span.qualifiers))


def settle_number(span: Span, world: World) -> None:
    phrase, head = span.phrase, span.head
    plural = head is not None and (head.lex.plural or (head.lex.role == Role.PROFORM and head.lex.number is None))
    if phrase.one_of:
        plural, phrase.count = False, None
    if phrase.quantifier == Role.BOTH and not plural and span.words:
        phrase.quantifier = ""  # "both the lamp and the key"
    span.many = _is_collective(span, world) or bool(phrase.quantifier) or (plural and not _is_plural_name(span, world))
    if plural and not span.many:
        span.fits = _as_written(span, world)
    span.fits = closest(span.fits, span.many)
    _compare(span, world)
    if span.many and len(span.fits) > 1 and span.fits[0].unexplained:
        # A word that is not on record never widens into a set: "the garage fans" is not all the fans.
        described = [fit for fit in span.fits if not fit.unrecorded]
        span.narrow(described, f'"{" ".join(span.fits[0].unrecorded)}" is not on record')


def _is_collective(span: Span, world: World) -> bool:
    """ "The lighting" and "the seating" are all the lights and seats."""
    head = span.head
    if head is None or Pos.GERUND not in head.lex.tags or len(span.fits) < 2:
        return False
    return all(head.lex.root in world.profiles[fit.row].heads for fit in span.fits)


def _as_written(span: Span, world: World) -> list[Fit]:
    """The entities that have this very plural as a name: "Customers", "gold crowns"; or as part of one: "Silas"."""
    head = span.head
    assert head is not None
    named = [fit for fit in span.fits if fit.name is not None and fit.name.plural and not fit.uses_part]
    if named or head.lex.tags:
        return named
    return [fit for fit in span.fits if head.lex.form in world.profiles[fit.row].written]


def _is_plural_name(span: Span, world: World) -> bool:
    fits = _as_written(span, world)
    # Where several things are each called both "tool" and "tools", the plural is no name of any one.
    each_is_also_singular = len(fits) > 1 and all(
        fit.name is not None and any(not name.plural for name in world.profiles[fit.row].names.get(fit.name.head, ()))
        for fit in fits
    )
    return bool(fits) and not each_is_also_singular


def _compare(span: Span, world: World) -> None:
    if span.phrase.comparison is None or not span.fits:
        return
    word, lowers = span.phrase.comparison
    span.fits = divide_by_degree(span.fits, word.lex.root, world)
    extremes = at_the_extreme(span.fits, word.lex.root, lowers, world)
    span.fits = extremes or span.fits
    for fit in span.fits:
        if extremes:
            fit.matched += (word.text,)
        else:
            fit.unrecorded += (word.text,)


def at_the_extreme(fits: list[Fit], adjective: str, lowers: bool, world: World) -> list[Fit]:
    """Those that are the most so, or with `lowers` the least. None, if the world gives no way to measure them."""
    for scale in world.language.scales:
        if adjective in scale.ranks and (sizes := _measure(fits, scale, world)):
            extreme = (max if (scale.ranks[adjective] > 0) != lowers else min)(sizes.values())
            return [fit for fit in fits if sizes.get(fit.row) == extreme]
    return []


def _measure(fits: list[Fit], scale: Scale, world: World) -> dict[int, float]:
    """By a numeric attribute where there is one, else by adjectives; a thing with none is of the middle size."""
    profiles = {fit.row: world.profiles[fit.row] for fit in fits}
    for attribute in scale.attributes:
        if numbers := {row: p.measures[attribute] for row, p in profiles.items() if attribute in p.measures}:
            return numbers
    ranks = {
        row: [scale.ranks[key] for key in p.traits() | p.name_words if key in scale.ranks]
        for row, p in profiles.items()
    }
    return {row: max(found, key=abs, default=0) for row, found in ranks.items()} if any(ranks.values()) else {}


def narrow_set(span: Span, holders: Set[str], world: World, location: str | None) -> None:
    """A plural means those of the owners and places that the turn names; a bare one means those that are here."""
    phrase = span.phrase
    count = phrase.number
    qualified = any(fit.matched for fit in span.fits)
    if not span.qualifiers and not _keep_inside(span, holders, world):
        too_many = count is not None and headcount(span.fits) > count
        if location is not None and (too_many or not (phrase.quantifier or qualified)):
            _keep_inside(span, {location}, world)
    for qualifier in span.qualifiers:
        in_doubt = len({frozenset(rows) for rows in qualifier.holds.values()}) > 1 and not qualifier.many
        if in_doubt and not (location in world.rows and world.rows[location] in qualifier.holds):
            span.uncertain_set = True  # "the lights in the bedroom", with two bedrooms
        elif in_doubt and location is not None:
            _keep_inside(span, {location}, world)
    if count is not None and span.fits and headcount(span.fits) != count:
        if headcount(span.fits) > count:
            span.uncertain_set = True
        elif phrase.quantifier or phrase.determiner == Role.DEFINITE or len(span.fits) > 1:  # else a kind: "5 arrows"
            span.narrow([], f"there are fewer than {count}")


def _keep_inside(span: Span, holders: Set[str], world: World) -> bool:
    fits = divide_by_holders(span.fits, holders)
    kept = [fit for fit in fits if holders and not holders.isdisjoint(world.holders(fit.row))]
    span.fits = kept or span.fits
    return bool(kept)


def exclude(span: Span, exception: Span) -> None:
    """Take out whatever the exception could mean. One that is not understood leaves the whole set in doubt."""
    inside = keep_rows(exception.fits, row_set(span.fits))
    excluded = row_set(closest(inside, many=any(word.lex.plural for word in exception.words)))
    kept = drop_rows(span.fits, excluded)
    understood = exception.unknown or bool(inside) or any(fit.head <= HeadMatch.NOUN for fit in exception.fits)
    is_described = exception.phrase.proform is not None and all(
        word.lex.tags[:1] == Pos.ADJECTIVE for word in exception.words
    )
    span.narrow(kept if understood or is_described else [], "an exception leaves it out, or may")
    span.end = max(span.end, exception.end)
