"""Describe an entity so that none of its namesakes fits: "Alice of the mill", "red lever", "Gregor's hammer".

A question need only tell its options apart. A label in a prompt must hold against the whole world, and in words that
the resolver understands. It looks at a bounded number of entities, however many share the name.
"""

from collections.abc import Iterator, Set
from itertools import islice
from typing import NamedTuple

from spacy_disambig.dialogue.flags import still_fitting, telling_flag
from spacy_disambig.dialogue.labels import BY_HOLDER, BY_TRAIT, Distinguisher, by_state, by_state_in_one_room, called
from spacy_disambig.lang.wording import fill, with_adjective
from spacy_disambig.lang.words import content_words, is_article, split_words
from spacy_disambig.prompts.ids import UUID_SHAPE
from spacy_disambig.prompts.plain import plain_text
from spacy_disambig.world.world import World

MOST_COMPARED = 32  # more namesakes than this are not compared one by one
_MOST_SEARCHED = 256  # entities, when a block is narrowed by one word
_YIELDING_TIERS = (None, "ambiguous_alias", "partial_name")  # these lose to a display name


class Description(NamedTuple):
    text: str
    twins: list[int] | None  # the others that it fits; None where they are too many to list


def rows_known_by(word: str, world: World) -> set[int] | None:
    """The entities that have this word or are inside one that does. None if there are many."""
    rows = world.having(word)
    if len(rows) > _MOST_SEARCHED:
        return None
    inside = list(islice(world.walk_inside(world.entities[row].id for row in rows), _MOST_SEARCHED + 1))
    return None if len(inside) > _MOST_SEARCHED else {*rows, *inside}


def _by_home(label: str, row: int, alike: list[int], world: World) -> str:
    place = world.place_of(row)
    if place is None or not (world.profiles[row].person and world.profiles[row].proper):
        return label
    return fill(world.language.prompts["home"], world.language, name=label, place=called(place, world))


def _with_adjective(label: str, adjective: str, world: World) -> str:
    words = split_words(label, world.language)
    bare = label[words[1].start :] if len(words) > 1 and is_article(words[0]) else label
    return with_adjective(bare, adjective.replace("_", " "), world.language)


def _by_kind(label: str, row: int, alike: list[int], world: World) -> str:
    """ "Elf Alice", since the resolver reads the "Alice (elf)" of a question only as a reply to it."""
    kind = world.entities[row].kind
    is_telling = kind and kind.lower() not in world.language.generic_types
    return _with_adjective(label, kind, world) if kind and is_telling else label


# Words that go before the name come first, so that the steps can be added up: "Gregor's red hammer in the mill".
_STEPS: tuple[Distinguisher, ...] = (_by_kind, *BY_TRAIT, *BY_HOLDER, by_state)
_SINGLE_STEPS: tuple[Distinguisher, ...] = (_by_home, *BY_TRAIT, *BY_HOLDER, by_state, _by_kind)


class Describer:
    """It caches what it learns of the world, so make a new one for each call."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._facts: dict[int, set[str]] = {}

    def describe(self, row: int) -> Description:
        world, written = self.world, self.world.entities[row].label
        name, key = plain_text(written), world.key_of(written)
        if not key or key != world.key_of(name):  # the index can't say who else is called so once cleaned
            return Description(name, None)
        namesakes = world.named(key)
        label, others = (name, namesakes) if len(namesakes) <= MOST_COMPARED else self._narrow(name, row, namesakes)
        if others is None:
            return Description(name, None)
        rivals = [other for other in sorted(others) if other != row and self._is_rival(other, key)]
        return self._tell_apart(label, row, rivals, _STEPS if label == name else BY_TRAIT)

    def is_name_of_another(self, label: str, row: int) -> bool:
        return any(other != row for other in self.world.named(self.world.key_of(label)))

    def _is_rival(self, other: int, key: str) -> bool:
        label = self.world.entities[other].label
        return any(
            name.text == label or name.tier not in _YIELDING_TIERS for name in self.world.profiles[other].names[key]
        )

    def _narrow(self, name: str, row: int, block: Set[int]) -> tuple[str, Set[int] | None]:
        """Of a thousand doors, few are in the kitchen. Find them from the kitchen's side."""
        for label in self._first_steps(name, row):
            for word in sorted(self._added_words(name, label, row) & self._facts_of(row)):
                few = {other for other in rows_known_by(word, self.world) or () if other in block}
                if row in few and len(few) <= MOST_COMPARED:
                    return label, set(self._still_fitting(sorted(few), name, label, row))
        return name, None

    def _first_steps(self, name: str, row: int) -> Iterator[str]:
        for adjective in self.world.entities[row].adjectives:
            yield plain_text(_with_adjective(name, adjective.rpartition(":")[2], self.world))
        for step in (_by_home, *BY_HOLDER):
            yield plain_text(step(name, row, [row], self.world))

    def _tell_apart(self, label: str, row: int, rivals: list[int], steps: tuple[Distinguisher, ...]) -> Description:
        """By one thing that rules them all out, and failing that, by each thing that rules out some."""
        for step in _SINGLE_STEPS if rivals and steps is _STEPS else ():
            longer, left = self._try(step, label, row, rivals)
            if not left:
                return Description(longer, [])
        for step in steps:
            if rivals:
                label, rivals = self._try(step, label, row, rivals)
        return Description(label, rivals)

    def _try(self, step: Distinguisher, label: str, row: int, rivals: list[int]) -> tuple[str, list[int]]:
        longer = plain_text(step(label, row, [row, *rivals], self.world))
        if step not in (by_state, by_state_in_one_room):
            left = self._still_fitting(rivals, label, longer, row)
        elif longer == label or self.is_name_of_another(longer, row):
            left = rivals
        else:
            flag = telling_flag(row, [row, *rivals], self.world, step is by_state)
            left = still_fitting(flag, row, rivals, self.world) if flag else rivals
        return (longer, left) if len(left) < len(rivals) else (label, rivals)

    def _still_fitting(self, rivals: list[int], label: str, longer: str, row: int) -> list[int]:
        """A word rules a rival out if it is true of just one of the two: "in the mill", "without beard"."""
        synonyms = self.world.language.synonyms
        added = [synonyms.get(word, {word}) for word in self._added_words(label, longer, row)]

        def truths(of: int) -> list[bool]:
            return [not self._facts_of(of).isdisjoint(words) for words in added]

        own = truths(row)
        return [other for other in rivals if truths(other) == own]

    def _added_words(self, label: str, longer: str, row: int) -> set[str]:
        """None count if the longer label is of no use: it shows the id of a nameless place, or is another's name."""
        if longer == label or UUID_SHAPE.search(longer) or self.is_name_of_another(longer, row):
            return set()
        before, after = ({word.key for word in content_words(text, self.world.language)} for text in (label, longer))
        return after - before

    def _facts_of(self, row: int) -> set[str]:
        """The words that are true of an entity, or of its places, owners and associations."""
        if row not in self._facts:
            world = self.world
            around = (*world.holders(row), *world.entities[row].associations)
            words = (world.profiles[world.rows[i]].words() if i in world.rows else world.words_for(i) for i in around)
            self._facts[row] = world.profiles[row].words().union(*words)
        return self._facts[row]
