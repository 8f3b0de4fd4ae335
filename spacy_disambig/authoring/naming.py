"""Mends that give things new names. The author will think of better ones; these show that a name is enough."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count, islice

from spacy_disambig.authoring.findings import Edit, Mend, listing, quote
from spacy_disambig.authoring.probe import Probe, listed_names
from spacy_disambig.authoring.scopes import Thing
from spacy_disambig.authoring.wording import kinds_of, modified
from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.words import Word, content_words
from spacy_disambig.world.entity import Entity
from spacy_disambig.world.world import World

_NUMBERS_TRIED = 2
_MOST_NAMED = 50  # each name is tried among all the namesakes, and nobody would take so many made-up ones


def renamings(probe: Probe, things: Sequence[Thing]) -> Iterator[Mend]:
    """The mend that gives each a display name which singles it out, if such names are found."""
    return _naming(probe, things, _rename, "a display name of its own")


def new_aliases(probe: Probe, things: Sequence[Thing]) -> Iterator[Mend]:
    return _naming(probe, things, _add_alias, "an adjective, a place or a primary alias of its own")


def _naming(
    probe: Probe, things: Sequence[Thing], give: Callable[[Probe, Thing, str], list[Edit]], what: str
) -> Iterator[Mend]:
    if len(things) > _MOST_NAMED:
        return
    taken: set[str] = set()
    names, edits = [], []
    for thing in things:
        for name in _new_names(probe.entity(thing[0]), probe.world, taken):
            if probe.works(give(probe, thing, name), partial(probe.singles_out, name, thing)):
                break
        else:
            return
        taken.add(probe.world.key_of(name))
        names.append(name)
        edits += give(probe, thing, name)
    worded = [name for name in names if not name[-1].isdigit()]  # "sky 1" works, but nobody would write it
    example = f", such as {listing(map(quote, worded))}" if worded else ""
    yield Mend(f"Give {'it' if len(things) == 1 else 'each'} {what}{example}.", tuple(edits))


def _new_names(entity: Entity, world: World, taken: set[str]) -> Iterator[str]:
    """Its label with words from its id or its kind, or failing those with a number."""

    def is_free(name: str) -> bool:
        return world.key_of(name) not in taken and not world.named(world.key_of(name))

    said = set(world.key_of(entity.label).split())
    kinds = [kind for kind in kinds_of(entity) if said.isdisjoint(world.key_of(kind).split())]
    with_kinds = (modified(entity.label, kind, world) for kind in kinds if kind not in world.language.generic_types)
    yield from filter(is_free, (*_from_id(entity, said, world), *with_kinds))
    yield from islice(filter(is_free, (f"{entity.label} {number}" for number in count(1))), _NUMBERS_TRIED)


def words_in_id(entity: Entity, world: World) -> list[Word]:
    """An id often holds what the names leave out: red_lever, orrin_village. One with a serial number seldom does."""
    last_part = "" if any(map(str.isdigit, entity.id)) else re.split(r"[/.:]", entity.id)[-1]
    return content_words(last_part.replace("_", " "), world.language)


def _from_id(entity: Entity, said: set[str], world: World) -> Iterator[str]:
    words = words_in_id(entity, world)
    extra = [word for word in words if word.key not in said and word.lex.tags]
    if extra:
        text = " ".join(word.text for word in extra)
        follows = extra[-1] is words[-1] and extra[-1].lex.tags[0] == Pos.NOUN
        yield modified(entity.label, text, world) if follows else modified(text, entity.label, world)


def _rename(probe: Probe, thing: Thing, name: str) -> list[Edit]:
    """`name` would go on matching beside `display`, so whichever it has is replaced."""
    edits = []
    for entity in map(probe.entity, thing):
        key = probe.world.key_of(entity.label)
        shown = [old for old in listed_names(entity) if not old.is_alias and probe.world.key_of(old.text) == key]
        edits += [old.replaced(name) for old in shown] or [Edit.of(entity.id, "display", new=name)]
    return edits


def _add_alias(probe: Probe, thing: Thing, name: str) -> list[Edit]:
    return [Edit.of(entity_id, "primary_aliases", new=name) for entity_id in thing]
