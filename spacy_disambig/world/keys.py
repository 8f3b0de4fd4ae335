"""The keys under which an entity is indexed.

Besides finding entities, the keys divide a block. A key's payload is equal only for entities that have the word in the
same way, so one of them can answer for all: linking/table/groups.py lists the questions that each key settles.
"""

from collections.abc import Hashable
from functools import lru_cache
from operator import attrgetter
from struct import pack, unpack
from sys import float_info

from spacy_disambig.lang.colours import COLOUR
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import content_words
from spacy_disambig.world.catalog import kind_of_type
from spacy_disambig.world.entity import Entity
from spacy_disambig.world.postings import hash_key
from spacy_disambig.world.profile import Profile
from spacy_disambig.world.spellings import spelling_keys

# A key is one of these characters and a text.
NAME, WORD = "n", "w"
SPELLING = "t"  # and another spelling of a piece of a name: see spellings.py
LOCATED, PART, CHILD, ASSOCIATED = "l", "p", "c", "r"  # and the id or label that it points to
NTH_ASSOCIATION, NTH_EVENT = "~", "!"  # and a number; the payload is the node
ASSOCIATED_WORD = "s"  # and a word of a free label that it is associated with
KIND = "k"  # and its type or subtype
DETAIL = "d"  # and a word that bears on it, though nobody calls it so: of its description, an attribute's name, a cue
ATTRIBUTE = "a"
CONTRAST = "x"  # and the name of a contrast that it has a word for, such as a colour
INITIAL = "i"
MEASURE = "m"  # and an attribute whose value is a number; the payloads are in the order of the numbers
STATE = "?"  # and a state, or a flag that is false: see `state_key` and `false_key`
NUMBER = "="  # and that number
DESCRIBED, IN_CATALOG = "D", "C"  # whole keys

# How an entity has a word: the low bits of a payload under WORD.
HEAD, KIND_WORD, NAME_WORD = 1, 2, 4
_FLAG_BITS = 8

# The fields that make an entity's words. A sword that is moved, or is meant more often, keeps its form.
form_of = attrgetter(
    *("display", "name", "type", "subtype", "primary_aliases", "qualified_aliases", "ambiguous_aliases", "aliases"),
    *("adjectives", "description", "cues", "pronoun", "grammatical_gender"),
)


@lru_cache(maxsize=10_000, typed=True)
def _payload(*facts: object) -> int:
    return hash_key(repr(facts))


def word_keys(entity: Entity, profile: Profile, language: Language) -> dict[str, int]:
    keys = {
        NAME + key: _payload(*[(name.tier, name.plural, name.has_article, name.length, name.text[0]) for name in names])
        for key, names in profile.names.items()
    }
    for word in profile.words():
        keys[WORD + word] = _word_payload(word, profile)
        for contrast in language.contrasts.get(word) or ([COLOUR] if word in language.colours.plainer else ()):
            keys[CONTRAST + contrast] = _payload(*profile.contrast_sources(contrast, language))
    keys |= {SPELLING + key: 0 for key in spelling_keys(entity, profile, language) if WORD + key not in keys}
    for kind in filter(None, (entity.type, entity.subtype)):
        keys[KIND + kind] = 0
    for name in profile.attributes:
        keys[ATTRIBUTE + name] = 0
    for name, value in profile.states.items():
        keys[state_key(name, value)] = 0
    for flag in (flag for flag, true in profile.flags.items() if not true):
        keys[false_key(flag)] = 0
    for name, number in profile.measures.items():
        keys[MEASURE + name], keys[number_key(number)] = ordered(number), 0
    for word in profile.label_words if profile.person else ():
        keys[INITIAL + word[0]] = keys.get(INITIAL + word[0], 0) + 1
    for word, how in _details(entity, profile, language):
        keys[DETAIL + word] = keys.get(DETAIL + word, 0) ^ _payload(how)
    if entity.description:
        keys[DESCRIBED] = 0
    if entity.type and kind_of_type(entity.type, language):
        keys[IN_CATALOG] = 0
    return keys


