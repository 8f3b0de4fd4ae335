"""Find what differs among the variants of one product, from their attributes and their titles.

"Storm Parka - Navy / M" and "Storm Parka - Red / L" differ in colour and size, whether or not attributes say so.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from spacy_disambig.lang.colours import COLOUR
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.quantities import forms_of, split_pieces
from spacy_disambig.lang.words import lexeme
from spacy_disambig.world.world import World

MODEL, SIZE = "model", "size"  # as the language file's `variants.names` has them

MOST_VARIANTS = 1000
_FEW = 6  # whole titles are no burden up to here, so they stay unless they look like a catalog's
_SHORTEST_STEM = 2  # words that all the titles share
_SEPARATOR = re.compile(r"\s+[-–—/|]\s+|[,;]\s+|\s*[()\[\]]\s*")


class Aspect(NamedTuple):
    name: str  # as a question says it; empty where nothing shows what it is
    values: dict[str, list[int]]  # each as it is written, with the rows that have it
    is_ordered: bool  # from the least to the greatest
    is_model: bool = False


def aspects_of(rows: Sequence[int], world: World) -> list[Aspect]:
    """The aspects in which the entities differ. Empty unless they are variants of one product."""
    if not 1 < len(rows) <= MOST_VARIANTS:
        return []
    first = world.entities[rows[0]]
    family = first.label.partition(" ")[0], first.location, first.part_of
    for row in rows:
        entity = world.entities[row]
        if (entity.label.partition(" ")[0], entity.location, entity.part_of) != family or world.profiles[row].person:
            return []
    known: list[Aspect] | None = world.memo.get(("variants", *rows))
    return world.memo.keep(("variants", *rows), _read(rows, world)) if known is None else known


def is_colour(word: str, language: Language) -> bool:
    return language.is_colour(lexeme(word, language).key)


@lru_cache(maxsize=5000)
def value_key(text: str, language: Language) -> Hashable:
    """Equal for "1.5L" and "1500 ml", and for "L" and "large"."""
    quantities = language.quantities
    if amount := quantities.amount(text):
        number, unit = amount
        return (round(number * unit.factor, 6), unit.quantity) if unit and unit.factor else (number, unit and unit.name)
    return quantities.size(text) or "".join(form for form in forms_of(text) if form not in "-/")


def _read(rows: Sequence[int], world: World) -> list[Aspect]:
    language, names = world.language, world.language.quantities.aspect_names
    whole = [" ".join(world.entities[row].label.split()) for row in rows]
    titles, columns = whole, list[tuple[str, list[str]]]()
    is_one_title = len(set(whole)) == 1
    for name, values in _attributes(rows, world):
        cut = [_without(value, title) for value, title in zip(values, titles, strict=True)]
        is_shown = all(short != title for short, title in zip(cut, titles, strict=True))
        if is_shown or name in language.quantities.size_attributes or _kind(values, language) == COLOUR:
            columns.append((name.replace("_", " ").lower(), values))
            titles = cut if is_shown else titles
    for kind, values in _amounts(titles, language):
        columns.append((names.get(kind, ""), values))
        titles = [_without(value, title) for value, title in zip(values, titles, strict=True)]
    parts = [[part for part in _SEPARATOR.split(title) if part.strip(" -/,")] or [""] for title in titles]
    if len(set(map(len, parts))) > 1:
        return []
    stems, *details = ([" ".join(part.split()) for part in column] for column in zip(*parts, strict=True))
    for column in details:
        if len(set(column)) > 1:
            columns.append(_named(column, language))
    ends = _differing(stems)
    if len(set(stems)) > 1 and (kind := _kind(ends, language)):  # "Storm Parka Navy", "Storm Parka Red"
        columns.append((names.get(kind, ""), ends))
        stems = [_without(end, stem) for end, stem in zip(ends, stems, strict=True)]
    aspects = [aspect for name, values in columns if len((aspect := _aspect(name, values, rows, language)).values) > 1]
    # "The small drum or the large drum" reads well as it is. "The S parka" does not.
    measured = [
        aspect for aspect in aspects if aspect.is_ordered and not aspect.values.keys() <= language.contrasts.keys()
    ]
    is_listing = not is_one_title and (len(rows) > _FEW or all(map(_SEPARATOR.search, whole)))
    if not any(aspect.name for aspect in aspects) or not (measured or is_listing):
        return []
    if len(set(stems)) == 1:
        sizes = language.quantities.size_attributes
        is_sized = any(aspect.name in sizes or _kind(list(aspect.values), language) == SIZE for aspect in measured)
        is_plain = is_one_title and not is_sized
        return [] if is_plain or not stems[0] else aspects
    # Several models of one line: each must come in several variants, or these are just different products.
    is_one_line = _count_shared([stem.split() for stem in stems]) >= _SHORTEST_STEM or not _are_unlike(stems)
    if not is_one_line or stems == whole or 2 * len(set(stems)) > len(rows):
        return []
    return [_aspect(names.get(MODEL, ""), stems, rows, language)._replace(is_model=True), *aspects]


def _are_unlike(stems: list[str]) -> bool:
    """They differ in more than a word or two."""
    return any(len(rest.split()) > _SHORTEST_STEM for rest in _differing(stems))


def _attributes(rows: Sequence[int], world: World) -> Iterator[tuple[str, list[str]]]:
    """The attributes for which each entity has one value, and not all the same one."""
    for name in sorted(world.entities[rows[0]].attributes):
        found = [world.entities[row].attributes.get(name, ()) for row in rows]
        if all(len(values) == 1 and not isinstance(values[0], bool) for values in found):
            texts = [value if isinstance(value, str) else str(value).removesuffix(".0") for value, *_ in found]
            if len(set(texts)) > 1 and all(map(str.strip, texts)):
                yield name, texts


def _without(value: str, title: str) -> str:
    """The title less the last place where it has the value."""
    found = list(re.finditer(rf"(?<![\w.'’]){re.escape(value)}(?![\w'’]|\.\d)", title, re.IGNORECASE))
    return title[: found[-1].start()] + title[found[-1].end() :] if found else title


def _amounts(titles: list[str], language: Language) -> Iterator[tuple[str, list[str]]]:
    """The amounts that differ, such as "128GB" and "1TB", with their quantity."""
    each = [_amounts_in(title, language) for title in titles]
    for place in each[0]:
        if all(place in found for found in each) and len({found[place] for found in each}) > 1:
            yield place[0], [found[place] for found in each]


def _amounts_in(title: str, language: Language) -> dict[tuple[str, int], str]:
    """A title's amounts, keyed by their quantity and by their place among the amounts of that quantity."""
    found: dict[tuple[str, int], str] = {}
    pieces = split_pieces(title)
    for number, after in pairwise(pieces):
        unit = language.quantities.units.get(after.form)
        if unit and unit.factor and number.form[0].isdigit() and not title[: number.start][-1:].isalnum():
            place = sum(quantity == unit.quantity for quantity, _ in found)
            found[unit.quantity, place] = title[number.start : after.end]
    return found


