"""Tell apart what no words do: "apple #k4m2".

A tag is made from the id alone. A running number would pass to another apple when the first is eaten.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from hashlib import shake_128
from itertools import count
from weakref import WeakKeyDictionary

from spacy_disambig.prompts.ids import Id
from spacy_disambig.world.world import World

SHORT, LONG = 4, 8
# By turns, so that a tag is never a word or a number.
_ALPHABETS = ("bcdfghjkmnpqrstvwxz", "0123456789")
TAG = re.compile(r"(?:[{}][{}]){{2,}}".format(*_ALPHABETS), re.IGNORECASE)


def make_tag(entity_id: Id, length: int = SHORT) -> str:
    """A longer tag begins with the shorter one."""
    digest = shake_128(str(entity_id).encode(errors="replace")).digest(length)
    return "".join(_ALPHABETS[i % 2][byte % len(_ALPHABETS[i % 2])] for i, byte in enumerate(digest))


def tagged_labels(name: str, entity_id: Id, template: str, shortest: int = SHORT) -> Iterator[str]:
    """Ever longer tags, for as long as the shorter ones are taken."""
    return (template.format(name=name, tag=make_tag(entity_id, length)).strip() for length in count(shortest, SHORT))


class _TagIndex:
    def __init__(self) -> None:
        self.rows: dict[str, list[int]] = defaultdict(list)
        self.size = 0


_INDEXES: "WeakKeyDictionary[World, _TagIndex]" = WeakKeyDictionary()


def rows_tagged(tag: str, world: World) -> list[int]:
    """Few worlds ever need the index, so it is made on first use. Rows are only ever appended, so it can catch up."""
    index = _INDEXES.setdefault(world, _TagIndex())
    for row in range(index.size, len(world.entities)):
        index.rows[make_tag(world.entities[row].id)].append(row)
    index.size = len(world.entities)
    rows = index.rows.get(tag[:SHORT].lower(), ())
    return [row for row in rows if world.rows.get(world.entities[row].id) == row]