def state_key(name: str, value: bool) -> str:
    return f"{STATE}{value:d}{name}"


def false_key(flag: str) -> str:
    return f"{STATE}-{flag}"


def number_key(number: float) -> str:
    return f"{NUMBER}{ordered(number)}"


def ordered(number: float) -> int:
    """An integer that sorts as the number does. The bits of a positive float do."""
    bits: int = unpack("q", pack("d", min(abs(number), float_info.max)))[0]
    return -bits if number < 0 else bits


def _word_payload(word: str, profile: Profile) -> int:
    flags = (
        (word in profile.heads) * HEAD
        | (word in profile.kinds) * KIND_WORD
        | (word in profile.name_words) * NAME_WORD
        | (word in profile.second_heads) << 3
        | (word in profile.landmarks) << 4
        | (word in profile.adjectives) << 5
        | (word in profile.label_words) << 6
        | (word in profile.written) << 7
    )
    where = profile.attributes_having(word) if profile.attributes else ()
    return flags | _payload(*where) >> _FLAG_BITS << _FLAG_BITS if where else flags


def _details(entity: Entity, profile: Profile, language: Language) -> set[tuple[str, object]]:
    details: set[tuple[str, object]] = {(word, True) for word in profile.written - profile.name_words}
    if entity.attributes or profile.attributes:
        details.update((flag, ("flag", true)) for flag, true in profile.flags.items())
        names = (*profile.attributes, *profile.measures)
        details.update((word, "attribute") for name in names for word in name.split())
    if entity.description:
        details.update((root, "description") for root in roots_of(entity.description, language))
    for cue in entity.cues:
        details.update((root, ("cue", cue)) for root in roots_of(cue, language) or [""])
    return details


def roots_of(text: str, language: Language) -> set[str]:
    """The roots of its content words. Each piece is cached, since a million descriptions share most of theirs."""
    return {root for piece in text.split() for root in _roots_in(piece, language)}


@lru_cache(maxsize=50_000)
def _roots_in(piece: str, language: Language) -> tuple[str, ...]:
    return tuple(word.lex.root for word in content_words(piece, language))


def shape_of(entity: Entity, profile: Profile, language: Language) -> int:
    """A hash of the facts about an entity that can be asked for without naming a word."""
    return _payload(
        profile.title_length,
        profile.person,
        profile.is_bearer,
        profile.is_someones,
        entity.pronoun,
        language.is_place_type(entity.type),
        profile.has_second_head,
        profile.is_numbered,
        *sorted({*profile.genders.values(), *profile.compounds}),
    )


def appearance_of(entity: Entity, profile: Profile, is_in_catalog: bool) -> Hashable:
    """Equal for things that no words tell apart, their descriptions aside."""
    words = (profile.written, profile.names, profile.kinds, profile.adjectives)
    values = ((name, value) for name, values in profile.values.items() for value in values)
    facts = (values, profile.flags.items(), profile.states.items(), profile.measures.items(), entity.associations)
    label = entity.label if is_in_catalog else entity.label.casefold()  # SQL can quote a name
    return label, entity.location, entity.part_of, entity.pronoun, *map(frozenset, (*words, *facts))


def look_of(entity: Entity) -> int:
    """Equal for entities of which the same is written, apart from where they are, their links and their cues."""
    aliases = entity.primary_aliases + entity.qualified_aliases + entity.ambiguous_aliases + entity.aliases
    names = sorted(set(map(str.casefold, (entity.label, entity.name or entity.label, *aliases))))
    traits = sorted(entity.adjectives), sorted(entity.attributes.items())
    kinds = entity.type, entity.subtype, entity.pronoun
    return hash_key(repr((entity.label.casefold(), names, traits, kinds, entity.description)))
