"""Find a place by its kind and number: "the second floor" may be called "2F", "Level 2" or "2nd"."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.table.table import Table
from spacy_disambig.world.keys import WORD
from spacy_disambig.world.world import World


class NumberedPlace(NamedTuple):
    positions: tuple[int, int]  # of the number and the kind
    ids: frozenset[str]


def numbered_places(said: Said, left: list[int]) -> Iterator[NumberedPlace]:
    """Those that the words name: "second floor", "floor 2"."""
    words = said.words
    for i in left:
        if (number := words[i].lex.number) is None:
            continue
        j = i + 1 if words[i].lex.ordinal else i - 1
        if j in left and (ids := places_numbered(words[j].key, number, said.world)):
            yield NumberedPlace((min(i, j), max(i, j)), ids)


def places_numbered(kind: str, number: int, world: World) -> frozenset[str]:
    key = ("numbered places", kind, number)
    known: frozenset[str] | None = world.memo.get(key)
    if known is None:
        labels = (str(number), f"{number}.", f"{number}{kind[:1]}", f"{kind[:1]}{number}")
        places = Table.having(world, [WORD + kind]).where(
            lambda row: (
                row.holds_things
                and (kind in row.profile.kinds or kind in row.profile.heads)
                and any(label in row.profile.name_words for label in labels)
            )
        )
        known = world.memo.keep(key, places.ids())
    return known
