"""Write tagged labels, and find the entities that a tag may stand for."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from weakref import WeakKeyDictionary

from spacy_disambig.lang.language import Language
from spacy_disambig.prompts.ids import Id
from spacy_disambig.world.tags import SHORT, SIGN, make_tag
from spacy_disambig.world.world import World


def tagged_labels(name: str, entity_id: Id, language: Language, shortest: int = SHORT) -> Iterator[str]:
    """Ever longer tags, for as long as the shorter ones are taken."""
    for length in count(shortest, SHORT):
        yield language.prompts["tagged"].format(name=name, tag=SIGN + make_tag(str(entity_id), length)).strip()


class _TagIndex:
    def __init__(self) -> None:
        self.rows: dict[str, list[int]] = defaultdict(list)
        self.tags: list[str] = []  # by row


_INDEXES: "WeakKeyDictionary[World, _TagIndex]" = WeakKeyDictionary()


def rows_tagged(tag: str, world: World) -> list[int]:
    """Few worlds ever need the index, so it is made on first use, and catches up with the rows added since."""
    index = _INDEXES.setdefault(world, _TagIndex())
    while world.freed_from is not None and len(index.tags) > world.freed_from:
        index.rows[index.tags.pop()].pop()
    world.freed_from = None
    for row in range(len(index.tags), len(world.ids)):
        index.tags.append(make_tag(world.ids[row]))
        index.rows[index.tags[row]].append(row)
    rows = index.rows.get(tag[:SHORT].lower(), ())
    return [row for row in rows if world.rows.get(world.ids[row]) == row]
