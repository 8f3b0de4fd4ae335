"""Sort plain `aliases` into the tiers that the resolver gives them already, so that their author can see and edit them.

An alias that would act differently once sorted stays where it is.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple

from spacy_disambig.authoring.naming import words_in_id
from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import split_segments
from spacy_disambig.lang.words import Word, split_words
from spacy_disambig.types import Json
from spacy_disambig.world.entity import Entity
from spacy_disambig.world.profile import Name
from spacy_disambig.world.reading.fields import read_texts
from spacy_disambig.world.world import World

TIER_FIELDS = {
    "primary_alias": "primary_aliases",
    "qualified_alias": "qualified_aliases",
    "ambiguous_alias": "ambiguous_aliases",
}

_EVERYDAY = "an everyday word, which as a primary alias would be linked in prose too. Move it if you want that"
_LABEL = "sorting would change which name the entity goes by. Give it a display name first"
_SPELLINGS = "shared in one spelling, but not in another"
_NO_WORDS = "it has no words"


class Unsorted(NamedTuple):
    entity: str
    alias: str
    reason: str


@dataclass(slots=True)
class Migration:
    data: Json
    changed: dict[str, Json] = field(default_factory=dict)  # the new fields of each entity that has any
    moved: Counter[str] = field(default_factory=Counter)  # by the field that they went to
    left: list[Unsorted] = field(default_factory=list)
    adjectives: dict[str, list[str]] = field(default_factory=dict)  # proposed, by entity


def migrate_world(data: Mapping[str, Any], world: World, adds_adjectives: bool = False) -> Migration:
    """`world` is `data`, loaded. Adjectives change how phrases fit, so they are written only on request."""
    entities = dict(data.get("entities", data))
    migration = Migration({**data, "entities": entities} if "entities" in data else entities)
    for entity_id, row in world.rows.items():
        if entity_id not in entities:
            continue
        homes, left = _sort(row, world)
        migration.moved.update(homes.values())
        migration.left += left
        if homes:
            entities[entity_id] = migration.changed[entity_id] = _rewritten(entities[entity_id], homes)
        if proposed := list(dict.fromkeys(_adjectives(row, world))):
            migration.adjectives[entity_id] = proposed
            if adds_adjectives:
                known = _as_list(entities[entity_id].get("adjectives"))
                entities[entity_id] = entities[entity_id] | {"adjectives": [*known, *proposed]}
                migration.changed[entity_id] = entities[entity_id]
    return migration


def migrate_translation(entities: Mapping[str, Any], world: World, adds_adjectives: bool = False) -> Migration:
    """`entities` are the translation's, as written. The names that it leaves to the world are not its to sort."""
    named = {
        key: fields for key, fields in entities.items() if world.translation.names(key) and isinstance(fields, dict)
    }
    migration = migrate_world({"entities": named}, world, adds_adjectives)
    for key in migration.adjectives if adds_adjectives else ():
        if not named[key].get("adjectives"):  # its first adjective would displace those of the world
            plain = [text for text in world.entities[world.rows[key]].adjectives if ":" not in text]
            migration.changed[key]["adjectives"][:0] = plain
    return migration


def _sort(row: int, world: World) -> tuple[dict[str, str], list[Unsorted]]:
    """The field for each alias that can move, and the reason for each that can't."""
    entity, homes, reasons = world.entities[row], {}, {}
    for alias in entity.aliases:
        spellings = [(key, name) for key, names in world.profiles[row].names.items() for name in names]
        tiers = {world.tier(row, key, name) for key, name in spellings if name.text == alias and name.tier is None}
        if len(tiers) != 1:
            reasons[alias] = _SPELLINGS if tiers else _NO_WORDS
        elif tiers == {"primary_alias"} and _is_everyday_nickname(alias, row, world):
            reasons[alias] = _EVERYDAY
        else:
            homes[alias] = TIER_FIELDS[tiers.pop()]
    if _label_after(entity, homes) != entity.label:
        reasons, homes = dict.fromkeys(homes, _LABEL) | reasons, {}
    return homes, [Unsorted(entity.id, alias, reason) for alias, reason in reasons.items()]


def _is_everyday_nickname(alias: str, row: int, world: World) -> bool:
    """ "The blade" for a famous sword. In a story, the ranker doubts it unless its author has sorted it."""
    profile, key = world.profiles[row], world.key_of(alias)
    words = [word for word in split_words(alias, world.language) if word.key == key]
    return profile.proper and key not in profile.label_words and any(word.lex.tags for word in words)


def _label_after(entity: Entity, homes: Mapping[str, str]) -> str:
    changes: Json = {"aliases": tuple(alias for alias in entity.aliases if alias not in homes)}
    for name in TIER_FIELDS.values():
        changes[name] = (*getattr(entity, name), *(alias for alias, home in homes.items() if home == name))
    return replace(entity, **changes).label


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value] if read_texts(value) else []


def _rewritten(fields: Mapping[str, Any], homes: Mapping[str, str]) -> Json:
    """New tiers stand where `aliases` stood, and the author's own stay where they are."""
    lists = {name: _as_list(fields.get(name)) for name in TIER_FIELDS.values()}
    lists["aliases"] = []
    changed = {*homes.values(), "aliases"}
    for value in _as_list(fields["aliases"]):
        for alias in read_texts(value):
            home = lists[homes.get(alias, "aliases")]
            if alias not in read_texts(home):
                home.append(value)
    result: Json = {}
    for name, value in fields.items():
        if name == "aliases":
            result |= {new: texts for new, texts in lists.items() if texts and (new == name or new not in fields)}
        else:
            result[name] = lists[name] if name in changed else value
    return result


def _adjectives(row: int, world: World) -> Iterator[str]:
    """What describes a shared noun: "rusty" in the name "rusty key", or "red" in the id red_lever."""
    profile, language = world.profiles[row], world.language
    shared = [name for names in profile.names.values() for name in names if world.is_shared_word(row, name.head)]
    if profile.person or not shared:
        return
    in_names = [word for name in shared for word in _before_head(name, language)]
    # In a proper name or an id, only a colour, a size or the like is sure to be true of it.
    sure = (word for word in (*in_names, *words_in_id(world.entities[row], world)) if word.key in language.contrasts)
    words = [*(() if profile.proper else in_names), *sure]
    known = profile.traits() | profile.heads | profile.landmarks | profile.second_heads
    yield from (word.text.lower() for word in words if word.key not in known)


def _before_head(name: Name, language: Language) -> Iterator[Word]:
    words = split_segments(split_words(name.text, language), language)[0].words
    for word, following in pairwise(words):
        if word.key == name.head:
            return
        is_part = word.joined or following.joined or word.possessive  # "well-worn"
        if word.lex.tags.startswith(Pos.ADJECTIVE) and not (is_part or word.lex.role or word.lex.number is not None):
            yield word
