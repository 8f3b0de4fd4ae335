"""Word a question by what differs between its options: name, adjective, owner, place, kind."""

from collections.abc import Callable, Sequence

from spacy_disambig.lang.words import is_article, split_words
from spacy_disambig.world.world import World

_MOST_LISTED = 6


def word_question(rows: Sequence[int], world: World) -> str:
    templates = world.language.questions
    *firsts, last = list(dict.fromkeys(label_options(rows[:_MOST_LISTED], world)))
    options = templates["last_separator"].join(filter(None, [templates["separator"].join(firsts), last]))
    return templates["choose" if len(rows) <= _MOST_LISTED else "many"].format(options=options, count=len(rows))


def label_options(rows: Sequence[int], world: World) -> list[str]:
    labels = [world.entities[row].label for row in rows]
    for distinguish in _DISTINGUISHERS:
        for label in dict.fromkeys(labels):
            alike = [i for i, other in enumerate(labels) if other.casefold() == label.casefold()]
            longer = [distinguish(label, rows[i], [rows[j] for j in alike], world) for i in alike]
            if len(set(longer)) > 1:
                for i, text in zip(alike, longer, strict=True):
                    labels[i] = text
    return [_with_article(label, row, world) for label, row in zip(labels, rows, strict=True)]


def _with_article(label: str, row: int, world: World) -> str:
    words = split_words(label, world.language)
    needs_none = (
        not words
        or is_article(words[0])
        or (words[0].possessive and label[0].isupper())
        or (world.profiles[row].proper and not world.is_place(row))
    )
    return label if needs_none else world.language.questions["definite"].format(name=label)


def _called(id_or_label: str, world: World) -> str:
    if id_or_label not in world.rows:
        return id_or_label.replace("_", " ")
    row = world.rows[id_or_label]
    return _with_article(world.entities[row].label, row, world)


def _adjectives(row: int, world: World) -> list[str]:
    entity = world.entities[row]
    values = (value for values in entity.attributes.values() for value in values if isinstance(value, str))
    return [*(adjective.rpartition(":")[2] for adjective in entity.adjectives), *values]


def _by_adjective(label: str, row: int, alike: list[int], world: World) -> str:
    shared = set.intersection(*(set(_adjectives(other, world)) for other in alike))
    own = " ".join(adjective for adjective in _adjectives(row, world) if adjective not in shared)
    return world.language.questions["adjective"].format(adjective=own, name=label) if own else label


def _by_owner(label: str, row: int, alike: list[int], world: World) -> str:
    owner = world.entities[row].part_of
    return world.language.questions["owner"].format(owner=_called(owner, world), name=label) if owner else label


def _by_place(label: str, row: int, alike: list[int], world: World) -> str:
    place = world.place_of(row)
    return world.language.questions["place"].format(place=_called(place, world), name=label) if place else label


def _by_kind(label: str, row: int, alike: list[int], world: World) -> str:
    kind = world.entities[row].subtype or world.entities[row].type
    return world.language.questions["kind"].format(kind=kind.replace("_", " "), name=label) if kind else label


_DISTINGUISHERS: tuple[Callable[[str, int, list[int], World], str], ...] = (
    _by_adjective,
    _by_owner,
    _by_place,
    _by_kind,
)
