"""Look a name up: whole, as the end of a path, as part of a longer name, or as a slip for another."""

from collections.abc import Iterable, Sequence

from spacy_disambig.lang.typos import FOR_SUGGESTIONS
from spacy_disambig.sql.tokens import Part
from spacy_disambig.world.catalog import Catalog
from spacy_disambig.world.identifiers import Level, Spelling, spell

Matches = dict[int, Level]


def find_path(parts: Sequence[Part], catalog: Catalog) -> Matches:
    """The rows whose path ends in these parts. A path is as close as its least close part."""
    matches = catalog.named(spell(parts[-1].text, catalog.language), parts[-1].is_quoted)
    if len(parts) == 1:
        return matches
    found = {}
    for row, level in matches.items():
        holders = catalog.path(row)[-len(parts) : -1]
        pairs = zip(holders, parts, strict=False) if len(holders) == len(parts) - 1 else None
        levels = [catalog.level(up, spell(part.text, catalog.language), part.is_quoted) for up, part in pairs or ()]
        if levels and None not in levels:
            found[row] = _combined([level, *(level for level in levels if level is not None)], parts)
    return found


def _combined(levels: list[Level], parts: Sequence[Part]) -> Level:
    """In `crm."Orders"`, the quotes still tell `Orders` from `orders`."""
    is_exact = levels.count(Level.QUOTED) == sum(part.is_quoted for part in parts) > 0
    return Level.QUOTED if is_exact and max(levels) <= Level.SPELLING else max(levels)


def closest(matches: Matches) -> Matches:
    best = min(matches.values(), default=None)
    return {row: level for row, level in matches.items() if level == best}


def only(matches: Matches, rows: Iterable[int]) -> Matches:
    return {row: matches[row] for row in rows if row in matches}


def find_partial(said: Spelling, catalog: Catalog) -> Matches:
    """The rows with a name that has these words, in this order."""
    rows = set.intersection(*map(catalog.having, said.keys)) if said.keys else set()
    return {
        row: Level.PART for row in sorted(rows) if any(_has_in_order(name, said) for name in catalog.spellings[row])
    }


def _has_in_order(name: Spelling, said: Spelling) -> bool:
    remaining = iter(name.keys)
    return all(key in remaining for key in said.keys)


def find_near(said: Spelling, catalog: Catalog, loosely: bool = True) -> list[int]:
    """The rows with a name that is one slip away or, `loosely`, a few."""
    if not FOR_SUGGESTIONS.suspects(said.closed):
        return []
    names = FOR_SUGGESTIONS.corrections(said.closed, catalog.language.letters, catalog.closed_up)
    rows = {row for name in names for row in catalog.closed_up(name)}
    if loosely and not rows:
        rows = {row for row in catalog.opening_like(said) if _is_alike(said, row, catalog)}
    return sorted(rows)


def _is_alike(said: Spelling, row: int, catalog: Catalog) -> bool:
    return any(FOR_SUGGESTIONS.resembles(said.closed, name.closed) for name in catalog.spellings[row])


def suggest_for_path(parts: Sequence[Part], catalog: Catalog) -> list[int]:
    """What a path that leads nowhere may have been meant for: a like name in that place, or that name elsewhere."""
    last = spell(parts[-1].text, catalog.language)
    namesakes = list(closest(catalog.named(last)))
    alike = [*namesakes, *find_near(last, catalog), *find_partial(last, catalog)]
    if len(parts) == 1:
        return list(dict.fromkeys(alike))
    holders = set(find_path(parts[:-1], catalog) or find_near(spell(parts[-2].text, catalog.language), catalog))
    inside = [row for row in dict.fromkeys(alike) if not holders.isdisjoint(catalog.path(row)[:-1])]
    return [row for row in inside if row in namesakes] or inside or namesakes
