"""Find a phrase that singles a thing out, among those that someone might use for it."""

from collections.abc import Iterator
from itertools import islice

from spacy_disambig.authoring.probe import Probe, listed_names
from spacy_disambig.authoring.scopes import Thing
from spacy_disambig.dialogue.labels import called, label_entities
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.wording import fill, with_adjective
from spacy_disambig.lang.words import content_words, split_words
from spacy_disambig.mentions.phrase import DEEPEST_NESTING
from spacy_disambig.world.entity import Entity
from spacy_disambig.world.world import World

_MOST_NOUNS = 3  # of an entity's names, those that are tried with every adjective and place
_MOST_TRAITS = 12
_MOST_HOLDERS = DEEPEST_NESTING  # the nearest places and owners; of the others, only the outermost is tried
_MOST_RIVALS = 5
_MOST_DETAILS = 8  # words of a description


def own_phrase(probe: Probe, thing: Thing) -> str | None:
    """The plainest phrase that links to it and to nothing else."""
    return next((phrase for phrase in phrases_for(probe, thing) if probe.singles_out(phrase, thing)), None)


def narrowed(probe: Probe, thing: Thing, name: str) -> str | None:
    """A phrase that singles it out from the others with this name: the name with something added, or its label."""
    entity = probe.entity(thing[0])
    phrases = [entity.label, *_narrowings(name, entity, probe.world)]
    return next((phrase for phrase in phrases if probe.singles_out(phrase, thing)), None)


def _names_of(entity: Entity) -> list[str]:
    return list(dict.fromkeys([entity.label, *(name.text for name in listed_names(entity))]))


def phrases_for(probe: Probe, thing: Thing) -> Iterator[str]:
    world, entity = probe.world, probe.entity(thing[0])
    names = _names_of(entity)
    yield from names
    for name in names[:_MOST_NOUNS]:
        yield from _narrowings(name, entity, world)
    if entity.part_of is not None and entity.id.startswith(f"{entity.part_of}."):
        yield entity.id  # a path such as orders.total, unlike other ids, is something that people type
    yield from _as_an_option(probe, thing)
    # The last resorts: all that is true of it at once, and what its description says.
    whole = modified(" ".join(_traits(entity)), entity.label, world).strip()
    yield from (whole, *_placed(whole, entity, world))
    yield from (modified(detail, entity.label, world) for detail in _details(entity, world))


def _narrowings(name: str, entity: Entity, world: World) -> Iterator[str]:
    said = set(world.key_of(name).split())
    for trait in _traits(entity):
        if not said.issuperset(world.key_of(trait).split()):
            yield modified(trait, name, world)
    yield from _placed(name, entity, world)
    for kind in kinds_of(entity):
        if not said.issuperset(world.key_of(kind).split()):
            yield from (modified(name, kind, world), modified(kind, name, world))


def modified(word: str, name: str, world: World) -> str:
    words = split_words(name, world.language)
    bare = name[words[1].start :] if len(words) > 1 and words[0].lex.role == Role.DEFINITE else name
    return with_adjective(bare, word, world.language)


def _traits(entity: Entity) -> list[str]:
    values = (value for values in entity.attributes.values() for value in values if not isinstance(value, bool))
    return [*(adjective.rpartition(":")[2] for adjective in entity.adjectives), *map(str, values)][:_MOST_TRAITS]


def kinds_of(entity: Entity) -> list[str]:
    return [kind.replace("_", " ") for kind in reversed(entity.kinds) if kind]


def _details(entity: Entity, world: World) -> list[str]:
    associates = (world.entities[world.rows[key]].label if key in world.rows else key for key in entity.associations)
    words = (word.text for word in content_words(entity.description or "", world.language))
    return list(islice((*associates, *words), _MOST_DETAILS))


def _placed(name: str, entity: Entity, world: World) -> Iterator[str]:
    """ "Gregor's hammer", "lamp in the hall", "lamp in the inn", "lamp in the hall in the inn"."""

    def word(template: str, **fields: str) -> str:
        return fill(world.language.questions[template], world.language, "", "", **fields)

    nested = name
    if entity.part_of is not None and world.profiles[world.rows[entity.part_of]].person:
        yield word("owner", owner=called(entity.part_of, world), name=name)
    around = world.holders(world.rows[entity.id])
    nearest, further = around[:_MOST_HOLDERS], around[_MOST_HOLDERS:]
    holders = [called(holder, world) for holder in (*nearest, *further[-1:])]
    yield from (word("place", name=name, place=holder) for holder in holders)
    for holder in holders[:_MOST_HOLDERS]:
        yield (nested := word("place", name=nested, place=holder))
    if len(holders) > 2:
        yield word("place", name=word("place", name=name, place=holders[0]), place=holders[-1])


def _as_an_option(probe: Probe, thing: Thing) -> Iterator[str]:
    """How a question would put it: "the guard with beard"."""
    if rivals := list(islice((other for other in probe.taken_for(thing) if other != thing), _MOST_RIVALS)):
        label = label_entities([probe.world.rows[other[0]] for other in (thing, *rivals)], probe.world)[0]
        if not is_numbered(label, 0, probe.world):
            yield label


def is_numbered(label: str, position: int, world: World) -> bool:
    """Whether a question had nothing but its place in the list to tell this option by."""
    return label.endswith(world.language.questions["kind"].format(name="", kind=position + 1))