def _differing(texts: list[str]) -> list[str]:
    """Each text without the words that they all begin and end with."""
    words = [text.split() for text in texts]
    start = _count_shared(words)
    end = _count_shared([own[start:][::-1] for own in words])
    return [" ".join(own[start : len(own) - end]) for own in words]


def _count_shared(lists: list[list[str]]) -> int:
    """The number of words that they all begin with."""
    return sum(1 for _ in takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False)))


def _named(values: list[str], language: Language) -> tuple[str, list[str]]:
    """A part of the titles may say what it is: "Size 8"."""
    name, rests = values[0].partition(" ")[0].lower(), [value.partition(" ")[2] for value in values]
    quantities = language.quantities
    is_heading = name in (*quantities.size_attributes, *quantities.aspect_names.values())
    if is_heading and all(rests) and all(value.lower().startswith(f"{name} ") for value in values):
        return name, rests
    return quantities.aspect_names.get(_kind(values, language), ""), values


def _kind(values: list[str], language: Language) -> str:
    distinct = set(values)
    if all(map(language.quantities.size, distinct)):
        return SIZE
    colours = sum(any(is_colour(form, language) for form in forms_of(value)) for value in distinct)
    is_short = all(0 < len(value.split()) <= 3 for value in distinct)
    return COLOUR if is_short and 2 * colours > len(distinct) else ""


def _aspect(name: str, values: list[str], rows: Sequence[int], language: Language) -> Aspect:
    keys = {value: value_key(value, language) for value in values}
    spellings: dict[Hashable, str] = {}
    having: dict[str, list[int]] = {}
    for value, row in zip(values, rows, strict=True):
        having.setdefault(spellings.setdefault(keys[value], value), []).append(row)
    sizes = language.quantities.size_order
    ranks = {
        value: key[0] if isinstance(key, tuple) else sizes.index(key)
        for key, value in spellings.items()
        if isinstance(key, tuple) or (isinstance(key, str) and key in sizes)
    }
    if len(ranks) < len(having):
        return Aspect(name, having, False)
    return Aspect(name, {value: having[value] for value in sorted(having, key=ranks.__getitem__)}, True)
