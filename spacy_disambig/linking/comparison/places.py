"""Find a place by its kind and number: "the second floor" may be called "2F", "Level 2" or "2nd"."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.bearings import may_be_of_holder
from spacy_disambig.linking.table.table import Table
from spacy_disambig.world.keys import WORD
from spacy_disambig.world.world import World


class NumberedPlace(NamedTuple):
    positions: tuple[int, int]  # of the number and the kind
    ids: frozenset[str]


def numbered_places(words: Sequence[Word], positions: list[int], world: World) -> list[NumberedPlace]:
    """Those that the words at these positions name: "second floor", "floor 2"."""
    found = []
    for i in positions:
        if (number := words[i].lex.number) is None:
            continue
        j = i + 1 if words[i].lex.ordinal else i - 1
        may_be_kind = j in positions and may_be_of_holder(WORD + words[j].key, world)
        if may_be_kind and (ids := _places_numbered(words[j].key, number, world)):
            found.append(NumberedPlace((min(i, j), max(i, j)), ids))
    return found


def _places_numbered(kind: str, number: int, world: World) -> frozenset[str]:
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
