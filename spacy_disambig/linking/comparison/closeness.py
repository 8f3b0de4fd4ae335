"""Which of a table's candidates the words fit most closely."""

from collections.abc import Callable
from operator import attrgetter

from spacy_disambig.linking.match import HeadMatch, Match
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table

_CLOSENESS = attrgetter("loose", "whole")


def explains_all(table: Table) -> bool:
    """It has candidates, and every word is true of them."""
    return any(not match.unexplained for match in table.matches)


def best_head(table: Table) -> HeadMatch:
    return min([match.head for match in table.nearest.matches], default=HeadMatch.NONE)


def has_noun(table: Table) -> bool:
    """The phrase's head is a name or the noun of one of them."""
    return any(match.head <= HeadMatch.NOUN for match in table.matches)


def closeness_test(table: Table, many: bool = False) -> Callable[[Match], bool]:
    """A whole name beats a part of one, and the very word beats its synonym."""
    least = min([match.loose for match in table.matches], default=0)
    if many or not any(match.whole and match.loose == least for match in table.matches):
        return lambda match: match.loose == least
    return lambda match: match.loose == least and (match.whole or _is_described_noun(match))


def closest(table: Table, many: bool = False) -> Table:
    if table.only or table is EMPTY or len(set(map(_CLOSENESS, table.matches))) <= 1:
        return table
    is_closest = closeness_test(table, many)
    return table.where(lambda row: is_closest(row.match))


def named_beyond_doubt(table: Table) -> Row | None:
    row = closest(table).only
    return row if row is not None and row.match.head <= HeadMatch.NOUN else None


def has_proper_name(table: Table) -> bool:
    """A proper name needs no telling apart: "see Gregor in the market"."""
    row = closest(table).only
    return row is not None and row.match.whole and row.profile.proper


def _is_described_noun(match: Match) -> bool:
    """ "The red ball" may also be a red thing called "ball". But the Yard Lamp beats a lamp that is in the yard."""
    return match.name is not None and match.name.length == 1 and not (match.uses_part or match.by_place)
