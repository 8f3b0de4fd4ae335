"""Hold a range against candidates: find the attribute that it is about, and whether each one's value lies in it."""

from collections.abc import Callable, Iterator
from math import floor, isinf, nextafter
from typing import NamedTuple

from spacy_disambig.lang.quantities import Unit
from spacy_disambig.lang.words import lexeme
from spacy_disambig.linking.match import NOT_TRUE, Match
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.ranges import Range
from spacy_disambig.world.profile import attribute_key
from spacy_disambig.world.world import World

OUT_OF_RANGE = NOT_TRUE._replace(name="out_of_range")

Verdict = Callable[[Row], bool | None]  # None where it is not on record

_SAMPLE = 20  # candidates, which show the longer names that attributes have here: `sale_price`


class Field(NamedTuple):
    name: str  # as a profile has it
    unit: Unit | None  # that its name gives: `weight_kg`


def range_test(said: Range, table: Table, world: World) -> Verdict | None:
    """None where no candidate has an attribute that the range could be about."""
    for fields in _fields(said, table, world):
        test = _test(said, fields, world)
        if table.any(lambda row: test(row) is not None):  # noqa: B023 - called at once
            return test
    return None


def with_verdict(match: Match, verdict: bool | None, said: Range) -> Match:
    """One with no value on record stays a candidate, but is linked only after a question."""
    if verdict is None:
        return match.with_unrecorded(said.text)._replace(needs_asking=True)
    return match.with_matched(said.text) if verdict else match.with_conflict(OUT_OF_RANGE.about(said.text))


def attributes_meant(said: Range, world: World) -> list[str]:
    """The likeliest first."""
    quantities, language = world.language.quantities, world.language
    if said.noun:
        alike = (names for names in quantities.attributes.values() if said.noun in names[:1])
        names = [said.noun, *next(alike, ())]
    else:
        kinds = [said.scale] if said.scale else [said.unit.quantity] if said.unit else quantities.bare
        names = [name for kind in kinds for name in quantities.attributes.get(kind, ())]
    return list(filter(None, dict.fromkeys(attribute_key(name, language) for name in names)))


def _fields(said: Range, table: Table, world: World) -> Iterator[list[Field]]:
    """Each list is one attribute, in all the units that it is recorded in."""
    language, units = world.language, world.language.quantities.units
    meant = attributes_meant(said, world)
    quantity = said.unit.quantity if said.unit else said.scale
    spelt = {lexeme(text, language).key: unit for text, unit in units.items() if unit.quantity == quantity}
    seen = sorted({name for row in table.first(_SAMPLE) for name in (*row.profile.measures, *row.profile.attributes)})
    for name in meant:
        own = {f"{name} {key}": unit for key, unit in spelt.items()}
        own |= {other: units[unit] for other in seen if (unit := other.removeprefix(f"{name} ")) in units}
        yield [Field(name, spelt.get(name)), *map(Field._make, own.items())]
    if said.unit and not said.noun:  # `stars`, `storage_gb`
        named = [Field(name, spelt[last]) for name in seen if (last := name.rpartition(" ")[2]) in spelt]
        yield named if len(named) == 1 else []
    longer = [name for name in seen if not set(meant[:1]).isdisjoint(name.split())]
    if len(longer) == 1:  # of `list_price` and `sale_price`, neither is the price
        yield [Field(longer[0], spelt.get(longer[0].rpartition(" ")[2]))]
    if said.unit and not said.noun:  # `size: "1.5 L"`, whatever its name
        written = {name for row in table.first(_SAMPLE) for name in _written_in(said.unit, row)}
        yield [Field(name, None) for name in written] if len(written) == 1 else []


def _written_in(unit: Unit, row: Row) -> Iterator[str]:
    for name in row.profile.attributes:
        amount = _written_amount(name, row)
        if amount and amount[1] and amount[1].quantity == unit.quantity:
            yield name


def _written_amount(name: str, row: Row) -> tuple[float, Unit | None] | None:
    language = row.world.language
    for attribute, values in row.entity.attributes.items():
        if len(values) == 1 and isinstance(values[0], str) and attribute_key(attribute, language) == name:
            return language.quantities.amount(values[0])
    return None


def _is_recorded(name: str, world: World) -> bool:
    return name in world.vocabulary.attributes or name in world.vocabulary.measures


def _test(said: Range, fields: list[Field], world: World) -> Verdict:
    limits = {field: _limits(said, field.unit) for field in fields if _is_recorded(field.name, world)}

    def test(row: Row) -> bool | None:
        profile = row.profile
        for field, ends in limits.items():
            if ends and field.name in profile.measures:
                return profile.measure_within(field.name, *ends)
            if field.name in profile.attributes and (amount := _written_amount(field.name, row)):
                ends = _limits(said, amount[1] or field.unit)
                return ends and ends[0] <= amount[0] <= ends[1]
        return None

    return test


def _limits(said: Range, unit: Unit | None) -> tuple[float, float] | None:
    """In the unit of the record. Where either has none, the numbers are taken as they are."""
    low, high = said.low, said.high
    if said.is_exact and said.unit and not said.unit.factor and low == floor(low):
        low, high = nextafter(low - 0.1, low), nextafter(high + 1, high)  # "$749" is said for 748.99 and 749.99
    if said.unit is None or unit is None or unit == said.unit:
        return low, high
    ends = []
    for end in (low, high):
        number = end if isinf(end) else round(end, 9)
        if (converted := said.unit.convert(number, unit)) is None:
            return None
        ends.append(converted if end == number else nextafter(converted, converted + (1 if end > number else -1)))
    return ends[0], ends[1]
