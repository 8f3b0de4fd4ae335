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
        self.size = 0


_INDEXES: "WeakKeyDictionary[World, _TagIndex]" = WeakKeyDictionary()


def rows_tagged(tag: str, world: World) -> list[int]:
    """Few worlds ever need the index, so it is made on first use. Rows are only ever appended, so it can catch up."""
    index = _INDEXES.setdefault(world, _TagIndex())
    for row in range(index.size, len(world.ids)):
        index.rows[make_tag(world.ids[row])].append(row)
    index.size = len(world.ids)
    rows = index.rows.get(tag[:SHORT].lower(), ())
    return [row for row in rows if world.rows.get(world.ids[row]) == row]
